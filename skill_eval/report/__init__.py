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

    write([Audits([report], verbose, explain)], "text", stream=file)


def format_json_report(report: AuditReport, file: TextIO | None = None) -> None:
    from skill_eval.report.output import write
    from skill_eval.report.results.audit import Audits

    write([Audits([report])], "json", stream=file)


format_report = format_text_report
