"""The one error that users see without a traceback."""

from __future__ import annotations

import functools
import sys
from collections.abc import Callable
from typing import ParamSpec

from skill_eval.core.safe_text import printable

_Args = ParamSpec("_Args")


class SkillEvalError(Exception):
    """Bad input or a missing tool. `message` says what and where; `hint` says how to mend it."""

    def __init__(self, message: str, hint: str = "", exit_code: int = 2) -> None:
        super().__init__(message)
        self.message = message
        self.hint = hint
        self.exit_code = exit_code

    def __str__(self) -> str:
        return f"{self.message} {self.hint}".strip()


def print_error(error: SkillEvalError) -> None:
    print(f"error: {printable(error.message)}", file=sys.stderr)
    for line in error.hint.splitlines():
        print(f"       {printable(line)}", file=sys.stderr)


def command(function: Callable[_Args, int]) -> Callable[_Args, int]:
    """Turn a command's errors into a message and an exit code, for the CLI and the Python API alike."""

    @functools.wraps(function)
    def run(*args: _Args.args, **kwargs: _Args.kwargs) -> int:
        try:
            return function(*args, **kwargs)
        except SkillEvalError as error:
            print_error(error)
            return error.exit_code
        except BrokenPipeError:
            raise
        except OSError as error:
            where = f"{error.filename}: " if error.filename else ""
            print_error(SkillEvalError(f"{where}{error.strerror or error}."))
            return 2

    return run
