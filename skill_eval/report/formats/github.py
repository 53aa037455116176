"""GitHub workflow commands, which put a message on a line of the pull request."""

from __future__ import annotations

from typing import Any

from skill_eval.core.safe_text import printable, printable_lines
from skill_eval.report.model import Check, Description

# Worst first, since GitHub keeps only the first few of a step.
_COMMANDS = {
    "errored": "error",
    "failed": "error",
    "warning": "warning",
    "skipped": "notice",
    "notice": "notice",
}
_MESSAGE_ESCAPES = str.maketrans({"%": "%25", "\n": "%0A"})
_PROPERTY_ESCAPES = str.maketrans({"%": "%25", ":": "%3A", ",": "%2C"})


def render(result: Description[Any]) -> str:
    suites = result.suites()
    checks = [check for suite in suites for check in suite.checks if check.annotate]
    commands = [_command(check) for status in _COMMANDS for check in checks if check.status == status]
    log = [printable(f"{suite.name}: {line}") for suite in suites for line in suite.log]
    return "\n".join([*commands, *log])


def _command(check: Check) -> str:
    path, line = check.place or ("", None)
    properties = {"file": path, "line": str(line or ""), "title": check.name}
    listed = ",".join(
        f"{key}={printable(value).translate(_PROPERTY_ESCAPES)}" for key, value in properties.items() if value
    )
    message = printable_lines(check.message or check.name).translate(_MESSAGE_ESCAPES)
    return f"::{_COMMANDS[check.status]} {listed}::{message}"
