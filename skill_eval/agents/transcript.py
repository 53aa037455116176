"""Building an `AgentRun` from an agent's events. Each agent's module says what its events mean."""

from __future__ import annotations

import json
import re
from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, ClassVar, Literal

from skill_eval.agents.converse import NEXT_TURN
from skill_eval.agents.faults import classify
from skill_eval.agents.protocol import AgentRun, Ending, Fault, MockServer, ToolCall, UserTurn
from skill_eval.core import debug
from skill_eval.skill.manifest import read_manifest

Event = dict[str, Any]
Status = Literal["ok", "error", "denied"]

_SKILL_TOOLS = {"skill", "activate_skill"}
_READING_TOOLS = {"read", "read_file", "bash", "shell", "run_shell_command"}
_NOISE = re.compile(r"at |warning:|YOLO mode", re.I)  # "at" begins a stack frame
_COLOUR = re.compile(r"\x1b\[[0-9;]*m")


def skill_names(skills: Sequence[Path]) -> dict[str, str]:
    """Each name that an agent may call a skill by, its folder's or its frontmatter's, with the folder's."""
    declared = {read_manifest(skill).name: skill.name for skill in skills}
    # Inspect takes only lower case, digits and hyphens.
    plain = {re.sub("[^a-z0-9]+", "-", name.lower()).strip("-"): folder for name, folder in declared.items()}
    return plain | declared | {skill.name: skill.name for skill in skills}


def note_skill_use(run: AgentRun, call: ToolCall, installed: Mapping[str, str]) -> None:
    """Record which skill a call loaded or read, if it succeeded. `installed` is from `skill_names`."""
    if call.status != "ok":
        return
    if call.name.lower() in _SKILL_TOOLS:
        asked = call.input.get("skill") or call.input.get("name") or call.input.get("command") or ""
        found, names = run.activated, [str(asked).strip().lstrip("/")]
    elif call.name.lower() in _READING_TOOLS:
        words = " ".join(map(str, call.input.values()))
        found, names = run.read_directly, [name for name in installed if _names_manifest(words, name)]
    else:
        return
    # A plugin's skill is called PLUGIN:NAME.
    folders = dict.fromkeys(
        installed.get(name) or installed.get(name.partition(":")[2], name) for name in names
    )
    found += [name for name in folders if name and name not in found]


def _names_manifest(words: str, skill: str) -> bool:
    """`skills/NAME/SKILL.md`, or `cd skills/NAME && cat SKILL.md`."""
    path = (
        rf"(?<![\w.-]){re.escape(skill)}(?:[/\\]+|[/\\]?['\"]? ?(?:&&|;) ?[^/\\;&]{{1,40}} (?:\./)?)SKILL\.md"
    )
    return re.search(path, words, re.I) is not None


class Transcript(ABC):
    # How a prompt calls a skill by name. The agent then loads it without any event.
    INVOCATION: ClassVar[str] = "(?!)"
    MCP_NAME: ClassVar[str] = "mcp__{server}__{tool}"

    def __init__(
        self,
        skills: Sequence[Path] = (),
        prompt: str = "",
        turns: Sequence[str] = (),
        mocks: Sequence[MockServer] = (),
    ) -> None:
        self.run = AgentRun()
        self.skills = {skill.name: skill for skill in skills}
        self._names = skill_names(skills)
        self._invoked = self._called_by_name(prompt)
        self._turns = deque(turns)
        self._turn_start = 0  # in the steps
        self._mock_tools = {
            self.MCP_NAME.format(server=server.name, tool=tool): server.full_name(tool)
            for server in mocks
            for tool in server.tools
        }
        self.may_write = True
        self.events: list[Event] = []
        self.at_work = False  # the model has begun to answer
        self.complete = False  # the agent has said that it is done
        self.retrying = ""  # the API failure that the agent is waiting out
        self._calls: dict[str, ToolCall] = {}
        self._stderr: deque[str] = deque(maxlen=5)

    @abstractmethod
    def on_event(self, event: Event) -> None: ...

    def on_stderr(self, line: str) -> None:
        if not _NOISE.match(line):
            self._stderr.append(line)

    def feed(self, line: str, from_stderr: bool = False) -> None:
        if from_stderr:
            if line := _COLOUR.sub("", line).strip():
                self.on_stderr(line)
            return
        try:
            event = json.loads(line)
            if isinstance(event, dict):
                self.events.append(event)
                if event["type"] == NEXT_TURN:
                    self._next_turn()
                else:
                    self.on_event(event)
        except (ValueError, LookupError, TypeError, AttributeError) as error:
            debug.log("not an event that we know (%r): %s", error, line[:200])

    def _called_by_name(self, message: str) -> list[str]:
        return [name for name in re.findall(self.INVOCATION, message) if name in self.skills]

    def _next_turn(self) -> None:
        self._end_turn(0)
        if self.run.fault is None:
            message = self._turns.popleft()
            self.run.steps.append(UserTurn(message))
            self.run.text, self._turn_start = "", len(self.run.steps)
            self._invoked = self._called_by_name(message)
            self.at_work = self.complete = False

    def progress(self) -> None:
        """The model was heard from, so any failure before this is over."""
        if not self.at_work:
            self.run.activated += [
                name for name in dict.fromkeys(self._invoked) if name not in self.run.activated
            ]
        self.at_work, self.retrying = True, ""

    def say(self, text: str, continues: bool = False) -> None:
        """The answer is the last thing said. Remarks between tool calls are only steps."""
        self.progress()
        steps = self.run.steps
        if continues and steps and isinstance(steps[-1], str):
            steps[-1] = self.run.text = steps[-1] + text
        elif text.strip():
            steps.append(text)
            self.run.text = text

    def call(self, call_id: str, name: str, arguments: Event) -> ToolCall:
        self.progress()
        known = self._calls.get(call_id)
        if known is None or known.status != "pending":
            self._calls[call_id] = ToolCall(self._mock_tools.get(name, name), dict(arguments), call_id)
            self.run.steps.append(self._calls[call_id])
        return self._calls[call_id]

    def result(self, call_id: str, status: Status, output: str) -> None:
        call = self._calls[call_id]
        call.output = output
        if call.status != "denied":
            call.status = status
        note_skill_use(self.run, call, self._names)

    def fail(self, message: str, status: int | None = None, fault: Fault | None = None) -> None:
        if self.run.fault is None:
            self.run.ending, self.run.error = Ending.ERRORED, message.strip()
            self.run.fault = fault or classify(message, status)

    def retry(self, message: str, status: int | None = None) -> None:
        """The agent means to try again. Let it, unless waiting cannot help."""
        self.retrying = message
        if classify(message, status) in (Fault.AUTH, Fault.USAGE_LIMIT):
            self.fail(message, status)

    def exited(self, exit_code: int) -> None:
        self._end_turn(exit_code)
        if self._turns:
            self.fail("the agent ended before the last turn", fault=Fault.TRANSIENT)

    def _end_turn(self, exit_code: int) -> None:
        if exit_code == 0 and self.complete:
            self._require_an_answer()
            return
        how = f"exit code {exit_code}" if exit_code else "the agent ended without finishing its answer"
        self.fail(f"{how}: {self.retrying or ' '.join(self._stderr) or 'no message'}")

    def timed_out(self, seconds: float) -> None:
        if self.complete and not self._turns:
            self._require_an_answer()
        elif self.retrying:
            self.fail(f"still retrying after {seconds:g} s: {self.retrying}", fault=Fault.TRANSIENT)
        elif not self.at_work:
            self.fail(f"no answer from the model in {seconds:g} s", fault=Fault.NO_ANSWER)
        elif self.run.fault is None:
            self.run.ending = Ending.OUT_OF_TIME

    def _require_an_answer(self) -> None:
        """Silence would pass every ban and every negative query."""
        called = any(isinstance(step, ToolCall) for step in self.run.steps[self._turn_start :])
        if not self.run.text.strip() and not called:
            self.fail("the agent ended with no answer and no tool call", fault=Fault.TRANSIENT)
