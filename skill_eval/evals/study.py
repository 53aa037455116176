"""A question asked of trials: which to run, and how the run went."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from skill_eval.agents.calls import Halt
from skill_eval.core import storage
from skill_eval.evals.cases import Case, Query, Skipped, Suite
from skill_eval.evals.company import CompanyStager
from skill_eval.evals.engine import Batch, Workload
from skill_eval.evals.options import MOST_RUNS, TrialOptions, require_between
from skill_eval.evals.reciting import reciting_trials
from skill_eval.evals.spec import TrialSpec
from skill_eval.evals.staging import StagedSkill
from skill_eval.evals.trial import Outcome, Trial
from skill_eval.evals.world import World
from skill_eval.skill.fingerprint import file_digest
from skill_eval.skill.manifest import MANIFEST, read_manifest

WITH_SKILL, WITHOUT_SKILL = "with_skill", "without_skill"
SKILL_A, SKILL_B = "skill_a", "skill_b"
TRIGGER = "trigger"
_PLUGIN_ROOT = "CLAUDE_PLUGIN_ROOT"

Control = Literal["loaded", "not_loaded", "errored"]


@dataclass(frozen=True)
class Study:
    kind: Literal["functional", "trigger", "compare", "improve"]
    skills: tuple[StagedSkill, ...]
    suite: Suite[Case] | Suite[Query]
    runs: int
    specs: list[TrialSpec]
    cautions: tuple[str, ...] = ()  # warnings that depend on the agent
    confounds: tuple[str, ...] = ()  # frontmatter fields that change the model of one arm

    @property
    def installed(self) -> list[StagedSkill]:
        """The skills under test, and all that any case adds."""
        others = {other.copy: other for spec in self.specs for other in spec.installed.others}
        return [*self.skills, *others.values()]

    @property
    def worlds(self) -> list[World]:
        return [item.world for item in self.suite.items]

    @property
    def warnings(self) -> list[str]:
        links = [
            f"{skill.name}: {name} is not installed, since it is not a file of the skill itself"
            for skill in self.installed
            for name in skill.left_out
        ]
        brought = [other.source for other in self.installed[len(self.skills) :]]
        links += [
            f"{skill.name} refers to {name}, which is not installed, since {reason}"
            for skill in (self.skills if self.kind != "trigger" else ())
            for name, reason in skill.not_shared.items()
            if not any(map((skill.source / name).resolve().is_relative_to, brought))
        ]
        if self.kind != "trigger" and not all(world.plugins for world in self.worlds):
            links += [
                f'{skill.name} refers to ${{{_PLUGIN_ROOT}}}, which is set only in a case with "plugins"'
                for skill in self.skills
                if _PLUGIN_ROOT in read_manifest(skill.copy).body
            ]
        return [*self.suite.warnings, *links, *self.cautions]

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
    failed_for_time: int = 0  # of `out_of_time`; the others errored, or had loaded the skill by then
    cut_off: int = 0
    reciting: Sequence[Trial] = ()
    load: str = "auto"
    temperature: float | None = None
    control: Control | None = None  # set if no trial loaded a skill
    confounds: Sequence[str] = ()
    left_out: int = 0  # cases or queries, by --tag and --case

    @property
    def complete(self) -> bool:
        return not self.errored and not self.not_run


def case_study(
    kind: Literal["functional", "compare", "improve"],
    conditions: Mapping[str, tuple[StagedSkill, ...]],
    suite: Suite[Case],
    runs: int,
    stager: CompanyStager,
) -> Study:
    """The conditions of a case run side by side, so that a run cut short leaves pairs."""
    require_between("--runs", runs, 1, MOST_RUNS)
    tested = tuple(skill for skills in conditions.values() for skill in skills)
    sources = [skill.source for skill in tested]
    first = []
    for case in suite.items:
        digests = _digests(case)
        for condition, skills in conditions.items():
            company = stager.for_arm(case.world, skills, sources)
            own = {skill.source for skill in skills}
            off_limits = (suite.path, *(source / MANIFEST for source in sources if source not in own))
            first.append(TrialSpec(case, condition, 0, skills, digests, None, company, off_limits))
    return Study(kind, tested, suite, runs, _repeated(first, runs))


def trigger_study(
    skills: Sequence[StagedSkill], suite: Suite[Query], runs: int, stager: CompanyStager
) -> Study:
    """`skills` is the one under test, then its rivals."""
    require_between("--runs", runs, 1, MOST_RUNS)
    first = []
    for query in suite.items:
        case, company = query.as_case(), stager.for_arm(query.world, skills, [skills[0].source])
        first.append(
            TrialSpec(case, TRIGGER, 0, tuple(skills), _digests(case), query.should_trigger, company)
        )
    return Study("trigger", tuple(skills), suite, runs, _repeated(first, runs))


def trigger_arms(
    conditions: Mapping[str, tuple[StagedSkill, ...]], suite: Suite[Query], runs: int, stager: CompanyStager
) -> Study:
    """The same queries on each of several versions of a skill, side by side."""
    arms = [
        [replace(spec, condition=condition) for spec in trigger_study(skills, suite, runs, stager).specs]
        for condition, skills in conditions.items()
    ]
    specs = [spec for alike in zip(*arms, strict=True) for spec in alike]
    return Study("trigger", tuple(skills[0] for skills in conditions.values()), suite, runs, specs)


def _digests(case: Case) -> dict[str, str]:
    return {name: file_digest(path) for name, path in case.files.items()}


def _repeated(specs: Sequence[TrialSpec], runs: int) -> list[TrialSpec]:
    return [replace(spec, repeat=repeat) for repeat in range(runs) for spec in specs]


def run_info(
    study: Study, batch: Batch, agent: str, halt: Halt | None, options: TrialOptions, control: Control | None
) -> RunInfo:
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
        failed_for_time=sum(trial.out_of_time and trial.score == 0 for trial in trials),
        cut_off=sum(trial.run.cut_off for trial in trials),
        reciting=reciting_trials(study.specs, trials),
        load="auto" if study.kind == "trigger" else options.load,
        temperature=options.temperature,
        control=control,
        confounds=study.confounds,
        left_out=study.suite.left_out,
    )
