"""The log behind `--debug` and `--debug-log`."""

from __future__ import annotations

import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import TextIO

from skill_eval.core.safe_text import printable

# Not `logging`: importing it would add a tenth to the time of a small audit.
_streams: list[TextIO] = []


def is_on() -> bool:
    return bool(_streams)


def log(message: str, *values: object) -> None:
    for stream in _streams:
        print(time.strftime("%H:%M:%S"), printable(message % values), file=stream, flush=True)


@contextmanager
def logging_to(stderr: bool, path: str | None) -> Iterator[None]:
    with ExitStack() as stack:
        stack.callback(_streams.clear)
        if stderr:
            _streams.append(sys.stderr)
        if path:
            _streams.append(stack.enter_context(Path(path).open("w", encoding="utf-8")))
        yield
