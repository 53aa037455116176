"""How much a sandbox may use, and measuring what it does use."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

MIB = 1024 * 1024
_INODE_BYTES = 1024
_RESIDENT = re.compile(rb"^(?:RssAnon|RssShmem|VmSwap):\s*(\d+)", re.M)
_PROPORTIONAL = re.compile(rb"^(?:Pss_Anon|Pss_Shmem|SwapPss):\s*(\d+)", re.M)
_THREADS = re.compile(rb"^Threads:\s*(\d+)", re.M)


@dataclass(frozen=True)
class Limits:
    processes: int = 1024  # threads count too
    memory: int = 4096 * MIB  # of all processes and all folders, which are kept in memory
    disk: int = 1024 * MIB  # for each folder that can be written
    files: int = 200_000  # likewise
    output: int = 256 * MIB

    def exceeded(self, proc: Path, folders: Iterable[Path], printed: int) -> str:
        """The limit that the sandbox has reached, or "". `proc` is its own /proc."""
        stored = 0
        for usage in map(os.statvfs, folders):  # type: ignore[attr-defined, unused-ignore]
            files = usage.f_files - usage.f_ffree
            if not usage.f_bavail:
                return self.of_disk
            if files > self.files:
                return f"{self.files:,} files"
            stored += (usage.f_blocks - usage.f_bfree) * usage.f_frsize + files * _INODE_BYTES
        if printed > self.output:
            return f"{self.output // MIB:,} MiB of output"
        statuses = _statuses(proc)
        if sum(_total(_THREADS, status) for status in statuses.values()) >= self.processes:
            return f"{self.processes:,} processes and threads"
        room = (self.memory - stored) / 1024
        # The first sum counts a page once for each forked process. The exact one is slow to get.
        may_be_over = sum(_total(_RESIDENT, status) for status in statuses.values()) > room
        if may_be_over and sum(map(_own_share, statuses)) > room:
            return f"{self.memory // MIB:,} MiB of memory"
        return ""

    @property
    def of_disk(self) -> str:
        return f"{self.disk // MIB:,} MiB of disk"


def _statuses(proc: Path) -> dict[Path, bytes]:
    statuses = {}
    with suppress(OSError):  # the sandbox has ended
        for process in proc.iterdir():
            if process.name.isdigit() and process.name != "1":
                with suppress(OSError):
                    statuses[process] = (process / "status").read_bytes()
    return statuses


def _own_share(process: Path) -> int:
    """In KiB. A process that withholds it is charged for all its pages, and one that ended for none."""
    with suppress(OSError):
        return _total(_PROPORTIONAL, (process / "smaps_rollup").read_bytes())
    with suppress(OSError):
        return _total(_RESIDENT, (process / "status").read_bytes())
    return 0


def _total(field: re.Pattern[bytes], text: bytes) -> int:
    return sum(map(int, field.findall(text)))
