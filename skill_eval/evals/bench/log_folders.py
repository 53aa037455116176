"""Where a run's Inspect logs are kept."""

from __future__ import annotations

import os
from pathlib import Path

from skill_eval.core import storage
from skill_eval.errors import SkillEvalError
from skill_eval.evals.store import TrialStore

DEFAULT_PARENT = Path(".skill-eval/bench")


def earlier(named: Path | None, resume: bool) -> list[Path]:
    """The folders that may hold this run, newest first."""
    if named:
        if named.exists() and not named.is_dir():
            raise SkillEvalError(f"--logs {named} is not a folder.")
        return [named] if named.exists() else []
    return sorted(DEFAULT_PARENT.absolute().glob("[0-9]*/"), reverse=True) if resume else []


def create(named: Path | None, prefix: str = "") -> Path:
    started = storage.timestamp().replace(":", "-")
    folder = named or DEFAULT_PARENT.absolute() / f"{prefix}{started}-{os.urandom(2).hex()}"
    TrialStore(folder).create()  # logs hold transcripts too: private, and kept out of git
    return folder
