"""The real chart, rendered by the real Helm from a real task's values. No cluster is contacted."""

import json
import shutil
import subprocess
from pathlib import Path

import pytest

pytest.importorskip("k8s_sandbox")

import anyio
import yaml
from inspect_ai.util import ExecResult
from k8s_sandbox._helm import Release
from k8s_sandbox._pod.execute import ExecuteOperation
from k8s_sandbox._pod.pod import Pod
from k8s_sandbox._pod.snapshot import _parse_pod
from kubernetes.client import ApiClient, CoreV1Api

from contractbench_inspect._assets import PRACTICE_DIR
from contractbench_inspect.harbor import load_task
from contractbench_inspect.sandbox import MARKER, k8s, k8s_images
from contractbench_inspect.sandbox.helm import CHART
from contractbench_inspect.sandbox.k8s_provider import PodSandbox

TASK = load_task(PRACTICE_DIR / "sign-raw-body", "practice")


@pytest.fixture(autouse=True)
def helm_and_no_cluster(monkeypatch, tmp_path):
    if not shutil.which("helm"):
        pytest.skip("helm is not installed: run tests/setup/kubernetes.sh")
    monkeypatch.setenv("KUBECONFIG", str(tmp_path / "no-cluster"))
    monkeypatch.setenv("CONTRACTBENCH_K8S_REGISTRY", "registry.example.com/evals")
    monkeypatch.delenv("CONTRACTBENCH_K8S_VALUES", raising=False)


def render(values):
    # A release's name is random, and may look like a number.
    command = ["helm", "template", "12345678", CHART, "--values", values, "--set=labels.sample=7"]
    documents = list(yaml.safe_load_all(subprocess.check_output(command)))
    assert [document["kind"] for document in documents] == ["NetworkPolicy", "Pod"]
    return documents


def test_the_agent_shares_a_loopback_with_the_server_and_nothing_else(capsys):
    policy, pod = render(k8s.task_spec(TASK, shared=False).config)
    spec = pod["spec"]
    agent, server = spec["containers"]
    assert (agent["name"], server["name"], agent["workingDir"]) == ("default", "server", "/app")

    assert k8s_images.main(["--suite", "practice", "--tasks", TASK.name, "--list"]) == 0
    folders = dict(line.split("\t") for line in capsys.readouterr().out.splitlines())
    assert set(folders) == {agent["image"], server["image"]}
    assert [path.name for path in Path(folders[agent["image"]]).iterdir()] == ["Dockerfile"]
    assert Path(folders[server["image"]], "server.py").is_file()

    mounts = [{mount["mountPath"]: mount["name"] for mount in c["volumeMounts"]} for c in (agent, server)]
    assert [set(paths) for paths in mounts] == [{"/app", "/dev/shm"}, {"/dev/shm"}]
    assert not set(mounts[0].values()) & set(mounts[1].values())
    assert all(set(volume) == {"name", "emptyDir"} for volume in spec["volumes"])
    assert spec["shareProcessNamespace"] is spec["automountServiceAccountToken"] is False
    assert not {"hostPID", "hostNetwork", "hostIPC"} & set(spec)
    assert agent["env"] == [{"name": MARKER, "value": "1"}]
    for container in (agent, server):
        assert container["securityContext"] == {
            "allowPrivilegeEscalation": False,
            "capabilities": {"drop": ["NET_RAW"]},
        }

    selector = {"app.kubernetes.io/instance": "12345678"}
    assert policy["spec"] == {"podSelector": {"matchLabels": selector}, "policyTypes": ["Ingress", "Egress"]}
    assert pod["metadata"]["labels"].items() >= (selector | {"sample": "7"}).items()
    assert [(c["name"], c["image"]) for c in spec["initContainers"]] == [("cut-network", server["image"])]
    assert (spec["restartPolicy"], spec["activeDeadlineSeconds"]) == ("Never", 21600)


def test_the_shared_layout_is_the_servers_container_alone():
    (only,) = render(k8s.task_spec(TASK, shared=True).config)[1]["spec"]["containers"]
    assert only["image"] == k8s.images(TASK, shared=False)["server"][0]
    assert [mount["mountPath"] for mount in only["volumeMounts"]] == ["/dev/shm"]


def test_a_clusters_settings_reach_the_pod_and_the_policy_stays(monkeypatch, tmp_path):
    settings = {
        "runtimeClassName": "gvisor",
        "imagePullSecrets": [{"name": "pull"}],
        "nodeSelector": {"pool": "true"},
        "tolerations": [{"key": "evals", "operator": "Exists"}],
        "activeDeadlineSeconds": 2_000_000,
    }
    resources = {"limits": {"memory": "1Gi"}}
    (tmp_path / "pod.yaml").write_text(json.dumps(settings | {"resources": resources, "cutNetwork": False}))
    monkeypatch.setenv("CONTRACTBENCH_K8S_VALUES", str(tmp_path / "pod.yaml"))
    spec = render(k8s.agent_spec().config)[1]["spec"]
    assert {key: spec[key] for key in settings} == settings
    assert [container["resources"] for container in spec["containers"]] == [resources]
    assert "initContainers" not in spec


def test_each_environment_sends_its_commands_to_its_own_container(monkeypatch):
    """Holds our use of inspect-k8s-sandbox's private names. Only its calls to the cluster are replaced."""
    sent = []

    async def install(release):
        with release._values_source.values_file() as values:
            pod = render(values)[1]
        pod["metadata"]["uid"] = "1"
        release._ready_pods = [_parse_pod(pod)]

    def execute(operation, command, stdin, *_):
        sent.append((operation._pod.default_container_name, command, stdin))
        return ExecResult(True, 0, "", "")

    def call_api(*request, **_):  # Reached only if the client accepts the arguments, as version 37 does not.
        raise FileNotFoundError(repr(request))

    async def episode():
        config = k8s.task_spec(TASK, shared=False).config
        await PodSandbox.task_init("test", config)
        for name, environment in (await PodSandbox.sample_init("test", config, {})).items():
            await environment.exec([name])
            with pytest.raises(FileNotFoundError, match=f"'container', '{name}'"):
                await environment.read_file("/reward.txt")

    monkeypatch.setenv("INSPECT_K8S_DEFAULT_NAMESPACE", "evals")
    monkeypatch.setattr(Release, "install", install)
    monkeypatch.setattr(Pod, "_check_for_pod_restart_sync", lambda _: None)
    monkeypatch.setattr(ExecuteOperation, "exec", execute)
    monkeypatch.setattr("k8s_sandbox._pod.op.k8s_client", lambda _: CoreV1Api())
    monkeypatch.setattr("k8s_sandbox._pod.op.stream", lambda method, binary, **rest: method(**rest))
    monkeypatch.setattr(ApiClient, "call_api", call_api)
    anyio.run(episode)
    assert sent == [("default", ["default"], b""), ("server", ["server"], b"")]
