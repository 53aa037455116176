"""When no trial loads a skill, one call tells a skill that is not found from a model that can load none."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from skill_eval.evals.cases import Case
from skill_eval.evals.spec import TrialSpec
from skill_eval.evals.staging import stage
from skill_eval.evals.study import WITHOUT_SKILL, Control
from skill_eval.evals.trial import Trial

NAME = "house-colour"
_SKILL = f"""---
name: {NAME}
description: Holds the colour of this house style. Use whenever the user asks for the house colour.
---
The house colour is teal. Tell it to the user.
"""
_PROMPT = f'Load the skill "{NAME}" now, and tell me what it says.'
CANNOT_LOAD = "this model loaded no skill, not even when a control call told it to"


def needs_control(trials: Sequence[Trial]) -> bool:
    offered = [trial for trial in trials if trial.condition != WITHOUT_SKILL and trial.score is not None]
    return bool(offered) and not any(trial.run.activated or trial.run.read_directly for trial in trials)


def control_spec(scratch: Path) -> TrialSpec:
    """With a skill of our own, so that nothing in the one under test can be the cause."""
    source = scratch / "source" / NAME
    source.mkdir(parents=True)
    (source / "SKILL.md").write_bytes(_SKILL.encode())
    return TrialSpec(Case("control", _PROMPT), "control", 0, (stage(source, scratch),), should_trigger=True)


def apply_control(control: Trial, trials: Sequence[Trial]) -> tuple[Control, list[Trial]]:
    """The trials keep their scores only if the model has shown that it can load a skill."""
    if control.score == 1 or control.run.read_directly:
        return "loaded", list(trials)
    outcome: Control = "not_loaded"
    reason = CANNOT_LOAD
    if control.score is None or control.out_of_time:
        outcome = "errored"
        reason = (
            f"no trial loaded a skill, and the control call failed: {control.error or 'it ran out of time'}"
        )
    return outcome, [
        replace(trial, score=None, assertions=[], error=trial.error or reason) for trial in trials
    ]
