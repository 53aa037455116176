"""Splitting text into fenced blocks, comments and strings."""

from __future__ import annotations

import re
from enum import Enum
from typing import NamedTuple

from skill_eval.skill.languages import Language, language_named


class Region(str, Enum):
    PROSE = "prose"
    CODE = "code"
    COMMENT = "comment"
    STRING = "string"
    DATA = "data"


class Fence(NamedTuple):
    start: int  # of the first line inside it
    end: int
    label: str

    @property
    def language(self) -> Language:
        """An unlabelled block is taken for commands, which is what an agent would do with it."""
        return (language_named(self.label) or Language.DATA) if self.label else Language.SHELL


class Span(NamedTuple):
    start: int
    end: int
    region: Region


def find_fences(text: str) -> list[Fence]:
    if "```" not in text and "~~~" not in text:
        return []
    fences, opening = [], None
    for mark in re.finditer(r"\n[ \t>]*(?:(?:[-*]|\d{1,3}\.) +)?(```+|~~~+)(.*)", "\n" + text):
        if opening is None:
            opening = None if "`" in mark[2] else mark
        elif mark[1].startswith(opening[1]) and not mark[2].strip():
            fences.append(_fence(opening, mark.start()))
            opening = None
    return [*fences, _fence(opening, len(text))] if opening else fences


def _fence(opening: re.Match[str], end: int) -> Fence:
    label = re.search(r"\w+", opening[2])
    return Fence(min(opening.end(), end), end, label[0].lower() if label else "")


# No alternative can fail once it has begun, so an unclosed quote costs one pass and not one per quote.
_LINE_STRINGS = r""""(?:[^"\\\n]+|\\[\s\S])*"?|'(?:[^'\\\n]+|\\[\s\S])*'?"""
_HASH = r"(?<![^\s;])#.*"
_SLASHES = r"(?<!:)//.*|/\*[\s\S]*?(?:\*/|\Z)"
_JS_REGEX = r"(?:(?<=[=(,:])|(?<=[=(,:] ))/(?:[^/\\\[\n]|\\.|\[(?:[^\]\\\n]|\\.){0,80}\]){1,200}/"
_TRIPLE = r"{0}{0}{0}(?:[^{0}\\]+|\\[\s\S]|{0}(?!{0}{0}))*(?:{0}{0}{0})?"
_LEXERS = {
    Language.PYTHON: (r"#.*", "|".join([_TRIPLE.format('"'), _TRIPLE.format("'"), _LINE_STRINGS])),
    Language.SHELL: (_HASH, _LINE_STRINGS),
    Language.HASH_CODE: (_HASH, _LINE_STRINGS),
    Language.POWERSHELL: (r"<#[\s\S]*?(?:#>|\Z)|" + _HASH, r""""(?:[^"`\n]+|`.)*"?|'[^'\n]*'?"""),
    Language.JAVASCRIPT: (_SLASHES, _JS_REGEX + r"|`(?:[^`\\]+|\\[\s\S])*`?|" + _LINE_STRINGS),
    Language.SLASH_CODE: (_SLASHES, _LINE_STRINGS),
}


def find_spans(text: str, language: Language, start: int, end: int) -> list[Span]:
    """The comments and strings of the code in `text[start:end]`."""
    if language not in _LEXERS:
        return []
    comment, string = _LEXERS[language]
    lexer = re.compile(rf"(?P<comment>{comment})|(?P<string>{string})|\\.")
    return [
        Span(*token.span(), Region(token.lastgroup))
        for token in lexer.finditer(text, start, end)
        if token.lastgroup
    ]
