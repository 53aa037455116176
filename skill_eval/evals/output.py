"""How a live command ends: its result printed and stored, and its exit code."""

from __future__ import annotations

import sys
from collections.abc import Sequence
from pathlib import Path

from skill_eval.core import storage
from skill_eval.core.paths import absolute
from skill_eval.core.safe_text import printable
from skill_eval.errors import SkillEvalError, print_error
from skill_eval.evals.cases import CASES_FILE, QUERIES_FILE
from skill_eval.evals.study import RunInfo
from skill_eval.report.destination import Destination, destination
from skill_eval.report.evals import Result, render
from skill_eval.report.formats import FINDING_FORMATS, VIEW_FORMATS, checked_output
from skill_eval.report.terminal import Painter

RESUME = "To go on without repeating a finished trial, run the same command with --resume."
_INPUT_NAMES = ("SKILL.md", Path(CASES_FILE).name, Path(QUERIES_FILE).name)


def choose_destination(
    format: str, output: str | Path | None, default: Path | None, is_report: bool = False
) -> Destination:
    """Asked before any trial, so that a slip in these flags costs nothing."""
    known = ("text", "json", *(FINDING_FORMATS if is_report else VIEW_FORMATS))
    if format not in known:
        raise SkillEvalError(f'there is no format called "{format}".', f"Known: {', '.join(known)}.")
    path = checked_output(absolute(output)) if output else None
    if path and path.name in _INPUT_NAMES and path.exists():
        raise SkillEvalError(f"--output would overwrite {path}, which is an input.", "Name another file.")
    return destination(format, path, default, page_beside=is_report)


def publish(result: Result, format: str, where: Destination) -> None:
    """A result that was paid for is printed even if it cannot be stored."""
    try:
        for path, stored_as in ((where.stored, "json"), (where.rendered, format)):
            if path:
                storage.write_text(path, render(result, stored_as) + "\n")
    finally:
        if where.printed:
            print(render(result, format, Painter(sys.stdout)))


def store_if_possible(result: Result, path: Path) -> None:
    """For a copy that nobody asked for by name: a read-only skill must not cost a paid result."""
    try:
        storage.write_text(path, render(result, "json") + "\n")
    except OSError as error:
        print(printable(f"warning: {path} was not written: {error.strerror}."), file=sys.stderr)


def explain_if_incomplete(infos: Sequence[RunInfo]) -> None:
    if halt := next((info.halt for info in infos if info.halt), None):
        print_error(SkillEvalError(f"the run stopped early: {halt.message}", RESUME))
    elif errored := sum(len(info.errored) for info in infos):
        print_error(
            SkillEvalError(f"{errored} of {sum(info.planned for info in infos)} trials errored.", RESUME)
        )


def exit_code(info: RunInfo, passed: bool) -> int:
    explain_if_incomplete([info])
    if not info.complete:
        return 2
    return 0 if passed else 1
