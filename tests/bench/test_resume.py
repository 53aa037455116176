"""Runs that are cut short or meet errors, under bubblewrap."""

import json
import signal
import subprocess
import sys
import threading
import time
from pathlib import Path

import pytest

from tests.agents.model_server import Call, Hang, Refuse
from tests.bench.support import MODEL, SUBMIT, make_skill

ONE_TASK = [
    "bench",
    "--model",
    MODEL,
    "--suite=practice",
    "--only=sign-raw-body",
    "--sandbox=bwrap",
    "--jobs=1",
]


def submits(request):
    """So an episode is one request."""
    return Call("submit", SUBMIT)


@pytest.mark.parametrize(
    ("stop", "code"), [(signal.SIGTERM, 130), (signal.SIGKILL, -9)], ids=["term", "kill"]
)
def test_a_resumed_run_repeats_no_finished_episode(cli, server, stop, code):
    second_began = threading.Event()

    def first_only(request):
        if len(server.requests) == 1:
            return submits(request)
        second_began.set()
        return Hang()

    server.script = first_only
    command = [sys.executable, "-m", "skill_eval", *ONE_TASK, "--runs=2"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        try:
            while not second_began.wait(0.1):
                assert process.poll() is None, process.stderr.read()
            time.sleep(0.3)  # Inspect frees the sandbox just before it logs the episode.
            process.send_signal(stop)
            said = process.communicate(timeout=120)[1]
        finally:
            process.kill()
    assert process.returncode == code, said
    if stop == signal.SIGTERM:
        assert "--resume" in said and "Traceback" not in said
        partial = cli("bench", "--from-logs", *Path(".skill-eval/bench").iterdir(), "--format=json")
        (seen,) = partial.json["conditions"]
        assert (partial.code, seen["scored"], seen["errored"], seen["not_run"]) == (2, 1, 0, 1)

    server.script = submits
    resumed = cli(*ONE_TASK, "--runs=2", "--resume", "--format=json")

    assert (resumed.code, resumed.json["conditions"][0]["scored"]) == (0, 2)
    assert len(server.requests) == 3


def test_an_error_is_shown_and_unscored_until_it_is_run_again(cli, server):
    server.script = lambda request: (
        Refuse(400, "scripted outage") if len(server.requests) == 2 else submits(request)
    )
    words = [*ONE_TASK, "--logs=logs", "--runs=2"]

    ran = cli(*words, "--retries=0", "--output=result.json")

    assert ran.code == 2 and "1 of 2 episodes have no score" in ran.err
    assert "0 of 1" in ran.out and "1 episode errored" in ran.out and "INCOMPLETE" in ran.out
    assert "scripted outage" in ran.out
    assert "already holds a run" in cli(*words).err
    for change, reason in (
        ("--protocol=paper", "differs in protocol"),
        ("--runs=1", "it has --runs 2"),
        ("--only=follow-signed-link", "differs in tasks"),
    ):
        assert reason in cli(*words, "--resume", change).err
    assert len(server.requests) == 2

    resumed = cli(*words, "--resume", "--format=json")
    assert (resumed.code, resumed.json["conditions"][0]["scored"], len(server.requests)) == (0, 2, 3)


def test_a_bad_key_stops_the_run_and_an_edited_skill_is_not_resumed(cli, server):
    server.script = lambda request: Refuse(401, "Incorrect API key provided", "authentication_error")
    words = [*ONE_TASK, "--skill", make_skill("careful"), "--runs=20"]

    earlier = signal.signal(signal.SIGINT, signal.SIG_IGN)  # as in a background job
    try:
        ran = cli(*words)
    finally:
        signal.signal(signal.SIGINT, earlier)

    assert (ran.code, ran.out) == (2, "") and "stopped early" in ran.err and "Incorrect API key" in ran.err
    assert len(server.requests) <= 2
    assert not Path("careful/evals").exists()
    make_skill("careful", "Take more care.")
    assert '"careful" has changed' in cli(*words, "--resume").err


def test_an_api_that_keeps_failing_stops_the_run(cli, server, monkeypatch):
    monkeypatch.setattr("skill_eval.evals.bench.watching.MOST_REFUSED_IN_A_ROW", 2)
    server.script = lambda request: Refuse(400, "scripted outage")

    ran = cli(*ONE_TASK, "--runs=20")

    assert ran.code == 2 and "2 episodes in a row" in ran.err and "scripted outage" in ran.err
    assert len(server.requests) == 2


def test_a_resumed_run_can_add_repeats_and_a_priced_model(cli, server):
    server.script = submits
    assert cli(*ONE_TASK, "--runs=1").code == 0

    other = "openai-api/scripted/other"
    costs = "{input: 1000, output: 2000, input_cache_read: 100, input_cache_write: 0}"
    Path("costs.yaml").write_text(f"{other}: {costs}\n")

    ran = cli(
        *ONE_TASK, "--runs=2", "--resume", f"--model={other}", "--model-costs=costs.yaml", "--format=json"
    )

    priced = [(each["model"], *each["estimated_cost"].values()) for each in ran.json["conditions"]]
    # An answer is 100 fresh tokens, 40 cached ones and 10 of output.
    assert priced == [(MODEL, None, "unknown", "USD"), (other, 0.248, other, "USD")]
    assert sorted(request.body["model"] for request in server.requests) == ["model"] * 2 + ["other"] * 2


def test_with_prices_the_report_is_still_all_that_is_printed(server):
    """In a process of its own, since Inspect greets only once."""
    server.script = submits
    costs = "{input: 1, output: 1, input_cache_read: 1, input_cache_write: 1}"
    Path("costs.yaml").write_text(f"{MODEL}: {costs}\n")
    words = [*ONE_TASK, "--runs=1", "--model-costs=costs.yaml", "--format=json"]

    printed = subprocess.check_output([sys.executable, "-m", "skill_eval", *words])

    assert json.loads(printed)["conditions"][0]["scored"] == 1
