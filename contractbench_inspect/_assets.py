"""Where ContractBench comes from, and where we keep it."""

from __future__ import annotations

import os
from pathlib import Path

CONTRACTBENCH_REPO_URL = "https://github.com/SecurityLab-UCD/ContractBench"
CONTRACTBENCH_ARXIV_ID = "2605.17281"
PINNED_CONTRACTBENCH_REF = "73aa3baf8c73fdc9955cc0d847d18853ea648475"
TASKS_SUBDIR = "harbor/cookbook-export"
WORKDIR = "/app"  # of every task

_PACKAGE = Path(__file__).resolve().parent
PRACTICE_DIR = _PACKAGE / "practice"


def setting(name: str) -> str | None:
    """An environment variable, where blank means unset."""
    return os.environ.get(name, "").strip() or None


def user_path(path: str | Path) -> Path:
    """Resolve a path as its author meant it.

    Inspect changes into this package while it loads the task by file path. The shell's PWD still names
    the folder in which the command was typed.
    """
    base = Path(os.environ.get("PWD", ".")) if Path.cwd() == _PACKAGE else Path()
    return (base / Path(path).expanduser()).resolve()


def cache_root() -> Path:
    return user_path(setting("CONTRACTBENCH_INSPECT_CACHE_DIR") or "~/.cache/contractbench_inspect")


def build_root() -> Path:
    return user_path(setting("CONTRACTBENCH_INSPECT_BUILD_DIR") or cache_root() / "build")
