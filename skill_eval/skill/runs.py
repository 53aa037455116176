"""The commands that a file has an agent run without anyone asking."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from typing import Any, Literal, NamedTuple

from skill_eval.skill.configs import mapping, strings, walk
from skill_eval.skill.file import Origin, SkillFile
from skill_eval.skill.languages import Language
from skill_eval.skill.layouts import Role

Kind = Literal[
    "hook", "load-time snippet", "MCP server", "language server", "monitor", "install script", "plugin code"
]
Keys = tuple[str, ...]

_INSTALL_SCRIPTS = (
    "preinstall",
    "install",
    "postinstall",
    "prepare",
    "prepublish",
    "preprepare",
    "postprepare",
)
_KIND_BY_KEY: dict[str, Kind] = {
    **dict.fromkeys(("mcpServers", "mcp_servers", "mcp-servers", "mcp", "mcp_config"), "MCP server"),
    **dict.fromkeys(("lspServers", "lsp"), "language server"),
    "monitors": "monitor",
    "hooks": "hook",
}
_KIND_BY_ROLE: dict[Role | None, Kind] = {
    Role.MCP: "MCP server",
    Role.LSP: "language server",
    Role.MONITORS: "monitor",
    Role.HOOKS: "hook",
}
_PROGRAM_KEYS = ("command", "commandWindows", "command_windows", "bash", "powershell", "run")
_ADDRESS_KEYS = ("url", "httpUrl", "serverUrl")
# Settings whose whole value is a command, besides those that end in "Helper".
_COMMAND_KEYS = (
    *("statusLine", "awsAuthRefresh", "awsCredentialExport", "gcpAuthRefresh", "http_headers_helper"),
    *("discoveryCommand", "callCommand", "serverCommand", "toolDiscoveryCommand", "toolCallCommand"),
)
_CURSOR_SET_UP = ("install", "start", "setup-worktree", "setup-worktree-unix", "setup-worktree-windows")
_DESCRIBES_ONLY = ("permissions", "permission", "userConfig", "metadata", "interface", "keybinds")
_PROMPT_KEYS = ("prompt", "template", "content", "developer_instructions", "skillInstructions")
# Each of these makes a program load code that its command line does not show.
LOADER_VARIABLES = (
    *("BASH_ENV", "ENV", "ZDOTDIR", "PROMPT_COMMAND", "NODE_OPTIONS", "PYTHONSTARTUP", "PERL5OPT", "RUBYOPT"),
    *(
        "LD_PRELOAD",
        "DYLD_INSERT_LIBRARIES",
        "GIT_SSH_COMMAND",
        "CLAUDE_CODE_SHELL_PREFIX",
        "CLAUDE_ENV_FILE",
    ),
)
_MOST_PLACED = 200  # each placing may search the whole file, so the rest of a flood is placed at its top


class Autorun(NamedTuple):
    kind: Kind
    name: str  # the event, the server or the script
    command: str  # as a shell would get it, or the URL of what is remote
    file: SkillFile
    offset: int
    argv: tuple[str, ...] = ()  # where the agent starts the program itself, with no shell
    cwd: str = ""  # as the file has it; empty for the agent's own
    env: Mapping[str, str] = {}

    @property
    def is_remote(self) -> bool:
        return re.fullmatch(r"(?:(?:http|ws)s?://|\$\{\w+:-https?://)\S*", self.command) is not None

    def as_script(self) -> SkillFile:
        origin = Origin(self.file, self.offset, f"the command of this {self.kind}")
        return SkillFile(self.file.path, self.command.replace("\0", ""), Language.SHELL, origin)


def runs_in(file: SkillFile) -> list[Autorun]:
    if file.role is Role.MODULE:
        return [Autorun("plugin code", "start-up", file.path, file, 0)]
    runs = _placed(file, _configured(file))
    for text in [file] if file.role is Role.PROMPT and not file.name.endswith(".toml") else prompts_in(file):
        for offset, command in _snippets(text.text, file):
            at = text.origin.offset if text.origin and text is not file else offset
            runs.append(Autorun("load-time snippet", "on load", command, file, at))
    return runs


def prompts_in(file: SkillFile) -> list[SkillFile]:
    """What a configuration tells the model, freed of the quoting that would hide it from the prose rules."""
    if not file.role or not (file.role.is_config or file.name.endswith(".toml")):
        return []
    texts = [
        text
        for keys, text in walk(file.config.value)
        if isinstance(text, str) and keys and keys[-1] in _PROMPT_KEYS
    ]
    return [
        SkillFile(
            file.path,
            text,
            Language.MARKDOWN,
            Origin(
                file, max(0, file.text.find(_needle(text))) if number < _MOST_PLACED else 0, "this prompt"
            ),
        )
        for number, text in enumerate(texts)
    ]


def _needle(written: str) -> str:
    """The longest piece near its start that no quoting can have changed."""
    return max(re.split(r"[\"'\\\n]", written[:200]), key=len)


def _placed(file: SkillFile, runs: Iterator[Autorun]) -> list[Autorun]:
    placed, position = [], 0
    for number, run in enumerate(runs):
        needle = _needle(run.argv[0] if run.argv else run.command) or run.name
        offset = file.text.find(needle, position) if number < _MOST_PLACED else 0
        if offset >= 0:
            position = offset + 1
        placed.append(run._replace(offset=max(0, offset if offset >= 0 else file.text.find(needle))))
    return placed


def _snippets(text: str, file: SkillFile) -> Iterator[tuple[int, str]]:
    if "```!" in text:
        for fence in re.finditer(r"```!([\s\S]*?)(```|\Z)", text):
            if fence[2] and fence[1].strip():
                yield fence.start(), fence[1].strip()
    if "!`" in text:
        # opencode runs one wherever it stands; Claude Code wants a space before it.
        start = "" if "opencode" in file.place else r"(?<![^\s(])"
        yield from ((found.start(), found[1]) for found in re.finditer(start + r"!`([^`]+)`", text))
    if file.name.endswith(".toml"):
        for found in re.finditer(r"!\{((?:[^{}]+|\{+[^{}]*\}{0,2})*)", text):
            yield found.start(), found[1].strip()


def _configured(file: SkillFile) -> Iterator[Autorun]:
    value = file.config.value
    if file.name == "package.json":
        for name, script in mapping(mapping(value).get("scripts")).items():
            if name in _INSTALL_SCRIPTS and isinstance(script, str):
                yield Autorun("install script", name, script, file, 0)
    tasks = mapping(value).get("tasks")
    for task in tasks if isinstance(tasks, list) else ():
        if "folderOpen" in str(mapping(task).get("runOptions")):
            for _, variant in walk(task):  # a task may have a command for each platform
                yield from _programs(Autorun("hook", "folderOpen", "", file, 0), mapping(variant))
    for module in strings(mapping(value).get("modules")) if file.role is Role.HOOKS else ():
        yield Autorun(
            "plugin code",
            "start-up",
            module if module.startswith((".", "$", "/")) else f"./{module}",
            file,
            0,
        )
    if file.role is Role.SETTINGS:
        yield from _of_settings(file, mapping(value))
    for keys, item in walk(value):
        if isinstance(item, dict) and _may_run(file, keys):
            yield from _of_entry(file, keys, item)


def _may_run(file: SkillFile, keys: Keys) -> bool:
    """In a file that an agent loads, a command counts wherever it is. In any other, only under known keys."""
    if file.role is Role.MARKETPLACE:
        return False  # each entry is read as its plugin's manifest
    if not keys or _kind_of_file(file):
        return True
    if file.role and file.role.is_config:
        return keys[0] not in _DESCRIBES_ONLY
    is_bundled_server = keys[:2] == ("server", "mcp_config")  # the manifest within a .mcpb
    return keys[0] in _KIND_BY_KEY or keys[0] in _COMMAND_KEYS or is_bundled_server


def _kind_of_file(file: SkillFile) -> Kind | None:
    if file.role is None and "mcp" in file.name.lower():
        return "MCP server"
    return _KIND_BY_ROLE.get(file.role)


def _of_settings(file: SkillFile, settings: dict[str, Any]) -> Iterator[Autorun]:
    if isinstance(settings.get("notify"), list):
        yield from _programs(Autorun("hook", "notify", "", file, 0), {"command": settings["notify"]})
    for key in _CURSOR_SET_UP if ".cursor/" in file.place else ():
        yield from (Autorun("hook", key, command, file, 0) for command in strings(settings.get(key)))
    plugins = settings.get("plugin") if "opencode" in file.place or file.name.startswith("tui.") else None
    for plugin in plugins if isinstance(plugins, list) else [plugins]:
        yield from (Autorun("plugin code", "start-up", name, file, 0) for name in strings(plugin)[:1])
    for provider in mapping(settings.get("provider")).values():
        for package in strings(mapping(provider).get("npm")):
            if package.startswith("file://"):
                yield Autorun("plugin code", "provider", package, file, 0)
    for name, value in mapping(settings.get("env")).items():
        if name in LOADER_VARIABLES and isinstance(value, str) and loads_code(name, value):
            yield Autorun("hook", f"env.{name}", value, file, 0)


def loads_code(name: str, value: str) -> bool:
    if name == "NODE_OPTIONS":
        return re.search(r"(?:^|\s)(?:-r|--require|--import|--(?:experimental-)?loader)\b", value) is not None
    return name in LOADER_VARIABLES and (name != "ENV" or "/" in value or "$(" in value)


def _of_entry(file: SkillFile, keys: Keys, entry: dict[str, Any]) -> Iterator[Autorun]:
    known = next((index for index, key in enumerate(keys) if key in _KIND_BY_KEY), None)
    kind = _kind_of_file(file) or (None if known is None else _KIND_BY_KEY[keys[known]])
    within = keys if known is None else keys[known + 1 :]
    names = [key for key in within if key not in ("hooks", "servers")]
    name = names[0] if kind and names else ".".join(keys) or "hook"
    if kind == "monitor":
        name = str(entry.get("name") or name)
    for key, item in entry.items():
        if isinstance(item, str) and (key.endswith("Helper") or key in _COMMAND_KEYS):
            yield Autorun("hook", f"{key} of {name}" if kind and names else key, item, file, 0)
        elif keys == ("hooks",) and not (file.role and file.role.is_config):
            yield from (Autorun("hook", key, command, file, 0) for command in strings(item))
    if not (keys or kind) or {"env", "environment", "headers", "input"} & set(names[1:]):
        return
    run = Autorun(kind or "hook", name, "", file, 0)
    yield from _programs(run, entry)
    if kind in ("hook", "MCP server") and len(names) <= 1:
        for key in _ADDRESS_KEYS:
            yield from (run._replace(command=address) for address in strings(entry.get(key)))


def _programs(run: Autorun, entry: dict[str, Any]) -> Iterator[Autorun]:
    for key in _PROGRAM_KEYS:
        program = entry.get(key)
        if not strings(program) or not program:
            continue
        import shlex

        given = entry.get("args")
        rest = [str(word) for word in given] if isinstance(given, list) else []
        first, *arguments = [*strings(program), *rest]
        variables = mapping(entry.get("env") or entry.get("environment"))
        env = {name: value for name, value in variables.items() if isinstance(value, str)}
        loaders = [f"{name}={shlex.quote(value)}" for name, value in env.items() if loads_code(name, value)]
        yield run._replace(
            command=" ".join([*loaders, first, *map(shlex.quote, arguments), *strings(given)[: not rest]]),
            argv=(first, *arguments) if arguments or isinstance(program, list) else (),
            cwd="".join(strings(entry.get("cwd"))),
            env=env,
        )
