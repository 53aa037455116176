"""Following every script of a skill, and every piece of code in its documents."""

from __future__ import annotations

import gc
import sys
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from skill_eval.audit.code.documents import code_in
from skill_eval.audit.code.events import Followed
from skill_eval.skill.file import SkillFile

if TYPE_CHECKING:
    from skill_eval.audit.code.tracer import Tracer

_MOST_FRAMES = 4000


def follow(
    files: list[SkillFile], texts: list[SkillFile], tracer: Tracer | None = None, is_wary: bool = False
) -> Followed:
    """`texts` are followed. They can import and run any of `files`.

    Where a value is either known or not, rules want the known one. An allow list `is_wary`, and gets both.
    """
    documents = {file: blocks for file in texts if not file.language.is_code and (blocks := code_in(file))}
    scripts = [file for file in texts if file.language.is_code]
    if not scripts and not documents:
        return Followed([], {}, {}, {})
    with _room_to_work():
        from skill_eval.audit.code.analysis import Analysis

        analysis = Analysis(files, tracer)
        analysis.world.is_wary = is_wary
        for file in scripts:
            analysis.follow_script(file)
        for file, blocks in documents.items():
            analysis.follow_document(file, blocks)
        analysis.release()
    return Followed(list(analysis.world.events.values()), analysis.calls, analysis.started, analysis.users)


@contextmanager
def _room_to_work() -> Iterator[None]:
    """Trees are many small objects, and searching them for cycles would take a sixth of the time."""
    collects, frames = gc.isenabled(), sys.getrecursionlimit()
    gc.disable()
    sys.setrecursionlimit(max(frames, _MOST_FRAMES))
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # Python's parser warns of odd escapes
            yield
    finally:
        sys.setrecursionlimit(frames)
        if collects:
            gc.enable()
