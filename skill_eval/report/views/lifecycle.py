"""Which of a skill's files and capabilities changed."""

from __future__ import annotations

from skill_eval.history.results import LifecycleReport
from skill_eval.report.document import Badge, Block, Code, Document, Paragraph, Section, Table, code_list
from skill_eval.report.places import place_of, repository_path
from skill_eval.report.view import Check, Status, Suite, View
from skill_eval.report.views.findings import MOST_LISTED, listed
from skill_eval.report.views.regression import (
    capability_blocks,
    capability_checks,
    change_blocks,
    change_suite,
    change_verdict,
)
from skill_eval.schemas import Location


def view(report: LifecycleReport) -> View:
    folder = repository_path(report.skill_path)
    summary = {
        "initial": "This is the first check, and its version is stored.",
        "unchanged": f"No file changed since {report.baseline}.",
        "changed": f"Files changed since {report.baseline}.",
    }[report.status] + f" The check fails: {', '.join(report.failures)}." * bool(report.failures)
    files = {"Added": report.added, "Modified": report.modified, "Deleted": report.deleted}
    files = {change: paths for change, paths in files.items() if paths}
    rows = [(f"{change} ({len(paths):,})", code_list(paths, MOST_LISTED)) for change, paths in files.items()]
    blocks: list[Block] = [
        Paragraph(summary, "bad" if report.failures else "plain"),
        *(Paragraph(note, "info") for note in report.notes),
        Table(("Change", "Files"), rows),
        *capability_blocks(report.capabilities),
    ]
    log = [summary, *(f"{change}: {listed(paths)}" for change, paths in files.items()), *report.notes]
    status: Status = "failed" if report.failures else "passed"
    gate = Check("lifecycle", status, "\n".join(log), place_of(folder, Location("")))
    suites = [Suite(f"lifecycle {folder}", [gate, *capability_checks(report.capabilities, folder)], log)]
    if change := report.regression:
        blocks.append(Section(("Regression check ", change_verdict(change)), change_blocks(change)))
        suites.append(change_suite(change))
    verdict = Badge(report.status.upper(), "good" if report.passed else "bad")
    return View(Document("Lifecycle", report.skill_name, Code(folder), verdict, blocks), suites)
