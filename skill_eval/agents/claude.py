"""Claude Code."""

from __future__ import annotations

import json
from pathlib import Path
from typing import Any, ClassVar

from skill_eval.agents.cli_runner import CliRunner, Launch
from skill_eval.agents.protocol import Access, AgentRequest, Fault, Usage
from skill_eval.agents.transcript import Event, Transcript

_TOOLS = {
    Access.NONE: "",
    Access.READ: "Skill,Read,Glob,Grep",
    Access.WORK: "Skill,Read,Glob,Grep,Write,Edit,Bash",
}


class ClaudeTranscript(Transcript):
    def on_event(self, event: Event) -> None:
        kind = event["type"]
        if kind == "system":
            self._on_system(event)
        elif kind == "assistant" and event["message"].get("model") != "<synthetic>":
            for block in event["message"]["content"]:
                if block["type"] == "text":
                    self.say(block["text"])
                elif block["type"] == "tool_use":
                    self.call(block.get("id", ""), block["name"], block.get("input", {}))
        elif kind == "user":
            for block in event["message"]["content"]:
                if block["type"] == "tool_result":
                    status = "error" if block.get("is_error") else "ok"
                    self.result(block["tool_use_id"], status, _text(block.get("content", "")))
        elif kind == "result":
            self.complete = True
            self.run.cost_usd = event.get("total_cost_usd")
            self.run.usage = _usage(event.get("usage", {}))
            if event.get("is_error"):
                self.fail(event.get("result") or event["subtype"], event.get("api_error_status"))
            elif event.get("result"):
                self.run.text = event["result"]

    def _on_system(self, event: Event) -> None:
        if event["subtype"] == "init":
            self.run.model = event.get("model")
        elif event["subtype"] == "api_retry":
            self.retry(
                f"API error {event.get('error_status')}: {event.get('error')}", event.get("error_status")
            )


def _usage(counts: Event) -> Usage:
    return Usage(**{name: counts.get(name) or 0 for name in vars(Usage())})


def _text(content: Any) -> str:
    return content if isinstance(content, str) else "\n".join(block.get("text", "") for block in content)


class ClaudeRunner(CliRunner):
    CLI_NAME = "claude"
    INSTALL = "npm install -g @anthropic-ai/claude-code"
    SKILLS_FOLDER = ".claude/skills"
    TRANSCRIPT = ClaudeTranscript
    MAY_TOUCH: ClassVar[dict[Access, str]] = {
        Access.NONE: "Claude Code gets no tools.",
        Access.READ: "Claude Code may load skills and read files; it cannot write or run commands.",
        Access.WORK: "Claude Code runs commands on this machine as you, with no sandbox: "
        "it can reach your files, your environment variables and the network.",
    }

    def launch(self, request: AgentRequest, scratch: Path) -> Launch:
        arguments = [
            *("-p", "--output-format", "stream-json", "--verbose", "--no-session-persistence"),
            *("--setting-sources", "project", "--strict-mcp-config", "--permission-mode", "dontAsk"),
            *(f"--tools={_TOOLS[request.access]}", f"--allowedTools={_TOOLS[request.access]}"),
        ]
        if request.model:
            arguments.append(f"--model={request.model}")
        return Launch(arguments, request.prompt)
