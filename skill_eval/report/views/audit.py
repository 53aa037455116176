"""The audit of one skill, or of a batch."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from skill_eval.report.audit_output import AuditView
from skill_eval.report.document import (
    Badge,
    Block,
    Code,
    Document,
    Figure,
    Figures,
    Line,
    Link,
    Paragraph,
    Section,
    Table,
    Tone,
    verdict_badge,
)
from skill_eval.report.places import Place, place_of, repository_path
from skill_eval.report.view import Check, Status, Suite, View
from skill_eval.report.views.findings import (
    capability_section,
    coverage_lines,
    coverage_section,
    finding_card,
    finding_check,
    suppressed_checks,
    suppressed_section,
    worst_first,
)
from skill_eval.schemas import AuditReport, Location, Severity

_NOT_AUDITED = Badge("NOT AUDITED", "bad")
_NOTHING_FOUND = "No critical finding or warning in the files that were read."


class Audits(NamedTuple):
    reports: Sequence[AuditReport]
    options: AuditView


def view(audits: Audits) -> View:
    reports, options = audits
    if len(reports) == 1:
        (report,) = reports
        blocks = [*_figures(report), *audit_blocks(report, options)]
        where = Code(repository_path(report.skill_path))
        document = Document("Skill audit", report.skill_name, where, _verdict(report, options), blocks)
    else:
        document = _batch(reports, options)
    return View(document, [audit_suite(report, options) for report in reports], reports)


def grade_tone(grade: str | None) -> Tone:
    return "good" if grade in ("A", "B") else "bad" if grade == "F" else "warn"


def _figures(report: AuditReport) -> list[Block]:
    if report.error:
        return []
    tone = grade_tone(report.grade) if report.passed else "bad"
    grade = Figure("Grade", report.grade, f"{report.score}/100", tone)
    return [Figures([grade, *_count_figures([report])])]


def audit_blocks(report: AuditReport, options: AuditView) -> list[Block]:
    if report.error:
        fixes = [Paragraph(f"Fix: {finding.fix}") for finding in report.findings if finding.fix]
        return [Paragraph(f"Not audited: {report.error}", "bad"), *fixes]
    findings = worst_first(report.findings)
    cards: list[Block] = [
        finding_card(found, options.explain) for found in findings if found.severity != Severity.INFO
    ]
    notes = [finding_card(found, options.explain) for found in findings if found.severity == Severity.INFO]
    doubtful = [finding_card(found, options.explain) for found in report.low_confidence if options.pedantic]
    blocks: list[Block] = [
        *cards,
        Section(f"Info ({len(notes):,})", notes, "open" if options.verbose else "closed"),
        Section(f"Low confidence, costing no points ({len(doubtful):,})", doubtful, "open"),
    ]
    return [
        *([Paragraph(_shortfall(report), "bad")] if _shortfall(report) else []),
        *([Section("Findings", blocks)] if cards else [Paragraph(_NOTHING_FOUND), *blocks]),
        suppressed_section(report.suppressed),
        capability_section("Capabilities", report.capabilities),
        coverage_section(report.coverage),
    ]


def audit_suite(report: AuditReport, options: AuditView) -> Suite:
    folder = repository_path(report.skill_path)
    name, manifest = f"audit {folder}", place_of(folder, Location(""))
    if report.error:
        summary = f"Not audited: {report.error}"
        return Suite(name, [Check("audit", "errored", summary, Place(manifest.path))], [summary])
    statuses: dict[Severity, Status] = {
        Severity.CRITICAL: "failed",
        Severity.WARNING: "failed" if options.fail_on_warning else "warning",
        Severity.INFO: "notice",
    }
    shortfall = _shortfall(report)
    summary = f"{_verdict(report, options).text} {report.score}/{report.grade}; {counts_of(report)}"
    gate: Status = "failed" if report.exit_code(options.fail_on_warning) else "passed"
    checks = [Check("audit", gate, f"{summary}. {shortfall}".strip(), manifest, annotate=bool(shortfall))]
    for finding in worst_first(report.findings):
        check = finding_check(finding, folder, statuses[finding.severity])
        checks.append(replace(check, annotate=options.verbose or finding.severity != Severity.INFO))
    checks += [finding_check(found, folder, "notice") for found in report.low_confidence if options.pedantic]
    checks += suppressed_checks(report.suppressed, folder)
    return Suite(name, checks, [summary, *coverage_lines(report.coverage)])


def _verdict(report: AuditReport, options: AuditView) -> Badge:
    return _NOT_AUDITED if report.error else verdict_badge(not report.exit_code(options.fail_on_warning))


def _shortfall(report: AuditReport) -> str:
    return f"The score is below the minimum of {report.min_score}." * (report.score < report.min_score)


def _tally(report: AuditReport) -> tuple[int, int, int, int]:
    return report.critical_count, report.warning_count, report.info_count, len(report.suppressed)


def counts_of(report: AuditReport) -> str:
    return "{} critical, {} warning, {} info, {} suppressed".format(*_tally(report))


def _count_figures(reports: Sequence[AuditReport]) -> list[Figure]:
    kinds: dict[str, Tone] = {"Critical": "bad", "Warning": "warn", "Info": "plain", "Suppressed": "warn"}
    totals = map(sum, zip(*(_tally(report) for report in reports if not report.error), strict=True))
    return [
        Figure(label, f"{total:,}", tone=tone if total else "plain")
        for (label, tone), total in zip(kinds.items(), totals, strict=False)
    ]


def _batch(reports: Sequence[AuditReport], options: AuditView) -> Document:
    ranked = sorted(reports, key=lambda report: (-report.exit_code(options.fail_on_warning), report.score))
    rows: list[Sequence[Line]] = []
    sections: list[Block] = []
    for number, report in enumerate(ranked, 1):
        verdict, anchor = _verdict(report, options), f"skill-{number}"
        numbers = (*_tally(report), len(report.coverage.not_read))
        cells = ["-"] * 6 if report.error else [f"{report.grade} {report.score}", *map(str, numbers)]
        rows.append((Link(report.skill_name, anchor), verdict, *cells))
        title = (verdict, " ", Code(repository_path(report.skill_path)), f" {cells[0]}" * (not report.error))
        fold = verdict.tone == "good"
        sections.append(Section(title, audit_blocks(report, options), "closed" if fold else "open", anchor))
    verdicts = Counter(_verdict(report, options).text.lower() for report in ranked)
    header = ("Skill", "Result", "Grade", "Critical", "Warning", "Info", "Suppressed", "Not read")
    figures = _count_figures(reports)
    return Document(
        "Skill audit",
        f"{len(reports):,} skills",
        ", ".join(f"{count:,} {word}" for word, count in verdicts.items()),
        verdict_badge(set(verdicts) == {"passed"}),
        [*([Figures(figures)] if figures else []), Table(header, rows, "<<>>>>>>"), *sections],
    )
