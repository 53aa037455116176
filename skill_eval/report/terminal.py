"""Colour for a terminal; plain text anywhere else."""

from __future__ import annotations

import os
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
        if not self._enabled or not styles:
            return text
        return f"\x1b[{';'.join(str(_CODES[style]) for style in styles)}m{text}\x1b[0m"
