"""What a manifest, a marketplace or a settings file has an agent load."""

from __future__ import annotations

import os
import posixpath
import re
from collections.abc import Iterator
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any

from skill_eval.skill.configs import mapping, strings, walk
from skill_eval.skill.contents import Why
from skill_eval.skill.file import SkillFile
from skill_eval.skill.languages import is_script_name
from skill_eval.skill.layouts import Role
from skill_eval.skill.reach import Reach
from skill_eval.skill.runs import Autorun, runs_in
from skill_eval.skill.starting import follow_run, read_scripts_of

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


def follow_configuration(file: SkillFile, reach: Reach) -> list[Autorun]:
    """Reads what the file names, and returns what it runs."""
    runs = runs_in(file)
    for run in runs:
        if file.role not in (None, Role.MODULE) and not run.is_remote:
            follow_run(run, reach)
        elif run.kind == "install script" and "/" not in file.path:
            read_scripts_of(run, reach)
    if file.role is Role.SETTINGS:
        _note_enabled_plugins(file, reach)
    if file.role is Role.MARKETPLACE:
        runs += _note_entries(file, reach)
    elif file.role or reach.tree.target.subject == "plugin":
        _note_dependencies(file, reach)
        for written, role in _components_of(file, reach):
            _follow_component(file, written, role, reach)
    return runs


def _note_enabled_plugins(file: SkillFile, reach: Reach) -> None:
    for name, is_on in mapping(mapping(file.config.value).get("enabledPlugins")).items():
        if is_on is True and name not in reach.tree.target.apart:
            reason = "these settings switch it on; once it is installed, run: skill-eval audit --installed"
            reach.note(f"{file.path}#{name}", Why.LISTED_ELSEWHERE, reason)


def _note_dependencies(file: SkillFile, reach: Reach) -> None:
    """Claude Code installs them with the plugin. One in the same marketplace is accounted for there."""
    target, needs = reach.tree.target, mapping(file.config.value).get("dependencies")
    if file.role is not Role.MANIFEST or not isinstance(needs, list) or target.home:
        return
    from skill_eval.skill.marketplace import names_listed, read_marketplace

    for need in needs:
        name = "@".join(strings(need) or strings([mapping(need).get(key) for key in ("name", "marketplace")]))
        if not any(name in names_listed(read_marketplace(each.marketplace)) for each in target.listings):
            reason = "it is installed with this plugin; audit the marketplace that lists it"
            reach.note(f"{file.path}#{name}", Why.NOT_AT_HAND, reason)


def _note_entries(file: SkillFile, reach: Reach) -> Iterator[Autorun]:
    """A plugin that is here has a report of its own. Of any other, only its entry can be audited."""
    from skill_eval.skill.marketplace import entries_of, root_of

    for entry in entries_of(file.text, root_of(reach.tree.real_root / file.path)):
        place = entry.elsewhere
        if entry.folder:
            reach.contents.sought.add(reach.real(entry.folder))
            if os.path.isdir(entry.folder):  # noqa: PTH112  # never raises
                continue
            place = f"at {reach.relative(entry.folder)}, which is not there"
        reach.note(f"{file.path}#{entry.name}", Why.LISTED_ELSEWHERE, f"the plugin {entry.name} is {place}")
        yield from runs_in(file.listing(entry.text, entry.offset))


def _components_of(file: SkillFile, reach: Reach) -> Iterator[tuple[str, Role | None]]:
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
            elif keys == ("skills", "urls"):
                yield text, None
            elif keys[-1] in ("prompt", "template"):
                yield from ((path, Role.INSTRUCTIONS) for path in re.findall(r"\{file:([^}]{1,300})\}", text))
    elif file.path == "package.json" and (
        "opencode" in file.words or "opencode" in reach.tree.target.loaded_by
    ):
        entry_points = walk([settings.get("main"), settings.get("exports")])
        paths = [path for _, path in entry_points if isinstance(path, str) and not path.endswith(".d.ts")]
        for path in paths or ["index.js", "index.ts"]:
            if is_script_name(path):
                yield path, Role.MODULE
            elif "." not in posixpath.basename(path):
                modules = (path + ending for ending in (".js", ".ts", "/index.js", "/index.ts"))
                yield from (
                    (name, Role.MODULE) for name in modules if os.path.lexists(reach.tree.root / name)
                )


def _paths(value: Any, role: Role | None) -> list[str]:
    if role is Role.PROMPT and isinstance(value, dict):  # commands by name
        return [path for command in value.values() for path in strings(mapping(command).get("source"))]
    return strings(value) or strings(mapping(value).get("paths"))


def _follow_component(file: SkillFile, written: str, role: Role | None, reach: Reach) -> None:
    if "://" in written:
        reach.note(written, Why.NOT_AT_HAND, f"{file.path} has the agent fetch it and load it")
        return
    root = reach.tree.root
    bases = [root] if file.origin else [root, (root / file.path).parent]
    glob = re.search(r"[*?\[]", written)
    if glob and not os.path.lexists(reach.locate(written, bases) or ""):
        if folder := reach.locate(posixpath.dirname(written[: glob.start()]) or ".", bases):
            _read_matching(folder, posixpath.basename(written), role, reach)
    elif location := reach.locate(written, bases):
        if role is None and location == reach.tree.real_root:
            return  # its skills lie at its root, and have their own reports
        # Hooks, servers and code may be built after the audit. A folder of prompts is often just left empty.
        is_active = (
            role is not None and (role.is_config or role is Role.MODULE) and not written.startswith("index.")
        )
        if os.path.lexists(location) or is_active:
            reach.read(location, f"{file.path} has the agent load it", role)
            if role and os.path.isdir(location):  # noqa: PTH112  # never raises
                _read_matching(location, "*.md", role, reach)  # also within a skill, or a folder called venv
        elif role is not Role.MODULE:
            reach.note(
                reach.relative(location), Why.OUT_OF_SCOPE, f"{file.path} names it, and it is not there"
            )


def _read_matching(folder: Path, pattern: str, role: Role | None, reach: Reach) -> None:
    reach.contents.sought.add(reach.real(folder))
    if not reach.tree.may_read(reach.real(folder)):
        reach.read(folder, "the agent loads files from it")
        return
    for parent, folders, names in os.walk(folder):
        folders[:] = sorted(name for name in folders if name not in (".git", "node_modules", ".venv"))
        for name in sorted(names):
            if fnmatchcase(name, pattern) or "{" in pattern:
                reach.read(Path(parent, name), role=role)
