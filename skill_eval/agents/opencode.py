"""opencode."""

from __future__ import annotations

import os
import re
from pathlib import Path
from typing import Any, ClassVar

from skill_eval.agents.cli_runner import CliRunner, Launch
from skill_eval.agents.logins import Login, table
from skill_eval.agents.logins.opencode import read_login
from skill_eval.agents.protocol import Access, AgentRequest, Fault
from skill_eval.agents.scripts import mock_commands
from skill_eval.agents.transcript import Event, Status, Transcript, skill_names
from skill_eval.agents.user_settings import folder_from, write_settings
from skill_eval.errors import SkillEvalError

_AGENT = "skill-eval"
_MOST_ATTEMPTS = 3  # it has no setting for this, and would go on for minutes
_READING = ("read", "glob", "grep", "list")
_ALLOWED = {Access.NONE: (), Access.READ: _READING, Access.WORK: (*_READING, "edit", "bash")}
_PLUGIN_LIBRARY = {"dependencies": {"@opencode-ai/plugin": "*"}}


class OpencodeTranscript(Transcript):
    MCP_NAME = "{server}_{tool}"
    _attempts = 0  # at the current request
    _logged = ""

    def on_event(self, event: Event) -> None:
        kind, part = event["type"], event.get("part", {})
        if kind == "step_start":
            self.complete = False
            self.at_work = True  # but this may be a retry, which has yet to succeed
        elif kind == "text":
            self.say(part["text"])
        elif kind == "tool_use":
            self._on_tool(part["callID"], part["tool"], part["state"])
        elif kind == "step_finish":
            self.progress()
            self.complete = part["reason"] in ("stop", "length", "content-filter")
            self.run.cut_off = part["reason"] == "length"
            tokens, usage = part["tokens"], self.run.usage
            usage.input_tokens += tokens["input"]
            usage.output_tokens += tokens["output"] + tokens["reasoning"]
            usage.cache_read_input_tokens += tokens["cache"]["read"]
            usage.cache_creation_input_tokens += tokens["cache"]["write"]
            # It reports 0 for a model whose price it does not know.
            self.run.cost_usd = (self.run.cost_usd or 0) + part["cost"] or None
        elif kind == "error":
            error = event["error"]
            details = error.get("data", {})
            message = f"{error['name']}: {details.get('message', '')}"
            self.complete = False
            if error["name"] == "UnknownError":  # the cause is in the log, which may arrive later
                self.retrying = message
            else:
                self.fail(message, details.get("statusCode"))

    def on_stderr(self, line: str) -> None:
        """Its retries show only in its log, and those after a cut-off stream only as a repeated request."""
        if "level=INFO" in line:
            if " message=process " in line:
                self._attempts = 0
            elif " message=stream " in line:
                self._attempts += 1
                if self._attempts > 1:
                    self.retrying = self.retrying or "the model's stream was cut off"
                if self._attempts > _MOST_ATTEMPTS:
                    self.fail(self.retrying)
        elif failure := re.search(r'message="stream error".* error\.error="(.*)"', line):
            self.retry(failure[1])
            if self._attempts >= _MOST_ATTEMPTS:
                self.fail(failure[1])
        elif failure := re.search(r'level=ERROR .*? error="(.*?)"(?: |$)', line):
            self._logged = failure[1]
        else:
            super().on_stderr(line)

    def exited(self, exit_code: int) -> None:
        self.retrying = self._logged or self.retrying
        super().exited(exit_code)

    def _on_tool(self, call_id: str, name: str, state: Event) -> None:
        self.call(call_id, name, state.get("input", {}))
        error = state.get("error", "")
        status: Status = "ok" if state["status"] == "completed" else "error"
        if "rule which prevents" in error or "rejected permission" in error:
            status = "denied"
        elif state.get("metadata", {}).get("exit"):
            status = "error"
        self.result(call_id, status, state.get("output") or error)
        if name == "skill" and "ripgrep" in error.lower():
            self.fail(f"opencode cannot load skills: {error}. Install ripgrep.", fault=Fault.SETUP)


class OpencodeRunner(CliRunner):
    CLI_NAME = "opencode"
    INSTALL = "npm install -g opencode-ai"
    LOG_IN = "Run `opencode auth login`."
    TESTED_VERSION = "1.19.5"
    SKILLS_FOLDER = ".agents/skills"
    TAKES_TEMPERATURE = True
    ESTIMATES_COST = True
    TRANSCRIPT = OpencodeTranscript
    MAY_TOUCH: ClassVar[dict[Access, str]] = {
        Access.NONE: "opencode gets no tools.",
        Access.READ: "opencode may load skills and read its workspace; it cannot write or run commands.",
        Access.WORK: "opencode runs commands on this machine as you, with no sandbox: "
        "it can reach your files, your environment variables and the network.",
    }

    @staticmethod
    def configured_model() -> list[object]:
        """Found by a search, since opencode takes looser JSON than we read."""
        path = Path(_user_settings_file() or "")
        text = path.read_text(encoding="utf-8", errors="replace") if path.is_file() else ""
        return re.findall(r'"model"\s*:\s*"([^"]*)"', text + os.environ.get("OPENCODE_CONFIG_CONTENT", ""))

    def login(self, model: str | None) -> Login:
        named = _user_settings_file()
        return read_login(Path(named) if named else None, model)

    def launch(self, request: AgentRequest, scratch: Path) -> Launch:
        """A stand-in home hides the user's skills. Their login is in the data folder, which stays theirs."""
        login = self.login(request.model) if request.confinement else None
        permission: dict[str, Any] = {"*": "deny"} | dict.fromkeys(_ALLOWED[request.access], "allow")
        if request.access is not Access.NONE:
            permission["skill"] = {"*": "deny"} | dict.fromkeys(skill_names(request.skills), "allow")
        if request.access is Access.WORK:
            permission["external_directory"] = "allow"  # as its shell can reach them anyway
        permission |= {
            f"{server.name}_{tool}": "allow" for server in request.mcp_mocks for tool in server.tools
        }
        agent: dict[str, Any] = {"mode": "primary", "permission": permission}
        servers = mock_commands(request.mcp_mocks, scratch)
        settings: dict[str, Any] = {
            "agent": {_AGENT: agent},
            "mcp": {
                name: {"type": "local", "command": command, "enabled": True}
                for name, command in servers.items()
            },
            "skills": {"paths": [], "urls": []},
            "share": "disabled",
            **dict.fromkeys(("snapshot", "lsp", "formatter", "autoupdate"), False),
            **(login.settings if login else {}),
        }
        if request.temperature is not None:
            agent["temperature"] = request.temperature
            settings["provider"] = _taking_a_temperature(table(settings, "provider"), request.model)
        for folder in (scratch / "opencode", scratch / ".opencode"):
            # Otherwise it downloads its plug-in library into each new settings folder.
            (folder / "node_modules").mkdir(parents=True)
            write_settings(folder / "package-lock.json", {"packages": {"": _PLUGIN_LIBRARY}})
        # This file is read after the user's, so it overrides theirs.
        write_settings(scratch / ".opencode/opencode.json", settings)
        env: dict[str, str | None] = {
            "XDG_CONFIG_HOME": str(scratch),
            "OPENCODE_TEST_HOME": str(scratch),
            "OPENCODE_CONFIG": None if login else _user_settings_file(),
            "OPENCODE_CONFIG_DIR": None,
            "OPENCODE_PERMISSION": None,
            "OPENCODE_DB": str(scratch / "sessions.db") if request.turns else ":memory:",
        }
        arguments = [
            "run",
            "--format=json",
            "--pure",
            f"--agent={_AGENT}",
            "--print-logs",
            "--log-level=INFO",
        ]
        arguments.append("--title=trial")  # otherwise it spends a model call on one
        if request.model:
            arguments.append(f"--model={request.model}")
        return Launch(arguments, request.prompt, env, login=login, again=[*arguments, "--continue"])


def _taking_a_temperature(providers: dict[str, Any], model: str | None) -> dict[str, Any]:
    """opencode drops the setting in silence, unless the model's entry says that it takes one."""
    if not model:
        raise SkillEvalError("--temperature needs --model with opencode.")
    provider, _, name = model.partition("/")
    models = table(providers, provider, "models")
    models[name] = table(models, name) | {"temperature": True}
    return providers | {provider: table(providers, provider) | {"models": models}}


def _user_settings_file() -> str | None:
    if named := os.environ.get("OPENCODE_CONFIG"):
        return named
    folder = folder_from("XDG_CONFIG_HOME", Path.home() / ".config") / "opencode"
    files = [
        path
        for name in ("opencode.jsonc", "opencode.json", "config.json")
        if (path := folder / name).is_file()
    ]
    # It writes a near-empty file of the first name by itself, which may lie beside the user's own.
    return str(max(files, key=lambda path: path.stat().st_size)) if files else None
