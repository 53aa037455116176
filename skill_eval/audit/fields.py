"""Shared by the rules that look at frontmatter fields."""

from __future__ import annotations

from skill_eval.audit.rule import Match
from skill_eval.skill.inventory import Skill
from skill_eval.skill.manifest import MANIFEST


def at_field(skill: Skill, key: str, detail: str) -> Match:
    return Match(skill.manifest_file or MANIFEST, skill.manifest.offsets.get(key), detail)


def with_fields(**changes: str | None) -> dict[str, str]:
    """An example: the clean skill with these fields set, or with None removed. `_` stands for `-`."""
    fields = {"name": "demo", "description": "Counts the words in a text file when asked."} | changes
    lines = [f"{key.replace('_', '-')}: {value}\n" for key, value in fields.items() if value is not None]
    return {MANIFEST: f"---\n{''.join(lines)}---\n"}
