"""The subjects of a project that a change to some of its files can affect."""

from __future__ import annotations

import os
from collections.abc import Iterable
from pathlib import Path

from skill_eval.skill.discovery import Target, find_subjects
from skill_eval.skill.inventory import Skill


def subjects_touched(root: Path, files: Iterable[str], everywhere: bool = False) -> list[Target]:
    """Those that hold one of the files, and those that load one from elsewhere in the project."""
    paths = {Path(os.path.realpath((root / file).parent), Path(file).name) for file in files}
    above = {folder for path in paths for folder in path.parents}
    return [
        target
        for target in find_subjects(root.resolve(), everywhere=everywhere).targets
        if (target.subject != "settings" and target.folder in above) or _loads_any(target, paths)
    ]


def _loads_any(target: Target, paths: set[Path]) -> bool:
    if target.problem:
        return False
    skill = Skill(target)
    loaded = {Path(os.path.normpath(target.folder / path)) for path in (*skill.paths, *skill.read_paths)}
    behind_links = {Path(os.path.realpath(target.folder / path)) for path in skill.read_paths}
    return not paths.isdisjoint(loaded | behind_links | skill.sought)
