"""Any model that Inspect knows, with Inspect's skill tool, inside a sandbox."""

from __future__ import annotations

import json
import os
import re
import sys
from importlib.util import find_spec
from pathlib import Path
from typing import ClassVar

from skill_eval.agents.cli_runner import CliRunner, Launch
from skill_eval.agents.faults import classify
from skill_eval.agents.protocol import Access, AgentRequest, Fault
from skill_eval.agents.transcript import Event, Transcript
from skill_eval.errors import SkillEvalError
from skill_eval.sandbox.workspace import Confinement

_CLEAN_UP_SECONDS = 30  # a container outlives a killed process, so the worker has to remove it
_MARKUP = re.compile(r"\[/?(?:bold|blue)\]")
_PACKAGES = Path(__file__).parents[2]


class InspectTranscript(Transcript):
    """Reads the events of `inspect_worker`."""

    def on_event(self, event: Event) -> None:
        kind = event["type"]
        if kind == "answer":
            for name, count in event["usage"].items():
                setattr(self.run.usage, name, getattr(self.run.usage, name) + count)
            if event["cost"] is not None:
                self.run.cost_usd = (self.run.cost_usd or 0) + event["cost"]
            self.run.model = event["model"]
            self.run.cut_off = event.get("stop") in ("max_tokens", "model_length")
            self.say(event["text"])
        elif kind == "call":
            self.call(event["id"], event["name"], event["input"])
        elif kind == "loading":
            self.call(event["id"], event["name"], event["input"])
            self.at_work = False  # the model has yet to be heard
        elif kind == "result":
            self.result(event["id"], event["status"], event["output"])
        elif kind == "note":
            self.run.steps.append(event["text"])
        elif kind == "error":
            message = _MARKUP.sub("", " ".join(event["message"].split()))
            fault = classify(message, event["status"])
            self.fail(message, fault=Fault.SETUP if event["setup"] and fault is Fault.TRANSIENT else fault)
        elif kind == "done":
            self.complete = True


class InspectRunner(CliRunner):
    """Each run is a process of its own: Inspect allows one evaluation at a time in a process."""

    CLI_NAME = "inspect"
    INSTALL = "pip install '.[bench]'"
    LOG_IN = "Set the key of the model's provider, such as OPENAI_API_KEY."
    TESTED_VERSION = "0.3.298"
    SKILLS_FOLDER = ""
    HAS_OWN_SANDBOX = True
    TAKES_TEMPERATURE = True
    TRANSCRIPT = InspectTranscript
    MAY_TOUCH: ClassVar[dict[Access, str]] = {
        Access.NONE: "The model gets no tools.",
        Access.READ: "The model may load skills and read files, "
        "in a sandbox with no network and none of your files.",
        Access.WORK: "The model runs commands in a sandbox with no network and none of your files.",
    }

    def executable(self) -> str:
        if find_spec("inspect_ai") is None:
            raise SkillEvalError(
                'the agent "inspect" needs Inspect, which is not installed.',
                f"In skill-eval's folder, on Python 3.11 or later, run `{self.INSTALL}`.",
            )
        return sys.executable

    def check_available(self) -> None:
        from contractbench_inspect.errors import SetupError
        from contractbench_inspect.sandbox import choose_sandbox

        super().check_available()
        try:
            choose_sandbox()
        except SetupError as error:
            fixes = "\n".join(line.strip() for line in str(error).splitlines()[1:])
            raise SkillEvalError('the agent "inspect" needs a sandbox, and none is usable.', fixes) from error

    def check_confined(self, confinement: Confinement, model: str | None) -> None:
        if confinement.hosts:
            raise SkillEvalError(
                'the agent "inspect" has a sandbox of its own, in which --allow-host can open nothing.',
                "Leave the flag out, or choose another agent.",
            )

    def version(self) -> str:
        from importlib.metadata import version

        return version("inspect-ai")

    def first_message(self, request: AgentRequest) -> str:
        return request.prompt  # the worker calls the skill tool itself

    def launch(self, request: AgentRequest, scratch: Path) -> Launch:
        model = request.model or os.environ.get("INSPECT_EVAL_MODEL")
        if not model:
            raise SkillEvalError(
                'the agent "inspect" has no default model.', "Name one, as in `--model ollama/qwen3`."
            )
        job = {
            "prompt": request.prompt,
            "workspace": str(request.workspace),
            "skills": [str(skill) for skill in request.skills],
            "access": request.access.value,
            "model": model,
            "logs": str(scratch / "logs"),
            "turns": request.turns,
            "mocks": {
                server.full_name(name): tool
                for server in request.mcp_mocks
                for name, tool in server.tools.items()
            },
            "env": dict(request.env),
            "shared": {name: str(path) for name, path in request.shared.items()},
            "load": request.load,
            "temperature": request.temperature,
            "user_folder": str(Path.cwd()),
        }
        search_path = os.pathsep.join(filter(None, [str(_PACKAGES), os.environ.get("PYTHONPATH")]))
        # -P: a case's file named json.py must not be imported from the workspace.
        arguments = ["-P", "-m", "skill_eval.agents.inspect_worker"]
        return Launch(arguments, json.dumps(job), {"PYTHONPATH": search_path}, _CLEAN_UP_SECONDS)
