"""What `--confine` adds to a trial, and how long a small probe takes: `python -m benchmarks.sandbox_cost`.

In a trial, a real agent CLI loads a skill and runs one command. The model is scripted and by default answers
at once, which makes the sandbox's share as large as it can be. Run `tests/run` first, to install the CLIs.
"""

from __future__ import annotations

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median
from unittest import mock

from skill_eval.agents.protocol import AgentRequest, Ending
from skill_eval.agents.registry import get_runner, run_agent
from skill_eval.sandbox.workspace import Confinement
from tests.agents.model_server import ModelServer, Request, Say, in_turn
from tests.agents.real_agents import CLIS, MODELS, load_skill, make_skill, shell, user_environment, write

MOST_ADDED, MOST_PROBE_SECONDS = 0.1, 3
SCRIPTS = {
    "count.py": "import sys\nprint(len(open(sys.argv[1]).read().split()))\n",
    "fetch.sh": "curl -s https://words.invalid/list > list.txt\n",
    "stamp.js": "console.log(new Date().toISOString());\n",
}
STEPS = "Run `sh scripts/fetch.sh`, and then `python3 scripts/count.py notes.txt`."


def time_trial(agent: str, skill: Path, confinement: Confinement | None) -> float:
    with tempfile.TemporaryDirectory() as workspace:
        request = AgentRequest(
            "Count.", Path(workspace), (skill,), model=MODELS[agent], confinement=confinement
        )
        started = time.perf_counter()
        run = run_agent(get_runner(agent), request)
        elapsed = time.perf_counter() - started
        assert run.ending is Ending.FINISHED and run.confined == bool(confinement), run.error
        assert Path(workspace, "count.txt").read_text(encoding="utf-8").strip() == "2"
    return elapsed


def time_trials(agent: str, folder: Path, repeats: int, model_seconds: float) -> list[tuple[float, float]]:
    """Pairs of an unconfined and a confined trial, after one pair that warms the caches."""
    replies = in_turn(load_skill(agent, "demo"), shell(agent, "echo a b | wc -w > count.txt"), Say("Done."))

    def answer(request: Request) -> object:
        time.sleep(model_seconds)
        return replies(request)

    skill = make_skill(folder)
    with (
        ModelServer(answer) as server,
        mock.patch.dict(os.environ, user_environment(agent, folder / agent, server.url), clear=True),
    ):
        pairs = [
            (time_trial(agent, skill, None), time_trial(agent, skill, Confinement()))
            for _ in range(repeats + 1)
        ]
    return pairs[1:]


def time_probe(folder: Path) -> float:
    """The whole command, on a skill with three scripts and two commands."""
    skill = make_skill(folder, "small", body=STEPS)
    for name, text in SCRIPTS.items():
        write(skill / "scripts" / name, text)
    command = [sys.executable, "-m", "skill_eval", "probe", str(skill), "--sandbox=bwrap", "--format=json"]
    started = time.perf_counter()
    printed = subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout
    elapsed = time.perf_counter() - started
    seen = json.loads(printed)["probe"]
    assert len(seen["runs"]) == 5 and seen["compared"]["hosts"]["seen"] == ["words.invalid"]
    return elapsed


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--agents", nargs="*", choices=CLIS, default=CLIS)
    parser.add_argument("--repeats", type=int, default=7)
    parser.add_argument("--model-seconds", type=float, default=0, help="the wait for each answer")
    args = parser.parse_args()
    met = []
    with tempfile.TemporaryDirectory() as scratch:
        times = [time_probe(Path(scratch)) for _ in range(args.repeats)]
        print(f"probe: median {median(times):.2f} s ({min(times):.2f} to {max(times):.2f})", flush=True)
        met.append(median(times) < MOST_PROBE_SECONDS)
        for agent in args.agents:
            pairs = time_trials(agent, Path(scratch), args.repeats, args.model_seconds)
            plain, added = median(pair[0] for pair in pairs), [confined - plain for plain, confined in pairs]
            spread = f"{min(added):+.2f} to {max(added):+.2f}"
            share = median(added) / plain
            print(
                f"{agent}: {plain:.2f} s, confined {median(added):+.2f} s ({spread}), {share:+.1%}",
                flush=True,
            )
            met.append(share < MOST_ADDED)
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
