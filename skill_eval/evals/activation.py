"""Whether an agent picks a skill up when it should: the result of `trigger`."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean

from skill_eval.agents.prices import Price, mean_price, price_of
from skill_eval.core.statistics import Estimate, mean_rate, proportion
from skill_eval.evals.pairing import Means, means_of, scored
from skill_eval.evals.study import RunInfo, Study
from skill_eval.evals.trial import Trial

TRIGGER_MARK = 0.5


@dataclass(frozen=True)
class QueryRow:
    query: str
    should_trigger: bool
    trials: list[Trial]
    run_count: int  # scored trials
    trigger_count: int
    read_count: int  # trials that read SKILL.md as a file and did not load the skill
    out_of_time: int
    taken_by: dict[str, int]  # the skill that was loaded first -> trials
    means: Means | None

    @property
    def error_count(self) -> int:
        return len(self.trials) - self.run_count

    @property
    def trigger_rate(self) -> float | None:
        return self.trigger_count / self.run_count if self.run_count else None

    @property
    def passed(self) -> bool:
        """A trial that ran out of time counts against the query, whichever answer was expected."""
        if self.should_trigger:
            return self.run_count > 0 and self.trigger_count >= TRIGGER_MARK * self.run_count
        return self.trigger_count + self.out_of_time < TRIGGER_MARK * self.run_count


@dataclass(frozen=True)
class TriggerResult:
    skill_name: str
    skill_path: str
    rivals: list[str]
    runs: int
    queries: list[QueryRow]
    passed_count: int
    failed_count: int  # a query with no scored trial is in neither count
    pass_rate: float | None
    positives_passed: float | None  # None if there are such queries and none was scored
    negatives_passed: float | None
    precision: Estimate | None
    recall: Estimate | None
    means: Means | None
    price: Price  # of the mean trial
    total_cost: float
    info: RunInfo
    passed: bool

    @property
    def failing_trials(self) -> list[Trial]:
        """Those that kept the run from passing: errors first, then the trials of failed queries."""
        return [
            *self.info.errored,
            *(trial for row in self.queries if not row.passed for trial in row.trials),
        ]


def measure_activation(study: Study, trials: Sequence[Trial], info: RunInfo) -> TriggerResult:
    skill, by_query = study.skills[0], defaultdict(list)
    for trial in trials:
        by_query[trial.case_id].append(trial)
    expected = {spec.case.id: bool(spec.should_trigger) for spec in study.specs}
    installed = [each.copy.name for each in study.skills]
    rows = [_row(query, wanted, by_query[query], installed) for query, wanted in expected.items()]
    measured = [row for row in rows if row.run_count]
    wanted = [row.trigger_rate or 0.0 for row in measured if row.should_trigger]
    unwanted = [row.trigger_rate or 0.0 for row in measured if not row.should_trigger]
    passed_count = sum(row.passed for row in measured)
    return TriggerResult(
        skill_name=skill.name,
        skill_path=str(skill.source),
        rivals=installed[1:],
        runs=study.runs,
        queries=rows,
        passed_count=passed_count,
        failed_count=len(measured) - passed_count,
        pass_rate=passed_count / len(measured) if measured else None,
        positives_passed=_share_passed([row for row in rows if row.should_trigger]),
        negatives_passed=_share_passed([row for row in rows if not row.should_trigger]),
        precision=proportion(sum(wanted), sum(wanted) + sum(unwanted)),
        recall=mean_rate(wanted),
        means=means_of(trials),
        price=mean_price([trial.run for trial in scored(trials)]),
        total_cost=sum(price_of(trial.run).total_cost for trial in trials),
        info=info,
        passed=info.complete and passed_count == len(rows),
    )


def _row(query: str, should_trigger: bool, trials: list[Trial], installed: Sequence[str]) -> QueryRow:
    name, kept = installed[0], scored(trials)
    others = [trial for trial in kept if name not in trial.run.activated]
    # A skill of the agent's own is named only if none of the installed ones was loaded.
    takers = [
        min(trial.run.activated, key=lambda loaded: loaded not in installed)
        for trial in kept
        if trial.run.activated
    ]
    return QueryRow(
        query,
        should_trigger,
        trials,
        run_count=len(kept),
        trigger_count=len(kept) - len(others),
        read_count=sum(name in trial.run.read_directly for trial in others),
        out_of_time=sum(trial.out_of_time for trial in others),
        taken_by=dict(Counter(takers).most_common()),
        means=means_of(trials),
    )


def _share_passed(rows: Sequence[QueryRow]) -> float | None:
    measured = [row.passed for row in rows if row.run_count]
    if measured:
        return fmean(measured)
    return None if rows else 1.0
