"""A stored trial, in each arm."""

from __future__ import annotations

import sys
from collections.abc import Iterator, Sequence

from skill_eval.core.safe_text import shorten
from skill_eval.evals.recent import ARMS, StoredRun
from skill_eval.evals.trial import Outcome, Trial
from skill_eval.grading.work import SavedFile
from skill_eval.report.model import (
    Block,
    Card,
    Description,
    Document,
    Line,
    Link,
    Paragraph,
    Section,
    SideBySide,
    Source,
    Table,
)
from skill_eval.report.parts.numbers import cell, count
from skill_eval.report.parts.sentences import quoted, sentences
from skill_eval.report.parts.transcripts import MOST_CHARS, transcript

_MOST_FILES = 20
_LARGEST_SHOWN = 1024 * 1024


class Shown(Description[StoredRun]):
    def document(self) -> Document:
        result, first = self.result, self.result.trials[0]
        blocks: list[Block] = []
        if len(result.cases) > 1:
            rows = [(cell(name, 70), _passes(trials)) for name, trials in result.cases.items()]
            blocks.append(Table(("Case", "Passed, in its last run"), rows))
        cards = SideBySide([self._card(trial) for trial in result.trials])
        title = f"{cell(result.case_id, 120)}, run {result.repeat + 1}"
        passes = Paragraph(f"Passed, over all its runs: {_passes(result.cases[result.case_id])}")
        blocks += [Section(title, [passes, Source("Prompt", self._text(first.prompt)), cards], "open")]
        answer = sentences(
            f"This is run {result.repeat + 1} of {quoted(result.case_id)}.", *map(_outcome, result.trials)
        )
        facts = {"agent": first.occasion.agent, "model": first.run.model or first.occasion.model}
        subtitle = ", ".join(f"{name} {value}" for name, value in facts.items() if value)
        return Document("Stored trial", result.skill_name, subtitle, None, blocks, answer)

    def _card(self, trial: Trial) -> Card:
        card = transcript(ARMS[trial.condition], trial, whole=self.verbose, all_evidence=True)
        loaded = Paragraph(f"Skills loaded: {', '.join(trial.run.activated) or 'none'}")
        *work, verdicts = card.blocks
        return card._replace(blocks=[loaded, *work, *self._files(trial), verdicts], anchor=trial.condition)

    def _files(self, trial: Trial) -> Iterator[Block]:
        written = [(name, file) for name, file in trial.files.items() if file.written]
        shown = written if self.verbose else written[:_MOST_FILES]
        yield from (self._file(name, file) for name, file in shown)
        if len(shown) < len(written):
            yield Paragraph(f"It wrote {count(len(written) - len(shown), 'more file')}, which -v shows.")
        if kept := [name for name, file in trial.files.items() if not file.written]:
            yield Paragraph(f"Files left as they were: {self._text(', '.join(kept))}")

    def _file(self, name: str, file: SavedFile) -> Block:
        path = self.result.contents / (file.digest or "")
        if path.is_symlink() or not path.is_file():
            return Paragraph(f"File {name}: its content was not kept")
        size = path.stat().st_size
        if size > _LARGEST_SHOWN or b"\0" in (content := path.read_bytes()):
            return Paragraph(f"File {name}: {size:,} bytes, kept as {path}")
        return Source(f"File {name}", self._text(content.decode(errors="replace").rstrip("\n")))

    def _text(self, text: str) -> str:
        return shorten(text, sys.maxsize if self.verbose else MOST_CHARS)


def _outcome(trial: Trial) -> Line:
    arm = Link(ARMS[trial.condition], trial.condition)
    if trial.outcome is Outcome.ERRORED:
        return arm, f": it errored, so it has no score ({cell(trial.error, 200)})."
    if trial.outcome is Outcome.PASSED:
        return arm, ": it passed."
    if failed := [each for each in trial.assertions if not each.passed]:
        tally = f"{len(failed)} of {count(len(trial.assertions), 'assertion')}"
        return arm, f": it failed {tally} ({cell(failed[0].evidence or failed[0].text, 200)})."
    if trial.out_of_time:
        return arm, ": it ran out of time."
    return arm, f": it failed, having loaded {cell(', '.join(trial.run.activated), 200) or 'no skill'}."


def _passes(trials: Sequence[Trial]) -> str:
    parts = []
    for condition, label in ARMS.items():
        if outcomes := [trial.outcome for trial in trials if trial.condition == condition]:
            errors = outcomes.count(Outcome.ERRORED)
            errored = f" ({errors} errored)" if errors else ""
            parts.append(f"{label} {outcomes.count(Outcome.PASSED)} of {len(outcomes) - errors}{errored}")
    return "; ".join(parts)
