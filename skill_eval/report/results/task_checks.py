"""Whether a team's own tasks are valid."""

from __future__ import annotations

import shlex
from collections.abc import Sequence
from typing import TYPE_CHECKING

from skill_eval.evals.bench.extra import with_our_flags
from skill_eval.report.model import Badge, Block, Bullets, Document, Paragraph, Table, verdict_badge
from skill_eval.report.parts.numbers import UNKNOWN, cell, count

if TYPE_CHECKING:
    from contractbench_inspect.validation import TaskCheck


def task_checks_document(folder: str, checks: Sequence[TaskCheck], logs: str) -> Document:
    rows = [
        (
            cell(check.name),
            check.sandbox or UNKNOWN,
            _reward(check.oracle_reward),
            _reward(check.idle_reward),
            Badge("invalid", "bad") if check.problems else Badge("valid", "good"),
        )
        for check in checks
    ]
    problems = [
        f"{cell(check.name)}: {cell(with_our_flags(problem), 2500)}"
        for check in checks
        for problem in check.problems
    ]
    blocks: list[Block] = [Table(("Task", "Sandbox", "Oracle", "Doing nothing", "Result"), rows, "<<>><")]
    if problems:
        blocks += [Bullets(problems), Paragraph(f"Details: inspect view --log-dir {shlex.quote(logs)}")]
    valid = sum(not check.problems for check in checks)
    answer = f"{valid} of {count(len(checks), 'task')} valid"
    return Document("Task check", folder, "", verdict_badge(not problems), blocks, answer)


def _reward(value: float | None) -> str:
    return UNKNOWN if value is None else f"{value:g}"
