"""Finding out whether each agent and sandbox can be used on this machine."""

from __future__ import annotations

import threading
from collections.abc import Callable
from dataclasses import dataclass

from contractbench_inspect.sandbox import SANDBOXES, sandbox_status
from skill_eval.agents.cli_runner import CliRunner
from skill_eval.agents.protocol import Access, AgentRequest, Ending
from skill_eval.agents.registry import describe_access, require_confined, require_runner, run_agent
from skill_eval.core.secret_shapes import mask_secrets
from skill_eval.errors import SkillEvalError
from skill_eval.sandbox.confined import require_sandbox
from skill_eval.sandbox.process import scratch_folder
from skill_eval.sandbox.watch.backends import require_bubblewrap, require_docker
from skill_eval.sandbox.workspace import Confinement

_LIVE_PROMPT = "Reply with the one word: ready"
_LIVE_SECONDS = 60


@dataclass
class Health:
    name: str
    usable: bool
    problem: str = ""
    fix: str = ""


@dataclass
class AgentHealth(Health):
    version: str = ""
    login_tried: bool = False
    may_touch: str = ""


def check_agent(
    name: str, live: bool, model: str | None, cancel: threading.Event, confinement: Confinement | None = None
) -> AgentHealth:
    try:
        runner = require_runner(name)
        version = runner.version() if isinstance(runner, CliRunner) else ""
        if confinement:
            require_confined(runner, confinement, model)
    except SkillEvalError as error:
        problem = error.message.removeprefix(f'the agent "{name}" ').removeprefix("is not available: ")
        return AgentHealth(name, False, mask_secrets(problem), mask_secrets(error.hint))
    health = AgentHealth(
        name, True, version=version, may_touch=describe_access(runner, confinement=confinement)
    )
    if isinstance(runner, CliRunner) and _numbers(version) < _numbers(runner.TESTED_VERSION):
        health.fix = f"Tested with {runner.TESTED_VERSION}. If a run fails, update it: `{runner.INSTALL}`."
    if live:
        with scratch_folder() as workspace:
            request = AgentRequest(
                _LIVE_PROMPT, workspace, (), Access.NONE, model, _LIVE_SECONDS, None, cancel, confinement
            )
            run = run_agent(runner, request)
        health.login_tried = True
        if run.ending is not Ending.FINISHED:
            health.usable, health.problem = False, run.error or f"no full answer in {_LIVE_SECONDS} s"
    return health


def check_sandboxes() -> list[Health]:
    return [
        Health(found.name, found.usable, found.problem, found.fix) for found in map(sandbox_status, SANDBOXES)
    ]


def check_confinement() -> list[Health]:
    return [
        _tried("--confine", require_sandbox),
        _tried("probe on bubblewrap", require_bubblewrap),
        _tried("probe on Docker", require_docker),
    ]


def _tried(name: str, require: Callable[[], None]) -> Health:
    try:
        require()
    except SkillEvalError as error:
        return Health(name, False, error.message, error.hint)
    return Health(name, True)


def _numbers(version: str) -> list[int]:
    return [int(part) for part in version.split(".") if part.isdigit()]
