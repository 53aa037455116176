"""The exact checks on tool calls: whether, how often and in what order."""

from __future__ import annotations

import json
import re

from skill_eval.agents.protocol import ToolCall
from skill_eval.agents.tool_names import common_name, input_text, same_tool
from skill_eval.core.safe_text import shorten
from skill_eval.grading.language import Check
from skill_eval.grading.regex import search
from skill_eval.grading.work import Verdict, Work

_EXCERPT = 60
# How each agent answers a call to a tool that it does not have.
_NO_SUCH_TOOL = re.compile(
    r"No such tool available|^unsupported call|tried to call unavailable tool|^Tool \S+ not found", re.I
)


def check_calls(check: Check, work: Work) -> Verdict:
    tried = _places(check, work)
    # A ban is broken by the attempt. A call that is asked for must have reached a tool.
    made = [place for place in tried if not _went_nowhere(work.tool_calls[place])]
    if check.kind == "avoids":
        return Verdict(not tried, _first_of(tried, work))
    if tried and not made and check.least:
        return Verdict(False, f"it tried {work.tool_calls[tried[0]].name}, but the trial has no such tool")
    if check.later:
        return _check_order(check, made, work)
    if (check.least, check.most) == (1, None):
        return Verdict(bool(made), _first_of(made, work))
    within = check.least <= len(made) and (check.most is None or len(tried) <= check.most)
    return Verdict(within, f"the number of such calls is {len(tried)}")


def _check_order(check: Check, earlier: list[int], work: Work) -> Verdict:
    assert check.later
    later = _places(check.later, work)
    if not earlier or all(_went_nowhere(work.tool_calls[place]) for place in later):
        return Verdict(False, f"{(check.later if earlier else check).subject}: {_first_of([], work)}")
    evidence = f"the first such {check.subject} is call {earlier[0] + 1}"
    return Verdict(
        earlier[0] < later[0], f"{evidence}, and the first such {check.later.subject} call {later[0] + 1}"
    )


def _places(check: Check, work: Work) -> list[int]:
    calls = {place: call for place, call in enumerate(work.tool_calls) if same_tool(call.name, check.subject)}
    if not check.is_regex:
        return [place for place, call in calls.items() if check.operand.lower() in input_text(call).lower()]
    inputs = [json.dumps(call.input, ensure_ascii=False, separators=(",", ":")) for call in calls.values()]
    return [place for place, found in zip(calls, search(check, inputs), strict=True) if found.matches]


def _went_nowhere(call: ToolCall) -> bool:
    return call.status != "ok" and bool(_NO_SUCH_TOOL.search(call.output[:200]))


def _first_of(places: list[int], work: Work) -> str:
    if places:
        call = work.tool_calls[places[0]]
        return f"it called {call.name}: {shorten(input_text(call), _EXCERPT)}"
    called = ", ".join(sorted({common_name(call.name) for call in work.tool_calls})) or "none"
    return f"there was no such call (tools called: {called})"
