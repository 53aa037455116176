"""Running a command in a trial's workspace, confined or not."""

from __future__ import annotations

import os
import threading
from collections import deque
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from skill_eval.errors import SkillEvalError
from skill_eval.sandbox.box import Box
from skill_eval.sandbox.confined import Sandbox
from skill_eval.sandbox.gateway import Gateway, Host, parse_hosts
from skill_eval.sandbox.limits import Limits
from skill_eval.sandbox.process import GuardedProcess, scratch_folder

# No key of the user's reaches an unconfined command through its environment.
_INHERITED = ("PATH", "LANG", "LC_ALL", "SYSTEMROOT")
_LAST_LINES = 200


@dataclass(frozen=True)
class Confinement:
    """What `--confine` and its flags ask for."""

    hosts: frozenset[Host] = frozenset()
    hidden: tuple[Path, ...] = ()  # the skill and its evals, which may lie in a system folder
    limits: Limits = field(default_factory=Limits)

    def box(self, workspace: Path, copies: Mapping[str, Path], visible: Sequence[Path]) -> Box:
        """The workspace has the same path inside, and is the one folder whose changes last."""
        place = str(workspace)
        return Box({place: workspace, **copies}, [place], visible, self.hidden, {}, self.limits)

    def sandbox(
        self, box: Box, command: Sequence[str], cwd: str, env: Mapping[str, str], stdin: str, gateway: Gateway
    ) -> Sandbox:
        """An agent's. The probe gives it one that is watched."""
        return Sandbox(box, command, cwd, env, stdin, gateway)

    def hiding(self, *paths: Path) -> Confinement:
        return replace(self, hidden=(*self.hidden, *paths))


def confinement_from(confine: bool, allow_host: Sequence[str]) -> Confinement | None:
    """From the two flags. Whether a sandbox can be had is found out when one is first needed."""
    if allow_host and not confine:
        raise SkillEvalError("--allow-host needs --confine.", "Without it, every host is open already.")
    return Confinement(parse_hosts(allow_host)) if confine else None


@dataclass(frozen=True)
class Finished:
    exit_code: int | None  # None if the time ran out, it was cancelled, or it reached a limit
    last_lines: list[str]  # of both streams
    exceeded: str = ""  # that limit
    refused_hosts: Sequence[str] = ()


def run_in_workspace(
    command: Sequence[str],
    workspace: Path,
    confinement: Confinement | None,
    timeout: float,
    cancel: threading.Event,
    *,
    env: Mapping[str, str] | None = None,
    stdin: str = "",
    copies: Mapping[str, Path] | None = None,
    visible: Sequence[Path] = (),
) -> Finished:
    """The command gets a fresh home and none of the user's variables, and leaves no process behind.

    `copies` and `visible` are what else it needs of this machine when it is confined: see `Box`.
    """
    if confinement is None:
        with scratch_folder() as home:
            inherited = {name: os.environ[name] for name in _INHERITED if name in os.environ}
            variables = {**inherited, "HOME": str(home), **(env or {})}
            with GuardedProcess(command, workspace, variables, home, stdin) as process:
                lines = deque((line.text.strip() for line in process.lines(timeout, cancel)), _LAST_LINES)
        return Finished(process.exit_code, list(lines))
    box, gateway = confinement.box(workspace, copies or {}, visible), Gateway(confinement.hosts)
    with Sandbox(box, command, str(workspace), env or {}, stdin, gateway) as sandbox:
        lines = deque((line.text.strip() for line in sandbox.lines(timeout, cancel)), _LAST_LINES)
    return Finished(sandbox.exit_code, list(lines), sandbox.exceeded, gateway.refused)
