"""The tasks run on real clocks, so a busy host costs an agent deadlines. Avoid that, or else flag it."""

from __future__ import annotations

import os
import sys
from collections import deque
from dataclasses import dataclass
from pathlib import Path

import anyio

_EPISODES_PER_CORE = 4
_SAMPLE_SECONDS = 0.5
# The shortest deadline in ContractBench is 2 s: we look at the worst stretch of that length.
_WINDOW_SAMPLES = 4
_FAIR_RUNNABLE_PER_CORE = 6.0
_FAIR_STALL_SECONDS = 1.0


def episodes_at_once() -> int:
    cores = len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count()
    return _EPISODES_PER_CORE * (cores or 1)


@dataclass
class HostLoad:
    """The worst that was seen during one episode."""

    runnable_per_core: float = 0.0
    stall_seconds: float = 0.0  # How late this process woke up. Shows throttling and suspension too.

    @property
    def overloaded(self) -> bool:
        return self.runnable_per_core > _FAIR_RUNNABLE_PER_CORE or self.stall_seconds > _FAIR_STALL_SECONDS

    async def watch(self) -> None:
        """Measure until cancelled."""
        window: deque[float] = deque(maxlen=_WINDOW_SAMPLES)
        while True:
            window.append(_runnable_processes() / (os.cpu_count() or 1))
            self.runnable_per_core = max(self.runnable_per_core, round(sum(window) / _WINDOW_SAMPLES, 2))
            due = anyio.current_time() + _SAMPLE_SECONDS
            try:
                await anyio.sleep_until(due)
            finally:
                self.stall_seconds = max(self.stall_seconds, round(anyio.current_time() - due, 2))


def _runnable_processes() -> float:
    if sys.platform == "linux":  # The count at this moment: a load average lags by a minute.
        return float(Path("/proc/loadavg").read_text().split()[3].partition("/")[0])
    return os.getloadavg()[0]
