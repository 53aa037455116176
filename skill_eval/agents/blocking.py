"""The adapter for runners that block until their agent ends, in either of their two shapes."""

from __future__ import annotations

import inspect
import json
import math
import os
import threading
import time
from collections.abc import Callable, Iterator, Mapping
from concurrent.futures import Future, wait
from contextlib import ExitStack, contextmanager
from pathlib import Path
from subprocess import TimeoutExpired
from typing import Any

from skill_eval.agents.base import AgentNotAvailableError, AgentRunner
from skill_eval.agents.claude import ClaudeRunner
from skill_eval.agents.cli_runner import asking_to_load
from skill_eval.agents.faults import classify
from skill_eval.agents.protocol import Access, AgentRequest, AgentRun, Ending, Fault, ToolCall, Usage
from skill_eval.agents.transcript import note_skill_use, skill_names
from skill_eval.agents.workspace import borrowed, installed

_SKILL_FOLDERS = (".agents/skills", ".claude/skills")
# These runners tell their agent that the skill's files are in its working folder.
_EXPECTED_AT_ROOT = ("SKILL.md", "scripts", "references", "assets")
_GRACE_SECONDS = 2  # for the runner to notice the time-out by itself
_TIMED_OUT = -1

_directory_lock = threading.Lock()


def run_blocking(runner: AgentRunner, request: AgentRequest) -> AgentRun:
    offered = {
        "skill_path": str(request.skills[0]) if request.skills else None,
        "workspace_dir": str(request.workspace),
        "timeout": math.ceil(request.timeout),
        "output_format": "stream-json",
    }
    parameters = inspect.signature(runner.run_prompt).parameters
    takes_any = any(parameter.kind is parameter.VAR_KEYWORD for parameter in parameters.values())
    options = {name: value for name, value in offered.items() if takes_any or name in parameters}
    if request.model and "model" in parameters:
        options["model"] = request.model

    with ExitStack() as stack:
        for folder in _SKILL_FOLDERS:
            stack.enter_context(installed(request.skills, request.workspace, folder, request.shared))
        if request.skills and request.access is Access.WORK:
            for name in _EXPECTED_AT_ROOT:
                if (request.skills[0] / name).exists() and not (request.workspace / name).exists():
                    stack.enter_context(borrowed(request.skills[0] / name, request.workspace, name))
        if "workspace_dir" not in options:
            stack.enter_context(_inside(request.workspace))
        return _await(lambda: _call(runner, request, options), request)


@contextmanager
def _inside(workspace: Path) -> Iterator[None]:
    """A runner that takes no workspace runs in the current folder, which all threads share."""
    with _directory_lock:
        before = Path.cwd()
        os.chdir(workspace)
        try:
            yield
        finally:
            os.chdir(before)


def _await(call: Callable[[], AgentRun], request: AgentRequest) -> AgentRun:
    """A blocking call cannot be stopped, so it runs in a thread that can be left behind."""
    outcome: Future[AgentRun] = Future()

    def work() -> None:
        try:
            outcome.set_result(call())
        except (TimeoutExpired, TimeoutError):
            outcome.set_result(_no_answer(request))
        except (AgentNotAvailableError, FileNotFoundError) as error:
            outcome.set_result(AgentRun(Ending.ERRORED, Fault.SETUP, str(error)))
        except (Exception, SystemExit) as error:  # someone else's code may raise anything
            message = f"{type(error).__name__}: {error}"
            outcome.set_result(AgentRun(Ending.ERRORED, classify(message), message))

    started = time.monotonic()
    if not request.cancel.is_set():
        threading.Thread(target=work, daemon=True).start()
    while not wait([outcome], timeout=0.05).done:
        if request.cancel.is_set():
            return AgentRun(Ending.CANCELLED)
        if time.monotonic() - started > request.timeout + _GRACE_SECONDS:
            return _no_answer(request)
    run = outcome.result()
    run.elapsed_seconds = run.elapsed_seconds or time.monotonic() - started
    return run


def _call(runner: AgentRunner, request: AgentRequest, options: Mapping[str, Any]) -> AgentRun:
    result: tuple[Any, ...] = runner.run_prompt(asking_to_load(request), **options)
    if not isinstance(result, (tuple, list)) or len(result) not in (2, 4):
        shapes = "(stdout, stderr, exit_code, seconds) or (output, tokens)"
        return AgentRun(Ending.ERRORED, Fault.SETUP, f"run_prompt must return {shapes}.")
    output, stderr, exit_code, seconds = result if len(result) == 4 else (result[0], "", 0, 0)
    run = _parse(runner, output) if output else AgentRun()
    run.elapsed_seconds = float(seconds)
    if len(result) == 2 and not run.usage.total:
        run.usage = _usage(runner, result[1])
    names = skill_names(request.skills)
    for call in run.tool_calls:
        note_skill_use(run, call, names)
    if not isinstance(runner, ClaudeRunner):  # an agent with no skill tool loads a skill by reading it
        run.activated, run.read_directly = list(dict.fromkeys(run.activated + run.read_directly)), []

    if exit_code == _TIMED_OUT and (seconds >= request.timeout or "time" in str(stderr).lower()):
        if not run.steps:
            return _no_answer(request)
        run.ending = Ending.OUT_OF_TIME
    elif exit_code:
        run.error = f"exit code {exit_code}: {str(stderr or run.text or output).strip() or 'no output'}"
        run.ending, run.fault = Ending.ERRORED, classify(run.error)
    elif not run.text.strip() and not run.tool_calls:
        run.ending, run.fault = Ending.ERRORED, Fault.TRANSIENT
        run.error = (
            f"the runner gave no answer and no tool call: {str(output or stderr).strip() or 'no output'}"
        )
    return run


def _parse(runner: AgentRunner, output: str) -> AgentRun:
    parsed: Any = runner.parse_output(output)
    if isinstance(parsed, Mapping):
        parsed = parsed.get("text"), parsed.get("tool_calls"), parsed.get("token_counts")
    text, calls, tokens = parsed
    run = AgentRun(text=str(text or ""), usage=_usage(runner, tokens))
    run.steps += [_tool_call(call) for call in calls or ()]
    if run.text:
        run.steps.append(run.text)
    return run


def _tool_call(call: object) -> ToolCall:
    """These runners need not report a tool's result, so a call counts as having succeeded."""
    fields: Mapping[str, Any] = call if isinstance(call, Mapping) else {"name": call}
    given = json.loads(json.dumps(fields.get("input") or {}, default=str, skipkeys=True))  # to be stored
    arguments = dict(given) if isinstance(given, Mapping) else {"input": given}
    tool_call = ToolCall(str(fields.get("name", "")), arguments, str(fields.get("id", "")), status="ok")
    if fields.get("status") in ("error", "denied"):
        tool_call.status = fields["status"]
    return tool_call


def _usage(runner: AgentRunner, tokens: object) -> Usage:
    if isinstance(tokens, Mapping):
        usage = Usage(**{name: int(tokens.get(name) or 0) for name in vars(Usage())})
        if any(name in tokens for name in vars(usage)):
            return usage
        tokens = runner.total_tokens(tokens) if tokens else 0  # its counts have names of their own
    # A bare total: most of an agent's tokens are input.
    return Usage(input_tokens=int(tokens) if isinstance(tokens, (int, float)) else 0)


def _no_answer(request: AgentRequest) -> AgentRun:
    return AgentRun(Ending.ERRORED, Fault.NO_ANSWER, f"no answer from the model in {request.timeout:g} s")
