"""`skill-eval lifecycle`: show which of a skill's files and capabilities changed."""

from __future__ import annotations

import argparse
from pathlib import Path
from typing import Any, NamedTuple

from skill_eval.audit.engine import AuditOptions
from skill_eval.commands.shared.flags import add_output_arguments, add_policy_arguments, unchecked_policy_of
from skill_eval.commands.shared.messages import command, print_error, say
from skill_eval.core.secret_shapes import mask_secrets
from skill_eval.errors import SkillEvalError
from skill_eval.history import checks, versions
from skill_eval.history.capabilities import count_of
from skill_eval.history.comparison import Gate
from skill_eval.history.results import LifecycleReport
from skill_eval.history.versions import VersionEntry
from skill_eval.report.output import FORMATS, check_format, show, write
from skill_eval.report.results.lifecycle import Lifecycle, versions_document
from skill_eval.schemas import AuditReport
from skill_eval.skill.discovery import Target
from skill_eval.skill.fingerprint import file_hashes, fingerprint, stored_name
from skill_eval.skill.manifest import MANIFEST


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("path", metavar="PATH", help="a skill, a plugin, or a project with agent settings")
    add = parser.add_argument_group("versions").add_argument
    add("--save", action="store_true", help="store the skill as it is now, in place of checking it")
    add("--label", metavar="LABEL", help="name of the version that --save stores (default: the time)")
    add("--history", action="store_true", help="list the stored versions, and do nothing else")
    add_output_arguments(parser)
    add = parser.add_argument_group("gate (default: exit 1 on any change)").add_argument
    add(
        "--auto-regression", action="store_true", help="after a change, run regression and take its exit code"
    )
    add(
        "--fail-on-new-capability",
        action="store_true",
        help="exit 1 for a change only if the skill can do something new",
    )
    add_policy_arguments(parser)


def run(args: argparse.Namespace) -> int:
    if args.history:
        list_versions(args.path)
        return 0
    options = unchecked_policy_of(args)
    if args.save:
        _store_version(args.path, args.label, options)
        return 0
    report = _check(args.path, Check(options, args.fail_on_new_capability, args.auto_regression))
    write([Lifecycle(report, args.verbose)], args.format, args.output)
    return report.exit_code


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
        stored[-1] if stored else VersionEntry("", "", "", hidden_hashes={}), current, audit, target.folder
    )
    return {
        "changed": report.status == "changed" or not stored,
        "added": report.added,
        "modified": report.modified,
        "deleted": report.deleted,
        "current_fingerprint": report.fingerprint,
        "baseline_fingerprint": report.baseline_fingerprint or None,
    }


@command
def check_lifecycle(
    skill_path: str | Path, history_path: str | Path | None = None, format: str = "text"
) -> int:
    """Print what changed since the last version, or store the first. Returns the exit code."""
    check_format(format, FORMATS)
    report = _check(skill_path, Check(history=Path(history_path) if history_path else None))
    write([Lifecycle(report)], format)
    return report.exit_code


def save_version(skill_path: str | Path, label: str | None = None) -> None:
    _store_version(skill_path, label, AuditOptions())


def list_versions(skill_path: str | Path) -> None:
    """Print the stored versions."""
    folder = _one_skill(skill_path).folder
    show(versions_document(folder.name, versions.load(folder)))


def _store_version(path: str | Path, label: str | None, options: AuditOptions) -> None:
    target = _one_skill(path)
    entry, _ = _current(target, options, [])
    entry.label = mask_secrets(stored_name(label or ""))
    versions.append(target.folder, entry)
    say(f"Version saved: {entry.label}, {len(entry.file_hashes):,} file(s), {entry.fingerprint[:12]}")


def _check(path: str | Path, check: Check) -> LifecycleReport:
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
            changes = checks.check_stored(target.folder, None, check.options, Gate()).skills
            report.regression = max(changes, key=lambda change: change.exit_code)
        except SkillEvalError as error:
            print_error(error)
            report.regression = checks.not_compared(target, error)
    elif report.status == "changed" and not check.fail_on_new_capability:
        report.failures.append("the skill changed")
    return report


def _compare(target: Target, check: Check) -> LifecycleReport:
    stored = versions.load(target.folder, check.history)
    current, audit = _current(target, check.options, stored)
    if not stored:
        current.label = "initial"
        if versions.append(target.folder, current, check.history, only_first=True):
            return LifecycleReport(audit.skill_name, audit.skill_path, "initial", current.fingerprint)
        stored = versions.load(target.folder, check.history)
    return versions.changes(stored[-1], current, audit, target.folder)


def _current(
    target: Target, options: AuditOptions, stored: list[VersionEntry]
) -> tuple[VersionEntry, AuditReport]:
    """No policy changes what a skill can do, so a broken config does not stop this audit."""
    include_all = options.include_all or bool(stored and stored[-1].include_all)
    options = AuditOptions(include_all=include_all, no_config=True)
    within = [inner for inner in checks.subjects_at(target.folder, options)[1] if inner.key != target.key]
    audits = [(subject, checks.audit_one(subject, options)) for subject in (target, *within)]
    for _, audit in audits:
        if audit.error:
            raise SkillEvalError(audit.error, audit.findings[0].fix or "")
    return versions.current_version(target.folder, audits), audits[0][1]


def _one_skill(path: str | Path) -> Target:
    """What the folder itself is. Its history covers all that lies within it."""
    root, found = checks.subjects_at(path, AuditOptions())
    own = [target for target in found if target.folder == root.folder]
    if not own and not (root.folder / "evals" / "lifecycle").is_dir():
        hint = "For a folder of skills, use `regression --against REF`." if found else "Check the path."
        raise SkillEvalError(
            f"{root.label} has no {MANIFEST}.", f"lifecycle takes one skill, plugin or project. {hint}"
        )
    return own[0] if own else root
