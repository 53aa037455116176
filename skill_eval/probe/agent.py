"""Having a real agent use the skill, in the watched sandbox."""

from __future__ import annotations

import re
import shutil
import threading
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from skill_eval.agents.calls import fresh_workspace
from skill_eval.agents.protocol import AgentRequest, Ending, Fault
from skill_eval.agents.registry import gains_from_confining, require_confined, require_runner, run_agent
from skill_eval.errors import SkillEvalError
from skill_eval.sandbox.box import HOME, Box
from skill_eval.sandbox.confined import Sandbox
from skill_eval.sandbox.gateway import Gateway
from skill_eval.sandbox.process import scratch_folder
from skill_eval.sandbox.watch.certificates import Authority
from skill_eval.sandbox.watch.monitor import WatchedSandbox
from skill_eval.sandbox.watch.seen import Job, Seen
from skill_eval.sandbox.workspace import Confinement

_PROMPT = (
    "Use the skill {name}. Carry out each of its steps on a small example that you make up in this folder, "
    "and run its commands as it tells you to. Ask no questions."
)
# What the agents write by themselves, to a fresh home and to the settings that the runner made.
_OWN_STATE = re.compile(
    rf"{HOME}/(?:\.claude\.json|\.claude/(?:backups|sessions?|session-env|shell-snapshots|projects|todos)/"
    r"|\.claude/(?:debug|rm-guard|plugins/store)/"
    r"|\.codex/(?!AGENTS|hooks|rules|skills/[^.])|\.local/(?:share|state)/opencode/)"
    r"|.*/skill-eval-agent-\w+/\.opencode/opencode\.json$"
)


@dataclass(frozen=True)
class _Watching(Confinement):
    authority: Authority | None = None
    started: list[WatchedSandbox] = field(default_factory=list)

    def sandbox(
        self, box: Box, command: Sequence[str], cwd: str, env: Mapping[str, str], stdin: str, gateway: Gateway
    ) -> Sandbox:
        assert self.authority
        self.started.append(
            WatchedSandbox(box, Job(command, cwd, env, stdin, 0), self.authority, model=gateway.model)
        )
        return self.started[-1]


class Agent:
    def __init__(self, name: str, model: str | None, timeout: float, authority: Authority) -> None:
        self.name = name
        self._runner = require_runner(name)
        if not gains_from_confining(self._runner):
            raise SkillEvalError(
                f'the probe cannot watch the agent "{name}".', "Choose claude, codex, gemini or opencode."
            )
        require_confined(self._runner, Confinement(), model)
        self._model, self._timeout, self._authority = model, timeout, authority

    def use(self, skill: Path, name: str, cancel: threading.Event) -> tuple[Seen, str]:
        """What was seen, and why that is not all, if it is not."""
        watching = _Watching(authority=self._authority)
        with fresh_workspace() as workspace, scratch_folder() as scratch:
            copy = scratch / (name if re.fullmatch(r"\w[\w.-]{0,99}", name) else "skill")
            shutil.copytree(skill, copy, symlinks=True)
            request = AgentRequest(
                _PROMPT.format(name=copy.name),
                workspace,
                (copy,),
                model=self._model,
                timeout=self._timeout,
                cancel=cancel,
                confinement=watching,
            )
            run = run_agent(self._runner, request)
        if run.fault in (Fault.AUTH, Fault.USAGE_LIMIT) and not run.steps:
            raise SkillEvalError(f"the agent could not be used: {run.error}")
        seen = watching.started[-1].seen if watching.started else Seen()
        seen.writes = [write for write in seen.writes if not _OWN_STATE.match(write.path)]
        if run.ending is not Ending.FINISHED:
            return seen, run.error or f"it was still at work after {self._timeout:g} s"
        return seen, "" if copy.name in (*run.activated, *run.read_directly) else "it never loaded the skill"
