"""What a module of `views` makes of a result, and every format is rendered from."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from skill_eval.report.document import Document
from skill_eval.report.places import Place
from skill_eval.schemas import AuditReport

# Only "failed" and "errored" fail a gate, and a view has one exactly when its command exits non-zero.
Status = Literal["errored", "failed", "warning", "notice", "skipped", "passed"]


@dataclass(frozen=True)
class Check:
    name: str  # the same from run to run, so it holds no line number or score
    status: Status
    message: str = ""  # its first line can stand alone
    place: Place | None = None
    annotate: bool = True  # False if other checks say the same at their own places


@dataclass(frozen=True)
class Suite:
    name: str
    checks: Sequence[Check]
    log: Sequence[str] = ()


@dataclass(frozen=True)
class View:
    document: Document  # for Markdown and HTML
    suites: Sequence[Suite]  # for JUnit and annotations
    audits: Sequence[AuditReport] = ()  # for SARIF
