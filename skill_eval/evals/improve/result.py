"""The result of `improve`."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from statistics import fmean
from typing import Literal

from skill_eval.core.statistics import paired_difference
from skill_eval.evals.improve.rewriting import Part
from skill_eval.evals.improve.split import FEWEST_TO_TELL, Split
from skill_eval.evals.pairing import CasePair, Contrast, contrast
from skill_eval.evals.study import RunInfo

Outcome = Literal["gain", "unproven", "too_few", "no_gain", "no_rewrite", "incomplete"]


@dataclass
class ImproveResult:
    skill_name: str
    skill_path: str
    part: Part
    split: Split
    proposed: int
    dropped: list[str]  # the reasons
    training_rates: tuple[float, float]  # as it was, and of the best rewrite
    diff: str = ""
    cases: list[CasePair] = field(default_factory=list)  # held out; treated is the rewrite
    contrast: Contrast | None = None
    info: RunInfo | None = None  # of the held-out trials
    spent: float = 0.0
    written: bool = False

    @property
    def outcome(self) -> Outcome:
        if self.info is None:
            return "no_rewrite"
        if self.contrast is None or not self.info.complete:
            return "incomplete"
        gain = self.contrast.lift
        if round(gain.value, 9) <= 0:
            return "no_gain"
        if gain.excludes(0):
            return "gain"
        return "too_few" if gain.cases < FEWEST_TO_TELL else "unproven"

    @property
    def scored_higher(self) -> bool:
        return self.outcome in ("gain", "unproven", "too_few")


def contrast_by_task(rows: Sequence[CasePair], tasks: Sequence[set[str]]) -> Contrast | None:
    """Cases that set one task rise and fall together, so they count once in the gain."""
    found = contrast(rows)
    differences = {row.case_id: row.difference for row in rows if row.difference is not None}
    scored = [[differences[name] for name in sorted(task & differences.keys())] for task in tasks]
    return found and replace(found, lift=paired_difference([fmean(each) for each in scored if each]))
