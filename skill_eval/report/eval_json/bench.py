"""bench.json. `benchmarking.stored` reads back its setup, tasks and episodes."""

from __future__ import annotations

from dataclasses import asdict

from skill_eval.evals.bench.published import SOURCE
from skill_eval.evals.bench.record import Episode
from skill_eval.evals.bench.result import BenchResult, Comparison, Splits, Standing
from skill_eval.report.eval_json.common import Document, estimate, mean, rate


def bench_document(result: BenchResult) -> Document:
    record = result.record
    reference = {"source": SOURCE, "rates": [asdict(each) for each in result.published]}
    return {
        "timestamp": record.timestamp,
        "complete": result.complete,
        "passed": result.passed,
        "min_lift_points": result.min_lift,
        "setup": asdict(record.setup),
        "comparisons": [_comparison(each, result.min_lift) for each in result.comparisons],
        "published": reference if result.published else None,
        "notes": list(result.notes),
        "logs": list(record.logs),
        "tasks": [{"name": name, **labels} for name, labels in record.tasks.items()],
        "conditions": [_standing(each) for each in result.standings],
    }


def _comparison(comparison: Comparison, min_lift: float | None) -> Document:
    found, treated = comparison.contrast, comparison.treated
    kind = found.cost_class if found else None
    return {
        **_identity(treated),
        "verdict": comparison.verdict,
        "reaches_min_lift": None if min_lift is None else comparison.reaches(min_lift),
        "lift": estimate(found.lift if found else None),
        "with_skill": estimate(found.treated.pass_rate if found else None),
        "without_skill": estimate(found.baseline.pass_rate if found else None),
        "activation": {"loaded": treated.loaded, "episodes": treated.scored},
        "lift_by": _splits(comparison.splits),
        "failure_labels": [
            {
                "label": shift.label,
                "without_skill": shift.without,
                "with_skill": shift.with_skill,
                "effect": shift.effect,
                "change": estimate(shift.change),
            }
            for shift in comparison.label_shifts
        ],
        "token_ratio": estimate(found.token_ratio if found else None),
        "cost_efficiency": kind
        and asdict(kind)
        | {"quality_delta": rate(kind.quality_delta), "cost_delta_pct": mean(kind.cost_delta_pct)},
    }


def _standing(standing: Standing) -> Document:
    return {
        **_identity(standing),
        "planned": standing.planned,
        "scored": standing.scored,
        "passes": standing.passed,
        "errored": len(standing.errored),
        "not_run": standing.not_run,
        "host_overloaded": standing.overloaded,
        "pass_rate": estimate(standing.pass_rate),
        "strict_pass_rate": estimate(standing.strict_rate),
        "all_runs_pass": estimate(standing.all_pass),
        "pass_rate_by": _splits(standing.splits),
        "failure_labels": dict(standing.labels),
        "mean_total_tokens": mean(standing.mean_tokens),
        "estimated_cost": {
            "total_cost": round(standing.cost, 6),
            "model": standing.priced_as,
            "currency": "USD",
        },
        "episodes": [_episode(episode) for episode in standing.condition.episodes],
    }


def _identity(standing: Standing) -> Document:
    skill = standing.condition.skill
    return {"model": standing.condition.model, "skill": skill and asdict(skill)}


def _splits(splits: Splits) -> Document:
    return {
        name: {value: estimate(found) for value, found in split.items()} for name, split in splits.items()
    }


def _episode(episode: Episode) -> Document:
    return {
        "task": episode.case_id,
        "run_index": episode.repeat,
        "outcome": episode.outcome.value,
        "error": episode.error or None,
        "failure_label": episode.label,
        "strict": episode.strict,
        "skills_loaded": episode.run.activated,
        "host_overloaded": episode.overloaded,
        "tokens": asdict(episode.run.usage),
        "cost": episode.run.cost_usd,
    }
