"""A command in a sandbox, whose output is read as it comes."""

from __future__ import annotations

import json
import os
import socket
import threading
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, suppress
from pathlib import Path

from skill_eval.core.safe_text import shorten
from skill_eval.errors import SkillEvalError
from skill_eval.sandbox import folders
from skill_eval.sandbox.box import ENVIRONMENT, Box, Walls
from skill_eval.sandbox.bubblewrap import NAMESPACES, Bubblewrap
from skill_eval.sandbox.network import Network
from skill_eval.sandbox.process import GuardedProcess, Line, scratch_folder

_START_SECONDS = 60
_MEASURE_SECONDS = 0.1
_MOST_DESCRIPTORS = 250


class Sandbox:
    """Use as a context manager. Entering builds it, `lines` runs the command, and leaving ends all of it."""

    def __init__(
        self,
        box: Box,
        command: Sequence[str],
        cwd: str,
        env: Mapping[str, str],
        stdin: str = "",
        network: Network | None = None,
        *,
        walls: Walls | None = None,
        linger: bool = False,
    ) -> None:
        """With `linger`, background jobs are waited for."""
        self.exceeded = ""  # the limit that ended it, if one did
        self.folders: dict[str, Path] = {}  # where each writable folder is reached from outside
        self.box = box
        self._walls = walls or Bubblewrap()
        self._network = network or Network()
        self._ended = threading.Event()
        self._plan = {
            "command": list(command),
            "cwd": cwd,
            "env": {**ENVIRONMENT, "PWD": cwd, **env},
            "stdin": stdin,
            "linger": linger,
            "folders": box.writable,
            "ports": list(self._network.ports),
            "packets": self._network.wants_packets,
            "become": self._walls.become,
            "user": self._walls.user,
            "processes": box.limits.processes,
            "file_bytes": box.limits.disk,
        }

    @property
    def exit_code(self) -> int | None:
        """None unless the command ended by itself."""
        return None if self.exceeded else self._process.exit_code

    def __enter__(self) -> Sandbox:
        with ExitStack() as stack:
            scratch = stack.enter_context(scratch_folder())
            self._channel, theirs = socket.socketpair()
            stack.enter_context(self._channel)
            with theirs:
                command = [
                    *self.prepare(scratch),
                    *self._walls.command(self.box, scratch),
                    str(theirs.fileno()),
                ]
                self._process = GuardedProcess(command, scratch, {}, scratch, pass_fds=[theirs.fileno()])
            self._running = stack.enter_context(ExitStack())
            self._running.enter_context(self._process)
            proc, *handed = self._receive()
            count = len(self.box.writable)
            # An open folder outlasts the sandbox, so what is in it can be read when nothing runs any more.
            for descriptor in (proc, *handed[:count]):
                stack.callback(os.close, descriptor)
            self._proc = _reached(proc)
            self.folders = dict(zip(self.box.writable, map(_reached, handed), strict=False))
            self._network.start([socket.socket(fileno=number) for number in handed[count:]])
            stack.callback(self.end)
            self._fill()
            self.on_ready(stack)
            self._cleanup = stack.pop_all()
        return self

    def __exit__(self, kind: type[BaseException] | None, *_: object) -> None:
        with self._cleanup:
            self.end()
            if kind is None:
                self.on_ended()

    def prepare(self, scratch: Path) -> list[str]:
        """For a subclass: the program to start outside, around the sandbox."""
        return []

    def on_ready(self, cleanup: ExitStack) -> None:
        """For a subclass: the folders are filled, and the command has not started."""

    def on_ended(self) -> None:
        """Nothing runs any more, and `folders` can still be read."""
        if not self.exceeded:
            self._bring_back()

    def lines(self, timeout: float, cancel: threading.Event) -> Iterator[Line]:
        """Starts the command. Ends when it does, when the time is up, on `cancel`, or at a limit."""
        meter = threading.Thread(target=self._measure, daemon=True)
        meter.start()
        self._running.callback(meter.join)
        self._channel.sendall(b".")
        return self._process.lines(timeout, cancel)

    def end(self) -> None:
        """Kill all that runs inside. `folders` can still be read."""
        if not self._ended.is_set():
            self._ended.set()
            self._running.close()
            self._network.stop()
            self.exceeded = self.exceeded or self._reached_limit()

    def _receive(self) -> list[int]:
        descriptors: list[int] = []
        self._channel.settimeout(_START_SECONDS)
        with suppress(OSError):
            self._channel.sendall(json.dumps(self._plan).encode() + b"\n")
            descriptors = socket.recv_fds(self._channel, 1, _MOST_DESCRIPTORS)[1]  # type: ignore[attr-defined, unused-ignore]
        if not descriptors:
            said = [line.text.strip() for line in self._process.lines(1, threading.Event())]
            reason = shorten(said[-1], 300) if said else "no message"
            raise SkillEvalError(f"the sandbox cannot start here: {reason}", NAMESPACES)
        return descriptors

    def _fill(self) -> None:
        owner = self._walls.become
        for place, folder in self.folders.items():
            if owner is not None:
                os.chown(folder, owner, owner)  # type: ignore[attr-defined, unused-ignore]
            if source := self.box.copies.get(place):
                try:
                    folders.copy(source, folder, self.box.limits, owner)
                except folders.TooMuch as limit:
                    raise SkillEvalError(f"{source} is past the sandbox's limit of {limit}.") from limit

    def _bring_back(self) -> None:
        for place in self.box.kept:
            original = self.box.copies[place]
            folders.empty(original)
            try:
                folders.copy(self.folders[place], original, self.box.limits, unlock=True)
            except folders.TooMuch as limit:
                self.exceeded = str(limit)

    def _measure(self) -> None:
        while not self._ended.wait(_MEASURE_SECONDS):
            if limit := self._reached_limit():
                self.exceeded = limit
                self._process.kill()
                return

    def _reached_limit(self) -> str:
        printed = self._process.printed_bytes
        return self._network.exceeded or self.box.limits.exceeded(self._proc, self.folders.values(), printed)


def _reached(descriptor: int) -> Path:
    return Path(f"/proc/self/fd/{descriptor}")


def require_sandbox(walls: Walls | None = None) -> None:
    """Raise a `SkillEvalError` that says what to install, unless a sandbox starts and runs a command."""
    with Sandbox(Box(), ["true"], "/", {}, walls=walls) as sandbox:
        said = " ".join(line.text.strip() for line in sandbox.lines(_START_SECONDS, threading.Event()))
    if sandbox.exit_code != 0:
        raise SkillEvalError(f"the sandbox cannot run a command here: {shorten(said, 300)}", NAMESPACES)
