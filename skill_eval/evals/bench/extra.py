"""The border with the `bench` extra: say what to install, and word its errors for this command."""

from __future__ import annotations

import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.util import find_spec

from contractbench_inspect.errors import SetupError
from skill_eval.errors import SkillEvalError

_MODULES = ("inspect_ai", "filelock", "psutil", "yaml")
_FLAGS = {"tasks_dir": "--tasks", "max_messages": "--max-messages"}


def require_inspect() -> None:
    if not all(map(find_spec, _MODULES)):
        python = " on Python 3.11 or later" if sys.version_info < (3, 11) else ""
        raise SkillEvalError(
            "bench needs Inspect, which comes with the `bench` extra.",
            f"In skill-eval's folder, run `pip install '.[bench]'`{python}.",
        )


@contextmanager
def setup_errors() -> Iterator[None]:
    try:
        yield
    except SetupError as error:
        message, _, hint = with_our_flags(str(error)).partition("\n")
        raise SkillEvalError(message, hint) from error


def with_our_flags(message: str) -> str:
    """`-T sandbox=docker` is Inspect's spelling of `--sandbox docker`."""
    message = re.sub(r"-T (\w+)(=?)", lambda found: f"--{found[1]}{' ' * len(found[2])}", message)
    return re.sub(rf"^({'|'.join(_FLAGS)})\b", lambda found: _FLAGS[found[1]], message)
