"""Choosing the renderer for `regression` and `lifecycle`, and where its output goes."""

from __future__ import annotations

import json
import sys
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from skill_eval.report.formats import VIEW_FORMATS, emit, inert_json, render
from skill_eval.report.terminal import Painter

if TYPE_CHECKING:
    from skill_eval.history.results import LifecycleReport, RegressionReport

FORMATS = ("text", "json", *VIEW_FORMATS)


class HistoryView(NamedTuple):
    format: str = "text"
    output: Path | None = None
    verbose: bool = False

    @property
    def painter(self) -> Painter:
        return Painter(None if self.output else sys.stdout)


def write_regression(report: RegressionReport, view: HistoryView) -> None:
    from skill_eval.report.history_json import regression_document
    from skill_eval.report.text.regression import render_regression

    if view.format == "text":
        emit(render_regression(report, view.painter, view.verbose), view.output)
    elif view.format == "json":
        emit(inert_json(json.dumps(regression_document(report), indent=2)), view.output)
    else:
        emit(render(report, view.format), view.output)


def write_lifecycle(report: LifecycleReport, view: HistoryView) -> None:
    from skill_eval.report.history_json import lifecycle_document
    from skill_eval.report.text.lifecycle import render_lifecycle

    if view.format == "text":
        emit(render_lifecycle(report, view.painter, view.verbose), view.output)
    elif view.format == "json":
        emit(inert_json(json.dumps(lifecycle_document(report))), view.output)
    else:
        emit(render(report, view.format), view.output)
