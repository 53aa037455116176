"""An Inspect sandbox provider on bubblewrap: no daemon, no image, no root."""

from __future__ import annotations

import contextlib
import errno
import json
import os
import posixpath
import signal
from typing import Any, Literal, overload

import anyio
from anyio.abc import Process
from anyio.streams.buffered import BufferedByteReceiveStream
from inspect_ai.util import (
    ExecResult,
    OutputLimitExceededError,
    SandboxEnvironment,
    SandboxEnvironmentConfigType,
    SandboxEnvironmentLimits,
    SandboxTimeoutError,
    SandboxUnavailableError,
    SandboxUserUnsupportedError,
    sandboxenv,
)
from pydantic import BaseModel

from contractbench_inspect._assets import WORKDIR
from contractbench_inspect.host_load import episodes_at_once
from contractbench_inspect.sandbox import bwrap_commands, bwrap_process, choose_sandbox

_START_SECONDS = 60
_FILE_SECONDS = 120
_FILE_ERRORS = (errno.ENOENT, errno.EACCES, errno.EISDIR, errno.ENOTDIR, errno.EROFS, errno.ENOSPC)


class Box(BaseModel, frozen=True):
    """One named environment of a sample."""

    name: str = "default"
    files: tuple[tuple[str, str], ...] = ()  # (on the host, inside), read-only
    env: tuple[tuple[str, str], ...] = ()
    writable: tuple[str, ...] = ()
    host_python: bool = False


class BubblewrapConfig(BaseModel, frozen=True):
    """A sample's environments, the default first. They share a private network and nothing else."""

    boxes: tuple[Box, ...] = (Box(),)
    hidden: tuple[str, ...] = ()  # Host folders to cover, should they lie under /usr.


@sandboxenv(name="bwrap")
class BubblewrapSandbox(SandboxEnvironment):
    def __init__(self, bwrap: Process, process_1: int, env: dict[str, str]) -> None:
        super().__init__()
        self._bwrap = bwrap
        self._process_1 = process_1
        self._env = env
        # Unlike a process id, an open /proc folder can never come to mean some other process.
        self._proc_descriptor = os.open(f"/proc/{process_1}", os.O_RDONLY | os.O_DIRECTORY)  # type: ignore[attr-defined, unused-ignore]
        self._proc = f"/proc/{os.getpid()}/fd/{self._proc_descriptor}"
        self._closed = False

    @classmethod
    def default_concurrency(cls) -> int:
        return episodes_at_once()

    @classmethod
    def config_deserialize(cls, config: dict[str, Any]) -> BaseModel:
        return BubblewrapConfig(**config)

    @classmethod
    async def task_init(cls, task_name: str, config: SandboxEnvironmentConfigType | None) -> None:
        choose_sandbox("bwrap")

    @classmethod
    async def sample_init(
        cls, task_name: str, config: SandboxEnvironmentConfigType | None, metadata: dict[str, str]
    ) -> dict[str, SandboxEnvironment]:
        config = config or BubblewrapConfig()
        if not isinstance(config, BubblewrapConfig):
            raise ValueError(f"The bwrap sandbox has no image and takes no configuration file: {config}")
        started: dict[str, SandboxEnvironment] = {}
        network_of = None
        try:
            for box in config.boxes:
                started[box.name] = sandbox = await _start(box, config.hidden, network_of)
                network_of = sandbox._proc
        except BaseException:
            await cls.sample_cleanup(task_name, config, started, interrupted=True)
            raise
        return started

    @classmethod
    async def sample_cleanup(
        cls,
        task_name: str,
        config: SandboxEnvironmentConfigType | None,
        environments: dict[str, SandboxEnvironment],
        interrupted: bool,
    ) -> None:
        with anyio.CancelScope(shield=True):
            for environment in environments.values():
                await environment.as_type(BubblewrapSandbox)._close()

    async def exec(
        self,
        cmd: list[str],
        input: str | bytes | None = None,
        cwd: str | None = None,
        env: dict[str, str] | None = None,
        user: str | None = None,
        timeout: int | None = None,
        timeout_retry: bool = True,
        concurrency: bool = True,
    ) -> ExecResult[str]:
        # `concurrency` is not honoured: a command that sleeps would queue others past their deadlines.
        limits = SandboxEnvironmentLimits
        try:
            result = await self._run(cmd, input, user, timeout, limits.MAX_EXEC_OUTPUT_SIZE, cwd, env)
        except bwrap_process.TooMuchOutput as excess:
            beginning = excess.beginning.decode(errors="replace")
            raise OutputLimitExceededError(limits.MAX_EXEC_OUTPUT_SIZE_STR, beginning) from None
        stdout, stderr = (stream.decode(errors="replace") for stream in (result.stdout, result.stderr))
        if result.returncode == 126 and stderr.startswith(bwrap_commands.ENV) and cmd[0] in stderr:
            raise PermissionError(errno.EACCES, os.strerror(errno.EACCES), cmd[0])
        return ExecResult(result.success, result.returncode, stdout, stderr)

    # Files are read and written from inside, so a link that the agent made cannot lead to the host.
    async def write_file(self, file: str, contents: str | bytes, *, user: str | None = None) -> None:
        script = 'mkdir -p -- "$(dirname -- "$1")" && cat > "$1"'
        command = ["/bin/bash", "-c", script, "write_file", file]
        _check_file_result(await self._run(command, contents, user, _FILE_SECONDS, 1024**2), file)

    @overload
    async def read_file(self, file: str, text: Literal[True] = True, *, user: str | None = None) -> str: ...

    @overload
    async def read_file(self, file: str, text: Literal[False], *, user: str | None = None) -> bytes: ...

    async def read_file(self, file: str, text: bool = True, *, user: str | None = None) -> str | bytes:
        limits = SandboxEnvironmentLimits
        command = ["/bin/cat", posixpath.join(WORKDIR, file)]
        try:
            result = await self._run(command, None, user, _FILE_SECONDS, limits.MAX_READ_FILE_SIZE)
        except bwrap_process.TooMuchOutput:
            raise OutputLimitExceededError(limits.MAX_READ_FILE_SIZE_STR, None) from None
        _check_file_result(result, file)
        return result.stdout.decode() if text else result.stdout

    def default_polling_interval(self) -> float:
        return 0.2

    async def _run(
        self,
        cmd: list[str],
        stdin: str | bytes | None,
        user: str | None,
        timeout: int | None,
        output_limit: int,
        cwd: str | None = None,
        env: dict[str, str] | None = None,
    ) -> ExecResult[bytes]:
        if user not in (None, "root", "0"):
            raise SandboxUserUnsupportedError(f"The bwrap sandbox has one user, root, and no {user!r}.")
        self._check_running()
        folder = posixpath.join(WORKDIR, cwd or ".")
        command = bwrap_commands.enter(self._proc, cmd, folder, self._env | (env or {}))
        data = stdin.encode() if isinstance(stdin, str) else stdin
        try:
            result = await bwrap_process.run(command, data, timeout, output_limit)
        except TimeoutError:
            raise SandboxTimeoutError(f"The command timed out after {timeout} s.", reason="command") from None
        self._check_running()
        return result

    def _check_running(self) -> None:
        if self._closed or not os.access(f"{self._proc}/ns/mnt", os.F_OK):
            raise SandboxUnavailableError("The bwrap sandbox is no longer running.")

    async def _close(self) -> None:
        if self._closed:
            return
        self._closed = True
        os.close(self._proc_descriptor)
        if self._bwrap.returncode is None:
            with contextlib.suppress(ProcessLookupError):
                os.kill(self._process_1, signal.SIGKILL)  # type: ignore[attr-defined, unused-ignore]
        await self._bwrap.aclose()


async def _start(box: Box, hidden: tuple[str, ...], network_of: str | None) -> BubblewrapSandbox:
    options, python_env = bwrap_commands.host_python() if box.host_python else ([], {})
    env = bwrap_commands.BASE_ENV | dict(box.env)
    if "PYTHONPATH" in env and python_env:
        python_env["PYTHONPATH"] = f"{env['PYTHONPATH']}:{python_env['PYTHONPATH']}"
    for source, target in box.files:
        options += ["--ro-bind", source, target]
    settings = bwrap_commands.settings_pipes()
    info_reader, info_writer = os.pipe()
    inherited = [*settings.values(), info_writer]
    options += ["--info-fd", str(info_writer)]
    with os.fdopen(info_reader) as info:
        try:
            command = bwrap_commands.create(
                settings, options, writable=box.writable, hidden=hidden, network_of=network_of
            )
            bwrap = await anyio.open_process(command, env={}, pass_fds=inherited, start_new_session=True)
        finally:
            for descriptor in inherited:
                os.close(descriptor)
        try:
            await _await_echo(bwrap)
            return BubblewrapSandbox(bwrap, json.load(info)["child-pid"], env | python_env)
        except BaseException:
            with anyio.CancelScope(shield=True), contextlib.suppress(ProcessLookupError):
                bwrap.kill()
                await bwrap.aclose()
            raise


async def _await_echo(bwrap: Process) -> None:
    assert bwrap.stdin and bwrap.stdout and bwrap.stderr
    with anyio.fail_after(_START_SECONDS):
        try:
            await bwrap.stdin.send(b"\n")
            await BufferedByteReceiveStream(bwrap.stdout).receive_exactly(1)
        except (anyio.IncompleteRead, anyio.BrokenResourceError, ConnectionError):
            reason = b"".join([chunk async for chunk in bwrap.stderr]).decode(errors="replace")
            raise SandboxUnavailableError(f"bubblewrap could not start: {reason.strip()}") from None


def _check_file_result(result: ExecResult[bytes], file: str) -> None:
    if result.success:
        return
    message = result.stderr.decode(errors="replace").strip()
    for code in _FILE_ERRORS:
        if message.endswith(os.strerror(code)):
            raise OSError(errno.EACCES if code == errno.EROFS else code, os.strerror(code), file)
    raise OSError(errno.EIO, message, file)
