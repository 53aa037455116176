"""Choosing the renderer for a run of audits, and where its output goes."""

from __future__ import annotations

import sys
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from skill_eval.report.formats import FINDING_FORMATS, checked_output, inert_json, render

if TYPE_CHECKING:
    from skill_eval.schemas import AuditReport

FORMATS = ("text", "json", "jsonl", *FINDING_FORMATS)


class AuditView(NamedTuple):
    format: str = "text"
    output: Path | None = None
    verbose: bool = False
    quiet: bool = False
    explain: bool = False
    pedantic: bool = False
    fail_on_warning: bool = False


def write_audits(reports: Iterable[AuditReport], view: AuditView) -> None:
    pieces = _render(reports, view)
    if view.output:
        from skill_eval.core.storage import write_text

        write_text(checked_output(view.output), "".join(f"{piece}\n" for piece in pieces))
    else:
        for piece in pieces:
            print(piece)


def _render(reports: Iterable[AuditReport], view: AuditView) -> Iterator[str]:
    if view.quiet or view.format == "text":
        from skill_eval.report.terminal import Painter
        from skill_eval.report.text.audit import render_audits

        return render_audits(reports, view, Painter(None if view.output else sys.stdout))
    if view.format in FINDING_FORMATS:
        from skill_eval.report.views.audit import Audits

        return iter([render(Audits(list(reports), view), view.format)])
    return (inert_json(report.to_json(indent=None if view.format == "jsonl" else 2)) for report in reports)
