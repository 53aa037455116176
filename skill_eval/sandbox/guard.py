"""Runs one command and lets none of its processes outlive it, or outlive skill-eval.

Usage: python guard.py SCRATCH INPUT_FILE GRACE_SECONDS COMMAND...

skill-eval holds the other end of this program's standard input. That pipe closes however skill-eval
ends, `kill -9` included, and this program then kills everything below it and removes SCRATCH.

It runs as a script, so it imports nothing from the package. It starts once for each trial, and
`subprocess`, `threading`, `signal` and `pathlib` would triple its cost, so the common path uses none.
"""

import _signal as signal  # type: ignore[import-not-found]
import os
import sys
import time

_PR_SET_CHILD_SUBREAPER = 36
_CANNOT_START = 127
_KILL_SECONDS = 5  # a process stuck in the kernel cannot be killed


def _remove(scratch: str) -> None:
    import shutil

    shutil.rmtree(scratch, ignore_errors=True)


def _cannot_start(program: str, error: OSError) -> int:
    print(f"cannot start {program}: {error.strerror}", file=sys.stderr, flush=True)
    return _CANNOT_START


if sys.platform == "win32":
    import subprocess
    import threading

    def main(scratch: str, input_file: str, _grace: str, *command: str) -> int:
        try:
            child = subprocess.Popen(command, stdin=os.open(input_file, os.O_RDONLY | os.O_BINARY))
        except OSError as error:
            return _cannot_start(command[0], error)

        def kill_when_asked() -> None:
            os.read(0, 1)
            subprocess.run(["taskkill", "/F", "/T", "/PID", str(child.pid)], capture_output=True, check=False)

        threading.Thread(target=kill_when_asked, daemon=True).start()
        child.wait()
        _remove(scratch)
        return child.returncode

else:
    import select

    def main(scratch: str, input_file: str, grace: str, *command: str) -> int:
        adopts_orphans = _adopt_orphans()
        signals = _signal_pipe()
        child = _start(command, input_file)
        ended: dict[int, int] = {}
        while _reap(ended) and child not in ended:
            if 0 in select.select([0, signals], [], [])[0] or set(os.read(signals, 512)) != {signal.SIGCHLD}:
                break
        cut_short = child not in ended
        if cut_short and float(grace):
            _send(child, signal.SIGINT)
            deadline = time.monotonic() + float(grace)
            while _reap(ended) and child not in ended and time.monotonic() < deadline:
                time.sleep(0.01)

        deadline = time.monotonic() + _KILL_SECONDS
        # Where orphans become our children, having no child means having no descendant.
        while (_reap(ended) or not adopts_orphans) and time.monotonic() < deadline:
            doomed = _descendants()  # first, since elsewhere a process is lost from sight with its parent
            for pid in (-child, *doomed):
                _send(pid, signal.SIGKILL)
            if not doomed and child in ended:
                break
            time.sleep(0.01)
        if cut_short:  # skill-eval may be gone; otherwise it removes the folder itself
            _remove(scratch)
        code = os.waitstatus_to_exitcode(ended.get(child, signal.SIGKILL))
        return code if code >= 0 else 128 - code

    def _adopt_orphans() -> bool:
        """On Linux a process then cannot leave by forking twice or by `setsid`."""
        adopted = False
        if sys.platform == "linux":
            import ctypes

            adopted = not ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
        return adopted

    def _signal_pipe() -> int:
        """Each signal's number arrives as a byte, so one `select` waits for it or for skill-eval."""
        reading, writing = os.pipe()
        os.set_blocking(writing, False)
        signal.set_wakeup_fd(writing, warn_on_full_buffer=False)
        for number in (signal.SIGCHLD, signal.SIGTERM, signal.SIGINT):
            signal.signal(number, lambda *_: None)
        return reading

    def _start(command: tuple[str, ...], input_file: str) -> int:
        if child := os.fork():
            return child
        try:
            os.setsid()
            os.dup2(os.open(input_file, os.O_RDONLY), 0)
            for number in (signal.SIGPIPE, signal.SIGXFSZ):  # Python ignores these, which would be inherited
                signal.signal(number, signal.SIG_DFL)
            os.execvp(command[0], command)
        except OSError as error:
            _cannot_start(command[0], error)
        finally:
            os._exit(_CANNOT_START)

    def _reap(ended: dict[int, int]) -> bool:
        """Note the status of each child that has ended. False if no child is left."""
        try:
            while (found := os.waitpid(-1, os.WNOHANG))[0]:
                ended[found[0]] = found[1]
        except ChildProcessError:
            return False
        return True

    def _send(pid: int, number: int) -> None:
        try:
            os.kill(pid, number)
        except OSError:
            return

    def _descendants() -> list[int]:
        children: dict[int, list[int]] = {}
        for pid, state, parent in _from_proc() if sys.platform == "linux" else _from_ps():
            if not state.startswith("Z"):
                children.setdefault(int(parent), []).append(int(pid))
        found = children.pop(os.getpid(), [])
        for pid_below in found:
            found += children.pop(pid_below, [])
        return found

    def _from_proc() -> list[list[str]]:
        """The id, state and parent of every process."""
        rows = []
        for pid in filter(str.isdigit, os.listdir("/proc")):  # noqa: PTH208
            try:
                with open(f"/proc/{pid}/stat", "rb") as file:  # noqa: PTH123
                    state, parent = file.read().rpartition(b")")[2].decode().split()[:2]
            except (OSError, ValueError):
                continue
            rows.append([pid, state, parent])
        return rows

    def _from_ps() -> list[list[str]]:
        from subprocess import PIPE, Popen

        with Popen(["/bin/ps", "-Ao", "pid=,stat=,ppid="], stdout=PIPE, text=True) as ps:
            lines = ps.communicate()[0].splitlines()
        return [row for row in map(str.split, lines) if row[0] != str(ps.pid)]


if __name__ == "__main__":
    os._exit(main(*sys.argv[1:]))  # nothing is buffered, and a tidy shut-down costs a tenth of the whole
