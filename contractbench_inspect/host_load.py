"""The tasks run on real clocks, so a busy host costs an agent deadlines. Avoid that, or else flag it."""

from __future__ import annotations

import os
import sys
import time
from collections import deque
from dataclasses import dataclass
from statistics import fmean

import anyio

_TICK_SECONDS = 0.25
_PROBE_EVERY_SECONDS = 1.0
# The tightest reference solution misses its deadline once commands take 4 to 5 times as long.
_FAIR_SLOWDOWN = 4.0
_EPISODES_PER_CORE = 3
_FAIR_STALL_SECONDS = 1.0
# Some 30 ms of work. Timing it shows what a count of processes would not: priorities and quotas.
_PROBE = "TIMEFORMAT='%3R %3U %3S'; time for ((i = 0; i < 15000; i++)); do :; done"


def episodes_at_once() -> int:
    if sys.platform == "linux":
        return _EPISODES_PER_CORE * len(os.sched_getaffinity(0))
    return _EPISODES_PER_CORE * (os.cpu_count() or 1)


class _Probe:
    """One for all running episodes, so that measuring the load adds little to it."""

    def __init__(self) -> None:
        self._due = 0.0
        self._readings: deque[tuple[float, float]] = deque(maxlen=2)

    async def run_if_due(self) -> None:
        if time.monotonic() >= self._due:
            self._due = time.monotonic() + _PROBE_EVERY_SECONDS
            slowdown = await _measure_slowdown()
            self._readings.append((time.monotonic(), slowdown))

    def slowdown_since(self, start: float) -> float:
        """Over two readings, so that one hiccup does not count in full."""
        recent = [slowdown for when, slowdown in self._readings if when >= start]
        return round(fmean([1.0, 1.0, *recent][-2:]), 1)


_probe = _Probe()


@dataclass
class HostLoad:
    """The worst that was seen during one episode."""

    slowdown: float = 1.0  # How many times longer a command takes than on an idle host.
    stall_seconds: float = 0.0  # How late this process woke up.

    @property
    def overloaded(self) -> bool:
        return self.slowdown > _FAIR_SLOWDOWN or self.stall_seconds > _FAIR_STALL_SECONDS

    async def watch(self) -> None:
        """Measure until cancelled."""
        start = time.monotonic()
        while True:
            await _probe.run_if_due()
            due = anyio.current_time() + _TICK_SECONDS
            try:
                await anyio.sleep_until(due)
            finally:
                self.slowdown = max(self.slowdown, _probe.slowdown_since(start))
                self.stall_seconds = max(self.stall_seconds, round(anyio.current_time() - due, 2))


async def _measure_slowdown() -> float:
    # In a session of its own, to be scheduled as a sandbox's commands are.
    command = ["bash", "-c", _PROBE]
    result = await anyio.run_process(command, env={"PATH": os.defpath}, start_new_session=True, check=False)
    try:
        wall, user, system = map(float, result.stderr.split())
    except ValueError:  # It was killed. That is no reason to fail an episode.
        return 1.0
    return wall / max(user + system, 0.005)
