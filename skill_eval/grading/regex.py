"""An assertion's regex. It runs in a child process, since nothing can stop a runaway search in a thread."""

from __future__ import annotations

import json
import re
import subprocess
import sys

from skill_eval.grading.language import Check
from skill_eval.grading.work import GradingError

LIMIT_SECONDS = 10.0
# The alarm ends the search even if skill-eval is killed meanwhile.
_SEARCH = """
import json, re, signal, sys
getattr(signal, "alarm", int)(30)
pattern, text = json.load(sys.stdin)
match = re.search(pattern, text)
print(text.count("\\n", 0, match.start()) + 1 if match else 0)
"""


def regex_fault(check: Check) -> str | None:
    try:
        re.compile(_source(check))
    except (re.error, OverflowError, RecursionError) as error:
        return f"the regex is invalid: {error}"
    return None


def first_matching_line(check: Check, text: str) -> int | None:
    command, given = [sys.executable, "-I", "-S", "-c", _SEARCH], json.dumps([_source(check), text]).encode()
    try:
        found = subprocess.run(command, input=given, capture_output=True, timeout=LIMIT_SECONDS, check=True)
    except subprocess.SubprocessError as error:
        raise GradingError(
            f"the search for /{check.operand}/ did not finish. Avoid nested repeats such as (a+)+."
        ) from error
    return int(found.stdout) or None


def _source(check: Check) -> str:
    return f"(?{check.flags}){check.operand}" if check.flags else check.operand
