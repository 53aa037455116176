"""The copy of a skill that an agent gets, and the audit that it must pass first."""

from __future__ import annotations

import hashlib
import json
import os
import re
import shutil
import tempfile
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from skill_eval.errors import SkillEvalError
from skill_eval.skill.fingerprint import file_digest
from skill_eval.skill.manifest import MANIFEST, read_manifest

MOST_FILES = 20_000
MOST_BYTES = 256 * 1024 * 1024
_UP = "_up_"
_FOLDER_NAME = re.compile(r"\w[\w.-]{0,99}")  # Claude Code skips a folder with a space in its name


@dataclass(frozen=True)
class StagedSkill:
    name: str
    source: Path
    copy: Path  # its folder name is the name under which an agent reports it
    digest: str
    allowed_tools: list[str]
    left_out: list[str]  # links that lead out of what is installed
    # Files that its text points to elsewhere, by their paths from the skill: the copy, or why there is none.
    shared: Mapping[str, Path] = field(default_factory=dict)
    not_shared: Mapping[str, str] = field(default_factory=dict)


def stage(source: Path, parent: Path, withheld: Collection[Path] = ()) -> StagedSkill:
    """Copy the skill into `parent`, without evals/ and without the `withheld` files and folders."""
    manifest = read_manifest(source)
    folder = next(name for name in (manifest.name, source.name, "skill") if _FOLDER_NAME.fullmatch(name))
    copy = parent / folder
    digest, left_out = _copy(source, copy, [source], withheld)
    return StagedSkill(manifest.name, source, copy, digest, manifest.allowed_tools, left_out)


def stage_plugin(source: Path, parent: Path, withheld: Collection[Path]) -> StagedSkill:
    """The same for a whole plugin, which is audited and keyed as a skill is."""
    skills = [manifest.parent for manifest in source.rglob(MANIFEST)]
    digest, left_out = _copy(source, parent / source.name, [source, *skills], withheld)
    return StagedSkill(source.name, source, parent / source.name, digest, [], left_out)


def _copy(
    source: Path, copy: Path, with_evals: Collection[Path], withheld: Collection[Path]
) -> tuple[str, list[str]]:
    """The digest of the copy, and the links that were left out of it."""
    copy.mkdir(parents=True)
    hidden = {path for folder in with_evals for path in folder.iterdir() if path.name.lower() == "evals"}
    hidden |= {path for path in withheld if source in path.parents}
    contents: list[tuple[str, str, bool]] = []
    left_out, size = [], 0
    for path in installed_files(source, hidden):
        relative, real = path.relative_to(source).as_posix(), Path(os.path.realpath(path))
        if not real.is_file() or not real.is_relative_to(source) or hidden & {real, *real.parents}:
            left_out.append(relative)
            continue
        size += real.stat().st_size
        if size > MOST_BYTES or len(contents) >= MOST_FILES:
            raise SkillEvalError(f"{source} is too large to install: over {MOST_FILES:,} files or 256 MiB.")
        target = copy / relative
        target.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(real, target)
        target.chmod(0o755 if is_executable(real) else 0o644)
        contents.append((relative, file_digest(target), is_executable(target)))
    return hashlib.sha256(json.dumps([copy.name, sorted(contents)]).encode()).hexdigest(), left_out


def refuse_if_critical(skill: StagedSkill) -> None:
    """Audits exactly what would be installed, with no config, so that a skill cannot silence this."""
    from skill_eval.audit.engine import AuditOptions, audit_skill
    from skill_eval.schemas import Severity

    with tempfile.TemporaryDirectory() as scratch:
        whole = _with_its_shared_files(skill, Path(scratch).resolve()) if skill.shared else skill.copy
        report = audit_skill(whole, AuditOptions(no_config=True, include_all=True))
    critical = [finding for finding in report.findings if finding.severity is Severity.CRITICAL]
    if critical:
        listed = [
            f"{finding.code} {finding.title} {finding.file_path or ''}".replace(
                str(whole), str(skill.source)
            ).replace(f"{_UP}/", "../")
            for finding in critical[:5]
        ]
        hint = (
            "Read them with `skill-eval audit --include-all`. To run it all the same, pass --allow-critical."
        )
        raise SkillEvalError(
            f'"{skill.name}" has critical findings, so it was not run.', "\n".join([*listed, hint])
        )


def _with_its_shared_files(skill: StagedSkill, scratch: Path) -> Path:
    whole = Path(shutil.copytree(skill.copy, scratch / skill.copy.name))
    for name, file in skill.shared.items():
        target = whole / name.replace("../", f"{_UP}/")
        while target.exists():  # a file of the skill's own must not be hidden from the audit
            target = target.with_name(f"_{target.name}")
        target.parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(file, target)
    return whole


def is_executable(path: Path) -> bool:
    return bool(path.stat().st_mode & 0o100)


def installed_files(folder: Path, hidden: Collection[Path]) -> Iterator[Path]:
    for path in sorted(folder.iterdir()):
        if path in hidden:
            continue
        if path.is_symlink() or not path.is_dir():
            yield path
        elif path.name.startswith(".claude") or not path.name.startswith((".", "__pycache__")):
            yield from installed_files(path, hidden)
