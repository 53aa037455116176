"""A skill's grade, and the parts that it is made of. Its JSON is report.json."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

from skill_eval.evals import overall
from skill_eval.evals.activation import TriggerResult
from skill_eval.evals.lift import FunctionalResult
from skill_eval.evals.overall import WEIGHTS, Absent, NotRun, OverallResult
from skill_eval.report.model import (
    Badge,
    Block,
    Bullets,
    Check,
    Description,
    Document,
    Figure,
    Figures,
    Folder,
    Json,
    Line,
    Link,
    Paragraph,
    Section,
    Span,
    Suite,
    plain,
    spans,
    verdict_badge,
)
from skill_eval.report.parts.audit_answers import NOUNS, excused_criticals
from skill_eval.report.parts.nesting import nested
from skill_eval.report.parts.numbers import estimate, rate
from skill_eval.report.parts.places import repository_path
from skill_eval.report.parts.sentences import sentences, series
from skill_eval.report.parts.trial_json import run_keys, stored_form
from skill_eval.report.parts.trials import warnings_of
from skill_eval.report.results.audit import Audits, counts_of, grade_tone
from skill_eval.report.results.bench import Bench, bench_data
from skill_eval.report.results.functional import Functional, run_summary, scores
from skill_eval.report.results.trigger import Trigger
from skill_eval.schemas import AuditReport, calculate_grade

_PARTS = {"audit": "audit", "functional": "test cases", "trigger": "trigger queries"}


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
        parts = {section.name: _part(section) for section in result.sections}
        causes = self._causes()
        others: list[Line] = [
            (Link(name.capitalize(), name) if part.verdict else name.capitalize(), ": ", *spans(part.answer))
            for name, part in parts.items()
            if name not in causes
        ]
        blocks: list[Block] = [
            Bullets(others),
            *self._caveats(),
            Figures([self._grade(), *map(_figure, result.sections)]),
        ]
        blocks += [_section(name, name.capitalize(), part) for name, part in parts.items() if part.verdict]
        if result.bench:
            bench = nested(Bench(result.bench).document(), "bench-")
            subtitle = (f"{bench.title}: ", *spans(bench.subtitle))
            blocks.append(_section("bench", "Bench, outside the grade", bench._replace(subtitle=subtitle)))
        reasons = {
            plain(parts[name].answer): parts[name].answer for name in causes
        }  # one error can stop both
        answer = sentences(self._lead(), *reasons.values())
        where = (Folder(result.skill_path), f" at {result.timestamp}")
        return Document("Skill report", result.skill_name, where, self._verdict(), blocks, answer)

    def _causes(self) -> list[str]:
        """The parts whose own answers belong in the report's."""
        sections = self.result.sections
        failed = [section.name for section in sections if section.failed]
        unfinished = [section.name for section in sections if not section.complete]
        excused = [section.name for section in sections if _is_excused(section) and not section.failed]
        return [*(failed or unfinished), *excused]

    def _caveats(self) -> list[Paragraph]:
        """What qualifies a finished part's answer must not be a screen away from it."""
        return [
            Paragraph(f"{section.name.capitalize()}: {line}", "warn")
            for section in self.result.sections
            if section.complete and isinstance(section.result, FunctionalResult | TriggerResult)
            for line in warnings_of(section.result.info)
        ]

    def _lead(self) -> Line:
        result = self.result

        def parts(chosen: Callable[[overall.Section], bool]) -> tuple[Span, ...]:
            return series([_mention(each) for each in result.sections if chosen(each)])

        this = f"This {next((NOUNS[audit.subject] for audit in self.audits()), 'skill')}"
        if result.failed:
            return f"{this} fails on its ", *parts(lambda section: section.failed), "."
        if not result.complete:
            return (
                f"{this} has no grade, since its ",
                *parts(lambda section: not section.complete),
                " could not be measured.",
            )
        if not (measured := parts(lambda section: section.score is not None)):
            return "Nothing was measured."
        return f"{this} passes on its ", *measured, f", with the grade {result.grade}."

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
        badge = verdict_badge(self.result.passed, self.result.complete or self.result.failed)
        is_excused = badge.tone == "good" and any(map(_is_excused, self.result.sections))
        return Badge(badge.text, "warn") if is_excused else badge

    def _grade(self) -> Figure:
        result = self.result
        if result.score is None or not result.grade:
            return Figure("Grade", "None", "a part could not be measured", "warn")
        if result.harmful:
            return Figure("Grade", result.grade, "the audit found harm", "bad")
        note = _score(result.score, result.grade)
        if result.failed:
            return Figure("Grade", result.grade, f"{note}; a part that fails outweighs any grade")
        tone = "warn" if any(map(_is_excused, result.sections)) else grade_tone(result.grade)
        return Figure("Grade", result.grade, note, tone)


def _score(score: float, grade: str) -> str:
    """With more digits where two would read as a better grade."""
    is_faithful = calculate_grade(round(round(score, 2) * 100)) == grade
    return f"score {score:.2f}" if is_faithful else f"score {round(score, 4):g}"


def _mention(section: overall.Section) -> Span:
    """A part that did not run has no section to link to."""
    name = _PARTS[section.name]
    return name if isinstance(section.result, Absent | NotRun) else Link(name, section.name)


def _is_excused(section: overall.Section) -> bool:
    return isinstance(section.result, AuditReport) and bool(excused_criticals(section.result))


def _describe(part: AuditReport | FunctionalResult | TriggerResult) -> Description[Any]:
    if isinstance(part, AuditReport):
        return Audits([part])
    return Functional(part) if isinstance(part, FunctionalResult) else Trigger(part)


def _part(section: overall.Section) -> Document:
    part = section.result
    if isinstance(part, Absent | NotRun):
        return Document("", "", "", None, [], " ".join(_missing(section.name, part).message.split()))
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
    return nested(document, f"{section.name}-")


def _section(anchor: str, title: str, document: Document) -> Section:
    lines = filter(None, [document.subtitle, document.answer])
    heading = (f"{title} ", document.verdict or "")
    return Section(heading, [*map(Paragraph, lines), *document.blocks], anchor=anchor, is_report=True)


def _missing(name: str, part: Absent | NotRun) -> Check:
    if isinstance(part, Absent):
        return Check(name, "skipped", f"Skipped: {part.reason}")
    return Check(name, "errored", f"Could not run: {part.error}")


def _figure(section: overall.Section) -> Figure:
    label = section.name.capitalize()
    if section.score is None or section.grade is None:
        return Figure(label, "-", "skipped" if section.complete else "incomplete")
    note = f"{_score(section.score, section.grade)}, weight {WEIGHTS[section.name]:.0%}"
    if section.failed:
        return Figure(label, "Failed", f"grade {section.grade}, {note}", "bad")
    return Figure(label, section.grade, note, "warn" if _is_excused(section) else "plain")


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
