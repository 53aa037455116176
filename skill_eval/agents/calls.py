"""Every call to an agent or a judge: its retries, its cost, and the faults that stop the whole run."""

from __future__ import annotations

import math
import shutil
import tempfile
import threading
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TypeVar

from skill_eval.agents.base import AgentRunner
from skill_eval.agents.prices import price_needed, price_of, rates_for
from skill_eval.agents.protocol import Access, AgentRequest, AgentRun, Ending, Fault, Rates
from skill_eval.agents.registry import default_model, require_confined, require_runner, run_agent
from skill_eval.core import debug
from skill_eval.sandbox.workspace import Confinement

DEFAULT_RETRIES = 2
RETRY_SECONDS = 1.0  # before the first retry; each later wait is three times as long
_LONGEST_WAIT = 60
_FATAL = {
    Fault.AUTH: "the agent could not sign in",
    Fault.USAGE_LIMIT: "the agent's usage limit was reached",
    Fault.SETUP: "the agent could not be started as asked",
}

_Answer = TypeVar("_Answer")


class Halted(Exception):
    """The run is being stopped, so this call has no result."""


class NoAnswer(Exception):
    """A model that was asked a question gave no reply that can be used."""


@dataclass(frozen=True)
class Halt:
    cause: str  # a fault's name, "max_cost" or "errors"
    message: str


class AgentCalls:
    """Shared by all trials of one command, across threads."""

    def __init__(
        self,
        agent: str,
        model: str | None = None,
        *,
        judge_agent: str | None = None,
        judge_model: str | None = None,
        retries: int = DEFAULT_RETRIES,
        max_cost: float | None = None,
        confinement: Confinement | None = None,
        costs: Mapping[str, Rates] | None = None,
    ) -> None:
        self.agent = agent
        self.confinement = confinement
        self.judge_agent = judge_agent or agent
        self.judge_model = judge_model or (model if self.judge_agent == agent else None)
        self.model_identity = model or default_model(agent)
        judge_identity = self.judge_model or default_model(self.judge_agent) or ""
        self.judge_name = f"{self.judge_agent}/{judge_identity}"
        self.cancel = threading.Event()
        self.halt: Halt | None = None
        self.spent = 0.0  # NaN once a call has had no known price
        self.spent_before = 0.0  # by earlier runs that share the budget
        self.costs = costs or {}
        self._model = model
        self._retries = retries
        self.max_cost = max_cost
        self._unpriced = price_needed("an earlier call")
        self._runners: dict[str, AgentRunner] = {}
        self._lock = threading.Lock()

    def runner(self, name: str) -> AgentRunner:
        with self._lock:
            if name not in self._runners:
                runner = require_runner(name)
                if self.confinement:
                    model = self._model if name == self.agent else self.judge_model
                    require_confined(runner, self.confinement, model)
                self._runners[name] = runner
            return self._runners[name]

    def stop(self, cause: str, message: str) -> None:
        """No trial starts after this. Those under way may end."""
        with self._lock:
            self.halt = self.halt or Halt(cause, message)

    def may_start(self) -> bool:
        budget = self.max_cost
        spent = self.spent + self.spent_before
        if budget is not None and math.isnan(spent):
            self.stop("max_cost", self._unpriced)
        elif budget is not None and spent >= budget:
            self.stop("max_cost", f"the estimated cost reached --max-cost ${budget:g}")
        return not self.halt and not self.cancel.is_set()

    def attempts(self) -> Iterator[int]:
        """The number of each attempt, after a pause that grows."""
        yield 1
        for retry in range(self._retries):
            self.cancel.wait(min(RETRY_SECONDS * 3**retry, _LONGEST_WAIT))
            if not self.may_start():
                raise Halted(self.halt.message if self.halt else "interrupted")
            debug.log("retry %d", retry + 1)
            yield retry + 2

    def call(self, name: str, request: AgentRequest) -> AgentRun:
        run = run_agent(self.runner(name), replace(request, confinement=self.confinement))
        self.price(run, name, request.model)
        cost = price_of(run).total_cost
        with self._lock:
            if math.isnan(cost):
                self._unpriced = price_needed(run.model or request.model or name)
            self.spent += cost
        if run.ending is Ending.CANCELLED:
            raise Halted("interrupted")
        if run.ending is Ending.ERRORED and run.fault in _FATAL:
            message = f"{_FATAL[run.fault]}: {run.error}"
            self.stop(run.fault.value, message)
            raise Halted(message)
        return run

    def price(self, run: AgentRun, agent: str, model: str | None) -> None:
        """Give the run its rates from --model-costs."""
        run.rates = rates_for(self.costs, run.model, model, agent) or run.rates

    def ask(self, prompt: str, timeout: float, read: Callable[[str], _Answer], role: str) -> _Answer:
        """Ask the judge's model, with no tools, until `read` takes a reply without raising `NoAnswer`."""
        problem = ""
        for _ in self.attempts():
            with fresh_workspace() as workspace:
                request = AgentRequest(
                    prompt, workspace, (), Access.NONE, self.judge_model, timeout, None, self.cancel
                )
                run = self.call(self.judge_agent, request)
            if run.ending is not Ending.FINISHED:
                problem = f"the {role} failed: {run.error or 'it ran out of time'}"
                continue
            try:
                return read(run.text)
            except NoAnswer as error:
                problem = str(error)
        raise NoAnswer(problem)


@contextmanager
def fresh_workspace() -> Iterator[Path]:
    """Its name is the same under every condition, since the agent sees it."""
    folder = Path(tempfile.mkdtemp(prefix="workspace-")).resolve()
    try:
        yield folder
    finally:
        shutil.rmtree(folder, ignore_errors=True)
