"""The front ends. Each is imported when its language is first met."""

from __future__ import annotations

from functools import cache
from importlib import import_module
from types import ModuleType

from skill_eval.audit.code.parse.tree import Node, NotParsed
from skill_eval.skill.languages import Language

# The tree, and where the grammar broke if the code had to be read loosely.
Parsed = tuple[Node, int | None]


@cache
def _front_end(name: str) -> ModuleType:
    return import_module(f"{__name__}.{name}")


def parse(code: str, language: Language, place_texts: bool = False) -> Parsed:
    """`place_texts` asks for the place of each literal even where working it out takes time."""
    if language is Language.SHELL:
        parsed: Parsed = _front_end("shell").parse(code)
        return parsed
    if language is Language.POWERSHELL:
        return _front_end("powershell").parse(code), None
    fault_at = None
    try:
        if language is Language.PYTHON:
            return _front_end("python").parse(code, place_texts), None
        if language is Language.JAVASCRIPT:
            return _front_end("javascript").parse(code), None
    except NotParsed as fault:
        fault_at = fault.at
    return _front_end("loose").parse(code, language in (Language.PYTHON, Language.HASH_CODE)), fault_at
