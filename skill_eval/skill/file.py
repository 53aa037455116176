"""One text that rules read. Each view of it is computed once, when first asked for."""

from __future__ import annotations

import posixpath
import re
from bisect import bisect_right
from collections.abc import Iterator
from functools import cached_property
from itertools import accumulate
from typing import NamedTuple

from skill_eval.core.patterns import Pattern, Words, lower, words_of
from skill_eval.skill.languages import Language, language_of
from skill_eval.skill.manifest import MANIFEST
from skill_eval.skill.regions import Fence, Region, Span, find_fences, find_spans

_ASCII = bytes(range(128))


class Origin(NamedTuple):
    """Where a text that is not a file of its own came from."""

    file: SkillFile
    offset: int
    how: str  # such as "decoded from base64"


class SkillFile:
    def __init__(
        self, path: str, text: str, language: Language | None = None, origin: Origin | None = None
    ) -> None:
        self.path = path
        self.text = text
        self.language = language or language_of(path, text)
        self.origin = origin
        self._spans: dict[int, list[Span]] = {}

    @property
    def name(self) -> str:
        return posixpath.basename(self.path)

    @property
    def is_manifest(self) -> bool:
        return self.path == MANIFEST and self.origin is None

    @cached_property
    def lowered(self) -> str:
        return lower(self.text)

    @cached_property
    def words(self) -> Words:
        return words_of(self.lowered)

    @cached_property
    def non_ascii(self) -> str:
        """Just those characters: few enough to search before the whole text is."""
        return (
            "" if self.text.isascii() else self.text.encode(errors="replace").translate(None, _ASCII).decode()
        )

    def find(self, *patterns: Pattern) -> Iterator[re.Match[str]]:
        for pattern in patterns:
            if starts := pattern.starts_among(self.words):
                yield from pattern.finditer(self.text, self.lowered, starts)

    def has(self, *patterns: Pattern) -> bool:
        return next(self.find(*patterns), None) is not None

    @cached_property
    def line_starts(self) -> list[int]:
        return [0, *accumulate(len(line) + 1 for line in self.text.split("\n"))]

    def line_number(self, offset: int) -> int:
        return bisect_right(self.line_starts, offset)

    def before(self, offset: int, reach: int = 200) -> str:
        """The lower-case text of the line up to `offset`, bounded so that long lines stay cheap."""
        return self.lowered[max(0, offset - reach) : offset].rpartition("\n")[2]

    def after(self, offset: int, reach: int = 200) -> str:
        return self.lowered[offset : offset + reach].partition("\n")[0]

    @cached_property
    def fences(self) -> list[Fence]:
        return find_fences(self.text) if self.language.is_prose else []

    def fence_at(self, offset: int) -> Fence | None:
        index = bisect_right(self.fences, offset, key=lambda fence: fence.start) - 1
        return self.fences[index] if index >= 0 and offset < self.fences[index].end else None

    def language_at(self, offset: int) -> Language:
        fence = self.fence_at(offset)
        return fence.language if fence else self.language

    def span_at(self, offset: int) -> Span | None:
        """The comment or string around `offset`, in a script or a fenced block."""
        fence = self.fence_at(offset)
        start, end = (fence.start, fence.end) if fence else (0, len(self.text))
        if start not in self._spans:
            self._spans[start] = find_spans(self.text, self.language_at(offset), start, end)
        spans = self._spans[start]
        index = bisect_right(spans, offset, key=lambda span: span.start) - 1
        return spans[index] if index >= 0 and offset < spans[index].end else None

    def region_at(self, offset: int) -> Region:
        language = self.language_at(offset)
        if language.is_code:
            span = self.span_at(offset)
            return span.region if span else Region.CODE
        return Region.PROSE if language.is_prose else Region.DATA
