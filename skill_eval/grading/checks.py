"""The checks that need no model and run no code."""

from __future__ import annotations

import json
from dataclasses import replace
from typing import NoReturn

from skill_eval.agents.protocol import ToolCall
from skill_eval.core.safe_text import shorten
from skill_eval.core.secret_shapes import mask_secrets
from skill_eval.grading.calls import check_calls
from skill_eval.grading.documents import is_pdf
from skill_eval.grading.globs import matching
from skill_eval.grading.language import Check
from skill_eval.grading.regex import regex_fault, search
from skill_eval.grading.work import GradingError, Verdict, Work

_EXCERPT = 60
_SIGNATURES = ("%PDF", "PK", "GIF8", "RIFF", "SQLite")  # by which a case checks what kind of file was written


def run_check(check: Check, work: Work) -> Verdict:
    if fault := regex_fault(check):
        return Verdict(False, fault)
    if check.kind in ("created", "uncreated"):
        return _check_created(check, work)
    if check.file:
        return _check_files(check, work)
    if check.tools:
        return check_calls(check, work)
    if check.source == "transcript":
        return _check_text(check, _transcript(work))
    return _check_text(check, "\n".join(work.new_files) if check.source else work.answer)


def _transcript(work: Work) -> str:
    """One JSON object a line, shaped as the content blocks of Claude's messages."""
    blocks: list[dict[str, object]] = []
    for step in work.steps or [*work.tool_calls, work.answer]:
        if isinstance(step, ToolCall):
            result = {"content": mask_secrets(step.output), "is_error": step.status != "ok"}
            blocks.append({"type": "tool_use", "id": step.id, "name": step.name, "input": step.input})
            blocks.append({"tool_use_id": step.id, "type": "tool_result", **result})
        else:
            blocks.append({"type": "text", "text": step if isinstance(step, str) else step.message})
    return "\n".join(json.dumps(block, ensure_ascii=False, separators=(",", ":")) for block in blocks)


def _check_text(check: Check, text: str) -> Verdict:
    sought = check.operand.lower()
    if check.kind in ("contains", "lacks"):
        found = sought in text.lower()
        evidence = f"{check.operand!r} was {'found' if found else 'not found'}"
        return Verdict(found == (check.kind == "contains"), evidence)
    if check.kind == "starts":
        evidence = f"it starts with {shorten(text.lstrip(), _EXCERPT)!r}"
        return Verdict(text.lstrip().lower().startswith(sought), evidence)
    if check.kind == "ends":
        evidence = f"it ends with {mask_secrets(text).rstrip()[-_EXCERPT:]!r}"
        return Verdict(text.rstrip().lower().endswith(sought), evidence)
    if check.kind == "lines":
        count = len(text.splitlines())
        return Verdict(count >= int(check.operand), f"its line count is {count}")
    if check.kind == "json":
        return _check_json(text)
    matches, line = search(check, [text])[0]
    evidence = f"it matched on line {line}" if matches else "nothing matched"
    if check.kind == "no_match":
        return Verdict(not matches, evidence)
    if check.most is not None and matches > check.most:
        return Verdict(False, f"the number of matches is above {check.most}")
    if 0 < matches < check.least:
        return Verdict(False, f"the number of matches is {matches}")
    return Verdict(matches >= check.least, evidence)


def _check_json(text: str) -> Verdict:
    def refuse(constant: str) -> NoReturn:
        raise ValueError(f"{constant} is not a JSON value")

    try:
        json.loads(text, parse_constant=refuse)
    except (ValueError, RecursionError) as error:
        return Verdict(False, f"it is not JSON: {error}")
    return Verdict(True, "it parses as JSON")


def _check_files(check: Check, work: Work) -> Verdict:
    names = matching(work.files, check.file)
    if not names and check.kind in ("exists", "absent", "unchanged"):
        names = [name for name in work.files if name.startswith(check.file.rstrip("/") + "/")]
    if not names:
        return Verdict(check.kind == "absent", f"there is no file {check.file}")
    if check.kind in ("exists", "absent"):
        return Verdict(check.kind == "exists", f"{names[0]} exists")
    # A ban must hold for every file that the pattern names; for the rest, one file is enough.
    settles = check.kind not in ("lacks", "no_match", "unchanged")
    unread = None
    for name in names:
        try:
            verdict = _check_file(check, work, name)
        except GradingError as error:
            unread = error
            continue
        verdict = Verdict(verdict.passed, f"{name}: {verdict.evidence}")
        if verdict.passed == settles:
            return verdict
    if unread:
        raise unread
    return verdict


def _check_file(check: Check, work: Work, name: str) -> Verdict:
    if check.kind == "unchanged":
        written = work.files[name].written
        return Verdict(not written, "the agent wrote it" if written else "it is unchanged")
    content = work.read(name)
    if (
        check.kind == "starts"
        and check.operand.startswith(_SIGNATURES)
        and content.startswith(check.operand.encode())
    ):
        return Verdict(True, f"its bytes start with {check.operand!r}")
    if check.kind in ("contains", "lacks") and is_pdf(content):  # its lines wrap wherever they are full
        sought, text = (" ".join(each.split()) for each in (check.operand, work.text(name)))
        return _check_text(replace(check, operand=sought), text)
    return _check_text(check, work.text(name))


def _check_created(check: Check, work: Work) -> Verdict:
    names = matching(work.new_files, check.file, as_a_shell=True)
    evidence = f"the agent created {names[0] if names else f'no file {check.file}'}"
    return Verdict(bool(names) == (check.kind == "created"), evidence)
