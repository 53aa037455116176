"""Telling where each string of a script goes: nowhere, to the screen, or to something that acts on it."""

from __future__ import annotations

import re
from bisect import bisect_right
from enum import IntEnum
from itertools import accumulate
from typing import TYPE_CHECKING, Any

from skill_eval.audit.code import interpreter
from skill_eval.audit.code.events import Act, Followed, Kind, Mark
from skill_eval.audit.code.follow import follow
from skill_eval.audit.code.parse import tree
from skill_eval.audit.code.tables import names
from skill_eval.audit.code.values import Value
from skill_eval.skill.file import SkillFile

if TYPE_CHECKING:
    from skill_eval.audit.code.invocation import Invocation
    from skill_eval.audit.code.scopes import Scope


class Reach(IntEnum):
    NOWHERE = 0
    PRINTED = 1
    USED = 2


_ASSERTION = r"(?i)assert\w*|expect\w*|should\w*|raises"
_TEST_LIBRARIES = (
    r"(?m)^\s*(?:import|from) (?:pytest|unittest)\b"
    r"|[\"'](?:node:test|bun:test|vitest|@jest/globals|mocha)[\"']"
)
_TEST_FILE = r"(?:^|/)test_[^/]*\.py$|_test\.py$|\.(?:test|spec)\.\w+$"
_RECORDS = (".log", ".csv", ".tsv")  # nothing runs these, or takes orders from them
_SHOWS = names(
    "print pprint log debug info warn warning error exception critical trace echo secho exit fail die "
    "add_argument add_option add_parser add_subparsers argumentparser option argument description usage "
    "addhelptext panel markdown"
)
# These look at a text or hold it. What they give carries it on.
_ONLY_LOOKS = names(
    "any all map filter find findindex findall finditer rfind index indexof lastindexof search match "
    "matchall fullmatch sub subn escape regexp some every foreach flat flatmap reduce concat slice "
    "substring sort has get pop keys upper touppercase casefold title splitlines padstart padend repeat "
    "ljust rjust center replaceall fnmatch fnmatchcase enumerate zip next iter min max sum repr dict "
    "frozenset object array freeze dumps stringify loads parse copy deepcopy field namedtuple super "
    "parametrize describe it each join split format % replace append add extend insert update push unshift "
    "setdefault removeprefix removesuffix partition rpartition"
)
_TO_A_MODEL = names(
    "system prompt messages instructions system_prompt systemprompt system_instruction contents"
)


class Tracer:
    def __init__(self, file: SkillFile) -> None:
        self._file = file
        self.caller: Scope | None = None  # of the call whose arguments were worked out last
        self._in_assertion = 0
        self._reaches: dict[tuple[int, int], Reach] = {}
        self._walked: dict[int, tuple[Reach, object]] = {}
        self._tests: dict[SkillFile, bool] = {}

    def traced(self, node: tree.Text, scope: Scope) -> Value:
        if scope.module.file is not self._file or scope.module.pinned_at is not None:
            return Value((node.value,), scope.module.holes if tree.HOLE in node.value else ())
        self._reaches.setdefault((node.at, node.end), Reach.NOWHERE)
        return Value((node.value,), (Mark(Kind.LITERAL, "", (), literals=node),))

    def arguments_of(self, call: tree.Call, scope: Scope) -> Value:
        callee, words = call.callee, []
        while isinstance(callee, tree.Member) and isinstance(callee.key, tree.Text):
            words.append(callee.key.value)
            callee = callee.owner
        words.append(callee.id if isinstance(callee, tree.Name) else "")
        is_assertion = any(re.fullmatch(_ASSERTION, word) for word in words)
        self._in_assertion += is_assertion
        try:
            return interpreter.evaluate(call.arguments, scope)
        finally:
            self._in_assertion -= is_assertion
            self.caller = scope

    def use(self, value: Value, reach: Reach = Reach.USED) -> None:
        waiting: list[Any] = [mark.literals for mark in value.marked(Kind.LITERAL)]
        while waiting:
            literals = waiting.pop()
            if isinstance(literals, tree.Text):
                place = (literals.at, literals.end)
                self._reaches[place] = max(reach, self._reaches[place])
            elif self._walked.get(id(literals), (Reach.NOWHERE,))[0] < reach:
                self._walked[id(literals)] = (reach, literals)
                waiting += literals

    def show(self, value: Value) -> None:
        self.use(value, Reach.PRINTED)

    def write(self, path: Value, content: Value) -> None:
        if path.ref.endswith(("stdout", "stderr")) or path.text in (
            "/dev/stderr",
            "/dev/stdout",
            "/dev/null",
        ):
            self.show(content)
        elif not all(text.endswith(_RECORDS) for text in path.texts):
            self.use(content)

    def hand_over(self, value: Value, scope: Scope) -> None:
        """Code that cannot be seen may do anything with it, unless a test is trying that code."""
        file = scope.module.file
        if file not in self._tests:
            self._tests[file] = bool(
                re.search(_TEST_FILE, file.path) or re.search(_TEST_LIBRARIES, file.text)
            )
        if not self._in_assertion and not self._tests[file]:
            self.use(value)

    def unknown_call(self, call: Invocation) -> None:
        method = call.method
        if call.option(*_TO_A_MODEL):
            self.use(call.everything)
        elif method in _SHOWS or method.endswith(("error", "exception", "warning", "exit")):
            self.show(call.everything)
        elif method not in _ONLY_LOOKS and not re.search(
            rf"(?:^|\.)(?:{_ASSERTION[4:]})\b", call.callee.ref or method
        ):
            self.hand_over(call.everything, call.scope)

    def strings(self) -> Strings:
        return Strings(self._reaches)


class Strings:
    """The places of a script's strings, by how far they reach."""

    def __init__(self, reaches: dict[tuple[int, int], Reach]) -> None:
        self._spans: dict[Reach, tuple[list[int], list[int]]] = {}
        for reach in Reach:
            spans = sorted(span for span, found in reaches.items() if found is reach)
            self._spans[reach] = (
                [start for start, _ in spans],
                list(accumulate((end for _, end in spans), max)),
            )

    def reach_at(self, offset: int) -> Reach | None:
        """None outside the strings that were followed."""
        for reach in reversed(Reach):
            starts, ends = self._spans[reach]
            index = bisect_right(starts, offset) - 1
            if index >= 0 and offset < ends[index]:
                return reach
        return None


def trace_strings(file: SkillFile, files: list[SkillFile], followed: Followed) -> Strings:
    """Follow the script again, with all that uses it, while its strings carry marks."""
    involved = [file]
    for used in involved:
        users = followed.users.get(used, set()).difference(involved)
        involved += sorted(users, key=lambda user: user.path)
    tracer = Tracer(file)
    events = follow(files, involved, tracer).events
    is_unsure = any(
        event.act is Act.GIVE_UP or (event.act is Act.READ_LOOSELY and event.step.file is file)
        for event in events
    )
    return Strings({}) if is_unsure else tracer.strings()
