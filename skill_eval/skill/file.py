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
from skill_eval.skill.configs import Parsed, parse
from skill_eval.skill.languages import Language, extension, language_of
from skill_eval.skill.layouts import Role, role_of
from skill_eval.skill.manifest import MANIFEST, Manifest
from skill_eval.skill.regions import Fence, Region, Span, find_fences, find_spans

_ASCII = bytes(range(128))
_CONFIG_WORDS = frozenset(("command", "url", "httpurl", "hooks", "apikeyhelper", "headershelper"))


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
        self.place = path  # as an agent sees it, which within the agent's own folder starts with that folder
        self._spans: dict[int, list[Span]] = {}

    @property
    def name(self) -> str:
        return posixpath.basename(self.path)

    @property
    def is_manifest(self) -> bool:
        return self.path == MANIFEST and self.origin is None

    @cached_property
    def role(self) -> Role | None:
        return None if self.origin else role_of(self.place)

    def take_for(self, role: Role) -> None:
        """A manifest may name any file as one of its parts."""
        self.role = role
        vars(self).pop("config", None)

    @cached_property
    def frontmatter(self) -> Manifest:
        return Manifest(self.text, "")

    @cached_property
    def config(self) -> Parsed:
        """The value of a file that could configure an agent; empty for any other."""
        suffix = extension(self.path)
        if self.role and (self.role.is_config or suffix == "toml"):
            return parse(self.text, suffix)
        if self.role is Role.PROMPT:
            return Parsed(self.frontmatter.fields)
        is_data = suffix in ("json", "jsonc", "yaml", "yml") and not self.origin
        if is_data and (self.name == "package.json" or "\\u" in self.text or self.words & _CONFIG_WORDS):
            return parse(self.text, suffix)
        return Parsed()

    def listing(self, text: str, offset: int) -> SkillFile:
        """An entry of this marketplace, which an agent takes for the plugin's manifest."""
        entry = SkillFile(self.path, text, origin=Origin(self, offset, "the plugin's entry"))
        entry.take_for(Role.MANIFEST)
        return entry

    def seen_as(self, path: str) -> SkillFile:
        """The same text under another path, sharing the work of finding its lines."""
        twin = SkillFile(path, self.text, self.language)
        twin.line_starts = self.line_starts
        return twin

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
