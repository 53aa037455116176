"""The trial engine: runs, stores, reuses and grades trials for every live command."""

from __future__ import annotations

import time
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from skill_eval.agents.calls import AgentCalls, Halted, fresh_workspace
from skill_eval.agents.prices import read_costs
from skill_eval.agents.protocol import Access, AgentRequest, AgentRun, Ending, Fault
from skill_eval.agents.registry import is_blocking
from skill_eval.core import debug
from skill_eval.core.paths import absolute
from skill_eval.errors import SkillEvalError
from skill_eval.eval_schemas import AssertionResult
from skill_eval.evals.options import TrialOptions
from skill_eval.evals.peeking import peeked_at
from skill_eval.evals.preparing import SetupFailed, join_twins, place_inputs, run_setup
from skill_eval.evals.spec import TrialSpec, digest_of
from skill_eval.evals.store import TrialStore, digests_in
from skill_eval.evals.trial import Occasion, Outcome, Trial
from skill_eval.grading.grader import Grader, pass_rate, unjudged
from skill_eval.grading.judge import ask_judge
from skill_eval.grading.work import GradingError, Work
from skill_eval.sandbox.workspace import confinement_from

ERRORS_IN_A_ROW = 10
_NOT_RETRIED = (Fault.LIMIT, Fault.OVERFLOW, Fault.WORLD)


@dataclass(frozen=True)
class Workload:
    trials: int
    stored: int  # those that will be taken from the store
    agent_calls: int
    judge_calls: int


@dataclass(frozen=True)
class Batch:
    trials: list[Trial]  # in the order planned, less those that a halt kept from running
    planned: int
    reused: int
    spent: float  # estimated dollars, judge calls and retries included

    @staticmethod
    def joined(batches: Sequence[Batch]) -> Batch:
        return Batch(
            [trial for batch in batches for trial in batch.trials],
            sum(batch.planned for batch in batches),
            sum(batch.reused for batch in batches),
            sum(batch.spent for batch in batches),
        )


@dataclass(frozen=True)
class Progress:
    done: int
    total: int
    errored: int
    spent: float
    seconds_left: float | None


class Engine:
    def __init__(
        self, agent: str, timeout: float, options: TrialOptions, store: TrialStore, skill: str = ""
    ) -> None:
        self.calls = AgentCalls(
            agent,
            options.model,
            judge_agent=options.judge_agent,
            judge_model=options.judge_model,
            retries=options.retries,
            max_cost=options.max_cost,
            confinement=confinement_from(options.confine, options.allow_host),
            costs=read_costs(absolute(options.model_costs)) if options.model_costs else None,
        )
        self.options = options
        self.store = store
        self._occasion = Occasion(time.time(), skill, agent, options.model or "")
        self._timeout = timeout
        self._errors_in_a_row = 0

    def workload(self, specs: Sequence[TrialSpec]) -> Workload:
        """What `run` will do, if nothing has to be retried."""
        stored = judge_calls = 0
        for spec in specs:
            trial = self._stored(spec)
            stored += trial is not None
            if trial is None or not (trial.out_of_time or trial.run.ending is Ending.ERRORED):
                verdicts = trial.verdicts if trial else {}
                judge_calls += bool(unjudged(spec.case.assertions, self.calls.judge_name, verdicts))
        if self.options.regrade and stored < len(specs):
            raise SkillEvalError(
                f"{len(specs) - stored} of {len(specs)} trials to regrade are not in {self.store.folder}.",
                "The skill, a case, the agent or the model has changed since then, "
                "or one of --runs, --load, --temperature and --confine.\n"
                "Use --resume to run the missing trials and regrade the others.",
            )
        return Workload(len(specs), stored, len(specs) - stored, judge_calls)

    def run(self, specs: Sequence[TrialSpec], on_progress: Callable[[Progress], None]) -> Batch:
        spent_before = self.calls.spent
        stored = {index: trial for index, spec in enumerate(specs) if (trial := self._stored(spec))}
        if not self.options.regrade:
            self.store.create()
        trials = self._run_all(dict(enumerate(specs)), stored, on_progress)
        # The model behind a default or an alias can change between runs, and only a fresh trial can tell.
        models = {trial.run.model for index, trial in trials.items() if index not in stored} - {None}
        if models:
            stale = {i: specs[i] for i, trial in stored.items() if trial.run.model not in {*models, None}}
            for index in stale:
                del stored[index]
                trials.pop(index, None)
            if stale:
                trials |= self._run_all(stale, {}, on_progress)
        ordered = [trials[index] for index in sorted(trials)]
        return Batch(ordered, len(specs), len(stored.keys() & trials.keys()), self.calls.spent - spent_before)

    def run_control(self, spec: TrialSpec, needed: bool) -> Trial | None:
        """Unless it is `needed`, the call is made only to repeat one that failed. None if there is none."""
        stored = self.store.load(self._key(spec)) if self.options.resume or self.options.regrade else None
        if self.options.regrade or (stored.score == 1 if stored else not needed):
            return stored
        if trial := self._complete(spec, None):
            return trial
        reason = self.calls.halt.message if self.calls.halt else "interrupted"
        trial = Trial(spec.case.id, spec.condition, run=AgentRun(Ending.ERRORED, error=reason), error=reason)
        self.store.save(self._key(spec), trial)  # so that --resume makes the call
        return trial

    def _run_all(
        self,
        specs: Mapping[int, TrialSpec],
        stored: Mapping[int, Trial],
        on_progress: Callable[[Progress], None],
    ) -> dict[int, Trial]:
        trials: dict[int, Trial] = {}
        started, errored, fresh = time.monotonic(), 0, 0
        with ThreadPoolExecutor(self.options.jobs) as pool:
            try:
                on_progress(Progress(0, len(specs), 0, self.calls.spent, None))
                order = sorted(specs, key=lambda index: index not in stored)
                futures = {pool.submit(self._complete, specs[i], stored.get(i)): i for i in order}
                for future in as_completed(futures):
                    if trial := future.result():
                        trials[futures[future]] = trial
                        errored += trial.outcome is Outcome.ERRORED
                        fresh += futures[future] not in stored
                        pace = (time.monotonic() - started) / max(fresh, self.options.jobs)
                        left = pace * (len(specs) - len(trials)) if fresh else None
                        on_progress(Progress(len(trials), len(specs), errored, self.calls.spent, left))
            except BaseException:
                self.calls.cancel.set()
                pool.shutdown(cancel_futures=True)
                raise
        return trials

    def _complete(self, spec: TrialSpec, stored: Trial | None) -> Trial | None:
        needs_call = stored is None or unjudged(spec.case.assertions, self.calls.judge_name, stored.verdicts)
        if needs_call and not self.calls.may_start():
            return None
        try:
            trial = stored or self._execute(spec)
            self.calls.price(trial.run, self.calls.agent, self.options.model)
            before = (trial.score, trial.error, trial.assertions)
            trial.condition = spec.condition
            self._grade(spec, trial)
        except Halted:
            return None
        if not self.options.regrade:
            trial.occasion = self._occasion
        if before != (trial.score, trial.error, trial.assertions):
            self.store.save(self._key(spec), trial)
        elif not self.options.regrade:
            with suppress(OSError):  # only its occasion is new, and a read-only store can still be resumed
                self.store.save(self._key(spec), trial)
        debug.log("trial %s, %s, run %d: %s", spec.case.id, spec.condition, spec.repeat, trial.outcome.value)
        self._errors_in_a_row = self._errors_in_a_row + 1 if trial.outcome is Outcome.ERRORED else 0
        if self._errors_in_a_row >= ERRORS_IN_A_ROW and not self.options.regrade:
            self.calls.stop(
                "errors", f"{ERRORS_IN_A_ROW} trials in a row errored, the last with: {trial.error}"
            )
        return trial

    def _execute(self, spec: TrialSpec) -> Trial:
        case = spec.case
        trial = Trial(case.id, spec.condition, spec.repeat, prompt=case.prompt, timeout=self._time_for(spec))
        trial.context, trial.occasion = spec.context(), self._occasion
        for attempt in self.calls.attempts():
            trial.attempts = attempt
            with fresh_workspace() as workspace:
                try:
                    given = self._prepare(spec, workspace)
                except SetupFailed as failure:
                    if self.calls.cancel.is_set():
                        raise Halted("interrupted") from failure
                    trial.run = AgentRun(Ending.ERRORED, Fault.WORLD, str(failure))
                    trial.run.confined = self.options.confine
                    break
                trial.run = self.calls.call(self.calls.agent, self._request(spec, workspace))
                if trial.run.ending is not Ending.ERRORED:
                    if spec.access is Access.WORK:
                        trial.files = self.store.keep_files(workspace, given)
                        join_twins(case, trial.files)
                    break
                if trial.run.fault in _NOT_RETRIED:
                    break
        # Stored before it is graded, so that a kill during the judge's call does not lose the agent's work.
        self.store.save(self._key(spec), trial)
        return trial

    def _prepare(self, spec: TrialSpec, workspace: Path) -> Mapping[str, str]:
        """Returns the digests of the files that the agent starts with."""
        case, digests = spec.case, spec.input_digests
        if case.world.needing_trust and not self.options.may_run_commands:
            raise SetupFailed("this case needs --allow-check-scripts or --confine")
        place_inputs(case, workspace)
        if not case.world.setup and not case.world.scaffold_script:
            return {**digests, **{path: digests[flat] for path, flat in case.twins.items()}}
        run_setup(case, workspace, self.calls.confinement, self._time_for(spec), self.calls.cancel)
        return digests_in(workspace)

    def _request(self, spec: TrialSpec, workspace: Path) -> AgentRequest:
        def triggered(run: AgentRun) -> bool:
            return spec.skills[0].copy.name in run.activated

        world = spec.case.world
        return AgentRequest(
            spec.case.prompt,
            workspace,
            spec.installed.skills,
            spec.access,
            self.options.model,
            self._time_for(spec),
            triggered if spec.access is Access.READ else None,
            self.calls.cancel,
            turns=world.turns,
            mcp_mocks=world.mcp_mocks,
            env=world.env,
            plugins=spec.installed.plugins,
            shared=spec.shared,
            load=self._loads(spec),
            temperature=self.options.temperature,
        )

    def _loads(self, spec: TrialSpec) -> bool:
        return self.options.load == "always" and spec.access is Access.WORK and bool(spec.skills)

    def _time_for(self, spec: TrialSpec) -> float:
        world = spec.case.world
        return world.timeout or self._timeout * (1 + len(world.turns))

    def _flaw(self, spec: TrialSpec, trial: Trial) -> str:
        """Why this run of the agent can have no score."""
        run = trial.run
        if run.ending is Ending.ERRORED:
            return run.error or "the agent failed"
        if seen := peeked_at(spec, run):
            return f"the agent read {seen}, which this trial must not see. --confine hides it."
        ignored = self._loads(spec) and spec.skills[0].copy.name not in (*run.activated, *run.read_directly)
        if ignored and not is_blocking(self.calls.agent):  # a custom runner may paste the skill in
            return "the agent was told to load the skill, and did not"
        return ""

    def _grade(self, spec: TrialSpec, trial: Trial) -> None:
        trial.score, trial.error, trial.assertions = None, "", []
        if flaw := self._flaw(spec, trial):
            trial.error = flaw
        elif spec.should_trigger is not None:
            triggered = spec.skills[0].copy.name in trial.run.activated
            trial.score = float(triggered == spec.should_trigger and (triggered or not trial.out_of_time))
        elif trial.out_of_time:
            evidence = f"the agent was still at work after {trial.timeout:g} s"
            trial.assertions = [AssertionResult(text, False, evidence) for text in spec.case.assertions]
            trial.score = 0.0
        else:
            grader = Grader(
                lambda question: ask_judge(self.calls, question, self._timeout),
                self.calls.judge_name,
                spec.case.scripts if self.options.may_run_commands else {},
                self._timeout,
                self.calls.cancel,
                self.calls.confinement,
            )
            asked = "\n\nThen the user said: ".join([trial.prompt, *spec.case.world.turns])
            run, skills = trial.run, [skill.name for skill in spec.installed.skills]
            work = Work(run.text, asked, run.tool_calls, trial.files, self.store.contents, run.steps, skills)
            try:
                trial.assertions = grader.grade(work, spec.case.assertions, trial.verdicts)
                trial.score = pass_rate(trial.assertions, spec.case.weights)
            except GradingError as error:
                trial.error = str(error)

    def _stored(self, spec: TrialSpec) -> Trial | None:
        may_reuse = (self.options.resume or self.options.regrade) and not spec.fresh
        trial = self.store.load(self._key(spec)) if may_reuse else None
        if trial is None or (self.options.regrade and not trial.context):
            return trial
        if trial.context != spec.context():
            return None
        if self.options.regrade:
            return trial
        timeout = self._time_for(spec)
        if trial.out_of_time and trial.timeout < timeout:
            return None
        too_slow = not trial.out_of_time and min(trial.timeout, trial.run.elapsed_seconds) > timeout
        return None if too_slow or self._flaw(spec, trial) else trial

    def _key(self, spec: TrialSpec) -> str:
        """All that shapes what the agent does."""
        identity = [self.calls.agent, self.calls.model_identity, *spec.identity()]
        if self.calls.confinement:
            identity.append({"confined": sorted(self.calls.confinement.hosts)})
        if self._loads(spec):
            identity.append({"load": self.options.load})
        if self.options.temperature is not None:
            identity.append({"temperature": float(self.options.temperature)})
        return digest_of(identity)
