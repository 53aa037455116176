"""How a live command ends: its result printed and stored, and its exit code."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from skill_eval.commands.shared.member import current_member
from skill_eval.commands.shared.messages import print_error, warn
from skill_eval.core import storage
from skill_eval.core.paths import absolute
from skill_eval.errors import SkillEvalError
from skill_eval.evals.cases import CASES_FILE, QUERIES_FILE
from skill_eval.evals.control import CANNOT_LOAD
from skill_eval.evals.study import RunInfo
from skill_eval.report.model import Description
from skill_eval.report.output import (
    FINDING_FORMATS,
    FORMATS,
    Destination,
    check_format,
    checked_output,
    destination,
    render,
)

RESUME = "To go on without repeating a finished trial, run the same command with --resume."
_INPUT_NAMES = ("SKILL.md", Path(CASES_FILE).name, Path(QUERIES_FILE).name)


def choose_destination(
    format: str, output: str | Path | None, default: Path | None, is_report: bool = False
) -> Destination:
    """Asked before any trial, so that a slip in these flags costs nothing."""
    check_format(format, FINDING_FORMATS if is_report else FORMATS)
    path = checked_output(absolute(output)) if output else None
    if path and path.name in _INPUT_NAMES and path.exists():
        raise SkillEvalError(f"--output would overwrite {path}, which is an input.", "Name another file.")
    return destination(format, path, default, page_beside=is_report)


def publish(
    result: Description[Any],
    where: Destination,
    output: str | Path | None,
    complete: bool,
    partial: bool = False,
) -> None:
    """A file that --output names always gets this run's result, since a later step may read it."""
    if member := current_member():
        member.description = result
        if where.stored:
            store_if_possible(result, where.stored, complete, partial)
        return
    named = absolute(output) if output else None
    if where.stored and where.stored != named and (partial or _outranks(where.stored, complete)):
        where = where._replace(stored=None)
    where.publish(result)


def _outranks(stored: Path, complete: bool) -> bool:
    """Whether `stored` is a complete result, which an incomplete one must not replace."""
    if complete or not stored.is_file():
        return False
    try:
        earlier = storage.read_json(stored)
    except (SkillEvalError, OSError):
        return False
    if not isinstance(earlier, dict) or earlier.get("complete") is False:
        return False
    warn(f"this run is incomplete, so {stored} keeps the result of an earlier one.")
    return True


def store_if_possible(
    result: Description[Any], path: Path, complete: bool = True, partial: bool = False
) -> None:
    """For a copy that nobody asked for by name: a read-only skill must not cost a paid result."""
    path = member.own(path) if (member := current_member()) else path
    if partial or _outranks(path, complete):
        return
    try:
        storage.write_text(path, render(result, "json") + "\n")
    except OSError as error:
        warn(f"{path} was not written: {error.strerror}.")


def explain_if_incomplete(infos: Sequence[RunInfo]) -> None:
    if halt := next((info.halt for info in infos if info.halt), None):
        print_error(SkillEvalError(f"the run stopped early: {halt.message}", RESUME))
    elif any(info.control == "not_loaded" for info in infos):
        hint = "That says nothing of the skill. Choose a model that can call tools."
        print_error(SkillEvalError(f"there is no score: {CANNOT_LOAD}.", hint))
    elif errored := sum(len(info.errored) for info in infos):
        print_error(
            SkillEvalError(f"{errored} of {sum(info.planned for info in infos)} trials errored.", RESUME)
        )


def exit_code(info: RunInfo, passed: bool) -> int:
    explain_if_incomplete([info])
    if not info.complete:
        return 2
    return 0 if passed else 1
