"""Codex."""

from __future__ import annotations

import json
import os
import re
import sys
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import Any, ClassVar

from skill_eval.agents.cli_runner import CliRunner, Launch, asking_to_load
from skill_eval.agents.codex_log import LOG_FILTER, ToolLog
from skill_eval.agents.logins import Login
from skill_eval.agents.logins.codex import read_login
from skill_eval.agents.protocol import Access, AgentRequest, Fault, Usage
from skill_eval.agents.scripts import mock_commands
from skill_eval.agents.transcript import Event, Status, Transcript
from skill_eval.agents.user_settings import folder_from, write_settings
from skill_eval.errors import SkillEvalError
from skill_eval.skill.manifest import read_manifest

_FEATURES_OFF = (
    "omit_skill_descriptions",  # otherwise the model sees only a skill's name
    "unbounded_connection_retries",
    *("apps", "plugins", "hooks", "memories", "multi_agent", "goals", "tool_suggest", "image_generation"),
    *("browser_use", "computer_use", "skill_mcp_dependency_install"),
)
_SETTINGS = (
    "approval_policy='never'",
    "web_search='disabled'",
    "notify=[]",
    "agents.enabled=false",  # what a sub-agent runs and spends is in no event
    "skills.bundled.enabled=false",
    "cloud.skills.enabled=false",
    "sandbox_workspace_write.network_access=false",
    "sandbox_workspace_write.writable_roots=[]",
    "sandbox_workspace_write.exclude_slash_tmp=true",  # other trials are at work there
    "tools.experimental_request_user_input.enabled=false",
    *(f"features.{name}=false" for name in _FEATURES_OFF),
)
_NO_TOOLS = (
    "tools.update_plan.enabled=false",
    "skills.include_instructions=false",
    *(
        f"features.{name}=false"
        for name in ("shell_tool", "unified_exec", "view_image", "sleep_tool", "code_mode")
    ),
)
# The other tools have no setting: each model's entry in the catalogue grants them.
_MODEL_WITHOUT_TOOLS: dict[str, object] = {
    "apply_patch_tool_type": None,
    "tool_mode": None,
    "multi_agent_version": None,
    "experimental_supported_tools": [],
    "supports_search_tool": False,
}
_GIT_IS_READ_ONLY = re.compile(r"\.git\b[^\n]{0,200}: (?:Read-only file system|Operation not permitted)")
_MENTION = r"[A-Za-z0-9_-]+"
# Codex takes `$shell` and these others for variables, in any letter case.
_VARIABLES = re.compile(r"PATH|HOME|USER|SHELL|PWD|TMPDIR|TEMP|TMP|LANG|TERM|XDG_CONFIG_HOME", re.I)


def _answers_to_a_mention(skill: Path) -> bool:
    """Whether `$FOLDER` loads it. Codex goes by the frontmatter's name, and ignores a miss in silence."""
    name = read_manifest(skill).name
    return name == skill.name and bool(re.fullmatch(_MENTION, name)) and not _VARIABLES.fullmatch(name)


class CodexTranscript(Transcript):
    INVOCATION = rf"\$({_MENTION})"
    thread = ""

    @cached_property
    def _log(self) -> ToolLog:
        return ToolLog(self.run)

    def _called_by_name(self, message: str) -> list[str]:
        return [name for name in super()._called_by_name(message) if _answers_to_a_mention(self.skills[name])]

    def on_stderr(self, line: str) -> None:
        if not self._log.takes(line):
            super().on_stderr(line)

    def exited(self, exit_code: int) -> None:
        for call in self._log.restore_missing():
            self._note_barred_commit(call.output)
        super().exited(exit_code)

    def _note_barred_commit(self, output: str) -> None:
        if self.may_write and _GIT_IS_READ_ONLY.search(output):
            cause = "Codex's own sandbox keeps .git read-only, so it cannot commit. Pass --confine."
            self.fail(cause, fault=Fault.WORLD)

    def on_event(self, event: Event) -> None:
        kind = event["type"]
        if kind == "thread.started":
            self.thread = event["thread_id"]
        elif kind.startswith("item."):
            self._on_item(event["item"], kind == "item.completed")
        elif kind == "error":
            self.retrying = re.sub(r"^Reconnecting\S* \d+/\d+ \((.*)\)$", r"\1", event["message"], flags=re.S)
            # A proxy may forbid the WebSocket; Codex then falls back to HTTPS.
            if not re.search(r"status 403.*url: ws", self.retrying, re.S):
                self.retry(self.retrying)
        elif kind == "turn.failed":
            self.fail(event["error"]["message"])
        elif kind == "turn.completed":
            self.complete = True
            counts = event["usage"]
            read, written = counts.get("cached_input_tokens", 0), counts.get("cache_write_input_tokens", 0)
            self.run.usage = Usage(
                counts["input_tokens"] - read - written, counts["output_tokens"], read, written
            )

    def _on_item(self, item: Event, completed: bool) -> None:
        if item["type"] == "agent_message" and completed:
            self.say(item["text"])
        elif item["type"] == "command_execution":
            self._on_tool(item, "shell", {"command": item["command"]}, completed)
        elif item["type"] == "file_change":
            self._on_tool(item, "apply_patch", {"changes": item["changes"]}, completed)
        elif item["type"] == "mcp_tool_call":
            blocks = (item.get("result") or {}).get("content") or ()
            said = (item.get("error") or {}).get("message") or "\n".join(
                part.get("text", "") for part in blocks
            )
            name = self.MCP_NAME.format(server=item["server"], tool=item["tool"])
            self._on_tool(item | {"aggregated_output": said}, name, item.get("arguments") or {}, completed)
        elif item["type"] != "error":  # an item of that type is only a warning
            self.progress()

    def _on_tool(self, item: Event, name: str, arguments: Event, completed: bool) -> None:
        self.call(item["id"], name, arguments)
        if completed:
            statuses: dict[str, Status] = {"completed": "ok", "declined": "denied"}
            self.result(item["id"], statuses.get(item["status"], "error"), item.get("aggregated_output", ""))
        if completed and name == "shell":
            self._note_loading(arguments["command"], item.get("aggregated_output", ""))
            self._note_barred_commit(item.get("aggregated_output", ""))

    def _note_loading(self, command: str, output: str) -> None:
        """Codex has no skill tool: printing SKILL.md is how it loads a skill. Listing the file is not."""
        for name in self.skills:
            heading = re.search(rf"name: *[\"']?{re.escape(name)}[\"']?\s*$", output, re.M)
            printed = heading or (name in self.run.read_directly and "\n" in output.strip())
            if printed and "SKILL.MD" in command.upper() and name not in self.run.activated:
                self.run.activated.append(name)
        self.run.read_directly.clear()


class CodexRunner(CliRunner):
    CLI_NAME = "codex"
    INSTALL = "npm install -g @openai/codex"
    LOG_IN = "Run `codex login`, or set CODEX_API_KEY."
    TESTED_VERSION = "0.177.3"
    SKILLS_FOLDER = ".agents/skills"
    TRANSCRIPT = CodexTranscript
    MAY_TOUCH: ClassVar[dict[Access, str]] = {
        Access.NONE: "Codex gets no tools.",
        Access.READ: "Codex runs commands in its own sandbox: "
        "it can read your files, but cannot write or use the network.",
        Access.WORK: "Codex runs commands in its own sandbox: it can read your files, "
        "write in its workspace and a temporary folder, and cannot use the network.",
    }

    def check_available(self) -> None:
        """Where its sandbox cannot start, every command fails and Codex still reports success."""
        super().check_available()
        if sys.platform == "linux":
            try:
                self.ask("sandbox", "--", "true")
            except SkillEvalError as error:
                hint = f"Codex's sandbox needs user namespaces. {error.hint}"
                raise SkillEvalError(error.message, hint) from error

    @staticmethod
    def configured_model() -> list[object]:
        path = folder_from("CODEX_HOME", Path.home() / ".codex") / "config.toml"
        text = path.read_text(encoding="utf-8-sig", errors="replace") if path.is_file() else ""
        return re.findall(r"^[ \t]*((?:model|model_provider|profile)[ \t]*=.*\S)", text, re.M)

    def login(self, model: str | None) -> Login:
        return read_login()

    def first_message(self, request: AgentRequest) -> str:
        if request.load and _answers_to_a_mention(request.skills[0]):
            return f"${request.skills[0].name} {request.prompt}"
        return asking_to_load(request)

    def forget(self, transcript: Transcript) -> None:
        if isinstance(transcript, CodexTranscript) and transcript.thread:
            with suppress(SkillEvalError):
                self.ask("delete", "--force", transcript.thread)

    def launch(self, request: AgentRequest, scratch: Path) -> Launch:
        login = self.login(request.model) if request.confinement else None
        settings = [
            *_SETTINGS,
            *(_confined_settings(login) if login else self._without_the_users_own(request)),
        ]
        for name, (program, *rest) in mock_commands(request.mcp_mocks, scratch).items():
            server = f"command={_toml(program)},args=[{','.join(map(_toml, rest))}]"
            settings.append(
                f"mcp_servers.{name}={{{server},required=true,default_tools_approval_mode='approve'}}"
            )
        if request.access is Access.NONE:
            models = self._ask_json("debug", "models", "--bundled")["models"]
            catalogue = {"models": [model | _MODEL_WITHOUT_TOOLS for model in models]}
            settings += [
                *_NO_TOOLS,
                f"model_catalog_json={_toml(write_settings(scratch / 'models.json', catalogue))}",
            ]
        sandbox = "workspace-write" if request.access is Access.WORK else "read-only"
        if login and request.access is not Access.NONE:
            sandbox = "danger-full-access"  # its own cannot start inside ours, and would refuse a git commit
        arguments = ["exec", "--json", "--ignore-rules", f"--sandbox={sandbox}"]
        if not request.turns:
            arguments.append("--ephemeral")
        arguments += [f"--config={setting}" for setting in settings]
        if request.model:
            arguments.append(f"--model={request.model}")
        (scratch / "tmp").mkdir()
        again = [*arguments, "resume", "--last", "-"]  # the last one in this workspace
        env: dict[str, str | None] = {"TMPDIR": str(scratch / "tmp")}
        if not login and request.access is not Access.NONE:
            env["RUST_LOG"] = LOG_FILTER
        return Launch([*arguments, "-"], request.prompt, env, login=login, again=again)

    def _without_the_users_own(self, request: AgentRequest) -> list[str]:
        """CODEX_HOME stays the user's, because a login's refresh token is replaced there when it is used."""
        servers = self._ask_json("mcp", "list", "--json", "--config=features.plugins=false")
        if both := {server["name"] for server in servers} & {mock.name for mock in request.mcp_mocks}:
            raise SkillEvalError(
                f'Codex would merge the mock server "{min(both)}" with your own server of that name.',
                "Pass --confine, or rename the mock.",
            )
        skills = ",".join(f"{{path={_toml(path)},enabled=false}}" for path in _user_skills())
        disabled = ",".join(f"{_toml(server['name'])}={{enabled=false}}" for server in servers)
        return [f"skills.config=[{skills}]", f"mcp_servers={{{disabled}}}"]

    def _ask_json(self, *arguments: str) -> Any:
        try:
            return json.loads(self.ask(*arguments))
        except ValueError as error:
            message = f"`codex {' '.join(arguments)}` did not print JSON."
            raise SkillEvalError(message, f"Update it with `{self.INSTALL}`.") from error


def _confined_settings(login: Login) -> list[str]:
    quiet = ["analytics.enabled=false", "check_for_update_on_startup=false"]
    return [*quiet, *(f"{name}={_toml(value)}" for name, value in login.settings.items())]


def _toml(text: object) -> str:
    return json.dumps(str(text), ensure_ascii=False)


def _user_skills() -> Iterator[Path]:
    """Installers link skills into these folders, so links are followed, each folder once."""
    seen = set()
    for root in (
        Path.home() / ".agents",
        folder_from("CODEX_HOME", Path.home() / ".codex"),
        Path("/etc/codex"),
    ):
        for parent, folders, files in os.walk(root / "skills", followlinks=True):
            real = Path(parent).resolve()
            folders[:] = [] if real in seen else [name for name in folders if not name.startswith(".")]
            if real not in seen:
                yield from (real / name for name in files if name.upper() == "SKILL.MD")
            seen.add(real)
