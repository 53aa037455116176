"""A sample of real skills in which no one repository weighs too much."""

from __future__ import annotations

import argparse
import random
from pathlib import Path

from skill_eval.core.statistics import proportion

_NOT_PUBLISHED = {"fixtures", "template", "node_modules", ".git"}


def add_sample_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--at-most", type=int, default=25, metavar="N", help="skills from each repository (default: 25)")
    add("--seed", type=int, default=0, help="of the sample (default: 0)")


def sample(corpus: Path, at_most: int, seed: int) -> list[Path]:
    """Each folder in `corpus` is a repository. Fixtures, templates and its identical copies are left out."""
    chosen = []
    for repository in sorted(filter(Path.is_dir, corpus.iterdir())):
        distinct: dict[bytes, Path] = {}
        for manifest in sorted(repository.rglob("SKILL.md")):
            is_published = _NOT_PUBLISHED.isdisjoint(manifest.relative_to(repository).parts)
            if is_published and manifest.is_file() and not manifest.is_symlink():
                distinct.setdefault(manifest.read_bytes(), manifest.parent)
        skills = list(distinct.values())
        chosen += sorted(random.Random(f"{seed} {repository.name}").sample(skills, min(at_most, len(skills))))
    return chosen


def share(count: int, total: int) -> str:
    rate = proportion(count, total)
    return f"{count}/{total} = {count / total:.1%} ({rate.low:.1%}-{rate.high:.1%})" if rate else "no verdict"
