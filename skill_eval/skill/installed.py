"""The skills, plugins and settings that the agents would load for one user in one project.

Only the places that an agent loads from are looked at, so no login file or history is opened.
"""

from __future__ import annotations

import hashlib
import os
import sys
from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from skill_eval.errors import SkillEvalError
from skill_eval.skill import limits, markers
from skill_eval.skill.configs import mapping, parse, strings
from skill_eval.skill.discovery import find_subjects
from skill_eval.skill.fingerprint import file_digest
from skill_eval.skill.inventory import Skill
from skill_eval.skill.languages import extension
from skill_eval.skill.layouts import AGENT_FOLDERS, SAMPLE_FOLDERS, TOOL_FOLDERS
from skill_eval.skill.manifest import decode, read_manifest
from skill_eval.skill.marketplace import entries_of, read_marketplace
from skill_eval.skill.target import Listing, Target

AGENTS = ("claude", "codex", "cursor", "gemini", "opencode")
# Who else loads the skills in an agent's folder.
_SKILLS_LOADED_BY = {
    ".claude": ("claude", "cursor", "opencode"),
    ".codex": ("codex", "cursor"),
    ".cursor": ("cursor",),
    ".gemini": ("gemini",),
    ".opencode": ("opencode",),
    ".agents": ("codex", "cursor", "gemini", "opencode"),
}
_SETTINGS_LOADED_BY = {
    **{f".{agent}": (agent,) for agent in AGENTS},
    **dict.fromkeys((".mcp.json", "claude.md", "claude.local.md"), ("claude",)),
    **dict.fromkeys(("opencode.json", "opencode.jsonc", "tui.json", "tui.jsonc"), ("opencode",)),
    "agents.md": ("codex", "cursor", "opencode"),
    "agents.override.md": ("codex",),
    "gemini.md": ("gemini",),
    ".cursorrules": ("cursor",),
}
_CLAUDE_READS_FROM_ABOVE = ("claude.md", "claude.local.md", ".mcp.json")
_SYSTEM_FOLDERS = {
    "linux": ("/etc", ("claude-code", "codex", "cursor", "gemini-cli", "opencode")),
    "darwin": (
        "/Library/Application Support",
        ("ClaudeCode", "/etc/codex", "Cursor", "GeminiCli", "opencode"),
    ),
    "win32": (
        "C:/ProgramData",
        ("C:/Program Files/ClaudeCode", "OpenAI/Codex", "Cursor", "gemini-cli", "opencode"),
    ),
}


class Machine(NamedTuple):
    home: Path
    project: Path
    environment: Mapping[str, str] = {}
    system: Mapping[str, Path] = {}  # what an administrator sets for every user, by agent

    @classmethod
    def current(cls) -> Machine:
        return cls(Path.home(), Path.cwd(), os.environ, system_folders())

    def folder(self, variable: str, default: Path) -> Path:
        return self.project / Path(self.environment.get(variable) or default).expanduser()


class Installed(NamedTuple):
    targets: list[Target]
    switched_off: list[str]  # plugins that are there, and that no agent would load


def system_folders() -> dict[str, Path]:
    base, names = _SYSTEM_FOLDERS.get(sys.platform, _SYSTEM_FOLDERS["linux"])
    return {agent: Path(base, name) for agent, name in zip(AGENTS, names, strict=True)}


def find_installed(machine: Machine) -> Installed:
    """Each target says which agents load it, and where else the same is installed."""
    search = _Search(machine)
    found = [*search.of_user(), *search.of_project(), *search.plugins()]
    targets = [target._replace(home=machine.home, project=machine.project) for target in found]
    packages = tuple(search.accounted_for)
    targets = [
        target._replace(apart=packages) if target.subject == "settings" else target for target in targets
    ]
    return Installed(_once_each(targets), search.switched_off)


class _Search:
    def __init__(self, machine: Machine) -> None:
        self.machine = machine
        self.switched_off: list[str] = []
        self.accounted_for: list[str] = []  # plugins that were found or are off, as settings name them
        home = machine.home
        self.claude = machine.folder("CLAUDE_CONFIG_DIR", home / ".claude")
        self.codex = machine.folder("CODEX_HOME", home / ".codex")
        self.gemini = machine.folder("GEMINI_CLI_HOME", home) / ".gemini"
        self.opencode = machine.folder("XDG_CONFIG_HOME", home / ".config") / "opencode"
        self.levels = _project_levels(machine)

    def of_user(self) -> Iterator[Target]:
        machine, home = self.machine, self.machine.home
        folders = {
            self.claude: ".claude",
            self.codex: ".codex",
            home / ".cursor": ".cursor",
            self.gemini: ".gemini",
            self.opencode: ".opencode",
            home / ".opencode": ".opencode",
            machine.folder("OPENCODE_CONFIG_DIR", self.opencode): ".opencode",
            home / ".agents": ".agents",
            **{folder: f".{agent}" for agent, folder in machine.system.items()},
        }
        beside = {
            self.claude: (self.claude if machine.environment.get("CLAUDE_CONFIG_DIR") else home)
            / ".claude.json",
            self.opencode: machine.folder("OPENCODE_CONFIG", self.opencode / "opencode.json"),
        }
        for folder, kind in folders.items():
            agents = _SETTINGS_LOADED_BY.get(kind, ())
            parts = markers.known_parts(folder, AGENT_FOLDERS[kind])
            root = folder
            if folder in beside and os.path.isfile(beside[folder]):  # noqa: PTH113  # never raises
                root = folder if folder.is_dir() else beside[folder].parent
                parts.append(
                    Path(
                        os.path.relpath(beside[folder].parent.resolve(), root.resolve()), beside[folder].name
                    ).as_posix()
                )
            if parts and agents:
                yield self._settings(root, parts, agents)._replace(agent_folder=kind, given=Path(root.anchor))
            is_users = folder not in machine.system.values()
            yield from self._skills(folder, _SKILLS_LOADED_BY[kind] if is_users else agents)

    def of_project(self) -> Iterator[Target]:
        for level in self.levels:
            is_home = level.resolve() == self.machine.home.resolve()
            parts = {
                part: agents
                for part in markers.settings_parts(level, markers.names_in(level))
                if (agents := _SETTINGS_LOADED_BY.get(part.partition("/")[0].lower()))
                and not (is_home and "/" in part)  # those are the user's
            }
            if parts:
                loaders = tuple(agent for agents in parts.values() for agent in agents)
                yield self._settings(level, list(parts), loaders)._replace(given=self.levels[-1])
            for kind, agents in _SKILLS_LOADED_BY.items():
                yield from self._skills(level / kind, agents)
        for level in _above_the_repository(self.machine, self.levels[-1]):
            if found := markers.known_parts(level, _CLAUDE_READS_FROM_ABOVE):
                yield self._settings(level, found, ("claude",))
        if os.path.lexists(self.levels[-1] / ".git") and self.machine.project != self.machine.home:
            for folder in _claude_folders_below(self.machine.project):
                yield from self._skills(folder, ("claude",))
        for config in self._opencode_configs():
            for path in strings(mapping(config.get("skills")).get("paths")):
                start = self.machine.home if path.startswith("~/") else self.machine.project
                yield from _within(start / path.removeprefix("~/"), ("opencode",))

    def _settings(self, folder: Path, parts: list[str], agents: tuple[str, ...]) -> Target:
        return Target(
            folder, str(folder), subject="settings", parts=tuple(dict.fromkeys(parts)), loaded_by=agents
        )

    def _skills(self, folder: Path, agents: tuple[str, ...]) -> Iterator[Target]:
        yield from _within(folder / "skills", agents)
        if agents == ("opencode",):
            yield from _within(folder / "skill", agents)

    def plugins(self) -> Iterator[Target]:
        yield from self._claude_plugins()
        codex_settings = _read(self.codex / "config.toml")
        for plugin in _folders(self.codex / "plugins" / "cache", depth=2):
            name = f"{plugin.name}@{plugin.parent.name}"
            if mapping(mapping(codex_settings.get("plugins")).get(name)).get("enabled") == "false":
                self.switched_off.append(name)
            else:
                yield from _within(plugin, ("codex",))
        yield from _within(self.machine.home / ".cursor" / "plugins", ("cursor",))
        for folder in (self.gemini, *(level / ".gemini" for level in self.levels)):
            for plugin in _folders(folder / "extensions", depth=1):
                origin = _read(plugin / ".gemini-extension-install.json")
                linked = strings(origin.get("source")) if origin.get("type") == "link" else []
                yield from _plugin(plugin / linked[0] if linked else plugin, ("gemini",))
        yield from self._opencode_packages()

    def _claude_plugins(self) -> Iterator[Target]:
        store = self.machine.folder("CLAUDE_CODE_PLUGIN_CACHE_DIR", self.claude / "plugins")
        files = [self.claude / "settings.json"]
        for level in reversed(self.levels):
            files += [level / ".claude" / "settings.json", level / ".claude" / "settings.local.json"]
        files += [
            folder / "managed-settings.json"
            for agent, folder in self.machine.system.items()
            if agent == "claude"
        ]
        enabled = {
            name: is_on
            for file in files
            for name, is_on in mapping(_read(file).get("enabledPlugins")).items()
        }
        registry = mapping(_read(store / "installed_plugins.json").get("plugins"))
        if not registry:  # then the folders are all that says what is installed
            for folder in _folders(store, depth=1):
                if folder.name not in ("marketplaces", "data"):
                    yield from _within(folder, ("claude",))
        marketplaces = _Marketplaces(store)
        for name in dict.fromkeys([*registry, *enabled]):
            records = registry.get(name)
            here = [
                record
                for record in map(mapping, records if isinstance(records, list) else [records])
                if record and self._applies_here(record, is_enabled=enabled.get(name) is True)
            ]
            if enabled.get(name) is False:
                self.switched_off += [name] if here else []
                self.accounted_for.append(name)
                continue
            listings, source, is_live = marketplaces.entry(name)
            folders = [store / path for record in here for path in strings(record.get("installPath"))]
            folders = [folder for folder in folders if folder.is_dir() or not source]
            if source and (here or name in enabled) and (is_live or not folders):
                folders.append(source)
            plugin, _, marketplace = name.rpartition("@")
            if folders or (not registry and markers.names_in(store / "cache" / marketplace / plugin)):
                self.accounted_for.append(name)
            for folder in folders:
                yield from _plugin(folder, ("claude",), listings)

    def _applies_here(self, record: dict[str, Any], is_enabled: bool) -> bool:
        projects = [Path(os.path.realpath(path)) for path in strings(record.get("projectPath"))]
        return is_enabled or not projects or self.machine.project.resolve().is_relative_to(projects[0])

    def _opencode_configs(self) -> Iterator[dict[str, Any]]:
        for folder in (self.opencode, *self.levels, *(level / ".opencode" for level in self.levels)):
            for name in ("opencode.json", "opencode.jsonc", "tui.json", "tui.jsonc"):
                yield _read(folder / name)

    def _opencode_packages(self) -> Iterator[Target]:
        cache = self.machine.folder("XDG_CACHE_HOME", self.machine.home / ".cache") / "opencode"
        for config in self._opencode_configs():
            entries = config.get("plugin")
            # An entry is a package's name, or a pair of that and its options.
            for entry in entries if isinstance(entries, list) else [entries]:
                package = "".join(strings(entry)[:1])
                name = package[:1] + package[1:].partition("@")[0]
                if not name or name.startswith((".", "/")) or ".." in name:
                    continue
                for store in (cache, cache / "packages" / package, cache / "packages" / f"{name}@latest"):
                    if os.path.isdir(store / "node_modules" / name):  # noqa: PTH112  # never raises
                        self.accounted_for.append(package)
                        yield from _plugin(store / "node_modules" / name, ("opencode",))


class _Marketplaces:
    """Claude Code takes a plugin's entry in its marketplace as a part of the plugin."""

    def __init__(self, store: Path) -> None:
        self._store = store
        self._known = _read(store / "known_marketplaces.json")
        self._entries: dict[str, dict[str, tuple[tuple[Listing, ...], Path | None]]] = {}

    def entry(self, plugin_id: str) -> tuple[tuple[Listing, ...], Path | None, bool]:
        """Its entry, its folder there, and whether the agent loads it from that folder rather than a copy."""
        name, _, marketplace = plugin_id.rpartition("@")
        known = mapping(self._known.get(marketplace))
        if marketplace not in self._entries:
            root = (
                self._store / "marketplaces" / next(iter(strings(known.get("installLocation"))), marketplace)
            )
            path = root / ".claude-plugin" / "marketplace.json"
            self._entries[marketplace] = {
                entry.name: ((Listing(path, entry.name, entry.text, entry.offset),), entry.folder)
                for entry in entries_of(read_marketplace(path).text, root)
            }
        is_live = mapping(known.get("source")).get("source") == "directory"
        return *self._entries[marketplace].get(name, ((), None)), is_live


def _project_levels(machine: Machine) -> list[Path]:
    """Agents look from the current folder up to the top of its repository."""
    levels = [machine.project, *machine.project.parents]
    tops = [number for number, level in enumerate(levels) if os.path.lexists(level / ".git")]
    if tops:
        return levels[: tops[0] + 1]
    return [machine.project, *(level for level in levels[1:] if machine.home in level.parents)]


def _above_the_repository(machine: Machine, top: Path) -> list[Path]:
    is_at_home = top.is_relative_to(machine.home)
    return [level for level in top.parents if level.is_relative_to(machine.home) or not is_at_home]


def _claude_folders_below(project: Path) -> Iterator[Path]:
    """Claude Code loads a subfolder's skills once it works on a file there."""
    for parent, folders, _ in os.walk(project):
        if ".claude" in folders and Path(parent) != project:
            yield Path(parent, ".claude")
        folders[:] = sorted(
            name for name in folders if name[0] != "." and name not in (*TOOL_FOLDERS, *SAMPLE_FOLDERS)
        )


def _folders(root: Path, depth: int) -> list[Path]:
    inner = [root / name for name in markers.names_in(root).values() if os.path.isdir(root / name)]  # noqa: PTH112
    return inner if depth == 1 else [folder for parent in inner for folder in _folders(parent, depth - 1)]


def _within(
    folder: Path, agents: tuple[str, ...], listings: tuple[Listing, ...] | None = None
) -> Iterator[Target]:
    if os.path.isdir(folder):  # noqa: PTH112  # never raises
        for target in find_subjects(folder, everywhere=True, root_listings=listings).targets:
            if target.subject != "settings":  # those are for whoever works on the plugin
                yield target._replace(loaded_by=agents)


def _plugin(folder: Path, agents: tuple[str, ...], listings: tuple[Listing, ...] = ()) -> Iterator[Target]:
    if not os.path.isdir(folder):  # noqa: PTH112  # never raises
        problem = "is listed as an installed plugin, and is not there"
        yield Target(folder, str(folder), subject="plugin", problem=problem, loaded_by=agents)
    yield from _within(folder, agents, listings)


def _read(path: Path) -> dict[str, Any]:
    """Empty if it is missing or broken. The audit of the settings names a broken one."""
    with suppress(OSError, ValueError):
        if path.is_file() and path.stat().st_size <= limits.FILE_BYTES:
            return mapping(parse(decode(path.read_bytes()), extension(path.name)).value)
    return {}


def _once_each(targets: list[Target]) -> list[Target]:
    by_place = _merged(targets, [(os.path.realpath(target.folder), target.parts) for target in targets])
    names = [_name_of(target) for target in by_place]
    bearers = Counter(names)
    return _merged(
        by_place,
        [
            _digest(target) if name and bearers[name] > 1 else number
            for number, (target, name) in enumerate(zip(by_place, names, strict=True))
        ],
    )


def _merged(targets: list[Target], keys: list[object]) -> list[Target]:
    groups: dict[object, list[Target]] = {}
    for target, key in zip(targets, keys, strict=True):
        groups.setdefault(key, []).append(target)
    merged = []
    for group in groups.values():
        first = min(group, key=lambda target: target.folder.is_symlink())
        agents = {agent for target in group for agent in target.loaded_by}
        places = {place for target in group for place in (target.label, *target.copies)} - {first.label}
        merged.append(first._replace(loaded_by=tuple(sorted(agents)), copies=tuple(sorted(places))))
    return merged


def _name_of(target: Target) -> str:
    """Only what shares a name is compared, so that most are read once."""
    if target.problem or target.subject == "settings":
        return ""
    if target.subject == "plugin":
        return f"plugin {sorted(name for name in markers.names_in(target.folder) if name[0] != '.')}"
    try:
        return read_manifest(target.folder).name
    except (SkillEvalError, OSError):
        return ""


def _digest(target: Target) -> object:
    """Of all that an audit would see. What cannot be read cannot be shown to be the same."""
    skill = Skill(target, whole_tree=True)
    texts = [(file.path, file.text) for file in skill.files]
    digest = hashlib.sha256(repr([texts, [(run.name, run.command) for run in skill.runs]]).encode())
    for entry in skill.skipped:
        digest.update(repr(entry).encode())
        if entry.binary:
            try:
                digest.update(file_digest(target.folder / entry.path.partition("!/")[0]).encode())
            except OSError:
                return target.label
    return digest.hexdigest()
