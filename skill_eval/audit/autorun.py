"""What a subject runs without anyone asking, for the rules, the reports and whatever would start it."""

from __future__ import annotations

from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from skill_eval.skill.inventory import Skill
from skill_eval.skill.runs import Kind
from skill_eval.skill.target import Target
from skill_eval.skill.variables import root_variables


class Launch(NamedTuple):
    """Nothing here is masked, and no variable is expanded."""

    kind: Kind
    event: str  # or the name of the server, the monitor or the script
    command: str  # for a shell; the URL of what is remote; a path or a package for plugin code
    argv: tuple[str, ...]  # where the agent starts the program itself, with no shell
    path: str  # the file that asks for it, from the subject's root
    line_number: int
    is_remote: bool
    cwd: str  # as the file has it; empty for the project that the agent works in
    env: Mapping[str, str]
    roots: Mapping[str, Path]  # such as CLAUDE_PLUGIN_ROOT, which the agent substitutes and exports


def launches_of(target: Target) -> list[Launch]:
    """Reads the subject, and runs nothing."""
    return launches_in(Skill(target))


def launches_in(skill: Skill) -> list[Launch]:
    roots = root_variables(skill.target) if skill.runs else {}
    launches = []
    for run in skill.runs:
        origin = run.file.origin
        file, offset = (origin.file, origin.offset + run.offset) if origin else (run.file, run.offset)
        launches.append(
            Launch(
                kind=run.kind,
                event=run.name,
                command=run.command,
                argv=run.argv,
                path=file.path,
                line_number=file.line_number(offset),
                is_remote=run.is_remote,
                cwd=run.cwd,
                env=run.env,
                roots=roots,
            )
        )
    return launches
