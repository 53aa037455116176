"""Sandboxes on bubblewrap, where the host's system and this Python stand in for a task's image."""

from __future__ import annotations

import functools
import os
import shutil
import subprocess
import sys
from typing import TYPE_CHECKING

from contractbench_inspect.errors import SetupError
from contractbench_inspect.sandbox import MARKER, SERVER, SandboxStatus, bwrap_commands

if TYPE_CHECKING:
    from inspect_ai.util import SandboxEnvironmentSpec

    from contractbench_inspect.harbor import ContractTask

_HOST_PROGRAMS = {"bwrap": "bubblewrap", "nsenter": "util-linux"}
_SYSTEM_PROGRAMS = {
    "setpriv": "util-linux",
    "bash": "bash",
    "curl": "curl",
    "python3": "python3",
    "tar": "tar",
}
_ALLOW_NAMESPACES = (
    "On Ubuntu 23.10 or later: `sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0`. "
    "On other hosts: `sudo sysctl user.max_user_namespaces=15000` and, where it exists, "
    "`kernel.unprivileged_userns_clone=1`. In a container, or if you may not change these, use Docker."
)
_LOAD_SERVER_PACKAGES = (
    "import fastapi, pytest, python_multipart, uvicorn, _pytest.config as config;"
    "uvicorn.Config(fastapi.FastAPI()).load(); config.get_config()"
)


def status() -> SandboxStatus:
    found = _probe()
    if not found.usable:
        _probe.cache_clear()  # The user may mend it while this process lives.
    return found


@functools.cache
def _probe() -> SandboxStatus:
    if sys.platform != "linux":
        return SandboxStatus("bwrap", "bubblewrap runs only on Linux.", "Use Docker.")
    missing = {package for name, package in _HOST_PROGRAMS.items() if not shutil.which(name)}
    for name, package in _SYSTEM_PROGRAMS.items():
        if not shutil.which(name, path=bwrap_commands.SYSTEM_PATH):
            missing.add(package)
    if missing:
        packages = " ".join(sorted(missing))
        return SandboxStatus(
            "bwrap", f"Not installed: {packages}.", f"Run `sudo apt-get install {packages}`."
        )
    if reason := _try_a_sandbox():
        problem = (
            f"bubblewrap cannot make a sandbox, most likely as user namespaces are forbidden ({reason})."
        )
        return SandboxStatus("bwrap", problem, _ALLOW_NAMESPACES)
    return SandboxStatus("bwrap")


def agent_spec() -> SandboxEnvironmentSpec:
    from inspect_ai.util import SandboxEnvironmentSpec

    from contractbench_inspect.sandbox.bwrap_provider import BubblewrapConfig

    return SandboxEnvironmentSpec("bwrap", BubblewrapConfig())


def obstacle(task: ContractTask) -> str | None:
    return task.image.beyond_plain_python()


def task_spec(task: ContractTask, shared: bool) -> SandboxEnvironmentSpec:
    from inspect_ai.util import SandboxEnvironmentSpec

    from contractbench_inspect._assets import cache_root
    from contractbench_inspect.sandbox.bwrap_provider import Box, BubblewrapConfig

    _load_server_packages()
    server = Box(
        name="default" if shared else SERVER,
        files=tuple((str(source), target) for target, source in task.image.copied_files().items()),
        env=(*task.image.variables().items(), (MARKER, "1")),
        writable=("/tests", "/logs", "/solution"),
        host_python=True,
    )
    agent = Box(env=((MARKER, "1"),), writable=("/solution",))
    hidden = (str(task.folder.parent), str(cache_root()))
    return SandboxEnvironmentSpec(
        "bwrap",
        BubblewrapConfig(boxes=(server,) if shared else (agent, server), hidden=hidden),
    )


def _try_a_sandbox() -> str:
    settings = bwrap_commands.settings_pipes()
    try:
        result = subprocess.run(
            bwrap_commands.create(settings),
            input="",
            capture_output=True,
            text=True,
            pass_fds=list(settings.values()),
            timeout=60,
            check=False,
        )
    except (OSError, subprocess.TimeoutExpired) as error:
        return str(error)
    finally:
        for descriptor in settings.values():
            os.close(descriptor)
    return "" if result.returncode == 0 else result.stderr.strip() or f"exit status {result.returncode}"


@functools.cache
def _load_server_packages() -> None:
    """Check them, and leave their bytecode behind: in a read-only mount each episode would compile anew."""
    command = [sys.executable, "-P", "-c", _LOAD_SERVER_PACKAGES]
    env = {name: value for name, value in os.environ.items() if name != "PYTHONDONTWRITEBYTECODE"}
    result = subprocess.run(command, capture_output=True, text=True, env=env, check=False)
    if result.returncode:
        reason = result.stderr.strip().rpartition("\n")[2]
        raise SetupError(f'Task servers cannot run on this Python ({reason}). Install "skill-eval[bench]".')
