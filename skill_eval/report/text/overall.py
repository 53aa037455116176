"""`report` for a terminal."""

from __future__ import annotations

from skill_eval.core.safe_text import printable, printable_lines
from skill_eval.evals.activation import TriggerResult
from skill_eval.evals.lift import FunctionalResult
from skill_eval.evals.overall import WEIGHTS, Absent, NotRun, OverallResult, Section
from skill_eval.report.terminal import Painter
from skill_eval.report.text.bench import bench_summary, render_bench
from skill_eval.report.text.functional import render_functional
from skill_eval.report.text.trials import UNKNOWN, cell, paragraphs, status, table
from skill_eval.report.text.trigger import render_trigger
from skill_eval.schemas import AuditReport, Severity

_MOST_FINDINGS = 10


def render_overall(result: OverallResult, paint: Painter) -> str:
    rows = [("part", "weight", "score", "grade", ""), *map(_row, result.sections)]
    grade = "no grade, since a part could not be measured"
    if result.score is not None:
        grade = f"grade {result.grade}, score {result.score:.2f}"
    return paragraphs(
        *(_detail(section, paint) for section in result.sections),
        [render_bench(result.bench, paint)] if result.bench else [],
        [paint(printable(f"Report: {result.skill_name}"), "bold"), *table(rows, "<>>><", paint)],
        bench_summary(result.bench) if result.bench else [],
        [f"{status(result.complete or result.failed, result.passed, paint)}: {grade}"],
    )


def _detail(section: Section, paint: Painter) -> list[str]:
    part = section.result
    if isinstance(part, AuditReport):
        return _audit(part, paint)
    if isinstance(part, FunctionalResult):
        return [render_functional(part, paint)]
    if isinstance(part, TriggerResult):
        return [render_trigger(part, paint)]
    if isinstance(part, NotRun):
        return [paint(f"{section.name.capitalize()}: could not run", "bold"), printable_lines(part.error)]
    return []


def _audit(report: AuditReport, paint: Painter) -> list[str]:
    counts = f"{report.critical_count} critical, {report.warning_count} warning, {report.info_count} info"
    lines = [paint(printable(f"Audit: {report.skill_name}"), "bold"), f"{report.score}/100; {counts}"]
    worst_first = sorted(report.findings, key=lambda finding: list(Severity).index(finding.severity))
    lines += [
        f"  {found.severity.value} {cell(f'{found.code} {found.title}', 100)}"
        for found in worst_first[:_MOST_FINDINGS]
    ]
    return [*lines, "`skill-eval audit -v` shows each finding in full."] if report.findings else lines


def _row(section: Section) -> tuple[str, ...]:
    if isinstance(section.result, Absent):
        return (section.name, UNKNOWN, UNKNOWN, UNKNOWN, f"skipped: {section.result.reason}")
    state = "failed" if section.failed else "passed"
    return (
        section.name,
        f"{WEIGHTS[section.name]:.0%}",
        UNKNOWN if section.score is None else f"{section.score:.2f}",
        section.grade or UNKNOWN,
        state if section.complete else "incomplete",
    )
