"""Files that outlive a run: written whole or not at all, and read with their format version checked."""

from __future__ import annotations

import json
import os
import stat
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
    """Replace `path` in one step, so that a kill leaves either the old file or the new one.

    A link is replaced and not followed, since a stranger's skill may hold one where a result is stored.
    """
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}.{os.urandom(6).hex()}.tmp")
    try:
        with draft.open("x", encoding="utf-8", errors="backslashreplace", newline="\n") as file:
            if path.is_file() and not path.is_symlink():
                draft.chmod(path.stat().st_mode & 0o777)
            file.write(text)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from error
    finally:
        draft.unlink(missing_ok=True)


def write_named(path: Path, text: str) -> None:
    """Write where the user said, as a shell would: through a link, and into a pipe or a device."""
    is_a_stream = path.as_posix().startswith(("/dev/std", "/dev/fd/", "/proc/"))
    if not is_a_stream and _can_be_replaced(path):
        write_text(Path(os.path.realpath(path)) if path.is_symlink() else path, text)
        return
    mode = "a" if is_a_stream else "w"
    try:
        with path.open(mode, encoding="utf-8", errors="backslashreplace", newline="\n") as stream:
            stream.write(text)
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from error


def _can_be_replaced(path: Path) -> bool:
    """Whether a new file can take its place, and differ in nothing but its text."""
    try:
        found = path.stat()
    except FileNotFoundError:
        return True
    folder = Path(os.path.realpath(path)).parent
    if sys.platform != "win32" and (found.st_uid, found.st_gid) != (os.geteuid(), os.getegid()):
        return False
    return (
        stat.S_ISREG(found.st_mode)
        and found.st_nlink == 1
        and found.st_dev == folder.stat().st_dev  # else it is mounted there, as in a container
        and os.access(path, os.W_OK)
        and os.access(folder, os.W_OK)
    )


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
