"""Putting an answer together from words and links."""

from __future__ import annotations

from collections.abc import Sequence

from skill_eval.report.model import Line, Span, spans
from skill_eval.report.parts.numbers import cell

_MOST_NAMED = 5
BEYOND_CHANCE = "a gap too large to put down to chance"


def quoted(text: str, width: int = 60) -> str:
    return f'"{cell(text, width)}"'


def sentences(*lines: Line) -> tuple[Span, ...]:
    """Those that are empty are left out."""
    return tuple(span for line in lines if line for span in (" ", *spans(line)))[1:]


def series(items: Sequence[Line], most: int = _MOST_NAMED) -> tuple[Span, ...]:
    """As in "a, b and c", or "a, b and 7 more"."""
    shown = [*items[:most], f"{len(items) - most:,} more"] if len(items) > most else items
    joined: list[Span] = []
    for number, item in enumerate(shown):
        if number:
            joined.append(" and " if number == len(shown) - 1 else ", ")
        joined += spans(item)
    return tuple(joined)
