"""The plots of a document. Only HTML draws them, so they must hold nothing that is not said elsewhere."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from skill_eval.report.model import Tone


class Interval(NamedTuple):
    label: str
    value: float
    low: float
    high: float
    text: str  # the three numbers, as they are to be read
    tone: Tone = "plain"
    anchor: str = ""


class IntervalPlot(NamedTuple):
    """Differences of rates, on an axis from -1 to 1. To the right, what is under test does better."""

    title: str
    rows: Sequence[Interval]
    ends: tuple[str, str] = ("worse", "better")


class CostSeries(NamedTuple):
    cost: float
    quality: Interval  # from 0 to 1; its label names the series
    cases: Sequence[tuple[str, float, float]] = ()  # name, cost, quality


class CostPlot(NamedTuple):
    title: str
    cost_unit: str
    series: Sequence[CostSeries]
