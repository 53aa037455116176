"""inspect-k8s-sandbox's provider, with an environment for each container of the episode's pod.

It knows only a pod's first container. But a task's server must answer on the agent's localhost, and on
Kubernetes only the containers of one pod share that. All that we use of its private names is in this file.
"""

from __future__ import annotations

import copy
import json
from dataclasses import replace
from pathlib import Path

from inspect_ai.util import ExecResult, SandboxEnvironment, SandboxEnvironmentConfigType, sandboxenv
from k8s_sandbox import K8sSandboxEnvironment, K8sSandboxEnvironmentConfig
from k8s_sandbox._kubernetes_api import get_default_namespace, k8s_client
from k8s_sandbox._manager import HelmReleaseManager
from k8s_sandbox._pod.executor import PodOpExecutor
from kubernetes.client import ApiException, AuthorizationV1Api  # type: ignore[import-untyped]

from contractbench_inspect._assets import setting
from contractbench_inspect.errors import SetupError
from contractbench_inspect.sandbox import SandboxStatus
from contractbench_inspect.sandbox.helm import CHART, PROVIDER, helm_status

# A command that waits holds a thread. With the default of four a core, others' tokens would expire in line.
_COMMANDS_AT_ONCE = 1024
_ANSWER_SECONDS = 15
_NEEDED = (  # (verb, group, resource, subresource). Helm keeps a release in a secret.
    ("create", "", "pods", ""),
    ("get", "", "pods", "exec"),
    ("create", "", "secrets", ""),
    ("create", "networking.k8s.io", "networkpolicies", ""),
)


@sandboxenv(name=PROVIDER)
class PodSandbox(K8sSandboxEnvironment):
    @classmethod
    def config_files(cls) -> list[str]:
        return []

    @classmethod
    def is_docker_compatible(cls) -> bool:
        return False

    @classmethod
    async def task_init(cls, task_name: str, config: SandboxEnvironmentConfigType | None) -> None:
        # As the parent's, whose own check of Helm crashes on a version such as v4.2.0+conda-forge+g3e5ed4b.
        if not (helm := helm_status()).usable:
            raise SetupError(f"{helm.problem} {helm.fix}")
        PodOpExecutor.get_instance(None if setting("INSPECT_MAX_POD_OPS") else _COMMANDS_AT_ONCE)
        HelmReleaseManager.get_instance()

    @classmethod
    async def sample_init(
        cls, task_name: str, config: SandboxEnvironmentConfigType | None, metadata: dict[str, str]
    ) -> dict[str, SandboxEnvironment]:
        values = Path(str(config))
        names = [container["name"] for container in json.loads(values.read_bytes())["containers"]]
        release = K8sSandboxEnvironmentConfig(
            chart=str(CHART), values=values, restarted_container_behavior="raise"
        )
        pod = (await super().sample_init(task_name, release, {}))["default"].as_type(PodSandbox)
        return {name: pod.in_container(name) for name in names}

    def in_container(self, name: str) -> PodSandbox:
        environment = copy.copy(self)
        environment._pod = copy.copy(self._pod)
        environment._pod._info = replace(self._pod.info, default_container_name=name)
        return environment

    async def exec(
        self,
        cmd: list[str],
        input: str | bytes | None = None,
        cwd: str | None = None,
        env: dict[str, str] | None = None,
        user: str | None = None,
        timeout: int | None = None,
        timeout_retry: bool = True,
        concurrency: bool = True,
    ) -> ExecResult[str]:
        # Given no input, a command that reads some would wait for ever. Elsewhere it meets the end of file.
        return await super().exec(cmd, input or b"", cwd, env, user, timeout, timeout_retry, concurrency)


def cluster_status() -> SandboxStatus:
    """Ask the current context's cluster whether this user may run episodes. Nothing is created."""
    try:
        namespace = get_default_namespace(None)
        api = AuthorizationV1Api(k8s_client(None).api_client)
        refused = [need for need in _NEEDED if not _is_allowed(api, namespace, *need)]
    # The client lets through whatever its YAML, TLS, HTTP and login plug-ins raise.
    except Exception as error:
        cause = f"{error.status} {error.reason}" if isinstance(error, ApiException) else str(error)
        problem = f"No Kubernetes cluster answers: {' '.join(cause.split())[:300].rstrip('.')}."
        return SandboxStatus("k8s", problem, "Check KUBECONFIG, and that `kubectl get pods` works.")
    if refused:
        wanted = ", ".join(f"{verb} {resource}/{part}".rstrip("/") for verb, _, resource, part in refused)
        problem = f"In namespace {namespace!r} this user may not: {wanted}."
        return SandboxStatus("k8s", problem, "Grant the role in docs/sandboxes.md.")
    return SandboxStatus("k8s")


def _is_allowed(api: AuthorizationV1Api, namespace: str, verb: str, group: str, kind: str, part: str) -> bool:
    action = {"namespace": namespace, "verb": verb, "group": group, "resource": kind, "subresource": part}
    review = api.create_self_subject_access_review(
        {"spec": {"resourceAttributes": action}}, _request_timeout=_ANSWER_SECONDS
    )
    return bool(review.status.allowed)
