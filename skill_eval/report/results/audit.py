"""The audit of one skill, or of a batch."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence

from skill_eval.report.model import (
    Badge,
    Block,
    Check,
    Description,
    Document,
    Figure,
    Figures,
    Folder,
    Json,
    Line,
    Paragraph,
    Place,
    Section,
    Status,
    Suite,
    Table,
    Tone,
    verdict_badge,
)
from skill_eval.report.parts.findings import (
    capability_section,
    coverage_lines,
    coverage_section,
    finding_card,
    finding_check,
    suppressed_checks,
    suppressed_section,
    verdict_figure,
    worst_first,
)
from skill_eval.report.parts.places import main_file, place_of, repository_path
from skill_eval.report.parts.subjects import (
    blocked_section,
    count_subjects,
    excluded_blocks,
    installation_of,
    row_link,
    runs_section,
    suite_name,
)
from skill_eval.schemas import AuditReport, Severity

_NOT_AUDITED = Badge("NOT AUDITED", "bad")
_NOTHING_FOUND = "No critical finding or warning in the files that were read."


class Audits(Description[Sequence[AuditReport]]):
    """JSON and --quiet have a document for each skill, so they take one report at a time."""

    def __init__(
        self,
        reports: Sequence[AuditReport],
        verbose: bool = False,
        explain: bool = False,
        pedantic: bool = False,
        fail_on_warning: bool = False,
        excluded: Sequence[str] = (),
    ) -> None:
        super().__init__(reports, verbose)
        self._excluded = excluded
        self._explain = explain
        self._pedantic = pedantic
        self._fail_on_warning = fail_on_warning

    def data(self) -> Json:
        (report,) = self.result
        return report.to_dict()

    def audits(self) -> Sequence[AuditReport]:
        return self.result

    def headline(self) -> Line:
        """Scripts read this line, so it starts as the replaced tool's did."""
        (report,) = self.result
        score = "-/-" if report.error else f"{report.score}/{report.grade}"
        text = f" {score} {report.skill_name} ({report.skill_path}) {report.verdict.value}"
        if report.subject != "skill":
            text += f" [{report.subject}]"
        if report.loaded_by:
            text += f" [loaded by {', '.join(report.loaded_by)}]"
        if report.error:
            text += " [not audited]"
        if codes := [entry.finding.code for entry in report.suppressed]:
            text += f" [{len(codes)} suppressed: {', '.join(codes)}]"
        return verdict_badge(not self._exit_code(report)), text

    def document(self) -> Document:
        document = self._document()
        return document._replace(blocks=[*document.blocks, *excluded_blocks(self._excluded)])

    def _document(self) -> Document:
        if len(self.result) != 1:
            return self._batch()
        (report,) = self.result
        blocks = self._blocks(report)
        if not report.error:
            tone = grade_tone(report.grade) if report.passed else "bad"
            grade = Figure("Grade", report.grade, f"{report.score}/100", tone)
            blocks.insert(0, Figures([verdict_figure(report), grade, *_count_figures([report])]))
        return Document(
            f"{report.subject.capitalize()} audit",
            report.skill_name,
            Folder(report.skill_path),
            self._verdict(report),
            blocks,
        )

    def _blocks(self, report: AuditReport) -> list[Block]:
        if report.error:
            fixes = [Paragraph(f"Fix: {finding.fix}") for finding in report.findings if finding.fix]
            return [Paragraph(f"Not audited ({report.findings[0].code}): {report.error}", "bad"), *fixes]
        findings = worst_first(report.findings)
        cards = [finding_card(found, self._explain) for found in findings if found.severity != Severity.INFO]
        notes = [finding_card(found, self._explain) for found in findings if found.severity == Severity.INFO]
        return [
            *([Paragraph(_shortfall(report), "bad")] if _shortfall(report) else []),
            *installation_of(report),
            *([runs_section(report)] if report.runs_unasked else []),
            Section("Findings", cards) if cards else Paragraph(_NOTHING_FOUND),
            Section(
                f"Info ({len(notes):,})",
                notes,
                "open" if self.verbose else "closed",
                size="detail",
                hint="`audit -v` shows them",
            ),
            *self._low_confidence(report),
            suppressed_section(report.suppressed),
            capability_section("Capabilities", report.capabilities),
            coverage_section(report.coverage),
        ]

    def _low_confidence(self, report: AuditReport) -> list[Block]:
        title = f"Low confidence, costing no points ({len(report.low_confidence):,})"
        if self._pedantic:
            return [
                Section(
                    title, [finding_card(found, self._explain) for found in report.low_confidence], "open"
                )
            ]
        return [Paragraph(f"{title}: `audit --pedantic` shows them")] if report.low_confidence else []

    def _batch(self) -> Document:
        ranked = sorted(self.result, key=lambda report: (-self._exit_code(report), report.score))
        rows: list[Sequence[Line]] = []
        sections: list[Block] = []
        shows_agents = any(report.loaded_by for report in ranked)
        for number, report in enumerate(ranked, 1):
            verdict, anchor = self._verdict(report), f"skill-{number}"
            numbers = (*_tally(report), len(report.coverage.not_read))
            cells = ["-"] * 6 if report.error else [f"{report.grade} {report.score}", *map(str, numbers)]
            agents = [", ".join(report.loaded_by)] if shows_agents else []
            rows.append((verdict, row_link(report, anchor), report.verdict.value, *cells, *agents))
            kind = "" if report.subject == "skill" else f" ({report.subject})"
            title = (verdict, " ", Folder(report.skill_path), kind if report.error else f"{kind} {cells[0]}")
            passed = verdict.tone == "good"
            sections.append(Section(title, self._blocks(report), "closed" if passed else "open", anchor))
        verdicts = Counter(self._verdict(report).text.lower() for report in ranked)
        tally = ", ".join(f"{count:,} {word}" for word, count in verdicts.items())
        header = [
            "Result",
            "Skill",
            "Verdict",
            "Grade",
            "Critical",
            "Warning",
            "Info",
            "Suppressed",
            "Not read",
        ]
        if any(report.subject != "skill" for report in ranked):
            header[1] = "Name"
        if shows_agents:
            header.append("Loaded by")
        figures = _count_figures(ranked)
        blocks: list[Block] = [
            blocked_section(ranked, self._fail_on_warning),
            *([Figures(figures)] if figures else []),
            Table(header, rows, "<<<>>>>>>"),
            *sections,
        ]
        verdict = verdict_badge(set(verdicts) == {"passed"})
        title_of_all = count_subjects([report.subject for report in ranked])
        return Document("Skill audit", title_of_all, "", verdict, blocks, f"{tally}.")

    def suites(self) -> Sequence[Suite]:
        return [self._suite(report) for report in self.result]

    def _suite(self, report: AuditReport) -> Suite:
        folder = repository_path(report.skill_path)
        name, manifest = suite_name("audit", folder, report.subject), place_of(folder, main_file(report))
        if report.error:
            summary = f"Not audited: {report.error}"
            return Suite(name, [Check("audit", "errored", summary, Place(manifest.path))], [summary])
        statuses: dict[Severity, Status] = {
            Severity.CRITICAL: "failed",
            Severity.WARNING: "failed" if self._fail_on_warning else "warning",
            Severity.INFO: "notice",
        }
        shortfall = _shortfall(report)
        standing = f"({report.verdict.value}) {report.score}/{report.grade}"
        summary = f"{self._verdict(report).text} {standing}; {counts_of(report)}"
        gate: Status = "failed" if self._exit_code(report) else "passed"
        checks = [Check("audit", gate, f"{summary}. {shortfall}".strip(), manifest, annotate=bool(shortfall))]
        for finding in worst_first(report.findings):
            check = finding_check(finding, folder, statuses[finding.severity])
            checks.append(check._replace(annotate=self.verbose or finding.severity != Severity.INFO))
        if self._pedantic:
            checks += [finding_check(found, folder, "notice") for found in report.low_confidence]
        checks += suppressed_checks(report.suppressed, folder)
        runs = [
            f"Runs without asking ({run.event}, {run.path}): {run.command}" for run in report.runs_unasked
        ]
        return Suite(name, checks, [summary, *runs, *coverage_lines(report.coverage)])

    def _exit_code(self, report: AuditReport) -> int:
        return report.exit_code(self._fail_on_warning)

    def _verdict(self, report: AuditReport) -> Badge:
        return _NOT_AUDITED if report.error else verdict_badge(not self._exit_code(report))


def grade_tone(grade: str | None) -> Tone:
    if grade in ("A", "B"):
        return "good"
    return "bad" if grade == "F" else "warn"


def counts_of(report: AuditReport) -> str:
    return "{} critical, {} warning, {} info, {} suppressed".format(*_tally(report))


def _shortfall(report: AuditReport) -> str:
    return f"The score is below the minimum of {report.min_score}." if report.score < report.min_score else ""


def _tally(report: AuditReport) -> tuple[int, int, int, int]:
    return report.critical_count, report.warning_count, report.info_count, len(report.suppressed)


def _count_figures(reports: Sequence[AuditReport]) -> list[Figure]:
    kinds: dict[str, Tone] = {"Critical": "bad", "Warning": "warn", "Info": "plain", "Suppressed": "warn"}
    totals = map(sum, zip(*(_tally(report) for report in reports if not report.error), strict=True))
    return [
        Figure(label, f"{total:,}", tone=tone if total else "plain")
        for (label, tone), total in zip(kinds.items(), totals, strict=False)
    ]
