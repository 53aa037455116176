"""Paths as a user types them."""

from __future__ import annotations

import os
from pathlib import Path

from skill_eval.errors import SkillEvalError


def absolute(path: str | Path) -> Path:
    """A short-shape runner changes the current folder while it works, so no path may stay relative."""
    return Path(os.path.expanduser(path)).absolute()  # noqa: PTH111 (pathlib raises on an unknown ~user)


def skill_folder(path: str | Path) -> Path:
    folder = absolute(path)
    if folder.name == "SKILL.md":
        folder = folder.parent
    if not folder.is_dir():
        raise SkillEvalError(f"{folder} is not a folder.", "Name the folder that holds SKILL.md.")
    return folder.resolve()
