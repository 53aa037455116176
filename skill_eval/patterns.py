"""Regular expressions that cost nothing until their text could match."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import cached_property


class Pattern:
    """A regex, with lower-case `hints` of which every match holds at least one."""

    def __init__(self, source: str, *hints: str, exact_case: bool = False) -> None:
        self.source = source
        self.hints = hints
        self._flags = re.MULTILINE if exact_case else re.MULTILINE | re.IGNORECASE

    @cached_property
    def regex(self) -> re.Pattern[str]:
        return re.compile(self.source, self._flags)

    def finditer(self, text: str, lowered: str) -> Iterator[re.Match[str]]:
        if any(hint in lowered for hint in self.hints):
            yield from self.regex.finditer(text)
