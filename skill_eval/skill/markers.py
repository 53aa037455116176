"""Telling from a folder's listing whether it is a plugin, a marketplace, or has an agent's settings."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator, Mapping
from pathlib import Path

from skill_eval.skill.layouts import (
    AGENT_FOLDERS,
    GEMINI_MANIFEST,
    MANIFEST_FOLDER,
    PROJECT_FILES,
    SETTINGS_FILES,
    SHARED_FOLDERS,
)

Names = Mapping[str, str]  # the names in a folder, by their lower case, since many disks ignore case
_COMPONENTS = ("skills", "agents", "commands", "hooks", "hooks.json", "mcp.json", ".mcp.json", "bin")
_MARKERS = (
    *(
        "skill.md",
        "plugin.json",
        GEMINI_MANIFEST,
        "hooks.json",
        "monitors.json",
        ".lsp.json",
        "mcp.json",
        "readme.md",
    ),
    *PROJECT_FILES,
)
_RUNS_CODE = (("hooks", "hooks.json"), ("monitors", "monitors.json"))
# Files that have other uses, and what shows that one starts something.
_ONLY_WITH = {
    ".vscode/tasks.json": rb"folderOpen|\\u",
    **dict.fromkeys(("tui.json", "tui.jsonc"), rb'"plugin"|\\u'),
}
_MANIFEST_WORDS = rb'agent-plugins\.org|"(?:skills|agents|commands|hooks|mcpServers|lspServers)"\s*:'


def is_marker(path: str) -> bool:
    """Whether the file can decide what a folder above it is. A README stands for a folder with no other."""
    *folders, name = path.lower().split("/")
    return (
        name in (*SETTINGS_FILES, *_MARKERS)
        or name.endswith("marketplace.json")
        or any(
            folder in (*AGENT_FOLDERS, *SHARED_FOLDERS, "commands", "agents", "output-styles")
            for folder in folders
        )
    )


def names_in(folder: Path) -> Names:
    """Empty where there is no folder to list. The search reports one that should have been listed."""
    try:
        with os.scandir(folder) as listing:
            return by_lower_case(entry.name for entry in listing)
    except OSError:
        return {}


def by_lower_case(names: Iterator[str]) -> Names:
    return {name.lower(): name for name in sorted(names)}


def is_agents_own(folder: Path) -> bool:
    """Such as `.claude/`, whose commands and hooks are settings and make no plugin."""
    if folder.name == "opencode":
        return folder.parent.name == ".config"
    return folder.name in (*AGENT_FOLDERS, *SHARED_FOLDERS) or (
        folder.name.startswith(".") and folder.name.endswith("plugin")
    )


def catalogue_files(folder: Path, names: Names, ending: str) -> list[str]:
    """The manifests or the marketplaces that a folder keeps in `.claude-plugin/` and its like."""
    places = [name for name in names.values() if name.startswith(".") and name.lower().endswith("plugin")]
    places += [inner for inner in (".github/plugin", ".agents/plugins") if inner.partition("/")[0] in names]
    return [
        f"{place}/{name}"
        for place in places
        if re.fullmatch(MANIFEST_FOLDER, place.lower())
        for lowered, name in names_in(folder / place).items()
        if lowered == ending or lowered.endswith(f"_{ending}")
    ]


def has_manifest(folder: Path, names: Names) -> bool:
    """Other programs have a plugin.json too, so that one must look like an agent's."""
    if GEMINI_MANIFEST in names or catalogue_files(folder, names, "plugin.json"):
        return True
    if "plugin.json" in names and not folder.name.startswith(".") and folder.parent.name != ".github":
        return any(name in names for name in _COMPONENTS) or _holds(
            folder / names["plugin.json"], _MANIFEST_WORDS
        )
    is_package = "package.json" in names and folder.name not in (".opencode", "opencode")
    return is_package and _holds(folder / names["package.json"], rb'"@opencode-ai/plugin"|"opencode-plugin"')


def has_components(folder: Path, names: Names, was_named: bool, is_marketplace: bool) -> bool:
    """Claude Code needs no manifest. A folder of documents called commands/ is not enough by itself."""
    if ".lsp.json" in names:
        return True
    if any(inner in names and name in names_in(folder / names[inner]) for inner, name in _RUNS_CODE):
        return True
    return (
        not is_marketplace
        and (was_named or "skills" in names or ".mcp.json" in names or folder.parent.name == "plugins")
        and any(
            name.endswith((".md", ".toml")) and name not in ("skill.md", "readme.md")
            for inner in ("commands", "agents", "output-styles")
            if inner in names
            for name in names_in(folder / names[inner])
        )
    )


def settings_parts(folder: Path, names: Names) -> list[str]:
    """What an agent that is started in this folder loads from it, skills aside."""
    parts = [names[name] for name in SETTINGS_FILES if name in names]
    for inner, known in (AGENT_FOLDERS | SHARED_FOLDERS).items():
        if inner in names:
            parts += [f"{names[inner]}/{name}" for name in known_parts(folder / names[inner], known)]
    return [part for part in parts if part not in _ONLY_WITH or _holds(folder / part, _ONLY_WITH[part])]


def known_parts(folder: Path, known: tuple[str, ...]) -> list[str]:
    names = names_in(folder)
    endings = tuple(name[1:] for name in known if name.startswith("*"))
    return [names[name] for name in known if name in names] + [
        name for lowered, name in names.items() if lowered.endswith(endings)
    ]


def _holds(path: Path, pattern: bytes) -> bool:
    try:
        if not path.is_file():
            return False
        with path.open("rb") as file:
            return re.search(pattern, file.read(1 << 20)) is not None
    except OSError:
        return True  # so that its audit says that it could not be read
