"""Copying files into a sandbox and out of it. No link is followed, and nothing inside runs meanwhile."""

from __future__ import annotations

import os
import shutil
import stat
from collections.abc import Iterator
from pathlib import Path

from skill_eval.sandbox.limits import Limits

_DEEPEST = 100
_LONGEST_PATH = 2000


class TooMuch(Exception):
    """The folder is past the limit that the message names."""


def entries(
    folder: Path, limits: Limits, unlock: bool, leave_out: str = ""
) -> Iterator[tuple[Path, os.stat_result]]:
    """All that is below `folder`, relative to it, parents first. `unlock` undoes a `chmod 000`."""
    pending, count = [Path()], 0
    while pending:
        parent = pending.pop()
        if unlock:
            (folder / parent).chmod(0o755)
        for path in sorted((folder / parent).iterdir()):
            if path.name == leave_out:
                continue
            relative, status = parent / path.name, path.lstat()
            count += 1
            if count > limits.files:
                raise TooMuch(f"{limits.files:,} files")
            if len(relative.parts) > _DEEPEST or len(os.fsencode(relative)) > _LONGEST_PATH:
                raise TooMuch(f"{_DEEPEST} folders or {_LONGEST_PATH:,} bytes in a path")
            if stat.S_ISDIR(status.st_mode):
                pending.append(relative)
            elif unlock and stat.S_ISREG(status.st_mode) and not status.st_mode & stat.S_IRUSR:
                path.chmod(status.st_mode | stat.S_IRUSR)
            yield relative, status


def copy(
    source: Path,
    target: Path,
    limits: Limits,
    owner: int | None = None,
    unlock: bool = False,
    leave_out: str = "",
) -> None:
    """Folders, files and links. Pipes, sockets and set-user-id bits stay behind."""
    room = limits.disk
    for relative, status in entries(source, limits, unlock, leave_out):
        path = target / relative
        if stat.S_ISDIR(status.st_mode):
            path.mkdir(exist_ok=True)
        elif stat.S_ISLNK(status.st_mode):
            path.symlink_to((source / relative).readlink())
        elif stat.S_ISREG(status.st_mode):
            room -= status.st_size  # holes and hard links take no room until they are copied
            if room < 0:
                raise TooMuch(limits.of_disk)
            shutil.copyfile(source / relative, path)
            path.chmod(status.st_mode & 0o755 | 0o600)
            os.utime(path, ns=(status.st_atime_ns, status.st_mtime_ns))
        else:
            continue
        if owner is not None:
            os.chown(path, owner, owner, follow_symlinks=False)  # type: ignore[attr-defined, unused-ignore]


def empty(folder: Path) -> None:
    for path in folder.iterdir():
        if path.is_dir() and not path.is_symlink():
            shutil.rmtree(path)
        else:
            path.unlink()
