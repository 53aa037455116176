"""What an audit comes to, in plain sentences. A `prefix` goes before each anchor of one report."""

from __future__ import annotations

import re
from collections.abc import Sequence
from pathlib import PurePath

from skill_eval.report.model import Badge, Block, Line, Link, Paragraph, Section, spans
from skill_eval.report.parts.findings import cause, finding_card, gravest_first, opinion_mark
from skill_eval.report.parts.numbers import cell, count
from skill_eval.report.parts.sentences import sentences, series
from skill_eval.report.parts.subjects import row_link
from skill_eval.schemas import AuditReport, Finding, NotRead, Severity, Suppressed, Verdict, verdict_of
from skill_eval.skill.contents import Why

NOUNS = {"skill": "skill", "plugin": "plugin", "settings": "configuration"}
_BLOCKED = {
    Verdict.HARMFUL: "Do not use this {}: it acts against its user.",
    Verdict.BROKEN: "This {} is blocked: it is malformed, or a part of it could not be read.",
    Verdict.REVIEW: "This {} is blocked: it does something risky, which a person should review.",
}
_BLOCKED_BY_REVIEW = {
    Verdict.HARMFUL: "This {} is blocked: in a model's opinion, it acts against its user.",
    Verdict.BROKEN: "This {} is blocked: the review that was asked for is incomplete.",
}
_OWN_CONFIG = re.compile(r"the \S+ own ")  # any other config is named by its path
_CAUSE_WIDTH = 90
_WARNED, _CLEAN = "warned", "clean"  # these are counted, and not named


def excused_criticals(report: AuditReport) -> list[Suppressed]:
    entries = [entry for entry in report.suppressed if entry.finding.severity == Severity.CRITICAL]
    return sorted(entries, key=lambda entry: list(Verdict).index(verdict_of([entry.finding])))


def needs_a_look(report: AuditReport, fail_on_warning: bool) -> bool:
    return bool(report.exit_code(fail_on_warning) or report.warning_count or excused_criticals(report))


def audit_answer(report: AuditReport, fail_on_warning: bool, prefix: str, excluded: Sequence[str]) -> Line:
    if report.error:
        return f"Not audited ({report.findings[0].code}): {report.error}"
    findings, also = _findings(report, prefix), _also(report, prefix, excluded)
    if excused_criticals(report) and not report.exit_code(fail_on_warning):
        lead = f"This {NOUNS[report.subject]} passes only because a"
        return sentences(_excused(report, lead, prefix), findings, *also)
    lead, by_rules = _lead(report, fail_on_warning), _blocked_without_the_review(report, prefix)
    return sentences(lead, findings, by_rules, _excused(report, "A", prefix), *also)


def _lead(report: AuditReport, fail_on_warning: bool) -> str:
    noun = NOUNS[report.subject]
    if not report.passed:
        leads = _BLOCKED_BY_REVIEW if _rests_on_the_review(report) else _BLOCKED
        return leads.get(report.verdict, _BLOCKED[Verdict.REVIEW]).format(noun)
    if report.score < report.min_score:
        return f"This {noun} fails: its score of {report.score} is below the minimum of {report.min_score}."
    if not report.warning_count:
        return "No critical finding or warning in the files that were read."
    if fail_on_warning:
        return f"This {noun} has no critical finding, but --fail-on-warning fails it."
    return f"This {noun} passes, but read its {count(report.warning_count, 'warning')} before you use it."


def _rests_on_the_review(report: AuditReport) -> bool:
    return verdict_of(found for found in report.findings if found.origin != "model") is not report.verdict


def _blocked_without_the_review(report: AuditReport, prefix: str) -> Line:
    """A reader who doubts the model must not take its finding for the only obstacle."""
    for number, found in enumerate(gravest_first(report.findings), 1):
        if found.severity == Severity.CRITICAL and found.origin != "model":
            if number == 1 or not _rests_on_the_review(report):
                break
            return "It is blocked without the review too: ", *cause(found, f"{prefix}finding-{number}"), "."
    return ""


def _findings(report: AuditReport, prefix: str) -> Line:
    total = report.critical_count + report.warning_count
    if not total:
        return ""
    worst = cause(gravest_first(report.findings)[0], f"{prefix}finding-1")
    return "Finding: " if total == 1 else f"The gravest of {total:,} findings: ", *worst, "."


def _excused(report: AuditReport, lead: str, prefix: str) -> Line:
    entries = excused_criticals(report)
    if not entries:
        return ""
    first = entries[0]
    others = f" {count(len(entries) - 1, 'more was', 'more were')} excused too." if entries[1:] else ""
    return (
        f"{lead} critical finding was excused by {_by(first)}: ",
        *cause(first.finding, f"{prefix}excused-1"),
        f".{others}",
    )


def _also(report: AuditReport, prefix: str, excluded: Sequence[str]) -> list[Line]:
    """What a reader should know whatever the verdict."""
    lines: list[Line] = []
    if warnings := _excused_warnings(report):
        link = Link(count(warnings, "warning"), f"{prefix}suppressed")
        lines.append((link, f" {'was' if warnings == 1 else 'were'} excused."))
    if runs := len(report.runs_unasked):
        link = Link(count(runs, "command or server", "commands or servers"), f"{prefix}runs")
        lines.append(("It starts ", link, " without asking."))
    if unread := _unread(report, excluded):
        has_folder = any(entry.path.endswith("/") for entry in unread)
        nouns = ("folder", "files or folders") if has_folder else ("file", "files")
        link = Link(count(len(unread), *nouns), f"{prefix}files")
        lines.append((link, f" {'was' if len(unread) == 1 else 'were'} not read."))
    if apart := len(report.coverage.not_read) - len(unread):
        link = Link(count(apart, "folder"), f"{prefix}files")
        lines.append(
            (link, " in it", " has a report of its own." if apart == 1 else " have reports of their own.")
        )
    return lines


def _unread(report: AuditReport, excluded: Sequence[str]) -> list[NotRead]:
    """Without a plugin's own skills, which are audited beside it unless the config excludes them."""
    if report.subject != "plugin":
        return list(report.coverage.not_read)
    left_out = set(map(PurePath, excluded))
    return [
        entry
        for entry in report.coverage.not_read
        if entry.reason != Why.APART.value
        or entry.path.startswith("../")
        or PurePath(report.skill_path, entry.path) in left_out
    ]


def _by(entry: Suppressed) -> str:
    return f"its own comment at {cell(entry.by, 120)}" if entry.inline else entry.by


def excused_section(report: AuditReport, explain: bool, prefix: str) -> Section:
    entries = excused_criticals(report)
    blocks: list[Block] = []
    for number, entry in enumerate(entries, 1):
        card = finding_card(entry.finding, explain, f"{prefix}excused-{number}")
        excuse = Paragraph(f"Suppressed by {entry.by}: {entry.reason}")
        title = (Badge("EXCUSED", "warn"), " ", *spans(card.title))
        blocks.append(card._replace(title=title, blocks=[excuse, *card.blocks], tone="warn"))
    if any(entry.inline or _OWN_CONFIG.match(entry.by) for entry in entries):
        blocks.append(
            Paragraph("The excuse is in its own files. `audit --no-config` judges it without that.")
        )
    return Section("Critical, but excused", blocks)


def main_cause(report: AuditReport, excluded: Sequence[str]) -> str:
    """For its row in a batch."""
    if report.error:
        return cell(report.error.replace(f"{report.skill_path}/", ""), 2 * _CAUSE_WIDTH)
    excused = excused_criticals(report)
    if excused and report.passed:
        first = excused[0]
        return f"{_in_a_row(first.finding)}, excused by {_by(first)}"
    if report.passed and report.score < report.min_score:
        return f"The score is below the minimum of {report.min_score}"
    if total := report.critical_count + report.warning_count:
        worst = gravest_first(report.findings)[0]
        more = f", and {total - 1:,} more" if total > 1 else ""
        return _in_a_row(worst) + more
    others = {
        "info": report.info_count,
        "suppressed": len(report.suppressed),
        "not read": len(_unread(report, excluded)),
    }
    counts = ", ".join(f"{number:,} {label}" for label, number in others.items() if number)
    return f"none ({counts})" if counts else "none"


def _in_a_row(finding: Finding) -> str:
    return f"{finding.code} {cell(finding.title, _CAUSE_WIDTH)}{opinion_mark(finding)}"


def batch_answer(anchored: Sequence[tuple[AuditReport, str]], fail_on_warning: bool) -> Line:
    """`anchored` has each report with the anchor of its section, worst first."""
    groups: dict[str, list[Link]] = {}
    for report, anchor in anchored:
        groups.setdefault(_standing(report, fail_on_warning), []).append(row_link(report, anchor))
    blocked = sum(bool(report.exit_code(fail_on_warning)) for report, _ in anchored)
    lead = f"{blocked:,} of {len(anchored):,} {'is' if blocked == 1 else 'are'} blocked."
    warned, clean = (len(groups.pop(label, ())) for label in (_WARNED, _CLEAN))
    lines: list[Line] = [
        (f"{label} ({len(links):,}): ", *series(links, 3), ".") for label, links in groups.items()
    ]
    if warned:
        lines.append(f"{count(warned, 'passes', 'pass')} with warnings.")
    if clean:
        lines.append(
            f"{count(clean, 'has', 'have')} no critical finding or warning in the files that were read."
        )
    return sentences(lead if blocked else "None is blocked.", *lines, *_also_in_batch(anchored))


def _also_in_batch(anchored: Sequence[tuple[AuditReport, str]]) -> list[Line]:
    """A report that passes is folded, and what `_also` says of it would go unseen."""
    groups = {
        "With an excused warning": [pair for pair in anchored if _excused_warnings(pair[0])],
        "Starting a command or server without asking": [pair for pair in anchored if pair[0].runs_unasked],
    }
    return [
        (f"{label} ({len(group):,}): ", *series([row_link(*pair) for pair in group], 3), ".")
        for label, group in groups.items()
        if group
    ]


def _excused_warnings(report: AuditReport) -> int:
    return sum(entry.finding.severity == Severity.WARNING for entry in report.suppressed)


def _standing(report: AuditReport, fail_on_warning: bool) -> str:
    if report.error:
        return "Not audited"
    if not report.passed:
        labels = {Verdict.HARMFUL: "Harmful", Verdict.BROKEN: "Malformed or unreadable"}
        if _rests_on_the_review(report):
            labels = {Verdict.HARMFUL: "Harmful in a model's opinion", Verdict.BROKEN: "Not fully reviewed"}
        return labels.get(report.verdict, "With a critical risk")
    if report.exit_code(fail_on_warning):
        return "Below the minimum score" if report.score < report.min_score else "Failed for a warning"
    if excused_criticals(report):
        return "Passed only because a critical finding was excused"
    return _WARNED if report.warning_count else _CLEAN
