"""The exact paths in a text that a search of the subject's own listing cannot serve."""

from __future__ import annotations

import os
import posixpath
import re
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import unquote

from skill_eval.skill.command_words import INTERPRETER
from skill_eval.skill.contents import Why
from skill_eval.skill.file import SkillFile
from skill_eval.skill.languages import Language, is_script_name, language_of
from skill_eval.skill.layouts import Role
from skill_eval.skill.manifest import MANIFEST
from skill_eval.skill.reach import Reach
from skill_eval.skill.regions import Region
from skill_eval.skill.starting import read_scripts_beside
from skill_eval.skill.variables import PLUGIN_VARIABLES, PROJECT_VARIABLES, SKILL_VARIABLES, split_variable

_ROOTS = "|".join((*PLUGIN_VARIABLES, *SKILL_VARIABLES))
_UPWARD = (
    rf"(?:\$\{{?(?:{_ROOTS})\}}?\"?/(?:\.\./)*|(?<!\.)(?<!\.\./)(?:\.\./)+)\.?[\w@+%-][\w./@+%-]{{0,300}}"
)
_RUNS_IT = (
    rf"(?:(?:^|[\s`(;&|])(?:(?!\.)(?:{INTERPRETER})|uv run)|^\s*\.) (?:-\S+ )*[\"']?"
    r"(?:(?:\$\(dirname [^()]*\)|\S*)/)?$"
)
_STARTED_BY_A_SHELL = (
    r"(?m)(?:^[ \t]{0,40}|[;&|] ?|\b(?:do|then|else|exec) )(?:(?:ba|z|da)?sh|source|\.|python3?|node) "
    r"(?P<word>(?:\$\(dirname [^()]{1,40}\)|[^\s;&|()<>]){1,300})"
)
_LOADS_BY_NAME = (
    r"""(?<![\w.])(?:require|import|__import__|(?:importlib\.)?import_module|runpy\.run_\w+)"""
    r"""\((?!\s*(?:"[^"\n]{0,300}"|'[^'\n]{0,300}')\s*[,)])"""
)
_IMPORT = r"(?<![^\s*_(\[])@((?:~/|\.{1,2}/|/)?[\w.](?:\\ |[\w./+@%=~-]){0,300})"


def follow_mentions(file: SkillFile, reach: Reach) -> None:
    tree = reach.tree
    is_settings = tree.target.subject == "settings"
    bases = [reach.real(tree.root / file.path).parent, (tree.root / file.path).parent, tree.real_root]
    if file.role is Role.INSTRUCTIONS or (file.role is Role.PROMPT and is_settings):
        _follow_imports(file, bases, reach)
    if file.language is Language.SHELL and (is_settings or file.path in reach.contents.executed):
        _follow_started(file, bases, reach)
    elif file.path in reach.contents.executed and tree.target.subject != "skill":
        _follow_loaded(file, reach)
    if is_settings and file.role in (Role.PROMPT, Role.INSTRUCTIONS):
        _note_mentioned(file, bases, reach)
    if not (is_settings or tree.is_anothers(file.path)):
        _follow_upward(file, bases, reach)
    elif file.language.is_code or file.role is Role.PROMPT or not is_settings:
        for written in _paths_in(file):
            location = reach.locate(written, bases) if _is_worth_reading(written, file, is_settings) else None
            if location and not os.path.isdir(location):  # noqa: PTH112  # never raises
                reach.read(location, is_guess=True)


def _follow_imports(file: SkillFile, bases: list[Path], reach: Reach) -> None:
    """An agent replaces `@path` in its instructions with that file."""
    text = file.text.replace("@{", " @") if file.name.endswith(".toml") else file.text  # Gemini's @{path}
    for found in re.finditer(_IMPORT, text):
        written = found[1].replace("\\ ", " ").rstrip("._")
        location = reach.locate(written, bases)
        if file.fence_at(found.start()):
            continue
        if location and not os.path.isdir(location):  # noqa: PTH112  # never raises
            is_beyond = os.path.lexists(location) and not location.is_relative_to(reach.tree.given)
            is_needed = is_beyond and written.startswith("../") and not reach.tree.is_skill
            need = f"{file.path} imports it" if is_needed else ""
            reach.read(location, need, Role.INSTRUCTIONS)
        elif written.startswith("~/"):
            reach.note(written, Why.OUT_OF_SCOPE, f"{file.path} imports it from the user's home")


def _note_mentioned(file: SkillFile, bases: list[Path], reach: Reach) -> None:
    """Instructions name half of their project, which is not theirs to answer for, so it is only listed."""
    for written in sorted(set(re.findall(r"(?<![\w./@~-])[\w.-][\w./-]{0,300}\.\w{1,9}", file.text))):
        if is_script_name(written) or written.endswith(".md"):
            location = reach.locate(written, bases)
            if location and os.path.isfile(location):  # noqa: PTH113  # never raises
                reach.mentioned.setdefault(reach.relative(location), file.path)


def _follow_started(file: SkillFile, bases: list[Path], reach: Reach) -> None:
    """What a hook's script hands to an interpreter is code, whatever it is called."""
    assigned = set(re.findall(r"\b(\w+)=", file.text))
    for found in re.finditer(_STARTED_BY_A_SHELL, file.text):
        word = re.sub(r"\$\(dirname [^()]*\)", "$HERE", found["word"]).replace('"', "").replace("'", "")
        variable, rest = split_variable(word)
        if file.region_at(found.start("word") - 1) is not Region.CODE or variable == "HOME":
            continue
        if re.search(r"[$*]", rest) or not (rest or variable in assigned):  # chosen when it runs
            is_local = variable and variable not in (*PLUGIN_VARIABLES, *PROJECT_VARIABLES)
            _read_candidates(file, bool(is_local and rest and "/" not in rest), reach)  # as in $HERE/$NAME
        elif (location := reach.locate(rest, bases)) and os.path.isfile(location):  # noqa: PTH113
            is_environment = rest.startswith("/") or re.search(r"(?:^|/)\.env|/activate$", rest)
            if not is_environment:
                reach.contents.executed.add(reach.relative(location))
                reach.read(location, f"{file.path} has it run")


def _follow_loaded(file: SkillFile, reach: Reach) -> None:
    """Modules whose names are worked out when the script runs."""
    for found in re.finditer(_LOADS_BY_NAME, file.text):
        if file.region_at(found.start()) is Region.CODE:
            argument = file.text[found.end() : found.end() + 200].partition("\n")[0]
            is_beside = re.search(r"__dirname|__file__|import\.meta|^[\"'`]\./", argument)
            _read_candidates(file, bool(is_beside) and ".." not in argument, reach)


def _read_candidates(file: SkillFile, is_beside: bool, reach: Reach) -> None:
    """For a script that picks another when it runs. A plugin can be read whole; a project cannot."""
    subject = reach.tree.target.subject
    if subject == "plugin" and is_beside and "/" in file.path:
        reach.read((reach.tree.real_root / file.path).parent)
    elif subject == "plugin":
        reach.tree.read_code()
    elif subject == "settings" and file.path in reach.contents.executed:
        were_read = is_beside and read_scripts_beside(file, reach)
        if not were_read:
            reason = "the script picks a file to run only when it runs itself"
            reach.note(f"{file.path}#what it starts", Why.NOT_AT_HAND, reason)


def _follow_upward(file: SkillFile, bases: list[Path], reach: Reach) -> None:
    """Paths that start at `../` or at a plugin's root."""
    tree = reach.tree
    for found in re.finditer(_UPWARD, file.text):
        if file.language.is_code and file.region_at(found.start()) is Region.COMMENT:
            continue
        written = unquote(found[0].replace('"', "")).rstrip(".")
        location = reach.locate(written, bases)
        if location is None:  # a skill that was given without its plugin
            above = (folder / split_variable(written)[1] for folder in tree.real_root.parents[:3])
            location = next(filter(os.path.isfile, above), None)
        if location is None or tree.real_root.is_relative_to(location):
            continue
        is_run = re.search(_RUNS_IT, file.before(found.start(), 80))
        is_whole = not re.match(r"[$*{]", file.text[found.end() : found.end() + 1])
        if not os.path.lexists(location) and not (
            is_run and is_whole and file.language.is_code and written[0] == "$"
        ):
            continue
        if os.path.isdir(location) and (not written.endswith("/") or os.path.lexists(location / MANIFEST)):  # noqa: PTH112
            continue
        if written.startswith("$") or not tree.is_skill or tree.is_anothers(reach.relative(location)):
            reach.read(location, f"{file.path} has it run" if is_run else "")


def _is_worth_reading(written: str, file: SkillFile, is_settings: bool) -> bool:
    """Out here lies a whole project, or a whole machine, so a script leads only to other scripts."""
    if not written or is_script_name(written):
        return bool(written)
    if file.language.is_code:  # a script with no extension
        return "/" in written and "." not in posixpath.basename(written) and not written.startswith("/")
    return not is_settings and "." in written and language_of(written, "").is_prose


def _paths_in(file: SkillFile) -> Iterator[str]:
    """Every word that could be a path from the file's own folder or from the root, imports included."""
    for word in sorted({word.rstrip(".") for word in re.findall(r"[\w.~@+/-]{3,300}", file.text)}):
        if "." in word or "/" in word:
            yield word
            yield word.partition("/")[2]  # after a variable that holds the folder
        if word.startswith(("./", "../")):
            stem = word.removesuffix(".js")
            yield from (stem + ending for ending in (".js", ".ts", ".mjs", ".cjs", "/index.js", "/index.ts"))
    # A script may put any folder that it names on its import path.
    added = re.findall(r"sys\.path\b.{0,200}?[\"']([\w./-]{1,200})[\"']", file.text)[:5]
    for found in re.finditer(r"(?m)^[ \t]*(?:from ([\w.]+) )?import \(?([\w., ]{1,300})", file.text):
        dotted = found[1] or ""
        package = "../" * (len(dotted) - len(dotted.lstrip(".")) - 1) + dotted.strip(".").replace(".", "/")
        for name in ["", *re.findall(r"[\w.]+", found[2])]:
            module = posixpath.join(package, name.replace(".", "/")).strip("/")
            for start in ("", *added):
                yield from (posixpath.join(start, module + ending) for ending in (".py", "/__init__.py"))
