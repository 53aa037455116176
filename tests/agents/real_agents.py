"""The real agents, each set up as a user would, but with a fresh home, a dummy key and a scripted model."""

import json
import os
import shutil
from importlib.util import find_spec
from pathlib import Path

import pytest

from tests.agents.model_server import Call

BIN = Path(__file__).parents[2] / ".tools/agents/node_modules/.bin"
CLIS = ["claude", "codex", "gemini", "opencode"]
AGENTS = [*CLIS, "inspect"]
MODELS = {
    "claude": "claude-sonnet-4-5",
    "codex": "gpt-5.5",
    "gemini": "gemini-2.5-pro",
    "opencode": "scripted/model",
    "inspect": "openai-api/scripted/model",
}
KEY = "stored-login"


def write(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(content if isinstance(content, str) else json.dumps(content), encoding="utf-8")
    return path


def make_skill(parent, name="demo", description="Counts words when asked.", extra="", body="MARKER42"):
    write(parent / name / "SKILL.md", f"---\nname: {name}\ndescription: {description}\n{extra}---\n{body}\n")
    return parent / name


def user_environment(agent, home, url):
    """The whole environment of a user of `agent` whose login is stored under `home`."""
    if agent == "inspect" and not (find_spec("inspect_ai") and find_spec("openai") and shutil.which("bwrap")):
        pytest.skip("needs Inspect, the openai package and bubblewrap")
    if agent != "inspect" and not (BIN / agent).exists():
        pytest.skip(f"{agent} is not installed: run tests/setup/agents.sh")
    tools = home / "bin"
    tools.mkdir(parents=True, exist_ok=True)
    for program in filter(None, map(shutil.which, ["node", "rg", "bwrap"])):
        if not (tools / Path(program).name).exists():
            (tools / Path(program).name).symlink_to(program)
    return {
        "HOME": str(home),
        "PATH": os.pathsep.join([str(BIN), str(tools), "/usr/bin", "/bin"]),
        "LANG": "C.UTF-8",
        # Whatever else an agent tries to reach ends at the scripted server, which refuses it.
        **dict.fromkeys(["HTTP_PROXY", "HTTPS_PROXY", "http_proxy", "https_proxy"], url),
        **dict.fromkeys(["NO_PROXY", "no_proxy"], "127.0.0.1,localhost"),
        **_LOGINS[agent](home, url),
    }


def _claude(home, url):
    subscription = {
        "accessToken": KEY,
        "expiresAt": 2**42,
        "scopes": ["user:inference"],
        "subscriptionType": "max",
    }
    write(home / ".claude/.credentials.json", {"claudeAiOauth": subscription})
    write(home / ".claude/settings.json", {"env": {"ANTHROPIC_BASE_URL": url}})
    return {"CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1"}


def _codex(home, url):
    write(home / ".codex/auth.json", {"OPENAI_API_KEY": KEY})
    write(
        home / ".codex/config.toml",
        'model_provider = "scripted"\ncheck_for_update_on_startup = false\n[analytics]\nenabled = false\n'
        '[model_providers.scripted]\nname = "scripted"\n'
        f'base_url = "{url}/v1"\nrequires_openai_auth = true\n',
    )
    return {}


def _gemini(home, url):
    settings = {
        "security": {"auth": {"selectedType": "gemini-api-key"}},
        "privacy": {"usageStatisticsEnabled": False},
    }
    write(home / ".gemini/settings.json", f"// Comments are allowed here.\n{json.dumps(settings)}")
    write(home / ".gemini/.env", f"GEMINI_API_KEY={KEY}\n")
    return {"GOOGLE_GEMINI_BASE_URL": url}


def _opencode(home, url):
    provider = {
        "npm": "@ai-sdk/openai-compatible",
        "options": {"baseURL": f"{url}/v1"},
        "models": {"model": {}},
    }
    write(home / ".config/opencode/opencode.json", {"provider": {"scripted": provider}})
    write(home / ".local/share/opencode/auth.json", {"scripted": {"type": "api", "key": KEY}})
    return {f"OPENCODE_DISABLE_{name}": "1" for name in ("MODELS_FETCH", "DEFAULT_PLUGINS")}


def _inspect(_home, url):
    return {"SCRIPTED_BASE_URL": f"{url}/v1", "SCRIPTED_API_KEY": KEY}


_LOGINS = {"claude": _claude, "codex": _codex, "gemini": _gemini, "opencode": _opencode, "inspect": _inspect}


def load_skill(agent, name):
    """The call by which a model makes `agent` load a skill."""
    return {
        "claude": Call("Skill", {"skill": name}),
        "codex": shell("codex", f"cat .agents/skills/{name}/SKILL.md"),
        "gemini": Call("activate_skill", {"name": name}),
        "opencode": Call("skill", {"name": name}),
        "inspect": Call("skill", {"command": name}),
    }[agent]


def shell(agent, command):
    return {
        "claude": Call("Bash", {"command": command}),
        "codex": Call("exec_command", {"cmd": command, "login": False}),
        "gemini": Call("run_shell_command", {"command": command}),
        "opencode": Call("bash", {"command": command, "description": "A command"}),
        "inspect": Call("bash", {"command": command}),
    }[agent]


def mock_call(agent, server, tool, **arguments):
    if agent == "codex":
        return Call(f"mcp__{server.replace('-', '_')}.{tool}", arguments)
    names = {"gemini": "mcp_{}_{}", "opencode": "{}_{}"}
    return Call(names.get(agent, "mcp__{}__{}").format(server, tool), arguments)
