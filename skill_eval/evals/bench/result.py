"""The result of `bench`."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

from skill_eval.core.statistics import Estimate
from skill_eval.evals.bench.record import Condition, Episode, Record
from skill_eval.evals.pairing import Contrast

Splits = Mapping[str, Mapping[str, Estimate]]  # by dimension, then by value


@dataclass(frozen=True)
class Standing:
    """One model, with one skill or none. Rates are over the tasks that have a scored episode."""

    condition: Condition
    skill_name: str | None
    planned: int
    scored: int
    passed: int
    errored: Sequence[Episode]
    by_task: Mapping[str, tuple[int, int]]  # passed, scored
    pass_rate: Estimate | None
    strict_rate: Estimate | None
    all_pass: Estimate | None  # of the tasks with every repeat scored, those that passed each time
    splits: Splits
    labels: Mapping[str, int]
    loaded: int  # scored episodes in which the agent loaded the skill
    overloaded: int
    mean_tokens: float | None
    cost: float
    priced_as: str

    @property
    def not_run(self) -> int:
        return self.planned - len(self.condition.episodes)


@dataclass(frozen=True)
class LabelShift:
    """Over the tasks that were scored on both sides."""

    label: str
    without: int
    with_skill: int
    change: Estimate  # in the share of episodes that fail so

    @property
    def effect(self) -> Literal["removed", "fewer", "same", "more", "caused"]:
        """As observed. `change` says how sure that is."""
        if not self.with_skill or not self.without:
            return "caused" if self.with_skill else "removed"
        change = round(self.change.value, 9)
        return "same" if not change else "more" if change > 0 else "fewer"


@dataclass(frozen=True)
class Comparison:
    """One model with a skill, against the same model without."""

    treated: Standing
    baseline: Standing
    contrast: Contrast | None  # None if no task was scored on both sides
    splits: Splits
    label_shifts: Sequence[LabelShift]

    @property
    def complete(self) -> bool:
        return all(side.scored == side.planned for side in (self.treated, self.baseline))

    @property
    def verdict(self) -> Literal["better", "worse", "inconclusive", "incomplete"]:
        if not self.contrast or not self.complete:
            return "incomplete"
        if not self.contrast.lift.excludes(0):
            return "inconclusive"
        return "better" if self.contrast.lift.value > 0 else "worse"

    def reaches(self, points: float) -> bool:
        """The whole interval must, so that luck does not open the gate."""
        return self.complete and self.contrast is not None and self.contrast.lift.low >= points / 100


@dataclass(frozen=True)
class PublishedRate:
    name: str
    pass_rate: float
    models: Sequence[str]  # those of this run that go by that name


@dataclass(frozen=True)
class BenchResult:
    record: Record
    standings: Sequence[Standing]
    comparisons: Sequence[Comparison]
    published: Sequence[PublishedRate]  # empty unless the protocol is the same
    min_lift: float | None = None  # in points
    notes: Sequence[str] = ()

    @property
    def is_oracle(self) -> bool:
        return self.record.setup.solver == "oracle"

    @property
    def complete(self) -> bool:
        return all(each.scored == each.planned for each in self.standings)

    @property
    def passed(self) -> bool:
        if self.is_oracle:
            return all(each.passed == each.planned for each in self.standings)
        return self.complete and not self.short_of_gate

    @property
    def short_of_gate(self) -> list[Comparison]:
        return [
            each for each in self.comparisons if self.min_lift is not None and not each.reaches(self.min_lift)
        ]
