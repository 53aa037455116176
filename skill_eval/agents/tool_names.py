"""One name for a tool that each agent calls something else."""

from __future__ import annotations

from skill_eval.agents.protocol import ToolCall

_ALIASES = {
    "Bash": ("shell", "terminal", "command_execution", "exec_command", "run_shell_command"),
    "Read": ("read_file", "read_many_files"),
    "Write": ("write_file",),
    "Edit": ("multiedit", "replace", "apply_patch", "file_change", "text_editor"),
    "Glob": ("list_directory", "list_files", "list"),
    "Grep": ("grep_search", "search_file_content"),
    "Skill": ("activate_skill",),
    "WebFetch": ("web_fetch",),
    "WebSearch": ("web_search", "google_web_search"),
}
_COMMON = {alias: name for name, aliases in _ALIASES.items() for alias in (name.lower(), *aliases)}


def common_name(tool: str) -> str:
    """Claude Code's name for it, since `allowed-tools` is written in those."""
    return _COMMON.get(tool.lower(), tool)


def same_tool(first: str, second: str) -> bool:
    return common_name(first).lower() == common_name(second).lower()


def input_text(call: ToolCall) -> str:
    """The values that the tool was given, free of JSON's escapes."""
    return " ".join(_leaves(call.input))


def _leaves(value: object) -> list[str]:
    if isinstance(value, dict):
        value = list(value.values())
    if isinstance(value, list):
        return [leaf for item in value for leaf in _leaves(item)]
    return [str(value)]
