"""The trial engine: runs, stores, reuses and grades trials for every live command."""

from __future__ import annotations

import hashlib
import json
import shutil
import time
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from dataclasses import dataclass, field
from pathlib import Path

from skill_eval.agents.calls import AgentCalls, Halted, fresh_workspace
from skill_eval.agents.protocol import Access, AgentRequest, AgentRun, Ending, Fault
from skill_eval.core import debug
from skill_eval.errors import SkillEvalError
from skill_eval.eval_schemas import AssertionResult
from skill_eval.evals.cases import Case
from skill_eval.evals.options import TrialOptions
from skill_eval.evals.staging import StagedSkill, is_executable
from skill_eval.evals.store import TrialStore
from skill_eval.evals.trial import Outcome, Trial
from skill_eval.grading.grader import Grader, pass_rate, unjudged
from skill_eval.grading.judge import ask_judge
from skill_eval.grading.work import GradingError, Work
from skill_eval.sandbox.workspace import confinement_from

ERRORS_IN_A_ROW = 10


@dataclass(frozen=True)
class TrialSpec:
    case: Case
    condition: str
    repeat: int
    skills: tuple[StagedSkill, ...]  # the one under test comes first
    input_digests: Mapping[str, str] = field(default_factory=dict)
    should_trigger: bool | None = None  # set for a trigger trial, which has no assertions

    @property
    def access(self) -> Access:
        return Access.WORK if self.should_trigger is None else Access.READ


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


@dataclass(frozen=True)
class Progress:
    done: int
    total: int
    errored: int
    spent: float
    seconds_left: float | None


class Engine:
    def __init__(self, agent: str, timeout: float, options: TrialOptions, store: TrialStore) -> None:
        self.calls = AgentCalls(
            agent,
            options.model,
            judge_agent=options.judge_agent,
            judge_model=options.judge_model,
            retries=options.retries,
            max_cost=options.max_cost,
            confinement=confinement_from(options.confine, options.allow_host),
        )
        self.options = options
        self.store = store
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
                "The skill, a case, the agent, the model, --runs or --confine has changed since then.\n"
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
            before = (trial.score, trial.error, trial.assertions)
            self._grade(spec, trial)
        except Halted:
            return None
        if before != (trial.score, trial.error, trial.assertions):
            self.store.save(self._key(spec), trial)
        debug.log("trial %s, %s, run %d: %s", spec.case.id, spec.condition, spec.repeat, trial.outcome.value)
        self._errors_in_a_row = self._errors_in_a_row + 1 if trial.outcome is Outcome.ERRORED else 0
        if self._errors_in_a_row >= ERRORS_IN_A_ROW and not self.options.regrade:
            self.calls.stop(
                "errors", f"{ERRORS_IN_A_ROW} trials in a row errored, the last with: {trial.error}"
            )
        return trial

    def _execute(self, spec: TrialSpec) -> Trial:
        trial = Trial(
            spec.case.id, spec.condition, spec.repeat, prompt=spec.case.prompt, timeout=self._timeout
        )
        names = {skill.copy.name for skill in spec.skills}

        def taken(run: AgentRun) -> bool:
            return not names.isdisjoint(run.activated)

        for attempt in self.calls.attempts():
            with fresh_workspace() as workspace:
                _place_inputs(spec.case.files, workspace)
                request = AgentRequest(
                    spec.case.prompt,
                    workspace,
                    tuple(skill.copy for skill in spec.skills),
                    spec.access,
                    self.options.model,
                    self._timeout,
                    taken if spec.access is Access.READ else None,
                    self.calls.cancel,
                )
                trial.attempts, trial.run = attempt, self.calls.call(self.calls.agent, request)
                if trial.run.ending is not Ending.ERRORED:
                    if spec.access is Access.WORK:
                        trial.files = self.store.keep_files(workspace, spec.input_digests)
                    break
                if trial.run.fault in (Fault.LIMIT, Fault.OVERFLOW):
                    break
        # Stored before it is graded, so that a kill during the judge's call does not lose the agent's work.
        self.store.save(self._key(spec), trial)
        return trial

    def _grade(self, spec: TrialSpec, trial: Trial) -> None:
        trial.score, trial.error, trial.assertions = None, "", []
        if trial.run.ending is Ending.ERRORED:
            trial.error = trial.run.error or "the agent failed"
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
            work = Work(trial.run.text, trial.prompt, trial.run.tool_calls, trial.files, self.store.contents)
            try:
                trial.assertions = grader.grade(work, spec.case.assertions, trial.verdicts)
                trial.score = pass_rate(trial.assertions)
            except GradingError as error:
                trial.error = str(error)

    def _stored(self, spec: TrialSpec) -> Trial | None:
        trial = self.store.load(self._key(spec)) if self.options.resume or self.options.regrade else None
        if trial is None or self.options.regrade:
            return trial
        if trial.out_of_time:
            return trial if trial.timeout >= self._timeout else None
        too_slow = trial.timeout > self._timeout and trial.run.elapsed_seconds > self._timeout
        return None if too_slow or trial.run.ending is Ending.ERRORED else trial

    def _key(self, spec: TrialSpec) -> str:
        """All that shapes what the agent does. Assertions do not, so they can change under a record."""
        identity = [
            self.calls.agent,
            self.calls.model_identity,
            spec.condition,
            spec.repeat,
            spec.case.id,
            spec.case.prompt,
            sorted(spec.input_digests.items()),
            [skill.digest for skill in spec.skills],
            *sorted(name for name, path in spec.case.files.items() if is_executable(path)),
        ]
        if self.calls.confinement:
            identity.append({"confined": sorted(self.calls.confinement.hosts)})
        return hashlib.sha256(json.dumps(identity).encode()).hexdigest()[:32]


def _place_inputs(files: Mapping[str, Path], workspace: Path) -> None:
    for place, source in files.items():
        target = workspace / place
        target.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(source, target)
        target.chmod(0o755 if is_executable(source) else 0o644)
