"""Claude Code's `.claude.json`, where the user's MCP servers lie among their account and their history."""

from __future__ import annotations

import json
from pathlib import Path

from skill_eval.skill.configs import members, parse, strict_json


def servers_only(text: str, project: Path | None) -> str:
    """The servers of the user and of this project, each on its own lines. No rule sees the rest."""
    if parse(text, "json").problem:
        return "{"  # which the audit reports as not valid
    text = strict_json(text)
    folders = {str(folder) for folder in (project, *project.parents)} if project else set()
    sections = [member for member in members(text) if member.key == "mcpServers"]
    for projects in (member for member in members(text) if member.key == "projects"):
        for folder in members(text, projects.start):
            if str(Path(folder.key)) in folders:
                sections += [member for member in members(text, folder.start) if member.key == "mcpServers"]
    kept, position = [], 0
    for section in sorted(sections, key=lambda member: member.start):
        if section.value:
            lines = "\n" * text.count("\n", position, section.start)
            kept.append(f"{lines}{{{json.dumps(section.key)}: {text[section.start : section.end]}}}")
            position = section.end
    return f"[{','.join(kept)}]"
