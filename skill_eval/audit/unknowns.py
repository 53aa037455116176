"""What cannot be told of a subject without running it. Each of these breaks an allow list."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterator
from typing import NamedTuple

from skill_eval.audit.code.events import Act, Event, Followed
from skill_eval.audit.code.parse.tree import HOLE
from skill_eval.audit.code.tables import by_name, names
from skill_eval.audit.further_uses import commands_of, is_acted_on, is_code, programs_in
from skill_eval.audit.rule import Step
from skill_eval.audit.rules.coverage import is_gap
from skill_eval.skill.file import SkillFile
from skill_eval.skill.inventory import Skill
from skill_eval.skill.languages import Language
from skill_eval.skill.regions import Region

_OF_CODE = ("hosts", "programs", "packages", "env_vars", "sensitive_paths")
_HOST = ("hosts",), "a host that is known only at run time"
_PROGRAM = ("programs",), "a program that is known only at run time"
_VARIABLE = ("env_vars",), "variables that are known only at run time"
_CODE = _OF_CODE, "code that is known only at run time"
_NOT_FOLLOWED = _OF_CODE, "code that was not followed in full"
_READ_LOOSELY = _OF_CODE, "code in a language that is read only loosely"

_WAY_OUT = (
    r"http|url|fetch|socket|requests|axios|exec|spawn|eval|system|popen|process|environ|getenv|getattr"
    r"|import ?\(|__import__|require ?\(|install|(?m:^\s*[!%])"
)
_ASKS_ONLY = ("--version", "-V", "--help")
_INTERPRETERS = names("sh bash zsh dash source . python python3 node pwsh")
_WITHOUT_A_GRAMMAR = names("perl ruby php lua osascript")
# With one of these, the address on the command line is not the whole of where it goes.
_REROUTES = by_name({"curl": names("-K --config --connect-to --resolve"), "wget": names("-i --input-file")})
_TAKES_AN_ADDRESS = by_name(
    {
        "curl": names("-x --proxy"),
        "pip pip3 uv uvx": names("-i --index-url --extra-index-url --index"),
        "npm npx pnpm yarn": names("--registry"),
        "git": names("clone ls-remote"),
    }
)
_ANY_VARIABLE = {
    Language.PYTHON: r"(?<!import )(?<![\"'] in os\.)(?<![\"'] not in os\.)\benvironb?\b"
    r"(?!(?:\.(?:get|pop|setdefault)\(|\[)\s{0,40}[\"']\w+[\"'])|\bgetenv\((?!\s{0,40}[\"']\w+[\"'])"
    r"|\benviron as\b",
    Language.JAVASCRIPT: r"(?<!\} = )\bprocess\.env\b(?!\??\.\w|\[[\"']\w+[\"'])",
    Language.SHELL: r"\$\{![A-Za-z0-9_]+\*?\}",
    Language.POWERSHELL: r"(?i)\s[\"']?env:(?!\w)|GetEnvironmentVariable(?:s|\(\$)",
}


class Unknown(NamedTuple):
    kinds: tuple[str, ...]  # those that it leaves open; none stands for all
    what: str
    file: SkillFile | str
    offset: int | None


def unknowns_in(skill: Skill, followed: Followed) -> Iterator[Unknown]:
    commands = commands_of(skill, followed)
    questions = {  # an interpreter with no script would otherwise run its input
        (file, offset)
        for file, (offset, words) in commands
        if len(words) == 2 and words[1].text in _ASKS_ONLY
    }
    for event in followed.events:
        if event.step[:2] not in questions:
            yield from _in_event(event)
    for step, name in programs_in(skill, commands):
        if HOLE in name:
            yield Unknown(*_PROGRAM, step.file, step.offset)
    for file, (offset, words) in commands:
        found = _in_command(posixpath.basename(words[0].text), [word.text for word in words[1:]])
        if found and is_acted_on(Step(file, offset, "")):
            yield Unknown(*found, file, offset)
    for run in skill.runs:
        is_address = run.is_remote or re.search(r"url\W{1,9}$", run.file.before(run.offset))
        if is_address and re.match(r"(?:\w+://)?[^/]*\$", run.command):
            yield Unknown(*_HOST, run.file, run.offset)
    for file in skill.texts:
        yield from _in_text(file)
    for entry in filter(is_gap, skill.skipped):
        yield Unknown((), "a file that was not read", entry.path, None)


def _in_event(event: Event) -> Iterator[Unknown]:
    file, offset, _ = event.step
    if event.act is Act.CONTACT:
        authority = re.split(r"[/?#]", event.target.split("://", 1)[-1])[0]
        is_own_page = re.match(r"/\w", event.target) and "fetch(" in file.before(offset) + file.after(offset)
        if (not event.host or "..." in authority) and not is_own_page and is_acted_on(event.step):
            yield Unknown(*_HOST, file, offset)
    elif event.act is Act.RUN_UNKNOWN and is_code(file, offset):
        yield Unknown(*_CODE, file, offset)
    elif event.act in (Act.GIVE_UP, Act.SKIM) or (event.act is Act.READ_LOOSELY and _may_act(file, offset)):
        yield Unknown(*_NOT_FOLLOWED, file, offset)


def _may_act(file: SkillFile, offset: int) -> bool:
    """Documents are full of signatures and fragments. One counts if it is shell, or names a way out."""
    fence = None if file.language.is_code else file.fence_at(offset)
    if fence and fence.language not in (Language.SHELL, Language.POWERSHELL):
        return is_code(file, offset) and bool(re.search(_WAY_OUT, file.lowered[fence.start : fence.end]))
    return is_code(file, offset)


def _in_command(program: str, arguments: list[str]) -> tuple[tuple[str, ...], str] | None:
    if program in _INTERPRETERS and arguments and re.fullmatch(f"{HOLE}.?", arguments[0]):
        return _CODE
    if program in _WITHOUT_A_GRAMMAR and not {"-e", "-E", "-r"}.isdisjoint(arguments):
        return _READ_LOOSELY
    if program in ("env", "printenv") and all(word.startswith(("-", HOLE)) for word in arguments):
        return _VARIABLE
    words = [part for word in arguments for part in (word.split("=", 1) if word[:2] == "--" else [word])]
    if any(word in _REROUTES.get(program, ()) for word in words):
        return _HOST
    for at, word in enumerate(words):
        if word in _TAKES_AN_ADDRESS.get(program, ()):
            address = next((each for each in words[at + 1 :] if not re.fullmatch(r"-.*|\d+", each)), "")
            if re.match(rf"(?:\w+://)?[^/:]*{HOLE}", address):
                return _HOST
    return None


def _in_text(file: SkillFile) -> Iterator[Unknown]:
    if file.language in (Language.HASH_CODE, Language.SLASH_CODE):
        yield Unknown(*_READ_LOOSELY, file, 0)
    elif file.language in _ANY_VARIABLE:
        for found in re.finditer(_ANY_VARIABLE[file.language], file.text):
            if file.region_at(found.start()) is not Region.COMMENT:
                yield Unknown(*_VARIABLE, file, found.start())
