"""Where a subject goes beyond what the policy lets it do. What cannot be told breaks an allow list."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Mapping

from skill_eval.audit.addresses import is_covered, paths_asked
from skill_eval.audit.capabilities import Use, uses_in
from skill_eval.audit.code.events import Followed
from skill_eval.audit.code.follow import follow
from skill_eval.audit.config import Config
from skill_eval.audit.further_uses import further_uses, is_code
from skill_eval.audit.limits import Limit, allows, denies
from skill_eval.audit.packages import packages_of
from skill_eval.audit.rule import Match
from skill_eval.audit.unknowns import unknowns_in
from skill_eval.skill.file import SkillFile
from skill_eval.skill.inventory import Skill

_Found = Iterator[tuple[str, Match]]


def breaches(skill: Skill, config: Config, hide: Callable[[str], str]) -> _Found:
    """By rule code. `hide` takes a configuration's secrets out of a text."""
    limits = config.capabilities
    if limits:
        followed = follow(skill.files, skill.texts, is_wary=True)
        for use in dict.fromkeys([*uses_in(skill), *further_uses(skill, followed)]):
            if use.kind in limits:
                yield from _beyond(use, limits[use.kind], hide(use.name))
        yield from _not_told(skill, followed, limits)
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
    return [*(offset for offset in named if is_code(file, offset))] or [*named[:1]] or [None]


def _not_told(skill: Skill, followed: Followed, limits: Mapping[str, Limit]) -> _Found:
    lists = {kind: limit for kind, limit in limits.items() if limit.allow not in (None, ("*",))}
    for kinds, what, file, offset in dict.fromkeys(unknowns_in(skill, followed)) if lists else ():
        if broken := [f"{kind} at {lists[kind].allow_at}" for kind in kinds or lists if kind in lists]:
            detail = f"It cannot be shown to keep to the list of {', nor of '.join(broken)}."
            yield "POL-002", Match(file, offset, detail, what)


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
