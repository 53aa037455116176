"""The result of the gate."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Literal

from skill_eval.evals.comparison import CompareResult
from skill_eval.evals.gate.changes import SuiteChange
from skill_eval.evals.gate.suspects import Suspect
from skill_eval.evals.study import RunInfo

# "untested" has changed, and has no case or query that bears on the change.
Status = Literal["compared", "unchanged", "new", "untested"]


@dataclass
class GateResult:
    skill_name: str
    skill_path: str
    baseline: str  # a git revision, or the other skill's folder
    gated: bool  # --fail-if-worse
    status: Status = "compared"
    cases: CompareResult | None = None  # of the first runs: A is before, and B is after
    queries: CompareResult | None = None
    suspects: list[Suspect] = field(default_factory=list)
    reruns: RunInfo | None = None
    suite_changes: list[SuiteChange] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    not_gated: list[str] = field(default_factory=list)  # changed files that the two sides do not differ in
    earlier_path: str = ""  # as git names it: REF:PATH
    needs_evals: bool = True  # whether "untested" is an error

    @property
    def infos(self) -> list[RunInfo]:
        first = [part.info for part in (self.cases, self.queries) if part]
        return [*first, self.reruns] if self.reruns else first

    @property
    def confirmed(self) -> list[Suspect]:
        return [suspect for suspect in self.suspects if suspect.finding == "confirmed"]

    @property
    def complete(self) -> bool:
        lacks_evals = self.status == "untested" and self.needs_evals
        return not lacks_evals and all(info.complete for info in self.infos)

    @property
    def exit_code(self) -> int:
        return int(bool(self.confirmed)) if self.complete else 2
