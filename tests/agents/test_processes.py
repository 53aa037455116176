"""However a run ends, none of its processes is left."""

import json
import os
import signal
import subprocess
import sys
import threading
import time
from pathlib import Path

import pytest

from skill_eval.agents.protocol import AgentRequest, Ending, Fault
from skill_eval.agents.registry import run_agent
from skill_eval.sandbox.process import GuardedProcess, scratch_folder
from tests.agents.fake_cli import fake_cli
from tests.agents.model_server import Say, in_turn
from tests.agents.real_agents import MODELS, make_skill, shell, user_environment, write

SAYS = json.dumps({"type": "assistant", "message": {"content": [{"type": "text", "text": "Working."}]}})
ENDS = json.dumps({"type": "result", "result": "Done."})
# A child in a session of its own that ignores signals and, on Linux, a daemon that has lost its parent.
STUBBORN = f"""
import os, signal, subprocess, sys, time
for number in (signal.SIGTERM, signal.SIGINT, signal.SIGHUP):
    signal.signal(number, signal.SIG_IGN)
linux = sys.platform == "linux"
pids = [os.getpid(), subprocess.Popen(["sleep", "300"], start_new_session=linux).pid]
if linux:
    daemon = "sleep 300 >/dev/null & echo $!"
    pids.append(int(subprocess.check_output(daemon, shell=True, start_new_session=True)))
with open("pids", "w") as file:
    print(*pids, file=file)
print({SAYS!r})
"""


def alive(pids):
    states = subprocess.run(
        ["ps", "-o", "stat=", "-p", ",".join(pids)], capture_output=True, text=True, check=False
    )
    return [state for state in states.stdout.split() if not state.startswith("Z")]


def eventually(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


@pytest.mark.parametrize("ending", [Ending.FINISHED, Ending.STOPPED, Ending.CANCELLED, Ending.OUT_OF_TIME])
def test_every_ending_kills_the_whole_tree(ending, workspace):
    cancel = threading.Event()

    def stop_when(run):
        if ending is Ending.CANCELLED:
            cancel.set()
        return ending is Ending.STOPPED

    last = f"print({ENDS!r})" if ending is Ending.FINISHED else "time.sleep(300)"
    timeout = 3 if ending is Ending.OUT_OF_TIME else 60

    run = run_agent(
        fake_cli(STUBBORN + last),
        AgentRequest("", workspace, timeout=timeout, stop_when=stop_when, cancel=cancel),
    )

    assert run.ending is ending
    assert alive([str(os.getpid())])
    assert not alive((workspace / "pids").read_text().split())


def test_a_silent_time_out_is_an_error(workspace):
    run = run_agent(fake_cli("import time; time.sleep(300)"), AgentRequest("", workspace, timeout=0.2))

    assert (run.ending, run.fault) == (Ending.ERRORED, Fault.NO_ANSWER)


def test_a_program_with_grace_gets_to_clean_up(workspace):
    source = f"import time\ntry:\n print({SAYS!r}); time.sleep(300)\nfinally:\n open('cleaned', 'w')"

    run = run_agent(fake_cli(source, grace=30), AgentRequest("", workspace, stop_when=lambda run: True))

    assert run.ending is Ending.STOPPED
    assert (workspace / "cleaned").exists()


def test_killing_skill_eval_ends_the_real_agent_and_its_commands(server, tmp_path):
    skill = make_skill(tmp_path, description="Counts the words in a text file when asked.")
    write(skill / "evals/evals.json", [{"id": 1, "prompt": "Count.", "assertions": ["contains 3"]}])
    pids = tmp_path / "pids"
    command = f"sleep 300 & echo $PPID $$ $! > {pids}.new; mv {pids}.new {pids}; wait"
    server.script = in_turn(shell("claude", command), Say("3"))
    environment = user_environment("claude", tmp_path / "home", server.url)
    environment |= {"TMPDIR": str(tmp_path), "PYTHONPATH": str(Path(__file__).parents[2])}
    with subprocess.Popen(
        [
            sys.executable,
            "-m",
            "skill_eval",
            "functional",
            str(skill),
            "--jobs",
            "1",
            "--model",
            MODELS["claude"],
        ],
        env=environment,
        cwd=tmp_path,
        start_new_session=True,
    ) as process:
        try:
            eventually(pids.exists)
            assert len(alive(pids.read_text().split())) == 3
            os.killpg(process.pid, signal.SIGKILL)  # to the whole group, as a CI runner does
            assert process.wait(60) != 0
        finally:
            process.kill()

    eventually(lambda: not alive(pids.read_text().split()))
    eventually(lambda: not list(tmp_path.glob("skill-eval-agent-*")))


@pytest.mark.parametrize(
    ("command", "exit_code", "said"),
    [
        (["sh", "-c", "cat; exit 3"], 3, "given"),
        (["sh", "-c", "kill -PIPE $$; echo survived"], 128 + signal.SIGPIPE, ""),
        (["sh", "-c", "kill $PPID; sleep 300"], 128 + signal.SIGKILL, ""),
        (["no-such-program"], 127, "cannot start no-such-program: No such file or directory\n"),
    ],
)
def test_the_guard_passes_on_input_signals_and_the_exit_code(command, exit_code, said):
    with (
        scratch_folder() as scratch,
        GuardedProcess(command, scratch, {"PATH": os.defpath}, scratch, "given") as process,
    ):
        lines = list(process.lines(60, threading.Event()))

    assert (process.exit_code, "".join(line.text for line in lines)) == (exit_code, said)
