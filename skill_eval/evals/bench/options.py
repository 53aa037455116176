"""What to run: the settings of `bench`."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from skill_eval.errors import SkillEvalError
from skill_eval.evals.options import MOST_RETRIES, MOST_RUNS, require_between

DEFAULT_RUNS = 3
_MOST_JOBS = 1000  # a cluster takes more than one machine does


@dataclass(frozen=True, kw_only=True)
class BenchOptions:
    """Each field is the flag of the same name. `skills` and `models` are the repeated flags."""

    skills: Sequence[str | Path] = ()
    models: Sequence[str] = ()
    suite: str = "contractbench"
    tasks: str | Path | None = None
    only: Sequence[str] = ()
    runs: int | None = None
    solver: str = "agent"
    sandbox: str | None = None
    protocol: str = "default"
    isolation: str = "split"
    max_messages: int | None = None
    model_costs: str | Path | None = None
    jobs: int | None = None
    retries: int = 2
    logs: str | Path | None = None
    resume: bool = False
    allow_critical: bool = False

    @property
    def repeats(self) -> int:
        if self.runs is None:
            return 1 if self.solver == "oracle" else DEFAULT_RUNS
        return self.runs

    def validate(self) -> None:
        require_between("--runs", self.repeats, 1, MOST_RUNS)
        require_between("--retries", self.retries, 0, MOST_RETRIES)
        if self.jobs is not None:
            require_between("--jobs", self.jobs, 1, _MOST_JOBS)
        if self.tasks is not None and self.suite != "contractbench":
            raise SkillEvalError("--tasks runs in place of a suite.", "Leave out --suite.")
        if self.solver != "oracle" and not split_commas(self.models):
            raise SkillEvalError(
                "bench needs a model, and its API key or local server.",
                "Pass --model PROVIDER/MODEL, or check the set-up with --solver oracle, which needs neither.",
            )


def split_commas(values: Sequence[str]) -> list[str]:
    """A flag may be repeated, or list its values as Inspect's do."""
    words = (word.strip() for value in values for word in value.split(","))
    return list(dict.fromkeys(filter(None, words)))


def check_min_lift(points: float | None) -> None:
    if points is not None and not (points == 0 or 1 <= abs(points) <= 100):
        raise SkillEvalError(
            f"--min-lift must be 0, or from 1 to 100 percentage points either way, got {points:g}.",
            "For five points, write --min-lift 5, not 0.05.",
        )
