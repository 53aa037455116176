"""A CI job that is cancelled sends SIGTERM, and should end as tidily as after Ctrl-C."""

from __future__ import annotations

import signal
from collections.abc import Iterator
from contextlib import contextmanager, suppress

STOP_SIGNALS = [getattr(signal, name) for name in ("SIGTERM", "SIGHUP") if hasattr(signal, name)]


@contextmanager
def stops_as_interrupts() -> Iterator[None]:
    """A signal that is ignored, as under nohup, or that the caller handles, is left alone."""
    taken = []
    with suppress(ValueError):  # only the main thread hears signals
        for number in STOP_SIGNALS:
            if signal.getsignal(number) == signal.SIG_DFL:
                signal.signal(number, signal.default_int_handler)
                taken.append(number)
    try:
        yield
    finally:
        for number in taken:
            signal.signal(number, signal.SIG_DFL)
