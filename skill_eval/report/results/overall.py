"""A skill's grade, and the parts that it is made of. Its JSON is report.json."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from skill_eval.evals import overall
from skill_eval.evals.activation import TriggerResult
from skill_eval.evals.lift import FunctionalResult
from skill_eval.evals.overall import WEIGHTS, Absent, NotRun, OverallResult
from skill_eval.report.model import (
    Badge,
    Block,
    Check,
    Description,
    Document,
    Figure,
    Figures,
    Folder,
    Json,
    Paragraph,
    Section,
    Suite,
    spans,
    verdict_badge,
)
from skill_eval.report.parts.numbers import estimate, rate
from skill_eval.report.parts.places import repository_path
from skill_eval.report.parts.trial_json import run_keys, stored_form
from skill_eval.report.results.audit import Audits, counts_of, grade_tone
from skill_eval.report.results.bench import Bench, bench_data
from skill_eval.report.results.functional import Functional, run_summary, scores
from skill_eval.report.results.trigger import Trigger
from skill_eval.schemas import AuditReport


class Overall(Description[OverallResult]):
    def data(self) -> Json:
        result = self.result
        return stored_form(
            {
                "skill_name": result.skill_name,
                "skill_path": result.skill_path,
                "timestamp": result.timestamp,
                "overall_score": rate(result.score),
                "overall_grade": result.grade,
                "passed": result.passed,
                "complete": result.complete,
                "sections": {section.name: _section_data(section) for section in result.sections},
                **({"bench": bench_data(result.bench)} if result.bench else {}),
            }
        )

    def document(self) -> Document:
        result = self.result
        blocks: list[Block] = [Figures([self._grade(), *map(_figure, result.sections)])]
        blocks += map(_section, result.sections)
        if result.bench:
            bench = Bench(result.bench).document()
            blocks.append(
                _nested(
                    "bench",
                    "Bench, outside the grade",
                    bench._replace(subtitle=(f"{bench.title}: ", *spans(bench.subtitle))),
                )
            )
        subtitle = (Folder(result.skill_path), f" at {result.timestamp}")
        grade = self._grade()
        conclusion = (
            f"Grade {grade.value}, {grade.note}." if result.grade else f"No grade, since {grade.note}."
        )
        return Document("Skill report", result.skill_name, subtitle, self._verdict(), blocks, conclusion)

    def suites(self) -> Sequence[Suite]:
        folder = repository_path(self.result.skill_path)
        suites: list[Suite] = []
        for section in self.result.sections:
            if isinstance(section.result, Absent | NotRun):
                check = _missing(section.name, section.result)
                suites.append(Suite(f"{section.name} {folder}", [check], [check.message]))
            else:
                suites += _describe(section.result).suites()
        grade = self._grade()
        return [
            *suites,
            Suite(f"report {folder}", [], [f"{self._verdict().text}. Grade {grade.value}: {grade.note}"]),
        ]

    def audits(self) -> Sequence[AuditReport]:
        return [section.result for section in self.result.sections if isinstance(section.result, AuditReport)]

    def _verdict(self) -> Badge:
        return verdict_badge(self.result.passed, self.result.complete or self.result.failed)

    def _grade(self) -> Figure:
        result = self.result
        if result.score is None or not result.grade:
            return Figure("Grade", "None", "a part could not be measured", "warn")
        tone = "bad" if result.failed else grade_tone(result.grade)
        note = "the audit found harm" if result.harmful else f"score {result.score:.2f}"
        return Figure("Grade", result.grade, note, tone)


def _describe(part: AuditReport | FunctionalResult | TriggerResult) -> Description[Any]:
    if isinstance(part, AuditReport):
        return Audits([part])
    return Functional(part) if isinstance(part, FunctionalResult) else Trigger(part)


def _section(section: overall.Section) -> Section:
    part, title = section.result, section.name.capitalize()
    if isinstance(part, Absent | NotRun):
        lines = _missing(section.name, part).message.splitlines()
        return Section(
            title,
            [Paragraph(line, "warn" if section.complete else "bad") for line in lines],
            anchor=section.name,
        )
    document = _describe(part).document()
    if isinstance(part, AuditReport):  # its grade is among the figures above
        blocks = [
            block._replace(size="normal") if isinstance(block, Section) else block  # `report` has no -v
            for block in document.blocks
            if not isinstance(block, Figures)
        ]
        document = document._replace(
            subtitle=f"Verdict: {part.verdict.value}; {counts_of(part)}", blocks=blocks
        )
    return _nested(section.name, title, document)


def _nested(anchor: str, title: str, document: Document) -> Section:
    lines = filter(None, [document.subtitle, document.conclusion])
    return Section(
        (f"{title} ", document.verdict or ""), [*map(Paragraph, lines), *document.blocks], anchor=anchor
    )


def _missing(name: str, part: Absent | NotRun) -> Check:
    if isinstance(part, Absent):
        return Check(name, "skipped", f"Skipped: {part.reason}")
    return Check(name, "errored", f"Could not run: {part.error}")


def _figure(section: overall.Section) -> Figure:
    label = section.name.capitalize()
    if section.score is None or section.grade is None:
        return Figure(label, "-", "skipped" if section.complete else "incomplete")
    note = f"score {section.score:.2f}, weight {WEIGHTS[section.name]:.0%}"
    return Figure(label, section.grade, note, "bad" if section.failed else "plain")


def _section_data(section: overall.Section) -> Json:
    part = section.result
    if isinstance(part, Absent):
        return {"skipped": True, "reason": part.reason}
    if isinstance(part, NotRun):
        return {"error": part.error}
    verdict = {"grade": section.grade, "passed": part.passed}
    if isinstance(part, AuditReport):
        counts = {"critical": part.critical_count, "warning": part.warning_count, "info": part.info_count}
        return {
            "verdict": part.verdict.value,
            "score": part.score,
            **verdict,
            "normalized": rate(section.score),
            **counts,
        }
    if isinstance(part, FunctionalResult):
        summary = run_summary(part)
        kept: Json = {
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
