"""How trials are run: the settings that `functional`, `trigger`, `compare` and `report` share."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from skill_eval.errors import SkillEvalError

MOST_JOBS = 64
MOST_RETRIES = 10
MOST_RUNS = 1000
LOAD_MODES = ("auto", "always")


@dataclass(frozen=True, kw_only=True)
class TrialOptions:
    """Each field is the flag of the same name."""

    model: str | None = None
    judge_agent: str | None = None
    judge_model: str | None = None
    jobs: int = 1
    retries: int = 2
    max_cost: float | None = None
    resume: bool = False
    regrade: bool = False
    store: str | Path | None = None
    allow_critical: bool = False
    allow_check_scripts: bool = False
    confine: bool = False
    allow_host: Sequence[str] = ()
    load: str = "auto"
    temperature: float | None = None
    tag: Sequence[str] = ()
    case: Sequence[str] = ()
    model_costs: str | Path | None = None

    @property
    def may_run_commands(self) -> bool:
        """Those of an eval file, which may be a stranger's."""
        return self.allow_check_scripts or self.confine

    def validate(self) -> None:
        require_between("--jobs", self.jobs, 1, MOST_JOBS)
        require_between("--retries", self.retries, 0, MOST_RETRIES)
        if self.max_cost is not None:
            require_positive("--max-cost", self.max_cost)
        if self.load not in LOAD_MODES:
            raise SkillEvalError(f'--load must be "auto" or "always", got "{self.load}".')
        if self.temperature is not None and not 0 <= self.temperature <= 2:
            raise SkillEvalError(f"--temperature must be from 0 to 2, got {self.temperature:g}.")
        if self.resume and self.regrade:
            raise SkillEvalError(
                "--resume and --regrade cannot be used together.",
                "--resume applies changed assertions too, and runs the trials that are missing.",
            )


def require_between(flag: str, value: int, least: int, most: int) -> None:
    if not least <= value <= most:
        raise SkillEvalError(f"{flag} must be from {least} to {most}, got {value}.")


def require_positive(flag: str, value: float) -> None:
    if not 0 < value < math.inf:
        raise SkillEvalError(f"{flag} must be a number above 0, got {value:g}.")
