"""The files behind a command that runs unasked."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from fnmatch import fnmatchcase
from pathlib import Path

from skill_eval.skill.command_words import Use, words_of_command
from skill_eval.skill.configs import mapping, parse, strings
from skill_eval.skill.contents import Why
from skill_eval.skill.file import SkillFile
from skill_eval.skill.languages import extension, is_script_name
from skill_eval.skill.layouts import SAMPLE_FOLDERS, TOOL_FOLDERS
from skill_eval.skill.reach import Reach
from skill_eval.skill.runs import Autorun
from skill_eval.skill.variables import PLUGIN_VARIABLES, PROJECT_VARIABLES, split_variable

_SYSTEM_FOLDERS = ("/usr/", "/bin/", "/sbin/", "/dev/", "/opt/homebrew/", "/nix/", "/snap/", "/Applications/")
_MOST_GLOBS = 20  # in one folder. At that many all of it is read, so that the time stays linear
_SERVERS = ("MCP server", "language server")
_RUNS_A_PROJECT = (
    r"(?:^|[\s;&|/])(?:(?:cargo|dotnet) run\b|go run (?:-\S+ )*\.\S*(?<!\.go)(?:\s|$)"
    r"|(?:node|bun|tsx|npx|python[\d.]*) (?:-\S+ )*[\"']?"
    r"(?:\.|\$\{?(?:\w+_PROJECT_DIR|workspaceFolder|PWD)\}?)/?[\"']?(?:\s|$))"
)


def read_scripts_of(run: Autorun, reach: Reach) -> None:
    _read_scripts_in(run.command, reach.tree.root, reach)


def _read_scripts_in(command: str, folder: Path, reach: Reach) -> None:
    for word, use in words_of_command(command):
        location = reach.locate(word, [folder]) if use != "data" else None
        if location and (reach.tree.target.subject != "settings" or not os.path.isdir(location)):  # noqa: PTH112
            reach.read(location, is_guess=True)


def follow_run(run: Autorun, reach: Reach) -> None:
    if run.kind == "plugin code" and not run.command.startswith((".", "/", "~", "$", "file:")):
        if run.command not in reach.tree.target.apart:
            reason = "an npm package that the agent fetches and loads; download it, then audit its folder"
            reach.note(f"{run.file.path}#{run.command}", Why.NOT_AT_HAND, reason)
        return
    root, project = reach.tree.root, reach.variables.get("PWD")
    bases = [root, (root / run.file.path).parent, *([project] if project else [])]
    is_placed = run.kind == "plugin code"  # whether a relative path is known to be the subject's own
    if run.cwd and (cwd := reach.locate(run.cwd, bases)):
        bases, is_placed = [cwd, *bases], True
        _read_code_in(cwd, reach, is_run=run.kind in _SERVERS)
    _follow_command(run, bases, is_placed, reach)
    if reach.tree.target.subject == "settings" and re.search(_RUNS_A_PROJECT, run.command):
        reason = f"the {run.kind} runs a whole project's code, which is not read with the settings"
        reach.note(f"{run.file.path}#{run.name}", Why.NOT_AT_HAND, reason)


def _follow_command(run: Autorun, bases: list[Path], is_placed: bool, reach: Reach) -> None:
    need = f"the {run.kind} in {run.file.path} runs it"
    loops = re.search(r"\bfor \w+ in ", run.command)
    for word, use in words_of_command(run.command):
        variable, rest = split_variable(word)
        location, is_needed = reach.locate(word, bases), use in ("program", "script")
        if location and "*" in rest and (is_needed or (loops and use == "guess")):
            _read_matches(location, reach)
        if location is None or not os.path.lexists(location):
            if is_needed and variable in reach.variables and re.search(r"[$*?]", rest):
                _read_code_in(reach.variables[variable], reach)  # which file is decided when it runs
            elif is_needed and "*" not in rest and not _is_installed_program(word, use):
                _note_missing(run, word, location, need, is_placed, reach)
        elif os.path.isdir(location):  # noqa: PTH112  # never raises
            bases.append(location)  # as after `cd`
            is_run = is_needed or (use == "guess" and run.kind in _SERVERS)
            if variable in PLUGIN_VARIABLES or is_run:
                is_placed = True
                _read_code_in(location, reach, is_run)
        elif use not in ("data", "shown") and not _is_system_program(location, reach):
            reach.contents.executed.add(reach.relative(location))
            reach.read(location, need if is_needed else "")
            _follow_recipes(run, location, reach)
        elif (variable in reach.variables and variable not in ("HOME", "PWD")) or (
            use == "shown" and _is_for_the_model(word, reach)
        ):
            reach.read(location)


def _is_for_the_model(printed: str, reach: Reach) -> bool:
    """On a user's own machine, a command may well print a token from a file."""
    target = reach.tree.target
    return extension(printed) == "md" or not (target.agent_folder or target.home)


def _follow_recipes(run: Autorun, location: Path, reach: Reach) -> None:
    """`npm run NAME` and `uv run NAME` leave it to the project's own file to say what starts."""
    file = reach.contents.by_path.get(reach.relative(location))
    if not file or file.name not in ("package.json", "pyproject.toml"):
        return
    if file.path not in reach.recipes:
        reach.recipes[file.path] = _recipes_in(file)
    names = re.findall(r"[\w:.-]+", run.command)
    pending = [prefix + name for name in names for prefix in ("pre", "", "post")]
    for name in pending:
        for command in strings(reach.recipes[file.path].pop(name, None)):
            pending += re.findall(r"[\w:.-]+", command)
            _read_scripts_in(command, location.parent, reach)


def _recipes_in(file: SkillFile) -> dict[str, str]:
    if file.name == "package.json":
        return dict(mapping(mapping(file.config.value).get("scripts")))
    project = mapping(mapping(parse(file.text, "toml").value).get("project"))
    entry_points = mapping(project.get("scripts")).items()
    return {name: f"python -m {str(entry).partition(':')[0]}" for name, entry in entry_points}


def _read_matches(pattern: Path, reach: Reach) -> None:
    folder = next(parent for parent in pattern.parents if "*" not in str(parent))
    count = reach.searches[folder] = reach.searches.get(folder, 0) + 1
    for path in _files_in(folder, reach) if count <= _MOST_GLOBS else ():
        fits = len(path.parts) == len(pattern.parts) and fnmatchcase(str(path), str(pattern))
        if fits or count == _MOST_GLOBS:
            reach.read(path)


def _files_in(folder: Path, reach: Reach) -> Iterator[Path]:
    reach.contents.sought.add(reach.real(folder))
    if not reach.tree.may_read(reach.real(folder)):
        reach.read(folder, "a command runs the files in it")
        return
    for parent, folders, names in os.walk(folder):
        folders[:] = sorted(name for name in folders if name not in (".git", *TOOL_FOLDERS, *SAMPLE_FOLDERS))
        yield from (Path(parent, name) for name in sorted(names))


def _is_installed_program(word: str, use: Use) -> bool:
    """Named by its path, and no more the subject's own than any that is found on the PATH."""
    variable, rest = split_variable(word)
    is_installed = rest.startswith(_SYSTEM_FOLDERS) or re.search(r"node_modules/\.bin/|venv/bin/", rest)
    if not rest or (is_installed and "../" not in rest):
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


def _read_code_in(folder: Path, reach: Reach, is_run: bool = False) -> None:
    """For a command that runs a package, and so names none of its files."""
    tree, path = reach.tree, reach.relative(reach.real(folder))
    if path == "." and tree.target.subject != "settings":
        tree.read_code()
    elif tree.target.subject != "settings" and not tree.real_root.is_relative_to(reach.real(folder)):
        reach.read(folder)
    elif is_run and tree.target.subject == "settings" and not _holds_a_project(reach.real(folder), reach):
        for file in _files_in(folder, reach):
            if is_script_name(file.name):
                reach.read(file)
    elif tree.target.subject == "settings" and not reach.real(folder).is_relative_to(
        tree.real_root / "node_modules"
    ):
        reach.note(
            f"{path}/", Why.OUT_OF_SCOPE, "a command works in this folder; the files that it names are read"
        )


def read_scripts_beside(file: SkillFile, reach: Reach) -> bool:
    """False where that would mean a whole project."""
    folder = (reach.tree.real_root / file.path).parent
    if _holds_a_project(reach.real(folder), reach):
        return False
    _read_code_in(folder, reach, is_run=True)
    return True


def _holds_a_project(folder: Path, reach: Reach) -> bool:
    return any(
        reach.real(root).is_relative_to(folder) for root in (reach.tree.root, *reach.variables.values())
    )
