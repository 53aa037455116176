"""Checking subjects against the lock. Only those that differ from it are audited."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace

from skill_eval.audit.policy import AuditOptions
from skill_eval.core.secret_shapes import mask_secrets
from skill_eval.errors import SkillEvalError
from skill_eval.history import lock
from skill_eval.history.capabilities import compare_capabilities
from skill_eval.history.differences import compare_files, compare_versions
from skill_eval.history.lock import Accepted, Approval, Key
from skill_eval.history.lock_files import REACHES_OUT
from skill_eval.history.lock_scope import Scope
from skill_eval.history.results import Verified, VerifyReport
from skill_eval.schemas import AuditReport


def verify(scope: Scope, approvals: Mapping[Key, Approval], options: AuditOptions) -> VerifyReport:
    scope.check_paths(approvals)
    results = {key: _by_files(scope, key, approvals.get(key)) for key in scope.targets}
    if differing := [key for key, result in results.items() if result.status in ("changed", "new")]:
        from skill_eval.audit.batch import audit_each

        targets = [scope.targets[key] for key in differing]
        reports = audit_each(targets, options._replace(with_versions=True), [[] for _ in targets])
        for key, report in zip(differing, reports, strict=True):
            _add_audit(results[key], report, approvals.get(key))
    for key, approval in approvals.items():
        if key not in results and scope.covers(approval):
            source = mask_secrets(approval.source)
            results[key] = Verified(source, source, approval.subject, "missing")
    if options.mirror:
        _add_lock_changes(results, scope, approvals)
    return VerifyReport(str(scope.lock), [results[key] for key in sorted(results)], scope.excluded)


def _add_lock_changes(results: dict[Key, Verified], scope: Scope, approvals: Mapping[Key, Approval]) -> None:
    """Otherwise one change could approve in advance what the next one brings."""
    proposed = lock.read(scope.lock)
    for key in proposed.keys() | approvals.keys():
        entry = proposed.get(key) or approvals[key]
        if proposed.get(key) != approvals.get(key) and (scope.covers(entry) or scope.holds(entry.source)):
            source = mask_secrets(entry.source)
            result = results.setdefault(key, Verified(source, source, entry.subject, "new"))
            if result.status == "approved":
                result.status = "changed"
            result.error = result.error or "This change edits its entry in the lock, and cannot approve that."


def _by_files(scope: Scope, key: Key, approval: Approval | None) -> Verified:
    target = scope.targets[key]
    result = Verified(mask_secrets(key[0]), mask_secrets(target.label), target.subject, "approved")
    try:
        files = scope.files_of(target, approval)
    except SkillEvalError as error:
        return replace(result, status="error", error=mask_secrets(str(error)))
    if approval and (files, target.subject) == (approval.files, approval.subject):
        return result
    before = dict(approval.files if approval else {})
    for side in (before, files):
        side.pop(REACHES_OUT, None)
    changes = compare_files(before, files)
    return replace(result, status="changed" if approval else "new", files=changes)


def _add_audit(result: Verified, report: AuditReport, approval: Approval | None) -> None:
    if report.error:
        result.error = f"It was not audited: {report.error}"
        return
    result.current = report
    before = approval.capabilities if approval else {}
    result.capabilities, _ = compare_capabilities(before, report.capabilities, True, False)
    result.versions = compare_versions(approval.versions if approval else {}, report.versions)
    accepted = set(approval.findings if approval else ())
    for finding, excuse in (
        *((finding, None) for finding in report.findings),
        *((entry.finding, entry) for entry in report.suppressed),
    ):
        if places := [place for place in finding.locations if Accepted.at(finding, place) not in accepted]:
            path = f"{report.skill_path}/{places[0].path}".removesuffix("/")
            new = replace(finding, locations=places, file_path=path, line_number=places[0].line_number)
            if excuse:
                result.new_suppressions.append(excuse._replace(finding=new))
            else:
                result.new_findings.append(new)
