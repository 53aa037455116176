"""What differs from the lock. A subject that is as approved is only counted."""

from __future__ import annotations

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
    Line,
    Link,
    Paragraph,
    Section,
    Status,
    Suite,
    verdict_badge,
)
from skill_eval.report.parts.changes import file_lines, files_section, version_lines, versions_section
from skill_eval.report.parts.findings import (
    cause,
    finding_cards,
    finding_check,
    gravest_first,
    suppressed_checks,
    suppressed_section,
    worst_first,
)
from skill_eval.report.parts.numbers import cell
from skill_eval.report.parts.places import main_file, place_of, repository_path
from skill_eval.report.parts.sentences import sentences, series
from skill_eval.report.parts.subjects import count_subjects, excluded_blocks, excluded_sentence, suite_name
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
_GROUPS = {
    "error": "Not compared",
    "changed": "Changed since approval",
    "new": "Never approved",
    "missing": "Approved, but gone",
}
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
        shown = [each for each in report.subjects if each.exit_code or self.verbose]
        ranked = sorted(shown, key=lambda each: (-each.exit_code, not _has_new_critical(each)))
        anchored = [(each, f"subject-{number}") for number, each in enumerate(ranked, 1)]
        return Document(
            "Approval check",
            count_subjects([each.subject for each in report.subjects]),
            ("against ", Folder(report.lock)),
            verdict_badge(report.exit_code == 0, complete=report.exit_code < 2),
            [*(_section(each, anchor) for each, anchor in anchored), *excluded_blocks(report.excluded)],
            sentences(_answer(report, anchored), excluded_sentence(report.excluded)),
        )

    def suites(self) -> Sequence[Suite]:
        return list(map(_suite, self.result.subjects))

    def audits(self) -> Sequence[AuditReport]:
        return [_as_audit(each) for each in self.result.subjects if each.exit_code]


def _answer(report: VerifyReport, anchored: Sequence[tuple[Verified, str]]) -> Line:
    total, approved = len(report.subjects), sum(not each.exit_code for each in report.subjects)
    if not total:
        return "Nothing is installed."
    if approved == total:
        return f"Nothing differs from the lock: {approved:,} as approved."
    state = "could not be shown to match" if report.exit_code == 2 else "did not match"
    lines: list[Line] = [f"{total - approved:,} of {total:,} {state} what was approved."]
    for status, label in _GROUPS.items():
        if links := [
            Link(cell(each.source, 80), anchor) for each, anchor in anchored if each.status == status
        ]:
            lines.append((f"{label} ({len(links):,}): ", *series(links, 3), "."))
    if critical := [(each, anchor) for each, anchor in anchored if _has_new_critical(each)]:
        first, anchor = critical[0]
        worst = cause(gravest_first(first.new_findings)[0], f"{anchor}-finding-1")
        lines.append(("There is a new critical finding in ", Code(cell(first.source, 80)), ": ", *worst, "."))
        if others := [Link(cell(each.source, 80), anchor) for each, anchor in critical[1:]]:
            lines.append(("There are more in ", *series(others, 3), "."))
    if excusing := [
        Link(cell(each.source, 80), anchor) for each, anchor in anchored if _excuses_a_critical(each)
    ]:
        lines.append(("A critical finding is newly excused in ", *series(excusing, 3), "."))
    return sentences(
        *lines, "Review what differs, then run `skill-eval approve`." if report.exit_code == 1 else ""
    )


def _has_new_critical(result: Verified) -> bool:
    return any(finding.severity == Severity.CRITICAL for finding in result.new_findings)


def _excuses_a_critical(result: Verified) -> bool:
    return any(entry.finding.severity == Severity.CRITICAL for entry in result.new_suppressions)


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


def _section(result: Verified, anchor: str) -> Section:
    blocks: list[Block] = [
        Paragraph(_message(result)),
        Section("New findings", finding_cards(result.new_findings, f"{anchor}-")),
        suppressed_section(result.new_suppressions, "Newly suppressed"),
        files_section(result.files),
        *capability_blocks(result.capabilities),
        versions_section(result.versions),
    ]
    badge = Badge(result.status.upper(), "bad" if result.exit_code else "good")
    return Section((badge, " ", Code(result.source), f" ({result.subject})"), blocks, "open", anchor)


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
