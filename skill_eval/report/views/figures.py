"""An estimate, always with its interval."""

from __future__ import annotations

from skill_eval.core.statistics import Estimate
from skill_eval.report.document import Figure, Interval, Tone


def rate_figure(label: str, found: Estimate | None) -> Figure:
    if found is None:
        return Figure(label, "-", "not measured")
    return Figure(label, f"{found.value:.0%}", f"95% interval {found.low:.0%} to {found.high:.0%}")


def _tone(found: Estimate) -> Tone:
    return "plain" if not found.excludes(0) else "good" if found.value > 0 else "bad"


def difference_figure(label: str, found: Estimate) -> Figure:
    note = f"95% interval {_points(found.low)} to {_points(found.high)}"
    return Figure(label, f"{_points(found.value)} points", note, _tone(found))


def difference_row(label: str, found: Estimate) -> Interval:
    text = f"{_points(found.value)} ({_points(found.low)} to {_points(found.high)})"
    return Interval(label, found.value, found.low, found.high, text, _tone(found))


def _points(value: float) -> str:
    return f"{round(value * 100):+d}"
