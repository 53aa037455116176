"""What is common to every agent that is a program printing JSON events."""

from __future__ import annotations

import json
import os
import re
import shutil
import threading
import time
from abc import abstractmethod
from contextlib import AbstractContextManager, ExitStack
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, ClassVar

from skill_eval.agents.base import AgentNotAvailableError, StreamingRunner
from skill_eval.agents.logins import Login
from skill_eval.agents.protocol import Access, AgentRequest, AgentRun, Ending, Fault
from skill_eval.agents.scripts import script_command
from skill_eval.agents.transcript import Transcript
from skill_eval.agents.workspace import installed, repository_root, shared_places
from skill_eval.core import debug
from skill_eval.core.safe_text import shorten
from skill_eval.errors import SkillEvalError
from skill_eval.sandbox.confined import Sandbox
from skill_eval.sandbox.gateway import Gateway
from skill_eval.sandbox.process import GuardedProcess, Line, scratch_folder
from skill_eval.sandbox.programs import installation
from skill_eval.sandbox.relay import Relay
from skill_eval.sandbox.workspace import Confinement, run_in_workspace

_ASK_SECONDS = 60
# Set by a git hook; they would point the agent's git at the user's repository.
_GIT_LOCATIONS = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_OBJECT_DIRECTORY")


@dataclass
class Launch:
    arguments: list[str]
    stdin: str  # the prompt: as an argument it could be read as a flag, or be too long
    env: dict[str, str | None] = field(default_factory=dict)  # changes to ours; None removes
    grace: float = 0  # seconds to clean up in, between an interrupt and the kill
    login: Login | None = None  # for a confined request, which gets `env` and the login's, and none of ours
    again: list[str] = field(default_factory=list)  # the arguments for each further turn, if it starts anew


class CliRunner(StreamingRunner):
    CLI_NAME: ClassVar[str]
    INSTALL: ClassVar[str]
    SKILLS_FOLDER: ClassVar[str]  # empty if the program installs them by itself
    MAY_TOUCH: ClassVar[dict[Access, str]]
    TRANSCRIPT: ClassVar[type[Transcript]]
    TESTED_VERSION: ClassVar[str]
    LOG_IN: ClassVar[str]
    HAS_OWN_SANDBOX: ClassVar[bool] = False  # its commands are confined already, and its key is not with them
    LOADS_PLUGINS: ClassVar[bool] = False  # otherwise it gets only a plugin's skills
    TAKES_TEMPERATURE: ClassVar[bool] = False
    ESTIMATES_COST: ClassVar[bool] = False  # for the models that it knows

    @abstractmethod
    def launch(self, request: AgentRequest, scratch: Path) -> Launch:
        """How to start the agent. Files that it needs go in `scratch`."""

    def first_message(self, request: AgentRequest) -> str:
        return asking_to_load(request)

    def forget(self, transcript: Transcript) -> None:
        """Delete what a conversation of several turns has left in the user's own folders."""

    def login(self, model: str | None) -> Login:
        """The user's key or login, for a confined run."""
        raise SkillEvalError(f"{type(self).__name__} cannot be confined.", "Choose a built-in agent.")

    def check_confined(self, confinement: Confinement, model: str | None) -> None:
        """Raise a `SkillEvalError` unless the agent starts in the sandbox, and the relay has its key."""
        program = Path(self.executable()).resolve()
        with scratch_folder() as workspace:
            done = run_in_workspace(
                [str(program), "--version"],
                workspace,
                confinement,
                _ASK_SECONDS,
                threading.Event(),
                visible=[installation(program)],
            )
        if done.exit_code != 0:
            said = shorten(" ".join(done.last_lines[-3:]), 400) or "no message"
            raise SkillEvalError(
                f"{self.CLI_NAME} does not start in the sandbox: {said}",
                "Put the program itself first on PATH, not a wrapper or a version manager's shim.\n"
                "As root, its files must be readable by every user.",
            )
        self.login(model)

    def executable(self) -> str:
        """A full path, since Windows starts a `.cmd` file by no shorter name."""
        path = shutil.which(self.CLI_NAME)
        if path is None:
            raise AgentNotAvailableError(self.CLI_NAME, f"Install it with `{self.INSTALL}`.")
        return str(Path(path).absolute())

    def check_available(self) -> None:
        self.executable()

    @staticmethod
    def configured_model() -> list[object]:
        """The user's settings that choose the model when --model does not."""
        return []

    def version(self) -> str:
        match = re.search(r"\d+\.\d+\.\d+", self.ask("--version"))
        return match[0] if match else "unknown"

    def ask(self, *arguments: str) -> str:
        """What the program prints for a command that needs no model."""
        command = [self.executable(), *arguments]
        with (
            scratch_folder() as scratch,
            GuardedProcess(command, scratch, environment({}), scratch) as process,
        ):
            lines = list(process.lines(_ASK_SECONDS, threading.Event()))
        if process.exit_code != 0:
            said = " ".join(line.text.strip() for line in lines[-3:]) or "no message"
            raise SkillEvalError(
                f"`{self.CLI_NAME} {' '.join(arguments)}` failed: {shorten(said, 400)}",
                f"Mend what it says, or update it with `{self.INSTALL}`.",
            )
        return "".join(line.text for line in lines if not line.from_stderr)

    def describe_access(self, access: Access) -> str:
        return self.MAY_TOUCH[access]

    def run(self, request: AgentRequest) -> AgentRun:
        return self.execute(request)[0]

    def execute(self, request: AgentRequest) -> tuple[AgentRun, list[Line], int | None]:
        """The run, with all that the agent printed, and its exit code if it ended by itself."""
        request = replace(request, prompt=self.first_message(request))
        transcript = self.TRANSCRIPT(request.skills, request.prompt, request.turns, request.mcp_mocks)
        transcript.may_write = request.access is Access.WORK
        run, printed = transcript.run, []
        with ExitStack() as stack:
            scratch = stack.enter_context(scratch_folder())
            launch = self.launch(request, scratch)
            if self.SKILLS_FOLDER:
                self._install(request, stack)
            if request.turns and not request.confinement:
                stack.callback(self.forget, transcript)
            debug.log("starting in %s: %s %s", request.workspace, self.CLI_NAME, " ".join(launch.arguments))
            started = time.monotonic()
            process = stack.enter_context(self._start(request, launch, scratch, run))
            for line in process.lines(request.timeout, request.cancel):
                debug.log("%s: %s", self.CLI_NAME, line.text.rstrip())
                printed.append(line)
                transcript.feed(*line)
                if run.fault:
                    break
                if request.stop_when and request.stop_when(run):
                    run.ending = Ending.STOPPED
                    break
            else:
                if process.exit_code is not None:
                    transcript.exited(process.exit_code)
                elif request.cancel.is_set():
                    run.ending = Ending.CANCELLED
                else:
                    transcript.timed_out(request.timeout)
            run.elapsed_seconds = time.monotonic() - started
        if isinstance(process, Sandbox) and process.exceeded and run.ending is not Ending.CANCELLED:
            run.ending, run.fault = Ending.ERRORED, Fault.LIMIT
            run.error = f"the trial reached the sandbox's limit of {process.exceeded}"
        run.model = run.model or request.model
        if run.fault is Fault.AUTH:
            run.error = f"{shorten(run.error, 400).rstrip('.')}. {self.LOG_IN}"
        return run, printed, process.exit_code

    def _install(self, request: AgentRequest, stack: ExitStack) -> None:
        plugins = request.plugins if self.LOADS_PLUGINS else ()
        loose = [skill for skill in request.skills if not any(map(skill.is_relative_to, plugins))]
        ours = [f"{self.SKILLS_FOLDER}/", *shared_places(self.SKILLS_FOLDER, request.shared)]
        stack.enter_context(repository_root(request.workspace, ours))
        stack.enter_context(installed(loose, request.workspace, self.SKILLS_FOLDER, request.shared))

    def _start(
        self, request: AgentRequest, launch: Launch, scratch: Path, run: AgentRun
    ) -> AbstractContextManager[GuardedProcess | Sandbox]:
        workspace, confinement = request.workspace, request.confinement
        run.confined = confinement is not None
        if self.HAS_OWN_SANDBOX:  # its job holds the turns and the variables
            command = [self.executable(), *launch.arguments]
            env = environment({**launch.env, "PWD": str(workspace)})
            return GuardedProcess(command, workspace, env, scratch, launch.stdin, launch.grace)
        if confinement is None:
            command, stdin = _conversation(self.executable(), launch, request, scratch)
            env = environment({**request.env, **launch.env, "PWD": str(workspace)})
            return GuardedProcess(command, workspace, env, scratch, stdin, launch.grace)
        login = launch.login or self.login(request.model)
        program = Path(self.executable()).resolve()
        box = confinement.box(workspace, {str(scratch): scratch}, [installation(program)])
        gateway = Gateway(confinement.hosts, Relay(login.endpoint))
        run.refused_hosts = gateway.refused
        merged = {**request.env, **login.env, **launch.env}
        env = {name: value for name, value in merged.items() if value is not None}
        command, stdin = _conversation(str(program), launch, request, scratch)
        return confinement.sandbox(box, command, str(workspace), env, stdin, gateway)

    def run_prompt(
        self,
        prompt: str,
        skill_path: str | None = None,
        workspace_dir: str | None = None,
        timeout: int = 120,
        output_format: str = "text",
    ) -> tuple[str, str, int, float]:
        with scratch_folder() as temporary:
            workspace = Path(workspace_dir).resolve() if workspace_dir else temporary / "workspace"
            skills: tuple[Path, ...] = ()
            try:
                workspace.mkdir(exist_ok=True)
                if skill_path:
                    source = Path(skill_path).resolve()
                    # The blocking adapter has installed it already.
                    if not (workspace / self.SKILLS_FOLDER / source.name).exists():
                        skills = (_copy_without_evals(source, temporary / "skills" / source.name),)
                run, printed, _ = self.execute(AgentRequest(prompt, workspace, skills, timeout=timeout))
            except (AgentNotAvailableError, SkillEvalError, OSError) as error:
                return "", str(error), -1, 0.0
        events = "".join(line.text for line in printed if not line.from_stderr)
        stdout = events if output_format == "stream-json" else run.text
        if run.ending is Ending.OUT_OF_TIME or run.fault is Fault.NO_ANSWER:
            return stdout, f"Timed out after {timeout}s", -1, run.elapsed_seconds
        return stdout, run.error, 1 if run.fault else 0, run.elapsed_seconds

    def parse_output(self, raw: str) -> dict[str, Any]:
        transcript = self.TRANSCRIPT()
        for line in raw.split("\n"):
            transcript.feed(line)
        run = transcript.run
        return {
            "events": transcript.events,
            "tool_calls": [
                {"name": call.name, "input": call.input, "id": call.id}
                | ({"status": call.status} if call.status in ("error", "denied") else {})
                for call in run.tool_calls
            ],
            "text": run.text,
            "token_counts": vars(run.usage),
        }


def asking_to_load(request: AgentRequest) -> str:
    """The prompt, for an agent that has no way to call a skill by name."""
    if not request.load:
        return request.prompt
    return f'First load the skill "{request.skills[0].name}". Then do this:\n\n{request.prompt}'


def _conversation(
    program: str, launch: Launch, request: AgentRequest, scratch: Path
) -> tuple[list[str], str]:
    """The command to start, and its standard input."""
    first = [program, *launch.arguments]
    if not request.turns:
        return first, launch.stdin
    again = [program, *launch.again] if launch.again else None
    plan = {"first": first, "again": again, "messages": [launch.stdin, *request.turns]}
    return script_command("converse.py", scratch), json.dumps(plan)


def environment(changes: dict[str, str | None]) -> dict[str, str]:
    merged = {**os.environ, **dict.fromkeys(_GIT_LOCATIONS), **changes}
    return {name: value for name, value in merged.items() if value is not None}


def _copy_without_evals(skill: Path, target: Path) -> Path:
    def ignored(folder: str, _names: list[str]) -> list[str]:
        return ["evals", ".git"] if Path(folder) == skill else []

    shutil.copytree(skill, target, symlinks=True, ignore=ignored)
    return target
