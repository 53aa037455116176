"""Whether a command was seen to its end. Its own exit code does not tell: `a.py | head` hides a crash."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from skill_eval.probe import mcp
from skill_eval.probe.result import Outcome
from skill_eval.probe.steps import Step
from skill_eval.sandbox.watch.seen import Seen

_NOT_FOUND = 127
_NO_PROGRAM = re.compile(
    r"^cannot start \S+: |: command not found|: \d+: \S+: not found$|env: .*No such file"
)
_INTERPRETER = re.compile(r"/(?:python[\d.]*|node|\w*sh|perl|ruby)$")
_USAGE = re.compile(r"usage:", re.I)
_ONLY_ASKS = {"-h", "--help", "help", "--version"}


class Watched(NamedTuple):
    step: Step
    seen: Seen
    outcome: Outcome
    reason: str = ""


def outcome_of(step: Step, seen: Seen, timeout: float, scripts: Collection[str]) -> Watched:
    """`scripts` are the file names of the subject's own."""
    said = seen.last_lines[-1] if seen.last_lines else ""
    if seen.exceeded:
        return Watched(step, seen, "over a limit", f"it reached the limit of {seen.exceeded}")
    if seen.exit_code is None:
        return Watched(step, seen, "timed out", f"it was still running after {timeout:g} s")
    if missing := next(filter(_NO_PROGRAM.search, seen.last_lines), ""):
        return Watched(step, seen, "no interpreter", missing)
    if seen.exit_code:
        outcome: Outcome = "no interpreter" if seen.exit_code == _NOT_FOUND else "failed"
        return Watched(step, seen, outcome, f"exit code {seen.exit_code}" + (f": {said}" if said else ""))
    for words, exit_code in seen.ended:
        if exit_code == _NOT_FOUND:
            named = (line for line in seen.last_lines if "No such file" in line)
            return Watched(step, seen, "no interpreter", next(named, "a program that it starts is missing"))
        if exit_code and (name := posixpath.basename(_script_in(words))) in scripts:
            return Watched(step, seen, "failed", f"{name} ended with exit code {exit_code}")
    if step.kind == "script" and any(map(_USAGE.match, seen.last_lines)):
        return Watched(step, seen, "failed", "it only printed its usage")
    return ended(step, seen, mcp.unheard(seen.last_lines) if step.kind == "MCP server" else "")


def ended(step: Step, seen: Seen, problem: str) -> Watched:
    if seen.unanswered and not problem:
        problem = f"the probe did not answer at {', '.join(seen.unanswered[:5])}"
    return Watched(step, seen, "failed" if problem else "finished", problem)


def unfinished(watched: Sequence[Watched]) -> Iterator[Watched]:
    """A script that only wants arguments is left out, if it did its work for a command that gave it some."""
    worked = {
        posixpath.normpath(posixpath.join(one.step.cwd, _script_in(words)))
        for one in watched
        if one.outcome == "finished" and one.step.kind != "agent"
        for words, exit_code in one.seen.ended
        if exit_code == 0 and _ONLY_ASKS.isdisjoint(words)
    }
    for one in watched:
        wants_arguments = one.step.kind == "script" and one.outcome == "failed" and not one.seen.unanswered
        if one.outcome != "finished" and not (wants_arguments and one.step.command[-1] in worked):
            yield one


def _script_in(words: Sequence[str]) -> str:
    """The file that a program's first words run."""
    if words and _INTERPRETER.search(words[0]):
        words = [word for word in words[1:] if not word.startswith("-")]
    return words[0] if words else ""
