"""What differs from the lock. A subject that is as approved is only counted."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from skill_eval.core import storage
from skill_eval.history.results import Verified, VerifyReport
from skill_eval.report.model import (
    Badge,
    Block,
    Check,
    Code,
    Description,
    Document,
    Folder,
    Json,
    Paragraph,
    Section,
    Status,
    Suite,
    verdict_badge,
)
from skill_eval.report.parts.changes import file_lines, files_section, version_lines, versions_section
from skill_eval.report.parts.findings import (
    finding_card,
    finding_check,
    suppressed_checks,
    suppressed_section,
    worst_first,
)
from skill_eval.report.parts.places import main_file, place_of, repository_path
from skill_eval.report.parts.subjects import count_subjects, excluded_blocks, suite_name
from skill_eval.report.results.regression import capability_blocks, capability_checks, capability_data
from skill_eval.schemas import AuditReport, Category, Finding, FindingKind, Severity

FORMAT_VERSION = 1
_SAYS = {
    "approved": "It is as approved.",
    "changed": "It has changed since it was approved.",
    "new": "It has not been approved.",
    "missing": "It was approved, and is not there.",
    "error": "It could not be compared with the lock.",
}
_COUNTED_AS = {"approved": "as approved", "error": "not compared"}
_STATUS: tuple[Status, ...] = ("passed", "failed", "errored")  # by exit code


class Verification(Description[VerifyReport]):
    def data(self) -> Json:
        report = self.result
        return {
            "passed": report.exit_code == 0,
            "lock": report.lock,
            "subjects": list(map(_data, report.subjects)),
            "excluded": report.excluded,
            storage.VERSION_KEY: FORMAT_VERSION,
        }

    def document(self) -> Document:
        report = self.result
        counts = Counter(_COUNTED_AS.get(each.status, each.status) for each in report.subjects)
        tally = ", ".join(f"{count:,} {status}" for status, count in counts.items()) or "Nothing is installed"
        advice = " Review what differs, then run `skill-eval approve`." if report.exit_code == 1 else ""
        return Document(
            "Approval check",
            count_subjects([each.subject for each in report.subjects]),
            ("against ", Folder(report.lock)),
            verdict_badge(report.exit_code == 0, complete=report.exit_code < 2),
            [
                *(_section(each) for each in report.subjects if each.exit_code or self.verbose),
                *excluded_blocks(report.excluded),
            ],
            f"{tally}.{advice}",
        )

    def suites(self) -> Sequence[Suite]:
        return list(map(_suite, self.result.subjects))

    def audits(self) -> Sequence[AuditReport]:
        return [_as_audit(each) for each in self.result.subjects if each.exit_code]


def _data(result: Verified) -> Json:
    return {
        "source": result.source,
        "path": result.path,
        "subject": result.subject,
        "status": result.status,
        "files": result.files._asdict() if result.files else None,
        "capabilities": capability_data(result.capabilities),
        "versions": [change._asdict() for change in result.versions],
        "new_findings": [finding.to_dict() for finding in result.new_findings],
        "new_suppressions": [entry.to_dict() for entry in result.new_suppressions],
        "error": result.error,
    }


def _message(result: Verified) -> str:
    return f"{_SAYS[result.status]} {result.error or ''}".strip()


def _section(result: Verified) -> Section:
    blocks: list[Block] = [
        Paragraph(_message(result)),
        files_section(result.files),
        *capability_blocks(result.capabilities),
        versions_section(result.versions),
        Section("New findings", [finding_card(found) for found in worst_first(result.new_findings)]),
        suppressed_section(result.new_suppressions, "Newly suppressed"),
    ]
    badge = Badge(result.status.upper(), "bad" if result.exit_code else "good")
    return Section((badge, " ", Code(result.source), f" ({result.subject})"), blocks, "open")


def _details(result: Verified) -> str:
    return "\n".join([_message(result), *file_lines(result.files), *version_lines(result.versions)])


def _suite(result: Verified) -> Suite:
    folder = repository_path(result.path) if result.current else result.source
    place = place_of(folder, main_file(result.current)) if result.current else None
    checks = [
        Check(f"approved ({result.source})", _STATUS[result.exit_code], _details(result), place),
        *(finding_check(found, folder, "warning", "New ") for found in worst_first(result.new_findings)),
        *suppressed_checks(result.new_suppressions, folder),
        *capability_checks(result.capabilities, folder, result.current),
    ]
    return Suite(suite_name("verify", result.source, result.subject), checks, [_message(result)])


def _as_audit(result: Verified) -> AuditReport:
    """SARIF holds only findings, so the difference itself becomes one."""
    differs = Finding(
        "NOT-APPROVED",
        Severity.CRITICAL,
        Category.PERMISSION,
        "Differs from the lock",
        _details(result).replace("\n", " "),
        fix="Review it, then run `skill-eval approve`.",
        locations=[main_file(result.current)],
        kind=FindingKind.RISK,
    )
    report = result.current or AuditReport(result.source, result.path, 0, "F", error=_message(result))
    return replace(
        report,
        subject=result.subject,
        findings=[differs, *result.new_findings],
        suppressed=result.new_suppressions,
    )
