"""Which files an assertion's path names."""

from __future__ import annotations

import re
from collections.abc import Iterable
from fnmatch import fnmatchcase

_CHOICE = re.compile(r"\{([^{}]*)\}")
_MOST_CHOICES = 4  # groups in braces: each multiplies the patterns


def matching(names: Iterable[str], path: str, as_a_shell: bool = False) -> list[str]:
    """In a plain path `*` crosses folders. One with `**/` or braces is read as a shell reads it."""
    if not as_a_shell and "**" not in path.split("/") and not _CHOICE.search(path):
        return [name for name in names if name == path or fnmatchcase(name, path)]
    patterns = [pattern.split("/") for pattern in _expanded(path)]
    return [name for name in names if name == path or any(_fits(name.split("/"), each) for each in patterns)]


def _expanded(path: str) -> list[str]:
    patterns = [""]
    for index, piece in enumerate(_CHOICE.split(path, maxsplit=_MOST_CHOICES)):
        choices = piece.split(",", 15) if index % 2 else [piece]
        patterns = [start + choice for start in patterns for choice in choices]
    return patterns


def _fits(path: list[str], pattern: list[str]) -> bool:
    depths = {0}  # how many parts of the path the pattern so far can have used
    for part in pattern:
        if part == "**" and depths:
            depths = set(range(min(depths), len(path) + 1))
        else:
            depths = {
                depth + 1
                for depth in depths
                if depth < len(path) and (path[depth] == part or fnmatchcase(path[depth], part))
            }
    return len(path) in depths
