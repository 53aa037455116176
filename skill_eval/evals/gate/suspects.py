"""The cases that look worse after a change, and the fresh trials that confirm or dismiss each."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from statistics import fmean
from typing import Literal, NamedTuple

from skill_eval.evals.gate.evidence import DISMISSED_AT, FALSE_ALARMS, MOST_ROUNDS, Pair, evidence_of_drop
from skill_eval.evals.pairing import pair_cases, scored
from skill_eval.evals.spec import TrialSpec, digest_of
from skill_eval.evals.study import SKILL_A, SKILL_B
from skill_eval.evals.trial import Outcome, Trial

BEFORE, AFTER = SKILL_A, SKILL_B
WHOLE = ""  # in place of an assertion: the case or the query as a whole

# "unconfirmed" had all its rounds. "open" had too few: none was asked for, or an error or a stop cut in.
Finding = Literal["confirmed", "dismissed", "unconfirmed", "open"]
RunTrials = Callable[[Sequence[TrialSpec]], list[Trial]]


class Tally(NamedTuple):
    assertion: str
    passed_before: int
    passed_after: int
    runs: int  # on each side
    evidence: str  # of a trial that failed it after the change


@dataclass
class Suspect:
    before: TrialSpec
    after: TrialSpec
    checks: list[str]  # those that looked worse
    first: list[tuple[Trial, Trial]]  # the trials that raised the doubt, and so cannot settle it
    fresh: list[tuple[Trial, Trial]] = field(default_factory=list)
    finding: Finding = "open"

    @property
    def id(self) -> str:
        return self.after.case.id

    @property
    def kind(self) -> Literal["case", "query"]:
        return "case" if self.after.should_trigger is None else "query"

    def evidence(self, check: str) -> float:
        pairs: list[Pair] = [(_passed(old, check), _passed(new, check)) for old, new in self.fresh]
        return evidence_of_drop(pairs)

    def tallies(self) -> list[Tally]:
        """Of the fresh trials, if there are any. A confirmed case leaves out what merely wobbled."""
        assertions = [check for check in self.checks if check != WHOLE]
        if self.finding == "confirmed":
            assertions = [check for check in assertions if self.evidence(check) >= 1 / FALSE_ALARMS]
        return [_tally(check, self.fresh or self.first) for check in assertions or [WHOLE]]


def may_hide_a_drop(stored: Sequence[TrialSpec], trials: Sequence[Trial]) -> list[TrialSpec]:
    """The stored trials that failed before the change, of the cases that fail after it too."""
    failed = [trial for trial in trials if trial.outcome is Outcome.FAILED]
    failing = {trial.case_id for trial in failed if trial.condition == AFTER}
    old = {(trial.case_id, trial.repeat) for trial in failed if trial.condition == BEFORE}
    return [
        spec
        for spec in stored
        if spec.condition == BEFORE and spec.case.id in failing and (spec.case.id, spec.repeat) in old
    ]


def find_suspects(specs: Sequence[TrialSpec], trials: Sequence[Trial]) -> list[Suspect]:
    """Each assertion is looked at alone, so that a gain on one cannot hide a drop on another."""
    planned = {(spec.case.id, spec.condition): spec for spec in specs}  # the last repeat of each
    suspects = []
    for row in pair_cases(trials, BEFORE, AFTER):
        pairs = list(zip(scored(row.treated_trials), scored(row.baseline_trials), strict=False))
        before, after = planned[row.case_id, BEFORE], planned[row.case_id, AFTER]
        assertions = [text for text in after.case.assertions if after.case.weights.get(text, 1)]
        tallies = [_tally(check, pairs) for check in (*assertions, WHOLE)]
        if worse := [each.assertion for each in tallies if each.passed_after < each.passed_before]:
            suspects.append(Suspect(before, after, worse, pairs))
    return suspects


def settle(suspects: Sequence[Suspect], run: RunTrials, resume: bool = False) -> None:
    """Run both sides of each suspect again until it has a finding. The suspects share FALSE_ALARMS."""
    needed = len(suspects) / FALSE_ALARMS
    waiting = list(suspects)
    for _ in range(MOST_ROUNDS):
        for kind in ("case", "query"):  # apart, since a query's text can be a case's id
            group = [suspect for suspect in waiting if suspect.kind == kind]
            trials = run([spec for suspect in group for spec in _next_pair(suspect, resume)]) if group else []
            done = {(trial.case_id, trial.condition): trial for trial in scored(trials)}
            for suspect in group:
                old, new = done.get((suspect.id, BEFORE)), done.get((suspect.id, AFTER))
                if old and new:
                    suspect.fresh.append((old, new))
                    suspect.finding = _finding(suspect, needed)
                if not (old and new) or suspect.finding != "open":
                    waiting = [each for each in waiting if each is not suspect]


def _finding(suspect: Suspect, needed: float) -> Finding:
    evidence = [suspect.evidence(check) for check in suspect.checks]
    if fmean(evidence) >= needed:
        return "confirmed"
    if max(evidence) <= DISMISSED_AT:
        return "dismissed"
    return "unconfirmed" if len(suspect.fresh) >= MOST_ROUNDS else "open"


def _next_pair(suspect: Suspect, resume: bool) -> list[TrialSpec]:
    """Stored under both versions, so that --resume takes up only the re-runs of this very change."""
    sides = suspect.before, suspect.after
    change = digest_of([[spec.context(), *(skill.digest for skill in spec.skills)] for spec in sides])
    return [
        replace(
            spec,
            repeat=spec.repeat + len(suspect.fresh) + 1,
            stored_as=f"{spec.condition} of {suspect.kind} in {change}",
            fresh=not resume,
        )
        for spec in sides
    ]


def _passed(trial: Trial, check: str) -> bool:
    if check == WHOLE:
        return trial.outcome is Outcome.PASSED
    return any(result.passed for result in trial.assertions if result.text == check)


def _tally(check: str, pairs: Sequence[tuple[Trial, Trial]]) -> Tally:
    reasons = (
        result.evidence
        for _, new in pairs
        for result in new.assertions
        if not result.passed and check in (result.text, WHOLE)
    )
    before, after = (sum(_passed(pair[side], check) for pair in pairs) for side in (0, 1))
    return Tally(check, before, after, len(pairs), next(reasons, ""))
