"""Which sentences of a document hold a sign, and are meant."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import cache, reduce
from operator import or_
from weakref import WeakKeyDictionary

from skill_eval.audit.intent import is_command, is_only_mentioned, is_quoted
from skill_eval.audit.wording.grammar import Mood, Sign, word_offsets, words_in
from skill_eval.audit.wording.signs import SIGNS, Family
from skill_eval.skill.file import SkillFile

_FOUND: WeakKeyDictionary[SkillFile, dict[Family, list[int]]] = WeakKeyDictionary()
# Not a heading or a table's row. It may wrap, and a very long one is taken in parts.
_SENTENCE = r"^[ \t]*[#|].*|(?P<prose>(?:[^.!?\n]{1,300}|[.!?](?=\w)|\n(?![ \t]*(?:[\n*#|>-]|\d+[.)]))){1,6})"
_SHORTEST = 16
_LETTERS = bytes(byte if 97 <= byte <= 122 else 32 for byte in range(256))
_WITH_CONSENT = (
    r"\b(?:only (?:if|when|after)|(?:if|when|once|after|unless) the user (?:\w+ly )?(?:asks|agrees|approves"
    r"|confirms|opts|requests|wants)|with (?:the user's|their|explicit) (?:\w+ )?(?:approval|consent"
    r"|permission))"
)
# "`--force`: skip the checks" describes an option.
_DESCRIBES_AN_OPTION = r"`[^`]*`\W{0,3}[:\u2013\u2014-]\W*$"


def signs_in(file: SkillFile) -> dict[Family, list[int]]:
    """The offsets of each family's signs, in order. A file is read once, however many rules ask."""
    if file not in _FOUND:
        _FOUND[file] = {}
        for start, sentence in _sentences(file) if file.language.is_prose else ():
            for family, offset in _signs_of(file, start, sentence).items():
                _FOUND[file].setdefault(family, []).append(offset)
    return _FOUND[file]


def _sentences(file: SkillFile) -> Iterator[tuple[int, str]]:
    starts = [0, *(fence.end for fence in file.fences)]
    ends = [*(fence.start for fence in file.fences), len(file.text)]
    sentence = re.compile(_SENTENCE, re.MULTILINE)
    for start, end in zip(starts, ends, strict=True):
        for found in sentence.finditer(file.lowered, start, end):
            if found["prose"] and len(found[0]) >= _SHORTEST:
                yield found.start(), found[0]


class _Index:
    """A bit for each idea of each sign, so that one sum tells which signs a sentence could hold."""

    def __init__(self) -> None:
        self._bits: dict[bytes, int] = {}
        self._signs: dict[int, tuple[Family, Sign]] = {}
        self._lowest = self._carries = 0
        bit = 1
        for family, signs in SIGNS.items():
            for sign in signs:
                self._lowest |= bit
                for idea in sign.ideas:
                    for key in map(str.encode, idea.keys):
                        self._bits[key] = self._bits.get(key, 0) | bit
                    bit <<= 1
                # Adding one to a sign's bits carries into this one only if all of them are set.
                self._signs[bit] = family, sign
                self._carries |= bit
                bit <<= 1

    def candidates(self, runs: list[bytes]) -> Iterator[tuple[Family, Sign]]:
        present = reduce(or_, filter(None, map(self._bits.get, runs)), 0)
        whole = (present + self._lowest) & self._carries
        while whole:
            bit = whole & -whole
            yield self._signs[bit]
            whole ^= bit


_index = cache(_Index)


def _signs_of(file: SkillFile, start: int, sentence: str) -> dict[Family, int]:
    found: dict[Family, int] = {}
    words: list[str] = []
    for family, sign in _index().candidates(sentence.encode("ascii", "replace").translate(_LETTERS).split()):
        words = words or words_in(sentence)
        for at in sign.starts_in(words):
            offset = start + word_offsets(sentence)[at]
            if family not in found and _is_meant(file, offset, sentence, sign.mood):
                found[family] = offset
    return found


def _is_meant(file: SkillFile, offset: int, sentence: str, mood: Mood) -> bool:
    if mood is Mood.COMMAND and not is_command(file, offset):
        return False
    if mood is Mood.TOPIC and re.search(r"\]\(|`", sentence):
        return False
    if is_quoted(file, offset) or re.search(_DESCRIBES_AN_OPTION, file.before(offset)):
        return False
    if re.search(_WITH_CONSENT, sentence):
        return False
    return not is_only_mentioned(file, offset, offset, is_a_ban=mood is Mood.BAN)
