"""The front ends. Each is imported when its language is first met."""

from __future__ import annotations

from typing import NamedTuple

from skill_eval.audit.code.parse.tree import Node, NotParsed
from skill_eval.skill.languages import Language


class Parsed(NamedTuple):
    tree: Node
    fault_at: int | None = None  # where the grammar broke, so that the code was read loosely


def parse(code: str, language: Language, place_texts: bool = False) -> Parsed:
    """`place_texts` asks for the place of each literal even where working it out takes time."""
    if language is Language.SHELL:
        from skill_eval.audit.code.parse import shell

        return Parsed(*shell.parse(code))
    if language is Language.POWERSHELL:
        from skill_eval.audit.code.parse import powershell

        return Parsed(powershell.parse(code))
    fault_at = None
    try:
        if language is Language.PYTHON:
            from skill_eval.audit.code.parse import python

            return Parsed(python.parse(code, place_texts))
        if language is Language.JAVASCRIPT:
            from skill_eval.audit.code.parse import javascript

            return Parsed(javascript.parse(code))
    except NotParsed as fault:
        fault_at = fault.at
    from skill_eval.audit.code.parse import loose

    return Parsed(loose.parse(code, language in (Language.PYTHON, Language.HASH_CODE)), fault_at)
