"""report.json."""

from __future__ import annotations

from skill_eval.evals.lift import FunctionalResult
from skill_eval.evals.overall import Absent, NotRun, OverallResult, Section
from skill_eval.report.eval_json.bench import bench_document
from skill_eval.report.eval_json.common import Document, estimate, rate, run_keys
from skill_eval.report.eval_json.functional import run_summary, scores
from skill_eval.schemas import AuditReport


def overall_document(result: OverallResult) -> Document:
    return {
        "skill_name": result.skill_name,
        "skill_path": result.skill_path,
        "timestamp": result.timestamp,
        "overall_score": rate(result.score),
        "overall_grade": result.grade,
        "passed": result.passed,
        "complete": result.complete,
        "sections": {section.name: _section(section) for section in result.sections},
        **({"bench": bench_document(result.bench)} if result.bench else {}),
    }


def _section(section: Section) -> Document:
    part = section.result
    if isinstance(part, Absent):
        return {"skipped": True, "reason": part.reason}
    if isinstance(part, NotRun):
        return {"error": part.error}
    verdict = {"grade": section.grade, "passed": part.passed}
    if isinstance(part, AuditReport):
        counts = {"critical": part.critical_count, "warning": part.warning_count, "info": part.info_count}
        return {"score": part.score, **verdict, "normalized": rate(section.score), **counts}
    if isinstance(part, FunctionalResult):
        summary = run_summary(part)
        kept: Document = {
            key: summary[key] for key in ("lift", "cost_efficiency", "estimated_cost") if key in summary
        }
        return {
            "overall": rate(section.score),
            **verdict,
            "scores": scores(part.scores),
            **kept,
            **run_keys(part.info),
        }
    return {
        "pass_rate": rate(section.score),
        **verdict,
        "total_queries": len(part.queries),
        "precision": estimate(part.precision),
        "recall": estimate(part.recall),
        **run_keys(part.info),
    }
