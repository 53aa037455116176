"""What the trial engine asks of an agent, and what it gets back."""

from __future__ import annotations

import threading
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from enum import Enum
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

if TYPE_CHECKING:
    from skill_eval.sandbox.workspace import Confinement


class Access(str, Enum):
    """What the agent may do. Both arms of a comparison get the same."""

    NONE = "none"  # no tools: the judge, the reviewer, the drafter
    READ = "read"  # load skills and read files: trigger trials
    WORK = "work"  # also write files and run commands: functional trials


class Ending(str, Enum):
    FINISHED = "finished"
    STOPPED = "stopped"  # `stop_when` had its answer
    OUT_OF_TIME = "out_of_time"  # the model was answering and the time ran out: the agent's failure
    CANCELLED = "cancelled"
    ERRORED = "errored"  # never a score; see `AgentRun.fault`


class Fault(str, Enum):
    AUTH = "auth"  # a bad or missing key: stop the whole run
    USAGE_LIMIT = "usage_limit"  # the plan or credit is spent: stop the whole run, to be resumed
    SETUP = "setup"  # no such CLI or model, or the skill is not visible: stop the whole run
    TRANSIENT = "transient"  # 429, 5xx, a cut-off stream, a crash: worth a retry
    NO_ANSWER = "no_answer"  # the time ran out before the model said anything: worth a retry
    LIMIT = "limit"  # a confined run reached one of the sandbox's limits: not retried
    WORLD = "world"  # a case's setup failed, or the agent's own sandbox barred the work: not retried
    OVERFLOW = "overflow"  # the conversation does not fit the model's context window: not retried


@dataclass
class Usage:
    """Disjoint counts: `input_tokens` leaves out the cached ones, whatever the agent reports."""

    input_tokens: int = 0
    output_tokens: int = 0
    cache_read_input_tokens: int = 0
    cache_creation_input_tokens: int = 0

    @property
    def total(self) -> int:
        return sum(vars(self).values())


@dataclass(frozen=True)
class Rates:
    """Dollars per million tokens."""

    input: float
    output: float
    input_cache_read: float
    input_cache_write: float


@dataclass
class ToolCall:
    name: str
    input: dict[str, Any] = field(default_factory=dict)
    id: str = ""
    output: str = ""
    status: Literal["pending", "ok", "error", "denied"] = "pending"


@dataclass
class UserTurn:
    """A message of the user's after the prompt."""

    message: str


@dataclass
class AgentRun:
    ending: Ending = Ending.FINISHED
    fault: Fault | None = None
    error: str = ""
    text: str = ""  # the answer that is graded
    steps: list[str | ToolCall | UserTurn] = field(default_factory=list)  # in order, over all turns
    activated: list[str] = field(default_factory=list)  # skills loaded, by a tool result that succeeded
    read_directly: list[str] = field(default_factory=list)  # skills whose SKILL.md was merely read
    usage: Usage = field(default_factory=Usage)
    cost_usd: float | None = None  # the agent's own estimate, where it gives one
    model: str | None = None
    elapsed_seconds: float = 0.0
    confined: bool = False
    refused_hosts: list[str] = field(default_factory=list)  # those that a confined run tried to reach
    rates: Rates | None = None  # from --model-costs
    cut_off: bool = False  # the last answer stopped at the model's token limit

    @property
    def tool_calls(self) -> list[ToolCall]:
        return [step for step in self.steps if isinstance(step, ToolCall)]


@dataclass(frozen=True)
class MockServer:
    name: str
    tools: Mapping[str, Mapping[str, Any]]  # each has a description, an input_schema and responses

    def full_name(self, tool: str) -> str:
        """Claude Code's name for it, under which every agent's calls are recorded."""
        return f"mcp__{self.name}__{tool}"


@dataclass(frozen=True)
class AgentRequest:
    prompt: str
    workspace: Path  # fresh, with the case's files; what the agent writes is here afterwards
    skills: tuple[Path, ...] = ()  # copies without evals/, each named as its skill; the runner installs them
    access: Access = Access.WORK
    model: str | None = None
    timeout: float = 120
    stop_when: Callable[[AgentRun], bool] | None = None  # asked after each event, with the run so far
    cancel: threading.Event = field(default_factory=threading.Event)
    confinement: Confinement | None = None
    turns: tuple[str, ...] = ()  # each is sent when the message before it has been answered
    mcp_mocks: tuple[MockServer, ...] = ()
    env: Mapping[str, str] = field(default_factory=dict)
    plugins: tuple[Path, ...] = ()  # copies; the skills inside them are in `skills` too
    shared: Mapping[str, Path] = field(default_factory=dict)  # files, by their paths from the skills folder
    load: bool = False  # have the agent load the first skill
    temperature: float | None = None
