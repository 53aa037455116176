"""Where a finding is, in the terms of the repository that holds the skill."""

from __future__ import annotations

import os
import posixpath
import re
from pathlib import Path

from skill_eval.report.model import Place
from skill_eval.schemas import AuditReport, Finding, Location

_IN_ARCHIVE = "!/"


def repository_path(skill_path: str) -> str:
    """From the root of the current repository, else of the skill's own, else from the current folder."""
    outer, separator, inner = skill_path.partition(_IN_ARCHIVE)
    if re.match(r"\w+://|[\w.-]+@[\w.-]+:", outer):
        return re.sub(r"^(?:\w+://)?(?:[^/]*@)?/*", "", skill_path).replace(":", "/")
    path, here = Path(os.path.realpath(outer)), Path.cwd()
    roots = (_git_root(here), _git_root(path), here)
    root = next((root for root in roots if root and path.is_relative_to(root)), path.parent)
    return path.relative_to(root).as_posix() + separator + inner


def place_of(folder: str, location: Location) -> Place:
    """`folder` is a `repository_path`. An archive stands for its members, and SKILL.md for a folder."""
    is_file = bool(location.path) and not location.path.endswith("/")
    path = f"{folder}/{location.path if is_file else 'SKILL.md'}".removeprefix("./")
    if "../" in path and _IN_ARCHIVE not in path:
        path = posixpath.normpath(path)
    if folder.lower().endswith((".zip", ".skill")) and _IN_ARCHIVE not in folder:
        return Place(folder)
    outer, in_archive, _ = path.partition(_IN_ARCHIVE)
    return Place(outer, None if in_archive else location.line_number)


def main_file(report: AuditReport | None) -> Location:
    """Where what is said of a whole subject is shown. Only a skill has a SKILL.md."""
    if report is None or report.subject == "skill":
        return Location("")
    manifests = [path for path in report.coverage.read if path.endswith(("plugin.json", "extension.json"))]
    return Location(next(iter([*manifests, *report.coverage.read]), ""))


def locations_of(finding: Finding) -> list[Location]:
    """A finding from an old snapshot or another program has only `file_path`."""
    return finding.locations or [Location(finding.file_path or "", finding.line_number)]


def _git_root(path: Path) -> Path | None:
    """In a linked work tree or a submodule, `.git` is a file."""
    marks = (folder / ".git" for folder in (path, *path.parents))
    return next((mark.parent for mark in marks if mark.is_file() or (mark / "HEAD").is_file()), None)
