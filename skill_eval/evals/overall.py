"""The 40/40/20 grade: the result of `report`."""

from __future__ import annotations

from dataclasses import dataclass

from skill_eval.evals.activation import TriggerResult
from skill_eval.evals.bench.result import BenchResult
from skill_eval.evals.lift import FunctionalResult
from skill_eval.schemas import AuditReport, Verdict, calculate_grade

WEIGHTS = {"audit": 0.4, "functional": 0.4, "trigger": 0.2}


@dataclass(frozen=True)
class Absent:
    """A part with no input file. It drops out of the grade."""

    reason: str


@dataclass(frozen=True)
class NotRun:
    """A part that was asked for and could not run. There is then no grade."""

    error: str


Part = AuditReport | FunctionalResult | TriggerResult | Absent | NotRun


@dataclass(frozen=True)
class Section:
    name: str
    result: Part

    @property
    def complete(self) -> bool:
        if isinstance(self.result, (FunctionalResult, TriggerResult)):
            return self.result.info.complete
        return not isinstance(self.result, NotRun)

    @property
    def score(self) -> float | None:
        result = self.result
        if isinstance(result, AuditReport):
            return result.score / 100
        if isinstance(result, FunctionalResult) and result.scores and self.complete:
            return result.scores.overall
        return result.pass_rate if isinstance(result, TriggerResult) and self.complete else None

    @property
    def grade(self) -> str | None:
        return _grade(self.score)

    @property
    def failed(self) -> bool:
        return not isinstance(self.result, (Absent, NotRun)) and self.complete and not self.result.passed


@dataclass(frozen=True)
class OverallResult:
    skill_name: str
    skill_path: str
    timestamp: str
    sections: list[Section]  # without those that a flag skipped
    bench: BenchResult | None = None  # shown beside the grade, and no part of it

    @property
    def complete(self) -> bool:
        return all(section.complete for section in self.sections)

    @property
    def failed(self) -> bool:
        return any(section.failed for section in self.sections)

    @property
    def passed(self) -> bool:
        return self.complete and not self.failed

    @property
    def score(self) -> float | None:
        scores = {section.name: section.score for section in self.sections}
        return compute_weighted_score(*map(scores.get, WEIGHTS)) if self.complete else None

    @property
    def grade(self) -> str | None:
        return "F" if self.harmful and self.complete else _grade(self.score)

    @property
    def harmful(self) -> bool:
        """However well it works."""
        parts = [section.result for section in self.sections]
        return any(isinstance(part, AuditReport) and part.verdict is Verdict.HARMFUL for part in parts)


def compute_weighted_score(
    audit_score: float | None, functional_score: float | None, trigger_score: float | None
) -> float:
    """Each score is from 0 to 1. One that is None drops out, and the other weights grow in proportion."""
    scores = zip((audit_score, functional_score, trigger_score), WEIGHTS.values(), strict=True)
    present = [(score, weight) for score, weight in scores if score is not None]
    total_weight = sum(weight for _, weight in present)
    return round(sum(score * weight for score, weight in present) / total_weight, 12) if present else 0.0


def _grade(score: float | None) -> str | None:
    """Of the score as it is printed, so that 0.9 is never a B."""
    return None if score is None else calculate_grade(round(score * 10_000) // 100)
