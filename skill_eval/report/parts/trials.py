"""How a run of trials reads: its size, its warnings, its errors and its cost."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence

from skill_eval.agents.prices import LIST_PRICES, Price
from skill_eval.evals.control import CANNOT_LOAD
from skill_eval.evals.pairing import CostClass
from skill_eval.evals.recent import AFTER_REWRITE, BEFORE_REWRITE
from skill_eval.evals.study import SKILL_A, SKILL_B, WITH_SKILL, WITHOUT_SKILL, RunInfo
from skill_eval.evals.trial import Trial
from skill_eval.report.model import Block, Check, Line, Link, Paragraph, Status, plain
from skill_eval.report.parts.numbers import (
    cell,
    count,
    dollars,
)
from skill_eval.report.parts.sentences import quoted, series

_MOST_ERRORS = 5
ARM_NAMES = {
    WITH_SKILL: "with the skill",
    WITHOUT_SKILL: "without the skill",
    SKILL_A: "A",
    SKILL_B: "B",
    BEFORE_REWRITE: "as it was",
    AFTER_REWRITE: "rewritten",
}


def describe_run(size: str, info: RunInfo) -> str:
    models = f", model {', '.join(info.models)}" if info.models else ""
    reused = f"; {info.reused} of {info.planned} trials from the store" if info.reused else ""
    confined = ", confined" if info.confined else ""
    temperature = "" if info.temperature is None else f", temperature {info.temperature:g}"
    loading = "; skill always loaded" if info.load == "always" else ""
    return f"{size}; agent {info.agent}{models}{temperature}{confined}{loading}{reused}"


def warnings_of(info: RunInfo) -> list[str]:
    return list(map(plain, warning_lines(info, {})))


def warning_lines(
    info: RunInfo, anchors: Mapping[str, str], arms: Mapping[str, str] = ARM_NAMES
) -> list[Line]:
    """`anchors` has the transcripts of each case."""
    return [*setup_lines(info), *trial_lines(info, anchors, arms)]


def setup_lines(info: RunInfo) -> list[Line]:
    lines: list[Line] = list(info.notes)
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
    return lines


def trial_lines(info: RunInfo, anchors: Mapping[str, str], arms: Mapping[str, str]) -> list[Line]:
    """These count trials, so the same words from two runs are two facts."""
    lines: list[Line] = []
    if late := info.failed_for_time:
        lines.append(f"{count(late, 'trial')} ran out of time while at work, and counted as failed.")
    if info.cut_off:
        lines.append(_cut_off(info))
    if info.reciting:
        opening = (
            "A check may have passed on copied words: the answer mostly repeats the skill's own text in "
        )
        lines.append((opening, *series(_named(info.reciting, anchors, arms), 10), "."))
    if info.errored:
        lines.append(f"{count(len(info.errored), 'trial')} errored and stayed out of every rate:")
        lines += _errors(info.errored, anchors, arms)
    if info.not_run:
        lines.append(f"{info.not_run} of {info.planned} trials did not run.")
    return lines


def _cut_off(info: RunInfo) -> str:
    said = f"The model's token limit cut off the answer in {count(info.cut_off, 'trial')}."
    scored = info.cut_off - sum(trial.run.cut_off for trial in info.errored)
    if not scored:
        return said
    where = f" in {scored} of them" if scored < info.cut_off else ""
    return f"{said} What came before the cut was scored{where}."


def _errors(trials: Sequence[Trial], anchors: Mapping[str, str], arms: Mapping[str, str]) -> list[Line]:
    by_cause: dict[str, list[Trial]] = {}
    for trial in trials:
        by_cause.setdefault(trial.error, []).append(trial)
    causes = sorted(by_cause.items(), key=lambda cause: -len(cause[1]))
    lines: list[Line] = [
        (f"{len(alike)} x {cell(error, 200)}, in ", *series(_named(alike, anchors, arms), 10))
        for error, alike in causes[:_MOST_ERRORS]
    ]
    if others := [trial for _, alike in causes[_MOST_ERRORS:] for trial in alike]:
        lines.append((f"{len(others)} x other errors, in ", *series(_named(others, anchors, arms), 10)))
    return lines


def _named(trials: Sequence[Trial], anchors: Mapping[str, str], arms: Mapping[str, str]) -> list[Line]:
    runs: dict[tuple[str, str], list[int]] = {}
    for trial in trials:
        runs.setdefault((trial.case_id, trial.condition), []).append(trial.repeat + 1)
    names: list[Line] = []
    for (case, condition), numbers in runs.items():
        name = Link(quoted(case), anchors[case]) if case in anchors else quoted(case)
        arm = f"{arms[condition]}, " if condition in arms else ""
        which = series(list(map(str, sorted(numbers))), 10)
        names.append((name, f" ({arm}{'runs' if numbers[1:] else 'run'} ", *which, ")"))
    return names


def warning_blocks(info: RunInfo, anchors: Mapping[str, str]) -> list[Block]:
    return [Paragraph(line, "warn") for line in warning_lines(info, anchors)]


def unfinished(*infos: RunInfo) -> str:
    """Why there is no verdict, and what to do about it."""
    if any(info.control == "not_loaded" for info in infos):
        return f"There is no score: {CANNOT_LOAD}. Choose a model that can call tools."
    missing = {
        "errored": sum(len(info.errored) for info in infos),
        "did not run": sum(info.not_run for info in infos),
    }
    causes = " and ".join(f"{number:,} {what}" for what, number in missing.items() if number)
    # A regrade calls no agent, so it is among these. It cannot be given --resume as well.
    is_from_store = all(0 < info.reused == info.planned - info.not_run for info in infos)
    return (
        f"There is no verdict yet: of {count(sum(info.planned for info in infos), 'trial')}, {causes}, "
        "so any figure here is partial. To finish, run the same command with --resume"
        f"{', and without --regrade' if is_from_store else ''}."
    )


def gate_status(info: RunInfo, passed: bool) -> Status:
    return "errored" if not info.complete else "passed" if passed else "failed"


def error_lines(trials: Sequence[Trial]) -> list[str]:
    return [f"Run {trial.repeat + 1} errored: {trial.error}" for trial in trials if trial.score is None]


def unscored_checks(info: RunInfo) -> list[Check]:
    return [Check(cell(entry.id, 120), "skipped", f"Not scored: {entry.reason}") for entry in info.skipped]


def cost_line(total: float, priced_as: Price, info: RunInfo) -> str:
    if math.isnan(total):
        return "Cost: unknown. --model-costs gives the model's prices"
    basis = f" at {priced_as.model.capitalize()}'s list price" if priced_as.model in LIST_PRICES else ""
    return (
        f"Cost: {dollars(total)} for all the trials, estimated in US dollars{basis}; "
        f"{dollars(info.spent)} in this run, judge included"
    )


def cost_class_line(found: CostClass, complete: bool) -> str:
    """It says what was seen. Whether that could be chance is for the answer to say."""
    quality = "higher" if found.quality_delta > 0 else "lower" if found.quality_delta < 0 else "the same"
    change = round(found.cost_delta_pct)
    tokens = f"{abs(change):,}% {'more' if change > 0 else 'fewer'}" if change else "about as many"
    return (
        f"{'In this run' if complete else 'So far'} the agent scored {quality} with the skill, "
        f"and used {tokens} tokens. "
        f"The JSON calls that {found.classification}."
    )
