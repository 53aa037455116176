"""The commands that Codex's sandbox stopped. They are often in no event, but they are in its log."""

from __future__ import annotations

import json
import re
import shlex
from collections import Counter
from contextlib import suppress

from skill_eval.agents.protocol import AgentRun, ToolCall

LOG_FILTER = "error,codex_otel.log_only[{tool_result_seq}]=info"
_OPENING = re.compile(
    r'event\.name="codex\.tool_result".*? tool_name=(\S+).*? call_id=(\S+).*? arguments=(.*)'
)
_CLOSING = re.compile(r"(?:^| )(?:mcp_server|event\.timestamp)=.*conversation\.id=.*")
_DENIED = re.compile(r"Read-only file system|Operation not permitted|Permission denied")


class ToolLog:
    def __init__(self, run: AgentRun) -> None:
        self._run = run
        self._open: ToolCall | None = None
        self._denied: list[tuple[int, ToolCall]] = []  # each with its place among the steps

    def takes(self, line: str) -> bool:
        """Whether this line of standard error is part of a tool's record."""
        if self._open is None:
            if not (opening := _OPENING.search(line)):
                return False
            self._open, line = ToolCall(opening[1], {}, opening[2], status="denied"), opening[3]
            with suppress(ValueError, LookupError, TypeError):
                self._open.input["command"] = json.JSONDecoder().raw_decode(line)[0]["cmd"]
        call = self._open
        call.output += _CLOSING.sub("", line) + "\n"
        if _CLOSING.search(line):
            self._open, call.output = None, call.output.partition("\nOutput:\n")[2].strip()
            if call.name == "exec_command" and call.input and _DENIED.search(call.output):
                call.name = "shell"
                self._denied.append((len(self._run.steps), call))
        return True

    def restore_missing(self) -> list[ToolCall]:
        """Puts each that no event told of among the steps, and returns them."""
        told = Counter(_script(call) for call in self._run.tool_calls if call.name == "shell")
        restored: list[ToolCall] = []
        for place, call in self._denied:
            told[str(call.input["command"])] -= 1
            if told[str(call.input["command"])] < 0:
                self._run.steps.insert(place + len(restored), call)
                restored.append(call)
        self._denied.clear()
        return restored


def _script(call: ToolCall) -> str:
    """An event has the command as `bash -c SCRIPT`."""
    try:
        return shlex.split(call.input["command"])[-1]
    except (ValueError, IndexError):
        return ""
