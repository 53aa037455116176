"""Checking the skills in a work tree against a git revision. Today's rules audit both sides."""

from __future__ import annotations

import tempfile
from collections import deque
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from skill_eval.audit.batch import audit_each, matches_among
from skill_eval.audit.config import CONFIG_NAMES, config_path
from skill_eval.audit.engine import AuditOptions
from skill_eval.audit.selection import Configs
from skill_eval.core.secret_shapes import mask_secrets
from skill_eval.errors import SkillEvalError
from skill_eval.history.checks import audit_one, audited, labels_of, not_compared, subjects_at
from skill_eval.history.comparison import Gate, compare, compare_with_nothing, judge_policy
from skill_eval.history.git_tree import Revision, absent_submodules, unread_submodule
from skill_eval.history.old_tree import Key, OldTree, Place
from skill_eval.history.policy_changes import PolicyRecord, compare_policies, place_of, record_of
from skill_eval.history.results import PolicyChange, RegressionReport, SkillChange
from skill_eval.schemas import AuditReport
from skill_eval.skill.discovery import Target
from skill_eval.skill.manifest import MANIFEST, read_manifest


class _Traits(NamedTuple):
    name_and_body: str
    name: str
    body: str
    description: str
    folder: str


class _Policies:
    """The configs of the work tree and of the revision, whichever of them judges."""

    def __init__(self, tree: OldTree, options: AuditOptions) -> None:
        self._mirror = tree.mirror
        self._is_named = bool(options.config or options.no_config)
        self._now = self._then = Configs(options._replace(mirror=None))
        # A --config that the revision lacks is the reviewer's own, and no part of the change.
        if not options.config or tree.mirror.copy_of(options.config).exists():
            self._then = Configs(options._replace(mirror=tree.mirror))

    def always_exclude(self, target: Target) -> bool:
        return self._now.excludes(target) and self._then.excludes(target)

    def excluded_before(self, old: Target) -> bool:
        given = self._mirror.original_of(old.given) if old.given else None
        return self._then.excludes(old._replace(folder=self._mirror.original_of(old.folder), given=given))

    def of(self, target: Target, old: Target | None) -> tuple[PolicyRecord, PolicyRecord]:
        """Before and now. What has moved had the settings of its old place."""
        before = record_of(self._then.of(old or target), target.folder, self._is_named)
        if not self._is_named:
            was = self._then.of(old or target).path
            old_folder = self._mirror.original_of(old.folder) if old else target.folder
            moved_along = was is not None and was.parent == old_folder
            here = place_of(config_path(target.folder, self._mirror), target.folder)
            before["file"] = {"": place_of(was, old_folder) if moved_along else here}
        return before, record_of(self._now.of(target), target.folder, self._is_named)

    def unused_changes(self, revision: Revision, root: Path, found: list[Target]) -> Iterator[PolicyChange]:
        """A config with no subject below it yet will judge what the next change puts there."""
        used = {configs.of(target).path for target in found for configs in (self._now, self._then)}
        used = {path.parent.resolve() for path in used if path}
        for folder in sorted({path.parent for path in revision.files_named(CONFIG_NAMES)} - used):
            place = Target(folder / "new", "", given=root)
            if not self._is_named and folder.is_relative_to(root) and not self.always_exclude(place):
                name = mask_secrets(folder.relative_to(revision.top).as_posix())
                for summary, weaker in compare_policies(*self.of(place, None)):
                    yield PolicyChange(f"For new subjects in {name}/, {summary}", weaker)


def check_against(path: str | Path, ref: str, options: AuditOptions, gate: Gate) -> RegressionReport:
    root, found = subjects_at(path, options)
    revision = Revision(options.mirror.top if options.mirror else root.folder, ref)
    found += (
        unread_submodule(folder, root.folder)
        for folder, commit in absent_submodules(root.folder).items()
        if revision.missing_submodules.get(str(_place(revision, folder))) != commit
    )
    scope = _place(revision, root.folder) or Place()
    with tempfile.TemporaryDirectory(prefix="skill-eval-") as scratch:
        tree = OldTree(revision, Path(scratch), options.config)
        in_scope = tree.subjects(scope, options.include_all)
        # A skill may have moved here, or be linked here, from anywhere in the repository.
        skills = {Place(entry.path).parent for entry in revision.entries if _is_manifest(entry.path)}
        earlier = {(place, False): Target(tree.top / place, "") for place in skills} | in_scope
        if scope in skills and root.key not in {target.key for target in found}:
            found.insert(0, root)  # a skill that has lost its SKILL.md has regressed
        # Git knows a linked skill only by where it really is.
        targets = [
            target._replace(folder=target.folder.resolve()) for target in _not_ignored(revision, root, found)
        ]
        places = {target.key: _place(revision, target.folder) for target in targets}
        stayed = {
            name: (place, name[1])
            for name, place in places.items()
            if place is not None and (place, name[1]) in earlier
        }
        policies = _Policies(tree, options)
        excluded = [target for target in targets if policies.always_exclude(target)]
        targets = [target for target in targets if target not in excluded]
        arrived = [target for target in targets if target.key not in stayed and target.subject != "settings"]
        vacated = {
            key
            for key in earlier.keys() - set(stayed.values())
            if (key in in_scope or not _holds_skill(revision.top / key[0]))
            and not policies.excluded_before(earlier[key])
        }
        for target in excluded:
            stayed.pop(target.key, None)
        if not targets and vacated.isdisjoint(in_scope):
            raise SkillEvalError(
                f"{root.label} holds no skill, plugin or agent settings, now or at {ref}"
                + (", but for those that the config excludes." if excluded else "."),
                f"A skill is a folder with a {MANIFEST}.",
            )
        moves = _moves(arrived, {key: earlier[key] for key in sorted(vacated) if not key[1]})
        before = [earlier[key]._replace(label=name[0]) for name, key in (stayed | moves).items()]
        gone = [
            earlier[key]._replace(label=str(root.folder / key[0].relative_to(scope)))
            for key in sorted(vacated.intersection(in_scope) - set(moves.values()))
        ]
        is_batch = [target.label for target in targets] != [root.label] or bool(gone)
        tree.complete(before + gone, options.include_all)
        old_options = options if options.config else options._replace(mirror=options.mirror or tree.mirror)
        old = {target.key: (target, report) for target, report in _audit_all(before + gone, old_options)}
        changes = []
        for target, report in _audit_all(targets, options):
            try:
                change = _change(target, report, old.get(target.key), ref, options, gate, policies)
            except SkillEvalError as error:
                if not is_batch:
                    raise
                change = not_compared(target, error)
            change.moved_from = mask_secrets(str(moves[target.key][0])) if target.key in moves else None
            change.notes += _blind_spots(revision, places[target.key]) if target.subject != "settings" else []
            changes.append(change)
        changes += [_removal(old[target.key][1], ref) for target in gone]
        # Such a config is no subject's, so it is reported with the first.
        seen = [*found, *(target._replace(folder=tree.mirror.original_of(target.folder)) for target in gone)]
        changes[0].policy += policies.unused_changes(revision, root.folder.resolve(), seen)
        judge_policy(changes[0], gate)
    return RegressionReport(mask_secrets(root.label), changes, ref, is_batch, labels_of(excluded))


def _change(
    target: Target,
    report: AuditReport,
    old: tuple[Target, AuditReport] | None,
    ref: str,
    options: AuditOptions,
    gate: Gate,
    policies: _Policies,
) -> SkillChange:
    old_policy, policy = policies.of(target, old[0] if old else None)
    now = audited(target, report, policy=policy)
    if old is None:
        return compare_with_nothing(now, ref, gate, old_policy)
    old_target, old_report = old
    notes = []
    if old_report.error:
        # Otherwise the very change that mends a broken config could never pass.
        old_report = audit_one(old_target, options._replace(no_config=True))
        notes.append(f"The config at {ref} cannot be read, so that side was audited without it.")
    change = compare(audited(old_target, old_report, ref, old_policy).snapshot, now, gate)
    change.notes += notes
    return change


def _removal(report: AuditReport, ref: str) -> SkillChange:
    score, grade = (None, None) if report.error else (report.score, report.grade)
    return SkillChange(
        report.skill_name, report.skill_path, "removed", ref, score, grade, subject=report.subject
    )


def _audit_all(targets: list[Target], options: AuditOptions) -> Iterator[tuple[Target, AuditReport]]:
    options = options._replace(with_versions=True)
    return zip(targets, audit_each(targets, options, matches_among(targets)), strict=True)


def _place(revision: Revision, folder: Path) -> Place | None:
    real = folder.resolve()
    return Place(real.relative_to(revision.top).as_posix()) if real.is_relative_to(revision.top) else None


def _is_manifest(path: str) -> bool:
    return path.rpartition("/")[2].lower() == MANIFEST.lower()


def _holds_skill(folder: Path) -> bool:
    return folder.is_dir() and any(_is_manifest(path.name) for path in folder.iterdir())


def _not_ignored(revision: Revision, root: Target, found: list[Target]) -> list[Target]:
    """An installed package's skills and a developer's own settings are in no revision."""
    places = {target.key: _place(revision, target.folder) or Place() for target in found}
    paths = {str(places[target.key] / part) for target in found for part in ("", *target.parts)}
    ignored = revision.ignored(paths - {"."})
    kept = []
    for target in found:
        parts = tuple(part for part in target.parts if str(places[target.key] / part) not in ignored)
        is_kept = target.folder == root.folder or str(places[target.key]) not in ignored
        if is_kept and (parts or not target.parts):
            kept.append(target._replace(parts=parts))
    return kept


def _moves(arrived: list[Target], vacated: dict[Key, Target]) -> dict[tuple[str, bool], Key]:
    """Where each came from: the one that left with the most telling trait in common."""
    came = {target.key: _traits(target) for target in arrived}
    left = {key: _traits(target) for key, target in vacated.items()} if arrived else {}
    moves: dict[tuple[str, bool], Key] = {}
    for index in range(len(_Traits._fields)):
        waiting: dict[str, deque[Key]] = {}
        for place, traits in left.items():
            waiting.setdefault(traits[index], deque()).append(place)
        for label, traits in came.items():
            if label not in moves and traits[index] and (places := waiting.get(traits[index])):
                moves[label] = places.popleft()
                del left[moves[label]]
    return moves


def _traits(target: Target) -> _Traits:
    folder = target.folder
    try:
        manifest = read_manifest(folder)
    except SkillEvalError:
        return _Traits("", "", "", "", f"{folder.name}/" if target.subject == "plugin" else folder.name)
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
