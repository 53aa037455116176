"""The results of one live command on several skills or agents. No figure is pooled across them."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from typing import Any, NamedTuple

from skill_eval.report.model import (
    Badge,
    Block,
    Check,
    Description,
    Document,
    Json,
    Line,
    Link,
    Paragraph,
    Section,
    Suite,
    Table,
    plain,
    verdict_badge,
)
from skill_eval.report.parts.nesting import nested
from skill_eval.report.parts.numbers import cell, count
from skill_eval.report.parts.places import repository_path
from skill_eval.report.parts.sentences import sentences, series
from skill_eval.report.parts.trial_json import stored_form
from skill_eval.schemas import AuditReport


class Entry(NamedTuple):
    skill_path: str
    agent: str
    model: str | None  # set if the batch has several
    exit_code: int = 0
    description: Description[Any] | None = None
    reason: str = ""  # why there is no description

    @property
    def runner(self) -> str:
        return f"{self.agent}, {self.model}" if self.model else self.agent


class _Row(NamedTuple):
    entry: Entry
    own: Document
    anchor: str

    @property
    def name(self) -> Link | str:
        name = cell(repository_path(self.entry.skill_path), 80)
        return Link(name, self.anchor) if self.entry.description else name

    @property
    def verdict(self) -> Badge:
        return self.own.verdict or Badge("", "plain")

    @property
    def is_excused(self) -> bool:
        """Only an excused critical finding gives a pass that tone."""
        return (self.verdict.text, self.verdict.tone) == ("PASSED", "warn")


def exit_code_of(entries: Sequence[Entry]) -> int:
    return max(entry.exit_code for entry in entries)


class Batch(Description[Sequence[Entry]]):
    def data(self) -> Json:
        results: list[dict[str, Any]] = [
            {
                "skill_path": entry.skill_path,
                "agent": entry.agent,
                "model": entry.model,
                "exit_code": entry.exit_code,
                "reason": entry.reason or None,
                "result": entry.description.data() if entry.description else None,
            }
            for entry in self.result
        ]
        # A report that failed exits 1 even if it was cut short.
        complete = all(
            each["exit_code"] != 2 and (each["result"] or {}).get("complete", True) for each in results
        )
        return stored_form(
            {"passed": exit_code_of(self.result) == 0, "complete": complete, "results": results}
        )

    def document(self) -> Document:
        described = [
            _Row(entry, _document_of(entry, f"result-{number}-"), f"result-{number}")
            for number, entry in enumerate(self.result, 1)
        ]
        rows = sorted(described, key=lambda row: (-row.entry.exit_code, not row.is_excused))
        code = exit_code_of(self.result)
        skills, agents = ({getattr(entry, key) for entry in self.result} for key in ("skill_path", "runner"))
        title = f"{count(len(skills), 'skill')} on {count(len(agents), 'agent')}"
        cells = [(row.verdict, row.name, row.entry.runner, row.own.answer) for row in rows]
        blocks: list[Block] = [
            Table(("Verdict", "Skill", "Agent", "Result"), cells),
            *(_section(row) for row in rows if row.entry.description),
        ]
        badge = verdict_badge(code == 0, code != 2)
        if not code and all(row.verdict.text != "PASSED" for row in rows):
            badge = Badge("NO VERDICT", "info")
        elif not code and rows[0].is_excused:
            badge = rows[0].verdict
        return Document("Batch", title, "", badge, blocks, _answer(rows, names_agent=len(agents) > 1))

    def suites(self) -> Sequence[Suite]:
        suites = []
        for entry in self.result:
            if entry.description:
                own = entry.description.suites()
            else:
                check = Check("run", "errored" if entry.exit_code else "skipped", entry.reason)
                own = [Suite(repository_path(entry.skill_path), [check], [entry.reason])]
            suites += [suite._replace(name=f"{suite.name} on {entry.runner}") for suite in own]
        return suites

    def audits(self) -> Sequence[AuditReport]:
        """Each skill's once, since an audit does not depend on the agent."""
        described = [entry.description for entry in self.result if entry.description]
        return list({audit.skill_path: audit for each in described for audit in each.audits()}.values())


def _document_of(entry: Entry, prefix: str) -> Document:
    if entry.description:
        return nested(entry.description.document(), prefix)
    badge = Badge("ERROR", "bad") if entry.exit_code else Badge("SKIPPED", "plain")
    return Document("", "", "", badge, [], cell(entry.reason, 200))


def _section(row: _Row) -> Section:
    own = row.own
    lines = [Paragraph(line) for line in (own.subtitle, own.answer) if line]
    title = (row.verdict, f" {plain(row.name)} on {row.entry.runner}")
    warns = any(isinstance(block, Paragraph) and block.tone == "warn" for block in own.blocks)
    is_open = row.entry.exit_code or row.is_excused or warns
    return Section(title, [*lines, *own.blocks], "open" if is_open else "closed", row.anchor, is_report=True)


def _answer(rows: Sequence[_Row], names_agent: bool) -> Line:
    groups = {
        "Failed": [row for row in rows if row.entry.exit_code == 1],
        "Not finished": [row for row in rows if row.entry.exit_code == 2],
        "Passed only because a critical finding was excused": [row for row in rows if row.is_excused],
    }
    lines: list[Line] = [_tally(rows)]
    for label, group in groups.items():
        if names := [(row.name, f" on {row.entry.runner}" if names_agent else "") for row in group]:
            lines.append((f"{label}: ", *series(names), "."))
    return sentences(*lines)


def _tally(rows: Sequence[_Row]) -> str:
    """What was skipped, or had nothing to pass, is counted apart."""
    others = Counter(row.verdict.text.lower() for row in rows if not row.entry.exit_code)
    passed = others.pop("passed", 0)
    judged = len(rows) - others.total()
    parts = [f"{passed} of {judged} passed"] if judged else []
    return "; ".join([*parts, *(f"{times} {verdict}" for verdict, times in others.items())]) + "."
