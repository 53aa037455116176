"""A regression check as text."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path

from skill_eval.core.safe_text import printable, shorten
from skill_eval.history.results import CapabilityChange, RegressionReport, SkillChange
from skill_eval.history.snapshot import Snapshot
from skill_eval.report.terminal import Painter
from skill_eval.report.text.audit import finding_lines
from skill_eval.schemas import Finding, Severity

_FEW = 10


def snapshot_line(snapshot: Snapshot, path: Path, replaced: bool) -> str:
    return printable(
        f"Snapshot {'replaced' if replaced else 'saved'}: {snapshot.skill_name} {snapshot.version}, "
        f"{snapshot.score}/{snapshot.grade}, {len(snapshot.findings)} finding(s) ({path})"
    )


def render_regression(report: RegressionReport, paint: Painter, verbose: bool) -> str:
    if not report.is_batch:
        return render_change(report.skills[0], paint, verbose)
    worst_first = sorted(report.skills, key=lambda skill: -skill.exit_code)
    blocks = [render_change(skill, paint, verbose) for skill in worst_first if verbose or not skill.is_quiet]
    words = ("passed", "regressed", "not compared")
    counts = Counter(
        "with nothing to review"
        if skill.is_quiet
        else "removed"
        if skill.status == "removed"
        else words[skill.exit_code]
        for skill in worst_first
    )
    tally = ", ".join(f"{count:,} {word}" for word, count in counts.items())
    against = printable(report.against or "their snapshots")
    total = f"{len(report.skills):,} skill(s) against {against}: {tally}."
    return "\n\n".join([*blocks, f"{_verdict(report.exit_code, paint)}  {total}"])


def render_change(change: SkillChange, paint: Painter, verbose: bool) -> str:
    name = paint(printable(change.skill_name), "bold")
    lines = [
        f"{_verdict(change.exit_code, paint)}  {name}  {printable(_standing(change))}",
        paint(
            printable(
                change.skill_path + (f" (moved from {change.moved_from})" if change.moved_from else "")
            ),
            "dim",
        ),
    ]
    if change.status != "removed":
        lines.append(printable(change.message))
    for finding in sorted(change.regressions, key=lambda found: list(Severity).index(found.severity)):
        lines += ["", *finding_lines(finding, paint, verbose)]
    suppressions = [
        f"{_brief(entry.finding)} by {entry.by}: {entry.reason}" for entry in change.new_suppressions
    ]
    # What a reviewer must see is never cut short, or padding could hide it.
    lines += capability_lines(change.capabilities, paint, verbose)
    lines += section("Newly suppressed", suppressions, paint, everything=True)
    lines += section(
        "Not read", (f"{gap.path}: {gap.reason}" for gap in change.new_gaps), paint, everything=True
    )
    lines += section("Stored results", _result_lines(change, verbose), paint, everything=True)
    lines += section(
        "Found by newer rules (not regressions)", map(_brief, change.newly_detected), paint, everything=True
    )
    lines += section("Resolved", map(_brief, change.improvements), paint, verbose)
    lines += section(
        "Still there, but no longer a finding", map(_brief, change.no_longer_detected), paint, verbose
    )
    return "\n".join([*lines, *note_lines(change.notes)])


def section(heading: str, items: Iterable[str], paint: Painter, everything: bool) -> list[str]:
    lines = [printable(f"  {item}") for item in items]
    if not everything and len(lines) > _FEW + 1:
        lines[_FEW:] = [f"  and {len(lines) - _FEW:,} more (-v shows them)"]
    return ["", paint(heading, "bold"), *lines] if lines else []


def capability_lines(change: CapabilityChange | None, paint: Painter, verbose: bool) -> list[str]:
    gained, lost = (
        [f"{kind.replace('_', ' ')}: {', '.join(items)}" for kind, items in side.items()]
        for side in change or ({}, {})
    )
    return section("Capabilities gained", gained, paint, True) + section(
        "Capabilities lost", lost, paint, verbose
    )


def note_lines(notes: list[str]) -> list[str]:
    return ["", *(printable(f"note: {note}") for note in notes)] if notes else []


def _verdict(exit_code: int, paint: Painter) -> str:
    return paint(("PASSED", "FAILED", "ERROR")[exit_code], "bold", "red" if exit_code else "green")


def _standing(change: SkillChange) -> str:
    if change.current is None:
        return f"removed since {change.baseline}" if change.status == "removed" else "no score"
    now = f"{change.current.score}/{change.current.grade}"
    if change.status == "added":
        return f"{now}, new since {change.baseline}"
    return f"{change.baseline_score}/{change.baseline_grade} at {change.baseline}, {now} now"


def _brief(finding: Finding) -> str:
    first, *repeats = finding.locations
    place = f" ({first}{f' and {len(repeats):,} more' if repeats else ''})" if first.path else ""
    return f"{finding.severity.value} {finding.code} {finding.title}{place}"


def _result_lines(change: SkillChange, verbose: bool) -> Iterator[str]:
    for result in change.results:
        yield result.summary
        shown = result.worse if verbose else result.worse[:_FEW]
        yield from (f"  {shorten(drop.case, 80)}: {drop.before:.0%} to {drop.after:.0%}" for drop in shown)
        if len(shown) < len(result.worse):
            yield f"  and {len(result.worse) - len(shown):,} more (-v shows them)"
