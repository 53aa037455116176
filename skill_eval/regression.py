"""The `snapshot` and `regression` commands."""

from __future__ import annotations

from pathlib import Path

from skill_eval.audit.config import load_config
from skill_eval.audit.engine import AuditOptions
from skill_eval.errors import SkillEvalError, command
from skill_eval.history import baselines, checks
from skill_eval.history.baselines import HistoryEntry
from skill_eval.history.comparison import Gate
from skill_eval.history.snapshot import Snapshot
from skill_eval.report.history_json import RegressionResult
from skill_eval.report.history_output import HistoryView, write_regression
from skill_eval.report.text.regression import snapshot_line
from skill_eval.skill.discovery import Target

__all__ = ["HistoryEntry", "RegressionResult", "Snapshot", "check_regression", "save_snapshot"]


def save_snapshot(skill_path: str | Path, version: str | None = None) -> int:
    """Store the audit of a skill, or of each in a folder, as its baseline. Returns the exit code."""
    return run_snapshot(skill_path, version, AuditOptions())


def check_regression(
    skill_path: str | Path, baseline_path: str | Path | None = None, format: str = "text"
) -> int:
    """Print what got worse since a snapshot. Returns the exit code."""
    baseline = Path(baseline_path) if baseline_path else None
    return run_regression(skill_path, baseline, None, AuditOptions(), Gate(), HistoryView(format))


@command
def run_snapshot(path: str | Path, version: str | None, options: AuditOptions) -> int:
    if options.config:
        load_config(options.config)
    root, skills = checks.skills_at(path)
    return max(_snapshot_one(target, version, options) for target in skills or [root])


@command
def _snapshot_one(target: Target, version: str | None, options: AuditOptions) -> int:
    label = checks.label_for(target.folder, version)
    snapshot = checks.audited(target, checks.audit_one(target, options), label).snapshot
    path, replaced = baselines.save(target.folder, snapshot)
    print(snapshot_line(snapshot, path, replaced))
    return 0


@command
def run_regression(
    path: str | Path,
    baseline: Path | None,
    against: str | None,
    options: AuditOptions,
    gate: Gate,
    view: HistoryView,
) -> int:
    if options.config:
        load_config(options.config)
    if against is None:
        report = checks.check_stored(path, baseline, options, gate)
    elif not against:
        raise SkillEvalError("--against is empty.", "Name a branch, a tag or a commit.")
    else:
        from skill_eval.history.revision import check_against

        report = check_against(path, against, options, gate)
    write_regression(report, view)
    return report.exit_code
