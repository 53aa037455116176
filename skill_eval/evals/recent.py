"""The stored trials of the last run of each case: what `show` prints."""

from __future__ import annotations

from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

from skill_eval.core.safe_text import shorten
from skill_eval.errors import SkillEvalError
from skill_eval.evals.store import TrialStore
from skill_eval.evals.study import SKILL_A, SKILL_B, TRIGGER, WITH_SKILL, WITHOUT_SKILL
from skill_eval.evals.trial import Outcome, Trial

BEFORE_REWRITE, AFTER_REWRITE = "before_rewrite", "after_rewrite"
# Those that are shown, in order. The store also holds control calls and the search of `improve`.
ARMS = {
    WITH_SKILL: "With the skill",
    WITHOUT_SKILL: "Without the skill",
    SKILL_A: "A (before)",
    SKILL_B: "B (after)",
    BEFORE_REWRITE: "As it was",
    AFTER_REWRITE: "Rewritten",
    TRIGGER: "Trigger",
}
_UNDER_TEST = (WITH_SKILL, SKILL_B, AFTER_REWRITE, TRIGGER)


@dataclass(frozen=True)
class StoredRun:
    skill_name: str
    cases: dict[str, list[Trial]]  # every case, if the user named none
    case_id: str
    repeat: int
    contents: Path  # the folder of the stored files

    @property
    def trials(self) -> list[Trial]:
        return [trial for trial in self.cases[self.case_id] if trial.repeat == self.repeat]


def last_runs(
    store: TrialStore, skill: str | None, agent: str | None, model: str | None
) -> dict[str, list[Trial]]:
    """By case, the latest first. A record of an earlier release has no occasion, and passes every filter."""
    by_case = defaultdict(list)
    for trial in store.trials():
        had = trial.occasion
        filters = ((skill, had.skill), (agent, had.agent), (model, had.model))
        if trial.condition in ARMS and (
            not had.started or all(wanted in (None, own) for wanted, own in filters)
        ):
            by_case[trial.case_id].append(trial)
    latest = {name: max(trial.occasion for trial in trials) for name, trials in by_case.items()}
    return {
        name: sorted(
            (trial for trial in by_case[name] if trial.occasion == latest[name]),
            key=lambda trial: (trial.repeat, list(ARMS).index(trial.condition)),
        )
        for name in sorted(by_case, key=lambda name: (-latest[name].started, name))
    }


def choose_case(cases: dict[str, list[Trial]], wanted: str | None) -> str:
    """Part of an id will do if it fits only one. With none, the first case that went wrong."""
    if wanted is None:
        return next(
            (name for name, trials in cases.items() if any(map(_went_wrong, trials))), next(iter(cases))
        )
    matches = (
        [wanted] if wanted in cases else [name for name in cases if wanted.strip().lower() in name.lower()]
    )
    if len(matches) != 1:
        known = ", ".join(shorten(name, 60) for name in (matches or list(cases))[:30])
        raise SkillEvalError(
            f'"{wanted}" fits {len(matches) or "none"} of the cases with a stored trial.',
            f"Name one of: {known}.",
        )
    return matches[0]


def choose_repeat(trials: list[Trial], run: int | None) -> int:
    """`run` counts from 1. With none, the first that went wrong."""
    if run is None:
        return next(filter(_went_wrong, trials), trials[0]).repeat
    if all(trial.repeat != run - 1 for trial in trials):
        known = ", ".join(map(str, sorted({trial.repeat + 1 for trial in trials})))
        raise SkillEvalError(f"run {run} of that case is not stored.", f"Its runs: {known}.")
    return run - 1


def _went_wrong(trial: Trial) -> bool:
    return trial.outcome is Outcome.ERRORED or (
        trial.outcome is Outcome.FAILED and trial.condition in _UNDER_TEST
    )
