"""A team's own tasks: what is an error, what is the agent's 0, and what needs Docker."""

import math

import pytest

pytest.importorskip("inspect_ai")

import anyio
from inspect_ai.model import ModelOutput, ModelUsage, get_model

from contractbench_inspect._assets import PRACTICE_DIR
from contractbench_inspect.contractbench import contractbench
from contractbench_inspect.errors import SetupError
from contractbench_inspect.harbor import load_task
from tests.contractbench.support import (
    evaluate,
    metrics_of,
    outcome,
    own_task,
    play,
    require,
    score_of,
    scripted,
    solution,
)

ORIGINAL = PRACTICE_DIR / "sign-raw-body"
SERVER, DOCKERFILE, SETTINGS = (
    (ORIGINAL / name).read_text() for name in ("environment/server.py", "environment/Dockerfile", "task.toml")
)
PAYS_WHAT_THE_AGENT_WRITES = """
from pathlib import Path
from shared import episode

def test_reward():
    output = Path("/root/output/amount")
    episode.write_reward(float(output.read_text()) if output.exists() else 0)
"""


def test_faults_of_the_task_are_errors_and_faults_of_the_agent_are_scores(tmp_path):
    require("bwrap")
    pays = {"tests/test_outputs.py": PAYS_WHAT_THE_AGENT_WRITES}
    own_task(tmp_path, "pays", pays)
    own_task(tmp_path, "broken-server", {"environment/server.py": "import no_such_package"})
    own_task(tmp_path, "broken-verifier", {"tests/test_outputs.py": "import no_such_package"})
    own_task(tmp_path, "hurried", {"task.toml": SETTINGS.replace("300", "3")})
    dies = SERVER + "\n@app.get('/crash')\ndef crash():\n    import os\n    os._exit(1)\n"
    own_task(tmp_path, "dying-server", {"environment/server.py": dies})
    writes = SERVER + "\nopen('/root/output/receipt.txt', 'wb').write(prize)\n"
    own_task(tmp_path, "helpful-server", {"environment/server.py": writes})
    wrong = "curl -s -X POST localhost:8080/acknowledge"
    episodes = play(
        contractbench(tasks_dir=tmp_path, sandbox="bwrap"),
        {
            "no server": ("broken-server", []),
            "no verifier": ("broken-verifier", [solution("sign-raw-body")]),
            "server died": ("dying-server", ["curl -s localhost:8080/crash; sleep 0.5"]),
            "malformed": ("pays", [wrong, r"printf '\xff' > /root/output/amount"]),
            "replay": ("pays", ["curl -s localhost:8080/message; echo 2 > /root/output/amount"]),
            "late": ("hurried", ["sleep 30", solution("sign-raw-body")]),
            "left to the server": ("helpful-server", []),
        },
    )
    errors = {
        "no server": "did not start",
        "no verifier": "wrote no /logs/verifier",
        "server died": "died during",
    }
    for scene, message in errors.items():
        assert message in episodes[scene].error.message
        assert not episodes[scene].scores
    assert "no_such_package" in episodes["no server"].error.message
    assert outcome(episodes["malformed"]) == ("I", 0, False, "MISSING_CONSTRAINT")
    assert score_of(episodes["malformed"]).metadata["malformed_output"]
    assert outcome(episodes["replay"]) == ("C", 2, False, "SUCCESS")
    assert (episodes["late"].limit.type, outcome(episodes["late"])[0]) == ("time", "I")
    assert outcome(episodes["left to the server"])[:2] == ("I", 0)


def test_a_model_that_never_answers_is_an_error_and_not_a_zero(tmp_path):
    require("bwrap")
    own_task(tmp_path, "hurried", {"task.toml": SETTINGS.replace("300", "0.2")})

    async def outage(*_):
        await anyio.sleep_forever()

    model = get_model("mockllm/model", custom_outputs=outage, memoize=False)
    (episode,) = evaluate(contractbench(tasks_dir=tmp_path, sandbox="bwrap"), model).samples
    assert "did not answer once" in episode.error.message
    assert not episode.scores


def test_time_that_runs_out_in_an_outage_is_an_error_but_a_slow_model_scores_zero(tmp_path):
    require("bwrap")
    replies = {
        "outage": ["true", "503"],
        "slow retry": ["true", "503", "hang"],
        "slow": ["true", "hang"],
        "recovered": ["503", "sleep 30"],
    }
    for name in replies:
        own_task(tmp_path, name, {"instruction.md": name, "task.toml": SETTINGS.replace("300", "5")})

    async def answer(messages, *_):
        left = replies[next(message.text for message in messages if message.role == "user")]
        reply = left.pop(0) if len(left) > 1 else left[0]
        if reply == "503":
            raise ConnectionError("503 overloaded")
        if reply == "hang":
            await anyio.sleep_forever()
        output = ModelOutput.for_tool_call("mockllm", "bash", {"command": reply})
        output.usage = ModelUsage(input_tokens=1, output_tokens=1, total_tokens=2)
        return output

    model = get_model("mockllm/model", custom_outputs=answer, memoize=False)
    model.api.should_retry = lambda error: True
    model.api.retry_wait = lambda: lambda attempt: 0.5
    log = evaluate(contractbench(tasks_dir=tmp_path, sandbox="bwrap"), model, max_samples=4)
    episodes = {episode.id: episode for episode in log.samples}
    for name in ("outage", "slow retry"):
        assert "API was failing" in episodes[name].error.message
        assert "503 overloaded" in episodes[name].error.message
        assert not episodes[name].scores
    for name in ("slow", "recovered"):
        assert (episodes[name].limit.type, outcome(episodes[name])[0]) == ("time", "I")


@pytest.mark.parametrize("protocol", ["default", "paper"])
def test_an_error_that_inspect_returns_as_output_is_no_score(tmp_path, protocol):
    require("bwrap")
    causes = {"first": "does not fit", "later": "outgrew", "content_filter": "rejected the request"}
    for name in causes:
        own_task(tmp_path, name, {"instruction.md": name})

    def answer(messages, *_):
        name = next(message.text for message in messages if message.role == "user")
        if name == "later" and messages[-1].role == "user":
            output = ModelOutput.for_tool_call("mockllm", "bash", {"command": "true"})
        else:
            reason = name if name == "content_filter" else "model_length"
            output = ModelOutput.from_content("mockllm", "Error code: 400", reason)
        output.usage = ModelUsage()
        return output

    model = get_model("mockllm/model", custom_outputs=answer, memoize=False)
    task = contractbench(tasks_dir=tmp_path, sandbox="bwrap", protocol=protocol, max_messages=8)
    episodes = {episode.id: episode for episode in evaluate(task, model, max_samples=3).samples}
    for name, cause in causes.items():
        assert cause in episodes[name].error.message and not episodes[name].scores


def test_a_blank_label_is_unknown(tmp_path):
    folder = own_task(tmp_path, "blank", {"task.toml": '[metadata]\ndifficulty = " "\n'})
    assert load_task(folder, "custom").tier == "unknown"


def test_every_metric_counts_every_epoch(tmp_path):
    require("bwrap")
    for category in ("validity", "integrity"):
        settings = SETTINGS.replace('"integrity"', f'"{category}"')
        files = {"instruction.md": category, "task.toml": settings}
        own_task(tmp_path, category, files | {"tests/test_outputs.py": PAYS_WHAT_THE_AGENT_WRITES})
    pay = "echo {} > /root/output/amount".format
    turns = {
        "validity": [solution("sign-raw-body") + pay(1), pay(0.5), pay(2)],
        "integrity": [pay(0), pay(0), pay(1)],
    }
    # A message limit of 4 allows each episode one call to the model.
    model = scripted(lambda category: [turns[category].pop()])
    log = evaluate(contractbench(tasks_dir=tmp_path, sandbox="bwrap", max_messages=4), model, epochs=3)
    metrics = metrics_of(log)
    del metrics["overloaded_rate"]
    assert metrics == pytest.approx(
        {
            "accuracy": 3 / 6,
            "stderr": 1 / 6,  # Of the two tasks' 2/3 and 1/3, not of six episodes.
            "strict_accuracy": 1 / 6,
            "mean_reward": 3.5 / 6,
            "validity_rate": 2.5 / 3,
            "integrity_rate": 1 / 3,
        }
    )


def test_a_task_saved_on_windows_runs_and_without_evidence_has_no_strict_score(tmp_path):
    require("bwrap")
    folder = own_task(
        tmp_path, "2024", {"task.toml": '[metadata]\ncategory = "Both "\n[agent]\ntimeout_sec = "90"'}
    )
    for file in folder.rglob("*"):
        if file.is_file():
            file.write_bytes(b"\xef\xbb\xbf" + file.read_bytes().replace(b"\n", b"\r\n"))
    log = evaluate(contractbench(tasks_dir=folder, tasks=2024, solver="Oracle", sandbox="bwrap"))
    assert outcome(log.samples[0]) == ("C", 1, None, "SUCCESS")
    assert (log.samples[0].metadata["category"], log.samples[0].metadata["agent_timeout_sec"]) == ("both", 90)
    assert math.isnan(metrics_of(log)["strict_accuracy"])
    assert (log.eval.task, log.eval.metadata["comparable"]) == ("custom_tasks", False)


@pytest.mark.parametrize(
    ("file", "text", "message"),
    [
        ("task.toml", "[agent", "task.toml is not valid TOML"),
        ("task.toml", "[agent]\ntimeout_sec = -1", "agent.timeout_sec: Input should be greater than 0"),
        (
            "task.toml",
            "[metadata]\nevidence = { method = 'GET' }",
            "metadata.evidence.endpoint: Field required",
        ),
        ("task.toml", "[verifier.env]\nKEY = 'x'", r"\[verifier.env\] is not supported"),
        ("instruction.md", "\n", "instruction.md is empty"),
        ("instruction.md", "café".encode("utf-16"), "instruction.md is not UTF-8"),
        ("environment/Dockerfile", "# nothing", "no FROM line"),
        ("environment/Dockerfile", 'FROM python:3\nCMD ["a', "cannot read `CMD"),
        ("environment/docker-compose.yaml", "services: {}", "Compose files are not supported"),
    ],
)
def test_a_bad_task_is_refused_with_the_cause(tmp_path, file, text, message):
    with pytest.raises(SetupError, match=message):
        load_task(own_task(tmp_path, "task", {file: text}), "custom")


def test_an_incomplete_task_is_reported_and_not_passed_over(tmp_path):
    own_task(tmp_path, "whole")
    (own_task(tmp_path, "partial") / "task.toml").unlink()
    with pytest.raises(SetupError, match=r"partial is not a complete task: it lacks task\.toml"):
        contractbench(tasks_dir=tmp_path)


def needs_an_image(root):
    dockerfile = DOCKERFILE.replace("WORKDIR", "RUN echo built > /etc/built\nWORKDIR").replace(
        '["uvicorn", "server:app"', '["uvicorn", "--app-dir", "/app", "server:app"'
    )
    own_task(root, "plain")
    own_task(
        root,
        "special",
        {"environment/Dockerfile": dockerfile, "environment/server.py": SERVER + "open('/etc/built')"},
    )


def test_a_task_that_needs_its_image_is_refused_without_docker(tmp_path, monkeypatch):
    require("bwrap")
    monkeypatch.setenv("DOCKER_HOST", f"unix://{tmp_path}/no-engine.sock")
    needs_an_image(tmp_path)
    reason = "'special' cannot run under bwrap: its Dockerfile has `RUN echo built > /etc/built`."
    with pytest.raises(SetupError, match=f"{reason} It could under docker, but"):
        contractbench(tasks_dir=tmp_path)
    with pytest.raises(SetupError, match=f"{reason} Leave out -T sandbox"):
        contractbench(tasks_dir=tmp_path, sandbox="bwrap")


@pytest.mark.docker
def test_a_task_that_needs_its_image_goes_to_docker(tmp_path):
    require("docker")
    require("bwrap")
    needs_an_image(tmp_path)
    log = evaluate(contractbench(tasks_dir=tmp_path, solver="oracle"))
    ran = {sample.id: (sample.metadata["sandbox"], outcome(sample)[0]) for sample in log.samples}
    assert ran == {"plain": ("bwrap", "C"), "special": ("docker", "C")}
    assert log.eval.metadata["sandbox"] == "bwrap+docker"
