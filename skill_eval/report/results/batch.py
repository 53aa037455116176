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
    Figures,
    Json,
    Paragraph,
    Section,
    Suite,
    Table,
    verdict_badge,
)
from skill_eval.report.parts.numbers import cell, count
from skill_eval.report.parts.places import repository_path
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


def exit_code_of(entries: Sequence[Entry]) -> int:
    return max(entry.exit_code for entry in entries)


class Batch(Description[Sequence[Entry]]):
    def data(self) -> Json:
        results = [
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
        complete = all(entry.exit_code != 2 for entry in self.result)
        return stored_form(
            {"passed": exit_code_of(self.result) == 0, "complete": complete, "results": results}
        )

    def document(self) -> Document:
        rows, sections = [], []
        for entry in self.result:
            name = cell(repository_path(entry.skill_path), 80)
            if entry.description is None:
                rows.append(
                    (name, entry.runner, "ERROR" if entry.exit_code else "SKIPPED", cell(entry.reason, 200))
                )
                continue
            own = entry.description.document()
            figures = [block.items[0] for block in own.blocks if isinstance(block, Figures)]
            headline = f"{figures[0].label}: {figures[0].text}" if figures else own.conclusion
            rows.append((name, entry.runner, own.verdict.text if own.verdict else "", headline))
            lines = [Paragraph(line) for line in (own.subtitle, own.conclusion) if line]
            title = (f"{name} on {entry.runner} ", own.verdict or "")
            blocks_of_it = [*lines, *map(_unanchored, own.blocks)]
            warns = any(isinstance(block, Paragraph) and block.tone == "warn" for block in own.blocks)
            sections.append(Section(title, blocks_of_it, "open" if entry.exit_code or warns else "closed"))
        code = exit_code_of(self.result)
        skills, agents = ({getattr(entry, key) for entry in self.result} for key in ("skill_path", "runner"))
        title_text = f"{count(len(skills), 'skill')} on {count(len(agents), 'agent')}"
        blocks: list[Block] = [Table(("Skill", "Agent", "Verdict", "Result"), rows), *sections]
        verdicts = [row[2] for row in rows]
        is_judged = code or "PASSED" in verdicts
        badge = verdict_badge(code == 0, code != 2) if is_judged else Badge("NO VERDICT", "info")
        return Document("Batch", title_text, "", badge, blocks, _tally(self.result, verdicts))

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


def _tally(entries: Sequence[Entry], verdicts: Sequence[str]) -> str:
    """What was skipped, or had nothing to pass, is counted apart."""
    others = Counter(
        verdict.lower()
        for entry, verdict in zip(entries, verdicts, strict=True)
        if not entry.exit_code and verdict != "PASSED"
    )
    judged = len(entries) - others.total()
    parts = [f"{verdicts.count('PASSED')} of {judged} passed"] if judged else []
    return "; ".join([*parts, *(f"{times} {verdict}" for verdict, times in others.items())]) + "."


def _unanchored(block: Block) -> Block:
    """Every result has the same anchors, which must be unique on a page."""
    if isinstance(block, Section):
        return block._replace(anchor="", blocks=list(map(_unanchored, block.blocks)))
    return block
