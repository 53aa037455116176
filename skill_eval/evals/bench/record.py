"""What happened in a run, as read from its logs or from a stored result. Nothing here is a statistic."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from skill_eval.evals.trial import Trial

DIMENSIONS = ("category", "family", "tier")


@dataclass
class Episode(Trial):
    """A trial whose case is a task, and whose score is 0 or 1."""

    label: str | None = None  # why it failed; None for a pass or an error
    strict: bool | None = None  # passed, with the work in the server's log; None if the task cannot tell
    overloaded: bool = False


@dataclass(frozen=True)
class OfferedSkill:
    name: str
    path: str
    digest: str  # of the files that the agent was offered


@dataclass(frozen=True)
class Condition:
    model: str
    skill: OfferedSkill | None
    episodes: Sequence[Episode]


@dataclass(frozen=True)
class Setup:
    suite: str
    commit: str | None
    solver: str
    sandbox: str
    isolation: str
    protocol: str
    limits: Mapping[str, Any]
    runs: int
    unlike_published: Sequence[str]  # why the paper's figures do not apply; empty if they do


@dataclass(frozen=True)
class Record:
    setup: Setup
    tasks: Mapping[str, Mapping[str, str]]  # each planned task, with its value in each of DIMENSIONS
    conditions: Sequence[Condition]
    logs: Sequence[str]
    timestamp: str

    def about(self, skill: OfferedSkill) -> Record:
        """Without the other skills."""
        return replace(self, conditions=[each for each in self.conditions if each.skill in (None, skill)])

    @property
    def skills(self) -> list[OfferedSkill]:
        return list(dict.fromkeys(each.skill for each in self.conditions if each.skill))


def told_apart(skills: Sequence[OfferedSkill]) -> dict[OfferedSkill, str]:
    """Names to show. Two versions of one skill also get the start of their digests."""
    names = Counter(skill.name for skill in skills)
    return {
        skill: f"{skill.name} ({skill.digest[:7]})" if names[skill.name] > 1 else skill.name
        for skill in skills
    }
