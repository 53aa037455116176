"""The two kinds of runner: one that blocks until its agent ends, and one that follows it as it works."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Mapping
from typing import Any

from skill_eval.agents.protocol import Access, AgentRequest, AgentRun


class AgentNotAvailableError(RuntimeError):
    """The agent cannot be started here. `detail` says how to mend that."""

    def __init__(self, agent_name: str = "agent", detail: str = "") -> None:
        super().__init__(f"{agent_name} CLI not found on PATH. {detail}".strip())
        self.agent_name = agent_name
        self.detail = detail


class AgentRunner(ABC):
    """A blocking runner. The shorter signatures that also work are in docs/agents.md."""

    @abstractmethod
    def check_available(self) -> None:
        """Raise `AgentNotAvailableError`, or return False, if the agent cannot be started."""

    @abstractmethod
    def run_prompt(
        self,
        prompt: str,
        skill_path: str | None = None,
        workspace_dir: str | None = None,
        timeout: int = 120,
        output_format: str = "text",
    ) -> tuple[str, str, int, float]:
        """Return standard output, standard error, the exit code (-1 for a time-out) and the seconds taken."""

    @abstractmethod
    def parse_output(self, raw: str) -> dict[str, Any]:
        """Return the `events`, `tool_calls`, `text` and `token_counts` of what `run_prompt` printed."""

    def total_tokens(self, token_counts: Mapping[str, int]) -> int:
        """Input plus output. The reports count cached tokens as well, through `Usage.total`."""
        return token_counts.get("input_tokens", 0) + token_counts.get("output_tokens", 0)


class StreamingRunner(AgentRunner):
    """A runner that installs skills natively, holds the agent to an `Access`, and can stop it."""

    @abstractmethod
    def run(self, request: AgentRequest) -> AgentRun:
        """Called from several threads at once."""

    @abstractmethod
    def describe_access(self, access: Access) -> str:
        """One plain sentence on what the agent may touch."""
