"""Doing jobs on several cores, in order. A worker that dies loses the one job that it held."""

from __future__ import annotations

import multiprocessing
import os
import signal
import threading
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from multiprocessing.connection import Connection, wait
from typing import Any, TypeVar

from skill_eval.core.signals import STOP_SIGNALS

_Result = TypeVar("_Result")
_AHEAD = 64  # results that may wait for a slow job before them, for each worker


class _Worker:
    def __init__(self, work: Callable[..., object]) -> None:
        self.pipe, theirs = multiprocessing.Pipe()
        self.process = multiprocessing.Process(target=_serve, args=(work, theirs), daemon=True)
        self.process.start()
        theirs.close()
        self.job: int | None = None

    def stop(self) -> int | None:
        self.process.kill()
        self.process.join()
        self.pipe.close()
        return self.process.exitcode


def in_order(
    work: Callable[..., _Result],
    jobs: Sequence[tuple[Any, ...]],
    count: int,
    lost: Callable[[int, int | None], _Result],
) -> Iterator[_Result]:
    """`lost` makes the result of a job whose worker died, from its index and the exit code."""
    workers = [_Worker(work) for _ in range(count)]
    waiting = deque(range(len(jobs)))
    results: dict[int, _Result] = {}
    try:
        for due in range(len(jobs)):
            while due not in results:
                for worker in workers:
                    if worker.job is None and waiting and waiting[0] < due + _AHEAD * count:
                        worker.job = waiting.popleft()
                        with suppress(OSError):  # that it died shows when its answer is due
                            worker.pipe.send(jobs[worker.job])
                ready = wait([worker.pipe for worker in workers if worker.job is not None])
                for number, worker in enumerate(workers):
                    if worker.job is not None and worker.pipe in ready:
                        try:
                            results[worker.job] = worker.pipe.recv()
                        except (EOFError, OSError):
                            results[worker.job] = lost(worker.job, worker.stop())
                            workers[number] = _Worker(work)
                        worker.job = None
            yield results.pop(due)
    finally:
        for worker in workers:
            worker.stop()


def _serve(work: Callable[..., object], pipe: Connection) -> None:
    """A worker would otherwise print a traceback on Ctrl-C, and outlive a killed parent."""

    def leave_with_parent() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    for number in STOP_SIGNALS:
        if signal.getsignal(number) is signal.default_int_handler:
            signal.signal(number, signal.SIG_DFL)
    threading.Thread(target=leave_with_parent, daemon=True).start()
    with suppress(EOFError, OSError):
        while True:
            pipe.send(work(*pipe.recv()))
