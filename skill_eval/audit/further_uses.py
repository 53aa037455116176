"""What the list of capabilities leaves out for brevity, and a policy must not."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterator

from skill_eval.audit.capabilities import Use
from skill_eval.audit.code import inventory
from skill_eval.audit.code.events import Act, Followed, Started
from skill_eval.audit.code.parse.tree import HOLE
from skill_eval.audit.flows import is_mention
from skill_eval.audit.hosts import is_local
from skill_eval.audit.packages import packages_of
from skill_eval.audit.rule import Step
from skill_eval.skill.configs import walk
from skill_eval.skill.file import SkillFile
from skill_eval.skill.inventory import Skill
from skill_eval.skill.languages import Language

Commands = list[tuple[SkillFile, Started]]
_PROGRAM = r"[a-z][\w.+-]*"
_HOOKS_WITHOUT_A_COMMAND = ("prompt", "agent", "mcp_tool")


def is_code(file: SkillFile, offset: int) -> bool:
    fence = file.fence_at(offset)
    return file.language.is_code or bool(fence and fence.label and fence.language.is_code)


def is_acted_on(step: Step) -> bool:
    """Code, or a command that the instructions tell the agent to run."""
    return is_code(step.file, step.offset) or not is_mention(step, needs_order=True)


def commands_of(skill: Skill, followed: Followed) -> Commands:
    return [(file, command) for file in skill.texts for command in followed.started.get(file, ())]


def further_uses(skill: Skill, followed: Followed) -> Iterator[Use]:
    for event in followed.events:
        if event.act is Act.CONTACT and event.host and not is_local(event.host) and is_acted_on(event.step):
            yield Use("hosts", event.host, event.step.file, event.step.offset)
    commands = commands_of(skill, followed)
    for step, name in programs_in(skill, commands):
        if HOLE not in name:
            yield Use("programs", name, step.file, step.offset)
    for file, command in commands:
        yield from _in_arguments(file, command)
    for package in packages_of(skill):
        yield Use("packages", package.name, package.file, package.offset)
        if package.stands_for:
            yield Use("packages", package.stands_for, package.file, package.offset)
    for file in (*skill.files, *skill.listings):
        yield from _in_configuration(file) if file.role else ()


def programs_in(skill: Skill, commands: Commands) -> Iterator[tuple[Step, str]]:
    """Under any path. The subject's own scripts are followed, and so are not programs."""
    own = {file.name for file in skill.files if file.language.is_code}
    for file, (offset, words) in commands:
        step = Step(file, offset, "")
        for written in words[0].texts:
            name = posixpath.basename(written.replace("\\", "/"))
            is_own = name in own and name != written and not written.startswith("/")
            if is_own or name in inventory.NO_PROGRAM or not re.search(rf"[A-Za-z{HOLE}]", name):
                continue
            # A document's blocks also show what commands print.
            may_be_program = file.language.is_code or HOLE in name or re.fullmatch(_PROGRAM, name)
            is_well_known = name.lower() in inventory.COMMON_PROGRAMS
            if (may_be_program and is_code(file, offset)) or (is_well_known and is_acted_on(step)):
                yield step, name


def _in_arguments(file: SkillFile, command: Started) -> Iterator[Use]:
    offset, (program, *arguments) = command.offset, [word.text for word in command.words]
    program = posixpath.basename(program)
    for word in arguments if program in ("git", "printenv") and is_acted_on(Step(file, offset, "")) else ():
        if program == "printenv" and re.fullmatch(r"\w+", word):
            yield Use("env_vars", word, file, offset)
        elif remote := re.match(r"[\w.-]{1,60}@([a-z0-9.-]{1,252}):", word.lower()):
            yield Use("hosts", remote[1], file, offset)


def _in_configuration(file: SkillFile) -> Iterator[Use]:
    for keys, item in walk(file.config.value):
        if isinstance(item, dict) and "hooks" in keys and item.get("type") in _HOOKS_WITHOUT_A_COMMAND:
            event = next((key for key in keys if key != "hooks"), "hook")
            yield Use("hooks", f"{event}: {item['type']}", file, max(0, file.text.find(event)))
        elif isinstance(item, str) and not {"env", "environment", "headers"}.isdisjoint(keys):
            for name in sorted(inventory.variables_read(item, Language.SHELL)):
                yield Use("env_vars", name, file)
