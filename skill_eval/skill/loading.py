"""What a manifest, a marketplace or a command has an agent load or run."""

from __future__ import annotations

import os
import posixpath
import re
from collections.abc import Iterator
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any

from skill_eval.skill.command_words import Use, words_of_command
from skill_eval.skill.configs import mapping, strings, walk
from skill_eval.skill.contents import Why
from skill_eval.skill.file import SkillFile
from skill_eval.skill.languages import is_script_name
from skill_eval.skill.layouts import Role
from skill_eval.skill.reach import Reach
from skill_eval.skill.runs import Autorun, runs_in
from skill_eval.skill.variables import PLUGIN_VARIABLES, PROJECT_VARIABLES, split_variable

_SYSTEM_FOLDERS = ("/usr/", "/bin/", "/sbin/", "/dev/", "/opt/homebrew/", "/nix/", "/snap/", "/Applications/")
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
            _follow_run(run, reach)
        elif run.kind == "install script" and "/" not in file.path:
            _read_scripts_of(run, reach)
    if file.role is Role.SETTINGS:
        _note_enabled_plugins(file, reach)
    if file.role is Role.MARKETPLACE:
        runs += _note_entries(file, reach)
    elif file.role or reach.tree.target.subject == "plugin":
        for written, role in _components_of(file):
            _follow_component(file, written, role, reach)
    return runs


def _note_enabled_plugins(file: SkillFile, reach: Reach) -> None:
    for name, is_on in mapping(mapping(file.config.value).get("enabledPlugins")).items():
        if is_on is True and name not in reach.tree.target.apart:
            reason = "these settings switch it on; once it is installed, run: skill-eval audit --installed"
            reach.note(f"{file.path}#{name}", Why.LISTED_ELSEWHERE, reason)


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


def _components_of(file: SkillFile) -> Iterator[tuple[str, Role | None]]:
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


def _follow_component(file: SkillFile, written: str, role: Role | None, reach: Reach) -> None:
    if "://" in written:
        reach.note(written, Why.NOT_AT_HAND, f"{file.path} has the agent fetch it and load it")
        return
    root = reach.tree.root
    bases = [root] if file.origin else [root, (root / file.path).parent]
    if glob := re.search(r"[*?\[]", written):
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
            if role and reach.tree.apart and os.path.isdir(location):  # noqa: PTH112  # never raises
                _read_matching(location, "*.md", role, reach)  # a SKILL.md among them must not hide the rest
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


def _read_scripts_of(run: Autorun, reach: Reach) -> None:
    for word, use in words_of_command(run.command):
        if use != "data" and (location := reach.locate(word, [reach.tree.root])):
            reach.read(location, is_guess=True)


def _follow_run(run: Autorun, reach: Reach) -> None:
    if run.kind == "plugin code" and not run.command.startswith((".", "/", "~", "$", "file:")):
        if run.command not in reach.tree.target.apart:
            reason = "an npm package that the agent fetches and loads; download it, then audit its folder"
            reach.note(f"{run.file.path}#{run.command}", Why.LISTED_ELSEWHERE, reason)
        return
    root, project = reach.tree.root, reach.variables.get("PWD")
    bases = [root, (root / run.file.path).parent, *([project] if project else [])]
    is_placed = run.kind == "plugin code"  # whether a relative path is known to be the subject's own
    if run.cwd and (cwd := reach.locate(run.cwd, bases)):
        bases, is_placed = [cwd, *bases], True
        _read_code_in(cwd, reach)
    need = f"the {run.kind} in {run.file.path} runs it"
    for word, use in words_of_command(run.command):
        variable, rest = split_variable(word)
        location, is_needed = reach.locate(word, bases), use in ("program", "script")
        if location is None or not os.path.lexists(location):
            if is_needed and variable in reach.variables and re.search(r"[$*?]", rest):
                _read_code_in(reach.variables[variable], reach)  # which file is decided when it runs
            elif is_needed and not _is_installed_program(word, use):
                _note_missing(run, word, location, need, is_placed, reach)
        elif os.path.isdir(location):  # noqa: PTH112  # never raises
            bases.append(location)  # as after `cd`
            if variable in PLUGIN_VARIABLES or is_needed:
                is_placed = True
                _read_code_in(location, reach)
        elif use != "data" and not _is_system_program(location, reach):
            reach.contents.executed.add(reach.relative(location))
            reach.read(location, need if is_needed else "")
        elif variable in reach.variables and variable not in ("HOME", "PWD"):
            reach.read(location)


def _is_installed_program(word: str, use: Use) -> bool:
    """Named by its path, and no more the subject's own than any that is found on the PATH."""
    variable, rest = split_variable(word)
    if not rest or rest.startswith(_SYSTEM_FOLDERS) or re.search(r"node_modules/\.bin/|venv/bin/", rest):
        return True
    is_elsewhere = rest.startswith("/") or (
        bool(variable) and not re.search(r"(?i)plugin|project|skill|workspace|extension|pwd", variable)
    )
    return use == "program" and is_elsewhere


def _is_system_program(location: Path, reach: Reach) -> bool:
    is_own = location.is_relative_to(reach.tree.real_root)
    return (
        not is_own and location.as_posix().startswith(_SYSTEM_FOLDERS)
    ) or "venv/bin/" in location.as_posix()


def _note_missing(
    run: Autorun, word: str, location: Path | None, need: str, is_placed: bool, reach: Reach
) -> None:
    target = reach.tree.target
    variable, rest = split_variable(word)
    in_project = variable in PROJECT_VARIABLES or not (variable or rest.startswith("/") or is_placed)
    if in_project and (target.subject != "settings" or target.agent_folder):
        reach.note(word, Why.OUT_OF_SCOPE, f"{need}, from whichever project the agent works in")
    elif is_placed and re.search(r"\b(?:run build|tsc|make)\b.*(?:&&|;)", run.command):
        reach.note(word, Why.OUT_OF_SCOPE, f"{need}, after building it from the sources that were read")
    elif location is None or not reach.tree.may_read(location):
        reach.note(word, Why.NOT_AT_HAND, f"{need}, and it is outside what was given")
    else:
        # A snippet whose script is missing is most often an example, in a page about writing commands.
        why = Why.OUT_OF_SCOPE if run.kind == "load-time snippet" else Why.NOT_AT_HAND
        reach.note(reach.relative(location), why, f"{need}, and it is not there")


def _read_code_in(folder: Path, reach: Reach) -> None:
    """For a command that runs a package, and so names none of its files."""
    tree, path = reach.tree, reach.relative(reach.real(folder))
    if path == "." and tree.target.subject != "settings":
        tree.read_code()
    elif tree.target.subject != "settings" and not tree.real_root.is_relative_to(reach.real(folder)):
        reach.read(folder)
    elif tree.target.subject == "settings" and not reach.real(folder).is_relative_to(
        tree.real_root / "node_modules"
    ):
        reach.note(
            f"{path}/", Why.OUT_OF_SCOPE, "a command works in this folder; the files that it names are read"
        )
