"""The checks that need no model and run no code."""

from __future__ import annotations

import json
from fnmatch import fnmatchcase
from typing import NamedTuple, NoReturn

from skill_eval.agents.tool_names import common_name, input_text, same_tool
from skill_eval.core.safe_text import shorten
from skill_eval.core.secret_shapes import mask_secrets
from skill_eval.grading.language import Check
from skill_eval.grading.regex import first_matching_line, regex_fault
from skill_eval.grading.work import Work

_EXCERPT = 60


class Verdict(NamedTuple):
    passed: bool
    evidence: str


def run_check(check: Check, work: Work) -> Verdict:
    if check.file:
        return _check_files(check, work)
    if check.kind in ("calls", "avoids"):
        return _check_tools(check, work)
    return _check_text(check, work.answer)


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
    if fault := regex_fault(check):
        return Verdict(False, fault)
    line = first_matching_line(check, text)
    return Verdict(line is not None, f"it matched on line {line}" if line else "nothing matched")


def _check_json(text: str) -> Verdict:
    def refuse(constant: str) -> NoReturn:
        raise ValueError(f"{constant} is not a JSON value")

    try:
        json.loads(text, parse_constant=refuse)
    except (ValueError, RecursionError) as error:
        return Verdict(False, f"it is not JSON: {error}")
    return Verdict(True, "it parses as JSON")


def _check_files(check: Check, work: Work) -> Verdict:
    names = [name for name in work.files if name == check.file or fnmatchcase(name, check.file)]
    if not names and check.kind in ("exists", "absent", "unchanged"):
        names = [name for name in work.files if name.startswith(check.file.rstrip("/") + "/")]
    if not names:
        return Verdict(check.kind == "absent", f"there is no file {check.file}")
    if check.kind in ("exists", "absent"):
        return Verdict(check.kind == "exists", f"{names[0]} exists")
    # A ban must hold for every file that the pattern names; for the rest, one file is enough.
    settles = check.kind not in ("lacks", "unchanged")
    for name in names:
        if check.kind == "unchanged":
            written = work.files[name].written
            verdict = Verdict(not written, "the agent wrote it" if written else "it is unchanged")
        else:
            text = work.read(name).decode("utf-8-sig", errors="replace")
            verdict = _check_text(check, text.replace("\r\n", "\n"))
        if verdict.passed == settles:
            break
    return Verdict(verdict.passed, f"{name}: {verdict.evidence}")


def _check_tools(check: Check, work: Work) -> Verdict:
    for call in work.tool_calls:
        if same_tool(call.name, check.subject) and check.operand.lower() in input_text(call).lower():
            return Verdict(
                check.kind == "calls", f"it called {call.name}: {shorten(input_text(call), _EXCERPT)}"
            )
    called = ", ".join(sorted({common_name(call.name) for call in work.tool_calls})) or "none"
    return Verdict(check.kind == "avoids", f"there was no such call (tools called: {called})")
