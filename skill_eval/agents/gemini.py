"""Gemini CLI."""

from __future__ import annotations

import re
import shutil
from pathlib import Path
from typing import ClassVar

from skill_eval.agents.cli_runner import CliRunner, Launch
from skill_eval.agents.logins import Login
from skill_eval.agents.logins.gemini import read_login
from skill_eval.agents.protocol import Access, AgentRequest, Fault
from skill_eval.agents.scripts import mock_settings
from skill_eval.agents.transcript import Event, Status, Transcript
from skill_eval.agents.user_settings import folder_from, read_settings, write_settings

_READING = ["activate_skill", "read_file", "list_directory", "glob", "grep_search"]
_TOOLS = {
    Access.NONE: [],
    Access.READ: _READING,
    Access.WORK: [*_READING, "write_file", "replace", "run_shell_command"],
}
_BUILT_IN_SKILLS = ("skill-creator", "antigravity-support")
_FATAL_EXITS = {41: Fault.AUTH, 44: Fault.SETUP, 52: Fault.SETUP, 55: Fault.SETUP}
# Copies will do, because Google does not replace a refresh token when it is used.
_LOGIN_FILES = (
    *(".gemini/oauth_creds.json", ".gemini/google_accounts.json", ".gemini/gemini-credentials.json"),
    *(".gemini/.env", ".env"),
)


class GeminiTranscript(Transcript):
    MCP_NAME = "mcp_{server}_{tool}"
    _failure = ""
    _status: int | None = None
    _quota_spent = False

    def on_event(self, event: Event) -> None:
        kind = event["type"]
        if kind == "init":
            self.run.model = event.get("model")
        elif kind == "message" and event["role"] == "assistant":
            self.say(event["content"], continues=True)
        elif kind == "tool_use":
            self.call(event["tool_id"], event["tool_name"], event.get("parameters", {}))
        elif kind == "tool_result":
            denied = event.get("error", {}).get("type") == "policy_violation"
            status: Status = "ok" if event["status"] == "success" else "denied" if denied else "error"
            self.result(event["tool_id"], status, event.get("output") or "")
        elif kind == "error" and event.get("severity") == "error":
            self._failure = event["message"]
        elif kind == "result":
            stats = event.get("stats", {})
            sent, cached = stats.get("input_tokens", 0), stats.get("cached", 0)
            # Thinking tokens are only in the total.
            usage = self.run.usage
            usage.input_tokens += sent - cached
            usage.output_tokens += stats.get("total_tokens", sent) - sent
            usage.cache_read_input_tokens += cached
            if event["status"] == "success":
                self.complete = True
            else:
                self._failure = event.get("error", {}).get("message") or self._failure or "it gave no reason"

    def on_stderr(self, line: str) -> None:
        super().on_stderr(line)
        if re.match(r"Attempt \d+ failed", line):
            self.retrying = line
        self._quota_spent |= "TerminalQuotaError" in line
        if "ModelNotFoundError" in line:
            self._status = 404

    def exited(self, exit_code: int) -> None:
        """The HTTP status is in no event, but it is the exit code: modulo 256, except on Windows."""
        if self._failure:
            status = exit_code % 256 + 256 if exit_code >= 400 - 256 else self._status
            self.fail(self._failure, status, Fault.USAGE_LIMIT if self._quota_spent else None)
        super().exited(exit_code)
        self.run.fault = _FATAL_EXITS.get(exit_code, self.run.fault)


class GeminiRunner(CliRunner):
    CLI_NAME = "gemini"
    INSTALL = "npm install -g @google/gemini-cli"
    LOG_IN = "Run `gemini` once and sign in, or set GEMINI_API_KEY."
    TESTED_VERSION = "0.72.0"
    SKILLS_FOLDER = ".gemini/skills"
    TAKES_TEMPERATURE = True
    TRANSCRIPT = GeminiTranscript
    MAY_TOUCH: ClassVar[dict[Access, str]] = {
        Access.NONE: "Gemini CLI gets no tools.",
        Access.READ: "Gemini CLI may load skills and read its workspace; it cannot write or run commands.",
        Access.WORK: "Gemini CLI runs commands on this machine as you, with no sandbox: "
        "it can reach your files, your environment variables and the network.",
    }

    @staticmethod
    def configured_model() -> list[object]:
        home = folder_from("GEMINI_CLI_HOME", Path.home())
        return [read_settings(home / ".gemini/settings.json").get("model")]

    def login(self, model: str | None) -> Login:
        return read_login(folder_from("GEMINI_CLI_HOME", Path.home()))

    def launch(self, request: AgentRequest, scratch: Path) -> Launch:
        """A stand-in home holds the user's login and none of their skills, extensions or servers."""
        home = folder_from("GEMINI_CLI_HOME", Path.home())
        login = self.login(request.model) if request.confinement else None
        user = read_settings(home / ".gemini/settings.json") | (login.settings if login else {})
        security = user.get("security")
        under_test = {skill.name for skill in request.skills}
        mock_tools = [f"mcp_{server.name}_{tool}" for server in request.mcp_mocks for tool in server.tools]
        settings = {name: user[name] for name in ("model", "privacy") if name in user} | {
            "security": {"auth": security.get("auth", {}) if isinstance(security, dict) else {}},
            "general": {"maxAttempts": 3, "enableAutoUpdate": False},  # its own ten take minutes
            "tools": {"core": [*_TOOLS[request.access], *mock_tools]},
            "mcpServers": mock_settings(request.mcp_mocks, scratch, trust=True),
            "advanced": {"ignoreLocalEnv": True},  # a case's .env could name another address for the key
            "skills": {"disabled": [name for name in _BUILT_IN_SKILLS if name not in under_test]},
            "hooksConfig": {"enabled": False},
            "experimental": {"enableAgents": False},
        }
        if request.temperature is not None:
            sampling = {"generateContentConfig": {"temperature": request.temperature}}
            settings["modelConfigs"] = {
                "customOverrides": [{"match": {"isChatModel": True}, "modelConfig": sampling}]
            }
        write_settings(scratch / ".gemini/settings.json", settings)
        for name in () if login else _LOGIN_FILES:
            if (home / name).is_file():
                shutil.copyfile(home / name, scratch / name)
        (scratch / "tmp").mkdir()
        # Approves what `tools.core` leaves, and nothing else. In any other mode `>` in a command is refused.
        approval = "yolo" if request.access is Access.WORK else "default"
        arguments = ["--output-format=stream-json", f"--approval-mode={approval}"]
        if request.model:
            arguments.append(f"--model={request.model}")
        env: dict[str, str | None] = {
            "GEMINI_CLI_HOME": str(scratch),
            "GEMINI_CLI_TRUST_WORKSPACE": "true",
            "GEMINI_CLI_NO_RELAUNCH": "true",
            "NO_BROWSER": "true",  # an expired login must fail, not wait
            "TMPDIR": str(scratch / "tmp"),  # each API error leaves the whole conversation there
        }
        return Launch(arguments, request.prompt, env, login=login, again=[*arguments, "--resume=latest"])
