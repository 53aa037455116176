"""Colour and progress for a terminal; plain text anywhere else."""

from __future__ import annotations

import os
import sys
from typing import Literal, TextIO

Style = Literal["bold", "dim", "red", "green", "yellow", "cyan"]
_CODES: dict[Style, int] = {"bold": 1, "dim": 2, "red": 31, "green": 32, "yellow": 33, "cyan": 36}


def is_terminal(stream: TextIO) -> bool:
    return stream.isatty() and os.environ.get("TERM") != "dumb"


class Painter:
    """Colours text that is bound for `stream`; with no stream, leaves it plain."""

    def __init__(self, stream: TextIO | None = None) -> None:
        self._enabled = stream is not None and is_terminal(stream) and not os.environ.get("NO_COLOR")

    def __call__(self, text: str, *styles: Style) -> str:
        if not self._enabled:
            return text
        return f"\x1b[{';'.join(str(_CODES[style]) for style in styles)}m{text}\x1b[0m"


def show_progress(line: str) -> None:
    """Rewrite the status line on standard error. An empty line clears it."""
    if is_terminal(sys.stderr):
        width = os.get_terminal_size(sys.stderr.fileno()).columns or 80
        print(f"\r\x1b[K{line[: width - 1]}", end="", file=sys.stderr, flush=True)
