"""The security rules alone, with no config applied."""

from __future__ import annotations

from pathlib import Path

from skill_eval.audit.engine import findings_in, read_folder
from skill_eval.audit.hosts import SAFE_DOMAINS
from skill_eval.schemas import Category, Finding

__all__ = ["SAFE_DOMAINS", "scan_security", "scan_skill"]


def scan_security(skill_path: str | Path, include_all: bool = False) -> list[Finding]:
    """Also names what could not be read, so that an empty list means clean."""
    unread = ("STR-001", "STR-003", "STR-021", "STR-022")
    return findings_in(read_folder(skill_path, include_all), Category.SECURITY, also=unread)


scan_skill = scan_security
