"""A finding, a skill's capabilities and an audit's coverage, wherever they are shown."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence

from skill_eval.audit.rules import all_rules
from skill_eval.report.document import (
    Badge,
    Block,
    Bullets,
    Card,
    Code,
    Paragraph,
    Section,
    Source,
    Span,
    Table,
    Tone,
    code_list,
)
from skill_eval.report.places import locations_of, place_of
from skill_eval.report.view import Check, Status
from skill_eval.schemas import Confidence, Coverage, Finding, Severity, Suppressed

TONES: dict[Severity, Tone] = {Severity.CRITICAL: "bad", Severity.WARNING: "warn", Severity.INFO: "info"}
MOST_LISTED = 50


def worst_first(findings: Iterable[Finding]) -> list[Finding]:
    return sorted(findings, key=lambda finding: list(Severity).index(finding.severity))


def severity_badge(finding: Finding) -> Badge:
    return Badge(finding.severity.value, TONES[finding.severity])


def finding_card(finding: Finding, explain: bool = False) -> Card:
    first, *repeats = locations_of(finding)
    blocks: list[Block] = []
    if first.source_line:
        blocks.append(Source(str(first), first.source_line))
    elif first.path:
        blocks.append(Paragraph(Code(str(first))))
    blocks.append(Paragraph(finding.detail))
    steps = [(Code(str(step)), f" {step.note}: ", Code(step.source_line or "")) for step in finding.trace]
    blocks.append(Bullets(steps))
    if repeats:
        blocks.append(Paragraph(("Also at ", *code_list([str(place) for place in repeats], MOST_LISTED))))
    if explain and (rule := all_rules().get(finding.code)):
        blocks.append(Paragraph(f"Why: {rule.why}" + (f" (OWASP {rule.owasp.value})" if rule.owasp else "")))
    if finding.fix:
        blocks.append(Paragraph(f"Fix: {finding.fix}"))
    title = (severity_badge(finding), f" {finding.code} {finding.title}{_doubts(finding)}")
    return Card(title, blocks, TONES[finding.severity])


def finding_check(finding: Finding, folder: str, status: Status, preface: str = "") -> Check:
    first, *repeats = locations_of(finding)
    lines = [f"{preface}{finding.severity.value}{_doubts(finding)}: {finding.detail}"]
    if first.path:
        lines.append(f"{first}: {first.source_line}" if first.source_line else f"In {first}")
    lines += [f"{step} {step.note}: {step.source_line or ''}" for step in finding.trace]
    lines += [f"Also at {listed([str(place) for place in repeats])}"] * bool(repeats)
    lines += [f"Fix: {finding.fix}"] * bool(finding.fix)
    name = f"{finding.code} {finding.title}" + f" ({first.path})" * bool(first.path)
    return Check(name, status, "\n".join(lines), place_of(folder, first))


def suppressed_section(entries: Sequence[Suppressed], title: str = "Suppressed") -> Section:
    rows = [
        (
            (severity_badge(finding), f" {finding.code} {finding.title}"),
            code_list([str(place) for place in locations_of(finding)], MOST_LISTED),
            f"{by}: {reason}",
        )
        for finding, by, reason, _ in entries
    ]
    return Section(title, [Table(("Finding", "Where", "Suppressed by"), rows)] if rows else [])


def suppressed_checks(entries: Sequence[Suppressed], folder: str) -> list[Check]:
    return [
        finding_check(finding, folder, "skipped", f"Suppressed by {by}: {reason}. ")
        for finding, by, reason, _ in entries
    ]


def capability_section(title: str, capabilities: Mapping[str, Sequence[str]]) -> Section:
    rows = [
        (kind.replace("_", " ").capitalize(), code_list(items))
        for kind, items in capabilities.items()
        if items
    ]
    return Section(title, [Table(("Kind", "Found"), rows)] if rows else [])


def coverage_section(coverage: Coverage) -> Section:
    rows = [(f"{label} ({len(paths):,})", code_list(paths, MOST_LISTED)) for label, paths in _parts(coverage)]
    title: tuple[Span, ...] = (f"Files: {len(coverage.read):,} read, {len(coverage.not_read):,} not read",)
    if not coverage.complete:
        title += (" ", Badge("INCOMPLETE", "warn"))
    return Section(title, [Table(("State", "Files"), rows)], "closed" if coverage.complete else "open")


def coverage_lines(coverage: Coverage) -> list[str]:
    return [f"{label} ({len(paths):,}): {listed(paths)}" for label, paths in _parts(coverage)]


def listed(items: Sequence[str]) -> str:
    more = f" and {len(items) - MOST_LISTED:,} more" * (len(items) > MOST_LISTED)
    return (", ".join(items[:MOST_LISTED]) or "none") + more


def _parts(coverage: Coverage) -> Iterable[tuple[str, list[str]]]:
    parts = {"Read": list(coverage.read)}
    for entry in coverage.not_read:
        parts.setdefault(f"Not read: {entry.reason}", []).append(entry.path)
    return parts.items()


def _doubts(finding: Finding) -> str:
    opinion = " (a model's opinion)" * (finding.origin == "model")
    return opinion + f" ({finding.confidence.value.lower()} confidence)" * (
        finding.confidence is not Confidence.HIGH
    )
