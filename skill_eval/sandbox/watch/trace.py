"""Reading strace's log for the programs that were started, how they ended, and what was tried and refused."""

from __future__ import annotations

import posixpath
import re
import signal
from dataclasses import dataclass, field
from pathlib import Path
from typing import TextIO

_MOST_BYTES = 128 * 1024 * 1024
_CALL = re.compile(r"(\d+) +(\w+)\((.*)\) += (-1|\?|\d+)")
_EXIT = re.compile(r"(\d+) +\+\+\+ (?:exited with (\d+)|killed by (SIG[A-Z]+))")
_CRASHES = "SIGABRT,SIGBUS,SIGFPE,SIGILL,SIGSEGV"
_STRING = re.compile(r'"((?:\\x[0-9a-f]{2})*)"')
_FOLDER = re.compile(r"<((?:\\x[0-9a-f]{2})*)>")
_MOST = 5000


def tracer(strace: str, log: Path) -> list[str]:
    """Strings are in hex, so that no file name can pose as a line of the log."""
    calls = "trace=execve,execveat,openat,?open,?creat,connect"
    whole_lines = "status=successful,failed"
    options = ["-f", "--seccomp-bpf", "-q", "-xx", "-y", "-s", "256", "-e", f"signal={_CRASHES}"]
    return [strace, *options, "-e", calls, "-e", whole_lines, "-o", str(log)]


@dataclass
class Trace:
    started: dict[tuple[str, ...], None] = field(default_factory=dict)
    ended: dict[tuple[tuple[str, ...], int], None] = field(default_factory=dict)  # with the exit code
    running: dict[str, list[tuple[str, ...]]] = field(default_factory=dict)  # what each process has been
    written: set[str] = field(default_factory=set)
    refused: dict[str, None] = field(default_factory=dict)
    ipv6_hosts: dict[str, None] = field(default_factory=dict)  # the sandbox has no route for these
    is_whole: bool = True


def read_trace(log: TextIO) -> Trace:
    trace = Trace()
    for line in log.readlines(_MOST_BYTES):
        if "O_RDONLY" not in line and (call := _CALL.match(line)):
            _note(trace, call[1], call[2], call[3], failed=call[4] == "-1")
        elif end := _EXIT.match(line):
            exit_code = int(end[2] or 128 + signal.Signals[end[3]])
            for words in trace.running.pop(end[1], [()]):
                trace.ended[words, exit_code] = None
    trace.is_whole = not log.read(1)
    trace.is_whole &= len(trace.started) + len(trace.refused) + len(trace.ipv6_hosts) < _MOST
    return trace


def _note(trace: Trace, process: str, call: str, arguments: str, failed: bool) -> None:
    strings = list(map(_text, _STRING.findall(arguments)))
    if not strings:
        return
    if call.startswith("execve"):
        if not failed:
            words = (strings[0], *strings[2:6])
            trace.started[words] = None
            trace.running.setdefault(process, []).append(words)
    elif call == "connect":
        if (
            "AF_INET6" in arguments
            and strings[0] not in ("::", "::1")
            and not strings[0].startswith("::ffff:")
        ):
            trace.ipv6_hosts[strings[0]] = None
    else:
        folder = _FOLDER.search(arguments)
        path = posixpath.normpath(posixpath.join(_text(folder[1]) if folder else "/", strings[0]))
        if failed:
            trace.refused[path] = None
        else:
            trace.written.add(path)


def _text(escaped: str) -> str:
    return bytes.fromhex(escaped.replace("\\x", "")).decode(errors="replace")
