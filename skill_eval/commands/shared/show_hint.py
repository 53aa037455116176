"""The `show` command that ends a failing report."""

from __future__ import annotations

import os
import shlex
from collections.abc import Iterable
from pathlib import Path

from skill_eval.commands.shared.member import current_member
from skill_eval.core.paths import absolute
from skill_eval.core.safe_text import printable
from skill_eval.evals.options import TrialOptions
from skill_eval.evals.trial import Trial

_LONGEST_ID = 100


def show_command(skill: Path, case_id: str, agent: str, options: TrialOptions | None) -> str:
    """An id that would not survive being printed and pasted is left out."""
    words = ["skill-eval", "show", _typed(skill)]
    if len(case_id) <= _LONGEST_ID and printable(case_id) == case_id and not case_id.startswith("-"):
        words.append(case_id)
    if options and options.store:
        words += ["--store", _typed(absolute(options.store))]
    # A regrade leaves the last run as it was, and that may be another agent's.
    if ((member := current_member()) and member.label) or (options and options.regrade):
        words += ["--agent", agent, *(["--model", options.model] if options and options.model else [])]
    return shlex.join(words)


def show_first_failure(skill: Path, trials: Iterable[Trial], agent: str, options: TrialOptions | None) -> str:
    return next((show_command(skill, trial.case_id, agent, options) for trial in trials), "")


def _typed(path: Path) -> str:
    if not path.is_relative_to(Path.cwd()):
        return str(path)
    relative = os.path.relpath(path)
    return f"./{relative}" if relative.startswith(("-", "~")) else relative
