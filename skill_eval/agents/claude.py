"""Claude Code."""

from __future__ import annotations

import shutil
from collections.abc import Iterable
from pathlib import Path
from typing import Any, ClassVar

from skill_eval.agents.cli_runner import CliRunner, Launch, asking_to_load
from skill_eval.agents.logins import Login
from skill_eval.agents.logins.claude import read_login
from skill_eval.agents.protocol import Access, AgentRequest, Fault, Usage
from skill_eval.agents.scripts import mock_settings
from skill_eval.agents.transcript import Event, Status, Transcript
from skill_eval.agents.user_settings import folder_from, read_settings, write_settings
from skill_eval.errors import SkillEvalError
from skill_eval.skill.manifest import read_manifest

_TOOLS = {
    Access.NONE: "",
    Access.READ: "Skill,Read,Glob,Grep",
    Access.WORK: "Skill,Read,Glob,Grep,Write,Edit,Bash",
}
_LOGIN_SETTINGS = ("apiKeyHelper", "awsAuthRefresh", "awsCredentialExport", "gcpAuthRefresh", "env", "model")
_ENVIRONMENT: dict[str, str | None] = {
    "CLAUDE_CODE_DISABLE_CLAUDE_MDS": "1",
    "CLAUDE_CODE_DISABLE_AUTO_MEMORY": "1",
    "CLAUDE_CODE_DISABLE_BUNDLED_SKILLS": "1",
    "CLAUDE_CODE_MAX_RETRIES": "2",  # its own ten take three minutes
    "DISABLE_AUTOUPDATER": "1",
    "CLAUDECODE": None,  # set when skill-eval itself is run by Claude Code
}


class ClaudeTranscript(Transcript):
    INVOCATION = r"\A/(?:[^\s:]+:)?(\S+)"

    def on_event(self, event: Event) -> None:
        kind = event["type"]
        if kind == "system":
            self._on_system(event)
        elif kind == "stream_event":
            self._on_partial(event["event"])
        elif kind == "assistant" and event["message"].get("model") != "<synthetic>":
            for block in event["message"]["content"]:
                if block["type"] == "text":
                    self.say(block["text"])
                elif block["type"] == "tool_use":
                    self.call(block.get("id", ""), block["name"], block.get("input", {}))
        elif kind == "user":
            for block in event["message"]["content"]:
                if block["type"] == "tool_result":
                    status: Status = "error" if block.get("is_error") else "ok"
                    self.result(block["tool_use_id"], status, _text(block.get("content", "")))
        elif kind == "result":
            self._on_result(event)
        else:
            self._on_bare(event)

    def _on_bare(self, event: Event) -> None:
        """The API's own events. Claude Code prints none, but `parse_output` has always taken them."""
        block, delta = event.get("content_block", {}), event.get("delta", {})
        if block.get("type") == "tool_use":
            self.call(block.get("id", ""), block["name"], block.get("input", {}))
        elif delta.get("type") == "text_delta":
            self.run.text += delta["text"]
        elif event["type"] in ("message_start", "message_delta"):
            counts = event.get("message", {}).get("usage") or event.get("usage", {})
            for name, so_far in vars(self.run.usage).items():
                setattr(self.run.usage, name, so_far + (counts.get(name) or 0))

    def _on_system(self, event: Event) -> None:
        if event["subtype"] == "init":
            self.run.model = event.get("model")
            for server in event.get("mcp_servers", ()):
                if server["status"] == "failed":
                    self.fail(f'the mock server "{server["name"]}" did not start', fault=Fault.TRANSIENT)
            listed = {name.rpartition(":")[2] for name in event.get("skills", self.skills)}
            for name, folder in self.skills.items():
                if not listed & {name, read_manifest(folder).name} and not _may_be_unlisted(folder):
                    self.fail(f'Claude Code does not list the skill "{name}".', fault=Fault.SETUP)
        elif event["subtype"] == "permission_denied":
            self.result(event["tool_use_id"], "denied", "")
        elif event["subtype"] == "api_retry":
            self.retrying = f"API error {event.get('error_status') or '(no status)'}: {event.get('error')}"
            # After the first 401 it refreshes a subscription's token, which may well succeed.
            if event["attempt"] > 1:
                self.retry(self.retrying, event.get("error_status"))

    def _on_partial(self, event: Event) -> None:
        """Counts as they come, for a run that is stopped before its closing event."""
        usage = self.run.usage
        if event["type"] == "message_start":
            counts = event["message"]["usage"]
            usage.input_tokens += counts.get("input_tokens") or 0
            usage.cache_read_input_tokens += counts.get("cache_read_input_tokens") or 0
            usage.cache_creation_input_tokens += counts.get("cache_creation_input_tokens") or 0
        elif event["type"] == "message_delta":
            usage.output_tokens += event["usage"].get("output_tokens") or 0
        elif event["type"].startswith("content_block"):
            self.progress()

    def _on_result(self, event: Event) -> None:
        self.complete = True
        # It prices a model that it does not know as one of its own.
        guessed = any(model.get("costBasis") == "unknown" for model in event.get("modelUsage", {}).values())
        self.run.cost_usd = None if guessed else event.get("total_cost_usd") or None
        # `usage` leaves out what a skill with `context: fork` spends.
        if models := event.get("modelUsage", {}).values():
            names = ("inputTokens", "outputTokens", "cacheReadInputTokens", "cacheCreationInputTokens")
            self.run.usage = Usage(*(sum(model.get(name, 0) for model in models) for name in names))
        else:
            self.run.usage = Usage(**{name: event.get("usage", {}).get(name) or 0 for name in vars(Usage())})
        if event.get("is_error"):
            message = event.get("result") or " ".join(event.get("errors", ())) or event.get("subtype", "")
            self.fail(message, event.get("api_error_status"))
        elif event.get("modelUsage") == {} and not self.at_work:
            # One of its own commands, or a `/NAME` whose inline command failed. It reports success.
            self.fail(f"Claude Code did not ask the model: {event.get('result')}", fault=Fault.TRANSIENT)
        else:
            self.progress()  # a forked skill that was called by name has shown nothing before this
            self.run.text = event.get("result") or self.run.text


def _may_be_unlisted(skill: Path) -> bool:
    """The list is of the skills that a user can call by name now."""
    fields = read_manifest(skill).fields
    return "paths" in fields or str(fields.get("user-invocable", "true")).lower() != "true"


def _plugin_name(plugin: Path) -> str:
    return str(read_settings(plugin / ".claude-plugin/plugin.json").get("name") or plugin.name)


def _user_settings() -> dict[str, Any]:
    return read_settings(folder_from("CLAUDE_CONFIG_DIR", Path.home() / ".claude") / "settings.json")


def _text(content: Any) -> str:
    return content if isinstance(content, str) else "\n".join(block.get("text", "") for block in content)


def tool_arguments(access: Access, servers: Iterable[str] = ()) -> list[str]:
    """A skill's `allowed-tools` approves tools, but cannot add one that `--tools` leaves out.

    At work every tool is approved already, so a skill has nothing to grant that the baseline lacks.
    """
    approved = "Skill" if access is Access.READ else _TOOLS[access]
    approved += "".join(f",mcp__{name}" for name in servers)
    return ["--permission-mode=dontAsk", f"--tools={_TOOLS[access]}", f"--allowedTools={approved}"]


class ClaudeRunner(CliRunner):
    CLI_NAME = "claude"
    INSTALL = "npm install -g @anthropic-ai/claude-code"
    LOG_IN = "Run `claude auth login`, or set ANTHROPIC_API_KEY."
    TESTED_VERSION = "2.1.358"
    SKILLS_FOLDER = ".claude/skills"
    LOADS_PLUGINS = True
    ESTIMATES_COST = True
    TRANSCRIPT = ClaudeTranscript
    MAY_TOUCH: ClassVar[dict[Access, str]] = {
        Access.NONE: "Claude Code gets no tools.",
        Access.READ: "Claude Code may load skills and read files; it cannot write or run commands.",
        Access.WORK: "Claude Code runs commands on this machine as you, with no sandbox: "
        "it can reach your files, your environment variables and the network.",
    }

    def check_available(self) -> None:
        # The replaced tool's ClaudeRunner called these. Ignoring them would measure another agent.
        builds = hasattr(self, "_build_cmd_with_skill") or hasattr(self, "_build_cmd_without_skill")
        if builds and type(self).run_prompt is CliRunner.run_prompt:
            raise SkillEvalError(
                f"{type(self).__name__} builds its own command, which ClaudeRunner would not use.",
                "Run that command in a `run_prompt` of your own, or pass --model if that is all it adds.",
            )
        super().check_available()

    @staticmethod
    def configured_model() -> list[object]:
        user = _user_settings()
        env = user.get("env")
        return [user.get("model"), env.get("ANTHROPIC_MODEL") if isinstance(env, dict) else None]

    def login(self, model: str | None) -> Login:
        return read_login(_user_settings())

    def first_message(self, request: AgentRequest) -> str:
        if not request.load or _may_be_unlisted(request.skills[0]):
            return asking_to_load(request)
        skill = request.skills[0]
        owners = [_plugin_name(plugin) for plugin in request.plugins if skill.is_relative_to(plugin)]
        return f"/{':'.join([*owners, skill.name])} {request.prompt}"

    def launch(self, request: AgentRequest, scratch: Path) -> Launch:
        login = self.login(request.model) if request.confinement else None
        user = login.settings if login else _user_settings()
        settings = {name: user[name] for name in _LOGIN_SETTINGS if name in user}
        if request.access is not Access.WORK:
            # A skill can run commands without any tool: by its hooks, and by !`command` in its text.
            settings |= {"disableAllHooks": True, "disableSkillShellExecution": True}
        servers = mock_settings(request.mcp_mocks, scratch)
        arguments = [
            *("-p", "--output-format=stream-json", "--verbose", "--include-partial-messages"),
            *("--no-session-persistence", "--strict-mcp-config"),
            *tool_arguments(request.access, servers),
            *("--settings", write_settings(scratch / "settings.json", settings)),
        ]
        env = dict(_ENVIRONMENT)
        if request.access is Access.NONE:
            arguments += ["--setting-sources=", "--disable-slash-commands"]
            # Otherwise `@path` in the text under review attaches that file.
            env |= {"CLAUDE_CODE_DISABLE_ATTACHMENTS": "1", "CLAUDE_CODE_DISABLE_FILE_MENTIONS": "1"}
        else:
            arguments.append("--setting-sources=project")
        if servers:
            arguments.append(f"--mcp-config={write_settings(scratch / 'mcp.json', {'mcpServers': servers})}")
        for number, plugin in enumerate(request.plugins):
            copy = shutil.copytree(plugin, scratch / "plugins" / str(number) / plugin.name)
            arguments.append(f"--plugin-dir={copy}")
        if request.turns:
            arguments.append("--input-format=stream-json")
        if request.model:
            arguments.append(f"--model={request.model}")
        return Launch(arguments, request.prompt, env, login=login)
