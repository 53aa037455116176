"""One renderer per output format."""

from __future__ import annotations

import sys
from typing import TYPE_CHECKING, TextIO

if TYPE_CHECKING:
    from skill_eval.schemas import AuditReport


def format_text_report(
    report: AuditReport, verbose: bool = False, explain: bool = False, file: TextIO | None = None
) -> None:
    from skill_eval.report.audit_output import AuditView
    from skill_eval.report.terminal import Painter
    from skill_eval.report.text.audit import render_audit

    print(
        render_audit(report, AuditView(verbose=verbose, explain=explain), Painter(file or sys.stdout)),
        file=file,
    )


def format_json_report(report: AuditReport, file: TextIO | None = None) -> None:
    print(report.to_json(), file=file)


format_report = format_text_report
