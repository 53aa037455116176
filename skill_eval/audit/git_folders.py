"""The files that a subject keeps in a `.git` folder, which is otherwise neither read nor hashed."""

from __future__ import annotations

import os
import re
from collections.abc import Sequence

from skill_eval.skill.inventory import Skill

_GITS_OWN = r"config|index|packed-refs|[A-Z_]+|info/exclude"  # which differ from clone to clone


def named_within(skill: Skill, folders: Sequence[str]) -> list[str]:
    """Those that some text of the subject names, and that are there."""
    texts = skill.texts if folders else ()
    names = {name.rstrip(".") for file in texts for name in re.findall(r"\.git/([\w./-]{1,200})", file.text)}
    paths = [
        f"{folder.rstrip('/')}/{name}"
        for folder in folders
        for name in sorted(names)
        if ".." not in name and not re.fullmatch(_GITS_OWN, name)
    ]
    return [path for path in paths if os.path.isfile(skill.target.folder / path)]  # noqa: PTH113  # never raises
