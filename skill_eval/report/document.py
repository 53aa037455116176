"""A result as a document, which Markdown and HTML both render. All its text is raw: they escape it."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

Tone = Literal["good", "bad", "warn", "info", "plain"]


@dataclass(frozen=True)
class Code:
    text: str


@dataclass(frozen=True)
class Badge:
    text: str
    tone: Tone


@dataclass(frozen=True)
class Link:
    text: str
    anchor: str  # of a section


Span = str | Code | Badge | Link
Line = Span | tuple[Span, ...]


@dataclass(frozen=True)
class Paragraph:
    line: Line
    tone: Tone = "plain"  # any other sets it apart


@dataclass(frozen=True)
class Bullets:
    items: Sequence[Line]


@dataclass(frozen=True)
class Table:
    header: Sequence[str]
    rows: Sequence[Sequence[Line]]
    align: str = ""  # a < or a > for each column; left where it ends


@dataclass(frozen=True)
class Source:
    label: str
    text: str


@dataclass(frozen=True)
class Figure:
    label: str
    value: str
    note: str = ""
    tone: Tone = "plain"


@dataclass(frozen=True)
class Figures:
    items: Sequence[Figure]


@dataclass(frozen=True)
class Interval:
    label: str
    value: float
    low: float
    high: float
    text: str  # the three numbers, as they are to be read
    tone: Tone = "plain"


@dataclass(frozen=True)
class IntervalPlot:
    """Differences of rates, on an axis from -1 to 1."""

    title: str
    rows: Sequence[Interval]


@dataclass(frozen=True)
class CostSeries:
    cost: float
    quality: Interval  # from 0 to 1; its label names the series
    cases: Sequence[tuple[str, float, float]] = ()  # name, cost, quality


@dataclass(frozen=True)
class CostPlot:
    title: str
    cost_unit: str
    series: Sequence[CostSeries]


@dataclass(frozen=True)
class Card:
    title: Line
    blocks: Sequence[Block]
    tone: Tone = "plain"


@dataclass(frozen=True)
class SideBySide:
    cards: Sequence[Card]


@dataclass(frozen=True)
class Section:
    title: Line
    blocks: Sequence[Block]  # with none, the section is left out
    fold: Literal["none", "open", "closed"] = "none"
    anchor: str = ""
    bulky: bool = False  # too long for a comment: only the page has it


Block = Paragraph | Bullets | Table | Source | Figures | IntervalPlot | CostPlot | Card | SideBySide | Section


@dataclass(frozen=True)
class Document:
    kind: str
    title: str
    subtitle: Line
    verdict: Badge
    blocks: Sequence[Block]


def spans(line: Line) -> tuple[Span, ...]:
    return line if isinstance(line, tuple) else (line,)


def code_list(items: Sequence[str], most: int | None = None) -> tuple[Span, ...]:
    shown = items[:most]
    listed: list[Span] = [span for item in shown for span in (", ", Code(item))]
    if len(items) > len(shown):
        listed.append(f" and {len(items) - len(shown):,} more")
    return tuple(listed[1:])


def verdict_badge(passed: bool, complete: bool = True) -> Badge:
    if not complete:
        return Badge("INCOMPLETE", "warn")
    return Badge("PASSED", "good") if passed else Badge("FAILED", "bad")
