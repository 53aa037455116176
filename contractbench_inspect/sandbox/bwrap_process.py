"""Run one command in a sandbox, within limits on its time and its output."""

from __future__ import annotations

import contextlib
import os
import signal
import subprocess
from collections.abc import Sequence

import anyio
import psutil
from anyio.abc import Process
from inspect_ai.util import ExecResult

# A background process can hold a command's output open for ever, so we stop listening soon after it ends.
_LINGER_SECONDS = 0.5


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
                os.set_blocking(capture.reader.fileno(), False)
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


async def _stop(process: Process) -> None:
    """Kill what nsenter started and let nsenter reap it: an orphan would keep the sandbox from ending."""
    while process.returncode is None:
        with contextlib.suppress(psutil.NoSuchProcess):
            for child in psutil.Process(process.pid).children(recursive=True):
                with contextlib.suppress(ProcessLookupError):
                    os.killpg(os.getpgid(child.pid), signal.SIGKILL)
            process.send_signal(signal.SIGCONT)  # nsenter stops when its child does.
        with anyio.move_on_after(0.2):
            await process.wait()
    await process.aclose()
