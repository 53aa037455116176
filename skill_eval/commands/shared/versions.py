"""The rewrites of a skill that `improve` tries."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from skill_eval.commands.shared.session import Session
from skill_eval.evals.cases import Case, Query, Suite
from skill_eval.evals.improve.rewriting import Original
from skill_eval.evals.staging import StagedSkill
from skill_eval.evals.study import Study, case_study, trigger_arms


class Versions:
    """The skill with each text in place of its own, and the trials of those."""

    def __init__(
        self,
        session: Session,
        skill: StagedSkill,
        original: Original,
        suite: Suite[Case] | Suite[Query],
        runs: int,
    ) -> None:
        self.session, self.skill, self.original, self.suite, self.runs = session, skill, original, suite, runs
        self._staged = {original.current: skill}

    def staged(self, text: str) -> StagedSkill:
        if text not in self._staged:
            self._staged[text] = self.session.stage_edited(self.skill, self.original.bytes_with(text))
        return self._staged[text]

    def study(self, texts: Mapping[str, str], names: Sequence[str] = ()) -> Study:
        """`texts` are by condition. With `names`, only those cases."""
        items = [item for item in self.suite.items if not names or item.id in names]
        arms = {condition: (self.staged(text),) for condition, text in texts.items()}
        if cases := [item for item in items if isinstance(item, Case)]:
            suite = Suite(
                self.suite.path, cases, self.suite.skipped, self.suite.warnings, self.suite.left_out
            )
            return case_study("improve", arms, suite, self.runs, self.session.stager)
        queries = [item for item in items if isinstance(item, Query)]
        asked = Suite(self.suite.path, queries, self.suite.skipped, self.suite.warnings, self.suite.left_out)
        return trigger_arms(arms, asked, self.runs, self.session.stager)
