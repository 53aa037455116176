"""What a user is told when the Kubernetes sandbox is not ready. No cluster is contacted."""

import pytest

pytest.importorskip("k8s_sandbox")

from contractbench_inspect import sandbox
from contractbench_inspect.contractbench import contractbench
from contractbench_inspect.errors import SetupError
from contractbench_inspect.sandbox import bwrap, k8s_images, k8s_provider, k8s_settings

ONE_TASK = ["--suite", "practice", "--tasks", "sign-raw-body"]


def write_program(path, script):
    path.write_text(f"#!/bin/sh\n{script}\n")
    path.chmod(0o755)


@pytest.fixture(autouse=True)
def programs(monkeypatch, tmp_path):
    """The only folder on PATH."""
    folder = tmp_path / "bin"
    folder.mkdir()
    write_program(folder / "helm", "echo v4.2.0+conda-forge+g3e5ed4b")
    monkeypatch.setenv("PATH", str(folder))
    bwrap._probe.cache_clear()  # An earlier test may have found bubblewrap on the real PATH.
    monkeypatch.setenv("CONTRACTBENCH_K8S_REGISTRY", "registry.example.com/evals/")
    monkeypatch.delenv("CONTRACTBENCH_K8S_VALUES", raising=False)
    # The client reads KUBECONFIG when it is imported, and would fall back to the cluster that we run in.
    monkeypatch.setattr("kubernetes.config.kube_config.KUBE_CONFIG_DEFAULT_LOCATION", str(tmp_path / "none"))
    monkeypatch.setattr("k8s_sandbox._kubernetes_api._Config._instance", None)
    monkeypatch.delenv("KUBERNETES_SERVICE_HOST", raising=False)
    return folder


@pytest.fixture
def values(monkeypatch, tmp_path):
    monkeypatch.setenv("CONTRACTBENCH_K8S_VALUES", str(tmp_path / "pod.yaml"))
    return tmp_path / "pod.yaml"


def refusal():
    with pytest.raises(SetupError) as raised:
        contractbench(suite="practice", sandbox="k8s")
    return str(raised.value)


def test_a_working_cluster_is_used_only_on_request(monkeypatch):
    monkeypatch.setattr(k8s_provider, "cluster_status", lambda: sandbox.SandboxStatus("k8s"))
    assert contractbench(suite="practice", sandbox="K8s").metadata["sandbox"] == "k8s"
    with pytest.raises(SetupError, match="No usable sandbox"):
        sandbox.choose_sandbox()


def test_no_cluster():
    assert "No Kubernetes cluster answers: Unable to load Kubernetes configuration" in refusal()


def test_an_old_helm_or_none(programs):
    write_program(programs / "helm", "echo v3.9.0+g7ceeda6")
    assert "'v3.9.0+g7ceeda6'. Install Helm 3.13" in refusal()
    (programs / "helm").unlink()
    assert "Install Helm" in refusal()


@pytest.mark.parametrize(
    "registry", [" ", "https://r.example.com", "r.example.com/Evals", "r.example.com/a:1"]
)
def test_a_bad_registry(monkeypatch, capsys, registry):
    monkeypatch.setenv("CONTRACTBENCH_K8S_REGISTRY", registry)
    assert "CONTRACTBENCH_K8S_REGISTRY" in refusal()
    assert k8s_images.main(ONE_TASK) == 2
    assert "such as registry.example.com/evals" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("shareProcessNamespace: true", "shareProcessNamespace: Extra inputs"),
        ("containers: []", "The keys are cutNetwork, runtimeClassName"),
        ("cutNetwork: perhaps", "cutNetwork: Input should be a valid boolean"),
        ("- cutNetwork", "top level"),
        ("nodeSelector: [", "not valid YAML"),
    ],
)
def test_bad_values(values, text, complaint):
    values.write_text(text)
    assert complaint in refusal()
    assert str(values) in refusal()


def test_values_as_people_save_them(values):
    values.write_bytes(b'\xef\xbb\xbfcutNetwork: "False"\r\n\r\nresources:\r\n  limits: {cpu: 1}\r\n')
    settings = k8s_settings.pod_settings()
    assert (settings["cutNetwork"], settings["resources"]) == (False, {"limits": {"cpu": "1"}})


def test_an_image_that_was_not_pushed_is_not_reported(programs, capsys):
    assert k8s_images.main(ONE_TASK) == 2
    assert "Docker is not installed" in capsys.readouterr().err
    write_program(programs / "docker", '[ "$1" = build ] || { echo denied >&2; exit 1; }')
    assert k8s_images.main(ONE_TASK) == 2
    printed, complaint = capsys.readouterr()
    assert printed == ""
    assert "could not push registry.example.com/evals/contractbench-agent:" in complaint
    assert complaint.endswith("denied\n")
