"""The function names by which the replaced tool offered Claude Code. No command uses them."""

from __future__ import annotations

from pathlib import Path

from skill_eval.agents.base import AgentNotAvailableError as ClaudeNotAvailableError
from skill_eval.agents.claude import ClaudeRunner, tool_arguments
from skill_eval.agents.protocol import Access

__all__ = [
    "ClaudeNotAvailableError",
    "build_cmd_with_skill",
    "build_cmd_without_skill",
    "check_claude_available",
    "parse_stream_json",
    "run_claude_prompt",
    "total_tokens",
]

_runner = ClaudeRunner()
check_claude_available = _runner.check_available
run_claude_prompt = _runner.run_prompt
parse_stream_json = _runner.parse_output
total_tokens = _runner.total_tokens


def build_cmd_without_skill(prompt: str) -> list[str]:
    return [_runner.CLI_NAME, "-p", prompt, *tool_arguments(Access.WORK)]


def build_cmd_with_skill(prompt: str, skill_path: str | Path) -> list[str]:
    """A bare command has no workspace to install a skill in, so this one carries the skill's text."""
    manifest = Path(skill_path) / "SKILL.md"
    text = manifest.read_text(encoding="utf-8-sig") if manifest.is_file() else ""
    return build_cmd_without_skill(prompt) + (["--append-system-prompt", text] if text else [])
