"""The exact paths that a command, a manifest or a text names."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from skill_eval.skill.configs import mapping, strings, walk
from skill_eval.skill.file import SkillFile
from skill_eval.skill.languages import extension, language_named
from skill_eval.skill.layouts import Role
from skill_eval.skill.regions import Region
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
_INTERPRETER = (
    r"(?:ba|z|da|k|fi)?sh|python[\d.]*|py|node|deno|bun|tsx|ts-node|ruby|perl|php|pwsh|powershell|source|\."
    r"|osascript|uv|java"
)
_WRAPPERS = (
    "env",
    "exec",
    "sudo",
    "nohup",
    "time",
    "timeout",
    "command",
    "npx",
    "then",
    "do",
    "else",
    "if",
    "!",
)
_INLINE_CODE = ("-c", "-lc", "-ec", "-command")
_COMPONENTS = {
    "hooks": Role.HOOKS,
    "mcpServers": Role.MCP,
    "lspServers": Role.LSP,
    "monitors": Role.MONITORS,
    "settings": Role.SETTINGS,
    "commands": Role.PROMPT,
    "agents": Role.PROMPT,
    "skills": None,
    "outputStyles": Role.INSTRUCTIONS,
    "rules": Role.INSTRUCTIONS,
    "contextFileName": Role.INSTRUCTIONS,
    "workflows": None,
    "themes": None,
    "apps": None,
}
_NAMED_BY_SETTINGS = (
    "instructions",
    "model_instructions_file",
    "experimental_instructions_file",
    "config_file",
)
_PATH = r"[\w@+%-][\w./@+%-]{0,300}"


def root_variables(target: Target) -> dict[str, Path]:
    """The variables that stand for a folder in the subject's commands, as far as they are known."""
    project = target.project or (target.folder if target.subject == "settings" else None)
    if target.agent_folder and not target.project:
        project = target.folder.parent
    folders = {
        PLUGIN_VARIABLES: target.plugin_root or (target.folder if target.subject == "plugin" else None),
        SKILL_VARIABLES: target.folder if target.subject != "settings" else None,
        PROJECT_VARIABLES: project,
        ("HOME", "USERPROFILE", "userHome"): target.home,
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


def is_script_name(path: str) -> bool:
    language = language_named(extension(path)) if "." in path.rpartition("/")[2] else None
    return bool(language and language.is_code)


def words_of_command(command: str, depth: int = 0) -> Iterator[tuple[str, bool]]:
    """Each word that could be a path, and whether it is run rather than handed to a program."""
    expects = "program"
    for word in _shell_words(command):
        value = word.partition("=")[2] if re.match(r"[\w-]+=", word) else word
        name = word.rpartition("/")[2].lower().removesuffix(".exe")
        if re.fullmatch(r"[;&|(){}\n]+", word):
            expects = "program"
        elif re.fullmatch(r"[<>&]+", word):
            expects = "script" if expects == "script" and word == "<" else "argument"
        elif expects == "code" and depth < 3:
            yield from words_of_command(word, depth + 1)
            expects = "argument"
        elif value != word or word.startswith("-"):
            if expects == "script" and word.lower() in _INLINE_CODE:
                expects = "code"
            elif word in ("-m", "-e", "--eval", "-p"):
                expects = "argument"
            elif "/" in value:
                yield from ((part, False) for part in value.split() if "/" in part)
        elif expects == "program" and (name in _WRAPPERS or name.isdigit()):
            continue
        elif expects != "argument" and re.fullmatch(_INTERPRETER, name):
            yield word, False
            expects = "script"
        elif expects == "script" and not ("/" in word or is_script_name(word)):
            yield word, False  # a subcommand, as in `uv run`, or the value of an option
        else:
            yield word, expects != "argument" and ("/" in word or is_script_name(word))
            expects = "argument"


def _shell_words(command: str) -> Iterator[str]:
    command = re.sub(r"\$\(git rev-parse --show-toplevel[^()]{0,80}\)|\$\(pwd\)", "$PWD", command)
    word = r"""(?:\$\{[^\s"']{0,200}\}|[^\s;&|()<>"']|"[^"]*"?|'[^']*'?)+"""
    for token in re.findall(rf"[;&|()\n]+|[<>]+&?|{word}", command.replace("\\\n", " ")):
        yield re.sub(r""""([^"]*)"?|'([^']*)'?""", lambda part: part[1] or part[2] or "", token)


def components_of(file: SkillFile) -> Iterator[tuple[str, Role | None]]:
    """The paths that a manifest or a settings file has the agent load, and as what."""
    settings = mapping(file.config.value)
    if file.role is Role.MANIFEST:
        extensions = mapping(settings.get("extensions")).values()
        for section in (settings, settings.get("experimental"), *extensions):
            for key, role in _COMPONENTS.items():
                yield from ((path, role) for path in _paths(mapping(section).get(key), role))
    elif file.role is Role.SETTINGS:
        for keys, text in walk(settings):
            if not (keys and isinstance(text, str)):
                continue
            if keys[-1] in _NAMED_BY_SETTINGS and not re.search(r"\s", text):
                yield text, Role.SETTINGS if keys[-1] == "config_file" else Role.INSTRUCTIONS
            elif keys in (("context", "fileName"), ("contextFileName",), ("project_doc_fallback_filenames",)):
                yield text, Role.INSTRUCTIONS
            elif keys[-1] in ("prompt", "template"):
                yield from ((path, Role.INSTRUCTIONS) for path in re.findall(r"\{file:([^}]{1,300})\}", text))
    elif file.path == "package.json" and "opencode" in file.words:
        entry_points = walk([settings.get("main"), settings.get("exports")])
        paths = [path for _, path in entry_points if isinstance(path, str) and not path.endswith(".d.ts")]
        yield from ((path, Role.MODULE) for path in paths or ["index.js", "index.ts"] if is_script_name(path))


def _paths(value: Any, role: Role | None) -> list[str]:
    if role is Role.PROMPT and isinstance(value, dict):  # commands by name
        return [path for command in value.values() for path in strings(mapping(command).get("source"))]
    return strings(value) or strings(mapping(value).get("paths"))


def imports_of(file: SkillFile) -> Iterator[str]:
    """An instruction file's `@path`, which the agent replaces with that file."""
    for found in re.finditer(r"(?<!\S)@((?:~/|\.{1,2}/|/)?[\w.][\w./-]{0,300})", file.text):
        if not file.fence_at(found.start()):
            yield found[1].rstrip(".")


def paths_leading_up(file: SkillFile) -> Iterator[tuple[str, bool]]:
    """Each path that starts at `../` or at a plugin's root, and whether the text has it run."""
    starts = "|".join((*PLUGIN_VARIABLES, *SKILL_VARIABLES))
    for found in re.finditer(
        rf"(?:\$\{{?(?:{starts})\}}?\"?/(?:\.\./)*|(?<!\.)(?:\.\./)+)\.?{_PATH}", file.text
    ):
        if file.language.is_code and file.region_at(found.start()) is Region.COMMENT:
            continue
        runner = rf"(?:^|[\s`(;&|])(?:(?!\.)(?:{_INTERPRETER})|uv run) (?:-\S+ )*[\"']?(?:\S*/)?$"
        is_run = re.search(runner, file.before(found.start(), 80)) is not None
        yield unquote(found[0].replace('"', "")).rstrip("."), is_run


def paths_beside(file: SkillFile) -> Iterator[str]:
    """Every word that could be a path from the file's own folder or from the root, imports included."""
    for word in sorted({word.rstrip(".") for word in re.findall(r"[\w.~@+/-]{3,300}", file.text)}):
        if "." in word or "/" in word:
            yield word
            yield word.partition("/")[2]  # after a variable that holds the folder
        if word.startswith(("./", "../")):
            stem = word.removesuffix(".js")
            yield from (stem + ending for ending in (".js", ".ts", ".mjs", ".cjs", "/index.js", "/index.ts"))
    for found in re.finditer(r"(?m)^[ \t]*(?:from ([\w.]+) )?import \(?([\w., ]{1,300})", file.text):
        package = (found[1] or "").strip(".").replace(".", "/")
        for name in ["", *re.findall(r"[\w.]+", found[2])]:
            module = os.path.join(package, name.replace(".", "/")).strip("/")  # noqa: PTH118
            yield from (f"{module}.py", f"{module}/__init__.py")
