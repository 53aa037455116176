"""Paths as a user types them."""

from __future__ import annotations

import os
from pathlib import Path


def absolute(path: str | Path) -> Path:
    """A short-shape runner changes the current folder while it works, so no path may stay relative."""
    return Path(os.path.expanduser(path)).absolute()  # noqa: PTH111 (pathlib raises on an unknown ~user)
