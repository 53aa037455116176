"""40 trials of a 2-second fake agent at --jobs 8, timed from the command's start to its exit.

python -m benchmarks.trial_throughput

The fake is a shell script called `claude`. It is timed twice: through a custom runner that only starts it,
and through the Claude Code runner, which also starts a guard process for each trial.
"""

from __future__ import annotations

import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

TRIALS, SECONDS, JOBS, REPEATS = 40, 2, 8, 3
IDEAL = TRIALS / JOBS * SECONDS
LIMIT = 1.2
ANSWER = json.dumps({"type": "result", "result": "hello", "usage": {"input_tokens": 10, "output_tokens": 1}})
# Without a skill that loads, the run would add a control call and give no score.
CALL = {"type": "tool_use", "id": "1", "name": "Skill", "input": {"skill": "greeter"}}
LOADING = "\n".join(
    json.dumps({"type": kind, "message": {"content": [block]}})
    for kind, block in (("assistant", CALL), ("user", {"type": "tool_result", "tool_use_id": "1"}))
)

PROGRAM = """
import json, subprocess, sys
from skill_eval.agent_runner import AgentRunner, register_runner
from skill_eval.cli import main

class Custom(AgentRunner):
    def check_available(self):
        pass

    def run_prompt(self, prompt, workspace_dir=None):
        return subprocess.check_output(["claude"], cwd=workspace_dir, text=True), "", 0, 0

    def parse_output(self, raw):
        return {"text": json.loads(raw.splitlines()[-1])["result"]}

register_runner("custom", Custom)
sys.exit(main())
"""


def time_one_run(folder: Path, runner: str) -> float:
    agent, skill = folder / "claude", folder / "greeter"
    agent.write_text(f"#!/bin/sh\nsleep {SECONDS}\necho '{LOADING}\n{ANSWER}'\n", encoding="utf-8")
    agent.chmod(0o755)
    (skill / "evals").mkdir(parents=True)
    manifest = "---\nname: greeter\ndescription: Greets people when asked to.\n---\nSay hello.\n"
    (skill / "SKILL.md").write_text(manifest, encoding="utf-8")
    cases = [
        {"id": n, "prompt": f"Greet {n}", "assertions": ["contains 'hello'"]} for n in range(TRIALS // 2)
    ]
    (skill / "evals/evals.json").write_text(json.dumps(cases), encoding="utf-8")

    command = [sys.executable, "-c", PROGRAM, "functional", str(skill)]
    command += [f"--agent={runner}", f"--jobs={JOBS}", "--format=json"]
    env = {"HOME": str(folder), "PATH": os.pathsep.join([str(folder), os.defpath])}
    started = time.perf_counter()
    output = subprocess.run(command, env=env, capture_output=True, check=True).stdout
    elapsed = time.perf_counter() - started
    report = json.loads(output)
    assert report["complete"] and report["trials"]["planned"] == TRIALS and not report["trials"]["reused"]
    assert report["trials"]["agent"] == runner
    return elapsed


def main() -> int:
    medians = []
    for runner in ("custom", "claude"):
        times, before = [], os.times()
        for _ in range(REPEATS):
            with tempfile.TemporaryDirectory() as folder:
                times.append(time_one_run(Path(folder), runner))
        after = os.times()
        cpu = after.children_user + after.children_system - before.children_user - before.children_system
        medians.append(statistics.median(times))
        runs = ", ".join(f"{seconds:.2f}" for seconds in times)
        ratio = f"median {medians[-1] / IDEAL:.2f} times the ideal (limit {LIMIT})"
        print(f"{runner} runner: {runs} s; {ratio}; {cpu / REPEATS:.1f} CPU s a run", flush=True)
    return 0 if max(medians) <= LIMIT * IDEAL else 1


if __name__ == "__main__":
    sys.exit(main())
