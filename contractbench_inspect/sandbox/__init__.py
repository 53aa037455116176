"""Where an agent runs. Importing this package needs only the standard library.

A kind of sandbox is one module here that satisfies `Layout`, and one name in `EVERY_SANDBOX`.
"""

from __future__ import annotations

import importlib
from dataclasses import dataclass
from typing import TYPE_CHECKING, Protocol, cast

from contractbench_inspect.errors import SetupError, one_of

if TYPE_CHECKING:
    from inspect_ai.util import SandboxEnvironmentSpec

    from contractbench_inspect.harbor import ContractTask

__all__ = ["SANDBOXES", "SandboxStatus", "agent_sandbox", "choose_sandbox", "sandbox_status"]

SANDBOXES = ("bwrap", "docker")  # Best first.
EVERY_SANDBOX = (*SANDBOXES, "k8s")  # A cluster is used only by one who asks for it.
SERVER = "server"  # The environment of the server and the verifier. The agent's is the default one.
MARKER = "CONTRACTBENCH_SANDBOX"  # A variable that tells a task's sandbox from one put in its place.


@dataclass(frozen=True)
class SandboxStatus:
    """Whether a kind of sandbox works on this machine and, if it does not, why and what to do."""

    name: str
    problem: str = ""
    fix: str = ""

    @property
    def usable(self) -> bool:
        return not self.problem


class Layout(Protocol):
    def status(self) -> SandboxStatus:
        """Try the sandbox for real."""

    def agent_spec(self) -> SandboxEnvironmentSpec:
        """One environment with no network, working in an empty WORKDIR."""

    def obstacle(self, task: ContractTask) -> str | None:
        """Why this kind cannot run the task, if it cannot."""

    def task_spec(self, task: ContractTask, shared: bool) -> SandboxEnvironmentSpec:
        """The agent's environment and SERVER on one private network, or one environment if `shared`.

        The server's holds the task's image, with pytest. The agent's has MARKER set. Nothing is started.
        """


def layout(name: str) -> Layout:
    return cast(Layout, importlib.import_module(f"{__name__}.{one_of('sandbox', name, EVERY_SANDBOX)}"))


def sandbox_status(name: str) -> SandboxStatus:
    return layout(name).status()


def choose_sandbox(name: str | None = None) -> str:
    """Return `name` if it works here or, given none, the best that does. There is no unconfined choice."""
    failures = []
    for candidate in [name] if name else SANDBOXES:
        status = sandbox_status(candidate)
        if status.usable:
            return status.name
        failures.append(f"{candidate}: {status.problem} {status.fix}")
    raise SetupError("\n  ".join(["No usable sandbox.", *failures]))


def agent_sandbox(name: str | None = None) -> SandboxEnvironmentSpec:
    """A sandbox for any Inspect task: no server, no network, and an empty, writable /app to work in."""
    return layout(choose_sandbox(name)).agent_spec()
