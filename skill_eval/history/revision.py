"""Checking the skills in a work tree against a git revision. Today's rules audit both sides."""

from __future__ import annotations

import shutil
import tempfile
from collections import deque
from collections.abc import Iterator
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from skill_eval.audit.batch import audit_each, matches_among
from skill_eval.audit.config import CONFIG_NAMES
from skill_eval.audit.engine import AuditOptions
from skill_eval.core.secret_shapes import mask_secrets
from skill_eval.errors import SkillEvalError
from skill_eval.history.checks import audit_one, audited, not_compared, skills_at
from skill_eval.history.comparison import Gate, compare, compare_with_nothing
from skill_eval.history.git_tree import Revision
from skill_eval.history.results import RegressionReport, SkillChange
from skill_eval.schemas import AuditReport
from skill_eval.skill.discovery import Target
from skill_eval.skill.manifest import MANIFEST, read_manifest

Place = PurePosixPath  # a skill's folder, from the top of the repository


class _Traits(NamedTuple):
    name_and_body: str
    name: str
    body: str
    description: str
    folder: str


def check_against(path: str | Path, ref: str, options: AuditOptions, gate: Gate) -> RegressionReport:
    root, found = skills_at(path)
    revision = Revision(root.folder, ref)
    scope = _place(revision, root) or Place()
    earlier = {Place(entry.path).parent for entry in revision.entries if _is_manifest(entry.path)}
    if found == [root] and scope not in earlier and any(scope in place.parents for place in earlier):
        found += _skills_within(root)  # a new SKILL.md above them must not hide them
    is_batch = found != [root] and scope not in earlier
    # Git knows a linked skill only by where it really is.
    skills = [
        target._replace(folder=target.folder.resolve())
        for target in (_not_ignored(revision, found) if is_batch else [root])
    ]
    places = {target.label: _place(revision, target) for target in skills}
    stayed = {label: place for label, place in places.items() if place is not None and place in earlier}
    arrived = [target for target in skills if target.label not in stayed]
    vacated = {place for place in earlier - set(stayed.values()) if not _holds_skill(revision.top / place)}
    removed = {place for place in vacated if is_batch and place.is_relative_to(scope)}
    if not skills and not removed:
        raise SkillEvalError(
            f"{root.label} holds no skill, now or at {ref}.", f"A skill is a folder with a {MANIFEST}."
        )

    with tempfile.TemporaryDirectory(prefix="skill-eval-") as scratch:
        tree = Path(scratch, revision.top.name or "repository")
        _export(revision, {*stayed.values(), *(vacated if arrived else removed)}, tree)
        moves = _moves(arrived, vacated, tree)
        before = [Target(tree / place, label) for label, place in (stayed | moves).items()]
        gone = [
            Target(tree / place, str(root.folder / place.relative_to(scope)))
            for place in sorted(removed - set(moves.values()))
        ]
        old = {target.label: (target, report) for target, report in _audit_all(before + gone, options)}
        changes = []
        for target, report in _audit_all(skills, options):
            try:
                change = _change(target, report, old.get(target.label), ref, options, gate)
            except SkillEvalError as error:
                if not is_batch:
                    raise
                change = not_compared(target, error)
            change.moved_from = mask_secrets(str(moves[target.label])) if target.label in moves else None
            change.notes += _blind_spots(revision, places[target.label])
            changes.append(change)
        changes += [_removal(old[target.label][1], ref) for target in gone]
    return RegressionReport(mask_secrets(root.label), changes, ref, is_batch)


def _skills_within(root: Target) -> list[Target]:
    folders = (path for path in sorted(root.folder.iterdir()) if path.is_dir() and path.name != ".git")
    return [skill for folder in folders if not folder.is_symlink() for skill in skills_at(folder)[1]]


def _change(
    target: Target,
    report: AuditReport,
    old: tuple[Target, AuditReport] | None,
    ref: str,
    options: AuditOptions,
    gate: Gate,
) -> SkillChange:
    now = audited(target, report)
    if old is None:
        return compare_with_nothing(now, ref, gate)
    old_target, old_report = old
    notes = []
    if old_report.error:
        # Otherwise the very change that mends a broken config could never pass.
        old_report = audit_one(old_target, options._replace(no_config=True))
        notes.append(f"The config at {ref} cannot be read, so that side was audited without it.")
    change = compare(audited(old_target, old_report, ref).snapshot, now, gate)
    change.notes += notes
    return change


def _removal(report: AuditReport, ref: str) -> SkillChange:
    score, grade = (None, None) if report.error else (report.score, report.grade)
    return SkillChange(report.skill_name, report.skill_path, "removed", ref, score, grade)


def _audit_all(targets: list[Target], options: AuditOptions) -> Iterator[tuple[Target, AuditReport]]:
    return zip(targets, audit_each(targets, options, matches_among(targets)), strict=True)


def _place(revision: Revision, target: Target) -> Place | None:
    real = target.folder.resolve()
    return Place(real.relative_to(revision.top).as_posix()) if real.is_relative_to(revision.top) else None


def _is_manifest(path: str) -> bool:
    return path.rpartition("/")[2].lower() == MANIFEST.lower()


def _holds_skill(folder: Path) -> bool:
    return folder.is_dir() and any(_is_manifest(path.name) for path in folder.iterdir())


def _not_ignored(revision: Revision, skills: list[Target]) -> list[Target]:
    """Installed packages bring skills of their own, which are in no revision."""
    folders = {target.label: str(_place(revision, target) or ".") for target in skills}
    ignored = revision.ignored(set(folders.values()) - {"."})
    return [target for target in skills if folders[target.label] not in ignored]


def _export(revision: Revision, places: set[Place], tree: Path) -> None:
    """The skills, and every config that could apply to them."""
    above = {parent for place in places for parent in place.parents}
    wanted = []
    for entry in revision.entries:
        path = Place(entry.path)
        if not places.isdisjoint(path.parents) or (path.name in CONFIG_NAMES and path.parent in above):
            wanted.append(entry)
    revision.export(wanted, tree)
    outside = (folder / name for folder in revision.top.parents for name in CONFIG_NAMES)
    if config := next(filter(Path.is_file, outside), None):
        shutil.copyfile(config, tree.with_name(config.name))


def _moves(arrived: list[Target], vacated: set[Place], tree: Path) -> dict[str, Place]:
    """Where each skill came from, by label: the one that left with the most telling trait in common."""
    came = {target.label: _traits(target.folder) for target in arrived}
    left = {place: _traits(tree / place) for place in sorted(vacated)} if arrived else {}
    moves: dict[str, Place] = {}
    for index in range(len(_Traits._fields)):
        waiting: dict[str, deque[Place]] = {}
        for place, traits in left.items():
            waiting.setdefault(traits[index], deque()).append(place)
        for label, traits in came.items():
            if label not in moves and traits[index] and (places := waiting.get(traits[index])):
                moves[label] = places.popleft()
                del left[moves[label]]
    return moves


def _traits(folder: Path) -> _Traits:
    try:
        manifest = read_manifest(folder)
    except SkillEvalError:
        return _Traits("", "", "", "", folder.name)
    body = manifest.body.strip()
    return _Traits(f"{manifest.name}\n{body}", manifest.name, body, manifest.description, folder.name)


def _blind_spots(revision: Revision, place: Place | None) -> list[str]:
    if place is None:
        return ["It is a link to a skill outside the repository, so all of it counts as new."]
    return [
        f"This clone lacks the submodule {mask_secrets(name)} as of {revision.ref}, so it counts as new."
        for name in revision.missing_submodules
        if place.is_relative_to(name) or Place(name).is_relative_to(place)
    ]
