"""Running a config's own rules."""

from __future__ import annotations

import signal
import sys
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from fnmatch import fnmatchcase
from pathlib import Path

from skill_eval.audit.config import CustomRule
from skill_eval.audit.rule import Match, Rule
from skill_eval.errors import SkillEvalError
from skill_eval.schemas import Category
from skill_eval.skill.inventory import Skill

_CPU_SECONDS = 5


def as_rule(custom: CustomRule, defined_in: Collection[Path] = ()) -> Rule:
    """The files that define the rules hold their patterns, and are passed over."""
    title = custom.message or f"Matches the custom rule {custom.code}"

    def check(skill: Skill) -> list[Match]:
        with _cpu_limit(custom):
            return [
                Match(file, start + found.start(), f"The line matches /{custom.regex.pattern}/.")
                for file in skill.files
                if skill.root / file.path not in defined_in
                if fnmatchcase(file.path, custom.file_pattern) or fnmatchcase(file.name, custom.file_pattern)
                for start, line in zip(file.line_starts, file.text.split("\n"), strict=False)
                if (found := custom.regex.search(line))
            ]

    fix = "Change the line, or the rule in the config."
    return Rule(
        code=custom.code,
        title=title,
        severity=custom.severity,
        kind=custom.kind,
        category=Category.SECURITY,
        owasp=None,
        why=title,
        fix=fix,
        flags=(),
        allows=(),
        example_file=None,
        scope="skill",
        check=check,
    )


@contextmanager
def _cpu_limit(custom: CustomRule) -> Iterator[None]:
    """A skill's own config could stall the audit with a pattern that backtracks without end."""

    def give_up(*_: object) -> None:
        raise SkillEvalError(
            f"The custom rule {custom.code} ran for more than {_CPU_SECONDS} seconds.",
            "Remove the nested repeats from its pattern, or pass --no-config.",
        )

    if sys.platform == "win32":  # which has no such timer
        yield
        return
    try:
        previous = signal.signal(signal.SIGVTALRM, give_up)
    except ValueError:  # not the main thread
        yield
        return
    signal.setitimer(signal.ITIMER_VIRTUAL, _CPU_SECONDS)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        signal.signal(signal.SIGVTALRM, previous)
