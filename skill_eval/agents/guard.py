"""Runs one command and lets none of its processes outlive it, or outlive skill-eval.

Usage: python guard.py SCRATCH INPUT_FILE GRACE_SECONDS COMMAND...

skill-eval holds the other end of this program's standard input. That pipe closes however skill-eval
ends, `kill -9` included, and this program then kills everything below it and removes SCRATCH.
It runs as a script, so it imports nothing from the package.
"""

from __future__ import annotations

import os
import shutil
import signal
import subprocess
import sys
import threading
import time
from contextlib import suppress
from pathlib import Path

_PR_SET_CHILD_SUBREAPER = 36
_CANNOT_START = 127


def main(scratch: str, input_file: str, grace: str, *command: str) -> int:
    if sys.platform == "linux":
        import ctypes

        # Orphans become our children, so a process cannot leave by forking twice or by `setsid`.
        ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    over = threading.Event()
    for number in (signal.SIGTERM, signal.SIGINT):
        signal.signal(number, lambda *_: over.set())
    try:
        with Path(input_file).open("rb") as stdin:
            child = subprocess.Popen(command, stdin=stdin, start_new_session=True)
    except OSError as error:
        print(f"cannot start {command[0]}: {error.strerror}", file=sys.stderr)
        return _CANNOT_START

    def wait_for_parent() -> None:
        os.read(0, 1)
        over.set()

    def wait_for_child() -> None:
        child.wait()
        over.set()

    threading.Thread(target=wait_for_parent, daemon=True).start()
    waiter = threading.Thread(target=wait_for_child, daemon=True)
    waiter.start()
    over.wait()
    if float(grace) and sys.platform != "win32":
        child.send_signal(signal.SIGINT)
        waiter.join(float(grace))
    _kill_all(child.pid)
    waiter.join()
    _reap_orphans()
    shutil.rmtree(scratch, ignore_errors=True)
    return child.returncode if child.returncode >= 0 else 128 - child.returncode


def _kill_all(child: int) -> None:
    if sys.platform == "win32":
        subprocess.run(["taskkill", "/F", "/T", "/PID", str(child)], capture_output=True, check=False)
        return
    deadline = time.monotonic() + 5  # a process stuck in the kernel cannot be killed
    while time.monotonic() < deadline:
        doomed = _descendants()
        with suppress(OSError):
            os.killpg(child, signal.SIGKILL)
        if not doomed:
            return
        for pid in doomed:
            with suppress(OSError):
                os.kill(pid, signal.SIGKILL)
        time.sleep(0.01)


def _reap_orphans() -> None:
    if sys.platform == "linux":
        with suppress(ChildProcessError):
            while os.waitpid(-1, os.WNOHANG)[0]:
                pass


def _descendants() -> list[int]:
    children: dict[int, list[int]] = {}
    for pid, state, parent in _processes():
        if not state.startswith("Z"):
            children.setdefault(int(parent), []).append(int(pid))
    found = children.pop(os.getpid(), [])
    for pid_below in found:
        found += children.pop(pid_below, [])
    return found


def _processes() -> list[list[str]]:
    """The id, state and parent of every process."""
    if sys.platform == "linux":
        rows = []
        for entry in os.scandir("/proc"):
            if entry.name.isdigit():
                with suppress(OSError, IndexError):
                    fields = Path(entry, "stat").read_bytes().rpartition(b")")[2].decode().split()
                    rows.append([entry.name, fields[0], fields[1]])
    else:
        with subprocess.Popen(
            ["/bin/ps", "-Ao", "pid=,stat=,ppid="], stdout=subprocess.PIPE, text=True
        ) as ps:
            lines = ps.communicate()[0].splitlines()
        rows = [row for row in map(str.split, lines) if row[0] != str(ps.pid)]
    return rows


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
