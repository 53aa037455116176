"""What a skill adds: the result of `functional`."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean

from skill_eval.agents.prices import price_of
from skill_eval.eval_schemas import AssertionResult
from skill_eval.evals.pairing import CasePair, Contrast, contrast, pair_cases, scored
from skill_eval.evals.study import WITH_SKILL, WITHOUT_SKILL, RunInfo, Study
from skill_eval.evals.tool_use import ToolUse, tool_use
from skill_eval.evals.trial import Trial

PASS_MARK = 0.5


@dataclass(frozen=True)
class Scores:
    outcome: float
    process: float
    style: float
    efficiency: float
    overall: float


@dataclass(frozen=True)
class AssertionRow:
    case_id: str
    text: str
    with_skill: float  # the share of trials that passed it
    without_skill: float
    evidence: str  # of a trial with the skill that failed it, if one did
    uncertain: bool

    @property
    def passes_without_skill(self) -> bool:
        return self.without_skill > 0 and self.without_skill >= self.with_skill


@dataclass(frozen=True)
class FunctionalResult:
    skill_name: str
    skill_path: str
    runs: int
    cases: list[CasePair]  # treated is with the skill, baseline is without
    contrast: Contrast | None
    scores: Scores | None
    assertions: list[AssertionRow]
    loaded: int  # of `scored_with_skill`, the trials in which the agent loaded the skill
    read_directly: int  # and those in which it only read SKILL.md as a file
    scored_with_skill: int
    tools: ToolUse
    total_cost: float
    info: RunInfo
    passed: bool

    @property
    def failing_trials(self) -> list[Trial]:
        """Those that kept the run from passing: errors, then the failures that the skill made worst."""
        worst_first = sorted(self.cases, key=lambda case: min(case.difference or 0, 0))
        failed = [trial for case in worst_first for trial in scored(case.treated_trials) if trial.score != 1]
        return [] if self.passed else [*self.info.errored, *failed]


def measure_lift(study: Study, trials: Sequence[Trial], info: RunInfo) -> FunctionalResult:
    skill = study.skills[0]
    cases = pair_cases(trials, WITH_SKILL, WITHOUT_SKILL, (spec.case.id for spec in study.specs))
    found = contrast(cases)
    with_skill = scored(trial for case in cases for trial in case.treated_trials)
    without_skill = scored(trial for case in cases for trial in case.baseline_trials)
    not_loaded = [trial for trial in with_skill if skill.copy.name not in trial.run.activated]
    return FunctionalResult(
        skill_name=skill.name,
        skill_path=str(skill.source),
        runs=study.runs,
        cases=cases,
        contrast=found,
        scores=_scores(found) if found else None,
        assertions=[row for case in cases if case.difference is not None for row in _assertion_rows(case)],
        loaded=len(with_skill) - len(not_loaded),
        read_directly=sum(skill.copy.name in trial.run.read_directly for trial in not_loaded),
        scored_with_skill=len(with_skill),
        tools=tool_use(skill.allowed_tools, with_skill, without_skill),
        total_cost=sum(price_of(trial.run).total_cost for trial in trials),
        info=info,
        passed=info.complete and found is not None and _holds_its_own(found),
    )


def _holds_its_own(found: Contrast) -> bool:
    return found.treated.means.pass_rate >= max(found.baseline.means.pass_rate, PASS_MARK)


def _scores(found: Contrast) -> Scores:
    treated, baseline = found.treated.means, found.baseline.means
    process = min(1.0, treated.tool_calls / max(1.0, baseline.tool_calls)) if baseline.tool_calls else 1.0
    if baseline.pass_rate:
        ratio = (
            treated.pass_rate
            / baseline.pass_rate
            * (baseline.total_tokens or 1)
            / (treated.total_tokens or 1)
        )
        efficiency = min(1.0, 2 * ratio / (1 + ratio))
    else:
        efficiency = 1.0 if treated.pass_rate else 0.5
    parts = (treated.pass_rate, process, treated.pass_rate, efficiency)
    return Scores(*parts, overall=fmean(parts))


def _assertion_rows(case: CasePair) -> list[AssertionRow]:
    treated, baseline = _by_assertion(case.treated_trials), _by_assertion(case.baseline_trials)
    return [
        AssertionRow(
            case.case_id,
            text,
            fmean(result.passed for result in results),
            fmean(result.passed for result in baseline[text]),
            min(results, key=lambda result: result.passed).evidence,
            any(result.uncertain for result in (*results, *baseline[text])),
        )
        for text, results in treated.items()
    ]


def _by_assertion(trials: Sequence[Trial]) -> dict[str, list[AssertionResult]]:
    results = defaultdict(list)
    for trial in scored(trials):
        for result in trial.assertions:
            results[result.text].append(result)
    return results
