"""What the probe says to an MCP server: a greeting, and then one call of each tool."""

from __future__ import annotations

import json
from collections.abc import Iterable
from contextlib import suppress
from typing import Any

_MOST_TOOLS = 100
_LIST = 2  # the id of the request for the tools
_SAMPLES: dict[str, object] = {"integer": 1, "number": 1, "boolean": False, "array": [], "object": {}}


def greeting() -> str:
    client = {
        "protocolVersion": "2025-06-18",
        "capabilities": {},
        "clientInfo": {"name": "agent", "version": "1"},
    }
    return _lines(
        [
            {"id": 1, "method": "initialize", "params": client},
            {"method": "notifications/initialized"},
            {"id": _LIST, "method": "tools/list", "params": {}},
        ]
    )


def tool_calls(printed: Iterable[str]) -> str:
    """The calls for the tools that the server listed."""
    return _lines(_calls(_replies(printed))[:_MOST_TOOLS])


def unheard(printed: Iterable[str]) -> str:
    """What the server did not answer, if anything. An error is an answer."""
    replies = _replies(printed)
    if _LIST not in replies:
        return "it did not list its tools"
    try:
        count = len(replies[_LIST]["result"]["tools"]) if "error" not in replies[_LIST] else 0
    except (LookupError, TypeError):
        return "its list of tools is malformed"
    silent = count - sum(call["id"] in replies for call in _calls(replies))
    return f"{silent:,} of its {count:,} tools gave no answer" if silent else ""


def _replies(printed: Iterable[str]) -> dict[object, Any]:
    replies = {}
    for line in printed:
        with suppress(ValueError, LookupError, TypeError, RecursionError):
            reply = json.loads(line)
            replies[reply["id"]] = reply
    return replies


def _calls(replies: dict[object, Any]) -> list[dict[str, Any]]:
    with suppress(LookupError, TypeError, AttributeError):
        tools = replies[_LIST]["result"]["tools"]
        return [_call(number, tool) for number, tool in enumerate(tools, _LIST + 1)]
    return []


def _call(number: int, tool: dict[str, Any]) -> dict[str, Any]:
    fields = (tool.get("inputSchema") or {}).get("properties", {})
    arguments = {
        name: (field.get("enum") or [_SAMPLES.get(str(field.get("type")), "sample")])[0]
        for name, field in fields.items()
        if isinstance(field, dict)
    }
    return {"id": number, "method": "tools/call", "params": {"name": tool["name"], "arguments": arguments}}


def _lines(messages: Iterable[dict[str, Any]]) -> str:
    return "".join(json.dumps({"jsonrpc": "2.0", **message}) + "\n" for message in messages)
