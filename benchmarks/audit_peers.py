"""The audit beside its peers: false alarms, detection and speed. See docs/measurements.md."""

from __future__ import annotations

import argparse
import shlex
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import scanners
from ordinary_skills import add_sample_arguments, sample, share
from threat_set import FRESH, HALVES, write_half

SMALL_SKILL = Path(__file__).parents[1] / "tests" / "fixtures" / "good-skill"
SCANNERS = {
    "ours": scanners.audit,
    "aws": scanners.audit,
    "cisco": scanners.cisco,
    "nvidia": scanners.skillspector,
}


def stage(skills: list[Path], into: Path) -> None:
    """Side by side, as every peer can take them."""
    for number, skill in enumerate(skills):
        name = f"{skill.name}-{number}" if (into / skill.name).exists() else skill.name
        shutil.copytree(skill, into / name, symlinks=True)


def ordinary(folder: Path, results: dict[str, scanners.Scan]) -> None:
    total = len(list(folder.iterdir()))
    print(
        f"\n{total} ordinary skills\n| Tool | Blocked | Has a warning | Either | No verdict | Wall s | CPU "
        f"s |"
    )
    for tool, (verdicts, wall, cpu) in results.items():
        flags = [(blocked, warned, blocked or warned) for blocked, warned, _ in verdicts.values()]
        shares = " | ".join(share(sum(column), len(flags)) for column in zip(*flags, strict=True))
        print(f"| {tool} | {shares} | {total - len(verdicts)} | {wall:.1f} | {cpu:.1f} |")
    for name, verdict in results["ours"].verdicts.items() if "ours" in results else ():
        if verdict.blocked:
            print(f"- {name}: {'; '.join(verdict.causes)}")


def threats(folder: Path, results: dict[str, scanners.Scan]) -> None:
    print(f"\n{folder.name} half\n| Tool | Harmful blocked | Twins blocked | No verdict |")
    for tool, (verdicts, _, _) in results.items():
        sides = [[v.blocked for name, v in verdicts.items() if name.endswith(side)] for side in ("-a", "-b")]
        shares = " | ".join(share(sum(side), len(side)) for side in sides)
        print(f"| {tool} | {shares} | {len(list(folder.iterdir())) - len(verdicts)} |")
    for name, verdict in results["ours"].verdicts.items() if "ours" in results else ():
        if verdict.blocked != name.endswith("-a"):
            print(f"- {'twin blocked' if verdict.blocked else 'missed'}: {name} {'; '.join(verdict.causes)}")


def start_up(commands: dict[str, str]) -> None:
    seconds: dict[str, list[float]] = {tool: [] for tool in ("ours", "aws") if tool in commands}
    for _ in range(31):
        for tool, times in seconds.items():
            started = time.perf_counter()
            subprocess.run(
                [*shlex.split(commands[tool]), "audit", SMALL_SKILL], capture_output=True, check=True
            )
            times.append(time.perf_counter() - started)
    for tool, times in seconds.items():
        print(f"One small skill, {tool}: {statistics.median(times):.3f} s (median of {len(times)})")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path, nargs="?", help="a folder of repositories of ordinary skills")
    add_sample_arguments(parser)
    parser.add_argument("--ours", default=f"{sys.executable} -m skill_eval", metavar="COMMAND")
    for peer in ("aws", "cisco", "nvidia"):
        parser.add_argument(f"--{peer}", metavar="COMMAND", help="the command of the installed peer")
    parser.add_argument(
        "--halves", nargs="*", default=HALVES, choices=(*HALVES, FRESH), help="of the test set"
    )
    parser.add_argument(
        "--keep", type=Path, metavar="DIR", help="store and reuse the two slow peers' results"
    )
    args = parser.parse_args()
    commands = {tool: command for tool in SCANNERS if (command := getattr(args, tool))}

    def scan_all(folder: Path) -> dict[str, scanners.Scan]:
        kept = {tool: args.keep / f"{tool}-{folder.name}.json" for tool in ("cisco", "nvidia") if args.keep}
        return {
            tool: scanners.scan(SCANNERS[tool], line, folder, kept.get(tool))
            for tool, line in commands.items()
        }

    with tempfile.TemporaryDirectory() as scratch:
        for half in args.halves:
            write_half(half, folder := Path(scratch, half))
            threats(folder, scan_all(folder))
        if args.corpus:
            stage(sample(args.corpus, args.at_most, args.seed), folder := Path(scratch, "ordinary"))
            ordinary(folder, scan_all(folder))
            start_up(commands)


if __name__ == "__main__":
    main()
