"""Results are described once, in `results`, and rendered by `formats`. These names are public."""

from __future__ import annotations

from typing import TYPE_CHECKING, TextIO

if TYPE_CHECKING:
    from skill_eval.schemas import AuditReport


def format_text_report(
    report: AuditReport, verbose: bool = False, explain: bool = False, file: TextIO | None = None
) -> None:
    from skill_eval.report.output import write
    from skill_eval.report.results.audit import Audits

    write([Audits([_typed(report)], verbose, explain)], "text", stream=file)


def format_json_report(report: AuditReport, file: TextIO | None = None) -> None:
    from skill_eval.report.output import write
    from skill_eval.report.results.audit import Audits

    write([Audits([report])], "json", stream=file)


def _typed(report: AuditReport) -> AuditReport:
    """A program may have rebuilt the findings from JSON, with plain strings for their enums."""
    from dataclasses import replace

    from skill_eval.schemas import Category, Severity

    findings = [
        replace(
            each, severity=Severity(each.severity), category=Category(each.category), detail=each.detail or ""
        )
        for each in report.findings
    ]
    return replace(report, findings=findings)


format_report = format_text_report
