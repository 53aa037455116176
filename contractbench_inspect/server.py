"""Start and stop a task's server, in whichever kind of sandbox the sample has."""

from __future__ import annotations

import json
from dataclasses import asdict

from inspect_ai.solver import Generate, Solver, TaskState, solver
from inspect_ai.util import SandboxEnvironment, background, sandbox

from contractbench_inspect.dataset import task_of
from contractbench_inspect.host_load import HostLoad
from contractbench_inspect.sandbox import MARKER, SERVER

OUTPUT_DIR = "/root/output"
VERSIONS_KEY = "contractbench:server_versions"
LOAD_KEY = "contractbench:host_load"
_PREPARED_KEY = "contractbench:prepared"
_START_SECONDS = 60
_SERVE = """
import json, platform, sys
import fastapi, pydantic, starlette, uvicorn
versions = {module.__name__: module.__version__ for module in (fastapi, pydantic, starlette, uvicorn)}
with open("/tmp/server.versions", "w") as file:
    json.dump({"python": platform.python_version(), **versions}, file)
sys.path.insert(0, "/app")
uvicorn.run("server:app", host="0.0.0.0", port=8080, log_level="warning")
"""
# It waits for the port and sends no request, which the server might log or count.
_START = f"""
mkdir -p /root/logs {OUTPUT_DIR}
setsid "$@" > /tmp/server.out 2>&1 < /dev/null &
echo $! > /tmp/server.pid
until (: < /dev/tcp/127.0.0.1/8080) 2> /dev/null; do
  if ! kill -0 $! 2> /dev/null || (( SECONDS > {_START_SECONDS} )); then
    tail -n 20 /tmp/server.out >&2
    exit 1
  fi
  sleep 0.1
done
cat /tmp/server.versions 2> /dev/null || true
"""
_STOP = 'kill -KILL -- "-$(cat /tmp/server.pid)" || { tail -n 20 /tmp/server.out >&2; exit 1; }'


class ServerError(RuntimeError):
    """The episode was not a fair test, so it gets no score."""


def is_shared(state: TaskState) -> bool:
    return bool(state.metadata["isolation"] == "shared")


def server_sandbox(state: TaskState) -> SandboxEnvironment:
    return sandbox() if is_shared(state) else sandbox(SERVER)


@solver
def prepare_sandbox() -> Solver:
    """Go no further in a sandbox that is not the task's: Inspect's `--sandbox local` would be the host."""

    async def solve(state: TaskState, generate: Generate) -> TaskState:
        if _PREPARED_KEY not in state.store:
            command = ["sh", "-c", f'test -n "${MARKER}" && mkdir -p {OUTPUT_DIR}']
            if not (await sandbox().exec(command, concurrency=False)).success:
                raise ServerError(
                    "This is not the task's sandbox. Choose one with -T sandbox=, not --sandbox."
                )
            state.store.set(_PREPARED_KEY, True)
        return state

    return solve


@solver
def start_server() -> Solver:
    """Have the server listening on localhost:8080. Some servers' clocks run from here, so do this last."""

    async def solve(state: TaskState, generate: Generate) -> TaskState:
        if VERSIONS_KEY in state.store:
            return state
        await prepare_sandbox()(state, generate)
        launch = task_of(state.metadata).image.own_server_command() or ["python3", "-c", _SERVE]
        command = ["bash", "-c", _START, "start", *launch]
        result = await server_sandbox(state).exec(command, timeout=2 * _START_SECONDS, concurrency=False)
        if not result.success:
            raise ServerError(f"The server of {state.sample_id} did not start on port 8080.\n{result.stderr}")
        state.store.set(VERSIONS_KEY, json.loads(result.stdout or "{}"))
        background(_record_load, state)
        return state

    return solve


async def stop_server(state: TaskState) -> None:
    """Close the log to further requests."""
    if VERSIONS_KEY not in state.store:
        raise ServerError(f"The server of {state.sample_id} was never started.")
    result = await server_sandbox(state).exec(["bash", "-c", _STOP], timeout=60, concurrency=False)
    if not result.success and not is_shared(state):  # In a shared sandbox it may be the agent's doing.
        raise ServerError(f"The server of {state.sample_id} died during the episode.\n{result.stderr}")


async def _record_load(state: TaskState) -> None:
    load = HostLoad()
    try:
        await load.watch()
    finally:
        state.store.set(LOAD_KEY, asdict(load))
