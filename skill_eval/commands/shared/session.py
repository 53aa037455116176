"""What the live commands do alike: stage skills, refuse what is unsafe, and run a study."""

from __future__ import annotations

import math
import os
import shutil
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from skill_eval.agents.registry import (
    built_in,
    describe_access,
    enforces_access,
    gains_from_confining,
    is_blocking,
)
from skill_eval.commands.shared.confine import UNCONFINED
from skill_eval.commands.shared.member import current_member
from skill_eval.commands.shared.messages import remark, show_progress, warn
from skill_eval.commands.shared.publishing import RESUME
from skill_eval.core.paths import absolute
from skill_eval.core.signals import stops_as_interrupts
from skill_eval.errors import SkillEvalError
from skill_eval.evals.budget import budget_cautions, budget_obstacles
from skill_eval.evals.cases import Case
from skill_eval.evals.company import CompanyStager
from skill_eval.evals.control import apply_control, control_spec, needs_control
from skill_eval.evals.engine import Batch, Engine, Progress
from skill_eval.evals.frontmatter import arm_warnings, confounding_fields, pickup_warnings
from skill_eval.evals.missing_tools import missing_tool_warnings
from skill_eval.evals.options import TrialOptions, require_positive
from skill_eval.evals.shared_files import with_shared_files
from skill_eval.evals.spec import TrialSpec
from skill_eval.evals.staging import StagedSkill, refuse_if_critical, stage
from skill_eval.evals.store import DEFAULT_FOLDER, TrialStore
from skill_eval.evals.study import Control, Plan, RunInfo, Study, run_info
from skill_eval.evals.trial import Trial
from skill_eval.report.output import show
from skill_eval.report.parts.numbers import dollars
from skill_eval.report.results.plan import plan_document
from skill_eval.sandbox.confined import require_sandbox
from skill_eval.skill.manifest import MANIFEST


class Session:
    def __init__(self, engine: Engine, scratch: Path, withheld: Sequence[Path]) -> None:
        self.engine = engine
        self._scratch = scratch
        self._withheld = withheld
        self.stager = CompanyStager(self.stage, scratch, withheld)
        self._cleared: set[str] = set()
        self._mentioned_confining = False
        self._can_load = False  # a control call has shown that the model can load a skill

    def stage(self, skill_dir: Path) -> StagedSkill:
        calls = self.engine.calls
        if calls.confinement:
            calls.confinement = calls.confinement.hiding(skill_dir, *self._withheld)
        return with_shared_files(
            stage(skill_dir, self._fresh(), self._withheld), self._fresh(), self._withheld
        )

    def stage_edited(self, skill: StagedSkill, manifest: bytes) -> StagedSkill:
        """The skill with another SKILL.md."""
        draft = Path(shutil.copytree(skill.copy, self._fresh() / skill.copy.name))
        (draft / MANIFEST).write_bytes(manifest)
        edited = stage(draft, self._fresh())
        return replace(skill, copy=edited.copy, digest=edited.digest)

    def _fresh(self) -> Path:
        return Path(tempfile.mkdtemp(dir=self._scratch))

    def print_plan(self, study: Study) -> None:
        workload, study = self.engine.workload(study.specs), self._with_cautions(study)
        obstacles = [str(error) for error in self._obstacles(study, workload.agent_calls)]
        show(plan_document(Plan(study, workload, self.engine.calls.agent, obstacles)))

    def run(
        self, study: Study, may_be_empty: bool = False, is_prepared: bool = False
    ) -> tuple[list[Trial], RunInfo]:
        """A stop before the first trial is an error, unless there are earlier results to report."""
        calls = self.engine.calls
        study = self._with_cautions(study)
        if not is_prepared:
            self._prepare(study)
        with _resumable():
            batch = self.engine.run(study.specs, lambda progress: _show(study.kind, progress))
            batch, control = self._controlled(batch)
        info = run_info(study, batch, calls.agent, calls.halt, self.engine.options, control)
        if info.halt and not batch.trials and not may_be_empty:
            raise SkillEvalError(info.halt.message, RESUME)
        return batch.trials, info

    def prepare(self, study: Study) -> None:
        """For a study that can lead to further trials, even if all of its own are in the store."""
        self._prepare(self._with_cautions(study), further_calls=not self.engine.options.regrade)

    def run_more(self, label: str, specs: Sequence[TrialSpec]) -> Batch:
        """Further trials of a study that was prepared."""
        self.engine.workload(specs)  # refuses a regrade that would need the agent
        with _resumable():
            return self.engine.run(specs, lambda progress: _show(label, progress))

    def _controlled(self, batch: Batch) -> tuple[Batch, Control | None]:
        calls = self.engine.calls
        if len(batch.trials) < batch.planned or not built_in(calls.agent) or not needs_control(batch.trials):
            return batch, None
        if self._can_load:
            return batch, "loaded"
        spent_before = calls.spent
        control = self.engine.run_control(control_spec(self._fresh()), needed=batch.reused < batch.planned)
        if control is None:
            return batch, None
        outcome, trials = apply_control(control, batch.trials)
        self._can_load = outcome == "loaded"
        return replace(batch, trials=trials, spent=batch.spent + calls.spent - spent_before), outcome

    def _with_cautions(self, study: Study) -> Study:
        agent, kind = self.engine.calls.agent, built_in(self.engine.calls.agent)
        cases = [item for item in study.suite.items if isinstance(item, Case)]
        cautions = missing_tool_warnings(cases, agent) if kind else []
        if not (kind and kind.LOADS_PLUGINS) and any(world.plugins for world in study.worlds):
            cautions.append(f"{agent} gets a plugin's skills, but not its hooks or commands")
        options, is_trigger = self.engine.options, study.kind == "trigger"
        cautions += [] if options.regrade else budget_cautions(self.engine.calls, agent, options.model)
        for skill in study.skills:
            cautions += pickup_warnings(skill, agent, options.load == "always" and not is_trigger)
        arms = () if is_trigger else study.skills
        cautions += arm_warnings(arms, agent, options.model) if arms else []
        confounds = confounding_fields(arms, agent, options.model) if arms else ()
        return replace(study, cautions=(*study.cautions, *cautions), confounds=confounds)

    def _prepare(self, study: Study, further_calls: bool = False) -> None:
        """All that can be refused is refused before the first call costs anything."""
        calls = self.engine.calls
        study.suite.require_items()
        workload = self.engine.workload(study.specs)
        agent_calls = workload.agent_calls + further_calls
        for obstacle in self._obstacles(study, agent_calls):
            raise obstacle
        if workload.judge_calls:
            calls.runner(calls.judge_agent)
            for obstacle in budget_obstacles(calls, calls.judge_agent, calls.judge_model):
                raise obstacle
        if agent_calls and not calls.halt:
            runner = calls.runner(calls.agent)
            if study.kind == "trigger" and not enforces_access(runner):
                warn("with a custom runner, only a `Skill` call or a read of NAME/SKILL.md counts as a load")
                if len(study.specs[0].skills) > 1:
                    warn("this runner is told only of the skill under test; its rivals are in .agents/skills")
            remark(describe_access(runner, study.specs[0].access, calls.confinement))
            if gains_from_confining(runner) and not calls.confinement and not self._mentioned_confining:
                self._mentioned_confining = True
                remark(UNCONFINED)
            for skill in study.installed if study.kind != "trigger" else ():
                if skill.shared:
                    remark(f"Installed with {skill.name}, which refers to them: {', '.join(skill.shared)}")
        for warning in study.warnings:
            warn(warning)

    def _obstacles(self, study: Study, agent_calls: int) -> Iterator[SkillEvalError]:
        options = self.engine.options
        for skill in study.installed if agent_calls and not options.allow_critical else ():
            if skill.shared or skill.digest not in self._cleared:
                try:
                    refuse_if_critical(skill)
                    self._cleared.add(skill.digest)
                except SkillEvalError as error:
                    yield error
        if options.confine and (agent_calls or study.scripts):
            try:
                require_sandbox()
            except SkillEvalError as error:
                yield error
        if agent_calls:
            yield from self._unmet_needs(study)
        if study.scripts and not options.may_run_commands:
            yield SkillEvalError(
                f"{study.suite.path} uses check scripts: {', '.join(study.scripts)}.",
                "They run on this machine with your rights. Read them, then pass --allow-check-scripts.\n"
                "With --confine they run in the sandbox.",
            )

    def _unmet_needs(self, study: Study) -> Iterator[SkillEvalError]:
        options, agent = self.engine.options, self.engine.calls.agent
        keys = ", ".join(sorted({f'"{key}"' for world in study.worlds for key in world.needing_trust}))
        if keys and not options.may_run_commands:
            yield SkillEvalError(
                f"{study.suite.path} uses {keys}, to run commands or change the agent's environment.",
                "Read it, then pass --allow-check-scripts. With --confine all of it stays in the sandbox.",
            )
        keys = ", ".join(
            sorted({f'"{key}"' for world in study.worlds for key in world.needing_a_built_in_agent})
        )
        if keys and is_blocking(agent):
            yield SkillEvalError(
                f'{study.suite.path} uses {keys}, which the agent "{agent}" cannot be given.',
                "Choose a built-in agent.",
            )
        yield from budget_obstacles(self.engine.calls, agent, options.model)
        kind = built_in(agent)
        names = ", ".join(sorted({name for world in study.worlds for name in world.replaced_variables}))
        if names and not options.confine and not (kind and kind.HAS_OWN_SANDBOX):
            yield SkillEvalError(
                f'"env" in {study.suite.path} would replace your own {names}, which the agent may rely on.',
                "Pass --confine, or run without that variable.",
            )
        if options.temperature is not None and not (kind and kind.TAKES_TEMPERATURE):
            yield SkillEvalError(
                f'the agent "{agent}" takes no --temperature.', "gemini, opencode and inspect do."
            )


@contextmanager
def open_session(
    skill_dir: Path, agent: str, timeout: float, options: TrialOptions | None, withheld: Sequence[Path | None]
) -> Iterator[Session]:
    """`withheld` are the eval and output files, which are no part of a skill wherever they are kept."""
    options = options or TrialOptions()
    options.validate()
    require_positive("--timeout", timeout)
    store = TrialStore(absolute(options.store or skill_dir / DEFAULT_FOLDER))
    if not options.store and store.folder.is_symlink():
        raise SkillEvalError(f"{store.folder} is a link.", "Delete it, or name a folder with --store.")
    hidden = [Path(os.path.realpath(path)) for path in (*withheld, store.folder) if path]
    with tempfile.TemporaryDirectory(prefix="skill-eval-") as scratch, stops_as_interrupts():
        engine, member = Engine(agent, timeout, options, store, skill_dir.name), current_member()
        engine.calls.spent_before = member.spent if member else 0.0
        try:
            yield Session(engine, Path(scratch).resolve(), hidden)
        finally:
            if member:
                member.spent += engine.calls.spent


@contextmanager
def _resumable() -> Iterator[None]:
    try:
        yield
    except KeyboardInterrupt:
        show_progress("")
        remark(RESUME)
        raise
    show_progress("")


def _show(label: str, progress: Progress) -> None:
    parts = [f"{label}: {progress.done}/{progress.total} trials"]
    if member := current_member():
        parts[0] = f"{member.position} {parts[0]}"
        progress = replace(progress, spent=member.spent + progress.spent)
    if progress.errored:
        parts.append(f"{progress.errored} errored")
    parts.append("cost unknown" if math.isnan(progress.spent) else f"about {dollars(progress.spent)}")
    if progress.seconds_left is not None:
        minutes, seconds = divmod(round(progress.seconds_left), 60)
        parts.append(f"{minutes}:{seconds:02d} left")
    show_progress(", ".join(parts))
