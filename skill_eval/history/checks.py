"""Taking snapshots, and checking skills against their stored ones."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path

from skill_eval.audit.batch import audit_each
from skill_eval.audit.engine import AuditOptions
from skill_eval.core.secret_shapes import mask_secrets
from skill_eval.errors import SkillEvalError
from skill_eval.history import baselines, versions
from skill_eval.history.comparison import Audited, Gate, compare
from skill_eval.history.results import RegressionReport, SkillChange
from skill_eval.history.snapshot import capture
from skill_eval.schemas import AuditReport
from skill_eval.skill.discovery import Target, find_skills, local_target
from skill_eval.skill.manifest import MANIFEST, read_manifest


def skills_at(path: str | Path) -> tuple[Target, list[Target]]:
    """The folder that was named, and the skills that it is or holds."""
    named = local_target(path)
    if not named.folder.is_dir():
        problem = "is not a folder" if named.folder.exists() else "does not exist"
        raise SkillEvalError(
            f"{named.label} {problem}.", f"Give the folder that holds the skill's {MANIFEST}."
        )
    return named, [local_target(folder) for folder in find_skills(named.folder).skills]


def audited(target: Target, report: AuditReport, version: str = "") -> Audited:
    if report.error:
        raise SkillEvalError(report.error, report.findings[0].fix or "")
    return Audited(target.folder, report, capture(report, target.folder, version))


def audit_one(target: Target, options: AuditOptions) -> AuditReport:
    """The rules about a set of skills are left out, so that a snapshot does not depend on its neighbours."""
    return next(audit_each([target], options, [[]]))


def label_for(skill_dir: Path, given: str | None) -> str:
    """Empty if the time is to name it."""
    metadata = read_manifest(skill_dir).fields.get("metadata")
    if given:
        return baselines.checked_label(given, "The version")
    declared = metadata.get("version") if isinstance(metadata, dict) else None
    if isinstance(declared, str) and declared.strip():
        return baselines.checked_label(declared, f"{skill_dir / MANIFEST}: metadata.version")
    return ""


def not_compared(target: Target, error: SkillEvalError | OSError) -> SkillChange:
    label = mask_secrets(target.label)
    return SkillChange(Path(label).name, label, "error", error=mask_secrets(str(error)))


def check_skill(target: Target, named: Path | None, options: AuditOptions, gate: Gate) -> SkillChange:
    """Compare with a stored snapshot, and log the verdict."""
    before = baselines.load(target.folder, named)
    # A narrower audit than the snapshot's would pass off what it did not read as mended.
    options = options._replace(include_all=options.include_all or before.include_all)
    now = audited(target, audit_one(target, options))
    known = None if before.format_version else versions.hashes_before(target.folder, before.timestamp)
    change = compare(before, now, gate, known)
    try:
        baselines.log_check(target.folder, now.snapshot, change.passed)
    except (SkillEvalError, OSError) as error:
        change.notes.append(mask_secrets(f"This check was not logged: {error}"))
    return change


def check_stored(path: str | Path, named: Path | None, options: AuditOptions, gate: Gate) -> RegressionReport:
    root, skills = skills_at(path)
    # A skill that has lost its SKILL.md has regressed, and still has its snapshots.
    if skills in ([], [root]):
        return RegressionReport(mask_secrets(root.label), [check_skill(root, named, options, gate)])
    if named:
        raise SkillEvalError(
            f"{root.label} is a folder of skills, and --baseline is one skill's snapshot.",
            "Name that skill, or leave --baseline out to use each skill's own.",
        )
    return RegressionReport(mask_secrets(root.label), list(_check_each(skills, options, gate)), is_batch=True)


def _check_each(skills: list[Target], options: AuditOptions, gate: Gate) -> Iterator[SkillChange]:
    for target in skills:
        try:
            yield check_skill(target, None, options, gate)
        except (SkillEvalError, OSError) as error:
            yield not_compared(target, error)
