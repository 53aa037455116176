"""The two solvers: a model with a shell, and the task's own reference solution."""

from __future__ import annotations

from pathlib import Path

from inspect_ai.event import ModelEvent
from inspect_ai.log import transcript
from inspect_ai.model import ChatMessageSystem, ChatMessageTool, get_model
from inspect_ai.solver import Generate, Solver, TaskState, basic_agent, solver
from inspect_ai.tool import Tool, ToolDef, ToolError
from inspect_ai.util import LimitExceededError, OutputLimitExceededError, sandbox, time_limit

from contractbench_inspect import archives
from contractbench_inspect.dataset import task_of
from contractbench_inspect.errors import one_of
from contractbench_inspect.harbor import files_under, read_text
from contractbench_inspect.protocols import PROTOCOLS, SYSTEM_MESSAGE, Limits, paper_sampling
from contractbench_inspect.rejections import rejection
from contractbench_inspect.server import prepare_sandbox, start_server

__all__ = ["contract_agent", "oracle_solver"]

_MAX_ARGUMENT_BYTES = 128 * 1024  # Linux starts no program with a longer argument.
_CUT_SHORT = "model call cancelled"  # Inspect's error for a call that a limit interrupted.


@solver
def contract_agent(
    max_messages: int | None = None, protocol: str = "default", prompt: str | None = None
) -> Solver:
    """A model with a bash tool. `max_messages` and `prompt` replace the protocol's own."""
    limits = PROTOCOLS[one_of("protocol", protocol, PROTOCOLS)]
    start = start_server()
    until_submitted = basic_agent(init=[], message_limit=max_messages or limits.max_messages)

    async def work(state: TaskState, generate: Generate) -> TaskState:
        if limits.max_turns is None:
            return await until_submitted(state, generate)
        state.message_limit = max_messages or state.message_limit
        for _ in range(limits.max_turns):
            state = await generate(state, tool_calls="single", **paper_sampling(get_model()))
            if not isinstance(state.messages[-1], ChatMessageTool):
                break
        return state

    async def solve(state: TaskState, generate: Generate) -> TaskState:
        state.messages.insert(0, ChatMessageSystem(content=prompt or SYSTEM_MESSAGE))
        state.tools.insert(0, _bash(limits))
        await start(state, generate)
        seconds = limits.episode_seconds
        try:
            with time_limit(task_of(state.metadata).agent_seconds if seconds == "task.toml" else seconds):
                state = await work(state, generate)
        except LimitExceededError as reached:
            _require_an_answer()
            # An outage or an endless rate limit says nothing of the model, so it must not become a 0.
            if reached.type == "time" and (outage := _outage(state)):
                raise RuntimeError(outage) from None
            raise
        _require_an_answer()
        return state

    return solve


def _ended_calls() -> list[ModelEvent]:
    calls = [event for event in transcript().events if isinstance(event, ModelEvent)]
    return [call for call in calls if not call.pending and _CUT_SHORT not in (call.error or "")]


def _require_an_answer() -> None:
    """An episode that ended on the API's error has no score."""
    outputs = [call.output for call in _ended_calls() if not call.error]
    if outputs and (cause := rejection(outputs[-1], answered_before=len(outputs) > 1)):
        raise RuntimeError(cause) from None


def _outage(state: TaskState) -> str | None:
    """Why the time that ran out was the API's doing, if it was."""
    ended = _ended_calls()
    if ended and ended[-1].error:
        return f"The episode's time ran out while the model's API was failing: {ended[-1].error}"
    if not any(message.role == "assistant" for message in state.messages):
        return "The model did not answer once within the episode's time limit."
    return None


@solver
def oracle_solver() -> Solver:
    """Run solution/solve.sh where the agent would run, within the task's own time limit. Calls no model."""
    start = start_server()

    async def solve(state: TaskState, generate: Generate) -> TaskState:
        task = task_of(state.metadata)
        solution = task.folder / "solution"
        files: dict[str, bytes | Path] = {f"/solution/{n}": path for n, path in files_under(solution).items()}
        files["/solution/solve.sh"] = (
            f"{read_text(solution / 'solve.sh')}\n{task.oracle_last_step}\n".encode()
        )
        await prepare_sandbox()(state, generate)
        await archives.upload(sandbox(), files)
        await start(state, generate)
        with time_limit(task.agent_seconds):
            result = await sandbox().exec(["bash", "/solution/solve.sh"], concurrency=False)
        state.metadata["oracle_returncode"] = result.returncode
        return state

    return solve


def _bash(limits: Limits) -> Tool:
    """Inspect's own bash tool runs one command a core under Docker: those that sleep would stall the rest."""
    keeps_the_beginning = limits.max_turns is not None  # As the paper's runner does.

    async def execute(command: str) -> str:
        """Run a bash command and return its output.

        Args:
            command: The bash command to run.
        """
        if len(command.encode(errors="replace")) >= _MAX_ARGUMENT_BYTES:
            raise ToolError("The command is too long. Write it to a file in several parts.")
        try:
            result = await sandbox().exec(
                ["bash", "-c", command],
                timeout=limits.command_seconds,
                timeout_retry=False,
                concurrency=False,
            )
            output = "\n".join(filter(None, (result.stdout, result.stderr)))
        except OutputLimitExceededError as flood:
            output = f"{flood.truncated_output}\n[stopped after {flood.limit_str} of output]"
        if keeps_the_beginning and len(output) > limits.max_output:
            return f"{output[: limits.max_output]}\n[cut: {len(output)} characters in all]"
        return output

    return ToolDef(execute, name="bash", max_output=0 if keeps_the_beginning else limits.max_output).as_tool()
