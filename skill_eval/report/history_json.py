"""`regression` and `lifecycle` as JSON."""

from __future__ import annotations

import json
from dataclasses import asdict, dataclass, field
from typing import Any

from skill_eval.core import storage
from skill_eval.history.results import (
    CapabilityChange,
    LifecycleReport,
    RegressionReport,
    ResultChange,
    SkillChange,
)

FORMAT_VERSION = 1

Document = dict[str, Any]


@dataclass
class RegressionResult:
    """The keys that the replaced tool printed. A score is None for a side that has none."""

    passed: bool
    current_score: int | None
    baseline_score: int | None
    current_grade: str | None
    baseline_grade: str | None
    regressions: list[Document] = field(default_factory=list)
    improvements: list[Document] = field(default_factory=list)
    unchanged: int = 0
    message: str = ""

    def to_dict(self) -> Document:
        return asdict(self)

    def to_json(self, indent: int | None = 2) -> str:
        return json.dumps(self.to_dict(), indent=indent)


def regression_document(report: RegressionReport) -> Document:
    skills = [_skill(change) for change in report.skills]
    if not report.is_batch:
        return skills[0]
    batch = {"passed": report.passed, "path": report.path, "against": report.against, "skills": skills}
    return batch | {storage.VERSION_KEY: FORMAT_VERSION}


def lifecycle_document(report: LifecycleReport) -> Document:
    document: Document = {"status": report.status, "fingerprint": report.fingerprint}
    if report.status == "changed":
        document = {
            "status": report.status,
            "added": report.added,
            "modified": report.modified,
            "deleted": report.deleted,
            "current_fingerprint": report.fingerprint,
            "baseline_fingerprint": report.baseline_fingerprint,
        }
    return document | {
        "passed": report.passed,
        "skill_name": report.skill_name,
        "skill_path": report.skill_path,
        "baseline": report.baseline,
        "capabilities": _capabilities(report.capabilities),
        "regression": _skill(report.regression) if report.regression else None,
        "failures": report.failures,
        "notes": report.notes,
        storage.VERSION_KEY: FORMAT_VERSION,
    }


def _skill(change: SkillChange) -> Document:
    result = RegressionResult(
        change.passed,
        change.current.score if change.current else None,
        change.baseline_score,
        change.current.grade if change.current else None,
        change.baseline_grade,
        [finding.to_dict() for finding in change.regressions],
        [finding.to_dict() for finding in change.improvements],
        change.unchanged,
        change.message,
    )
    return result.to_dict() | {
        "skill_name": change.skill_name,
        "skill_path": change.skill_path,
        "status": change.status,
        "baseline": change.baseline,
        "moved_from": change.moved_from,
        "newly_detected": [finding.to_dict() for finding in change.newly_detected],
        "no_longer_detected": [finding.to_dict() for finding in change.no_longer_detected],
        "new_suppressions": [entry.to_dict() for entry in change.new_suppressions],
        "new_gaps": [entry._asdict() for entry in change.new_gaps],
        "capabilities": _capabilities(change.capabilities),
        "results": [_result(entry) for entry in change.results],
        "failures": change.failures,
        "notes": change.notes,
        "error": change.error,
        storage.VERSION_KEY: FORMAT_VERSION,
    }


def _capabilities(change: CapabilityChange | None) -> Document | None:
    return None if change is None else change._asdict()


def _result(change: ResultChange) -> Document:
    from skill_eval.report.eval_json.common import estimate, rate

    return change._asdict() | {
        "before": rate(change.before),
        "after": rate(change.after),
        "difference": estimate(change.difference),
        "worse": [
            {"case": case, "before": rate(before), "after": rate(after)}
            for case, before, after in change.worse
        ],
    }
