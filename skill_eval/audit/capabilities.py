"""What a skill can do."""

from __future__ import annotations

from skill_eval.secret_shapes import mask_secrets
from skill_eval.skill.inventory import Skill


def derive_capabilities(skill: Skill) -> dict[str, list[str]]:
    return {"tools": sorted(set(map(mask_secrets, skill.manifest.allowed_tools)))}
