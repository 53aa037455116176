"""The permission rules alone, with no config applied."""

from __future__ import annotations

from pathlib import Path
from typing import Any

from skill_eval.audit.engine import findings_in, read_folder
from skill_eval.schemas import Category, Finding
from skill_eval.skill.file import SkillFile
from skill_eval.skill.manifest import MANIFEST, Manifest


def analyze_permissions(
    skill_path: str | Path, frontmatter: dict[str, Any] | None = None, skill_content: str | None = None
) -> list[Finding]:
    """`frontmatter` and `skill_content` stand in for what SKILL.md holds."""
    skill = read_folder(skill_path)
    if skill_content is not None:
        skill.manifest_file = SkillFile(MANIFEST, skill_content)
        skill.manifest = Manifest(skill_content, skill.root.name)
        skill.files = [skill.manifest_file, *(file for file in skill.files if not file.is_manifest)]
    if frontmatter is not None:
        skill.manifest.fields = frontmatter
    return findings_in(skill, Category.PERMISSION)
