"""Which of two skills is better: the result of `compare`."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from skill_eval.agents.prices import price_of
from skill_eval.core.statistics import paired_ratio
from skill_eval.evals.pairing import CasePair, Contrast, contrast, pair_cases
from skill_eval.evals.study import SKILL_A, SKILL_B, RunInfo, Study
from skill_eval.evals.trial import Trial

TOKEN_MARGIN = 1.05
# Tokens are a second chance to name a winner, so they must be surer, to add few wrong ones.
TOKEN_CONFIDENCE = 0.99


@dataclass(frozen=True)
class Decision:
    side: Literal["a", "b"]
    by: Literal["quality", "tokens"]


@dataclass(frozen=True)
class CompareResult:
    names: tuple[str, str]
    paths: tuple[str, str]
    labels: tuple[str, str]  # the names, or the paths where the names are the same
    runs: int
    cases: list[CasePair]  # treated is A, baseline is B
    contrast: Contrast | None
    decision: Decision | None
    winner: str | None  # a label, "tie", or None if the run is incomplete
    leader: str | None  # the one with the higher pass rate here, which may be chance
    verdict: str
    total_cost: float
    info: RunInfo

    @property
    def token_efficiency_ratio(self) -> float | None:
        """B's tokens over A's, or 0 if A used none."""
        if self.contrast is None:
            return None
        a, b = self.contrast.treated.means.total_tokens, self.contrast.baseline.means.total_tokens
        return b / a if a else 0.0


def decide(found: Contrast) -> Decision | None:
    """Quality first. Then tokens per pass, but never for the skill that scored lower."""
    if found.lift.excludes(0):
        return Decision("a" if found.lift.value > 0 else "b", "quality")
    ratio = paired_ratio(found.token_pairs, TOKEN_CONFIDENCE)
    a, b = found.treated.means, found.baseline.means
    if ratio is None or not (a.tokens_per_pass or b.tokens_per_pass):
        return None
    if ratio.high * TOKEN_MARGIN < 1 and a.pass_rate >= b.pass_rate and a.total_tokens < b.total_tokens:
        return Decision("a", "tokens")
    if ratio.low > TOKEN_MARGIN and b.pass_rate >= a.pass_rate and b.total_tokens < a.total_tokens:
        return Decision("b", "tokens")
    return None


def measure_comparison(study: Study, trials: Sequence[Trial], info: RunInfo) -> CompareResult:
    a, b = study.skills
    names, paths = (a.name, b.name), (str(a.source), str(b.source))
    labels = next((pair for pair in (names, paths) if pair[0] != pair[1] and "tie" not in pair), ("A", "B"))
    cases = pair_cases(trials, SKILL_A, SKILL_B, (spec.case.id for spec in study.specs))
    found = contrast(cases)
    decision = winner = leader = None
    verdict = "No winner is named, since the run is incomplete."
    if info.complete and info.confounds:
        verdict = f"No winner is named, since the two differ in {' and '.join(info.confounds)} too."
    elif found and info.complete:
        decision = decide(found)
        gap = found.change.pass_rate
        leader = labels[gap < 0] if gap else None
        winner = labels[decision.side == "b"] if decision else "tie"
        verdict = _verdict(decision, winner, leader)
    total_cost = sum(price_of(trial.run).total_cost for trial in trials)
    return CompareResult(
        names, paths, labels, study.runs, cases, found, decision, winner, leader, verdict, total_cost, info
    )


def _verdict(decision: Decision | None, winner: str, leader: str | None) -> str:
    if decision is None:
        lead = f" {leader} scored higher, but that could be chance: add cases." if leader else ""
        return f"The data cannot tell them apart.{lead}"
    if decision.by == "quality":
        return f"{winner} wins on quality."
    return f"{winner} wins on tokens per pass. It scored no lower; the data cannot tell their quality apart."
