"""Finding an agent's runner by name, and running any runner in the same way."""

from __future__ import annotations

import os
import time
from contextlib import suppress
from typing import TypeGuard

from skill_eval.agents.base import AgentNotAvailableError, AgentRunner, StreamingRunner
from skill_eval.agents.blocking import run_blocking
from skill_eval.agents.claude import ClaudeRunner
from skill_eval.agents.cli_runner import CliRunner
from skill_eval.agents.codex import CodexRunner
from skill_eval.agents.gemini import GeminiRunner
from skill_eval.agents.inspect_runner import InspectRunner
from skill_eval.agents.opencode import OpencodeRunner
from skill_eval.agents.protocol import Access, AgentRequest, AgentRun, Ending, Fault
from skill_eval.core import debug
from skill_eval.core.safe_text import shorten
from skill_eval.errors import SkillEvalError
from skill_eval.sandbox.workspace import Confinement

ENTRY_POINT_GROUP = "skill_eval.runners"
_ERROR_WIDTH = 600
_MODEL_VARIABLES = ("ANTHROPIC_MODEL", "GEMINI_MODEL", "INSPECT_EVAL_MODEL")

_runners: dict[str, type[AgentRunner]] = {
    "claude": ClaudeRunner,
    "codex": CodexRunner,
    "gemini": GeminiRunner,
    "opencode": OpencodeRunner,
    "inspect": InspectRunner,
}


def register_runner(name: str, runner_class: type[AgentRunner]) -> None:
    """Make `runner_class` the agent called `name`, in place of any other of that name."""
    if not isinstance(runner_class, type) or not issubclass(runner_class, AgentRunner):
        raise TypeError(f"A runner must be a subclass of AgentRunner, and {runner_class!r} is not.")
    _runners[name] = runner_class


def runner_names() -> list[str]:
    from importlib.metadata import entry_points

    return [*_runners, *sorted(entry_points(group=ENTRY_POINT_GROUP).names - _runners.keys())]


def get_runner(name: str = "claude") -> AgentRunner:
    """A new runner. Raises KeyError if no runner has that name."""
    if name not in _runners:
        from importlib.metadata import entry_points

        if name not in runner_names():
            raise KeyError(f"There is no agent called {name!r}. Available: {', '.join(runner_names())}.")
        register_runner(name, entry_points(group=ENTRY_POINT_GROUP)[name].load())
    return _runners[name]()


def require_runner(name: str) -> AgentRunner:
    """A runner whose agent can be started, or a `SkillEvalError` that says why not."""
    if name not in _runners and name not in runner_names():
        raise SkillEvalError(f'there is no agent called "{name}".', f"Known: {', '.join(runner_names())}.")
    unavailable = f'the agent "{name}" is not available'
    see_doctor = "`skill-eval doctor` lists the agents that are."
    try:
        runner = get_runner(name)
        answer: object = runner.check_available()
    except AgentNotAvailableError as error:
        raise SkillEvalError(f"{unavailable}: it is not installed.", error.detail or see_doctor) from error
    except SkillEvalError:
        raise
    except Exception as error:  # a plug-in may raise anything
        raise SkillEvalError(f"{unavailable}: {type(error).__name__}: {error}", see_doctor) from error
    if answer is False:
        raise SkillEvalError(f"{unavailable}.", see_doctor)
    return runner


def default_model(name: str) -> dict[str, object]:
    """What chooses the agent's model when --model does not. The agent need not be installed."""
    chosen: dict[str, object] = {key: os.environ[key] for key in _MODEL_VARIABLES if key in os.environ}
    kind = _runners.get(name)
    with suppress(SkillEvalError, OSError):  # settings that cannot be read are reported by the first trial
        if kind and issubclass(kind, CliRunner) and any(settings := kind.configured_model()):
            chosen["settings"] = settings
    return chosen


def enforces_access(runner: AgentRunner) -> TypeGuard[StreamingRunner]:
    """False for a blocking runner, which decides by itself what its agent may do."""
    if isinstance(runner, CliRunner):
        return _runs_as_ours(type(runner))
    return isinstance(runner, StreamingRunner)


def built_in(name: str) -> type[CliRunner] | None:
    """The agent's class, if it is one of ours or leaves the running to ours. It need not be installed."""
    kind = _runners.get(name)
    return kind if kind and issubclass(kind, CliRunner) and _runs_as_ours(kind) else None


def is_blocking(name: str) -> bool:
    """Such a runner takes one prompt and nothing else."""
    kind = _runners.get(name)
    if kind is None or not issubclass(kind, StreamingRunner):
        return True
    return issubclass(kind, CliRunner) and not _runs_as_ours(kind)


def _runs_as_ours(kind: type[CliRunner]) -> bool:
    """A subclass of ours that replaces the blocking methods expects them to be called."""
    return kind.run_prompt is CliRunner.run_prompt and kind.parse_output is CliRunner.parse_output


def gains_from_confining(runner: AgentRunner) -> TypeGuard[CliRunner]:
    return (
        isinstance(runner, CliRunner)
        and type(runner).login is not CliRunner.login
        and enforces_access(runner)
    )


def require_confined(runner: AgentRunner, confinement: Confinement, model: str | None) -> None:
    """Raise a `SkillEvalError` that says why, unless this agent can be confined here."""
    if not enforces_access(runner) or not isinstance(runner, CliRunner):
        raise SkillEvalError(
            f"{type(runner).__name__} is a custom runner, which --confine cannot confine.",
            "Choose a built-in agent.",
        )
    runner.check_confined(confinement, model)


def describe_access(
    runner: AgentRunner, access: Access = Access.WORK, confinement: Confinement | None = None
) -> str:
    """One plain sentence on what the agent may touch."""
    if confinement and gains_from_confining(runner):
        hosts = ", ".join(["its model", *sorted({host.name for host in confinement.hosts})])
        return f"The agent is confined: it sees none of your files or keys, and can reach only {hosts}."
    if enforces_access(runner):
        return runner.describe_access(access)
    return (
        f"{type(runner).__name__} is a custom runner: skill-eval cannot limit its tools "
        "or hide your own skills from it, and it may touch whatever you can."
    )


def run_agent(runner: AgentRunner, request: AgentRequest) -> AgentRun:
    """Run once. Safe to call from several threads; an agent's failure is returned, never raised."""
    if request.cancel.is_set():
        return AgentRun(Ending.CANCELLED)
    started = time.monotonic()
    try:
        run = runner.run(request) if enforces_access(runner) else run_blocking(runner, request)
    except (AgentNotAvailableError, SkillEvalError, OSError) as error:
        run = AgentRun(Ending.ERRORED, Fault.SETUP, str(error))
    run.elapsed_seconds = run.elapsed_seconds or time.monotonic() - started
    run.error = shorten(run.error, _ERROR_WIDTH)
    debug.log("agent %s after %.1f s %s", run.ending.value, run.elapsed_seconds, run.error)
    return run
