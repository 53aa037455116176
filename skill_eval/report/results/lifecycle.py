"""Which of a skill's files and capabilities changed, and its stored versions."""

from __future__ import annotations

from collections.abc import Sequence

from skill_eval.core import storage
from skill_eval.history.results import LifecycleReport, RegressionReport
from skill_eval.history.versions import VersionEntry
from skill_eval.report.model import (
    Block,
    Check,
    Description,
    Document,
    Folder,
    Json,
    Line,
    Listing,
    Paragraph,
    Section,
    Status,
    Suite,
    Table,
    listed,
    verdict_badge,
)
from skill_eval.report.parts.places import place_of, repository_path
from skill_eval.report.parts.sentences import sentences
from skill_eval.report.results.regression import (
    FORMAT_VERSION,
    Regression,
    capability_blocks,
    capability_checks,
    capability_data,
    change_data,
    change_suite,
)
from skill_eval.schemas import Location

_NEXT_STEPS = "`skill-eval regression` shows what got worse; --save accepts this version."


class Lifecycle(Description[LifecycleReport]):
    json_indent = None  # the replaced tool printed one line

    def data(self) -> Json:
        report = self.result
        document: Json = {"status": report.status, "fingerprint": report.fingerprint}
        if report.status == "changed":
            document = {
                "status": report.status,
                "added": report.added,
                "modified": report.modified,
                "deleted": report.deleted,
                "current_fingerprint": report.fingerprint,
                "baseline_fingerprint": report.baseline_fingerprint,
            }
        return document | {
            "passed": report.passed,
            "skill_name": report.skill_name,
            "skill_path": report.skill_path,
            "baseline": report.baseline,
            "capabilities": capability_data(report.capabilities),
            "regression": change_data(report.regression) if report.regression else None,
            "failures": report.failures,
            "notes": report.notes,
            storage.VERSION_KEY: FORMAT_VERSION,
        }

    def document(self) -> Document:
        report = self.result
        # Scripts look for these words, which the replaced tool printed.
        summary = {
            "initial": f"Initial version recorded for {report.skill_name}.",
            "unchanged": f"No changes detected in {report.skill_name} since {report.baseline}.",
            "changed": f"Changes detected in {report.skill_name} since {report.baseline}.",
        }[report.status]
        rows = [
            (f"{change} ({len(paths):,})", Listing(paths, None)) for change, paths in self._files().items()
        ]
        blocks: list[Block] = [
            *(Paragraph(note, "info") for note in report.notes),
            Table(("Change", "Files"), rows, as_pairs=True),
            *capability_blocks(report.capabilities),
        ]
        answer: Line = summary
        if report.failures:
            answer = f"{summary} {self._failure()} {_NEXT_STEPS}"
        if change := report.regression:
            check = Regression(RegressionReport(report.skill_path, [change])).document()
            title = (
                f"Regression check against {change.baseline} " if change.baseline else "Regression check ",
                check.verdict or "",
            )
            blocks.append(Section(title, check.blocks))
            answer = sentences(answer, check.answer)
        verdict = verdict_badge(report.passed)
        return Document("Lifecycle", report.skill_name, Folder(report.skill_path), verdict, blocks, answer)

    def suites(self) -> Sequence[Suite]:
        report = self.result
        folder = repository_path(report.skill_path)
        summary = {
            "initial": "This is the first check, and its version is stored.",
            "unchanged": f"No file changed since {report.baseline}.",
            "changed": f"Files changed since {report.baseline}.",
        }[report.status]
        if report.failures:
            summary += f" {self._failure()}"
        log = [
            summary,
            *(f"{change}: {listed(paths)}" for change, paths in self._files().items()),
            *report.notes,
        ]
        status: Status = "failed" if report.failures else "passed"
        gate = Check("lifecycle", status, "\n".join(log), place_of(folder, Location("")))
        suites = [Suite(f"lifecycle {folder}", [gate, *capability_checks(report.capabilities, folder)], log)]
        if report.regression:
            suites.append(change_suite(report.regression))
        return suites

    def _files(self) -> dict[str, list[str]]:
        files = {"Added": self.result.added, "Modified": self.result.modified, "Deleted": self.result.deleted}
        return {change: paths for change, paths in files.items() if paths}

    def _failure(self) -> str:
        return f"The check fails: {', '.join(self.result.failures)}."


def versions_document(name: str, entries: Sequence[VersionEntry]) -> Document:
    rows = [
        (entry.timestamp, entry.fingerprint[:12], str(len(entry.file_hashes)), entry.label)
        for entry in entries
    ]
    block: Block = Table(("Stored", "Fingerprint", "Files", "Label"), rows, "<<><")
    if not entries:
        block = Paragraph("No version history. `skill-eval lifecycle --save` stores a version.")
    return Document("Versions", name, "", None, [block])
