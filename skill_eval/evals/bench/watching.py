"""Follow a run from inside Inspect: count its episodes, and stop it when none can succeed."""

from __future__ import annotations

import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from inspect_ai.event import ModelEvent
from inspect_ai.hooks import Hooks, SampleEnd, hooks
from inspect_ai.log import EvalSample

from skill_eval.agents.faults import classify
from skill_eval.agents.protocol import Fault
from skill_eval.core.signals import STOP_SIGNALS
from skill_eval.evals.bench.logs import was_cancelled

MOST_REFUSED_IN_A_ROW = 6


@dataclass
class Watch:
    on_episode: Callable[[Watch], None] = field(repr=False)
    scored: int = 0
    errors: int = 0
    halt: str | None = None  # why it stopped the run
    _refused_in_a_row: int = 0

    def see(self, sample: EvalSample) -> None:
        if sample.error and was_cancelled(sample.error.message):
            return
        self.scored += not sample.error
        self.errors += bool(sample.error)
        self.on_episode(self)
        refusal = _api_error(sample) if sample.error else None
        self._refused_in_a_row = self._refused_in_a_row + 1 if refusal else 0
        if not refusal or self.halt or not _in_main_thread():
            return
        if classify(refusal) in (Fault.AUTH, Fault.USAGE_LIMIT, Fault.SETUP):
            self.halt = refusal
        elif self._refused_in_a_row >= MOST_REFUSED_IN_A_ROW:
            self.halt = f"the model's API failed in {self._refused_in_a_row} episodes in a row: {refusal}"
        if self.halt:
            _interrupt()


_watches: list[Watch] = []


@hooks(name="skill_eval_bench", description="Shows the progress of `skill-eval bench`.")
class _Reporter(Hooks):
    def enabled(self) -> bool:
        return bool(_watches)

    async def on_sample_end(self, data: SampleEnd) -> None:
        _watches[-1].see(data.sample)


@contextmanager
def watching(watch: Watch) -> Iterator[None]:
    """A CI job that is cancelled sends SIGTERM, and should leave its logs as tidy as Ctrl-C does."""
    # The event loop takes SIGINT over only from Python's own handler, which a background job lacks.
    # Without that, KeyboardInterrupt is raised in the middle of an episode, and Inspect may never end.
    wanted: dict[signal.Signals, Callable[..., object]] = (
        {signal.SIGINT: signal.default_int_handler} if _in_main_thread() else {}
    )
    for number in STOP_SIGNALS:
        if _in_main_thread() and signal.getsignal(number) in (signal.SIG_DFL, signal.default_int_handler):
            wanted[number] = _interrupt
    earlier = {number: signal.signal(number, handler) for number, handler in wanted.items()}
    _watches.append(watch)
    try:
        yield
    finally:
        _watches.pop()
        for number, handler in earlier.items():
            signal.signal(number, handler)


def _api_error(sample: EvalSample) -> str | None:
    """Only the model's API is heard: a task's own errors speak of keys and limits too."""
    calls = [event for event in sample.events if isinstance(event, ModelEvent)]
    return calls[-1].error if calls else None


def _interrupt(*_: object) -> None:
    """Through the event loop's handler of Ctrl-C, which cancels each episode and closes the logs."""
    signal.raise_signal(signal.SIGINT)


def _in_main_thread() -> bool:
    return threading.current_thread() is threading.main_thread()
