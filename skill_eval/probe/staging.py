"""The copy of a subject that each of its commands starts from."""

from __future__ import annotations

import os
import posixpath
import shutil
from dataclasses import dataclass
from pathlib import Path

from skill_eval.errors import SkillEvalError
from skill_eval.probe import samples
from skill_eval.sandbox import folders
from skill_eval.sandbox.limits import MIB, Limits
from skill_eval.sandbox.watch.seen import WORK
from skill_eval.skill.inventory import Skill
from skill_eval.skill.variables import PROJECT_VARIABLES, root_variables

_LIMITS = Limits(disk=256 * MIB, files=20_000)
_PROJECT = f"{WORK}/project"


@dataclass(frozen=True)
class Stage:
    work: Path  # becomes /work
    root: str  # the subject, inside
    project: str
    variables: dict[str, str]  # such as CLAUDE_PLUGIN_ROOT

    def inside(self, path: str) -> str:
        return posixpath.normpath(posixpath.join(self.root, path))

    def outside(self, place: str) -> Path:
        return self.work / posixpath.relpath(place, WORK)


def stage(skill: Skill, work: Path) -> Stage:
    """A skill or a plugin is copied whole. Of settings, among the user's files, only what was read."""
    root = skill.root.resolve()
    whole = (skill.target.plugin_root or root).resolve()
    read = [Path(os.path.normpath(root / file.path)) for file in skill.files if "!/" not in file.path]
    base = Path(os.path.commonpath([whole, root, *(path.parent for path in read)]))
    copy = work / "installed" / (base.name or "root")

    def copied(path: Path) -> Path:
        return copy / path.relative_to(base)

    def inside(path: Path) -> str:
        return f"{WORK}/{copied(path).relative_to(work).as_posix()}"

    copied(whole).mkdir(parents=True)
    (work / "project").mkdir()
    if skill.subject != "settings":
        try:
            folders.copy(whole, copied(whole), _LIMITS, leave_out=".git")
        except folders.TooMuch as limit:
            raise SkillEvalError(f"{skill.target.label} is past the probe's limit of {limit}.") from limit
    for path in read:  # these may lie above the subject, or behind a link that the audit followed
        if path.is_file() and not _is_plain(copied(path), work):
            _make_room(copied(path), work)
            shutil.copy(path, copied(path))
    # An archive may have lost the mode, which a user would set again at the first "Permission denied".
    for file in skill.files:
        path = Path(os.path.normpath(root / file.path))
        if file.text.startswith("#!") and "!/" not in file.path and _is_plain(copied(path), work):
            copied(path).chmod(0o755)
    roots = {name: folder.resolve() for name, folder in root_variables(skill.target).items()}
    variables = {name: inside(folder) for name, folder in roots.items() if folder.is_relative_to(base)}
    project = variables.get(PROJECT_VARIABLES[0], _PROJECT)
    variables |= dict.fromkeys(PROJECT_VARIABLES, project)
    for name in ("PWD", "HOME"):
        variables.pop(name, None)
    staged = Stage(
        work, inside(root), project, samples.own_keys(file.text for file in skill.files) | variables
    )
    for folder in map(staged.outside, (staged.root, staged.project)):
        _make_room(folder, work)
        folder.mkdir(exist_ok=True)
        samples.add_repository(folder)
    return staged


def _is_plain(path: Path, work: Path) -> bool:
    return path.resolve() == work.resolve() / path.relative_to(work) and path.is_file()


def _make_room(path: Path, work: Path) -> None:
    """A link of the subject's is never written through."""
    for step in reversed([path, *path.parents]):
        if work in step.parents and step.is_symlink():
            step.unlink()
    path.parent.mkdir(parents=True, exist_ok=True)
