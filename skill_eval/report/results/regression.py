"""What got worse. A skill with nothing to look at is only counted."""

from __future__ import annotations

import json
from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field

from skill_eval.core import storage
from skill_eval.history.results import CapabilityChange, RegressionReport, ResultChange, SkillChange
from skill_eval.report.model import (
    Badge,
    Block,
    Bullets,
    Check,
    Code,
    Description,
    Document,
    Figure,
    Figures,
    Folder,
    Json,
    Line,
    Link,
    Listing,
    Paragraph,
    Section,
    Status,
    Suite,
    Table,
    listed,
    verdict_badge,
)
from skill_eval.report.parts.changes import (
    file_lines,
    files_section,
    policy_section,
    version_lines,
    versions_section,
)
from skill_eval.report.parts.findings import (
    capability_section,
    cause,
    coverage_lines,
    coverage_section,
    finding_card,
    finding_cards,
    finding_check,
    finding_line,
    gravest_first,
    plain_reason,
    suppressed_checks,
    suppressed_section,
    worst_first,
)
from skill_eval.report.parts.numbers import cell, count, difference_row, estimate, rate
from skill_eval.report.parts.places import main_file, place_of, repository_path
from skill_eval.report.parts.sentences import sentences, series
from skill_eval.report.parts.subjects import (
    count_subjects,
    excluded_blocks,
    excluded_sentence,
    name_of,
    row_link,
    suite_name,
)
from skill_eval.report.plots import IntervalPlot
from skill_eval.schemas import AuditReport, Finding, Location, Severity

FORMAT_VERSION = 1
_NEWER_RULE = "Found by a newer rule in unchanged text"
_MOST_RESOLVED = 10


class Regression(Description[RegressionReport]):
    def data(self) -> Json:
        report = self.result
        skills = [change_data(change) for change in report.skills]
        if not report.is_batch:
            return skills[0]
        batch = {"passed": report.passed, "path": report.path, "against": report.against, "skills": skills}
        return batch | {"excluded": report.excluded, storage.VERSION_KEY: FORMAT_VERSION}

    def document(self) -> Document:
        if self.result.is_batch or len(self.result.skills) != 1:
            return _batch(self.result, self.verbose)
        (change,) = self.result.skills
        subtitle = (Folder(change.skill_path), *_against(change.baseline))
        blocks = [*_figures(change), *change_blocks(change, "")]
        verdict, answer = change_verdict(change), change_answer(change, "")
        return Document("Regression check", change.skill_name, subtitle, verdict, blocks, answer)

    def suites(self) -> Sequence[Suite]:
        return [change_suite(change) for change in self.result.skills]


@dataclass
class RegressionResult:
    """The keys that the replaced tool printed. A score is None for a side that has none."""

    passed: bool
    current_score: int | None
    baseline_score: int | None
    current_grade: str | None
    baseline_grade: str | None
    regressions: list[Json] = field(default_factory=list)
    improvements: list[Json] = field(default_factory=list)
    unchanged: int = 0
    message: str = ""

    def to_dict(self) -> Json:
        return asdict(self)

    def to_json(self, indent: int | None = 2) -> str:
        return json.dumps(self.to_dict(), indent=indent)


def change_data(change: SkillChange) -> Json:
    result = RegressionResult(
        change.passed,
        change.current.score if change.current else None,
        change.baseline_score,
        change.current.grade if change.current else None,
        change.baseline_grade,
        [finding.to_dict() for finding in change.regressions],
        [finding.to_dict() for finding in change.improvements],
        change.unchanged,
        change.message,
    )
    return result.to_dict() | {
        "skill_name": change.skill_name,
        "skill_path": change.skill_path,
        "subject": change.subject,
        "status": change.status,
        "current_verdict": change.current.verdict.value if change.current else None,
        "baseline": change.baseline,
        "moved_from": change.moved_from,
        "newly_detected": [finding.to_dict() for finding in change.newly_detected],
        "no_longer_detected": [finding.to_dict() for finding in change.no_longer_detected],
        "new_suppressions": [entry.to_dict() for entry in change.new_suppressions],
        "new_gaps": [entry._asdict() for entry in change.new_gaps],
        "capabilities": capability_data(change.capabilities),
        "files": change.files._asdict() if change.files else None,
        "versions": [entry._asdict() for entry in change.versions],
        "policy": [entry._asdict() for entry in change.policy],
        "results": [_result_data(entry) for entry in change.results],
        "failures": change.failures,
        "notes": change.notes,
        "error": change.error,
        storage.VERSION_KEY: FORMAT_VERSION,
    }


def capability_data(change: CapabilityChange | None) -> Json | None:
    return None if change is None else change._asdict()


def _result_data(change: ResultChange) -> Json:
    return change._asdict() | {
        "before": rate(change.before),
        "after": rate(change.after),
        "difference": estimate(change.difference),
        "worse": [
            {"case": case, "before": rate(before), "after": rate(after)}
            for case, before, after in change.worse
        ],
    }


def change_verdict(change: SkillChange) -> Badge:
    return Badge("NOT COMPARED", "bad") if change.error else verdict_badge(change.passed)


def change_answer(change: SkillChange, prefix: str) -> Line:
    """Scripts look for the words of `message`, which the replaced tool printed."""
    if change.error:
        return change.message
    lines: list[Line] = [f"{change.message.removesuffix('.')}."]
    if change.regressions:
        worst = cause(gravest_first(change.regressions)[0], f"{prefix}finding-1")
        lines.append(("The gravest new finding: " if change.regressions[1:] else "New: ", *worst, "."))
    if excused := sum(each.finding.severity == Severity.CRITICAL for each in change.new_suppressions):
        lines.append(
            ("Newly excused: ", Link(count(excused, "critical finding"), f"{prefix}suppressed"), ".")
        )
    return sentences(*lines)


def change_blocks(change: SkillChange, prefix: str) -> list[Block]:
    if change.error:
        return []
    gaps: list[Line] = [(Code(gap.path), f": {plain_reason(gap.reason)}") for gap in change.new_gaps]
    return [
        *(Paragraph(note, "info") for note in _notes(change)),
        Section("New findings", finding_cards(change.regressions, prefix)),
        suppressed_section(change.new_suppressions, "Newly suppressed")._replace(
            anchor=f"{prefix}suppressed"
        ),
        Section("Newly unreadable", [Bullets(gaps)] if gaps else []),
        policy_section(change.policy),
        *capability_blocks(change.capabilities),
        versions_section(change.versions),
        files_section(change.files),
        _results(change.results),
        Section(
            f"{_NEWER_RULE} ({len(change.newly_detected):,})",
            [finding_card(found) for found in worst_first(change.newly_detected)],
            "closed",
        ),
        _gone("Resolved", change.improvements),
        _gone("No longer found by the rules", change.no_longer_detected),
        *([coverage_section(change.current.coverage)._replace(size="detail")] if change.current else []),
    ]


def change_suite(change: SkillChange) -> Suite:
    folder = repository_path(change.skill_path)
    manifest = place_of(folder, main_file(change.current))
    status: Status = "errored" if change.error else "passed" if change.passed else "failed"
    checks = [Check("regression", status, change.message, manifest)]
    for finding in worst_first(change.regressions):
        fails = finding.severity == Severity.CRITICAL and not change.passed
        mild: Status = "notice" if finding.severity == Severity.INFO else "warning"
        checks.append(finding_check(finding, folder, "failed" if fails else mild, "New "))
    checks += [finding_check(found, folder, "notice", f"{_NEWER_RULE}. ") for found in change.newly_detected]
    checks += suppressed_checks(change.new_suppressions, folder)
    checks += [
        Check(
            f"not read ({gap.path})",
            "warning",
            plain_reason(gap.reason),
            place_of(folder, Location(gap.path)),
        )
        for gap in change.new_gaps
    ]
    checks += capability_checks(change.capabilities, folder, change.current)
    checks += [
        Check(f"{result.measure} results", "warning", result.summary, manifest)
        for result in change.results
        if result.verdict in ("dropped", "lower")
    ]
    checks += [
        Check(f"weaker policy ({text})", "warning", text, manifest)
        for text, weaker in change.policy
        if weaker
    ]
    log = [change.message, *_notes(change), *(result.summary for result in change.results)]
    log += [*(f"Policy: {entry.summary}" for entry in change.policy), *version_lines(change.versions)]
    log += file_lines(change.files)
    if change.current and not change.error:
        scores = _scores(change, "\u2192")
        log += [f"Score: {scores}; {len(change.current.suppressed)} suppressed"]
        log += coverage_lines(change.current.coverage)
    return Suite(suite_name("regression", folder, change.subject), checks, log)


def capability_blocks(change: CapabilityChange | None) -> list[Block]:
    if change is None:
        return []
    return [
        capability_section("Capabilities gained", change.gained, whole=True),
        capability_section("Capabilities lost", change.lost),
    ]


def capability_checks(
    change: CapabilityChange | None, folder: str, report: AuditReport | None = None
) -> list[Check]:
    return [
        Check(
            f"gained {kind.replace('_', ' ')}", "warning", listed(items), place_of(folder, main_file(report))
        )
        for kind, items in (change.gained if change else {}).items()
    ]


def _against(baseline: str | None) -> tuple[str | Code, ...]:
    return (" against ", Code(baseline)) if baseline else ()


def _notes(change: SkillChange) -> list[str]:
    if change.subject == "settings":
        states = {"added": ["These settings are new."], "removed": ["These settings were removed."]}
    else:
        states = {
            "added": [f"This {change.subject} is new."],
            "removed": [f"This {change.subject} was removed."],
        }
    moved = [f"It moved from {change.moved_from}."] if change.moved_from else []
    return [*states.get(change.status, []), *moved, *change.notes]


def _scores(change: SkillChange, arrow: str = "to") -> str:
    if change.error:
        return "-"
    before = "new" if change.baseline_score is None else f"{change.baseline_grade} {change.baseline_score}"
    after = f"{change.current.grade} {change.current.score}" if change.current else "removed"
    return f"{before} {arrow} {after}"


def _tally(change: SkillChange) -> dict[str, str]:
    gained = change.capabilities and str(sum(map(len, change.capabilities.gained.values())))
    return {
        "Verdict": change.current.verdict.value if change.current else "-",
        "Score": _scores(change),
        "New findings": str(len(change.regressions)),
        "Resolved": str(len(change.improvements)),
        "Capabilities gained": gained or "not compared",
        "Suppressed": str(len(change.current.suppressed)) if change.current else "-",
    }


def _figures(change: SkillChange) -> list[Block]:
    return [] if change.error else [Figures([Figure(*entry) for entry in _tally(change).items()])]


def _gone(title: str, findings: Sequence[Finding]) -> Section:
    items = list(map(finding_line, worst_first(findings)))
    return Section(f"{title} ({len(items):,})", [Bullets(items, _MOST_RESOLVED)] if items else [], "closed")


def _results(results: Sequence[ResultChange]) -> Section:
    if not results:
        return Section("", [])
    rows = [difference_row(each.measure.capitalize(), each.difference) for each in results if each.difference]
    worse = [
        (each.measure, cell(drop.case, 120), f"{drop.before:.0%}", f"{drop.after:.0%}")
        for each in results
        for drop in each.worse
    ]
    blocks: list[Block] = [
        Bullets([result.summary for result in results]),
        IntervalPlot("Change, in points (95% interval)", rows),
        Table(("Measure", "Worse case", "Before", "After"), worse, "<<>>"),
    ]
    return Section("Stored results", blocks)


def _batch(report: RegressionReport, verbose: bool) -> Document:
    ranked = sorted(report.skills, key=lambda change: -change.exit_code)
    shown = [change for change in ranked if verbose or not change.is_quiet]
    header = ("Result", "Skill", *(_tally(shown[0]) if shown else ()))
    rows: list[Sequence[Line]] = []
    sections: list[Block] = []
    failed = []
    for number, change in enumerate(shown, 1):
        verdict, anchor = change_verdict(change), f"skill-{number}"
        cells = ["-" if change.error else value for value in _tally(change).values()]
        rows.append((verdict, row_link(change, anchor), *cells))
        title = (verdict, " ", Folder(change.skill_path))
        blocks = [Paragraph(change_answer(change, f"{anchor}-")), *change_blocks(change, f"{anchor}-")]
        sections.append(Section(title, blocks, "closed" if change.passed else "open", anchor, is_report=True))
        if not change.passed:
            failed.append(row_link(change, anchor))
    if quiet := [change for change in ranked if change.is_quiet]:
        sections.append(_nothing_new(quiet))
    outcomes = Counter(map(_outcome, ranked))
    tally = ", ".join(f"{times:,} {outcome}" for outcome, times in outcomes.items()) or "No skill to compare"
    lead: Line = (
        ("The check fails on ", *series(failed), ".")
        if failed
        else "Nothing got worse enough to fail the check."
    )
    return Document(
        "Regression check",
        count_subjects([change.subject for change in ranked]),
        (Folder(report.path), *_against(report.against)),
        verdict_badge(report.passed),
        [Table(header, rows, "<<<>>>>>"), *sections, *excluded_blocks(report.excluded)],
        sentences(lead if ranked else "", f"{tally}.", excluded_sentence(report.excluded)),
    )


def _outcome(change: SkillChange) -> str:
    if change.is_quiet:
        return "with nothing to review"
    if change.status == "removed":
        return "removed"
    if change.error:
        return "not compared"
    return "passed" if change.passed else "regressed"


def _nothing_new(quiet: Sequence[SkillChange]) -> Paragraph:
    audits = [change.current for change in quiet if change.current]
    suppressed = sum(len(audit.suppressed) for audit in audits)
    unread = sum(len(audit.coverage.not_read) for audit in audits)
    still = f" Among them, {suppressed:,} suppressed and {unread:,} not read." if suppressed or unread else ""
    names = Listing([name_of(change) for change in quiet])
    return Paragraph((f"Nothing new in {len(quiet):,}: ", names, f".{still}"))
