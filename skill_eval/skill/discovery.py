"""Finding the skills in a folder."""

from __future__ import annotations

import os
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from skill_eval.errors import SkillEvalError
from skill_eval.skill import limits
from skill_eval.skill.manifest import MANIFEST


class Target(NamedTuple):
    folder: Path
    label: str  # the path to show, which for an archive or a URL is not `folder`
    stranger: bool = False  # read whole, with its own config and suppressions ignored
    absent: Mapping[str, str] | None = None


class Found(NamedTuple):
    skills: list[Path]
    files_outside: int  # that belong to no skill, and so to no audit


def local_target(name: str | Path) -> Target:
    """The skill at a folder, or at its SKILL.md."""
    path = Path(os.path.abspath(name))  # noqa: PTH100  # resolve() would rename a linked skill
    folder = path.parent if path.name.lower() == MANIFEST.lower() and not path.is_dir() else path
    return Target(folder, str(folder))


def find_skills(root: Path, follow_links: bool = True) -> Found:
    """A folder with a SKILL.md is one skill. Any other is searched, skills inside skills included.

    Agents' skill folders often hold links to skills, so a link is taken if a SKILL.md is right behind it.
    """
    skills: dict[str, Path] = {}
    linked: list[Path] = []
    outside = 0
    pending = [(root, 0, False)]
    while pending:
        folder, depth, in_skill = pending.pop()
        try:
            with os.scandir(folder) as listing:
                entries = [entry for entry in listing if entry.name != ".git"]
        except OSError as error:
            if in_skill:
                continue  # that skill's own audit reports it
            raise SkillEvalError(
                f"{folder} cannot be listed: {error.strerror}.", "Check its permissions."
            ) from error
        if any(entry.name.lower() == MANIFEST.lower() for entry in entries):
            if depth == 0:
                return Found([root], 0)
            skills[os.path.realpath(folder)], in_skill = folder, True
        for entry in entries:
            if not entry.is_dir(follow_symlinks=False):
                if (
                    follow_links
                    and not in_skill
                    and entry.is_symlink()
                    and Path(entry.path, MANIFEST).is_file()
                ):
                    linked.append(Path(entry.path))
                else:
                    outside += not in_skill and not entry.name.startswith(("._", ".DS_Store"))
            elif depth < 2 * limits.FOLDER_DEPTH:
                pending.append((Path(entry.path), depth + 1, in_skill))
            elif not in_skill:
                raise SkillEvalError(
                    f"{root} nests deeper than {2 * limits.FOLDER_DEPTH} folders.", "Name the skills."
                )
    for link in sorted(linked):
        skills.setdefault(os.path.realpath(link), link)
    return Found(sorted(skills.values()), outside)
