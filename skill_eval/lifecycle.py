"""The `lifecycle` command."""

from __future__ import annotations

from pathlib import Path
from typing import Any, NamedTuple

from skill_eval.audit.engine import AuditOptions
from skill_eval.core.secret_shapes import mask_secrets
from skill_eval.errors import SkillEvalError, command, print_error
from skill_eval.history import checks, versions
from skill_eval.history.capabilities import count_of
from skill_eval.history.comparison import Gate
from skill_eval.history.results import LifecycleReport
from skill_eval.history.versions import VersionEntry
from skill_eval.report.history_output import HistoryView, write_lifecycle
from skill_eval.report.text.lifecycle import render_versions, saved_line
from skill_eval.schemas import AuditReport
from skill_eval.skill.discovery import Target
from skill_eval.skill.fingerprint import file_hashes, fingerprint, stored_name
from skill_eval.skill.manifest import MANIFEST

__all__ = [
    "VersionEntry",
    "check_lifecycle",
    "compute_skill_fingerprint",
    "detect_changes",
    "list_versions",
    "save_version",
]


class Check(NamedTuple):
    options: AuditOptions = AuditOptions()
    fail_on_new_capability: bool = False
    auto_regression: bool = False
    history: Path | None = None


def compute_skill_fingerprint(skill_path: str | Path) -> dict[str, Any]:
    hashes = file_hashes(Path(skill_path))
    return {"file_hashes": hashes, "fingerprint": fingerprint(hashes)}


def detect_changes(skill_path: str | Path, baseline_path: str | Path | None = None) -> dict[str, Any]:
    """Against the last version in the history at `baseline_path`, or in the skill's own. Stores nothing."""
    target = _one_skill(skill_path)
    stored = versions.load(target.folder, Path(baseline_path) if baseline_path else None)
    current, audit = _current(target, AuditOptions(), stored)
    report = versions.changes(
        stored[-1] if stored else VersionEntry("", "", "", hidden_hashes={}), current, audit
    )
    return {
        "changed": report.status == "changed" or not stored,
        "added": report.added,
        "modified": report.modified,
        "deleted": report.deleted,
        "current_fingerprint": report.fingerprint,
        "baseline_fingerprint": report.baseline_fingerprint or None,
    }


def check_lifecycle(
    skill_path: str | Path, history_path: str | Path | None = None, format: str = "text"
) -> int:
    """Print what changed since the last version, or store the first. Returns the exit code."""
    return run_check(
        skill_path, Check(history=Path(history_path) if history_path else None), HistoryView(format)
    )


def save_version(skill_path: str | Path, label: str | None = None) -> None:
    store_version(skill_path, label, AuditOptions())


def list_versions(skill_path: str | Path) -> None:
    """Print the stored versions."""
    print(render_versions(versions.load(_one_skill(skill_path).folder)))


def store_version(path: str | Path, label: str | None, options: AuditOptions) -> None:
    target = _one_skill(path)
    entry, _ = _current(target, options, [])
    entry.label = mask_secrets(stored_name(label or ""))
    versions.append(target.folder, entry)
    print(saved_line(entry))


@command
def run_check(path: str | Path, check: Check, view: HistoryView) -> int:
    target = _one_skill(path)
    report = _compare(target, check)
    if check.fail_on_new_capability and report.status == "changed":
        if report.capabilities is None:
            raise SkillEvalError(
                f'The version "{report.baseline}" records no capabilities, so none can be told to be new.',
                "Review the change without the flag, then store a version with --save.",
            )
        report.failures += filter(None, [count_of(report.capabilities)])
    if report.status == "changed" and check.auto_regression:
        try:
            report.regression = checks.check_skill(target, None, check.options, Gate())
        except SkillEvalError as error:
            print_error(error)
            report.regression = checks.not_compared(target, error)
    elif report.status == "changed" and not check.fail_on_new_capability:
        report.failures.append("the skill changed")
    write_lifecycle(report, view)
    return report.exit_code


def _compare(target: Target, check: Check) -> LifecycleReport:
    stored = versions.load(target.folder, check.history)
    current, audit = _current(target, check.options, stored)
    if not stored:
        current.label = "initial"
        if versions.append(target.folder, current, check.history, only_first=True):
            return LifecycleReport(audit.skill_name, audit.skill_path, "initial", current.fingerprint)
        stored = versions.load(target.folder, check.history)
    return versions.changes(stored[-1], current, audit)


def _current(
    target: Target, options: AuditOptions, stored: list[VersionEntry]
) -> tuple[VersionEntry, AuditReport]:
    """No policy changes what a skill can do, so a broken config does not stop this audit."""
    include_all = options.include_all or bool(stored and stored[-1].include_all)
    audit = checks.audit_one(target, AuditOptions(include_all=include_all, no_config=True))
    if audit.error:
        raise SkillEvalError(audit.error, audit.findings[0].fix or "")
    return versions.current_version(target.folder, audit), audit


def _one_skill(path: str | Path) -> Target:
    root, skills = checks.skills_at(path)
    if skills != [root] and not (root.folder / "evals" / "lifecycle").is_dir():
        hint = "For a folder of skills, use `regression --against REF`." if skills else "Check the path."
        raise SkillEvalError(f"{root.label} has no {MANIFEST}.", f"lifecycle takes one skill. {hint}")
    return root
