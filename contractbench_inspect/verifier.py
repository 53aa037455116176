"""Run a task's verifier on the agent's output, on the server's side of the wall."""

from __future__ import annotations

import math
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from inspect_ai.solver import TaskState
from inspect_ai.util import OutputLimitExceededError, SandboxEnvironment, sandbox

from contractbench_inspect import archives
from contractbench_inspect.harbor import ContractTask, files_under
from contractbench_inspect.server import OUTPUT_DIR, is_shared, server_sandbox, stop_server

# Not the task's test.sh, which installs packages from the network and writes 0 when that fails.
_VERIFY = """
shopt -s dotglob
rm -rf /logs/verifier/* /tests/* "$@" && mkdir -p /logs/verifier "$@" &&
  tar --extract --touch --no-same-owner --directory / || exit
PYTEST_DISABLE_PLUGIN_AUTOLOAD=1 python3 -m pytest /tests/test_outputs.py \\
  -q --tb=short --assert=plain -p no:cacheprovider 2>&1 | tail -c 2000
"""


class VerifierError(RuntimeError):
    """The verifier gave no usable reward through no fault of the agent, so the episode gets no score."""


@dataclass(frozen=True)
class Verdict:
    reward_txt: str | None  # None if the verifier choked on the agent's output.
    reward_json: str | None
    server_log: str
    output_left_behind: list[str]


async def verify(state: TaskState, task: ContractTask) -> Verdict:
    await stop_server(state)
    server = server_sandbox(state)
    log = await _read(server, "/root/logs/server.json") or ""
    output, left_behind = None, list[str]()
    if not is_shared(state):
        output, left_behind = await archives.download_plain_files(sandbox(), OUTPUT_DIR)
    reward, _ = await _run(server, task, output)
    if reward is not None:
        return Verdict(reward, await _read(server, "/logs/verifier/reward.json"), log, left_behind)
    # Whose fault? A verifier that works once the agent's output is gone was stopped by that output.
    control, report = await _run(server, task, {})
    if control is None:
        raise VerifierError(
            f"The verifier of {task.name} wrote no /logs/verifier/reward.txt. "
            f"tests/test_outputs.py must write it, even when there is no output.\n{report}"
        )
    return Verdict(None, None, log, left_behind)


async def _run(
    server: SandboxEnvironment, task: ContractTask, output: Mapping[str, bytes] | None
) -> tuple[str | None, str]:
    """The reward and the end of pytest's report. `output` replaces what the server left in that folder."""
    files: dict[str, bytes | Path] = {f"{OUTPUT_DIR}/{name}": data for name, data in (output or {}).items()}
    files |= {f"/tests/{name}": path for name, path in files_under(task.folder / "tests").items()}
    command = ["bash", "-c", _VERIFY, "verify", *([] if output is None else [OUTPUT_DIR])]
    seconds = math.ceil(task.verifier_seconds)
    try:
        result = await server.exec(command, input=archives.pack(files), timeout=seconds, concurrency=False)
    except TimeoutError:
        return None, f"It did not finish in {seconds} s."
    if not result.success:
        raise VerifierError(f"The verifier of {task.name} could not be set up.\n{result.stderr}")
    return await _read(server, "/logs/verifier/reward.txt"), result.stdout


async def _read(server: SandboxEnvironment, path: str) -> str | None:
    try:
        return (await server.read_file(path, text=False)).decode("utf-8-sig", errors="replace")
    except FileNotFoundError:
        return None
    except OutputLimitExceededError as error:
        raise VerifierError(f"{path} is larger than {error.limit_str}.") from None
