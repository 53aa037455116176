"""A finding, a skill's capabilities and an audit's coverage, wherever they are shown."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence

from skill_eval.audit.rules import all_rules
from skill_eval.core.safe_text import shorten
from skill_eval.report.model import (
    FEW,
    Badge,
    Block,
    Bullets,
    Card,
    Check,
    Code,
    Figure,
    Line,
    Link,
    Listing,
    Paragraph,
    Section,
    Source,
    Span,
    Status,
    Table,
    Tone,
    listed,
)
from skill_eval.report.parts.places import locations_of, place_of
from skill_eval.schemas import (
    AuditReport,
    Confidence,
    Coverage,
    Finding,
    FindingKind,
    Severity,
    Suppressed,
    Verdict,
    verdict_of,
)
from skill_eval.skill.contents import Why

TONES: dict[Severity, Tone] = {Severity.CRITICAL: "bad", Severity.WARNING: "warn", Severity.INFO: "info"}
_OPINION = " (a model's opinion)"
_TITLE_WIDTH = 120
_VERDICT_TONES: dict[Verdict, Tone] = {
    Verdict.HARMFUL: "bad",
    Verdict.BROKEN: "bad",
    Verdict.REVIEW: "warn",
    Verdict.PASS: "good",
}


def verdict_figure(report: AuditReport) -> Figure:
    return Figure("Verdict", report.verdict.value, tone=_VERDICT_TONES[report.verdict])


def worst_first(findings: Iterable[Finding]) -> list[Finding]:
    return sorted(findings, key=_rank)


def gravest_first(findings: Iterable[Finding]) -> list[Finding]:
    """Within a severity, the one that gives the verdict leads."""
    verdicts = list(Verdict)
    return sorted(findings, key=lambda found: (_rank(found), verdicts.index(verdict_of([found]))))


def _rank(finding: Finding) -> int:
    return list(Severity).index(finding.severity)


def opinion_mark(finding: Finding) -> str:
    """A review that could not be had is a defect, and nobody's opinion."""
    return _OPINION if finding.origin == "model" and finding.kind != FindingKind.DEFECT else ""


def cause(finding: Finding, anchor: str) -> tuple[Span, ...]:
    """A finding within a sentence."""
    place, link = locations_of(finding)[0], Link(shorten(finding.title, _TITLE_WIDTH), anchor)
    what = (link, mark) if (mark := opinion_mark(finding)) else (link,)
    return (*what, ", at ", Code(shorten(str(place), _TITLE_WIDTH))) if place.path else what


def severity_badge(finding: Finding) -> Badge:
    return Badge(finding.severity.value, TONES[finding.severity])


def finding_line(finding: Finding) -> tuple[Span, ...]:
    line = (severity_badge(finding), f" {finding.code} {finding.title}{opinion_mark(finding)}")
    places = [str(place) for place in locations_of(finding) if place.path]
    return (*line, " (", Listing(places), ")") if places else line


def finding_card(finding: Finding, explain: bool = False, anchor: str = "") -> Card:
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
        blocks.append(Paragraph(("Also at ", Listing([str(place) for place in repeats]))))
    if explain and (rule := all_rules().get(finding.code)):
        blocks.append(Paragraph(f"Why: {rule.why}" + (f" (OWASP {rule.owasp.value})" if rule.owasp else "")))
    if finding.fix:
        blocks.append(Paragraph(f"Fix: {finding.fix}"))
    title = (
        severity_badge(finding),
        f" {finding.code} {finding.title} [{finding.kind.value}]{_doubts(finding)}",
    )
    return Card(title, blocks, TONES[finding.severity], anchor)


def finding_cards(findings: Iterable[Finding], prefix: str, explain: bool = False) -> list[Card]:
    """The gravest has the anchor "finding-1", after the prefix."""
    ranked = enumerate(gravest_first(findings), 1)
    return [finding_card(found, explain, f"{prefix}finding-{number}") for number, found in ranked]


def finding_check(finding: Finding, folder: str, status: Status, preface: str = "") -> Check:
    first, *repeats = locations_of(finding)
    lines = [f"{preface}{finding.severity.value} {finding.kind.value}{_doubts(finding)}: {finding.detail}"]
    if first.path:
        lines.append(f"{first}: {first.source_line}" if first.source_line else f"In {first}")
    lines += [f"{step} {step.note}: {step.source_line or ''}" for step in finding.trace]
    if repeats:
        lines.append(f"Also at {listed([str(place) for place in repeats])}")
    if finding.fix:
        lines.append(f"Fix: {finding.fix}")
    name = f"{finding.code} {finding.title}" + (f" ({first.path})" if first.path else "")
    return Check(name, status, "\n".join(lines), place_of(folder, first))


def suppressed_section(entries: Sequence[Suppressed], title: str = "Suppressed") -> Section:
    items: list[Line] = [
        (*finding_line(finding), f", by {by}: {reason}") for finding, by, reason, _ in entries
    ]
    return Section(title, [Bullets(items)] if items else [])


def suppressed_checks(entries: Sequence[Suppressed], folder: str) -> list[Check]:
    return [
        finding_check(finding, folder, "skipped", f"Suppressed by {by}: {reason}. ")
        for finding, by, reason, _ in entries
    ]


def capability_section(title: str, capabilities: Mapping[str, Sequence[str]], whole: bool = False) -> Section:
    """`whole` is for what a reviewer must see, which padding could push out of a list that is cut."""
    rows = [
        (kind.replace("_", " ").capitalize(), Listing(items, None if whole else FEW, on_page=None))
        for kind, items in capabilities.items()
        if items
    ]
    return Section(title, [Table(("Kind", "Found"), rows, as_pairs=True)] if rows else [])


def coverage_section(coverage: Coverage) -> Section:
    rows = [
        (f"{label} ({len(paths):,})", Listing(paths) if paths else "none")
        for label, paths in _parts(coverage)
    ]
    title: tuple[Span, ...] = (f"Files: {len(coverage.read):,} read, {len(coverage.not_read):,} not read",)
    if not coverage.complete:
        title += (" ", Badge("INCOMPLETE", "warn"))
    blocks: list[Block] = [Table(("State", "Files"), rows, as_pairs=True)]
    if not coverage.whole_tree and any(entry.reason == Why.OUT_OF_SCOPE.value for entry in coverage.not_read):
        blocks.append(Paragraph("`audit --include-all` also reads the files that nothing refers to."))
    return Section(title, blocks, "closed" if coverage.complete else "open")


def coverage_lines(coverage: Coverage) -> list[str]:
    return [f"{label} ({len(paths):,}): {listed(paths) or 'none'}" for label, paths in _parts(coverage)]


def plain_reason(reason: str) -> str:
    """JSON keeps the engine's words, which programs match."""
    return reason.replace(Why.OUT_OF_SCOPE.value, "nothing that the agent loads refers to it")


def _parts(coverage: Coverage) -> Iterable[tuple[str, list[str]]]:
    parts = {"Read": list(coverage.read)}
    for entry in coverage.not_read:
        parts.setdefault(f"Not read: {plain_reason(entry.reason)}", []).append(entry.path)
    return parts.items()


def _doubts(finding: Finding) -> str:
    doubts = opinion_mark(finding)
    if finding.confidence is not Confidence.HIGH:
        doubts += f" ({finding.confidence.value.lower()} confidence)"
    return doubts
