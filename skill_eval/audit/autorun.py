"""Commands that a skill's configuration has run without anyone asking."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from functools import lru_cache
from typing import Any, Literal, NamedTuple

from skill_eval.core.patterns import Pattern
from skill_eval.skill.file import Origin, SkillFile
from skill_eval.skill.inventory import Skill
from skill_eval.skill.languages import Language, extension
from skill_eval.skill.yaml_scalars import YamlError
from skill_eval.skill.yaml_subset import Document

Kind = Literal["hook", "load-time snippet", "MCP server", "install script"]

_INSTALL_SCRIPTS = (
    "preinstall",
    "install",
    "postinstall",
    "prepare",
    "prepublish",
    "preprepare",
    "postprepare",
)
_SERVER_KEYS = ("mcpServers", "mcp_servers", "mcp-servers", "servers", "mcp", "lspServers")
_COMMAND_KEYS = ("apiKeyHelper", "statusLine", "awsAuthRefresh", "awsCredentialExport", "otelHeadersHelper")
_SNIPPETS = (
    Pattern(r"(?<![^\s(])!`(?P<command>[^`\n]{1,4000})`", "!`", exact_case=True),
    Pattern(r"```![ \t]{0,9}\n(?P<command>(?:[^`]|`(?!``)){1,4000})", "```!", exact_case=True),
)
_MOST_PLACED = 50  # each placing searches the file, so a flood of commands is placed at its top


class Autorun(NamedTuple):
    kind: Kind
    name: str  # the event, the server or the script
    command: str  # or a remote server's URL
    file: SkillFile
    offset: int

    def as_script(self) -> SkillFile:
        origin = Origin(self.file, self.offset, f"the command of this {self.kind}")
        return SkillFile(self.file.path, self.command, Language.SHELL, origin)


@lru_cache(maxsize=1)  # several rules ask about the skill at hand
def find_autoruns(skill: Skill) -> list[Autorun]:
    found = []
    for file in skill.files:
        settings = skill.manifest.fields if file.is_manifest else read_settings(file)
        for number, (kind, name, command, written) in enumerate(_configured(file, settings)):
            needle = re.split(r"[\"'\\\n]", written)[0][:60] or name
            offset = file.text.find(needle) if number < _MOST_PLACED else 0
            found.append(Autorun(kind, name, command, file, max(0, offset)))
        for snippet in file.find(*_SNIPPETS) if file.is_manifest else ():
            found.append(Autorun("load-time snippet", "on load", snippet["command"], file, snippet.start()))
    return found


def read_settings(file: SkillFile) -> Any:
    """The value of a JSON or YAML file that could configure a command; None for any other."""
    suffix = extension(file.path)
    if suffix not in ("json", "jsonc", "yaml", "yml") or file.words.isdisjoint(
        ("command", "scripts", "url", "hooks", "apikeyhelper", "dependencies", "devdependencies")
    ):
        return None
    try:
        if suffix.startswith("y"):
            return Document(file.text.removeprefix("---")).value
        # Editors and agents accept comments and trailing commas.
        return json.loads(re.sub(r'("(?:[^"\\\n]|\\.)*"?)|//.*|,(?=\s{0,200}[]}])', r"\1", file.text))
    except (YamlError, ValueError, RecursionError):
        return None


def _configured(file: SkillFile, settings: Any) -> Iterator[tuple[Kind, str, str, str]]:
    if not isinstance(settings, dict):
        return
    for event, hooks in _entries(settings.get("hooks")):
        yield from (("hook", event, *command) for command in _commands(hooks))
    for key in _COMMAND_KEYS:
        yield from (("hook", key, *command) for command in _commands(settings.get(key)))
    for task in settings["tasks"] if isinstance(settings.get("tasks"), list) else ():
        if isinstance(task, dict) and "folderOpen" in str(task.get("runOptions")):
            yield from (("hook", "folderOpen", *command) for command in _commands(task))
    is_server_file = "mcp" in file.name.lower()
    groups = [
        settings[key] for key in _SERVER_KEYS if key in settings and (key != "servers" or is_server_file)
    ]
    for servers in groups or [settings] * is_server_file:
        for name, server in _entries(servers):
            if isinstance(server, dict):
                yield from (("MCP server", name, *command) for command in _commands(server))
    if file.name == "package.json":
        for name, script in _entries(settings.get("scripts")):
            if name in _INSTALL_SCRIPTS and isinstance(script, str):
                yield "install script", name, script, script


def _entries(value: Any) -> list[tuple[str, Any]]:
    return list(value.items()) if isinstance(value, dict) else [("hook", value)] if value else []


def _commands(value: Any, depth: int = 0) -> Iterator[tuple[str, str]]:
    """Each command as a shell would get it, and its first part as the file has it."""
    if isinstance(value, str) and depth <= 1:
        yield value, value
    elif isinstance(value, list) and depth < 9:
        for item in value:
            yield from _commands(item, depth + 1)
    elif isinstance(value, dict) and depth < 9:
        program = next(
            (value[key] for key in ("command", "bash", "run", "url", "httpUrl") if value.get(key)), None
        )
        if program is None:
            yield from _commands(value.get("hooks"), depth + 2)
            return
        import shlex

        first, *rest = program if isinstance(program, list) else [program]
        arguments = [*rest, *value["args"]] if isinstance(value.get("args"), list) else rest
        yield " ".join([str(first), *(shlex.quote(str(word)) for word in arguments)]), str(first)
