"""Two conditions compared case by case. Works on any `Trial`s, wherever they were run."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, fields
from itertools import compress
from statistics import fmean, stdev

from skill_eval.agents.prices import Price, mean_price
from skill_eval.core.statistics import Estimate, mean_rate, paired_difference, paired_ratio
from skill_eval.evals.cost import classify_cost_efficiency
from skill_eval.evals.trial import Trial

# Means of thirds and fifths that are equal on paper can differ in their last bit.
_PLACES = 12


@dataclass(frozen=True)
class Means:
    """Means over the scored repeats of a case, or over such means."""

    pass_rate: float
    assertions_passed: float
    input_tokens: float
    output_tokens: float
    total_tokens: float  # cached tokens included
    tool_calls: float

    @property
    def tokens_per_pass(self) -> float | None:
        return self.total_tokens / self.pass_rate if self.pass_rate else None


@dataclass(frozen=True)
class CasePair:
    """`treated` or `baseline` is None if no trial of that side was scored."""

    case_id: str
    treated_trials: list[Trial]
    baseline_trials: list[Trial]
    treated: Means | None
    baseline: Means | None
    difference: float | None

    def repeat(self, number: int) -> tuple[Trial | None, Trial | None, float | None]:
        """The trial of each side with that run number, and the difference of their scores."""
        first, second = (
            next((trial for trial in trials if trial.repeat == number), None)
            for trials in (self.treated_trials, self.baseline_trials)
        )
        if first and second and first.score is not None and second.score is not None:
            return first, second, first.score - second.score
        return first, second, None


@dataclass(frozen=True)
class Arm:
    means: Means
    pass_rate: Estimate
    stddev_pass_rate: float  # over trials
    price: Price  # of the mean trial
    trials: list[Trial]  # the scored ones, of the paired cases

    @property
    def assertions_passed(self) -> float:
        """Summed over cases."""
        return self.means.assertions_passed * self.pass_rate.cases

    @property
    def tokens_per_passing_assertion(self) -> float | None:
        return self.means.total_tokens / self.assertions_passed if self.assertions_passed else None


@dataclass(frozen=True)
class CostClass:
    quality_delta: float
    cost_delta_pct: float
    classification: str
    emoji: str
    description: str


@dataclass(frozen=True)
class Contrast:
    """Over the cases that were scored on both sides, each with the same weight."""

    treated: Arm
    baseline: Arm
    lift: Estimate  # treated minus baseline
    token_pairs: list[tuple[float, float]]
    token_ratio: Estimate | None  # treated over baseline
    cost_class: CostClass | None

    @property
    def change(self) -> Means:
        """Treated minus baseline."""
        pairs = zip(vars(self.treated.means).values(), vars(self.baseline.means).values(), strict=True)
        return Means(*(first - second for first, second in pairs))


def pair_cases(
    trials: Iterable[Trial], treated: str, baseline: str, case_ids: Iterable[str] = ()
) -> list[CasePair]:
    """One row per case for the conditions `treated` and `baseline`. `case_ids` get a row in any event."""
    by_case: dict[str, dict[str, list[Trial]]] = {case_id: defaultdict(list) for case_id in case_ids}
    for trial in trials:
        by_case.setdefault(trial.case_id, defaultdict(list))[trial.condition].append(trial)
    rows = []
    for case_id, sides in by_case.items():
        first, second = means_of(sides[treated]), means_of(sides[baseline])
        difference = round(first.pass_rate - second.pass_rate, _PLACES) if first and second else None
        rows.append(CasePair(case_id, sides[treated], sides[baseline], first, second, difference))
    return rows


def contrast(rows: Sequence[CasePair]) -> Contrast | None:
    """None if no case was scored on both sides."""
    paired = [(row, row.treated, row.baseline) for row in rows if row.treated and row.baseline]
    if not paired:
        return None
    metered = [bool(first.total_tokens and second.total_tokens) for _, first, second in paired]
    treated = _arm([(means, row.treated_trials) for row, means, _ in paired], metered)
    baseline = _arm([(means, row.baseline_trials) for row, _, means in paired], metered)
    lift = paired_difference([first.pass_rate - second.pass_rate for _, first, second in paired])
    tokens = [(first.total_tokens, second.total_tokens) for _, first, second in paired]
    cost_class = _cost_class(treated.means, baseline.means)
    return Contrast(treated, baseline, lift, tokens, paired_ratio(tokens), cost_class)


def scored(trials: Iterable[Trial]) -> list[Trial]:
    return [trial for trial in trials if trial.score is not None]


def means_of(trials: Iterable[Trial]) -> Means | None:
    kept = scored(trials)

    # Some agents report no tokens for a trial that runs out of time, which does not make it free.
    metered = [trial for trial in kept if trial.run.usage.total] or kept

    def mean(value: Callable[[Trial], float], over: Sequence[Trial] = kept) -> float:
        return fmean(map(value, over))

    if not kept:
        return None
    return Means(
        mean(lambda trial: trial.score or 0.0),
        mean(lambda trial: sum(result.passed for result in trial.assertions)),
        mean(lambda trial: trial.run.usage.input_tokens, metered),
        mean(lambda trial: trial.run.usage.output_tokens, metered),
        mean(lambda trial: trial.run.usage.total, metered),
        mean(lambda trial: len(trial.run.tool_calls)),
    )


def _arm(cases: Sequence[tuple[Means, list[Trial]]], metered: Sequence[bool]) -> Arm:
    """Tokens are averaged over the `metered` cases, where both sides reported some, if there are any."""

    def mean(name: str) -> float:
        column = [getattr(means, name) for means, _ in cases]
        counted = list(compress(column, metered)) if name.endswith("_tokens") else []
        return round(fmean(counted or column), _PLACES)

    means = Means(*(mean(field.name) for field in fields(Means)))
    trials = scored(trial for _, trials in cases for trial in trials)
    rate = mean_rate([means.pass_rate for means, _ in cases])
    assert rate is not None
    spread = stdev(trial.score or 0.0 for trial in trials) if len(trials) > 1 else 0.0
    return Arm(means, rate, spread, mean_price([trial.run for trial in trials]), trials)


def _cost_class(treated: Means, baseline: Means) -> CostClass | None:
    if not baseline.total_tokens:
        return None
    quality = round(treated.pass_rate - baseline.pass_rate, _PLACES - 1)
    cost = 100 * (treated.total_tokens - baseline.total_tokens) / baseline.total_tokens
    return CostClass(quality, cost, **classify_cost_efficiency(quality, cost))
