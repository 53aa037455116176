"""How the results of trials read: the run, its warnings, and each case on two sides."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Sequence

from skill_eval.agents.prices import LIST_PRICES, Price
from skill_eval.evals.pairing import Arm, CasePair, Contrast, Means
from skill_eval.evals.study import RunInfo
from skill_eval.evals.trial import Trial
from skill_eval.report.model import Block, Check, Paragraph, Section, Status, Table
from skill_eval.report.parts.numbers import (
    cell,
    count,
    difference_row,
    dollars,
    percent,
    points,
    rate_interval,
    whole,
)
from skill_eval.report.plots import CostPlot, CostSeries, Interval, IntervalPlot

Sides = tuple[str, str]  # the names of the treated and of the baseline condition

_MOST_PLOTTED = 20
_MOST_ERRORS = 5


def describe_run(size: str, info: RunInfo) -> str:
    models = f", model {', '.join(info.models)}" if info.models else ""
    reused = f"; {info.reused} of {info.planned} trials from the store" if info.reused else ""
    confined = ", confined" if info.confined else ""
    temperature = "" if info.temperature is None else f", temperature {info.temperature:g}"
    loading = "; skill always loaded" if info.load == "always" else ""
    return f"{size}; agent {info.agent}{models}{temperature}{confined}{loading}{reused}"


def warnings_of(info: RunInfo) -> list[str]:
    lines = list(info.notes)
    if info.left_out:
        lines.append(f"This is a partial run: --case or --tag left out {info.left_out} of the suite.")
    if info.load == "always":
        lines.append(
            "With --load always, this asks whether the skill is good, not whether the agent finds it."
        )
    if info.confounds:
        fields = " and ".join(f'"{name}"' for name in info.confounds)
        lines.append(
            f"The arms also differ in {fields}, so this shows nothing of what the skill's text adds."
        )
    if info.control == "loaded":
        lines.append("No trial loaded the skill, though a control call showed that this model can load one.")
    if info.halt:
        lines.append(f"The run stopped early: {info.halt.message}")
    lines += [f'Not scored: "{cell(entry.id)}": {entry.reason}' for entry in info.skipped]
    if info.refused_hosts:
        lines.append(
            f"The sandbox refused {cell(', '.join(info.refused_hosts), 400)}. "
            "If a task needs one of these, open it with --allow-host."
        )
    if info.drafts:
        lines.append(f'Drafts that a model wrote: {info.drafts}. Review them, then remove "draft".')
    if info.out_of_time:
        lines.append(
            f"{count(info.out_of_time, 'trial')} ran out of time while at work, and counted as failed."
        )
    if info.errored:
        lines.append(f"{count(len(info.errored), 'trial')} errored and stayed out of every rate:")
        causes = Counter(trial.error for trial in info.errored).most_common(_MOST_ERRORS)
        lines += [f"{times} x {cell(error, 200)}" for error, times in causes]
    if info.not_run:
        lines.append(f"{info.not_run} of {info.planned} trials did not run.")
    return lines


def warning_blocks(info: RunInfo) -> list[Block]:
    return [Paragraph(line, "warn") for line in warnings_of(info)]


def gate_status(info: RunInfo, passed: bool) -> Status:
    return "errored" if not info.complete else "passed" if passed else "failed"


def error_lines(trials: Sequence[Trial]) -> list[str]:
    return [f"Run {trial.repeat + 1} errored: {trial.error}" for trial in trials if trial.score is None]


def unscored_checks(info: RunInfo) -> list[Check]:
    return [Check(cell(entry.id, 120), "skipped", f"Not scored: {entry.reason}") for entry in info.skipped]


def plots(title: str, found: Contrast, cases: Sequence[CasePair], sides: Sides) -> list[Block]:
    rows = [difference_row(f"All {count(found.lift.cases, 'case')}", found.lift)]
    rows += [
        Interval(cell(case.case_id, 40), gap, gap, gap, points(gap))
        for case in cases
        if (gap := case.difference) is not None and len(cases) <= _MOST_PLOTTED
    ]
    paired = [case for case in cases if case.difference is not None]
    series = [
        _cost_series(sides[0], found.treated, [(case.case_id, case.treated) for case in paired]),
        _cost_series(sides[1], found.baseline, [(case.case_id, case.baseline) for case in paired]),
    ]
    return [
        IntervalPlot(f"{title}, in points (95% interval)", rows),
        CostPlot("Pass rate against cost", "Tokens per trial", series),
    ]


def _cost_series(label: str, arm: Arm, cases: Sequence[tuple[str, Means | None]]) -> CostSeries:
    rate = arm.pass_rate
    return CostSeries(
        arm.means.total_tokens,
        Interval(label, rate.value, rate.low, rate.high, rate_interval(rate)),
        [(name, means.total_tokens, means.pass_rate) for name, means in cases if means],
    )


def case_rates(case: CasePair) -> tuple[str, str]:
    def rate(means: Means | None, trials: Sequence[Trial]) -> str:
        return percent(means.pass_rate) if means else "errored" if trials else "not run"

    return rate(case.treated, case.treated_trials), rate(case.baseline, case.baseline_trials)


def case_summary(case: CasePair, sides: Sides) -> str:
    return "; ".join(f"{side}: {rate}" for side, rate in zip(sides, case_rates(case), strict=True))


def case_section(cases: Sequence[CasePair], sides: Sides) -> Section:
    rows = [(cell(case.case_id, 120), *case_rates(case), points(case.difference)) for case in cases]
    table = Table(("Case", *sides, "Points"), rows, "<>>>")
    all_paired = all(case.difference is not None for case in cases)
    return Section(f"Cases ({len(rows):,})", [table], "closed" if all_paired else "open")


def case_check(case: CasePair, runs: int, sides: Sides, status: Status, details: Sequence[str] = ()) -> Check:
    """`status` holds if every trial of the case was scored."""
    trials = [*case.treated_trials, *case.baseline_trials]
    lines = error_lines(trials)
    if len(trials) < 2 * runs:
        lines.append(f"{count(2 * runs - len(trials), 'trial')} did not run.")
    message = "\n".join([*lines, case_summary(case, sides), *details])
    return Check(f"case {cell(case.case_id, 120)}", "errored" if lines else status, message)


def cost_line(total: float, priced_as: Price, info: RunInfo) -> str:
    if math.isnan(total):
        return "Cost: unknown. --model-costs gives the model's prices"
    basis = f" at {priced_as.model.capitalize()}'s list price" if priced_as.model in LIST_PRICES else ""
    return f"Cost: {dollars(total)}, estimated{basis}; {dollars(info.spent)} in this run, judge included"


def usage_table(found: Contrast, sides: Sides) -> Table:
    means = found.treated.means, found.baseline.means
    rows = [
        ("Tokens, cached included", *(whole(side.total_tokens) for side in means)),
        ("Tool calls", *(f"{side.tool_calls:.1f}" for side in means)),
        ("Tokens for each pass", *(whole(side.tokens_per_pass) for side in means)),
    ]
    return Table(("Mean of a trial", *sides), rows, "<>>")
