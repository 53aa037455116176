"""The structure and quality rules alone, with no config applied."""

from __future__ import annotations

from pathlib import Path
from typing import Any

from skill_eval.audit.engine import findings_in, read_folder
from skill_eval.schemas import Category, Finding


def check_structure(skill_path: str | Path) -> tuple[list[Finding], dict[str, Any] | None, int]:
    """The findings, the frontmatter if there is one, and the number of lines before the body."""
    skill = read_folder(skill_path)
    findings = findings_in(skill, Category.STRUCTURE, Category.QUALITY)
    if not (skill.manifest_file and skill.manifest.has_frontmatter):
        return findings, None, 0
    return findings, skill.manifest.fields, skill.manifest_file.line_number(skill.manifest.body_offset - 1)
