"""The pieces that the views of the live commands share."""

from __future__ import annotations

import json
from collections.abc import Sequence

from skill_eval.agents.protocol import ToolCall
from skill_eval.core.safe_text import shorten
from skill_eval.evals.pairing import Arm, CasePair, Contrast, Means
from skill_eval.evals.study import RunInfo
from skill_eval.evals.trial import Outcome, Trial
from skill_eval.report.document import (
    Badge,
    Block,
    Bullets,
    Card,
    Code,
    CostPlot,
    CostSeries,
    Interval,
    IntervalPlot,
    Line,
    Paragraph,
    Section,
    SideBySide,
    Source,
    Table,
    Tone,
)
from skill_eval.report.terminal import Painter
from skill_eval.report.text.trials import caveats, cell, count, percent, points, rate_interval
from skill_eval.report.view import Check, Status
from skill_eval.report.views.figures import difference_row

Sides = tuple[str, str]  # the names of the treated and of the baseline condition

_MOST_PLOTTED, _MOST_REPEATS, _MOST_STEPS, _MOST_CHARS = 20, 5, 100, 4000
_OUTCOME_TONES: dict[Outcome, Tone] = {Outcome.PASSED: "good", Outcome.FAILED: "bad", Outcome.ERRORED: "warn"}


def describe_run(size: str, info: RunInfo) -> str:
    models = f", model {', '.join(info.models)}" if info.models else ""
    reused = f"; {info.reused} of {info.planned} trials from the store" if info.reused else ""
    return f"{size}; agent {info.agent}{models}{reused}"


def warnings_of(info: RunInfo) -> list[str]:
    stopped = [f"The run stopped early: {info.halt.message}"] if info.halt else []
    return [*info.notes, *stopped, *(line.strip() for line in caveats(info, Painter()))]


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


def transcripts(cases: Sequence[CasePair], runs: int, sides: Sides) -> Section:
    folds = []
    for case in cases:
        prompts = [trial.prompt for trial in (*case.treated_trials, *case.baseline_trials) if trial.prompt]
        blocks: list[Block] = [_excerpt("Prompt", prompts[0])] if prompts else []
        for repeat in range(min(runs, _MOST_REPEATS)):
            run = f", run {repeat + 1}" * (runs > 1)
            pair = zip(sides, case.repeat(repeat)[:2], strict=True)
            blocks.append(SideBySide([_transcript(side + run, trial) for side, trial in pair]))
        if runs > _MOST_REPEATS:
            blocks.append(Paragraph(f"The trial store has the other {count(runs - _MOST_REPEATS, 'run')}."))
        folds.append(
            Section((Code(cell(case.case_id, 120)), f" {case_summary(case, sides)}"), blocks, "closed")
        )
    return Section("Transcripts", folds, bulky=True)


def _transcript(title: str, trial: Trial | None) -> Card:
    if trial is None:
        return Card(title, [Paragraph("This trial did not run.")])
    run, tone = trial.run, _OUTCOME_TONES[trial.outcome]
    usage = f"{run.usage.total:,} tokens, {count(len(run.tool_calls), 'tool call')}"
    blocks: list[Block] = [Paragraph(f"{usage}, {run.elapsed_seconds:.1f} s")]
    blocks += [Paragraph(trial.error, "warn")] * bool(trial.error)
    blocks += [Paragraph("It ran out of time.", "warn")] * trial.out_of_time
    steps = run.steps[:-1] if run.steps[-1:] == [run.text] else run.steps
    blocks += map(_step, steps[:_MOST_STEPS])
    if len(steps) > _MOST_STEPS:
        blocks.append(Paragraph(f"The trial store has the other {count(len(steps) - _MOST_STEPS, 'step')}."))
    blocks += [_excerpt("Answer", run.text)] * bool(run.text)
    verdicts: list[Line] = [
        (Badge("pass", "good"), f" {result.text}")
        if result.passed
        else (Badge("fail", "bad"), f" {result.text}: {cell(result.evidence, 300)}")
        for result in trial.assertions
    ]
    return Card((f"{title} ", Badge(trial.outcome.value.upper(), tone)), [*blocks, Bullets(verdicts)], tone)


def _step(step: str | ToolCall) -> Source:
    if isinstance(step, str):
        return _excerpt("Agent", step)
    arguments = [
        f"{name}: {value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)}"
        for name, value in step.input.items()
    ]
    output = f"\n\u2192 {shorten(step.output, _MOST_CHARS)}" * bool(step.output)
    return Source(f"{step.name} ({step.status})", shorten("\n".join(arguments), _MOST_CHARS) + output)


def _excerpt(label: str, text: str) -> Source:
    return Source(label, shorten(text, _MOST_CHARS))
