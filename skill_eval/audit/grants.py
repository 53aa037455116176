"""The tools that a subject lets the agent use without a question."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from skill_eval.skill.configs import mapping, strings
from skill_eval.skill.file import SkillFile
from skill_eval.skill.inventory import Skill
from skill_eval.skill.layouts import Role
from skill_eval.skill.manifest import MANIFEST, split_tools


class Grant(NamedTuple):
    tools: list[str]
    file: SkillFile | str
    offset: int | None


def grants_of(skill: Skill) -> Iterator[Grant]:
    if tools := skill.manifest.allowed_tools:
        yield Grant(tools, skill.manifest_file or MANIFEST, skill.manifest.offsets.get("allowed-tools"))
    for file in skill.files:
        if file.is_manifest or file.role not in (Role.PROMPT, Role.SETTINGS):
            continue
        fields = mapping(file.config.value)
        for key, tools in (
            ("allowed-tools", split_tools(fields.get("allowed-tools"))),
            ("allow", strings(mapping(fields.get("permissions")).get("allow"))),
            ("allowed", strings(mapping(fields.get("tools")).get("allowed"))),
        ):
            if tools:
                yield Grant(tools, file, max(0, file.text.find(key)))
