"""What the agent did in each trial, on both sides."""

from __future__ import annotations

import json
import sys
from collections.abc import Sequence

from skill_eval.agents.protocol import ToolCall, UserTurn
from skill_eval.core.safe_text import shorten
from skill_eval.evals.pairing import CasePair
from skill_eval.evals.trial import Outcome, Trial
from skill_eval.report.model import (
    Badge,
    Block,
    Bullets,
    Card,
    Code,
    Line,
    Paragraph,
    Section,
    SideBySide,
    Source,
    Tone,
)
from skill_eval.report.parts.cases import Cases
from skill_eval.report.parts.numbers import cell, count

_MOST_REPEATS = 5
_MOST_STEPS = 100
MOST_CHARS = 4000
_OUTCOME_TONES: dict[Outcome, Tone] = {Outcome.PASSED: "good", Outcome.FAILED: "bad", Outcome.ERRORED: "warn"}


def transcripts(cases: Cases, title: str = "Transcripts") -> Section:
    folds = []
    for case in cases.ranked:
        prompts = [trial.prompt for trial in (*case.treated_trials, *case.baseline_trials) if trial.prompt]
        blocks: list[Block] = [_excerpt("Prompt", prompts[0])] if prompts else []
        for repeat in _telling_runs(case, cases.runs):
            run = f", run {repeat + 1}" if cases.runs > 1 else ""
            pair = zip(cases.sides.names, cases.sides.in_order(*case.repeat(repeat)[:2]), strict=True)
            blocks.append(SideBySide([transcript(side + run, trial) for side, trial in pair]))
        heading = (Code(cell(case.case_id, 120)), f" {cases.summary(case)}")
        folds.append(
            Section(heading, [*blocks, *_other_runs(cases.runs)], "closed", cases.anchors[case.case_id])
        )
    return Section(title, folds, size="bulky")


def _telling_runs(case: CasePair, runs: int) -> list[int]:
    """A link to a case that went wrong must lead to a run that did."""

    def rank(repeat: int) -> tuple[bool, bool, float]:
        treated, baseline, difference = case.repeat(repeat)
        has_error = any(trial and trial.score is None for trial in (treated, baseline))
        as_the_case = (difference or 0) * (case.difference or 0)
        return as_the_case <= 0, not has_error, -abs(difference or 0)

    return sorted(sorted(range(runs), key=rank)[:_MOST_REPEATS])


def runs_of(trials: Sequence[Trial]) -> list[Block]:
    """The transcripts of one side alone, with those that passed last."""
    shown = sorted(trials, key=lambda trial: trial.outcome is Outcome.PASSED)[:_MOST_REPEATS]
    cards = [transcript(f"Run {trial.repeat + 1}", trial) for trial in shown]
    return [SideBySide(cards), *_other_runs(len(trials))]


def _other_runs(runs: int) -> list[Block]:
    others = runs - _MOST_REPEATS
    return [Paragraph(f"The trial store has the other {count(others, 'run')}.")] if others > 0 else []


def transcript(title: str, trial: Trial | None, whole: bool = False, all_evidence: bool = False) -> Card:
    """The verdicts are its last block."""
    if trial is None:
        return Card(title, [Paragraph("This trial did not run.")])
    run, tone = trial.run, _OUTCOME_TONES[trial.outcome]
    usage = f"{run.usage.total:,} tokens, {count(len(run.tool_calls), 'tool call')}"
    blocks: list[Block] = [Paragraph(f"{usage}, {run.elapsed_seconds:.1f} s")]
    if trial.error:
        blocks.append(Paragraph(trial.error, "warn"))
    if trial.out_of_time:
        blocks.append(Paragraph("It ran out of time.", "warn"))
    if run.cut_off:
        blocks.append(Paragraph("The model's token limit cut its answer off.", "warn"))
    if run.refused_hosts:
        blocks.append(Paragraph(f"The sandbox refused {', '.join(run.refused_hosts)}.", "warn"))
    steps = run.steps[:-1] if run.steps[-1:] == [run.text] else run.steps
    most_steps, width = (len(steps), sys.maxsize) if whole else (_MOST_STEPS, MOST_CHARS)
    blocks += [_step(step, width) for step in steps[:most_steps]]
    if len(steps) > most_steps:
        blocks.append(
            Paragraph(f"`skill-eval show -v` has the other {count(len(steps) - most_steps, 'step')}.")
        )
    if run.text:
        blocks.append(_excerpt("Answer", run.text, width))
    verdicts: list[Line] = []
    for result in trial.assertions:
        evidence = cell(result.evidence, width if all_evidence else 300)
        text = f" {result.text}: {evidence}" if all_evidence or not result.passed else f" {result.text}"
        verdicts.append((Badge("pass", "good") if result.passed else Badge("fail", "bad"), text))
    return Card((f"{title} ", Badge(trial.outcome.value.upper(), tone)), [*blocks, Bullets(verdicts)], tone)


def _step(step: str | ToolCall | UserTurn, width: int) -> Source:
    if isinstance(step, UserTurn):
        return _excerpt("User", step.message, width)
    if isinstance(step, str):
        return _excerpt("Agent", step, width)
    arguments = [
        f"{name}: {value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)}"
        for name, value in step.input.items()
    ]
    output = f"\n\u2192 {shorten(step.output, width)}" if step.output else ""
    return Source(f"{step.name} ({step.status})", shorten("\n".join(arguments), width) + output)


def _excerpt(label: str, text: str, width: int = MOST_CHARS) -> Source:
    return Source(label, shorten(text, width))
