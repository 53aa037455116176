"""A skill's versions and changes as text."""

from __future__ import annotations

from skill_eval.core.safe_text import printable
from skill_eval.history.results import LifecycleReport
from skill_eval.history.versions import VersionEntry
from skill_eval.report.terminal import Painter
from skill_eval.report.text.regression import capability_lines, note_lines, render_change, section


def render_lifecycle(report: LifecycleReport, paint: Painter, verbose: bool) -> str:
    headlines = {
        "initial": f"Initial version recorded for {report.skill_name}.",
        "unchanged": f"No changes detected in {report.skill_name} since {report.baseline}.",
        "changed": f"Changes detected in {report.skill_name} since {report.baseline}.",
    }
    lines = [printable(headlines[report.status])]
    for heading, paths in (
        ("Added", report.added),
        ("Modified", report.modified),
        ("Deleted", report.deleted),
    ):
        lines += section(f"{heading} ({len(paths):,})", paths, paint, everything=True)
    lines += capability_lines(report.capabilities, paint, verbose) + note_lines(report.notes)
    if report.regression:
        lines += ["", render_change(report.regression, paint, verbose)]
    if report.failures:
        next_steps = "`skill-eval regression` shows what got worse; --save accepts this version."
        lines += ["", f"{paint('FAILED', 'bold', 'red')}  {', '.join(report.failures)}. {next_steps}"]
    return "\n".join(lines)


def saved_line(entry: VersionEntry) -> str:
    return printable(
        f"Version saved: {entry.label}, {len(entry.file_hashes):,} file(s), {entry.fingerprint[:12]}"
    )


def render_versions(entries: list[VersionEntry]) -> str:
    if not entries:
        return "No version history. `skill-eval lifecycle --save` stores a version."
    rows = (
        printable(
            f"{entry.timestamp:<20}  {entry.fingerprint[:12]:<12}  {len(entry.file_hashes):>5}  {entry.label}"
        )
        for entry in entries
    )
    return "\n".join([f"{'Stored':<20}  {'Fingerprint':<12}  Files  Label", *rows])
