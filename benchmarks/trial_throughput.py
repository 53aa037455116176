"""40 trials of a 2-second fake agent at --jobs 8, timed from the command's start to its exit.

python -m benchmarks.trial_throughput

The fake is a shell script called `claude`, so each trial takes the same path as a real one.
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

TRIALS, SECONDS, JOBS, REPEATS = 40, 2, 8, 5
IDEAL = TRIALS / JOBS * SECONDS
LIMIT = 1.2
ANSWER = json.dumps({"type": "result", "result": "hello", "usage": {"input_tokens": 10, "output_tokens": 1}})


def time_one_run(folder: Path) -> float:
    agent, skill = folder / "claude", folder / "greeter"
    agent.write_text(f"#!/bin/sh\nsleep {SECONDS}\necho '{ANSWER}'\n", encoding="utf-8")
    agent.chmod(0o755)
    (skill / "evals").mkdir(parents=True)
    manifest = "---\nname: greeter\ndescription: Greets people when asked to.\n---\nSay hello.\n"
    (skill / "SKILL.md").write_text(manifest, encoding="utf-8")
    cases = [
        {"id": n, "prompt": f"Greet {n}", "assertions": ["contains 'hello'"]} for n in range(TRIALS // 2)
    ]
    (skill / "evals/evals.json").write_text(json.dumps(cases), encoding="utf-8")

    command = [
        sys.executable,
        "-m",
        "skill_eval",
        "functional",
        str(skill),
        f"--jobs={JOBS}",
        "--format=json",
    ]
    env = {"HOME": str(folder), "PATH": os.pathsep.join([str(folder), os.defpath])}
    started = time.perf_counter()
    output = subprocess.run(command, env=env, capture_output=True, check=True).stdout
    elapsed = time.perf_counter() - started
    report = json.loads(output)
    assert report["complete"] and report["trials"]["planned"] == TRIALS and not report["trials"]["reused"]
    return elapsed


def main() -> int:
    times = []
    for _ in range(REPEATS):
        with tempfile.TemporaryDirectory() as folder:
            times.append(time_one_run(Path(folder)))
    median = statistics.median(times)
    print(f"ideal {IDEAL:.1f} s; runs {', '.join(f'{seconds:.2f}' for seconds in times)} s")
    print(f"median {median:.2f} s = {median / IDEAL:.2f} times the ideal (limit {LIMIT})")
    return 0 if median <= LIMIT * IDEAL else 1


if __name__ == "__main__":
    sys.exit(main())
