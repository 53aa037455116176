"""The one unit of live work: a case, under a condition, for the nth time."""

from __future__ import annotations

from dataclasses import dataclass, field
from enum import Enum

from skill_eval.agents.protocol import AgentRun, Ending
from skill_eval.eval_schemas import AssertionResult
from skill_eval.grading.work import SavedFile

# Folders of a workspace that are not stored, at any depth.
NOT_KEPT = frozenset({".git", ".venv", "node_modules", "__pycache__"})


class Outcome(str, Enum):
    PASSED = "passed"
    FAILED = "failed"
    ERRORED = "errored"


@dataclass(frozen=True, order=True)
class Occasion:
    """The latest command that ran or reused a trial. `show` finds the last run by it."""

    started: float = 0.0
    skill: str = ""  # the name of its folder
    agent: str = ""
    model: str = ""


@dataclass
class Trial:
    case_id: str
    condition: str
    repeat: int = 0
    run: AgentRun = field(default_factory=AgentRun)
    score: float | None = None  # from 0 to 1; None for an error, which is never a score
    error: str = ""
    assertions: list[AssertionResult] = field(default_factory=list)
    prompt: str = ""
    files: dict[str, SavedFile] = field(default_factory=dict)
    verdicts: dict[str, AssertionResult] = field(default_factory=dict)  # the judge's, for reuse
    attempts: int = 1
    timeout: float = 0.0
    note: str = ""  # shown in every report that rests on this trial
    context: str = ""  # a digest of what shaped it beyond its key: see `TrialSpec.context`
    occasion: Occasion = field(default_factory=Occasion)

    @property
    def outcome(self) -> Outcome:
        if self.score is None:
            return Outcome.ERRORED
        return Outcome.PASSED if self.score == 1 else Outcome.FAILED

    @property
    def out_of_time(self) -> bool:
        return self.run.ending is Ending.OUT_OF_TIME
