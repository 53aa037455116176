"""What got worse. A skill with nothing to look at is only counted."""

from __future__ import annotations

from collections.abc import Sequence

from skill_eval.history.results import CapabilityChange, RegressionReport, ResultChange, SkillChange
from skill_eval.report.document import (
    Badge,
    Block,
    Bullets,
    Code,
    Document,
    Figure,
    Figures,
    IntervalPlot,
    Line,
    Link,
    Paragraph,
    Section,
    Table,
    code_list,
    verdict_badge,
)
from skill_eval.report.places import locations_of, place_of, repository_path
from skill_eval.report.view import Check, Status, Suite, View
from skill_eval.report.views.figures import difference_row
from skill_eval.report.views.findings import (
    MOST_LISTED,
    capability_section,
    coverage_lines,
    coverage_section,
    finding_card,
    finding_check,
    listed,
    severity_badge,
    suppressed_checks,
    suppressed_section,
    worst_first,
)
from skill_eval.schemas import Finding, Location, Severity

_NEWER_RULE = "Found by a newer rule in unchanged text"


def view(report: RegressionReport) -> View:
    if report.is_batch or len(report.skills) != 1:
        document = _batch(report)
    else:
        (change,) = report.skills
        subtitle = (Code(repository_path(change.skill_path)), *_against(change.baseline))
        blocks = [*_figures(change), *change_blocks(change)]
        document = Document("Regression check", change.skill_name, subtitle, change_verdict(change), blocks)
    return View(document, [change_suite(change) for change in report.skills])


def change_verdict(change: SkillChange) -> Badge:
    return Badge("NOT COMPARED", "bad") if change.error else verdict_badge(change.passed)


def change_blocks(change: SkillChange) -> list[Block]:
    if change.error:
        return [Paragraph(change.message, "bad")]
    gaps: list[Line] = [(Code(gap.path), f": {gap.reason}") for gap in change.new_gaps]
    return [
        Paragraph(change.message, "plain" if change.passed else "bad"),
        *(Paragraph(note, "info") for note in _notes(change)),
        Section("New findings", [finding_card(found) for found in worst_first(change.regressions)]),
        suppressed_section(change.new_suppressions, "Newly suppressed"),
        Section("Newly unreadable", [Bullets(gaps)] if gaps else []),
        *capability_blocks(change.capabilities),
        _results(change.results),
        Section(
            f"{_NEWER_RULE} ({len(change.newly_detected):,})",
            [finding_card(found) for found in worst_first(change.newly_detected)],
            "closed",
        ),
        _gone("Resolved", change.improvements),
        _gone("No longer found by the rules", change.no_longer_detected),
        *([coverage_section(change.current.coverage)] if change.current else []),
    ]


def change_suite(change: SkillChange) -> Suite:
    folder = repository_path(change.skill_path)
    manifest = place_of(folder, Location(""))
    status: Status = "errored" if change.error else "passed" if change.passed else "failed"
    checks = [Check("regression", status, change.message, manifest)]
    for finding in worst_first(change.regressions):
        fails = finding.severity == Severity.CRITICAL and not change.passed
        mild: Status = "notice" if finding.severity == Severity.INFO else "warning"
        checks.append(finding_check(finding, folder, "failed" if fails else mild, "New "))
    checks += [finding_check(found, folder, "notice", f"{_NEWER_RULE}. ") for found in change.newly_detected]
    checks += suppressed_checks(change.new_suppressions, folder)
    checks += [
        Check(f"not read ({gap.path})", "warning", gap.reason, place_of(folder, Location(gap.path)))
        for gap in change.new_gaps
    ]
    checks += capability_checks(change.capabilities, folder)
    checks += [
        Check(f"{result.measure} results", "warning", result.summary, manifest)
        for result in change.results
        if result.verdict in ("dropped", "lower")
    ]
    log = [change.message, *_notes(change), *(result.summary for result in change.results)]
    if change.current and not change.error:
        log += [f"Score: {_scores(change)}; {len(change.current.suppressed)} suppressed"]
        log += coverage_lines(change.current.coverage)
    return Suite(f"regression {folder}", checks, log)


def capability_blocks(change: CapabilityChange | None) -> list[Block]:
    if change is None:
        return []
    return [
        capability_section("Capabilities gained", change.gained),
        capability_section("Capabilities lost", change.lost),
    ]


def capability_checks(change: CapabilityChange | None, folder: str) -> list[Check]:
    return [
        Check(f"gained {kind.replace('_', ' ')}", "warning", listed(items), place_of(folder, Location("")))
        for kind, items in (change.gained if change else {}).items()
    ]


def _against(baseline: str | None) -> tuple[str | Code, ...]:
    return (" against ", Code(baseline)) if baseline else ()


def _notes(change: SkillChange) -> list[str]:
    states = {"added": ["This skill is new."], "removed": ["This skill was removed."]}
    moved = [f"It moved from {change.moved_from}."] if change.moved_from else []
    return [*states.get(change.status, []), *moved, *change.notes]


def _scores(change: SkillChange) -> str:
    if change.error:
        return "-"
    before = "new" if change.baseline_score is None else f"{change.baseline_grade} {change.baseline_score}"
    return f"{before} \u2192 " + (
        f"{change.current.grade} {change.current.score}" if change.current else "removed"
    )


def _tally(change: SkillChange) -> dict[str, str]:
    gained = change.capabilities and str(sum(map(len, change.capabilities.gained.values())))
    return {
        "Score": _scores(change),
        "New findings": str(len(change.regressions)),
        "Resolved": str(len(change.improvements)),
        "Capabilities gained": gained or "not compared",
        "Suppressed": str(len(change.current.suppressed)) if change.current else "-",
    }


def _figures(change: SkillChange) -> list[Block]:
    return [] if change.error else [Figures([Figure(*entry) for entry in _tally(change).items()])]


def _gone(title: str, findings: Sequence[Finding]) -> Section:
    items: list[Line] = [
        (severity_badge(found), f" {found.code} {found.title} ", Code(locations_of(found)[0].path))
        for found in worst_first(findings)
    ]
    return Section(f"{title} ({len(items):,})", [Bullets(items)] if items else [], "closed")


def _results(results: Sequence[ResultChange]) -> Section:
    if not results:
        return Section("", [])
    rows = [difference_row(each.measure.capitalize(), each.difference) for each in results if each.difference]
    worse = [
        (each.measure, drop.case, f"{drop.before:.0%}", f"{drop.after:.0%}")
        for each in results
        for drop in each.worse
    ]
    blocks: list[Block] = [
        Bullets([result.summary for result in results]),
        IntervalPlot("Change, in points (95% interval)", rows),
        Table(("Measure", "Worse case", "Before", "After"), worse, "<<>>"),
    ]
    return Section("Stored results", blocks)


def _batch(report: RegressionReport) -> Document:
    shown = sorted((change for change in report.skills if not change.is_quiet), key=lambda c: -c.exit_code)
    quiet = [change for change in report.skills if change.is_quiet]
    header = ("Skill", "Result", *(_tally(shown[0]) if shown else ()))
    rows: list[Sequence[Line]] = []
    sections: list[Block] = []
    for number, change in enumerate(shown, 1):
        verdict, anchor = change_verdict(change), f"skill-{number}"
        cells = ["-" if change.error else value for value in _tally(change).values()]
        rows.append((Link(change.skill_name, anchor), verdict, *cells))
        title = (verdict, " ", Code(repository_path(change.skill_path)))
        sections.append(Section(title, change_blocks(change), "closed" if change.passed else "open", anchor))
    if quiet:
        names = code_list([change.skill_name for change in quiet], MOST_LISTED)
        audits = [change.current for change in quiet if change.current]
        suppressed = sum(len(audit.suppressed) for audit in audits)
        unread = sum(len(audit.coverage.not_read) for audit in audits)
        still = f" Among them, {suppressed:,} suppressed and {unread:,} not read." * bool(
            suppressed or unread
        )
        sections.append(Paragraph((f"Nothing new in {len(quiet):,}: ", *names, f".{still}")))
    return Document(
        "Regression check",
        f"{len(report.skills):,} skill{'s' * (len(report.skills) != 1)}",
        (Code(repository_path(report.path)), *_against(report.against)),
        verdict_badge(report.passed),
        [Table(header, rows, "<<>>>>>"), *sections],
    )
