"""The limits and prompts under which an agent works: ours, and those of the two published harnesses."""

from __future__ import annotations

import ast
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from inspect_ai.model import GenerateConfigArgs, Model

from contractbench_inspect.source import Source

SYSTEM_MESSAGE = (
    "You work in a Linux sandbox through the bash tool, which has curl and python3. The task's API is at "
    "http://localhost:8080. Keep to its contract, and save what the task asks for at the path that it names."
)


@dataclass(frozen=True)
class Limits:
    """With `max_turns`, an answer with no tool call ends the episode. Otherwise the submit tool does."""

    max_messages: int | None
    max_turns: int | None
    command_seconds: int
    max_output: int
    episode_seconds: int | Literal["task.toml"] | None


PROTOCOLS = {
    "default": Limits(30, None, 120, 16 * 1024, "task.toml"),
    "adapter": Limits(30, None, 120, 16 * 1024, None),
    "paper": Limits(None, 30, 60, 30_000, 600),
}
_PAPER_MAX_TOKENS = 16_384
_PUBLISHED_PROMPTS = {
    "adapter": ("integrations/inspect/contractbench_inspect/solver.py", "AGENT_SYSTEM_MESSAGE"),
    "paper": ("agents/base.py", "SYSTEM_PROMPT"),
}


def paper_sampling(model: Model) -> GenerateConfigArgs:
    """What the paper's runner sends with each request, less what the user has set."""
    sent: GenerateConfigArgs = {}
    if model.config.max_tokens is None:
        sent["max_tokens"] = _PAPER_MAX_TOKENS
    if model.config.temperature is None and not model.name.rpartition("/")[2].startswith("gpt-5"):
        sent["temperature"] = 0.0
    return sent


def published_prompt(protocol: str, source: Source) -> str | None:
    """That harness's system prompt, read from the checkout that holds the tasks. Its code is not run."""
    if protocol not in _PUBLISHED_PROMPTS or source.suite != "contractbench":
        return None
    file, name = _PUBLISHED_PROMPTS[protocol]
    path = Path(source.root.parent.parent, file)
    for statement in ast.parse(path.read_bytes()).body if path.is_file() else []:
        match statement:
            case ast.Assign(targets=[ast.Name(id=target)], value=ast.Constant(value=str(text))) if (
                target == name
            ):
                return text
    return None
