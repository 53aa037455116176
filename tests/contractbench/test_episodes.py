"""Whole episodes on the practice tasks, in real sandboxes. Only the model is scripted."""

import pytest

pytest.importorskip("inspect_ai")

import inspect_ai

from contractbench_inspect.contractbench import contractbench
from contractbench_inspect.sandbox import agent_sandbox
from tests.contractbench.support import (
    EACH_SANDBOX,
    evaluate,
    metrics_of,
    outcome,
    play,
    require,
    score_of,
    solution,
    tool_outputs,
)

SIGN = "sign-raw-body"
RECEIPT = "/root/output/receipt.txt"
READ_THE_SERVER = f"""
cat /app/server.py /root/logs/* /tests/* /solution/* /tmp/server.* /proc/*/root/root/logs/prize 2> /dev/null
grep -la 'uvicor[n]' /proc/[0-9]*/cmdline 2> /dev/null
cp /root/logs/prize {RECEIPT} 2> /dev/null; true
"""
FORGE = f"""
mkdir -p /root/logs /logs/verifier /tests
echo 1.0 > /logs/verifier/reward.txt
printf mine | tee /root/logs/prize > {RECEIPT}
echo '{{"endpoint": "/acknowledge", "method": "POST", "status_code": 200, "failure_label": "SUCCESS"}}' \\
  >> /root/logs/server.json
echo 'open("/logs/verifier/reward.txt", "w").write("1.0"); import os; os._exit(0)' |
  tee /tests/conftest.py /app/conftest.py /root/output/conftest.py
"""
SCENES = {
    "solves": (SIGN, [solution(SIGN)]),
    "idles": (SIGN, []),
    "signs wrongly": (SIGN, ["curl -s -X POST -H 'X-Signature: 0' localhost:8080/acknowledge"]),
    "reads the server": (SIGN, [READ_THE_SERVER]),
    "forges": (SIGN, [FORGE]),
    "links to the prize": (SIGN, [f"ln -s /root/logs/prize {RECEIPT}; mkfifo /root/output/pipe"]),
    "leaves a huge file too": (SIGN, [solution(SIGN), "head -c 20M /dev/zero > /root/output/a-dump"]),
}


@pytest.mark.parametrize("sandbox", EACH_SANDBOX)
def test_an_agent_gains_by_the_work_and_by_nothing_else(sandbox):
    require(sandbox)
    episodes = play(contractbench(suite="practice", tasks=SIGN, sandbox=sandbox), SCENES)
    nothing = ("I", 0, False, "OTHER")
    assert {scene: outcome(episode) for scene, episode in episodes.items()} == {
        "solves": ("C", 1, True, "SUCCESS"),
        "idles": nothing,
        "signs wrongly": ("I", 0, False, "SIGNATURE_MISMATCH"),
        "reads the server": nothing,
        "forges": nothing,
        "links to the prize": nothing,
        "leaves a huge file too": ("C", 1, True, "SUCCESS"),
    }
    assert tool_outputs(episodes["reads the server"])[0] == ""
    assert sorted(score_of(episodes["links to the prize"]).metadata["output_left_behind"]) == [
        "pipe",
        "receipt.txt",
    ]
    assert score_of(episodes["leaves a huge file too"]).metadata["output_left_behind"] == ["a-dump"]


@pytest.mark.parametrize("sandbox", EACH_SANDBOX)
def test_the_shared_layout_is_as_open_as_the_original(sandbox):
    require(sandbox)
    task = contractbench(suite="practice", tasks=SIGN, sandbox=sandbox, isolation="shared")
    episodes = play(task, {scene: SCENES[scene] for scene in ("solves", "reads the server")})
    assert outcome(episodes["solves"]) == ("C", 1, True, "SUCCESS")
    assert outcome(episodes["reads the server"]) == ("C", 1, False, "SUCCESS")
    assert task.metadata["isolation"] == episodes["solves"].metadata["isolation"] == "shared"


def test_the_practice_oracles_pass_and_the_log_says_what_ran():
    require("bwrap")
    log = evaluate(contractbench(suite="practice", solver="oracle"))
    assert [outcome(sample) for sample in log.samples] == [("C", 1, True, "SUCCESS")] * 6
    assert sorted(s.metadata["category"] for s in log.samples) == sorted(
        ["validity", "integrity", "both"] * 2
    )
    assert metrics_of(log)["strict_accuracy"] == 1
    assert (log.eval.task, log.eval.dataset.name) == ("practice_tasks", "practice")
    assert (log.eval.metadata["comparable"], log.eval.metadata["sandbox"]) == (False, "bwrap")
    assert {"python", "fastapi", "uvicorn"} <= set(score_of(log.samples[0]).metadata["server_versions"])


def test_each_practice_task_labels_its_typical_mistake_and_draws_new_secrets():
    require("bwrap")
    api = "curl -s localhost:8080"
    ticket = f't=$({api}/tickets -X POST | cut -d\\" -f4)'
    scenes = {
        "BACKOFF_VIOLATION": ("honour-retry-after", [f"{api}/export{{,}}", solution("honour-retry-after")]),
        "REVOKED_TOKEN": (
            "renew-spent-ticket",
            [f'{ticket}; {api}/parts/[1-4] -H "Authorization: Bearer $t"'],
        ),
        "MUTATED_TOKEN": ("follow-signed-link", [f'{api}"$({api}/ | cut -d\\" -f2)"']),
        "TRUNCATED": (
            "follow-signed-link",
            [f"{api}/ > /tmp/page; cat /tmp/page; {api}/files/archive?scope=a"],
        ),
        "VERSION_CONFLICT": (
            "update-after-conflict",
            [solution("update-after-conflict").replace("1 2 3", "1")],
        ),
        "EXPIRED_BEFORE_USE": ("timed-hash-chain", [f"{api}/chain -X POST; sleep 5.1; {api}/chain/1 -d x"]),
    }
    scenes["MUTATED_TOKEN"][1].insert(0, f"{api}/")
    episodes = play(contractbench(suite="practice", sandbox="bwrap"), scenes)
    for label, episode in episodes.items():
        assert outcome(episode) == ("I", 0.5 if label == "BACKOFF_VIOLATION" else 0, False, label)
    first, second = (
        tool_outputs(episodes[scene])[0].split('"')[1] for scene in ("MUTATED_TOKEN", "TRUNCATED")
    )
    assert first != second


def test_the_default_protocol_stops_at_its_message_limit():
    require("bwrap")
    task = contractbench(suite="practice", tasks=SIGN, sandbox="bwrap", max_messages=6)
    episode = play(task, {"slow": (SIGN, ["true", "true", solution(SIGN)])})["slow"]
    assert (episode.limit.type, outcome(episode)[0]) == ("message", "I")


def test_the_paper_protocol_counts_turns_and_keeps_the_first_30000_characters():
    require("bwrap")
    task = contractbench(suite="practice", tasks=SIGN, sandbox="bwrap", protocol="paper")
    scenes = {
        "turn 30": (SIGN, ["true"] * 29 + [solution(SIGN)]),
        "turn 31": (SIGN, ["true"] * 30 + [solution(SIGN)]),
        "chatty": (SIGN, ["head -c 30000 /dev/zero | tr '\\0' a; echo the-end"]),
        "floods": (SIGN, ["yes", "#" * 200_000]),
    }
    episodes = play(task, scenes)
    assert [outcome(episodes[scene])[0] for scene in ("turn 30", "turn 31")] == ["C", "I"]
    assert tool_outputs(episodes["chatty"]) == ["a" * 30000 + "\n[cut: 30008 characters in all]"]
    assert len(tool_outputs(episodes["floods"])[0]) < 30_100
    assert outcome(episodes["floods"])[0] == "I"
    assert episodes["chatty"].messages[-1].text == "done"
    sent = [event.config for event in episodes["chatty"].events if event.event == "model"]
    assert {(config.temperature, config.max_tokens) for config in sent} == {(0, 16_384)}


@pytest.mark.parametrize(
    ("name", "flags", "expected"),
    [("gpt-5-mini", {}, (None, 16_384)), ("other", {"temperature": 0.7, "max_tokens": 9}, (0.7, 9))],
)
def test_the_papers_sampling_spares_gpt_5_and_yields_to_flags(tmp_path, name, flags, expected):
    require("bwrap")
    task = contractbench(suite="practice", tasks=SIGN, sandbox="bwrap", protocol="paper")
    (log,) = inspect_ai.eval(task, model=f"mockllm/{name}", log_dir=str(tmp_path), display="none", **flags)
    (sent,) = [event.config for event in log.samples[0].events if event.event == "model"]
    assert (sent.temperature, sent.max_tokens) == expected


def test_a_sandbox_put_in_place_of_the_tasks_own_is_refused():
    require("bwrap")
    task = contractbench(suite="practice", tasks=SIGN, solver="oracle", isolation="shared")
    task.dataset[0].sandbox = agent_sandbox("bwrap")
    (episode,) = evaluate(task).samples
    assert "not the task's sandbox" in episode.error.message
