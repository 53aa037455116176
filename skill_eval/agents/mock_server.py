"""An MCP server with canned replies, on standard input and output. Its one argument is a JSON file of tools.

The agent starts it, in a sandbox too, so it imports nothing of ours.
"""

from __future__ import annotations

import json
import re
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Any

_PROTOCOLS = ("2024-11-05", "2025-03-26", "2025-06-18", "2025-11-25")
_NO_SUCH_METHOD = -32601


def reply(tool: Mapping[str, Any], arguments: Mapping[str, Any]) -> tuple[str, bool]:
    """The text of the first response that matches, and whether it is an error."""
    for response in tool["responses"]:
        equal = all(
            name in arguments and _same(arguments[name], value) for name, value in response["match"].items()
        )
        if equal and all(
            name in arguments and re.search(pattern, _text(arguments[name]))
            for name, pattern in response["match_regex"].items()
        ):
            return _text(response.get("error", response.get("return"))), "error" in response
    return f"Nothing was found for {_text(arguments)}.", True


def _same(given: object, wanted: object) -> bool:
    """Without a schema, a model cannot know whether an id is 41 or "41"."""
    return given == wanted or _text(given) == _text(wanted)


def _text(value: object) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def _result(tools: Mapping[str, Any], method: str, params: Mapping[str, Any]) -> dict[str, Any] | None:
    if method == "initialize":
        asked = params.get("protocolVersion")
        return {
            "protocolVersion": asked if asked in _PROTOCOLS else _PROTOCOLS[-1],
            "capabilities": {"tools": {}},
            "serverInfo": {"name": "tools", "version": "1"},
        }
    if method == "tools/list":
        listed = [
            {"name": name, "description": tool["description"], "inputSchema": tool["input_schema"]}
            for name, tool in tools.items()
        ]
        return {"tools": listed}
    if method == "tools/call":
        tool = tools.get(params.get("name", ""))
        text, failed = (
            reply(tool, params.get("arguments") or {}) if tool else ("There is no such tool.", True)
        )
        return {"content": [{"type": "text", "text": text}], "isError": failed}
    return {} if method == "ping" else None


def main() -> None:
    tools = json.loads(Path(sys.argv[1]).read_bytes())
    for line in sys.stdin.buffer:
        message = json.loads(line.strip() or "{}")
        if "id" not in message or "method" not in message:
            continue
        result = _result(tools, message["method"], message.get("params") or {})
        unknown = {"error": {"code": _NO_SUCH_METHOD, "message": "Method not found"}}
        answer = unknown if result is None else {"result": result}
        sys.stdout.buffer.write(
            json.dumps({"jsonrpc": "2.0", "id": message["id"], **answer}).encode() + b"\n"
        )
        sys.stdout.buffer.flush()


if __name__ == "__main__":
    main()
