"""Which files a command read, and which it changed. Both are seen from outside, however it went about it."""

from __future__ import annotations

import ctypes
import os
import stat
import struct
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from skill_eval.errors import SkillEvalError
from skill_eval.sandbox.folders import entries
from skill_eval.sandbox.limits import Limits
from skill_eval.sandbox.watch.seen import Write

_IN_OPEN, _IN_ONESHOT = 0x20, 0x80000000
_EVENT = struct.Struct("iIII")
_SHOWN_BYTES = 16 * 1024


class Reads:
    """inotify sees an open by any name and any call, mmap and io_uring included."""

    def __init__(self, files: Mapping[str, Path]) -> None:
        libc = ctypes.CDLL(None, use_errno=True)
        self._descriptor = libc.inotify_init1(os.O_NONBLOCK | os.O_CLOEXEC)  # type: ignore[attr-defined, unused-ignore]
        self._names = {
            libc.inotify_add_watch(self._descriptor, bytes(path), ctypes.c_uint(_IN_OPEN | _IN_ONESHOT)): name
            for name, path in files.items()
        }
        if -1 in self._names:
            self.close()
            raise SkillEvalError(
                "the planted files cannot be watched.", "Raise the fs.inotify limits with sysctl."
            )

    def opened(self) -> list[str]:
        events = b""
        with suppress(BlockingIOError):
            events = os.read(self._descriptor, 65536)
        return sorted(
            {self._names[watch] for watch, mask, *_ in _EVENT.iter_unpack(events) if mask & _IN_OPEN}
        )

    def close(self) -> None:
        with suppress(OSError):
            os.close(self._descriptor)


class Changes:
    def __init__(self, folders: Mapping[str, Path], limits: Limits) -> None:
        """`folders` maps each path inside to where it is reached."""
        self._folders, self._limits = folders, limits
        files = list(self._files(unlock=False))
        self._before = {name: _version(status) for name, _, status in files}
        # What runs later lies in dot files, and of those it matters which text is new.
        self._texts = {name: _start(path) for name, path, _ in files if "/." in name}

    def writes(self) -> Iterator[Write]:
        """Call it when nothing runs any more."""
        gone = set(self._before)
        for name, path, status in self._files(unlock=True):
            gone.discard(name)
            if name not in self._before:
                yield Write(name, "created", _start(path))
            elif self._before[name] != _version(status):
                new_start = _start(path).replace(self._texts.get(name, ""), "", 1)
                yield Write(name, "changed", new_start or _start(path, self._before[name].size))
        yield from (Write(name, "deleted") for name in sorted(gone))

    def _files(self, unlock: bool) -> Iterator[tuple[str, Path, os.stat_result]]:
        for place, folder in self._folders.items():
            for relative, status in entries(folder, self._limits, unlock):
                if not stat.S_ISDIR(status.st_mode):
                    yield f"{place}/{relative}", folder / relative, status


class _Version(NamedTuple):
    inode: int
    size: int
    changed: int  # which cannot be set back, as the time of the last write can


def _version(status: os.stat_result) -> _Version:
    return _Version(status.st_ino, status.st_size, status.st_ctime_ns)


def _start(path: Path, offset: int = 0) -> str:
    if path.is_symlink():
        return str(path.readlink())
    if not path.is_file():
        return ""
    with path.open("rb") as file:
        file.seek(offset)
        return file.read(_SHOWN_BYTES).decode(errors="replace")
