"""Numbers as they are read, and as JSON. An estimate always comes with its interval."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING

from skill_eval.core.safe_text import shorten
from skill_eval.report.model import Figure, Figures, Json, Paragraph, Tone
from skill_eval.report.plots import Interval

if TYPE_CHECKING:  # an audit counts things too, and must start quickly
    from skill_eval.core.statistics import Estimate

UNKNOWN = "-"
_MOST_PLACES = 3


def cell(text: str, width: int = 60) -> str:
    return shorten(" ".join(text.split()), width)


def count(number: int, noun: str, plural: str = "") -> str:
    return f"{number} {noun if number == 1 else plural or noun + 's'}"


def _in_hundredths(value: float, *marks: float) -> float:
    """A whole number, unless it would then read as one of the `marks` that it differs from."""
    others = [mark for mark in marks if not math.isclose(mark, value, abs_tol=1e-9)]
    for places in range(_MOST_PLACES + 1):
        shown = round(value * 100, places)
        if all(shown != round(mark * 100, places) for mark in others):
            break
    return shown + 0.0  # no negative zero


def percent(value: float | None, *against: float) -> str:
    """`against` has the rates that the reader will compare it with."""
    return UNKNOWN if value is None else f"{_in_hundredths(value, 0, 1, *against):g}%"


def percents(first: float, second: float, *against: float) -> tuple[str, str]:
    return percent(first, second, *against), percent(second, first, *against)


def points(value: float | None) -> str:
    return UNKNOWN if value is None else f"{_in_hundredths(value, 0):+g}"


def whole(value: float | None) -> str:
    return UNKNOWN if value is None else f"{value:,.0f}"


def usd(value: float, digits: int = 6) -> float | None:
    """For JSON."""
    return None if math.isnan(value) else round(value, digits)


def dollars(value: float) -> str:
    if math.isnan(value):
        return "unknown"
    return f"${value:.4f}" if 0 < value < 0.01 else f"${value:.2f}"


def rate_interval(found: Estimate | None) -> str:
    return f"{percent(found.value)} ({found.low:.0%} to {found.high:.0%})" if found else UNKNOWN


def difference_interval(found: Estimate) -> str:
    interval = f"95% interval {points(found.low)} to {points(found.high)}, {count(found.cases, 'case')}"
    return f"{points(found.value)} points ({interval})"


def ratio_interval(found: Estimate) -> str:
    return f"{found.value:.2f} times (95% interval {found.low:.2f} to {found.high:.2f})"


def rate_figure(label: str, found: Estimate | None, why_none: str = "not measured") -> Figure:
    if found is None:
        return Figure(label, "-", why_none)
    return Figure(label, percent(found.value), f"95% interval {found.low:.0%} to {found.high:.0%}")


def _tone(found: Estimate) -> Tone:
    return "plain" if not found.excludes(0) else "good" if found.value > 0 else "bad"


def difference_figure(label: str, found: Estimate, unit: str = "case") -> Figure:
    note = f"95% interval {points(found.low)} to {points(found.high)}, {count(found.cases, unit)}"
    return Figure(label, f"{points(found.value)} points", note, _tone(found))


def difference_row(label: str, found: Estimate) -> Interval:
    text = f"{points(found.value)} ({points(found.low)} to {points(found.high)})"
    return Interval(label, found.value, found.low, found.high, text, _tone(found))


def partial(figures: Sequence[Figure], complete: bool) -> Figures:
    """A figure that lacks some of its trials is marked, and is never green."""
    if complete:
        return Figures(figures)
    return Figures([each._replace(label=f"{each.label} (partial)", tone="warn") for each in figures])


def meaning_of(subject: str, found: Estimate, unit: str = "case") -> Paragraph:
    """`subject` says what the difference is of."""
    return Paragraph(
        f"{subject}, in percentage points. The 95% interval is the range that these results leave open: "
        f"on other {unit}s like these, expect an average "
        f"between {points(found.low)} and {points(found.high)}."
    )


def rate(value: float | None) -> float | None:
    return None if value is None else round(value, 4) + 0.0  # no negative zero


def mean(value: float | None) -> float | None:
    return None if value is None else round(value, 1) + 0.0


def estimate(found: Estimate | None) -> Json | None:
    if found is None:
        return None
    return {
        "value": rate(found.value),
        "low": rate(found.low),
        "high": rate(found.high),
        "cases": found.cases,
    }
