"""Reading a case's `mcp_mocks`. They are data: the one program that serves them is ours."""

from __future__ import annotations

import re
from typing import Any

from skill_eval.agents.protocol import MockServer
from skill_eval.errors import SkillEvalError
from skill_eval.evals.entries import Entry

_SERVERS = '[{"name": "tracker", "tools": {"get_ticket": {"responses": [{"return": "open"}]}}}]'
_TOOLS = '{"get_ticket": {"responses": [{"return": "open"}]}}'
_RESPONSES = '[{"match": {"id": 7}, "return": {"state": "open"}}]'
_NAME = re.compile(r"[A-Za-z][A-Za-z0-9_-]*")
_LONGEST_NAMES = 56  # of server and tool together: an agent adds to them, and model APIs take 64


def read_mocks(entry: Entry) -> tuple[MockServer, ...]:
    servers: dict[str, MockServer] = {}
    for fields in entry.items("mcp_mocks", _SERVERS):
        server = entry.part("mcp_mocks", fields, _SERVERS)
        name = server.text("name", '"tracker"').strip()
        tools = server.table("tools", _TOOLS)
        if not tools:
            raise server.wrong(
                "tools", "an object with at least one tool", server.get("tools") or None, _TOOLS
            )
        if name in servers:
            raise SkillEvalError(f'{entry.where}: two of its mock servers are called "{name}".')
        for tool in tools:
            if not (_NAME.fullmatch(name) and _NAME.fullmatch(tool)) or len(name + tool) > _LONGEST_NAMES:
                raise SkillEvalError(
                    f'{entry.where}: an agent cannot call a tool "{tool}" of a server "{name}".',
                    f"Begin each with a letter, and use letters, digits, _ and -: {_LONGEST_NAMES} in all.",
                )
            if f"{name}_{tool}" == "external_directory":  # allowing the tool would grant that permission
                raise SkillEvalError(
                    f"{entry.where}: {name}_{tool} is a name that opencode keeps for itself."
                )
        servers[name] = MockServer(
            name, {tool: _tool(tool, server.part("tools", tools[tool], _TOOLS)) for tool in tools}
        )
    return tuple(servers.values())


def _tool(name: str, tool: Entry) -> dict[str, Any]:
    """A tool with one reply may hold that reply's keys itself."""
    listed = [tool.part("responses", each, _RESPONSES) for each in tool.items("responses", _RESPONSES)]
    schema = tool.table(tool.key("input_schema", "inputschema"), '{"type": "object"}')
    return {
        "description": tool.text("description") if tool.get("description") else name,
        "input_schema": {"type": "object", "properties": {}, **schema},
        "responses": [_response(name, response) for response in listed or [tool]],
    }


def _response(tool: str, response: Entry) -> dict[str, Any]:
    if response.has("return") == response.has("error"):
        message = f'{response.where}: each reply of "{tool}" needs either "return" or "error".'
        raise SkillEvalError(message, f'Example: "responses": {_RESPONSES}')
    patterns = response.table("match_regex", '{"title": "^Fix"}')
    for pattern in patterns.values():
        try:
            re.compile(pattern)
        except (re.error, TypeError, OverflowError, RecursionError) as error:
            raise response.wrong("match_regex", "valid patterns", pattern, '{"title": "^Fix"}') from error
    reply = "return" if response.has("return") else "error"
    return {
        "match": response.table("match", '{"id": 7}'),
        "match_regex": patterns,
        reply: response.get(reply),
    }
