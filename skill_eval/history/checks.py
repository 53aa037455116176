"""Taking snapshots, and checking skills against their stored ones."""

from __future__ import annotations

from pathlib import Path

from skill_eval.audit.batch import audit_each
from skill_eval.audit.engine import AuditOptions
from skill_eval.audit.selection import Configs
from skill_eval.core.secret_shapes import mask_secrets
from skill_eval.errors import SkillEvalError
from skill_eval.history import baselines, versions
from skill_eval.history.comparison import Audited, Gate, compare, compare_with_nothing
from skill_eval.history.policy_changes import PolicyRecord, record_of
from skill_eval.history.results import RegressionReport, SkillChange
from skill_eval.history.snapshot import capture
from skill_eval.schemas import AuditReport
from skill_eval.skill.discovery import Target, find_subjects, local_target
from skill_eval.skill.manifest import MANIFEST, read_manifest


def subjects_at(path: str | Path, options: AuditOptions) -> tuple[Target, list[Target]]:
    """The folder that was named, and the subjects that it is or holds."""
    named = local_target(path)
    if not named.folder.is_dir():
        problem = "is not a folder" if named.folder.exists() else "does not exist"
        raise SkillEvalError(
            f"{named.label} {problem}.", "Give the folder of a skill, a plugin or a project."
        )
    return named, find_subjects(named.folder, everywhere=options.include_all).targets


def audited(
    target: Target, report: AuditReport, version: str = "", policy: PolicyRecord | None = None
) -> Audited:
    if report.error:
        raise SkillEvalError(report.error, report.findings[0].fix or "")
    snapshot = capture(report, target.folder, version)
    snapshot.policy = policy
    return Audited(target.folder, report, snapshot)


def policy_for(target: Target, options: AuditOptions) -> PolicyRecord:
    is_named = bool(options.config or options.no_config)
    return record_of(Configs(options).of(target), target.folder, is_named)


def audit_one(target: Target, options: AuditOptions) -> AuditReport:
    """The rules about a set of skills are left out, so that a snapshot does not depend on its neighbours."""
    return next(audit_each([target], options._replace(with_versions=True), [[]]))


def label_for(target: Target, given: str | None) -> str:
    """Empty if the time is to name it."""
    skill_dir = target.folder
    metadata = read_manifest(skill_dir).fields.get("metadata") if target.subject == "skill" else None
    if given:
        return baselines.checked_label(given, "The version")
    declared = metadata.get("version") if isinstance(metadata, dict) else None
    if isinstance(declared, str) and declared.strip():
        return baselines.checked_label(declared, f"{skill_dir / MANIFEST}: metadata.version")
    return ""


def labels_of(targets: list[Target]) -> list[str]:
    return [mask_secrets(target.label) for target in targets]


def not_compared(target: Target, error: SkillEvalError | OSError) -> SkillChange:
    label = mask_secrets(target.label)
    return SkillChange(
        Path(label).name, label, "error", error=mask_secrets(str(error)), subject=target.subject
    )


def check_skill(target: Target, named: Path | None, options: AuditOptions, gate: Gate) -> SkillChange:
    """Compare with a stored snapshot, and log the verdict."""
    before = baselines.load(target, named)
    # A narrower audit than the snapshot's would pass off what it did not read as mended.
    options = options._replace(include_all=options.include_all or before.include_all)
    now = audited(target, audit_one(target, options), policy=policy_for(target, options))
    known = None if before.format_version else versions.hashes_before(target.folder, before.timestamp)
    change = compare(before, now, gate, known)
    try:
        baselines.log_check(target, now.snapshot, change.passed)
    except (SkillEvalError, OSError) as error:
        change.notes.append(mask_secrets(f"This check was not logged: {error}"))
    return change


def check_stored(path: str | Path, named: Path | None, options: AuditOptions, gate: Gate) -> RegressionReport:
    root, found = subjects_at(path, options)
    own = next((target for target in found if target.folder == root.folder), None)
    # A skill that has lost its SKILL.md has regressed, and still has its snapshots.
    if not found or (baselines.has_any(root) and (own is None or own.subject == "settings")):
        own, found = root, [root, *found]
    if found == [own]:
        return RegressionReport(mask_secrets(root.label), [check_skill(found[0], named, options, gate)])
    if named and own is None:
        raise SkillEvalError(
            f"{root.label} is a folder of skills, and --baseline is one skill's snapshot.",
            "Name that skill, or leave --baseline out to use each skill's own.",
        )
    # What has a snapshot is compared, so that a new `exclude` shows as a change.
    configs = Configs(options)
    excluded = [target for target in found if configs.excludes(target) and not baselines.has_any(target)]
    found = [target for target in found if target not in excluded]
    has_history = bool(named) or any(map(baselines.has_any, found))
    in_skill = own is not None and own.subject != "settings" and (bool(named) or baselines.has_any(own))
    changes = []
    for target in found:
        baseline = named if target is own else None
        # What appeared within or beside something that has a snapshot is a change to that, not a slip.
        is_new = has_history and (in_skill or target.subject != "skill") and not baselines.has_any(target)
        try:
            if is_new and not baseline:
                changes.append(_without_baseline(target, options, gate))
            else:
                changes.append(check_skill(target, baseline, options, gate))
        except (SkillEvalError, OSError) as error:
            changes.append(not_compared(target, error))
    return RegressionReport(mask_secrets(root.label), changes, is_batch=True, excluded=labels_of(excluded))


def _without_baseline(target: Target, options: AuditOptions, gate: Gate) -> SkillChange:
    change = compare_with_nothing(audited(target, audit_one(target, options)), "", gate)
    change.notes.append(
        "It has no snapshot, so all of it counts as new. Review it, then run `skill-eval snapshot`."
    )
    return change
