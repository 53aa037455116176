"""Files that outlive a run: written whole or not at all, and read with their format version checked."""

from __future__ import annotations

import json
import os
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from skill_eval.errors import SkillEvalError

VERSION_KEY = "format_version"


def timestamp() -> str:
    return time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime())


def write_text(path: Path, text: str) -> None:
    """Replace `path` in one step, so that a kill leaves either the old file or the new one."""
    if path.parts[:2] == ("/", "dev") and "shm" not in path.parts:  # /dev/stdout is written to, not replaced
        path.write_text(text, encoding="utf-8", errors="backslashreplace")
        return
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}.{os.urandom(6).hex()}.tmp")
    try:
        with draft.open("x", encoding="utf-8", errors="backslashreplace", newline="\n") as file:
            file.write(text)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def write_json(path: Path, document: object) -> None:
    write_text(path, json.dumps(document, indent=2) + "\n")


def read_json(path: Path) -> Any:
    try:
        return json.loads(path.read_bytes())
    except OSError as error:
        raise SkillEvalError(f"{path} cannot be read: {error.strerror}.") from error
    except (ValueError, RecursionError) as error:
        raise SkillEvalError(
            f"{path} is not valid JSON: {error}.", "Mend it or restore it from git; it was left as it is."
        ) from error


def format_version(path: Path, document: dict[str, Any], newest: int) -> int:
    """The document's version, or 0 for a file of the replaced tool, which wrote none."""
    version = document.get(VERSION_KEY, 0)
    if not isinstance(version, int) or not 0 <= version <= newest:
        raise SkillEvalError(
            f"{path} has format version {version!r}; this release reads up to {newest}.",
            "Upgrade skill-eval.",
        )
    return version


@contextmanager
def locked(lock_file: Path) -> Iterator[None]:
    """Wait for sole use of `lock_file`. The system drops the lock when its holder dies."""
    lock_file.parent.mkdir(parents=True, exist_ok=True)
    with lock_file.open("ab") as file:
        if sys.platform == "win32":
            import msvcrt

            msvcrt.locking(file.fileno(), msvcrt.LK_LOCK, 1)
        else:
            import fcntl

            fcntl.flock(file, fcntl.LOCK_EX)
        yield
