"""trigger_report.json."""

from __future__ import annotations

from skill_eval.eval_schemas import TriggerQueryResult, TriggerReport
from skill_eval.evals.activation import QueryRow, TriggerResult
from skill_eval.report.eval_json.common import Document, cost_totals, estimate, mean, price, rate, run_keys


def trigger_document(result: TriggerResult) -> Document:
    runs = result.info.planned - result.info.not_run
    summary = {
        "total_queries": len(result.queries),
        "passed": result.passed_count,
        "failed": result.failed_count,
        "trigger_precision": rate(result.positives_passed),
        "no_trigger_precision": rate(result.negatives_passed),
        "precision": estimate(result.precision),
        "recall": estimate(result.recall),
        "mean_total_tokens_per_run": mean(result.means.total_tokens if result.means else None),
        "estimated_cost": {
            "per_run": price(result.price),
            **cost_totals(runs, result.total_cost, result.price),
        },
    }
    rows = [_query(row) for row in result.queries]
    report = TriggerReport(result.skill_name, result.skill_path, rows, summary, result.passed)
    added = {"metadata": {"timestamp": result.info.timestamp}, "rivals": result.rivals}
    return report.to_dict() | added | run_keys(result.info)


def _query(row: QueryRow) -> Document:
    result = TriggerQueryResult(
        row.query,
        row.should_trigger,
        row.trigger_count,
        row.run_count,
        rate(row.trigger_rate),
        row.passed,
        mean(row.means.input_tokens if row.means else None),
        mean(row.means.output_tokens if row.means else None),
        mean(row.means.total_tokens if row.means else None),
    )
    return result.to_dict() | {
        "error_count": row.error_count,
        "read_count": row.read_count,
        "out_of_time_count": row.out_of_time,
        "taken_by": row.taken_by,
    }
