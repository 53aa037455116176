"""From episodes to a result. The task is the unit of every interval."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from statistics import fmean

from skill_eval.agents.prices import mean_price
from skill_eval.core.statistics import Estimate, mean_rate, paired_difference, proportion
from skill_eval.errors import SkillEvalError
from skill_eval.evals.bench.published import PASS_RATES, published_name
from skill_eval.evals.bench.record import DIMENSIONS, Condition, Episode, Record, told_apart
from skill_eval.evals.bench.result import (
    BenchResult,
    Comparison,
    LabelShift,
    PublishedRate,
    Splits,
    Standing,
)
from skill_eval.evals.pairing import contrast, means_of, pair_cases

WITH_SKILL, WITHOUT_SKILL = "with_skill", "without_skill"
_TIERS = ("easy", "medium", "hard", "very_hard", "extreme")


def measure(record: Record, min_lift: float | None = None, notes: Sequence[str] = ()) -> BenchResult:
    names = told_apart(record.skills)
    standings = [
        _standing(record, each, names[each.skill] if each.skill else None) for each in record.conditions
    ]
    baselines = {each.condition.model: each for each in standings if not each.condition.skill}
    treated = [each for each in standings if each.condition.skill and record.setup.solver != "oracle"]
    comparisons = [
        _comparison(record, each, baselines[each.condition.model])
        for each in treated
        if each.condition.model in baselines
    ]
    if min_lift is not None and (not treated or len(comparisons) < len(treated)):
        raise SkillEvalError("--min-lift needs each model to have run both with a skill and without.")
    return BenchResult(record, standings, comparisons, _published(record), min_lift, notes)


def _standing(record: Record, condition: Condition, skill_name: str | None) -> Standing:
    runs, tasks = record.setup.runs, _scored_by_task(condition)
    scored = [episode for episodes in tasks.values() for episode in episodes]
    by_task = {name: (sum(each.score == 1 for each in group), len(group)) for name, group in tasks.items()}
    rates = {name: passed / total for name, (passed, total) in by_task.items()}
    whole = [passed == runs for passed, total in by_task.values() if total == runs]
    strict = [
        fmean(bool(each.strict) for each in group) for group in tasks.values() if group[0].strict is not None
    ]
    price = mean_price([episode.run for episode in condition.episodes])  # an error is paid for too
    tokens = [means.total_tokens for means in map(means_of, tasks.values()) if means and means.total_tokens]
    return Standing(
        condition,
        skill_name,
        planned=runs * len(record.tasks),
        scored=len(scored),
        passed=sum(passed for passed, _ in by_task.values()),
        errored=[episode for episode in condition.episodes if episode.score is None],
        by_task=by_task,
        pass_rate=mean_rate(list(rates.values())),
        strict_rate=mean_rate(strict),
        all_pass=proportion(sum(whole), len(whole)),
        splits=_split(record, rates, mean_rate),
        labels=dict(_labels(scored).most_common()),
        loaded=sum(bool(episode.run.activated) for episode in scored),
        overloaded=sum(episode.overloaded for episode in scored),
        mean_tokens=fmean(tokens) if tokens else None,
        cost=price.total_cost * len(condition.episodes),
        priced_as=price.model,
    )


def _comparison(record: Record, treated: Standing, baseline: Standing) -> Comparison:
    sides = {WITH_SKILL: treated, WITHOUT_SKILL: baseline}
    trials = [
        replace(each, condition=name) for name, side in sides.items() for each in side.condition.episodes
    ]
    rows = pair_cases(trials, WITH_SKILL, WITHOUT_SKILL)
    differences = {row.case_id: row.difference for row in rows if row.difference is not None}
    offered, plain = _scored_by_task(treated.condition), _scored_by_task(baseline.condition)
    shifts = _label_shifts([(offered[task], plain[task]) for task in differences])
    return Comparison(
        treated, baseline, contrast(rows), _split(record, differences, paired_difference), shifts
    )


def _label_shifts(pairs: Sequence[tuple[list[Episode], list[Episode]]]) -> list[LabelShift]:
    def share(episodes: list[Episode], label: str) -> float:
        return fmean(episode.label == label for episode in episodes)

    with_skill = _labels(episode for offered, _ in pairs for episode in offered)
    without = _labels(episode for _, plain in pairs for episode in plain)
    shifts = [
        LabelShift(
            label,
            without[label],
            with_skill[label],
            paired_difference([share(offered, label) - share(plain, label) for offered, plain in pairs]),
        )
        for label in with_skill + without
    ]
    return sorted(shifts, key=lambda shift: (round(shift.change.value, 9), shift.label))


def _labels(episodes: Iterable[Episode]) -> Counter[str]:
    return Counter(episode.label for episode in episodes if episode.label)


def _scored_by_task(condition: Condition) -> dict[str, list[Episode]]:
    tasks = defaultdict(list)
    for episode in condition.episodes:
        if episode.score is not None:
            tasks[episode.case_id].append(episode)
    return dict(tasks)


def _split(
    record: Record, by_task: Mapping[str, float], estimate: Callable[[list[float]], Estimate | None]
) -> Splits:
    splits = {}
    for dimension in DIMENSIONS:
        groups = defaultdict(list)
        for task, value in by_task.items():
            groups[record.tasks[task][dimension]].append(value)
        ordered = sorted(
            groups, key=lambda name: (_TIERS.index(name) if name in _TIERS else len(_TIERS), name)
        )
        splits[dimension] = {name: found for name in ordered if (found := estimate(groups[name]))}
    return splits


def _published(record: Record) -> list[PublishedRate]:
    if record.setup.unlike_published:
        return []
    models = list(dict.fromkeys(each.model for each in record.conditions))
    return [
        PublishedRate(name, rate, [model for model in models if published_name(model) == name])
        for name, rate in PASS_RATES.items()
    ]
