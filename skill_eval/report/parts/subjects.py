"""Skills, plugins and settings side by side: what each runs unasked, and what blocks them."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from typing import Protocol

from skill_eval.core.safe_text import shorten
from skill_eval.report.model import Block, Bullets, Code, Line, Link, Listing, Paragraph, Section
from skill_eval.report.parts.findings import opinion_mark
from skill_eval.report.parts.places import repository_path
from skill_eval.schemas import AuditReport, Severity, Subject

_NOUNS = {
    "plugin": ("plugin", "plugins"),
    "settings": ("set of settings", "sets of settings"),
    "skill": ("skill", "skills"),
}
_COMMAND_WIDTH = 300
_NAME_WIDTH = 70
_MOST_RUNS = 20


class Named(Protocol):
    skill_name: str
    subject: Subject


def name_of(result: Named) -> str:
    """A plugin often has the name of its skill."""
    return result.skill_name if result.subject == "skill" else f"{result.skill_name} ({result.subject})"


def row_link(result: Named, anchor: str) -> Link:
    """The author chooses the name, so it never starts a row, and cannot widen every other row."""
    return Link(shorten(name_of(result), _NAME_WIDTH), anchor)


def suite_name(command: str, folder: str, subject: Subject) -> str:
    return f"{command} {folder}" if subject == "skill" else f"{command} {folder} ({subject})"


def count_subjects(subjects: Sequence[Subject]) -> str:
    counts = Counter[str](subjects)
    parts = [f"{counts[kind]:,} {nouns[counts[kind] != 1]}" for kind, nouns in _NOUNS.items() if counts[kind]]
    return ", ".join(parts) or "0 skills"


def installation_of(report: AuditReport) -> list[Block]:
    blocks: list[Block] = [Paragraph(f"Loaded by: {', '.join(report.loaded_by)}")] if report.loaded_by else []
    return [*blocks, Paragraph(("Also installed at: ", Listing(report.copies)))] if report.copies else blocks


def runs_section(report: AuditReport, anchor: str) -> Section:
    items: list[Line] = [
        (
            f"{run.kind}, {run.event}: ",
            Code(shorten(" ".join(run.command.split()), _COMMAND_WIDTH)),
            f" ({run.path}:{run.line_number})",
        )
        for run in report.runs_unasked
    ]
    return Section(f"Runs without asking ({len(items):,})", [Bullets(items, _MOST_RUNS)], anchor=anchor)


def blocked_section(reports: Sequence[AuditReport], fail_on_warning: bool) -> Section:
    """One line for each cause, the most widespread first."""
    from skill_eval.audit.rules import all_rules

    blocked = [report for report in reports if report.exit_code(fail_on_warning)]
    failing = (Severity.CRITICAL, Severity.WARNING) if fail_on_warning else (Severity.CRITICAL,)
    names: dict[str, list[str]] = {}
    for report in blocked:
        causes = {
            f"{found.code} {all_rules()[found.code].title if found.origin == 'rule' else found.title}"
            + opinion_mark(found)
            for found in report.findings
            if found.severity in failing
        }
        for cause in causes or {"The score is below the minimum"}:
            names.setdefault(cause, []).append(name_of(report))
    items: list[Line] = [
        (f"{cause} ({len(names[cause]):,}): ", Listing(names[cause]))
        for cause in sorted(names, key=lambda cause: (-len(names[cause]), cause))
    ]
    return Section(
        f"Blocked: {len(blocked):,} of {len(reports):,}, by cause", [Bullets(items)] if items else []
    )


def excluded_sentence(paths: Sequence[str]) -> str:
    return f"The config excludes {len(paths):,} more, unread." if paths else ""


def excluded_blocks(paths: Sequence[str]) -> list[Paragraph]:
    names = Listing([repository_path(path) for path in paths])
    return [Paragraph((f"{len(paths):,} excluded by the config, and not read: ", names))] if paths else []
