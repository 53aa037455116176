"""Compose projects for Inspect's Docker provider, built from each task's own Dockerfile."""

from __future__ import annotations

import hashlib
import json
import shutil
import subprocess
import tempfile
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from contractbench_inspect._assets import WORKDIR, build_root
from contractbench_inspect.sandbox import MARKER, SERVER, SandboxStatus

if TYPE_CHECKING:
    from inspect_ai.util import SandboxEnvironmentSpec

    from contractbench_inspect.harbor import ContractTask

_PLAIN_IMAGE = "python:3.12-slim"
# The image's own entry point would start the server's clock long before the agent begins.
_IDLE = {
    "entrypoint": ["sleep", "infinity"],
    "command": [],
    "init": True,
    "user": "root",
    "cap_drop": ["NET_RAW"],
    "stop_grace_period": "1s",
    "network_mode": "none",
}


def status() -> SandboxStatus:
    if not shutil.which("docker"):
        return SandboxStatus("docker", "Docker is not installed.", "Install Docker Engine or Docker Desktop.")
    if not _succeeds("version"):
        fix = "Start it, and check that `docker version` works for this user."
        return SandboxStatus("docker", "The Docker engine does not answer.", fix)
    if not _succeeds("compose", "version"):
        return SandboxStatus("docker", "Docker Compose is missing.", "Install Docker's Compose plugin.")
    return SandboxStatus("docker")


def agent_spec() -> SandboxEnvironmentSpec:
    return _project("agent", {"default": {**_IDLE, "image": _PLAIN_IMAGE, "working_dir": WORKDIR}}, {})


def obstacle(task: ContractTask) -> str | None:
    return None


def task_spec(task: ContractTask, shared: bool) -> SandboxEnvironmentSpec:
    server_files = {name: path.read_bytes() for name, path in task.image.context.items()}
    server_files["Dockerfile"] = task.image.server_dockerfile().encode()
    files = {f"{SERVER}/{name}": data for name, data in server_files.items()}
    executables = {
        f"{SERVER}/{name}" for name, path in task.image.context.items() if path.stat().st_mode & 0o100
    }
    server = _service(SERVER, server_files)
    if shared:
        return _project(task.name, {"default": server}, files, executables)
    files["agent/Dockerfile"] = task.image.agent_dockerfile().encode()
    agent = _service("agent", {"Dockerfile": files["agent/Dockerfile"]})
    agent |= {"network_mode": f"service:{SERVER}", "working_dir": WORKDIR, "tmpfs": [f"{WORKDIR}:exec"]}
    return _project(task.name, {"default": agent, SERVER: server}, files, executables)


def _service(role: str, context: Mapping[str, bytes]) -> dict[str, Any]:
    # Named by content, so that Inspect keeps the image and every task with the same one shares it.
    image = f"contractbench-{role}:{_digest(context)}"
    return {**_IDLE, "build": {"context": role}, "image": image, "environment": {MARKER: "1"}}


def _project(
    name: str, services: dict[str, Any], files: dict[str, bytes], executables: set[str] | None = None
) -> SandboxEnvironmentSpec:
    """Write a project once, whole or not at all: other runs may be reading it."""
    from inspect_ai.util import SandboxEnvironmentSpec

    files = files | {"compose.yaml": json.dumps({"services": services}, indent=2).encode()}
    folder = build_root() / f"{name}-{_digest(files)}"
    if not folder.is_dir():
        folder.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
            draft = Path(scratch, "project")
            for relative, data in files.items():
                (draft / relative).parent.mkdir(parents=True, exist_ok=True)
                (draft / relative).write_bytes(data)
                (draft / relative).chmod(0o755 if relative in (executables or ()) else 0o644)
            try:
                draft.rename(folder)
            except OSError:
                if not folder.is_dir():
                    raise
    return SandboxEnvironmentSpec("docker", str(folder / "compose.yaml"))


def _digest(files: Mapping[str, bytes]) -> str:
    listing = sorted((name, hashlib.sha256(data).hexdigest()) for name, data in files.items())
    return hashlib.sha256(json.dumps(listing).encode()).hexdigest()[:16]


def _succeeds(*arguments: str) -> bool:
    try:
        return (
            subprocess.run(["docker", *arguments], capture_output=True, timeout=30, check=False).returncode
            == 0
        )
    except (OSError, subprocess.TimeoutExpired):
        return False
