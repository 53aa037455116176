"""The CPU time of `verify` on unchanged skills, beside that of their audit. See docs/measurements.md."""

from __future__ import annotations

import argparse
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

_PROSE = "Read the report, list what changed, and say what is still open.\n" * 60
_SCRIPT = (
    "import json, sys\n"
    + "".join(f"\ndef part_{n}(path):\n    return json.load(open(path))[{n}]\n" for n in range(30))
    + "\nprint(part_0(sys.argv[1]))\n"
)


def build(root: Path, count: int, sample: Path | None) -> None:
    for name in (f"tool-{number}" for number in range(count)):
        if sample:
            shutil.copytree(sample, root / name)
            continue
        files = {
            "SKILL.md": f"---\nname: {name}\ndescription: Writes the {name} log.\n---\n{_PROSE}"
            "See references/format.md, then:\n```sh\npython3 scripts/run.py log.json\n```\n",
            "references/format.md": _PROSE,
            "scripts/run.py": _SCRIPT,
        }
        for path, text in files.items():
            (root / name / path).parent.mkdir(parents=True, exist_ok=True)
            (root / name / path).write_text(text, encoding="utf-8")


def cpu_seconds(*words: str) -> tuple[float, int]:
    child = subprocess.Popen([sys.executable, "-m", "skill_eval", *words], stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(child.pid, 0)
    return usage.ru_utime + usage.ru_stime, os.waitstatus_to_exitcode(status)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--skills", type=int, default=1000)
    parser.add_argument("--sample", type=Path, help="a skill to copy, in place of the made-up one")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        skills, lock = f"{folder}/skills", f"--lock={folder}/skill-eval.lock"
        build(Path(skills), args.skills, args.sample)
        audit, _ = cpu_seconds("audit", skills, "--jobs=1", "--quiet")
        cpu_seconds("approve", skills, lock, "--reason=A benchmark.")
        verify, code = cpu_seconds("verify", skills, lock)
    if code:
        sys.exit(f"verify exited {code}")
    print(
        f"{args.skills:,} skills: audit {audit:.1f} CPU s, verify {verify:.2f} CPU s ({verify / audit:.0%})"
    )


if __name__ == "__main__":
    main()
