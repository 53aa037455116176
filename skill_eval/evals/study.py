"""A question asked of trials: which to run, and how the run went."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

from skill_eval.agents.calls import Halt
from skill_eval.core import storage
from skill_eval.evals.cases import Case, Query, Skipped, Suite
from skill_eval.evals.engine import Batch, TrialSpec, Workload
from skill_eval.evals.options import MOST_RUNS, require_between
from skill_eval.evals.staging import StagedSkill
from skill_eval.evals.trial import Outcome, Trial
from skill_eval.skill.fingerprint import file_digest

WITH_SKILL, WITHOUT_SKILL = "with_skill", "without_skill"
SKILL_A, SKILL_B = "skill_a", "skill_b"
TRIGGER = "trigger"


@dataclass(frozen=True)
class Study:
    kind: Literal["functional", "trigger", "compare"]
    skills: tuple[StagedSkill, ...]
    suite: Suite[Case] | Suite[Query]
    runs: int
    specs: list[TrialSpec]

    @property
    def warnings(self) -> list[str]:
        links = [
            f"{skill.name}: {name} is not installed, since it is not a file of the skill itself"
            for skill in self.skills
            for name in skill.left_out
        ]
        return [*self.suite.warnings, *links]

    @property
    def scripts(self) -> list[str]:
        return sorted({name for spec in self.specs for name in spec.case.scripts})


@dataclass(frozen=True)
class Plan:
    """The result of a dry run."""

    study: Study
    workload: Workload
    agent: str
    obstacles: list[str]  # why the real run would be refused


@dataclass(frozen=True)
class RunInfo:
    agent: str
    models: list[str]
    timestamp: str
    planned: int
    reused: int
    not_run: int
    out_of_time: int
    errored: list[Trial]
    spent: float  # estimated dollars of this run alone, judge calls and retries included
    halt: Halt | None
    skipped: list[Skipped]
    drafts: int
    warnings: list[str]
    notes: list[str]
    confined: bool = False
    refused_hosts: Sequence[str] = ()

    @property
    def complete(self) -> bool:
        return not self.errored and not self.not_run


def case_study(
    kind: Literal["functional", "compare"],
    conditions: Mapping[str, tuple[StagedSkill, ...]],
    suite: Suite[Case],
    runs: int,
) -> Study:
    """The conditions of a case run side by side, so that a run cut short leaves pairs."""
    require_between("--runs", runs, 1, MOST_RUNS)
    digests = {
        case.id: {name: file_digest(path) for name, path in case.files.items()} for case in suite.items
    }
    specs = [
        TrialSpec(case, condition, repeat, skills, digests[case.id])
        for repeat in range(runs)
        for case in suite.items
        for condition, skills in conditions.items()
    ]
    return Study(kind, tuple(skill for skills in conditions.values() for skill in skills), suite, runs, specs)


def trigger_study(skills: Sequence[StagedSkill], suite: Suite[Query], runs: int) -> Study:
    """`skills` is the one under test, then its rivals."""
    require_between("--runs", runs, 1, MOST_RUNS)
    specs = [
        TrialSpec(Case(query.text, query.text), TRIGGER, repeat, tuple(skills), {}, query.should_trigger)
        for repeat in range(runs)
        for query in suite.items
    ]
    return Study("trigger", tuple(skills), suite, runs, specs)


def run_info(study: Study, batch: Batch, agent: str, halt: Halt | None) -> RunInfo:
    trials = batch.trials
    return RunInfo(
        agent=agent,
        models=sorted({trial.run.model for trial in trials if trial.run.model}),
        timestamp=storage.timestamp(),
        planned=batch.planned,
        reused=batch.reused,
        not_run=batch.planned - len(trials),
        out_of_time=sum(trial.out_of_time for trial in trials),
        errored=[trial for trial in trials if trial.outcome is Outcome.ERRORED],
        spent=batch.spent,
        halt=halt if len(trials) < batch.planned else None,
        skipped=study.suite.skipped,
        drafts=sum(item.draft for item in study.suite.items),
        warnings=study.warnings,
        notes=sorted({trial.note for trial in trials if trial.note}),
        confined=bool(trials) and all(trial.run.confined for trial in trials),
        refused_hosts=sorted({host for trial in trials for host in trial.run.refused_hosts}),
    )
