"""From what the user named (a folder, an archive or a git URL) to skills on disk."""

from __future__ import annotations

import os
import re
from contextlib import ExitStack
from pathlib import Path
from typing import NamedTuple

from skill_eval.skill.discovery import Target, find_skills, local_target

_ARCHIVE_SUFFIXES = (".zip", ".skill")


class Source(NamedTuple):
    targets: list[Target]
    files_outside: int = 0


def is_git_url(name: str) -> bool:
    return (
        not os.path.lexists(name)
        and re.match(r"(?:https?|ssh|git|file)://|[\w.-]+@[\w.-]+:", name) is not None
    )


def open_source(name: str, cleanup: ExitStack) -> Source:
    """What had to be unpacked or cloned lasts until `cleanup` closes."""
    named = local_target(name)
    path = named.folder
    if is_git_url(name):
        from skill_eval.skill.git_source import clone

        checkout = clone(name, _scratch(cleanup))
        return _strangers(checkout.folder, checkout.label, "/", checkout.submodules)
    if path.suffix.lower() in _ARCHIVE_SUFFIXES and path.is_file():
        from skill_eval.skill.zip_source import unpack

        folder = _scratch(cleanup) / (path.stem.strip(".") or "skill")
        unpack(path, folder)
        return _strangers(folder, str(path), "!/", [])
    if path.is_dir() and (found := find_skills(path)).skills:
        return Source([local_target(folder) for folder in found.skills], found.files_outside)
    return Source([named])


def _scratch(cleanup: ExitStack) -> Path:
    import tempfile

    return Path(cleanup.enter_context(tempfile.TemporaryDirectory(prefix="skill-eval-")))


def _strangers(root: Path, label: str, separator: str, submodules: list[Path]) -> Source:
    found = find_skills(root, follow_links=False)
    targets = []
    for folder in found.skills or [root]:
        inside = "" if folder == root else separator + folder.relative_to(root).as_posix()
        absent = {
            f"{path.relative_to(folder).as_posix()}/": "a git submodule, which is not fetched"
            for path in submodules
            if path.is_relative_to(folder)
        }
        targets.append(Target(folder, label + inside, stranger=True, absent=absent))
    return Source(targets, found.files_outside)
