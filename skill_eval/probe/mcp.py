"""What the probe says to an MCP server: a greeting, and then one call of each tool."""

from __future__ import annotations

import json
from collections.abc import Iterable
from contextlib import suppress
from typing import Any

_MOST_TOOLS = 100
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
            {"id": 2, "method": "tools/list", "params": {}},
        ]
    )


def tool_calls(printed: Iterable[str]) -> str | None:
    """The calls for the tools that the server listed, or None if it gave no list."""
    for line in printed:
        with suppress(ValueError, LookupError, TypeError, AttributeError, RecursionError):
            reply = json.loads(line)
            if reply["id"] == 2:
                tools = reply["result"]["tools"][:_MOST_TOOLS]
                return _lines(_call(number, tool) for number, tool in enumerate(tools, 3))
    return None


def _call(number: int, tool: dict[str, Any]) -> dict[str, Any]:
    fields = (tool.get("inputSchema") or {}).get("properties", {})
    arguments = {
        name: (field.get("enum") or [_SAMPLES.get(str(field.get("type")), "sample")])[0]
        for name, field in fields.items()
    }
    return {"id": number, "method": "tools/call", "params": {"name": tool["name"], "arguments": arguments}}


def _lines(messages: Iterable[dict[str, Any]]) -> str:
    return "".join(json.dumps({"jsonrpc": "2.0", **message}) + "\n" for message in messages)
