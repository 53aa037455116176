"""Choosing the code of a skill that could matter, and following it."""

from __future__ import annotations

import gc
import re
from functools import reduce
from operator import or_
from typing import TYPE_CHECKING

from skill_eval.audit.code import gate
from skill_eval.audit.code.documents import blocks_to_follow
from skill_eval.skill.file import SkillFile
from skill_eval.skill.inventory import Skill
from skill_eval.skill.languages import Language

if TYPE_CHECKING:
    from skill_eval.audit.code.events import Event

_SHORT = 12_000  # characters
_SHELLS = (Language.SHELL, Language.POWERSHELL)
_NAMES_SCRIPTS = r"import .{1,200}|from .{1,200}|require\(.{1,200}|/[\w-]{1,80}\.(?:py|sh|[cm]?js|ts|ps1)\b"


def follow(skill: Skill) -> list[Event]:
    own = {
        file: gate.traits_of(file.text, file.lowered, file.words, file.language)
        for file in skill.texts
        if file.language.is_code
    }
    together = reduce(or_, own.values(), 0) & ~gate.DESTROYS
    # A shell can spell a program's name in pieces, so a short script is followed whatever its words.
    scripts = [
        file
        for file, traits in _with_neighbours(own, together).items()
        if gate.is_worth_following(traits) or (file.language in _SHELLS and len(file.text) < _SHORT)
    ]
    documents = {file: blocks_to_follow(file, together) for file in skill.texts if file not in own}
    if not scripts and not any(documents.values()):
        return []
    from skill_eval.audit.code.run import Run

    run, collects = Run(skill.files, own), gc.isenabled()
    gc.disable()  # trees are many small objects, and searching them for cycles takes a sixth of the time
    try:
        for file, blocks in documents.items():
            run.follow_document(file, blocks)
        for file in scripts:
            run.load(file)
            run.finish()
    finally:
        if collects:
            gc.enable()
    return list(run.world.events.values())


def _with_neighbours(own: dict[SkillFile, int], together: int) -> dict[SkillFile, int]:
    """A script has the traits of those that it names. Short ones may also meet through a file."""
    if len(own) < 2 or not gate.is_worth_following(together):
        return own
    if sum(len(file.text) for file in own) < _SHORT:
        return {file: traits | together for file, traits in own.items()}
    traits = dict(own)
    named = {
        file: set(re.findall(r"[\w-]+", " ".join(re.findall(_NAMES_SCRIPTS, file.text)))) for file in own
    }
    for _ in range(3):
        by_stem: dict[str, int] = {}
        for file in own:
            stem = file.name.partition(".")[0]
            by_stem[stem] = by_stem.get(stem, 0) | traits[file] & ~gate.DESTROYS
        for file in own:
            traits[file] |= reduce(or_, (by_stem.get(stem, 0) for stem in named[file]), 0)
    return traits
