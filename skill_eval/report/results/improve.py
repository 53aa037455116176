"""A rewrite, and how it did on the held-out cases."""

from __future__ import annotations

from collections.abc import Sequence

from skill_eval.evals.improve.result import ImproveResult, Outcome
from skill_eval.evals.improve.split import FEWEST_TO_TELL
from skill_eval.report.model import (
    Badge,
    Block,
    Bullets,
    Check,
    Description,
    Document,
    Figures,
    Json,
    Line,
    Link,
    Paragraph,
    Section,
    Source,
    Suite,
    Tone,
    plain,
)
from skill_eval.report.parts.cases import Cases, Sides
from skill_eval.report.parts.numbers import (
    count,
    difference_figure,
    dollars,
    estimate,
    meaning_of,
    percents,
    rate,
    rate_figure,
    usd,
)
from skill_eval.report.parts.sentences import sentences
from skill_eval.report.parts.transcripts import transcripts
from skill_eval.report.parts.trial_json import run_keys, stored_form
from skill_eval.report.parts.trials import describe_run, unfinished, warning_blocks

_SIDES = Sides("Rewritten", "As it was", ("the rewrite is worse", "the rewrite is better"))
_MEANING = (
    "Held-out cases are those that the search never saw. "
    "The gain is the rewrite's pass rate on them minus the original's"
)
_OUTCOMES: dict[Outcome, tuple[str, Tone, str]] = {
    "gain": ("GAIN", "good", "The rewrite does better on cases that the search never saw."),
    "unproven": ("CANNOT TELL", "warn", "It scored higher on the held-out cases, but that could be chance."),
    "too_few": (
        "CANNOT TELL",
        "warn",
        f"There are too few held-out cases to tell: it takes {FEWEST_TO_TELL} that differ.",
    ),
    "no_gain": ("NO GAIN", "info", "There is no gain on the held-out cases."),
    "no_rewrite": ("NO GAIN", "info", "No rewrite did better on the training cases."),
    "incomplete": ("INCOMPLETE", "warn", "Some held-out trials have no score, so no gain is claimed."),
}


class Improvement(Description[ImproveResult]):
    def data(self) -> Json:
        result = self.result
        found = result.contrast if result.outcome != "incomplete" else None
        before, after = map(rate, result.training_rates)
        return stored_form(
            {
                "skill_name": result.skill_name,
                "skill_path": result.skill_path,
                "part": result.part,
                "outcome": result.outcome,
                "verdict": self._conclusion(),
                "complete": result.outcome != "incomplete",
                "training": {"cases": result.split.training, "before": before, "after": after},
                "held_out": {
                    "cases": result.split.held_out,
                    "before": estimate(found.baseline.pass_rate if found else None),
                    "after": estimate(found.treated.pass_rate if found else None),
                    "gain": estimate(found.lift if found else None),
                    "trials": result.info and run_keys(result.info)["trials"],
                },
                "proposed": result.proposed,
                "dropped": result.dropped,
                "diff": result.diff,
                "written": result.written,
                "estimated_spend": usd(result.spent, 4),
            }
        )

    def document(self) -> Document:
        result = self.result
        cases = self._cases()
        blocks: list[Block] = warning_blocks(result.info, cases.anchors) if result.info else []
        blocks.append(cases.worse_section("Worse with the rewrite"))
        blocks.append(
            Section("The rewrite", [Source("", result.diff)] if result.diff else [], anchor="rewrite")
        )
        if (found := result.contrast) and result.outcome != "incomplete":
            figures = [
                difference_figure("Gain on the held-out cases", found.lift),
                rate_figure("Pass rate, rewritten", found.treated.pass_rate),
                rate_figure("Pass rate, as it was", found.baseline.pass_rate),
            ]
            blocks += [
                Figures(figures),
                meaning_of(_MEANING, found.lift),
                *cases.plots("Gain", found, complete=True),
            ]
        if result.cases:
            blocks.append(cases.section("Held-out cases"))
        blocks.append(Section("Dropped before they ran", [Bullets(result.dropped)] if result.dropped else []))
        before, after = percents(*result.training_rates)
        rise = (
            f", and {after} after. The search chose by these, so they are no evidence" if result.diff else ""
        )
        blocks += [
            Paragraph(f"The training cases scored {before} before the search{rise}."),
            Paragraph(
                f"{count(result.proposed, 'rewrite')} proposed. Estimated cost: {dollars(result.spent)}."
            ),
        ]
        blocks.append(transcripts(cases))
        training, held_out = map(len, result.split)
        size = f"its {result.part}; {training} to train on, {held_out} held out"
        word, tone, _ = _OUTCOMES[result.outcome]
        subtitle = describe_run(size, result.info) if result.info else size
        return Document(
            "Improve", result.skill_name, subtitle, Badge(word, tone), blocks, self._answer(cases)
        )

    def suites(self) -> Sequence[Suite]:
        answer = plain(self._answer(self._cases()))
        check = Check("improve", "errored" if self.result.outcome == "incomplete" else "passed", answer)
        return [Suite(f"improve {self.result.skill_name}", [check], [answer])]

    def _cases(self) -> Cases:
        result = self.result
        runs = result.info.planned // (2 * len(result.cases)) if result.info and result.cases else 0
        return Cases(result.cases, runs, _SIDES)

    def _answer(self, cases: Cases) -> Line:
        result, found = self.result, self.result.contrast
        if result.info and result.outcome == "incomplete":
            return sentences(unfinished(result.info), self._what_was_done())
        scores: Line = ""
        if found:
            rewrite = Link("The rewrite", "rewrite") if result.diff else "The rewrite"
            rates = percents(found.treated.means.pass_rate, found.baseline.means.pass_rate)
            scores = rewrite, " scored {} on the held-out cases, and the original {}.".format(*rates)
        worse: Line = ("The rewrite did worse on ", *cases.links(cases.worse), ".") if cases.worse else ""
        return sentences(self._outcome(), scores, worse, self._what_was_done())

    def _conclusion(self) -> str:
        """The JSON's `verdict`."""
        return f"{self._outcome()} {self._what_was_done()}"

    def _outcome(self) -> str:
        result = self.result
        said = _OUTCOMES[result.outcome][2]
        if result.outcome == "no_gain" and result.contrast and result.contrast.lift.cases < FEWEST_TO_TELL:
            said += f" {_OUTCOMES['too_few'][2]}"
        return said

    def _what_was_done(self) -> str:
        result = self.result
        if result.written:
            return "SKILL.md was rewritten."
        flag = "--write" if result.outcome == "gain" else "--write-unproven"
        how = f" To apply this rewrite, run again with --resume {flag}." if result.scored_higher else ""
        return f"SKILL.md was not changed.{how}"
