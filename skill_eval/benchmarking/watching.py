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
from skill_eval.benchmarking.logs import was_cancelled


@dataclass
class Watch:
    on_episode: Callable[[Watch], None] = field(repr=False)
    scored: int = 0
    errors: int = 0
    halt: str | None = None  # why it stopped the run

    def see(self, sample: EvalSample) -> None:
        if sample.error and was_cancelled(sample.error.message):
            return
        self.scored += not sample.error
        self.errors += bool(sample.error)
        self.on_episode(self)
        if sample.error and not self.halt and (reason := _lasting_fault(sample)) and _in_main_thread():
            self.halt = reason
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
    numbers = (signal.SIGTERM, signal.SIGHUP) if _in_main_thread() else ()
    taken = [number for number in numbers if signal.getsignal(number) == signal.SIG_DFL]
    for number in taken:
        signal.signal(number, _interrupt)
    _watches.append(watch)
    try:
        yield
    finally:
        _watches.pop()
        for number in taken:
            signal.signal(number, signal.SIG_DFL)


def _lasting_fault(sample: EvalSample) -> str | None:
    """A bad key, spent credit or an unknown model. Only the model's API is heard, not the task."""
    calls = [event for event in sample.events if isinstance(event, ModelEvent)]
    error = calls[-1].error if calls else None
    return error if error and classify(error) is not Fault.TRANSIENT else None


def _interrupt(*_: object) -> None:
    """Through the event loop's handler of Ctrl-C, which cancels each episode and closes the logs."""
    handler = signal.getsignal(signal.SIGINT)
    (handler if callable(handler) else signal.default_int_handler)(signal.SIGINT, None)


def _in_main_thread() -> bool:
    return threading.current_thread() is threading.main_thread()
