"""The tools that the agent used, beside those that the skill declares."""

from __future__ import annotations

import re
import shlex
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from itertools import groupby

from skill_eval.agents.protocol import ToolCall
from skill_eval.agents.tool_names import common_name, same_tool
from skill_eval.evals.trial import Trial

_DECLARATION = re.compile(r"(?P<tool>[^(]*)(?:\((?P<scope>.*)\))?.*", re.S)
_SEPARATOR = re.compile(r"[;&|\n]+")
_HERE_DOCUMENT = re.compile(r"""<<-? ?['"]?(\w+)['"]?([^\n]*)\n.*?(?:^\t*\1$|\Z)""", re.S | re.M)


@dataclass(frozen=True)
class ToolUse:
    declared: list[str]
    used: dict[str, int]
    used_without_skill: dict[str, int]
    undeclared: list[str]  # empty if the skill declares nothing
    unused: list[str]


def tool_use(declared: Sequence[str], with_skill: Iterable[Trial], without_skill: Iterable[Trial]) -> ToolUse:
    calls = [call for trial in with_skill for call in trial.run.tool_calls]
    undeclared, needed = set(), set()
    for tool, command in {use for call in calls for use in _uses(call)}:
        covering = {entry for entry in declared if _covers(entry, tool, command)}
        needed |= covering
        if declared and not covering and tool != "Skill":
            undeclared.add(f"{tool}({command.split()[0]})" if command.strip() else tool)
    return ToolUse(
        list(declared),
        _count(calls),
        _count(call for trial in without_skill for call in trial.run.tool_calls),
        sorted(undeclared),
        [entry for entry in declared if entry not in needed],
    )


def _count(calls: Iterable[ToolCall]) -> dict[str, int]:
    return dict(Counter(common_name(call.name) for call in calls).most_common())


def _uses(call: ToolCall) -> list[tuple[str, str]]:
    """A shell call is one use for each of the commands that it chains."""
    tool, line = common_name(call.name), call.input.get("command") or call.input.get("cmd")
    if tool != "Bash" or not isinstance(line, str):
        return [(tool, "")]
    return [(tool, command) for command in _commands(line)]


def _commands(line: str) -> list[str]:
    script = re.sub(r"(?m)^[ \t]*#.*", "", _HERE_DOCUMENT.sub(r"\2", line)).replace("\\\n", " ")
    lexer = shlex.shlex(script, posix=True, punctuation_chars="();<>|&\n")
    lexer.whitespace, lexer.whitespace_split, lexer.commenters = " \t\r", True, ""
    try:
        words = list(lexer)
    except ValueError:
        return [line]
    if len(words) == 3 and words[0].endswith("sh") and words[1] in ("-c", "-lc"):
        return _commands(words[2])
    runs = groupby(words, lambda word: bool(_SEPARATOR.fullmatch(word)))
    return [" ".join(run) for between, run in runs if not between]


def _covers(entry: str, tool: str, command: str) -> bool:
    declaration = _DECLARATION.fullmatch(entry)
    if not declaration or not same_tool(declaration["tool"].strip(), tool):
        return False
    if not command or not declaration["scope"]:
        return True
    scope = re.sub(r":\*$", " *", declaration["scope"])
    return fnmatchcase(command, scope) or fnmatchcase(f"{command} ", scope)
