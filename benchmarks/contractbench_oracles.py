"""Time ContractBench's reference solutions here, under bubblewrap, and in the original adapter on Docker.

    python benchmarks/contractbench_oracles.py [--original-python OTHER_VENV/bin/python]

OTHER_VENV is an environment in which the original adapter runs. It cannot be this one: the two packages
have the same name. Each of our runs is a new process with an empty cache, so it fetches the tasks too.
Exits with 1 if a target is missed.
"""

from __future__ import annotations

import argparse
import os
import platform
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

from inspect_ai.log import read_eval_log

from contractbench_inspect.catalogue import CATALOGUE

ALL = sorted(CATALOGUE)
QUICK = [name for name in ALL if CATALOGUE[name].wait_seconds < 90]
FLOOR_SECONDS = max(entry.wait_seconds for entry in CATALOGUE.values())
# The original does not load by file path, so both sides are imported and called the same way.
EVALUATE = """
import sys, inspect_ai
from contractbench_inspect.contractbench import contractbench
task = contractbench(tasks=sys.argv[1], solver="oracle", **dict(a.split("=") for a in sys.argv[3:]))
inspect_ai.eval(task, model="none", log_dir=sys.argv[2], display="none", fail_on_error=False)
"""


@dataclass(frozen=True)
class Run:
    seconds: float
    passed: int


def run(label: str, python: str, tasks: list[str], *arguments: str) -> Run:
    with tempfile.TemporaryDirectory() as scratch:
        env = os.environ | {
            "CONTRACTBENCH_INSPECT_CACHE_DIR": f"{scratch}/cache",
            "CONTRACTBENCH_INSPECT_BUILD_DIR": f"{scratch}/build",
        }
        load = os.getloadavg()[0]
        start = time.monotonic()
        command = [python, "-c", EVALUATE, ",".join(tasks), f"{scratch}/logs", *arguments]
        process = subprocess.run(command, cwd=scratch, env=env, capture_output=True, text=True, check=False)
        seconds = time.monotonic() - start
        if process.returncode:
            sys.exit(f"{label} did not run:\n{process.stderr}")
        samples = read_eval_log(next(Path(scratch, "logs").glob("*.eval"))).samples or []
    scores = {str(sample.id): score for sample in samples for score in (sample.scores or {}).values()}
    passed = [name for name, score in scores.items() if score.value == "C"]
    strict = (
        sum(bool((score.metadata or {}).get("strict")) for score in scores.values()) if arguments else "-"
    )
    missed = ", ".join(sorted(set(tasks) - set(passed))) or "-"
    print(
        f"| {label} | {len(tasks)} | {len(passed)} | {strict} | {seconds:.1f} | {load:.1f} | {missed} |",
        flush=True,
    )
    return Run(seconds, len(passed))


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--original-python", type=Path, help="the Python that imports the original adapter")
    original = parser.parse_args().original_python
    print(f"{os.cpu_count()} cores, {platform.machine()}, Python {platform.python_version()}\n")
    print("| Harness | Tasks | Passed | Strict | Seconds | Load before | Missed |\n" + "|---" * 7 + "|")
    ours_quick = run("bwrap", sys.executable, QUICK, "sandbox=bwrap")
    ours_all = run("bwrap", sys.executable, ALL, "sandbox=bwrap")
    over_floor = ours_all.seconds / FLOOR_SECONDS
    met = (ours_all.passed, ours_quick.passed) == (len(ALL), len(QUICK)) and over_floor <= 1.1
    if original:
        theirs_quick = run("original adapter", str(original.absolute()), QUICK)
        run("original adapter", str(original.absolute()), ALL)
        speed_up = theirs_quick.seconds / ours_quick.seconds
        print(f"\nQuick tasks: {speed_up:.2f} times as fast (target: at least 4).")
        met = met and speed_up >= 4
    print(f"\nAll tasks: {over_floor:.3f} times the longest wait (target: at most 1.1).")
    return 0 if met else 1


if __name__ == "__main__":
    sys.exit(main())
