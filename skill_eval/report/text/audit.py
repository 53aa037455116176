"""An audit as text."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from skill_eval.audit.rules import all_rules
from skill_eval.core.safe_text import printable
from skill_eval.report.audit_output import AuditView
from skill_eval.report.terminal import Painter, Style
from skill_eval.schemas import AuditReport, Confidence, Coverage, Finding, Location, Severity

_COLOURS: dict[Severity, Style] = {
    Severity.CRITICAL: "red",
    Severity.WARNING: "yellow",
    Severity.INFO: "cyan",
}
_FEW = 6


def render_audits(reports: Iterable[AuditReport], view: AuditView, paint: Painter) -> Iterator[str]:
    rows: list[str] = []
    verdicts = Counter[str]()
    for report in reports:
        if view.quiet:
            yield _quiet_line(report, view, paint)
            continue
        yield "\n" * bool(rows) + render_audit(report, view, paint)
        rows.append(_table_row(report, view, paint))
        verdicts[_verdict(report, view).lower()] += 1
    if len(rows) > 1:
        yield "\n" + paint("Result  Grade  Score  Critical  Warning  Info  Suppressed  Skill", "bold")
        yield from rows
        tally = ", ".join(f"{count:,} {word}" for word, count in verdicts.most_common())
        yield f"\n{len(rows):,} skills: {tally}."


def _verdict(report: AuditReport, view: AuditView) -> str:
    return "FAILED" if report.exit_code(view.fail_on_warning) else "PASSED"


def _painted_verdict(report: AuditReport, view: AuditView, paint: Painter) -> str:
    verdict = _verdict(report, view)
    return paint(verdict, "bold", "green" if verdict == "PASSED" else "red")


def _quiet_line(report: AuditReport, view: AuditView, paint: Painter) -> str:
    score = "-/-" if report.error else f"{report.score}/{report.grade}"
    line = f"{score} {report.skill_name} ({report.skill_path})"
    if report.error:
        line += " [not audited]"
    if report.suppressed:
        line += (
            f" [{len(report.suppressed)} suppressed: {', '.join(e.finding.code for e in report.suppressed)}]"
        )
    return f"{_painted_verdict(report, view, paint)} {printable(line)}"


def _table_row(report: AuditReport, view: AuditView, paint: Painter) -> str:
    cells = (
        f"{report.grade:<5}  {report.score:>5}  {report.critical_count:>8}  {report.warning_count:>7}  "
        f"{report.info_count:>4}  {len(report.suppressed):>10}"
    )
    shown = "not audited".ljust(len(cells)) if report.error else cells
    return f"{_painted_verdict(report, view, paint)}  {shown}  {printable(report.skill_name)}"


def render_audit(report: AuditReport, view: AuditView, paint: Painter) -> str:
    standing = "Not audited" if report.error else f"Grade {report.grade}  {report.score}/100"
    lines = [
        f"{paint(standing, 'bold')}  {_painted_verdict(report, view, paint)}  {printable(report.skill_name)}",
        paint(printable(report.skill_path), "dim"),
        _counts(report, view),
    ]
    if report.score < report.min_score:
        lines.append(f"The score is below the minimum of {report.min_score}.")
    for severity in Severity if view.verbose else (Severity.CRITICAL, Severity.WARNING):
        for finding in report.findings:
            if finding.severity == severity:
                lines += ["", *finding_lines(finding, paint, view.verbose, view.explain)]
    if view.pedantic and report.low_confidence:
        lines += ["", paint("Low confidence (these cost no points)", "bold")]
        for finding in report.low_confidence:
            lines += ["", *finding_lines(finding, paint, view.verbose, view.explain)]
    if report.suppressed:
        lines += ["", paint("Suppressed", "bold")]
        for finding, by, reason, _ in report.suppressed:
            places = _listed([str(place) for place in finding.locations], view.verbose)
            lines.append(printable(f"  {finding.severity.value} {finding.code} {finding.title} ({places})"))
            lines.append(paint(printable(f"    by {by}: {reason}"), "dim"))
    if abilities := {kind: items for kind, items in report.capabilities.items() if items}:
        lines += ["", paint("Capabilities", "bold")]
        for kind, items in abilities.items():
            lines.append(printable(f"  {kind.replace('_', ' ')}: {_listed(items, view.verbose)}"))
    return "\n".join([*lines, "", *_coverage_lines(report.coverage, view.verbose)])


def _counts(report: AuditReport, view: AuditView) -> str:
    counts = f"{report.critical_count} critical, {report.warning_count} warning, {report.info_count} info"
    if report.info_count and not view.verbose:
        counts += " (-v shows info)"
    if report.suppressed:
        counts += f"; {len(report.suppressed)} suppressed"
    if report.low_confidence and not view.pedantic:
        counts += f"; {len(report.low_confidence)} of low confidence (--pedantic)"
    return counts


def finding_lines(
    finding: Finding, paint: Painter, verbose: bool = False, explain: bool = False
) -> list[str]:
    severity = Severity(finding.severity)
    marks = {
        "a model's opinion": finding.origin == "model",
        f"{finding.confidence.value.lower()} confidence": finding.confidence is not Confidence.HIGH,
    }
    suffix = "".join(f" [{mark}]" for mark, applies in marks.items() if applies)
    heading = printable(f"{finding.code} {finding.title}")
    lines = [f"{paint(severity.value, 'bold', _COLOURS[severity])} {paint(heading, 'bold')}{suffix}"]
    first, *repeats = finding.locations or [Location(finding.file_path or "", finding.line_number)]
    if first.path:
        lines.append(printable(f"  {first}"))
    if first.source_line:
        lines.append(paint(printable(f"  | {first.source_line}"), "dim"))
    lines.append(printable(f"  {finding.detail}"))
    for number, step in enumerate(finding.trace, 1):
        lines.append(printable(f"    {number}. {step} {step.note}: {step.source_line or ''}"))
    if repeats:
        lines.append(printable(f"  Also at: {_listed([str(place) for place in repeats], verbose)}"))
    if explain and (rule := all_rules().get(finding.code)):
        lines.append(f"  Why: {rule.why}" + (f" (OWASP {rule.owasp.value})" if rule.owasp else ""))
    if finding.fix:
        lines.append(printable(f"  Fix: {finding.fix}"))
    return lines


def _listed(items: Sequence[str], everything: bool) -> str:
    if everything or len(items) <= _FEW:
        return ", ".join(items)
    return f"{', '.join(items[:_FEW])} and {len(items) - _FEW:,} more"


def _coverage_lines(coverage: Coverage, verbose: bool) -> list[str]:
    if not coverage.read:
        lines = ["No file was read."]
    else:
        lines = [printable(f"Read ({len(coverage.read):,}): {_listed(coverage.read, verbose)}")]
    by_reason: dict[str, list[str]] = {}
    for entry in coverage.not_read:
        by_reason.setdefault(entry.reason, []).append(entry.path)
    for reason, paths in by_reason.items():
        lines.append(printable(f"Not read ({len(paths):,}; {reason}): {_listed(paths, verbose)}"))
    return lines
