"""Assertions about tools that no trial has. They would pass or fail whatever the skill does."""

from __future__ import annotations

from collections.abc import Iterable

from skill_eval.agents.tool_names import common_name
from skill_eval.evals.cases import Case
from skill_eval.grading.language import parse

# Only for the agents whose tools we fix. The others bring their own, which change with their version.
_TOOLS = {
    "claude": {"skill", "read", "glob", "grep", "write", "edit", "bash"},
    "inspect": {"skill", "read", "glob", "grep", "bash"},
}
_LACKED = {"codex": {"skill", "read", "glob", "grep", "write"}}  # it uses its shell, and writes by an edit
_NEVER_GIVEN = {"webfetch", "websearch", "task", "agent"}


def missing_tool_warnings(cases: Iterable[Case], agent: str) -> list[str]:
    """`agent` is a built-in one."""
    asking: dict[str, list[str]] = {}
    for case in cases:
        mocked = {server.full_name(tool).lower() for server in case.world.mcp_mocks for tool in server.tools}
        named = [tool for text in case.assertions for check in parse(text) for tool in check.tools]
        for tool in dict.fromkeys(named):
            if tool.lower() not in mocked and _lacks(agent, common_name(tool).lower()):
                asking.setdefault(tool, []).append(case.id)
    return [
        f'case "{first}"{f" and {len(others)} more" if others else ""}: no trial on {agent} has the tool '
        f"{tool}, so no call to it can succeed"
        + ('. Declare it in "mcp_mocks"' if tool.lower().startswith("mcp__") else "")
        for tool, (first, *others) in asking.items()
    ]


def _lacks(agent: str, tool: str) -> bool:
    if tool.startswith("mcp__") or tool in _NEVER_GIVEN:
        return True
    return tool in _LACKED.get(agent, ()) or tool not in _TOOLS.get(agent, [tool])
