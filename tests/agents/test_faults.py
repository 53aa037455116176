"""Failures, on streams that `real_faults.py` recorded from the real agents."""

import json

import pytest

from skill_eval.agents.faults import classify
from skill_eval.agents.protocol import AgentRequest, Ending, Fault
from skill_eval.agents.registry import run_agent
from tests.agents.fake_cli import fake_cli
from tests.agents.real_agents import AGENTS, write
from tests.agents.real_faults import EXPECTED, RECORDINGS, RUN_OUT_OF_TIME

REPLAY = """
import json, sys, time
recording = json.load(open({path!r}, encoding="utf-8"))
for stream, line in recording["lines"]:
    getattr(sys, stream).buffer.write(line.encode() + b"\\n")
time.sleep(300) if recording["exit_code"] is None else sys.exit(recording["exit_code"])
"""


def recorded(agent, scenario):
    return json.loads((RECORDINGS / f"{agent}.json").read_text(encoding="utf-8"))[scenario]


def replay(agent, recording, workspace):
    path = write(workspace.parent / "recording.json", recording)
    return run_agent(
        fake_cli(REPLAY.format(path=str(path)), like=agent), AgentRequest("", workspace, timeout=30)
    )


def time_out(agent, lines):
    transcript = fake_cli("", like=agent).TRANSCRIPT()
    for stream, line in lines:
        transcript.feed(line, stream == "stderr")
    transcript.timed_out(20)
    return transcript.run


@pytest.mark.parametrize("scenario", EXPECTED)
@pytest.mark.parametrize("agent", AGENTS)
def test_recorded_failure(agent, scenario, workspace):
    recording = recorded(agent, scenario)

    run = (
        time_out(agent, recording["lines"])
        if scenario in RUN_OUT_OF_TIME
        else replay(agent, recording, workspace)
    )

    assert (run.ending, run.fault) == EXPECTED[scenario]
    assert bool(run.error) == (run.ending is Ending.ERRORED)
    assert "still retrying" not in run.error


@pytest.mark.parametrize(
    ("agent", "scenario", "notice"),
    [
        ("claude", "rate-limit-at-work", "api_retry"),
        ("claude", "cut-off", "api_retry"),
        ("codex", "cut-off", "Reconnecting"),
        ("gemini", "rate-limit-at-work", "Attempt 1 failed"),
        ("opencode", "rate-limit-at-work", "stream error"),
    ],
)
def test_time_spent_waiting_for_the_api_is_not_the_agents_failure(agent, scenario, notice):
    lines = recorded(agent, scenario)["lines"]
    first_retry = next(index for index, (_, line) in enumerate(lines) if notice in line)

    assert time_out(agent, lines[: first_retry + 1]).fault is Fault.TRANSIENT


def test_opencode_retries_a_cut_off_stream_without_a_word():
    lines = recorded("opencode", "cut-off")["lines"]
    requests = [index for index, (_, line) in enumerate(lines) if " message=stream " in line]

    assert time_out("opencode", lines[: requests[1] + 1]).fault is Fault.TRANSIENT


@pytest.mark.parametrize("exit_code", [0, 1, 137])
@pytest.mark.parametrize("agent", AGENTS)
def test_an_agent_that_ends_in_mid_work_has_not_answered(agent, exit_code, workspace):
    lines = [*recorded(agent, "slow-work")["lines"], ["stdout", "[1]"], ["stdout", '{"type": "assist']]

    run = replay(agent, {"lines": lines, "exit_code": exit_code}, workspace)

    assert (run.ending, run.fault) == (Ending.ERRORED, Fault.TRANSIENT)


def test_an_error_shows_no_key(workspace):
    key = "sk-ant-" + "a1B2" * 10

    run = replay("claude", {"lines": [["stderr", f"Invalid API key {key}"]], "exit_code": 1}, workspace)

    assert run.fault is Fault.AUTH
    assert key[:12] not in run.error


@pytest.mark.parametrize(
    ("message", "status", "fault"),
    [
        ("Credit balance is too low", 400, Fault.USAGE_LIMIT),
        ("Server is temporarily limiting requests (not your usage limit)", 429, Fault.TRANSIENT),
        ("You exceeded your current quota.\nPlease retry in 21s.", 429, Fault.TRANSIENT),
        ("API key not valid. Please pass a valid API key.", 400, Fault.AUTH),
        ("No OPENAI_API_KEY defined in the environment.", None, Fault.AUTH),
        ("unexpected status 503: upstream authentication failed", None, Fault.TRANSIENT),
        ("connect ECONNREFUSED 127.0.0.1:401", None, Fault.TRANSIENT),
        ("registry.ollama.ai/library/gemma3:1b does not support tools", 400, Fault.SETUP),
        ("tools param requires --jinja flag", 500, Fault.SETUP),
        ("Prompt is too long", 400, Fault.OVERFLOW),
        ("error: unknown option '--tools'", None, Fault.SETUP),
    ],
)
def test_classify(message, status, fault):
    assert classify(message, status) is fault
