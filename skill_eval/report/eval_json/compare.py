"""The JSON of `compare`."""

from __future__ import annotations

from skill_eval.eval_schemas import CompareReport
from skill_eval.evals.comparison import CompareResult
from skill_eval.evals.pairing import Arm, Means
from skill_eval.report.eval_json.common import Document, estimate, mean, rate, run_keys


def compare_document(result: CompareResult) -> Document:
    found = result.contrast
    cases = [
        {
            "eval_id": case.case_id,
            "skill_a": _case(case.treated),
            "skill_b": _case(case.baseline),
            "delta_pass_rate": rate(case.difference),
        }
        for case in result.cases
    ]
    summary = {
        "skill_a": _arm(found.treated if found else None),
        "skill_b": _arm(found.baseline if found else None),
        "token_efficiency_ratio": rate(result.token_efficiency_ratio),
        "difference": estimate(found.lift if found else None),
        "token_ratio": estimate(found.token_ratio if found else None),
        "estimated_total_cost": round(result.total_cost, 4),
    }
    (name_a, name_b), (path_a, path_b) = result.names, result.paths
    report = CompareReport(
        name_a, path_a, name_b, path_b, len(cases), result.runs, cases, summary, result.winner
    )
    added = {
        "decided_by": result.decision.by if result.decision else None,
        "leader": result.leader,
        "verdict": result.verdict,
        "metadata": {"timestamp": result.info.timestamp},
    }
    return report.to_dict() | added | run_keys(result.info)


def _case(means: Means | None) -> Document:
    return {
        "mean_pass_rate": rate(means.pass_rate if means else None),
        "mean_total_tokens": mean(means.total_tokens if means else None),
        "mean_tool_calls": mean(means.tool_calls if means else None),
        "mean_assertions_passed": mean(means.assertions_passed if means else None),
    }


def _arm(arm: Arm | None) -> Document:
    return {
        "mean_pass_rate": rate(arm.means.pass_rate if arm else None),
        "mean_total_tokens": mean(arm.means.total_tokens if arm else None),
        "total_assertions_passed": mean(arm.assertions_passed if arm else None),
        "tokens_per_passing_assertion": mean(arm.tokens_per_passing_assertion if arm else None),
        "tokens_per_pass": mean(arm.means.tokens_per_pass if arm else None),
        "pass_rate": estimate(arm.pass_rate if arm else None),
    }
