"""Changed files, versions and policies, wherever they are shown."""

from __future__ import annotations

from collections.abc import Sequence

from skill_eval.history.results import FileChanges, PolicyChange, VersionChange
from skill_eval.report.model import Badge, Bullets, Line, Listing, Section, Table, listed


def files_section(files: FileChanges | None) -> Section:
    """No list is cut, since padding could push out the one that matters."""
    rows = [(label, Listing(paths, None, None)) for label, paths in _by_label(files)]
    return Section("Changed files", [Table(("Change", "Files"), rows, as_pairs=True)] if rows else [])


def file_lines(files: FileChanges | None) -> list[str]:
    return [f"{label}: {listed(paths)}" for label, paths in _by_label(files)]


def version_lines(versions: Sequence[VersionChange]) -> list[str]:
    return [f"{name}: {', '.join(before)} to {', '.join(after)}" for name, before, after in versions]


def versions_section(versions: Sequence[VersionChange]) -> Section:
    return Section("Changed versions", [Bullets(version_lines(versions))] if versions else [])


def policy_section(changes: Sequence[PolicyChange]) -> Section:
    items: list[Line] = [
        (Badge("WEAKER", "warn"), f" {text}") if weaker else text for text, weaker in changes
    ]
    return Section("Changed policy", [Bullets(items)] if items else [])


def _by_label(files: FileChanges | None) -> list[tuple[str, list[str]]]:
    return [(name.capitalize(), paths) for name, paths in files._asdict().items() if paths] if files else []
