"""One trial as one Inspect sample. Reads its job from standard input and prints JSON events."""

from __future__ import annotations

import json
import os
import posixpath
import shlex
import sys
from contextlib import suppress
from pathlib import Path
from typing import Any

from inspect_ai import Task, eval
from inspect_ai.dataset import Sample
from inspect_ai.model import (
    ChatMessageAssistant,
    ChatMessageTool,
    ChatMessageUser,
    ModelOutput,
    ModelUsage,
    execute_tools,
    get_model,
)
from inspect_ai.solver import Generate, Solver, TaskState, solver
from inspect_ai.tool import Tool, ToolCall, ToolDef, ToolError, ToolParams, bash, grep, list_files, read_file
from inspect_ai.util import sandbox

from contractbench_inspect import archives
from contractbench_inspect._assets import WORKDIR
from contractbench_inspect.rejections import rejection
from contractbench_inspect.sandbox import agent_sandbox
from contractbench_inspect.skills import INSTALL_DIR, offer_skills, read_skills
from skill_eval.agents import mock_server
from skill_eval.agents.converse import NEXT_TURN
from skill_eval.agents.protocol import Access
from skill_eval.agents.workspace import shared_places


def main() -> None:
    job = json.load(sys.stdin)
    os.chdir(job["user_folder"])  # for the keys in the user's .env, rather than one among the case's files
    access = Access(job["access"])
    try:
        solvers = [_converse(job)]
        if access is not Access.NONE:
            solvers.insert(0, offer_skills(job["skills"]))
        task = Task(
            [Sample(job["prompt"])],
            solver=solvers,
            sandbox=None if access is Access.NONE else agent_sandbox(),
        )
        # The providers' own libraries retry a little; Inspect's retries on top have no end.
        [log] = eval(
            task,
            model=job["model"],
            max_retries=0,
            log_dir=job["logs"],
            log_realtime=False,
            display="none",
            temperature=job["temperature"],
        )
    except Exception as error:  # an unknown model, a missing library or key, a skill it cannot read
        _emit("error", message=str(error), status=None, setup=True)
        return
    if log.error:
        _emit("error", message=log.error.message, status=None, setup=False)


@solver
def _converse(job: dict[str, Any]) -> Solver:
    access, workspace = Access(job["access"]), Path(job["workspace"])
    shared = shared_places(INSTALL_DIR, {name: Path(path) for name, path in job["shared"].items()})

    async def solve(state: TaskState, generate: Generate) -> TaskState:
        given = [path for path in workspace.rglob("*") if path.is_file() and not path.is_symlink()]
        if access is not Access.NONE:
            state.tools += [read_file(), list_files(), grep()]
            files = {f"{WORKDIR}/{path.relative_to(workspace).as_posix()}": path for path in given}
            await archives.upload(sandbox(), shared | files)
            await _copy_empty_folders_and_links(workspace)
            state.tools += [_mock_tool(name, tool) for name, tool in job["mocks"].items()]
        if access is Access.WORK:
            state.tools.append(_bash_with(job["env"]) if job["env"] else bash())
        if job["load"]:
            await _load(state, read_skills(job["skills"][:1])[0].definition.name)
        await _answer(state)
        for message in job["turns"]:
            _emit("done")
            _emit(NEXT_TURN)
            state.messages.append(ChatMessageUser(content=message))
            await _answer(state)
        if access is Access.WORK:
            await _bring_back(workspace, given)
        _emit("done")
        return state

    return solve


async def _answer(state: TaskState) -> None:
    while (output := await _ask(state)).message.tool_calls:
        await _run_tools(state)
    state.output = output


async def _run_tools(state: TaskState) -> None:
    results, _ = await execute_tools(state.messages, state.tools)
    state.messages += results
    for result in results:
        if isinstance(result, ChatMessageTool):
            status, text = ("error", result.error.message) if result.error else ("ok", result.text)
            _emit("result", id=result.tool_call_id, status=status, output=text)


async def _load(state: TaskState, name: str) -> None:
    call = ToolCall("loadskill", "skill", {"command": name})
    state.messages.append(ChatMessageAssistant(content="", tool_calls=[call]))
    _emit("loading", id=call.id, name=call.function, input=call.arguments)
    await _run_tools(state)


def _mock_tool(name: str, tool: dict[str, Any]) -> Tool:
    async def execute(**kwargs: Any) -> str:
        text, failed = mock_server.reply(tool, kwargs)
        if failed:
            raise ToolError(text)
        return text

    parameters = ToolParams.model_validate({"additionalProperties": True, **tool["input_schema"]})
    for key, parameter in parameters.properties.items():
        parameter.description = parameter.description or key  # Inspect insists on one
    return ToolDef(execute, name, tool["description"], parameters).as_tool()


def _bash_with(env: dict[str, str]) -> Tool:
    plain = ToolDef(bash())
    exports = " ".join(shlex.quote(f"{name}={value}") for name, value in env.items())

    async def execute(command: str) -> str:
        return str(await plain.tool(f"export {exports}\n{command}"))

    return ToolDef(execute, plain.name, plain.description, plain.parameters).as_tool()


async def _copy_empty_folders_and_links(workspace: Path) -> None:
    """A case's setup can make these, and a new git repository is none without its empty folders."""
    commands = []
    for path in workspace.rglob("*"):
        place = f"{WORKDIR}/{path.relative_to(workspace).as_posix()}"
        if path.is_symlink():
            commands += [
                ["mkdir", "-p", posixpath.dirname(place)],
                ["ln", "-s", "--", str(path.readlink()), place],
            ]
        elif path.is_dir() and not any(path.iterdir()):
            commands.append(["mkdir", "-p", place])
    if commands:
        await sandbox().exec(["bash"], input="\n".join(map(shlex.join, commands)))


async def _ask(state: TaskState) -> ModelOutput:
    try:
        output = await get_model().generate(state.messages, state.tools)
    except Exception as error:
        # Inspect wraps the provider's error in one that quotes the request.
        cause: BaseException = error
        while cause.__cause__ and (hasattr(cause, "provider_message") or not hasattr(cause, "status_code")):
            cause = cause.__cause__
        _emit(
            "error",
            message=f"{type(cause).__name__}: {cause}",
            status=getattr(cause, "status_code", None),
            setup=False,
        )
        raise
    if rejected := rejection(output, any(message.role == "assistant" for message in state.messages)):
        _emit("error", message=rejected, status=None, setup=False)
        raise RuntimeError(rejected)
    state.messages.append(output.message)
    usage = output.usage or ModelUsage()
    counts = {
        "input_tokens": usage.input_tokens,
        "output_tokens": usage.output_tokens,
        "cache_read_input_tokens": usage.input_tokens_cache_read or 0,
        "cache_creation_input_tokens": usage.input_tokens_cache_write or 0,
    }
    _emit(
        "answer",
        text=output.message.text,
        usage=counts,
        cost=usage.total_cost,
        model=str(get_model()),
        stop=output.stop_reason,
    )
    for call in output.message.tool_calls or ():
        _emit("call", id=call.id, name=call.function, input=call.arguments)
    return output


async def _bring_back(workspace: Path, given: list[Path]) -> None:
    """Make the workspace what the sandbox's folder has become."""
    files, left_behind = await archives.download_plain_files(sandbox(), WORKDIR)
    if left_behind:
        _emit(
            "note",
            text=f"[Not copied out of the sandbox, being links or too large: {', '.join(left_behind)}]",
        )
    else:
        for path in given:
            if path.relative_to(workspace).as_posix() not in files:
                path.unlink()
    for name, data in files.items():
        target = workspace / name
        if target.resolve().is_relative_to(workspace.resolve()):
            target.parent.mkdir(parents=True, exist_ok=True)
            target.unlink(missing_ok=True)  # git's objects are read-only
            target.write_bytes(data)
    # A link stands for each of these, so that no check takes it for absent or reads its old content.
    for name in left_behind:
        target = workspace / name
        if name not in files and target.parent.resolve().is_relative_to(workspace.resolve()):
            with suppress(OSError):
                target.parent.mkdir(parents=True, exist_ok=True)
                target.unlink(missing_ok=True)
                target.symlink_to("not copied out of the sandbox")


def _emit(kind: str, **fields: Any) -> None:
    with suppress(BrokenPipeError):  # skill-eval was killed, and the sandbox still has to be removed
        print(json.dumps({"type": kind, **fields}), file=sys.__stdout__, flush=True)


if __name__ == "__main__":
    main()
