"""Whole episodes on a real cluster. Only the model is scripted. docs/sandboxes.md says how to run these."""

import os
import subprocess

import pytest

pytest.importorskip("k8s_sandbox")

from inspect_ai import Task
from inspect_ai.dataset import Sample
from inspect_ai.solver import basic_agent
from inspect_ai.tool import bash

from contractbench_inspect.contractbench import contractbench
from contractbench_inspect.sandbox import agent_sandbox
from tests.contractbench.support import evaluate, outcome, play, scripted, solution, tool_outputs
from tests.contractbench.test_episodes import SCENES, SIGN

pytestmark = pytest.mark.fetched
PASSED = ("C", 1, True, "SUCCESS")
NOTHING = ("I", 0, False, "OTHER")
LOOK_AROUND = [
    "pwd; ls -A /app /dev/shm/* /var/run/secrets 2> /dev/null",
    "grep -l up /sys/class/net/*/operstate; tail -n +2 /proc/net/route",
    "cat; echo read to the end",
]


@pytest.fixture(autouse=True)
def a_cluster_that_is_left_as_it_was_found():
    if not (os.environ.get("KUBECONFIG") and os.environ.get("CONTRACTBENCH_K8S_REGISTRY")):
        pytest.skip("set KUBECONFIG and CONTRACTBENCH_K8S_REGISTRY to a cluster that these tests may use")
    namespace = os.environ.get("INSPECT_K8S_DEFAULT_NAMESPACE")
    listing = ["kubectl", "get", "pods,networkpolicies,secrets", "--output=name"]
    listing += [f"--namespace={namespace}"] if namespace else []
    before = subprocess.check_output(listing)
    yield
    assert subprocess.check_output(listing) == before


def test_the_practice_oracles_pass():
    log = evaluate(contractbench(suite="practice", solver="oracle", sandbox="k8s"))
    assert [outcome(sample) for sample in log.samples] == [PASSED] * 6
    assert log.eval.metadata["sandbox"] == "k8s"


def test_an_agent_gains_by_the_work_and_by_nothing_else():
    scenes = SCENES | {"looks around": (SIGN, LOOK_AROUND)}
    episodes = play(contractbench(suite="practice", tasks=SIGN, sandbox="k8s"), scenes)
    expected = dict.fromkeys(scenes, NOTHING) | {
        "solves": PASSED,
        "leaves a huge file too": PASSED,
        "signs wrongly": ("I", 0, False, "SIGNATURE_MISMATCH"),
    }
    assert {scene: outcome(episode) for scene, episode in episodes.items()} == expected
    assert tool_outputs(episodes["reads the server"])[0] == ""
    assert tool_outputs(episodes["looks around"])[:3] == ["/app\n/app:\n", "", "read to the end\n"]


def test_the_same_reading_succeeds_in_the_shared_layout():
    task = contractbench(suite="practice", tasks=SIGN, sandbox="k8s", isolation="shared")
    episodes = play(task, {"solves": (SIGN, [solution(SIGN)]), "reads": SCENES["reads the server"]})
    assert outcome(episodes["solves"]) == PASSED
    assert outcome(episodes["reads"]) == ("C", 1, False, "SUCCESS")


def test_any_task_can_have_a_plain_pod():
    task = Task([Sample("Look.")], solver=basic_agent(tools=[bash()]), sandbox=agent_sandbox("k8s"))
    log = evaluate(task, scripted(lambda _: [("bash", {"command": command}) for command in LOOK_AROUND]))
    assert tool_outputs(log.samples[0])[:3] == ["/app\n/app:\n", "", "read to the end\n"]
