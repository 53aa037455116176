"""Recording in the lock what was reviewed."""

from __future__ import annotations

from collections.abc import Mapping
from typing import NamedTuple

from skill_eval.audit.batch import audit_each
from skill_eval.audit.config import config_path
from skill_eval.audit.policy import AuditOptions, config_path_for
from skill_eval.core.secret_shapes import mask_secrets
from skill_eval.errors import SkillEvalError
from skill_eval.history import lock
from skill_eval.history.lock import Accepted, Approval, Key
from skill_eval.history.lock_scope import Scope
from skill_eval.schemas import AuditReport, Severity
from skill_eval.skill.target import Target


class Outcome(NamedTuple):
    """Nothing was written if any subject is blocked."""

    recorded: list[Approval]  # new or changed
    unchanged: int
    removed: list[Approval]
    blocked: list[tuple[str, list[str]]]  # each source, with what blocks it


def approve(scope: Scope, options: AuditOptions, reason: str) -> Outcome:
    known = _approvals(scope)
    scope.check_paths(known)
    files = {key: scope.files_of(target) for key, target in scope.targets.items()}
    targets = list(scope.targets.values())
    reports = audit_each(targets, options._replace(with_versions=True), [[] for _ in targets])
    recorded, blocked = [], []
    for (key, target), report in zip(scope.targets.items(), reports, strict=True):
        if report.error:
            raise SkillEvalError(f"{key[0]} was not audited: {report.error}", report.findings[0].fix or "")
        old = known.get(key)
        capabilities = {kind: names for kind, names in report.capabilities.items() if names}
        new = Approval(
            key[0],
            target.subject,
            bool(target.home),
            old.reason if old else "",
            files[key],
            capabilities,
            report.versions,
            _accepted(report),
        )
        obstacles = list(dict.fromkeys(_obstacles(report) + _under_displaced_config(target, options)))
        # A reason was given for these very files and findings, and does not carry over to others.
        if new == old and (old.reason or not obstacles):
            continue
        new.reason = mask_secrets(reason)
        recorded.append(new)
        if obstacles and not reason:
            blocked.append((key[0], obstacles))
    removed = [old for key, old in known.items() if key not in scope.targets and scope.covers(old)]
    if not blocked:
        with lock.sole_writer(scope.lock):
            gone = {old.key for old in removed}
            latest = {key: old for key, old in _approvals(scope).items() if key not in gone}
            lock.write(scope.lock, (latest | {new.key: new for new in recorded}).values())
    return Outcome(recorded, len(targets) - len(recorded), removed, blocked)


def _approvals(scope: Scope) -> Mapping[Key, Approval]:
    return lock.read(scope.lock) if scope.lock.exists() else {}


def _accepted(report: AuditReport) -> list[Accepted]:
    findings = [*report.findings, *(entry.finding for entry in report.suppressed)]
    return sorted({Accepted.at(finding, place) for finding in findings for place in finding.locations})


def _under_displaced_config(target: Target, options: AuditOptions) -> list[str]:
    """A subject's own config takes the place of the team's in an audit, and must not in a review."""
    own, top = config_path_for(target, options), target.plugin_root or target.folder
    if options.config or not (own and own.is_relative_to(top)) or not (teams := config_path(top.parent)):
        return []
    (report,) = audit_each([target], options._replace(config=teams), [[]])
    return _obstacles(report)


def _obstacles(report: AuditReport) -> list[str]:
    """A subject cannot excuse itself from review, so what its own config or comments hide still blocks."""
    hidden = [entry for entry in report.suppressed if entry.inline or entry.by.startswith("the ")]
    obstacles = [
        f"{finding.code} {finding.title} ({finding.locations[0]}){note}"
        for finding, note in (
            *((finding, "") for finding in report.findings),
            *((entry.finding, f", suppressed by {entry.by}") for entry in hidden),
        )
        if finding.severity is Severity.CRITICAL
    ]
    if report.score < report.min_score:
        obstacles.append(f"Its score of {report.score} is below the minimum of {report.min_score}")
    return obstacles
