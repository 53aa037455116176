"""What a command says beside its result: remarks, warnings, errors and progress."""

from __future__ import annotations

import errno
import functools
import os
import sys
from collections.abc import Callable
from contextlib import suppress
from typing import ParamSpec

from skill_eval.core.safe_text import printable
from skill_eval.errors import SkillEvalError
from skill_eval.report.terminal import is_terminal

_Args = ParamSpec("_Args")
_WHERE_IS_FULL = " Make room where standard output or a log goes, and in the temporary folder (TMPDIR)."


def say(line: str) -> None:
    print(printable(line))


def remark(line: str) -> None:
    with suppress(OSError):  # there is nowhere left to say so, and the result and its exit code still hold
        print(printable(line), file=sys.stderr)


def warn(message: str) -> None:
    remark(f"warning: {message}")


def print_error(error: SkillEvalError) -> None:
    from skill_eval.commands.shared.member import current_member  # not at start-up, which `audit` pays for

    if member := current_member():
        from skill_eval.evals.cases import NothingChosen

        member.error = error
        if isinstance(error, NothingChosen):  # the batch lists it as skipped
            return
    remark(f"error: {error.message}")
    for line in error.hint.splitlines():
        remark(f"       {line}")


def show_progress(line: str) -> None:
    """Rewrite the status line on standard error. An empty line clears it."""
    if is_terminal(sys.stderr):
        width = os.get_terminal_size(sys.stderr.fileno()).columns or 80
        print(f"\r\x1b[K{line[: width - 1]}", end="", file=sys.stderr, flush=True)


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
            advice = _WHERE_IS_FULL if error.errno == errno.ENOSPC and not where else ""
            print_error(SkillEvalError(f"{where}{error.strerror or error}.{advice}"))
            return 2
        except UnicodeEncodeError as error:
            if error.encoding == "utf-8":
                raise
            letters = error.object[error.start : error.end]
            problem = f"this system's locale ({error.encoding}) cannot write {letters!r} in a name."
            print_error(SkillEvalError(problem, "Set PYTHONUTF8=1, or use a UTF-8 locale."))
            return 2

    return run
