#!/usr/bin/env python3
"""Audit the skills that hold the given files. Takes the flags of `skill-eval audit`, then the files.

It runs from pre-commit's clone of this repository, with nothing installed.
"""

from __future__ import annotations

import sys
from pathlib import Path


def skills_holding(files: list[str]) -> list[str]:
    """An outer skill counts too, since it may lead to a file of one inside it."""
    folders = {folder for file in files for folder in Path(file).parents if folder.is_dir()}
    return sorted(
        str(folder) for folder in folders if any(path.name.lower() == "skill.md" for path in folder.iterdir())
    )


def main(words: list[str]) -> int:
    sys.path.insert(0, str(Path(__file__).resolve().parents[1]))
    from skill_eval import cli

    files = cli.build_parser(["audit"]).parse_args(["audit", *words]).paths
    skills = skills_holding(files)
    return cli.main(["audit", *words[: -len(files)], "--", *skills]) if skills else 0


if __name__ == "__main__":
    if tuple(sys.version_info) < (3, 10):
        sys.exit(f"error: skill-eval needs Python 3.10 or later as python3; {sys.executable} is older.")
    sys.exit(main(sys.argv[1:]))
