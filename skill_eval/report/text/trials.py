"""The pieces that the text reports of the live commands share."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence

from skill_eval.agents.prices import FALLBACK_MODEL, Price
from skill_eval.core.safe_text import printable, shorten
from skill_eval.core.statistics import Estimate
from skill_eval.evals.pairing import CasePair, Contrast, Means
from skill_eval.evals.study import RunInfo
from skill_eval.evals.trial import Trial
from skill_eval.report.terminal import Painter

UNKNOWN = "-"
_MOST_ERRORS = 5


def cell(text: str, width: int = 60) -> str:
    return printable(shorten(" ".join(text.split()), width))


def count(number: int, noun: str, plural: str = "") -> str:
    return f"{number} {noun if number == 1 else plural or noun + 's'}"


def percent(value: float | None) -> str:
    return UNKNOWN if value is None else f"{value:.0%}"


def points(value: float | None) -> str:
    return UNKNOWN if value is None else f"{round(value * 100):+d}"


def whole(value: float | None) -> str:
    return UNKNOWN if value is None else f"{value:,.0f}"


def dollars(value: float) -> str:
    return f"${value:.4f}" if 0 < value < 0.01 else f"${value:.2f}"


def rate_interval(found: Estimate | None) -> str:
    return f"{found.value:.0%} ({found.low:.0%} to {found.high:.0%})" if found else UNKNOWN


def difference_interval(found: Estimate) -> str:
    interval = f"95% interval {points(found.low)} to {points(found.high)}, {count(found.cases, 'case')}"
    return f"{points(found.value)} points ({interval})"


def ratio_interval(found: Estimate) -> str:
    return f"{found.value:.2f} times (95% interval {found.low:.2f} to {found.high:.2f})"


def table(rows: Sequence[Sequence[str]], align: str, paint: Painter) -> list[str]:
    """The first row is the header. `align` has a < or a > for each column."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    lines = [
        "  "
        + "  ".join(f"{text:{side}{width}}" for text, side, width in zip(row, align, widths, strict=True))
        for row in rows
    ]
    return [paint(lines[0].rstrip(), "dim"), *(line.rstrip() for line in lines[1:])]


def heading(title: str, size: str, info: RunInfo, paint: Painter) -> list[str]:
    models = f", model {', '.join(info.models)}" if info.models else ""
    reused = f"; {info.reused} of {info.planned} trials from the store" if info.reused else ""
    notes = [paint(printable(note), "yellow") for note in info.notes]
    return [
        paint(printable(title), "bold"),
        printable(f"{size}; agent {info.agent}{models}{reused}"),
        *notes,
        "",
    ]


def cost_line(total: float, priced_as: Price, info: RunInfo) -> str:
    basis = "at Sonnet's list price" if priced_as.model == FALLBACK_MODEL else "by the agent"
    return f"Cost: {dollars(total)}, estimated {basis}; {dollars(info.spent)} in this run, judge included"


def caveats(info: RunInfo, paint: Painter) -> list[str]:
    lines = [f'Not scored: "{cell(entry.id)}": {entry.reason}' for entry in info.skipped]
    if info.drafts:
        lines.append(f'Drafts that a model wrote: {info.drafts}. Review them, then remove "draft".')
    if info.out_of_time:
        lines.append(
            f"{count(info.out_of_time, 'trial')} ran out of time while at work, and counted as failed."
        )
    if info.errored:
        lines.append(f"{count(len(info.errored), 'trial')} errored and stayed out of every rate:")
        causes = Counter(trial.error for trial in info.errored).most_common(_MOST_ERRORS)
        lines += [f"  {times} x {cell(error, 200)}" for error, times in causes]
    if info.not_run:
        lines.append(f"{info.not_run} of {info.planned} trials did not run.")
    return [paint(line, "yellow") for line in lines]


def status(complete: bool, passed: bool, paint: Painter) -> str:
    if not complete:
        return paint("INCOMPLETE", "bold", "yellow")
    return paint("PASSED", "bold", "green") if passed else paint("FAILED", "bold", "red")


def paragraphs(*blocks: Sequence[str]) -> str:
    return "\n\n".join("\n".join(block).rstrip() for block in blocks if block)


def case_table(cases: Sequence[CasePair], sides: tuple[str, str], paint: Painter) -> list[str]:
    rows = [
        (
            f"- {cell(case.case_id, 48)}",
            _side(case.treated, case.treated_trials),
            _side(case.baseline, case.baseline_trials),
            points(case.difference),
        )
        for case in cases
    ]
    return table([("case", *sides, "points"), *rows], "<>>>", paint)


def side_by_side(found: Contrast, sides: tuple[str, str], paint: Painter) -> list[str]:
    arms = found.treated, found.baseline
    rows = [
        ("", *sides),
        ("pass rate (95% interval)", *(rate_interval(arm.pass_rate) for arm in arms)),
        ("tokens, cached included", *(whole(arm.means.total_tokens) for arm in arms)),
        ("tokens per pass", *(whole(arm.means.tokens_per_pass) for arm in arms)),
        ("tool calls", *(f"{arm.means.tool_calls:.1f}" for arm in arms)),
    ]
    return table(rows, "<>>", paint)


def _side(means: Means | None, trials: Sequence[Trial]) -> str:
    if means:
        return percent(means.pass_rate)
    return "errored" if trials else "not run"
