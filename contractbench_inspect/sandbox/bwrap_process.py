"""Run one command in a sandbox, within limits on its time and its output."""

from __future__ import annotations

import contextlib
import os
import signal
import subprocess
from collections.abc import Sequence
from pathlib import Path

import anyio
import psutil
from anyio.abc import Process
from inspect_ai.util import ExecResult

# A background process can hold a command's output open for ever, so we stop listening soon after it ends.
_LINGER_SECONDS = 0.5
_KILL_ROUNDS = 20  # Processes can fork while we list them.


class TooMuchOutput(Exception):
    def __init__(self, beginning: bytes) -> None:
        self.beginning = beginning


class _Capture:
    """One output stream. The pipe is our own because asyncio waits for its pipes to close."""

    def __init__(self, limit: int, stack: contextlib.ExitStack) -> None:
        reader, writer = os.pipe()
        self.reader = stack.enter_context(os.fdopen(reader, "rb", buffering=0))
        self.writer = stack.enter_context(os.fdopen(writer, "wb", buffering=0))
        self.limit = limit
        self.data = bytearray()

    async def read(self, command: anyio.CancelScope) -> None:
        while len(self.data) <= self.limit:
            await anyio.wait_readable(self.reader)
            if not self.take():
                return
        command.cancel()

    def take(self) -> bool:
        chunk = self.reader.read(1024**2)
        self.data += chunk or b""
        return bool(chunk)


async def run(
    command: Sequence[str], stdin: bytes | None, timeout: float | None, output_limit: int
) -> ExecResult[bytes]:
    """Raises TimeoutError or TooMuchOutput, having killed the command and what it started."""
    with contextlib.ExitStack() as stack:
        out, err = captures = _Capture(output_limit, stack), _Capture(output_limit, stack)
        process = await anyio.open_process(
            command,
            stdin=subprocess.PIPE if stdin else subprocess.DEVNULL,
            stdout=out.writer,
            stderr=err.writer,
            env={},
            start_new_session=True,
        )
        try:
            for capture in captures:
                capture.writer.close()
                os.set_blocking(capture.reader.fileno(), False)  # type: ignore[attr-defined, unused-ignore]
            with anyio.fail_after(timeout):
                await _communicate(process, stdin, captures)
        finally:
            with anyio.CancelScope(shield=True):
                await _stop(process)
        for capture in captures:
            capture.take()  # What a stalled event loop had no time to read.
            if len(capture.data) > output_limit:
                raise TooMuchOutput(bytes(capture.data[:output_limit]))
        status = await process.wait()
        return ExecResult(
            status == 0, status if status >= 0 else 128 - status, bytes(out.data), bytes(err.data)
        )


async def _communicate(process: Process, stdin: bytes | None, captures: Sequence[_Capture]) -> None:
    async def feed() -> None:
        if process.stdin and stdin:
            with contextlib.suppress(anyio.BrokenResourceError, anyio.ClosedResourceError, ConnectionError):
                await process.stdin.send(stdin)
                await process.stdin.aclose()

    async with anyio.create_task_group() as group:
        group.start_soon(feed)
        for capture in captures:
            group.start_soon(capture.read, group.cancel_scope)
        await process.wait()
        group.cancel_scope.deadline = anyio.current_time() + _LINGER_SECONDS


async def _stop(nsenter: Process) -> None:
    """Kill what nsenter started and let nsenter reap it: an orphan would keep the sandbox from ending."""
    while nsenter.returncode is None:
        with contextlib.suppress(psutil.Error, OSError):
            descendants = psutil.Process(nsenter.pid).children(recursive=True)
            if descendants:
                _kill_same_command(descendants[0].pid, nsenter.pid)
            for process in descendants:
                process.kill()
        with contextlib.suppress(ProcessLookupError):
            nsenter.send_signal(signal.SIGCONT)  # type: ignore[attr-defined, unused-ignore]  # It stops when its child does.
        with anyio.move_on_after(0.2):
            await nsenter.wait()
    await nsenter.aclose()


def _kill_same_command(member: int, nsenter: int) -> None:
    """Each command has a UTS namespace of its own, which marks even the daemons that it has let go of."""
    with contextlib.suppress(OSError), Path(f"/proc/{member}/ns/uts").open("rb") as namespace:
        mark = os.fstat(namespace.fileno()).st_ino  # While it is open, no other namespace gets this number.
        if _mark_of(nsenter) in (mark, None):  # The command has not made its own yet.
            return
        for _ in range(_KILL_ROUNDS):
            marked = [pid for pid in psutil.pids() if _mark_of(pid) == mark]
            if not marked:
                return
            for pid in marked:
                with contextlib.suppress(ProcessLookupError):
                    os.kill(pid, signal.SIGKILL)  # type: ignore[attr-defined, unused-ignore]


def _mark_of(pid: int) -> int | None:
    try:
        return Path(f"/proc/{pid}/ns/uts").stat().st_ino
    except OSError:
        return None
