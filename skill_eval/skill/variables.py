"""The variables by which a command names the root of a plugin, a skill or a project."""

from __future__ import annotations

import re
from pathlib import Path

from skill_eval.skill.target import Target

PLUGIN_VARIABLES = (
    *("CLAUDE_PLUGIN_ROOT", "CODEX_PLUGIN_ROOT", "CURSOR_PLUGIN_ROOT", "COPILOT_PLUGIN_ROOT", "PLUGIN_ROOT"),
    "extensionPath",
)
SKILL_VARIABLES = ("CLAUDE_SKILL_DIR",)
PROJECT_VARIABLES = (
    *("CLAUDE_PROJECT_DIR", "GEMINI_PROJECT_DIR", "CURSOR_PROJECT_DIR", "workspaceFolder", "workspacePath"),
    "PWD",
)
_VARIABLE = r"\$\{(?:env:)?(\w+)(?::?[-=?](?:[^{}]|\{[^{}]*\})*)?\}|\$(?:env:)?(\w+)|%(\w+)%"


def root_variables(target: Target) -> dict[str, Path]:
    """The variables that stand for a folder in the subject's commands, as far as they are known."""
    project = target.project or (target.folder if target.subject == "settings" else None)
    home = target.home
    if target.agent_folder and not home:  # named by itself, so it may be a project's or a user's
        project = home = target.folder.parent
    folders = {
        PLUGIN_VARIABLES: target.plugin_root or (target.folder if target.subject == "plugin" else None),
        SKILL_VARIABLES: target.folder if target.subject != "settings" else None,
        PROJECT_VARIABLES: project,
        ("HOME", "USERPROFILE", "userHome"): home,
    }
    return {name: folder for names, folder in folders.items() if folder for name in names}


def split_variable(word: str) -> tuple[str, str]:
    """`${ROOT}/a/b` as its variable and `a/b`. The variable is empty where the word starts with none."""
    word = (
        word.replace("${/}", "/").replace("${pathSeparator}", "/").replace("\\", "/").removeprefix("file://")
    )
    if word.startswith("~/"):
        return "HOME", word[2:]
    if found := re.match(_VARIABLE, word):
        return found[1] or found[2] or found[3], word[found.end() :].lstrip("/")
    return "", word
