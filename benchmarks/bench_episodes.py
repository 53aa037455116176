"""Run 330 oracle episodes through `skill-eval bench`, and follow its memory.

    python -m benchmarks.bench_episodes                        # 6 practice tasks, 55 times each
    python -m benchmarks.bench_episodes --suite contractbench  # 33 tasks, 10 times each

Exits with 1 if an episode is lost, or if the last fifth of the run needs over 10% more than the second.
"""

from __future__ import annotations

import argparse
import json
import os
import platform
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

import psutil
from inspect_ai.log import read_eval_log_sample_summaries

EPISODES, PARTS, MOST_GROWTH = 330, 5, 1.1
TASKS = {"practice": 6, "contractbench": 33}


class Reading(NamedTuple):
    when: float
    own_mib: float  # resident
    tree_mib: float  # with sandboxes and servers, shared pages counted in each
    processes: int
    open_files: int


def follow(process: psutil.Popen) -> list[Reading]:
    readings = []
    while process.poll() is None:
        with suppress(psutil.Error):
            own, children = process.memory_info().rss / 2**20, process.children(recursive=True)
            tree = own + sum(map(resident_mib, children))
            readings.append(Reading(time.time(), own, tree, len(children), process.num_fds()))
        time.sleep(0.5)
    return readings


def resident_mib(process: psutil.Process) -> float:
    try:
        return process.memory_info().rss / 2**20
    except psutil.Error:
        return 0.0


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--suite", choices=TASKS, default="practice")
    suite = parser.parse_args().suite
    with tempfile.TemporaryDirectory() as scratch:
        command = [sys.executable, "-m", "skill_eval", "bench", "--solver=oracle", "--sandbox=bwrap"]
        command += [f"--suite={suite}", f"--runs={EPISODES // TASKS[suite]}", "--retries=0"]
        command += [f"--logs={scratch}/logs", f"--output={scratch}/bench.json"]
        start = time.time()
        readings = follow(psutil.Popen(command, stdout=subprocess.DEVNULL))
        seconds = time.time() - start
        (found,) = json.loads(Path(scratch, "bench.json").read_bytes())["conditions"]
        summaries = read_eval_log_sample_summaries(next(Path(scratch, "logs").glob("*.eval")))
    ends = sorted(datetime.fromisoformat(str(each.completed_at)).timestamp() for each in summaries)
    machine = f"{os.cpu_count()} cores, {platform.machine()}, Python {platform.python_version()}"
    print(f"{machine}; load {os.getloadavg()[2]:.0f} over the last 15 minutes; {seconds:.0f} s")
    counts = ("planned", "scored", "passes", "errored", "not_run", "host_overloaded")
    print(", ".join(f"{name} {found[name]}" for name in counts))
    for episode in found["episodes"]:
        if episode["outcome"] != "passed":
            print(f"  {episode['task']}: {episode['error'] or episode['failure_label']}")
    if found["scored"] < EPISODES:
        return 1
    print("\n| Episodes | Peak MiB, `bench` | Peak MiB, all | Processes | Open files |\n" + "|---" * 5 + "|")
    step, peaks = EPISODES // PARTS, []
    limits = [0.0, *ends[step - 1 : -1 : step], time.time()]  # The last part includes the report.
    for part in range(PARTS):
        during = [each for each in readings if limits[part] < each.when <= limits[part + 1]]
        peak = Reading(*map(max, zip(*during, strict=True)))
        peaks.append(peak.own_mib)
        print(f"| {part * step + 1} to {(part + 1) * step} | {' | '.join(f'{n:.0f}' for n in peak[1:])} |")
    return 0 if peaks[-1] <= MOST_GROWTH * peaks[1] else 1


if __name__ == "__main__":
    sys.exit(main())
