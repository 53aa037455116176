"""The files that a subject keeps in a `.git` folder, which is otherwise neither read nor hashed."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Sequence
from pathlib import Path

from skill_eval.skill.file import SkillFile

_GITS_OWN = r"config|index|packed-refs|[A-Z_]+|info/exclude"  # which differ from clone to clone


def named_within(root: Path, folders: Sequence[str], files: Iterable[SkillFile]) -> list[str]:
    """Those that one of the files names, and that are there."""
    texts = [file.text for file in files] if folders else []
    names = {name.rstrip(".") for text in texts for name in re.findall(r"\.git/([\w./-]{1,200})", text)}
    paths = [
        f"{folder.rstrip('/')}/{name}"
        for folder in folders
        for name in sorted(names)
        if ".." not in name and not re.fullmatch(_GITS_OWN, name)
    ]
    return [path for path in paths if os.path.isfile(root / path)]  # noqa: PTH113  # never raises
