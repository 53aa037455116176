"""A skill's grade, and the parts that it is made of."""

from __future__ import annotations

from skill_eval.evals import overall
from skill_eval.evals.overall import WEIGHTS, Absent, NotRun, OverallResult
from skill_eval.report import formats
from skill_eval.report.audit_output import AuditView
from skill_eval.report.document import (
    Block,
    Code,
    Document,
    Figure,
    Figures,
    Paragraph,
    Section,
    spans,
    verdict_badge,
)
from skill_eval.report.places import repository_path
from skill_eval.report.view import Check, Suite, View
from skill_eval.report.views.audit import Audits, audit_blocks, counts_of, grade_tone
from skill_eval.schemas import AuditReport


def view(result: OverallResult) -> View:
    folder = repository_path(result.skill_path)
    blocks: list[Block] = []
    suites: list[Suite] = []
    audits: list[AuditReport] = []
    for section in result.sections:
        part, title = section.result, section.name.capitalize()
        if isinstance(part, Absent | NotRun):
            check = _missing(section.name, part)
            blocks.append(Section(title, [Paragraph(check.message, "warn" if section.complete else "bad")]))
            suites.append(Suite(f"{section.name} {folder}", [check], [check.message]))
            continue
        inner = formats.view_of(Audits([part], AuditView()) if isinstance(part, AuditReport) else part)
        body = [Paragraph(inner.document.subtitle), *inner.document.blocks]
        if isinstance(part, AuditReport):  # its grade is among the figures above
            body = [Paragraph(counts_of(part)), *audit_blocks(part, AuditView())]
        blocks.append(Section((f"{title} ", inner.document.verdict), body))
        suites += inner.suites
        audits += inner.audits
    if result.bench:
        bench = formats.view_of(result.bench).document
        about = Paragraph((f"{bench.title}: ", *spans(bench.subtitle)))
        blocks.append(Section(("Bench, outside the grade ", bench.verdict), [about, *bench.blocks]))
    grade = Figure("Grade", "None", "a part could not be measured", "warn")
    if result.score is not None and result.grade:
        tone = "bad" if result.failed else grade_tone(result.grade)
        grade = Figure("Grade", result.grade, f"score {result.score:.2f}", tone)
    figures = Figures([grade, *map(_figure, result.sections)])
    verdict = verdict_badge(result.passed, result.complete or result.failed)
    subtitle = (Code(folder), f" at {result.timestamp}")
    suites.append(Suite(f"report {folder}", [], [f"{verdict.text}. Grade {grade.value}: {grade.note}"]))
    return View(
        Document("Skill report", result.skill_name, subtitle, verdict, [figures, *blocks]), suites, audits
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
