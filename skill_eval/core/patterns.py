"""Regular expressions that are tried only where they can begin.

Finding a literal is far quicker than running a regex over a text, and a regex that is never tried is never
compiled. With bounded repeats, the time is linear in the text however long its lines are.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from functools import cached_property

_NOT_WORD = bytes(byte if chr(byte).isalnum() and byte < 128 else 32 for byte in range(256))


def lower(text: str) -> str:
    """Lower case with every offset unchanged; the dotted I is the one letter that would grow."""
    return text.replace("\u0130", "I").lower()


class Words(frozenset[str]):
    @cached_property
    def joined(self) -> str:
        """Each word once: a fraction of the text to search for a part of a word."""
        return " ".join(self)


def words_of(lowered: str) -> Words:
    """The runs of ASCII letters and digits."""
    return Words(lowered.encode("ascii", "replace").translate(_NOT_WORD).decode().split())


class Pattern:
    """A regex whose every match begins with one of the lower-case `starts`.

    `needs` lists words of which a text must hold one to be searched at all.
    """

    def __init__(self, source: str, *starts: str, exact_case: bool = False, needs: str = "") -> None:
        self.source = source
        self.starts = starts
        self.exact_case = exact_case
        self._needs = needs.split()

    @cached_property
    def regex(self) -> re.Pattern[str]:
        return re.compile(self.source, re.MULTILINE)

    def starts_among(self, words: Words) -> Iterable[str]:
        if self._needs and words.isdisjoint(self._needs):
            return ()
        return [start for start, letters in self._letters if letters in words.joined]

    @cached_property
    def _letters(self) -> list[tuple[str, str]]:
        return [(start, max(words_of(start), key=len, default="")) for start in self.starts]

    def finditer(
        self, text: str, lowered: str, starts: Iterable[str] | None = None
    ) -> Iterator[re.Match[str]]:
        """Matches in `text` if the case is exact, else in `lowered`."""
        offsets = []
        for start in self.starts if starts is None else starts:
            offset = lowered.find(start)
            while offset >= 0:
                offsets.append(offset)
                offset = lowered.find(start, offset + len(start))
        subject, end = text if self.exact_case else lowered, 0
        for offset in sorted(offsets):
            if offset >= end and (match := self.regex.match(subject, offset)):
                end = match.end()
                yield match


class Phrase(Pattern):
    """One of the space-separated words in `heads`, then `tail`. A text with none of them is not searched."""

    def __init__(self, heads: str, tail: str = "", needs: str = "") -> None:
        super().__init__(
            rf"(?<![a-z0-9])(?:{'|'.join(heads.split())})(?![a-z0-9]){tail}", *heads.split(), needs=needs
        )
        self._heads = frozenset(self.starts)

    def starts_among(self, words: Words) -> Iterable[str]:
        return () if self._needs and words.isdisjoint(self._needs) else self._heads & words


class Wording(Phrase):
    """A phrase in prose, where a space may be a line break or come with Markdown emphasis."""

    @cached_property
    def regex(self) -> re.Pattern[str]:
        kept_or_space = r"\\.|\[(?:\\.|[^\]])*\]|\(\?<[!=][^)]*\)| (?![{?])"
        source = re.sub(kept_or_space, lambda token: token[0].strip() or r"[\s*_]{1,9}", self.source)
        return re.compile(source, re.MULTILINE)


def gap(longest: int) -> str:
    """A regex for any few characters within one sentence, which may wrap over lines."""
    return rf"(?:[^.!?\n|]|[.!?](?=[\w/])|\n(?![ \t]{{0,9}}(?:[\n*#|-]|\d{{1,2}}\.))){{0,{longest}}}?"
