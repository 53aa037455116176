"""An audit, with what the probe ran and saw."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from skill_eval.core.safe_text import shorten
from skill_eval.probe.result import ProbeReport, Run
from skill_eval.report.model import (
    Badge,
    Block,
    Card,
    Code,
    Document,
    Line,
    Link,
    Listing,
    Paragraph,
    Section,
    Suite,
)
from skill_eval.report.parts.numbers import count
from skill_eval.report.parts.sentences import sentences
from skill_eval.report.results.audit import Audits
from skill_eval.schemas import AuditReport, Severity

_NO_PROOF = (
    "A quiet probe is no proof. It sees only the code that ran, with these arguments, and code can tell "
    "that it is watched."
)
_NOTHING_TO_RUN = "The probe found nothing to run, so this rests on reading alone."
_KINDS = {
    "hosts": "Hosts",
    "programs": "Programs",
    "sensitive_paths": "Sensitive paths",
    "env_vars": "Sent variables",
}


class Probes(Audits):
    def document(self) -> Document:
        document = super().document()
        probed = [report for report in self.result if isinstance(report, ProbeReport)]
        watched = _watched_in_batch(probed) if probed and len(self.result) > 1 else ""
        return document._replace(
            kind=document.kind.replace("audit", "probe"), answer=sentences(document.answer, watched)
        )

    def _answer(self, report: AuditReport, prefix: str) -> Line:
        answer = super()._answer(report, prefix)
        return sentences(answer, _watched(report, prefix)) if isinstance(report, ProbeReport) else answer

    def _blocks(self, report: AuditReport, prefix: str) -> list[Block]:
        blocks = super()._blocks(report, prefix)
        if not isinstance(report, ProbeReport):
            return blocks
        eventful = [run for run in report.runs if run.outcome != "finished" or list(_observations(run))]
        quiet = [run for run in report.runs if run not in eventful]
        return [
            *blocks,
            Section(
                f"Watched: {_tally(report)}",
                [*map(_card, eventful)] or [Paragraph("Nothing was seen.")],
                anchor=f"{prefix}watched",
            ),
            Section(
                f"Finished with nothing seen ({len(quiet):,})",
                list(map(_card, quiet)),
                "closed",
                size="detail",
            ),
            Section("What reading predicted, and what watching saw", list(_comparison(report))),
            Paragraph(_NO_PROOF, "info"),
        ]

    def _suite(self, report: AuditReport) -> Suite:
        suite = super()._suite(report)
        log = [f"Watched: {_tally(report)}", _NO_PROOF] if isinstance(report, ProbeReport) else []
        return suite._replace(name=suite.name.replace("audit", "probe", 1), log=[*suite.log, *log])


def _watched(report: ProbeReport, prefix: str) -> Line:
    if not report.runs:
        return _NOTHING_TO_RUN
    finished = sum(run.outcome == "finished" for run in report.runs)
    watched = Link(f"{finished:,} of {count(len(report.runs), 'command')}", f"{prefix}watched")
    findings = [*report.findings, *(entry.finding for entry in report.suppressed)]
    seen = [found for found in findings if found.origin == "probe" and found.severity != Severity.INFO]
    if report.verdict_by_reading is not report.verdict:
        outcome = f'; reading alone would have given the verdict "{report.verdict_by_reading.value}"'
    else:
        outcome = "" if seen else " and saw nothing to warn of, which is no proof that it is safe"
    return "The probe watched ", watched, f" run to the end{outcome}."


def _watched_in_batch(reports: Sequence[ProbeReport]) -> str:
    runs = [run for report in reports for run in report.runs]
    if not runs:
        return _NOTHING_TO_RUN
    finished = sum(run.outcome == "finished" for run in runs)
    idle = sum(not report.runs for report in reports)
    rest = f", and found nothing to run in {idle:,} of the {len(reports):,}" if idle else ""
    return f"The probe watched {finished:,} of {count(len(runs), 'command')} run to the end{rest}."


def _tally(report: ProbeReport) -> str:
    finished = sum(run.outcome == "finished" for run in report.runs)
    return (
        f"{finished:,} of {len(report.runs):,} finished, on {report.sandbox}"
        if report.runs
        else "nothing to run"
    )


def _card(run: Run) -> Card:
    place = f"{run.path}:{run.line_number}" if run.line_number else run.path
    title: Line = (
        Badge(run.outcome, "good" if run.outcome == "finished" else "warn"),
        f" {run.kind} ",
        Code(shorten(" ".join(run.command.split()), 200)),
        "" if run.kind == "script" else f" ({place})",
    )
    lines: list[Line] = [*([run.reason] if run.reason else []), *_observations(run)]
    return Card(title, list(map(Paragraph, lines)))


def _observations(run: Run) -> Iterator[Line]:
    kinds = {
        "Sent": list(dict.fromkeys(f"{sent.secret} to {sent.host}" for sent in run.sent)),
        "Read": run.read,
        "Hosts": run.hosts,
        "Ran a download from": run.downloads_run,
        "Outside the workspace": [f"{write.path} ({write.change})" for write in run.writes],
        "Programs": run.programs,
    }
    return ((f"{label}: ", Listing(names)) for label, names in kinds.items() if names)


def _comparison(report: ProbeReport) -> Iterator[Block]:
    yield Paragraph(
        f"Reading alone gives {report.verdict_by_reading.value}; with watching it is {report.verdict.value}."
    )
    for kind, compared in report.compared.items():
        both = [name for name in compared.seen if name not in compared.missed]
        # A variable shows only when it is sent, so one that was not seen may still have been read.
        unseen = [name for name in compared.predicted if name not in compared.seen and kind != "env_vars"]
        for label, names in (
            ("that reading missed", compared.missed),
            ("predicted and seen", both),
            ("predicted, not seen", unseen),
        ):
            if names:
                yield Paragraph((f"{_KINDS[kind]} {label}: ", Listing(names)))
