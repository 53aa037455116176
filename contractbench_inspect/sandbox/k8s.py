"""One pod an episode, on the images of the Docker layout. `k8s_images` puts those in a registry."""

from __future__ import annotations

import hashlib
import json
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING

from contractbench_inspect._assets import WORKDIR, build_root
from contractbench_inspect.errors import SetupError
from contractbench_inspect.sandbox import MARKER, SERVER, SandboxStatus, docker
from contractbench_inspect.sandbox.helm import PROVIDER, helm_status

if TYPE_CHECKING:
    from inspect_ai.util import SandboxEnvironmentSpec

    from contractbench_inspect.harbor import ContractTask


def status() -> SandboxStatus:
    if not find_spec("k8s_sandbox"):
        fix = "Install skill-eval with its k8s extra, on Python 3.11 or later."
        return SandboxStatus("k8s", "inspect-k8s-sandbox is not installed.", fix)
    if not (helm := helm_status()).usable:
        return helm

    from contractbench_inspect.sandbox import k8s_settings

    try:
        k8s_settings.registry()
        k8s_settings.pod_settings()
    except SetupError as error:
        return SandboxStatus("k8s", str(error), "See docs/sandboxes.md.")

    from contractbench_inspect.sandbox.k8s_provider import cluster_status

    return cluster_status()


def agent_spec() -> SandboxEnvironmentSpec:
    return _pod({"name": "default", "image": "python:3.12-slim", "emptyWorkdir": WORKDIR})


def obstacle(task: ContractTask) -> str | None:
    return None


def task_spec(task: ContractTask, shared: bool) -> SandboxEnvironmentSpec:
    image = {service: name for service, (name, _) in images(task, shared).items()}
    if shared:
        return _pod({"name": "default", "image": image["default"]})
    agent = {"name": "default", "image": image["default"], "emptyWorkdir": WORKDIR}
    return _pod(agent, {"name": SERVER, "image": image[SERVER]})


def images(task: ContractTask, shared: bool) -> dict[str, tuple[str, Path]]:
    """For each of the task's environments, its image's name in the registry and the folder to build."""
    from contractbench_inspect.sandbox.k8s_settings import registry

    compose = Path(str(docker.task_spec(task, shared).config))
    return {
        name: (f"{registry()}/{service['image']}", compose.parent / service["build"]["context"])
        for name, service in json.loads(compose.read_bytes())["services"].items()
    }


def _pod(*containers: dict[str, str]) -> SandboxEnvironmentSpec:
    """The config is a path and not a model, so that the log opens where the k8s extra is missing."""
    from filelock import FileLock
    from inspect_ai.util import SandboxEnvironmentSpec

    from contractbench_inspect.sandbox import k8s_provider, k8s_settings  # noqa: F401  (registers PROVIDER)

    layout = {"containers": containers, "marker": MARKER}
    values = json.dumps(k8s_settings.pod_settings() | layout, indent=2).encode()
    path = build_root() / "k8s" / f"values-{hashlib.sha256(values).hexdigest()[:16]}.json"
    path.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(path.parent / "lock"):
        if not path.exists():  # Written once and whole: another run's Helm may be reading it.
            path.with_suffix(".draft").write_bytes(values)
            path.with_suffix(".draft").replace(path)
    return SandboxEnvironmentSpec(PROVIDER, str(path))
