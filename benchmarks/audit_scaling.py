"""The audit's time and memory as its input grows. See docs/measurements.md."""

from __future__ import annotations

import argparse
import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

from skill_eval.audit.rules import all_rules
from skill_eval.cli import run_audit
from skill_eval.skill.discovery import find_skills

HEADER = "---\nname: demo\ndescription: Counts the words in a text file.\n"
FILLERS = (
    " ",
    "a",
    "\n",
    '"',
    "`",
    "\\",
    "(",
    "[a](",
    "<!--",
    "```\n",
    "a/",
    "a: ",
    "- ",
    "key=",
    "://",
    "\u200b",
    "Bash( ",
    "$(",
    "{",
    "\u0430a ",
)
GROWTH = 8
_NOISE_SECONDS = 0.02


def repeated_inputs() -> Iterator[tuple[str, str]]:
    """Each rule's first example, whole and cut short so that it nearly matches, then bare punctuation."""
    for rule in all_rules().values():
        for example in [example for example in rule.flags if isinstance(example, str) and len(example) < 200][
            :1
        ]:
            path = rule.example_file or "SKILL.md"
            yield from (
                (path, unit) for unit in (f"{example}\n", f"{example} ", f"{example[: len(example) // 2]} ")
            )
    for filler in FILLERS:
        for path in (
            "SKILL.md",
            "frontmatter",
            "scripts/a.py",
            "scripts/a.sh",
            "scripts/a.js",
            "package.json",
        ):
            yield path, filler


def cpu_seconds(path: str, unit: str, size: int) -> float:
    text = unit * (size // len(unit))
    files = {"SKILL.md": f"{HEADER}---\n", "unused/a.md": ""}
    if path == "frontmatter":
        files["SKILL.md"] = f"{HEADER}allowed-tools: {text}\n---\n"
    else:
        files[path] = files.get(path, "") + text
    with tempfile.TemporaryDirectory() as folder:
        for name, content in files.items():
            Path(folder, name).parent.mkdir(exist_ok=True)
            Path(folder, name).write_text(content, encoding="utf-8")
        started = time.process_time()
        run_audit(folder)
        return time.process_time() - started


def by_size(size: int) -> None:
    rows = []
    for path, unit in repeated_inputs():
        cpu_seconds(path, unit, 400)  # compiles what this input needs
        small, large = (cpu_seconds(path, unit, length) for length in (size, size * GROWTH))
        rows.append((large / max(small, _NOISE_SECONDS / GROWTH), large, path, unit))
    print(f"{len(rows)} repetitive inputs at {size:,} and {size * GROWTH:,} characters; linear is {GROWTH}x.")
    for title, worst in (("Steepest", sorted(rows)), ("Slowest", sorted(rows, key=lambda row: row[1]))):
        for growth, seconds, path, unit in worst[:-6:-1]:
            print(f"{title}: {growth:.1f}x, {seconds:.2f} CPU s, {path}, {unit[:50]!r}")


def by_count(corpus: Path, count: int) -> None:
    skills = find_skills(corpus).skills
    sample = skills[:: max(1, len(skills) // count)][:count]
    for copies in (1, 10):
        with tempfile.TemporaryDirectory() as folder:
            for copy in range(copies):
                for number, skill in enumerate(sample):
                    shutil.copytree(skill, Path(folder, f"{copy}-{number}", skill.name), symlinks=True)
            command = [
                sys.executable,
                "-m",
                "skill_eval",
                "audit",
                folder,
                "--include-all",
                "--format",
                "jsonl",
            ]
            started = time.perf_counter()
            usage = os.wait4(subprocess.Popen(command, stdout=subprocess.DEVNULL).pid, 0)[2]
            wall, cpu = time.perf_counter() - started, usage.ru_utime + usage.ru_stime
        peak = usage.ru_maxrss / (1 << 20 if sys.platform == "darwin" else 1 << 10)
        print(f"{len(sample) * copies} skills: {wall:.1f} s, {cpu:.1f} CPU s, largest process {peak:.0f} MiB")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "corpus", type=Path, nargs="?", help="a folder of skills, for the test of skill count"
    )
    parser.add_argument("--skills", type=int, default=100)
    parser.add_argument("--size", type=int, default=10_000)
    args = parser.parse_args()
    if args.corpus:
        by_count(args.corpus, args.skills)
    if args.size:
        by_size(args.size)
