"""From what the user named (a folder, an archive or a git URL) to subjects on disk."""

from __future__ import annotations

import os
import re
from contextlib import ExitStack
from pathlib import Path

from skill_eval.skill.discovery import Found, Target, find_subjects, local_target, owner_of

_ARCHIVE_SUFFIXES = (".zip", ".skill", ".plugin")


def is_git_url(name: str) -> bool:
    return (
        not os.path.lexists(name)
        and re.match(r"(?:https?|ssh|git|file)://|[\w.-]+@[\w.-]+:", name) is not None
    )


def open_source(name: str, cleanup: ExitStack, everywhere: bool = False) -> Found:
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
    if path.is_file() and (owner := owner_of(path)):
        return _of_file(*owner, everywhere)
    if path.is_dir() and (found := find_subjects(path, everywhere=everywhere)).targets:
        return found
    return Found([named])


def _of_file(folder: Path, path: str, everywhere: bool) -> Found:
    """A manifest or a marketplace stands for its folder. Any other settings file is taken alone."""
    if path.lower().endswith(("plugin.json", "extension.json", "marketplace.json")):
        found = find_subjects(folder, everywhere=everywhere)
        if found.targets:
            return found
    return Found([Target(folder, str(folder), subject="settings", parts=(path,))])


def _scratch(cleanup: ExitStack) -> Path:
    import tempfile

    return Path(cleanup.enter_context(tempfile.TemporaryDirectory(prefix="skill-eval-")))


def _strangers(root: Path, label: str, separator: str, submodules: list[Path]) -> Found:
    found = find_subjects(root, follow_links=False, everywhere=True)
    owners = [target.folder for target in found.targets if target.subject != "settings"]
    unfetched = [
        Target(path, "", problem="is a git submodule, which is not fetched")
        for path in submodules
        if path.is_relative_to(root) and found.targets and not any(map(path.is_relative_to, owners))
    ]
    targets = []
    for target in [*found.targets, *unfetched] or [Target(root, "")]:
        folder = target.folder
        inside = "" if folder == root else separator + folder.relative_to(root).as_posix()
        absent = {
            f"{path.relative_to(folder).as_posix()}/": "a git submodule, which is not fetched"
            for path in submodules
            if path.is_relative_to(folder) and target.subject != "settings"
        }
        targets.append(target._replace(label=label + inside, stranger=True, absent=absent))
    return Found(targets, found.files_outside)
