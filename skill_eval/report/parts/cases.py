"""Cases that ran on two sides. A difference is always what is under test, minus its baseline."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple, TypeVar

from skill_eval.evals.comparison import CompareResult
from skill_eval.evals.pairing import Arm, CasePair, Contrast, Means, contrast, scored
from skill_eval.evals.trial import Outcome, Trial
from skill_eval.report.model import Block, Bullets, Check, Line, Link, Section, Span, Status, Table, Tone
from skill_eval.report.parts.numbers import cell, count, difference_row, percent, points, rate_interval, whole
from skill_eval.report.parts.sentences import quoted, series
from skill_eval.report.parts.trials import error_lines
from skill_eval.report.plots import CostPlot, CostSeries, Interval, IntervalPlot

_MOST_SHOWN = 20  # in a plot, and in the list of those that are worse
_Value = TypeVar("_Value")


class Sides(NamedTuple):
    treated: str
    baseline: str
    ends: tuple[str, str]  # of a plot's axis
    baseline_first: bool = False

    def in_order(self, treated: _Value, baseline: _Value) -> tuple[_Value, _Value]:
        return (baseline, treated) if self.baseline_first else (treated, baseline)

    @property
    def names(self) -> tuple[str, str]:
        return self.in_order(self.treated, self.baseline)


class Cases:
    """Each case's anchor is that of its transcripts, which the page must therefore hold."""

    def __init__(self, cases: Sequence[CasePair], runs: int, sides: Sides, noun: str = "case") -> None:
        self.in_suite, self.runs, self.sides, self._noun = cases, runs, sides, noun
        self.anchors = {case.case_id: f"{noun}-{number}" for number, case in enumerate(cases, 1)}
        self.ranked = sorted(cases, key=lambda case: (min(_gap(case), 0), not self._is_partial(case)))
        self.worse = [case for case in self.ranked if _gap(case) < 0]
        self.better = sorted((case for case in cases if _gap(case) > 0), key=lambda case: -_gap(case))

    def links(self, cases: Sequence[CasePair]) -> tuple[Span, ...]:
        return series([Link(quoted(case.case_id), self.anchors[case.case_id]) for case in cases])

    def summary(self, case: CasePair) -> str:
        pairs = zip(self.sides.names, self._rates(case), strict=True)
        return "; ".join(f"{side}: {rate}" for side, rate in pairs)

    def worse_section(self, title: str) -> Section:
        items: list[Line] = [
            (self._link(case), f" ({self.summary(case)}){_why_worse(case)}")
            for case in self.worse[:_MOST_SHOWN]
        ]
        if others := len(self.worse[_MOST_SHOWN:]):
            items.append(f"The other {others:,} come next in the table of cases.")
        return Section(f"{title} ({len(self.worse):,})", [Bullets(items)] if items else [])

    def section(self, title: str = "Cases") -> Section:
        rows = [(self._link(case), *self._rates(case), points(case.difference)) for case in self.ranked]
        table = Table((self._noun.capitalize(), *self.sides.names, "Points"), rows, "<>>>")
        is_open = self.worse or any(map(self._is_partial, self.ranked))
        return Section(f"{title} ({len(rows):,})", [table], "open" if is_open else "closed")

    def check(self, case: CasePair, status: Status, details: Sequence[str] = ()) -> Check:
        """`status` holds if every trial of the case was scored."""
        trials = [*case.treated_trials, *case.baseline_trials]
        sides = zip(
            self.sides.names, self.sides.in_order(case.treated_trials, case.baseline_trials), strict=True
        )
        lines = [f"{side}: {line}" for side, own in sides for line in error_lines(own)]
        if len(trials) < 2 * self.runs:
            lines.append(f"{count(2 * self.runs - len(trials), 'trial')} did not run.")
        message = "\n".join([*lines, self.summary(case), *details])
        return Check(f"case {cell(case.case_id, 120)}", "errored" if lines else status, message)

    def plots(self, title: str, found: Contrast, complete: bool) -> list[Block]:
        paired = [case for case in self.ranked if case.difference is not None]
        total = difference_row(f"All {count(len(paired), 'case')}", found.lift)
        rows = [total if complete else total._replace(tone="warn")]
        rows += map(self._plotted, paired[:_MOST_SHOWN])
        caption = f"{title}{'' if complete else ' (partial)'}, in points, with its 95% interval"
        if paired[_MOST_SHOWN:]:
            caption += f". Below it, the first {_MOST_SHOWN} cases, worse ones first"
        both = self.sides.in_order(
            _cost_series(
                self.sides.treated, found.treated, [(case.case_id, case.treated) for case in paired]
            ),
            _cost_series(
                self.sides.baseline, found.baseline, [(case.case_id, case.baseline) for case in paired]
            ),
        )
        return [
            IntervalPlot(caption, rows, self.sides.ends),
            CostPlot("Pass rate against tokens", "Tokens per trial", both),
        ]

    def usage_table(self, found: Contrast) -> Table:
        means = self.sides.in_order(found.treated.means, found.baseline.means)
        rows = [
            ("Tokens, cached included", *(whole(side.total_tokens) for side in means)),
            ("Tool calls", *(f"{side.tool_calls:.1f}" for side in means)),
            ("Tokens for each pass", *(whole(side.tokens_per_pass) for side in means)),
        ]
        return Table(("Mean of a trial", *self.sides.names), rows, "<>>")

    def _link(self, case: CasePair) -> Link:
        return Link(cell(case.case_id, 120), self.anchors[case.case_id])

    def _is_partial(self, case: CasePair) -> bool:
        return len(scored([*case.treated_trials, *case.baseline_trials])) < 2 * self.runs

    def _rates(self, case: CasePair) -> tuple[str, str]:
        def rate(means: Means | None, trials: Sequence[Trial]) -> str:
            if means is None:
                return "errored" if trials else "not run"
            done = len(scored(trials))
            return percent(means.pass_rate) + (
                f" (only {done} of {self.runs} runs)" if done < self.runs else ""
            )

        return self.sides.in_order(
            rate(case.treated, case.treated_trials), rate(case.baseline, case.baseline_trials)
        )

    def _plotted(self, case: CasePair) -> Interval:
        gap = _gap(case)
        tone: Tone = "bad" if gap < 0 else "plain"
        text = points(gap)
        if self._is_partial(case):
            tone, text = "warn", f"{text} (partial)"
        return Interval(cell(case.case_id, 40), gap, gap, gap, text, tone, self.anchors[case.case_id])


def b_against_a(result: CompareResult, sides: Sides, noun: str = "case") -> tuple[Cases, Contrast | None]:
    """The result and its JSON hold A minus B. To a reader, B is the newcomer, so it is what is under test."""
    turned = [
        CasePair(
            case.case_id,
            case.baseline_trials,
            case.treated_trials,
            case.baseline,
            case.treated,
            case.difference and -case.difference,
        )
        for case in result.cases
    ]
    return Cases(turned, result.runs, sides, noun), contrast(turned)


def is_outright(case: CasePair) -> bool:
    """Whether one side passed every run, and the other failed every one."""
    outcomes = [
        {trial.outcome for trial in scored(side)} for side in (case.treated_trials, case.baseline_trials)
    ]
    return {Outcome.PASSED} in outcomes and {Outcome.FAILED} in outcomes


def _gap(case: CasePair) -> float:
    return case.difference or 0.0


def _why_worse(case: CasePair) -> str:
    """An assertion that failed on the treated side, and held on the other."""
    held = {each.text for trial in scored(case.baseline_trials) for each in trial.assertions if each.passed}
    for trial in scored(case.treated_trials):
        for each in trial.assertions:
            if not each.passed and each.text in held:
                return f". Failed: {cell(each.text, 200)} ({cell(each.evidence, 200)})"
    return ""


def _cost_series(label: str, arm: Arm, cases: Sequence[tuple[str, Means | None]]) -> CostSeries:
    rate = arm.pass_rate
    return CostSeries(
        arm.means.total_tokens,
        Interval(label, rate.value, rate.low, rate.high, rate_interval(rate)),
        [(name, means.total_tokens, means.pass_rate) for name, means in cases if means],
    )
