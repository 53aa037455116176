"""An assertion's regex. It runs in a child process, since nothing can stop a runaway search in a thread."""

from __future__ import annotations

import json
import re
import subprocess
import sys
from collections.abc import Sequence
from typing import NamedTuple

from skill_eval.grading.language import Check
from skill_eval.grading.work import GradingError

LIMIT_SECONDS = 10.0
# The alarm ends the search even if skill-eval is killed meanwhile.
_SEARCH = """
import json, re, signal, sys
getattr(signal, "alarm", int)(30)
from itertools import islice
pattern, texts, enough = json.load(sys.stdin)
for text in texts:
    starts = [match.start() for match in islice(re.finditer(pattern, text), enough)]
    print(len(starts), text.count("\\n", 0, starts[0]) + 1 if starts else 0)
"""


class Found(NamedTuple):
    matches: int  # counted only as far as the check needs
    first_line: int


def regex_fault(check: Check) -> str | None:
    try:
        for each in (check, check.later):
            if each and each.is_regex:
                re.compile(_source(each))
    except (re.error, OverflowError, RecursionError) as error:
        return f"the regex is invalid: {error}"
    return None


def search(check: Check, texts: Sequence[str]) -> list[Found]:
    command = [sys.executable, "-I", "-S", "-c", _SEARCH]
    given = json.dumps([_source(check), texts, max(check.least, (check.most or 0) + 1)]).encode()
    try:
        found = subprocess.run(command, input=given, capture_output=True, timeout=LIMIT_SECONDS, check=True)
    except subprocess.SubprocessError as error:
        raise GradingError(
            f"the search for /{check.operand}/ did not finish. Avoid nested repeats such as (a+)+."
        ) from error
    return [Found(*map(int, line.split())) for line in found.stdout.splitlines()]


def _source(check: Check) -> str:
    return f"(?{check.flags}){check.operand}" if check.flags else check.operand
