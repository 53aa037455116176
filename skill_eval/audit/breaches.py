"""Where a subject goes beyond what the policy lets it do. What cannot be told breaks an allow list."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Callable, Iterator, Mapping

from skill_eval.audit.addresses import is_covered, paths_asked
from skill_eval.audit.capabilities import Use, uses_in
from skill_eval.audit.code import inventory
from skill_eval.audit.code.events import Act
from skill_eval.audit.code.parse.tree import HOLE
from skill_eval.audit.config import Config
from skill_eval.audit.flows import events_in, is_mention, started_in
from skill_eval.audit.hosts import is_local
from skill_eval.audit.limits import Limit, allows, denies
from skill_eval.audit.packages import packages_of
from skill_eval.audit.rule import Match, Step
from skill_eval.audit.rules.coverage import is_gap
from skill_eval.skill.file import SkillFile
from skill_eval.skill.inventory import Skill
from skill_eval.skill.languages import Language

_OF_CODE = ("hosts", "programs", "packages", "env_vars", "sensitive_paths")
_WITHOUT_A_GRAMMAR = (Language.HASH_CODE, Language.SLASH_CODE)
_PROGRAM = r"[a-z][\w.+-]*"
_ASKS_ONLY = ("--version", "-V", "--help")
_Found = Iterator[tuple[str, Match]]


def breaches(skill: Skill, config: Config, hide: Callable[[str], str]) -> _Found:
    """By rule code. `hide` takes a configuration's secrets out of a text."""
    limits = config.capabilities
    for use in dict.fromkeys([*uses_in(skill), *_further_uses(skill)]) if limits else ():
        if use.kind in limits:
            yield from _beyond(use, limits[use.kind], hide(use.name))
    yield from _not_told(skill, limits)
    if config.require_pinned:
        yield from _unpinned(skill, config)


def _beyond(use: Use, limit: Limit, shown: str) -> _Found:
    kind, name, file, _ = use
    offsets, paths = _offsets(use), list[str | None]()
    has_paths = any("/" in entry for entry in (*(limit.allow or ()), *dict(limit.deny)))
    for offset in offsets if kind == "hosts" and has_paths else offsets[:1]:
        if kind == "hosts" and has_paths and isinstance(file, SkillFile):
            paths = paths_asked(name, [(file, offset or 0)])
        denial = next((each for each in limit.deny if denies(kind, each[0], name, paths)), None)
        if denial:
            problem = f'The entry "{denial[0]}" at {denial[1]} denies this'
        elif (
            limit.allow is None
            or any(allows(kind, entry, name) for entry in limit.allow)
            or (paths and is_covered(name, paths, limit.allow))
        ):
            continue
        else:
            problem = f"The list of {kind} at {limit.allow_at} does not allow this"
        yield "POL-001", Match(file, offset, f"{problem}: {shown}", shown)


def _offsets(use: Use) -> list[int | None]:
    """Where the use has no place of its own, each place in the file's code that names it."""
    file = use.file
    if use.offset is not None or isinstance(file, str):
        return [use.offset]
    name = use.name.lower().removeprefix("~/").rpartition(":")[2]
    named = [found.start() for found in re.finditer(rf"(?<![\w-]){re.escape(name)}", file.lowered)]
    return [*(offset for offset in named if _is_code(file, offset))] or [*named[:1]] or [None]


def _is_code(file: SkillFile, offset: int) -> bool:
    fence = file.fence_at(offset)
    return file.language.is_code or bool(fence and fence.label and fence.language.is_code)


def _is_acted_on(step: Step) -> bool:
    """Code, or a command that the instructions tell the agent to run."""
    return _is_code(step.file, step.offset) or not is_mention(step, needs_order=True)


def _further_uses(skill: Skill) -> Iterator[Use]:
    """What the list of capabilities leaves out for brevity, and a policy must not."""
    for event in events_in(skill, Act.CONTACT):
        if event.host and not is_local(event.host) and _is_acted_on(event.step):
            yield Use("hosts", event.host, event.step.file, event.step.offset)
    for step, name in _programs(skill):
        if HOLE not in name:
            yield Use("programs", name, step.file, step.offset)
    for package in packages_of(skill):
        yield Use("packages", package.name, package.file, package.offset)


def _programs(skill: Skill) -> Iterator[tuple[Step, str]]:
    """Under any path. The subject's own scripts are followed, and so are not programs."""
    own = {file.name for file in skill.files if file.language.is_code}
    for file in skill.texts:
        for offset, words in started_in(file):
            step = Step(file, offset, "")
            for written in words[0].texts:
                name = posixpath.basename(written.replace("\\", "/"))
                is_own = name in own and name != written and not written.startswith("/")
                if is_own or name in inventory.NO_PROGRAM or not re.search(rf"[A-Za-z{HOLE}]", name):
                    continue
                # A document's blocks also show what commands print.
                may_be_program = file.language.is_code or HOLE in name or re.fullmatch(_PROGRAM, name)
                is_well_known = name.lower() in inventory.COMMON_PROGRAMS
                if (may_be_program and _is_code(file, offset)) or (is_well_known and _is_acted_on(step)):
                    yield step, name


def _not_told(skill: Skill, limits: Mapping[str, Limit]) -> _Found:
    lists = {kind: limit for kind, limit in limits.items() if limit.allow not in (None, ("*",))}
    for kinds, what, file, offset in _unknowns(skill) if lists else ():
        if broken := [f"{kind} at {lists[kind].allow_at}" for kind in kinds or lists if kind in lists]:
            detail = f"It cannot be shown to keep to the list of {', nor of '.join(broken)}."
            yield "POL-002", Match(file, offset, detail, what)


def _unknowns(skill: Skill) -> Iterator[tuple[tuple[str, ...], str, SkillFile | str, int | None]]:
    """The kinds that each leaves open (none stands for all), what it is, and where."""
    for event in events_in(skill, Act.CONTACT):
        authority = re.split(r"[/?#]", event.target.split("://", 1)[-1])[0]
        if (not event.host or "..." in authority) and _is_acted_on(event.step):
            yield ("hosts",), "a host that is known only at run time", *event.step[:2]
    for step, name in _programs(skill):
        if HOLE in name:
            yield ("programs",), "a program that is known only at run time", step.file, step.offset
    questions = {  # an interpreter with no script would otherwise run its input
        (file, offset)
        for file in skill.texts
        for offset, words in started_in(file)
        if len(words) == 2 and words[1].text in _ASKS_ONLY
    }
    for event in events_in(skill, Act.RUN_UNKNOWN):
        if _is_code(*event.step[:2]) and event.step[:2] not in questions:
            yield _OF_CODE, "code that is known only at run time", *event.step[:2]
    for event in events_in(skill, Act.GIVE_UP, Act.SKIM, Act.READ_LOOSELY):
        if event.act is not Act.READ_LOOSELY or _is_code(*event.step[:2]):
            yield _OF_CODE, "code that was not followed in full", *event.step[:2]
    for file in skill.files:
        if file.language in _WITHOUT_A_GRAMMAR:
            yield _OF_CODE, "code in a language that is read only loosely", file, 0
    for entry in filter(is_gap, skill.skipped):
        yield (), "a file that was not read", entry.path, None


def _unpinned(skill: Skill, config: Config) -> _Found:
    rule = f"{config.require_pinned} requires an exact version"
    for package in packages_of(skill):
        if not package.is_pinned:
            given = f"is given as {package.version}" if package.version else "has no version"
            yield "POL-003", Match(package.file, package.offset, f"It {given}, and {rule}.", package.name)
    accepted = config.capabilities.get("mcp_servers", Limit()).allow or ()
    for run in skill.runs:
        name = f"{run.name}: {run.command}"
        is_accepted = any(allows("mcp_servers", entry, name) for entry in accepted)
        if run.kind == "MCP server" and run.is_remote and not is_accepted:
            detail = f"A remote server can change at any time, and {rule}."
            fix = "Run a pinned package, or accept this server under capabilities.mcp_servers.allow."
            yield "POL-003", Match(run.file, run.offset, detail, f"the server {run.name}", fix=fix)
