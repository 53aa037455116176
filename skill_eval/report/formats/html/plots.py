"""Inline SVG plots. Positions are percentages, so a plot fits any width and its text keeps its size."""

from __future__ import annotations

import math

from skill_eval.report.formats.html.markup import inline, text
from skill_eval.report.model import Link
from skill_eval.report.plots import CostPlot, CostSeries, Interval, IntervalPlot

_LIFT_TICKS = (-1.0, -0.5, 0.0, 0.5, 1.0)
_RATE_TICKS = (0.0, 0.25, 0.5, 0.75, 1.0)
# Series are told apart by shape as well as by colour: a disc, a diamond, a triangle and a square.
_SHAPES = ("M-7 0a7 7 0 1 0 14 0a7 7 0 1 0-14 0", "M0-8 8 0 0 8-8 0z", "M0-8 8 6H-8z", "M-6-6H6V6H-6z")


def interval_plot(plot: IntervalPlot) -> str:
    labels = "".join(
        f'<text x="{_lift_x(tick)}" y="14" text-anchor="middle">{f"{tick * 100:+.0f}" if tick else 0}</text>'
        for tick in _LIFT_TICKS
    )
    left, right = map(text, plot.ends)
    ends = f'<p class="ends dim"><span>&larr; {left}</span><span>{right} &rarr;</span></p>'
    rows = "\n".join(map(_interval_row, plot.rows))
    return (
        f'<figure class="plot intervals"><figcaption>{text(plot.title)}</figcaption>\n{rows}'
        f'<div class="axis"><svg height="18" aria-hidden="true">{labels}</svg></div>{ends}</figure>'
    )


def _lift_x(value: float) -> str:
    return f"{50 + 50 * value:.1f}%"


def _interval_row(row: Interval) -> str:
    grid = "".join(
        f'<line class="{"grid" if tick else "zero"}" x1="{_lift_x(tick)}" x2="{_lift_x(tick)}" y2="100%"/>'
        for tick in _LIFT_TICKS
    )
    kind, radius, whisker = str(row.tone), 4, ""
    if row.low < row.high:
        kind, radius = f"{row.tone} estimate", 6
        whisker = (
            f'<line class="whisker" x1="{_lift_x(row.low)}" x2="{_lift_x(row.high)}" y1="50%" y2="50%"/>'
        )
    dot = f'<circle cx="{_lift_x(row.value)}" cy="50%" r="{radius}"/>'
    label = Link(row.label, row.anchor) if row.anchor else row.label
    return (
        f'<div class="{kind}"><span>{inline(label)}</span>'
        f'<svg height="28" aria-hidden="true">{grid}{whisker}{dot}</svg>'
        f"<span>{text(row.text)}</span></div>"
    )


def cost_plot(plot: CostPlot) -> str:
    costs = [cost for each in plot.series for cost in (each.cost, *(case[1] for case in each.cases))]
    step = _round_step(max(costs) / 4)
    ticks = [step * number for number in range(int(max(costs) // step) + 2)]
    grid = "".join(
        f'<line class="grid" x2="100%" y1="{_rate_y(rate)}" y2="{_rate_y(rate)}"/>'
        f'<text x="-10" y="{_rate_y(rate)}" dy="4" text-anchor="end">{rate:.0%}</text>'
        for rate in _RATE_TICKS
    ) + "".join(
        f'<text x="{tick / ticks[-1]:.1%}" y="100%" dy="22" text-anchor="middle">{_short(tick)}</text>'
        for tick in ticks
    )
    marks = "".join(_series(each, number, ticks[-1]) for number, each in enumerate(plot.series))
    legend = "".join(
        f'<li><svg class="series-{number % 4}" viewBox="-8 -8 16 16" aria-hidden="true">'
        f'<path d="{_SHAPES[number % 4]}"/></svg> '
        f"{text(each.quality.label)}: {text(each.quality.text)} for {each.cost:,.0f} "
        f"{text(plot.cost_unit.lower())}</li>"
        for number, each in enumerate(plot.series)
    )
    singles = "; small marks are single cases" if any(each.cases for each in plot.series) else ""
    key = f'<li class="dim">Higher and further left is better. Bars are 95% intervals{singles}.</li>'
    return (
        f'<figure class="plot cost"><figcaption>{text(plot.title)}</figcaption>'
        f'<div><svg height="200" aria-hidden="true">{grid}{marks}</svg></div>'
        f'<p class="dim">{text(plot.cost_unit)}</p><ul>{legend}{key}</ul></figure>'
    )


def _rate_y(rate: float) -> str:
    return f"{1 - rate:.1%}"


def _series(series: CostSeries, number: int, widest: float) -> str:
    def mark(kind: str, name: str, cost: float, rate: float) -> str:
        return (
            f'<svg x="{cost / widest:.1%}" y="{_rate_y(rate)}">'
            f'<path class="{kind}" d="{_SHAPES[number % 4]}"><title>{text(name)}</title></path></svg>'
        )

    quality, x = series.quality, f"{series.cost / widest:.1%}"
    return (
        f'<g class="series-{number % 4}">{"".join(mark("case", *case) for case in series.cases)}'
        f'<line class="whisker" x1="{x}" x2="{x}" y1="{_rate_y(quality.low)}" y2="{_rate_y(quality.high)}"/>'
        f"{mark('mean', quality.label, series.cost, quality.value)}</g>"
    )


def _round_step(least: float) -> float:
    unit = 10.0 ** math.floor(math.log10(max(least, 1)))
    return next(unit * factor for factor in (1, 2, 5, 10) if unit * factor >= least)


def _short(number: float) -> str:
    if number >= 1e6:
        return f"{number / 1e6:g}M"
    return f"{number / 1e3:g}k" if number >= 1e3 else f"{number:g}"
