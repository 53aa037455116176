"""Public names: the runners that start an agent, and adding one of your own."""

from skill_eval.agents.base import AgentNotAvailableError, AgentRunner
from skill_eval.agents.claude import ClaudeRunner
from skill_eval.agents.registry import get_runner, register_runner

__all__ = ["AgentNotAvailableError", "AgentRunner", "ClaudeRunner", "get_runner", "register_runner"]
