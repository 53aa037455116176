"""benchmark.json."""

from __future__ import annotations

from dataclasses import asdict, fields

from skill_eval.agents.prices import Price
from skill_eval.core.secret_shapes import mask_secrets
from skill_eval.eval_schemas import BenchmarkReport, GradingResult, RunPairResult
from skill_eval.evals.lift import FunctionalResult, Scores
from skill_eval.evals.pairing import Arm, CasePair, Contrast
from skill_eval.evals.trial import Trial
from skill_eval.report.eval_json.common import Document, cost_totals, estimate, mean, price, rate, run_keys

_RAW_OUTPUT = 2000


def functional_document(result: FunctionalResult) -> Document:
    report = BenchmarkReport(
        result.skill_name,
        result.skill_path,
        len(result.cases),
        result.runs,
        {"timestamp": result.info.timestamp},
        [_run_pair(case, repeat) for case in result.cases for repeat in range(result.runs)],
        run_summary(result),
        scores(result.scores),
        result.passed,
    )
    assertions = [
        {
            "eval_id": row.case_id,
            "text": row.text,
            "with_skill": rate(row.with_skill),
            "without_skill": rate(row.without_skill),
            "passes_without_skill": row.passes_without_skill,
        }
        for row in result.assertions
    ]
    cases = [
        {
            "eval_id": case.case_id,
            "with_skill": rate(case.treated.pass_rate if case.treated else None),
            "without_skill": rate(case.baseline.pass_rate if case.baseline else None),
            "delta_pass_rate": rate(case.difference),
        }
        for case in result.cases
    ]
    activation = {
        "loaded": result.loaded,
        "read_directly": result.read_directly,
        "runs": result.scored_with_skill,
    }
    added = {
        "per_eval": cases,
        "assertions": assertions,
        "activation": activation,
        "tools": asdict(result.tools),
    }
    return report.to_dict() | added | run_keys(result.info)


def scores(found: Scores | None) -> Document:
    return {field.name: rate(getattr(found, field.name, None)) for field in fields(Scores)}


def run_summary(result: FunctionalResult) -> Document:
    found = result.contrast
    treated, baseline = (found.treated.price, found.baseline.price) if found else (Price(), Price())
    summary: Document = {
        "with_skill": _arm(found.treated if found else None),
        "without_skill": _arm(found.baseline if found else None),
        "delta": _delta(found),
        "lift": estimate(found.lift if found else None),
        "token_ratio": estimate(found.token_ratio if found else None),
    }
    if found and found.cost_class:
        summary["cost_efficiency"] = asdict(found.cost_class) | {
            "quality_delta": rate(found.cost_class.quality_delta),
            "cost_delta_pct": mean(found.cost_class.cost_delta_pct),
        }
    summary["estimated_cost"] = {
        "with_skill_per_run": price(treated),
        "without_skill_per_run": price(baseline),
        "per_eval_pair": round(treated.total_cost + baseline.total_cost, 6),
        **cost_totals(len(result.cases) * result.runs, result.total_cost, treated),
    }
    return summary


def _arm(arm: Arm | None) -> Document:
    return {
        "mean_pass_rate": rate(arm.means.pass_rate if arm else None),
        "stddev_pass_rate": rate(arm.stddev_pass_rate if arm else None),
        "mean_tokens": mean(arm.means.output_tokens if arm else None),
        "mean_input_tokens": mean(arm.means.input_tokens if arm else None),
        "mean_output_tokens": mean(arm.means.output_tokens if arm else None),
        "mean_total_tokens": mean(arm.means.total_tokens if arm else None),
        "mean_tool_calls": mean(arm.means.tool_calls if arm else None),
        "pass_rate": estimate(arm.pass_rate if arm else None),
    }


def _delta(found: Contrast | None) -> Document:
    change = found.change if found else None
    return {
        "pass_rate": rate(change.pass_rate if change else None),
        "tokens": mean(change.output_tokens if change else None),
        "total_tokens": mean(change.total_tokens if change else None),
        "input_tokens": mean(change.input_tokens if change else None),
        "tool_calls": mean(change.tool_calls if change else None),
    }


def _run_pair(case: CasePair, repeat: int) -> Document:
    treated, baseline, difference = case.repeat(repeat)
    gradings = _grading(treated, "With skill"), _grading(baseline, "Without skill")
    return RunPairResult(case.case_id, repeat, *gradings, rate(difference)).to_dict()


def _grading(trial: Trial | None, side: str) -> Document | None:
    if trial is None:
        return None
    summary = f"errored: {trial.error}" if trial.score is None else f"{trial.score:.0%} assertions passed"
    grading = GradingResult(
        trial.case_id,
        trial.repeat,
        [result.to_dict() for result in trial.assertions],
        rate(trial.score),
        f"{side}: {summary}",
        {"tool_calls": len(trial.run.tool_calls), "token_counts": asdict(trial.run.usage)},
        {"elapsed_seconds": round(trial.run.elapsed_seconds, 3)},
        mask_secrets(trial.run.text)[:_RAW_OUTPUT],
    )
    return grading.to_dict() | {
        "outcome": trial.outcome.value,
        "error": trial.error or None,
        "out_of_time": trial.out_of_time,
        "attempts": trial.attempts,
        "skills_loaded": trial.run.activated,
        "files_written": [name for name, file in trial.files.items() if file.written],
    }
