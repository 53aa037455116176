"""A child process whose output is read as it comes, and which leaves nothing running behind it."""

from __future__ import annotations

import os
import queue
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import IO, NamedTuple

_GUARD = Path(__file__).with_name("guard.py")
_POLL_SECONDS = 0.05
_LAST_OUTPUT_SECONDS = 2
_LONGEST_LINE = 32 * 1024 * 1024  # a longer one arrives in pieces


class Line(NamedTuple):
    text: str
    from_stderr: bool


class GuardedProcess:
    """Use as a context manager. Leaving it kills the command and all that it started."""

    def __init__(
        self,
        command: Sequence[str],
        cwd: Path,
        env: Mapping[str, str],
        scratch: Path,
        stdin: str = "",
        grace: float = 0,
        pass_fds: Sequence[int] = (),
    ) -> None:
        """`scratch` is a folder from `scratch_folder`. It is removed even if skill-eval is killed.

        With `grace`, the command is first interrupted and given that many seconds to clean up.
        """
        self.exit_code: int | None = None  # set if the command ends by itself
        self._lines: queue.SimpleQueue[Line | None] = queue.SimpleQueue()
        self.printed_bytes = 0
        input_file = scratch / "stdin" if stdin else Path(os.devnull)
        input_file.write_bytes(stdin.encode(errors="replace"))
        self._guard = subprocess.Popen(
            [sys.executable, "-I", "-S", str(_GUARD), str(scratch), str(input_file), str(grace), *command],
            cwd=cwd,
            env=env,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            pass_fds=pass_fds,
            start_new_session=True,  # Ctrl-C is for skill-eval, which then stops its agents in order
        )
        for stream in (self._guard.stdout, self._guard.stderr):
            threading.Thread(target=self._pump, args=(stream,), daemon=True).start()

    def __enter__(self) -> GuardedProcess:
        return self

    def __exit__(self, *_: object) -> None:
        self.kill()
        self._guard.wait()

    def kill(self) -> None:
        assert self._guard.stdin
        self._guard.stdin.close()

    def lines(self, timeout: float, cancel: threading.Event) -> Iterator[Line]:
        """Ends when the command does, when the time is up, or on `cancel`."""
        deadline = time.monotonic() + timeout
        open_streams, quiet = 2, 0.0
        while open_streams and not cancel.is_set() and time.monotonic() < deadline:
            try:
                line = self._lines.get(timeout=_POLL_SECONDS)
            except queue.Empty:
                # Outside Linux a daemon can escape the guard, and would hold the streams open.
                quiet = quiet + _POLL_SECONDS if self._guard.poll() is not None else 0
                if quiet > _LAST_OUTPUT_SECONDS:
                    open_streams = 0
                continue
            quiet = 0
            if line is None:
                open_streams -= 1
            else:
                yield line
        if not open_streams:
            self.exit_code = self._guard.wait()

    def _pump(self, stream: IO[bytes]) -> None:
        with stream:
            while data := stream.readline(_LONGEST_LINE):
                self.printed_bytes += len(data)
                self._lines.put(Line(data.decode(errors="replace"), stream is self._guard.stderr))
        self._lines.put(None)


@contextmanager
def scratch_folder() -> Iterator[Path]:
    """A private folder outside the workspace, for an agent's settings and stand-in home."""
    with tempfile.TemporaryDirectory(prefix="skill-eval-agent-", ignore_cleanup_errors=True) as folder:
        yield Path(folder).resolve()
