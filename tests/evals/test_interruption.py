"""The command as a real process, with a shell script for an agent."""

import json
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

from tests.evals.fakes import cases, make_skill, write

# A test runner in the background ignores SIGINT, and its children would inherit that.
START = """
import signal, sys
from skill_eval.cli import main
signal.signal(signal.SIGINT, signal.default_int_handler)
sys.exit(main())
"""
AGENT = """#!/bin/sh
prompt=$(cat)
echo "$prompt" >> "$HOME/calls"
if [ "$prompt" = "Task 1" ] && [ ! -e "$HOME/pids" ]; then
    sleep 60 &
    echo $$ $! > "$HOME/draft" && mv "$HOME/draft" "$HOME/pids"
    wait
fi
call='{"type": "tool_use", "id": "1", "name": "Skill", "input": {"skill": "demo"}}'
echo '{"type": "assistant", "message": {"content": ['"$call"']}}'
echo '{"type": "user", "message": {"content": [{"type": "tool_result", "tool_use_id": "1"}]}}'
echo '{"type": "result", "result": "yes"}'
"""


def wait_until(condition):
    deadline = time.monotonic() + 30
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def is_gone(pid):
    state = subprocess.run(
        ["ps", "-o", "stat=", "-p", pid], capture_output=True, text=True, check=False
    ).stdout
    return state.strip()[:1] in ("", "Z")


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_resume_repeats_no_finished_trial_and_no_process_is_left(tmp_path, stop):
    write(tmp_path / "claude", AGENT).chmod(0o755)
    skill = make_skill(tmp_path, cases=cases(2))
    command = [sys.executable, "-c", START, "functional", str(skill), "--format=json"]
    env = {"HOME": str(tmp_path), "TMPDIR": str(tmp_path), "PATH": f"{tmp_path}{os.pathsep}{os.defpath}"}
    options = {"env": env, "cwd": Path(__file__).parents[2], "text": True}

    with subprocess.Popen(command, stderr=subprocess.PIPE, **options) as process:
        wait_until((tmp_path / "pids").exists)
        process.send_signal(stop)
        said = process.communicate(timeout=30)[1]
    wait_until(lambda: all(map(is_gone, (tmp_path / "pids").read_text().split())))
    if stop != signal.SIGKILL:
        assert process.returncode == 130 and "--resume" in said and "Traceback" not in said
        assert not list(tmp_path.glob("workspace-*"))

    assert json.loads(subprocess.check_output([*command, "--resume"], **options))["trials"]["reused"] == 2
    assert (tmp_path / "calls").read_text().splitlines() == ["Task 0"] * 2 + ["Task 1"] * 3


@pytest.mark.parametrize("folder", ["démo", "demo"])
def test_a_name_outside_ascii_in_a_strict_ascii_locale(tmp_path, folder):
    write(tmp_path / "claude", AGENT.replace('"demo"', '"démo"')).chmod(0o755)
    skill = make_skill(tmp_path, cases=cases(1)).rename(tmp_path / folder)
    write(skill / "SKILL.md", (skill / "SKILL.md").read_text().replace("name: demo", "name: démo"))
    env = {"HOME": str(tmp_path), "PATH": f"{tmp_path}{os.pathsep}{os.defpath}"}
    env |= {"LC_ALL": "C", "PYTHONCOERCECLOCALE": "0", "PYTHONUTF8": "0"}
    command = [sys.executable, "-m", "skill_eval", "functional", str(skill)]
    done = subprocess.run(command, env=env, capture_output=True, encoding="utf-8", check=False)
    assert (done.returncode, "Traceback" in done.stderr) == (2, False), done.stdout + done.stderr
    assert "PYTHONUTF8=1" in done.stderr
