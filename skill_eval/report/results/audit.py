"""The audit of one skill, or of a batch."""

from __future__ import annotations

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
    plain,
    verdict_badge,
)
from skill_eval.report.parts.audit_answers import (
    audit_answer,
    batch_answer,
    excused_criticals,
    excused_section,
    main_cause,
    needs_a_look,
)
from skill_eval.report.parts.audit_filter import audit_filter, tags_of
from skill_eval.report.parts.findings import (
    capability_section,
    coverage_lines,
    coverage_section,
    finding_card,
    finding_cards,
    finding_check,
    suppressed_checks,
    suppressed_section,
    verdict_figure,
    worst_first,
)
from skill_eval.report.parts.places import main_file, place_of, repository_path
from skill_eval.report.parts.sentences import sentences
from skill_eval.report.parts.subjects import (
    blocked_section,
    count_subjects,
    excluded_blocks,
    excluded_sentence,
    installation_of,
    row_link,
    runs_section,
    suite_name,
)
from skill_eval.schemas import AuditReport, Severity, Verdict

_NOT_AUDITED = Badge("NOT AUDITED", "bad")
_FEWEST_TO_FILTER = 10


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
        left_out = excluded_sentence(self._excluded)
        blocks = [*document.blocks, *excluded_blocks(self._excluded)]
        return document._replace(blocks=blocks, answer=sentences(document.answer, left_out))

    def _document(self) -> Document:
        if len(self.result) != 1:
            return self._batch()
        (report,) = self.result
        blocks = self._blocks(report, "")
        if not report.error:
            blocks.insert(0, Figures([*_standing(report), *_count_figures([report])]))
        return Document(
            f"{report.subject.capitalize()} audit",
            report.skill_name,
            Folder(report.skill_path),
            self._verdict(report),
            blocks,
            self._answer(report, ""),
        )

    def _answer(self, report: AuditReport, prefix: str) -> Line:
        return audit_answer(report, self._fail_on_warning, prefix, self._excluded)

    def _blocks(self, report: AuditReport, prefix: str) -> list[Block]:
        """`prefix` keeps its anchors apart from those of the other reports on the page."""
        if report.error:
            return [Paragraph(f"Fix: {finding.fix}") for finding in report.findings if finding.fix]
        graver = [found for found in report.findings if found.severity != Severity.INFO]
        notes = [
            finding_card(found, self._explain) for found in report.findings if found.severity == Severity.INFO
        ]
        milder = [entry for entry in report.suppressed if entry.finding.severity != Severity.CRITICAL]
        return [
            excused_section(report, self._explain, prefix),
            *installation_of(report),
            *([runs_section(report, f"{prefix}runs")] if report.runs_unasked else []),
            Section("Findings", finding_cards(graver, prefix, self._explain)),
            Section(
                f"Info ({len(notes):,})",
                notes,
                "open" if self.verbose else "closed",
                size="detail",
                hint="`audit -v` shows them",
            ),
            *self._low_confidence(report),
            suppressed_section(milder)._replace(anchor=f"{prefix}suppressed"),
            capability_section("Capabilities", report.capabilities),
            coverage_section(report.coverage)._replace(anchor=f"{prefix}files"),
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
        ranked = sorted(self.result, key=self._rank)
        anchored = [(report, f"skill-{number}") for number, report in enumerate(ranked, 1)]
        groups: dict[bool, list[tuple[AuditReport, str]]] = {True: [], False: []}
        for report, anchor in anchored:
            groups[needs_a_look(report, self._fail_on_warning)].append((report, anchor))
        figures = _count_figures(ranked)
        blocks: list[Block] = [
            blocked_section(ranked, self._fail_on_warning),
            *([Figures(figures)] if figures else []),
            *([audit_filter(ranked)] if len(ranked) >= _FEWEST_TO_FILTER else []),
        ]
        # The reasons of those that need a look come before the rows of those that do not.
        for title, group in (
            ("Need a look", groups[True]),
            ("No critical finding or warning", groups[False]),
        ):
            if group:
                blocks.append(Section(f"{title} ({len(group):,})", [self._table(group)]))
                blocks += [self._section(report, anchor) for report, anchor in group]
        verdict = verdict_badge(not any(map(self._exit_code, ranked)))
        if verdict.tone == "good" and any(map(excused_criticals, ranked)):
            verdict = Badge(verdict.text, "warn")
        title = count_subjects([report.subject for report in ranked])
        return Document(
            "Skill audit", title, "", verdict, blocks, batch_answer(anchored, self._fail_on_warning)
        )

    def _rank(self, report: AuditReport) -> tuple[int, bool, int, int]:
        """What only an excuse keeps from being blocked comes straight after what is."""
        verdict = -1 if report.error else list(Verdict).index(report.verdict)
        return (
            -self._exit_code(report),
            not (self._exit_code(report) or excused_criticals(report)),
            verdict,
            report.score,
        )

    def _table(self, group: Sequence[tuple[AuditReport, str]]) -> Table:
        name = "Skill" if all(report.subject == "skill" for report, _ in group) else "Name"
        shows_agents = any(report.loaded_by for report, _ in group)
        rows = [
            (
                self._verdict(report),
                row_link(report, anchor),
                "-" if report.error else report.verdict.value,
                "-" if report.error else f"{report.grade} {report.score}",
                *([", ".join(report.loaded_by)] if shows_agents else []),
                main_cause(report, self._excluded),
            )
            for report, anchor in group
        ]
        header = ("Result", name, "Verdict", "Grade", *(["Loaded by"] if shows_agents else []), "Main cause")
        is_filtered = len(self.result) >= _FEWEST_TO_FILTER
        return Table(header, rows, "<<<>", tags=[tags_of(report) for report, _ in group if is_filtered])

    def _section(self, report: AuditReport, anchor: str) -> Section:
        verdict = self._verdict(report)
        kind = "" if report.subject == "skill" else f" ({report.subject})"
        grade = "" if report.error else f" {report.grade} {report.score}"
        return Section(
            (verdict, " ", Folder(report.skill_path), kind + grade),
            [Paragraph(self._answer(report, f"{anchor}-")), *self._blocks(report, f"{anchor}-")],
            "closed" if verdict.tone == "good" else "open",
            anchor,
            is_report=True,
        )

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
        is_short = report.score < report.min_score
        standing = f"({report.verdict.value}) {report.score}/{report.grade}"
        summary = f"{self._verdict(report).text} {standing}; {counts_of(report)}"
        gate: Status = "failed" if self._exit_code(report) else "passed"
        answer = plain(self._answer(report, ""))
        checks = [Check("audit", gate, f"{summary}. {answer}", manifest, annotate=is_short)]
        for finding in worst_first(report.findings):
            check = finding_check(finding, folder, statuses[finding.severity])
            checks.append(check._replace(annotate=self.verbose or finding.severity != Severity.INFO))
        if self._pedantic:
            checks += [finding_check(found, folder, "notice") for found in report.low_confidence]
        checks += suppressed_checks(report.suppressed, folder)
        runs = [
            f"Runs without asking ({run.event}, {run.path}): {run.command}" for run in report.runs_unasked
        ]
        return Suite(name, checks, [summary, answer, *runs, *coverage_lines(report.coverage)])

    def _exit_code(self, report: AuditReport) -> int:
        return report.exit_code(self._fail_on_warning)

    def _verdict(self, report: AuditReport) -> Badge:
        if report.error:
            return _NOT_AUDITED
        badge = verdict_badge(not self._exit_code(report))
        return Badge(badge.text, "warn") if badge.tone == "good" and excused_criticals(report) else badge


def grade_tone(grade: str | None) -> Tone:
    if grade in ("A", "B"):
        return "good"
    return "bad" if grade == "F" else "warn"


def counts_of(report: AuditReport) -> str:
    return "{} critical, {} warning, {} info, {} suppressed".format(*_tally(report))


def _standing(report: AuditReport) -> list[Figure]:
    tone = grade_tone(report.grade) if report.passed else "bad"
    verdict, grade = verdict_figure(report), Figure("Grade", report.grade, f"{report.score}/100", tone)
    if not excused_criticals(report):
        return [verdict, grade]
    grade = grade._replace(note=f"{grade.note}, not counting what was excused")
    return [figure._replace(tone="warn") if figure.tone == "good" else figure for figure in (verdict, grade)]


def _tally(report: AuditReport) -> tuple[int, int, int, int]:
    return report.critical_count, report.warning_count, report.info_count, len(report.suppressed)


def _count_figures(reports: Sequence[AuditReport]) -> list[Figure]:
    kinds: dict[str, Tone] = {"Critical": "bad", "Warning": "warn", "Info": "plain", "Suppressed": "warn"}
    totals = map(sum, zip(*(_tally(report) for report in reports if not report.error), strict=True))
    return [
        Figure(label, f"{total:,}", tone=tone if total else "plain")
        for (label, tone), total in zip(kinds.items(), totals, strict=False)
    ]
