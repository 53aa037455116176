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
        for usage in map(os.statvfs, folders):
            files = usage.f_files - usage.f_ffree
            if not usage.f_bavail:
                return self.of_disk
            if files > self.files:
                return f"{self.files:,} files"
            stored += (usage.f_blocks - usage.f_bfree) * usage.f_frsize + files * _INODE_BYTES
        if printed > self.output:
            return f"{self.output // MIB:,} MiB of output"
        statuses = _of_each_process(proc, "status")
        if _total(_THREADS, statuses) >= self.processes:
            return f"{self.processes:,} processes and threads"
        if stored + 1024 * _total(_RESIDENT, statuses) > self.memory:
            # That counts a page once for each forked process. The exact figure is slow to get, and a
            # process can withhold it.
            exact = _of_each_process(proc, "smaps_rollup")
            if len(exact) < len(statuses) or stored + 1024 * _total(_PROPORTIONAL, exact) > self.memory:
                return f"{self.memory // MIB:,} MiB of memory"
        return ""

    @property
    def of_disk(self) -> str:
        return f"{self.disk // MIB:,} MiB of disk"


def _of_each_process(proc: Path, name: str) -> list[bytes]:
    texts = []
    with suppress(OSError):  # the sandbox has ended
        for entry in proc.iterdir():
            if entry.name.isdigit() and entry.name != "1":
                with suppress(OSError):
                    texts.append((entry / name).read_bytes())
    return texts


def _total(field: re.Pattern[bytes], texts: Iterable[bytes]) -> int:
    return sum(int(number) for text in texts for number in field.findall(text))
