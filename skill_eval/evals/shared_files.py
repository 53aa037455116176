"""The files that a skill's text points to elsewhere in its repository, as in `../../references/style.md`."""

from __future__ import annotations

import os
import re
import shutil
from collections import deque
from collections.abc import Collection, Iterator
from dataclasses import replace
from pathlib import Path

from skill_eval.evals.inputs import AGENT_SETTINGS, repository_of
from skill_eval.evals.staging import StagedSkill
from skill_eval.skill.layouts import INSTRUCTION_FILES, is_private
from skill_eval.skill.manifest import MANIFEST, decode

MOST_FILES = 200
LARGEST_FILE = 4 * 1024 * 1024
_REFERENCE = re.compile(r"(?<![.\w])((?:\.\./){1,8}[\w@][\w@./-]{0,300})")
# A skill is installed at .AGENT/skills/NAME, so two folders up is where the agent keeps its settings.
_AGENT_FOLDER, _WORKSPACE = 2, 3
_OBEYED = re.compile(
    r"(?:settings|config|hooks|mcp|system|marketplace)\b.*|agents|commands|rules|policies|extensions"
    r"|plugins?|tools?|output-styles|workflows|skills",
    re.I,
)


def with_shared_files(skill: StagedSkill, folder: Path, withheld: Collection[Path]) -> StagedSkill:
    """Copies them into `folder`. What cannot be installed is listed with the reason."""
    root = repository_of(skill.source)
    shared: dict[str, Path] = {}
    refused: dict[str, str] = {}
    texts = deque(
        (path, skill.source / path.relative_to(skill.copy)) for path in sorted(skill.copy.rglob("*.md"))
    )
    while texts:
        for target in _targets(*texts.popleft(), skill.source):
            name = Path(os.path.relpath(target, skill.source)).as_posix()
            inside = root is not None and target.is_relative_to(root)
            if name in shared or name in refused:
                continue
            if target.name == MANIFEST or (target / MANIFEST).is_file():
                refused[name] = 'it is another skill: name it in the case\'s "skills"'
            elif not inside:
                refused[name] = "it is outside the skill's repository"
            else:
                reasons = set()
                for path in filter(Path.is_file, sorted(target.rglob("*")) if target.is_dir() else [target]):
                    member = Path(os.path.relpath(path, skill.source)).as_posix()
                    if member in shared:
                        continue
                    if reason := _objection(path, member, len(shared), withheld):
                        if reason not in reasons:  # one file of a folder stands for its like
                            refused[member] = reason
                        reasons.add(reason)
                        continue
                    shared[member] = folder / member.replace("../", "up/")
                    shared[member].parent.mkdir(parents=True, exist_ok=True)
                    shutil.copy(path, shared[member])
                    if path.suffix == ".md":
                        texts.append((shared[member], path))
    return replace(skill, shared=shared, not_shared=refused)


def referred_to(copy: Path, original: Path, skill: Path) -> Iterator[list[Path]]:
    """What each `../` path may mean: authors write it from the file that holds it, or from the skill."""
    if not copy.is_file() or copy.stat().st_size > LARGEST_FILE:
        return
    for reference in dict.fromkeys(_REFERENCE.findall(decode(copy.read_bytes()))):
        yield [Path(os.path.normpath(base / reference.rstrip("."))) for base in (original.parent, skill)]


def _targets(copy: Path, original: Path, skill: Path) -> Iterator[Path]:
    for candidates in referred_to(copy, original, skill):
        target = next(filter(os.path.exists, candidates), None)
        if target and not target.is_relative_to(skill) and not skill.is_relative_to(target):
            yield target


def _objection(path: Path, name: str, count: int, withheld: Collection[Path]) -> str:
    ups = name.count("../")
    parts = name.lower().split("/")[ups:]
    if path.resolve() != path:
        return "it is a link"
    if is_private(name) or any(part.startswith(".") for part in parts):
        return "it may be private"
    if "evals" in parts or any(map(path.is_relative_to, withheld)):
        return "it belongs to the evals"
    if ups > _WORKSPACE:
        return "it would lie outside the workspace"
    if (
        parts[-1] in (*INSTRUCTION_FILES, MANIFEST.lower())
        or (ups == _AGENT_FOLDER and _OBEYED.fullmatch(parts[0]))
        or (ups == _WORKSPACE and AGENT_SETTINGS.fullmatch(parts[0]))
    ):
        return "the agent would take it for its own settings"
    if count >= MOST_FILES or path.stat().st_size > LARGEST_FILE:
        return f"it is past the limit of {MOST_FILES} shared files of 4 MiB each"
    return ""
