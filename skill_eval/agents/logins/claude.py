"""Claude Code's login: a key, a key helper or a subscription."""

from __future__ import annotations

import os
import re
import subprocess
import time
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from skill_eval.agents.logins import Login, no_login, table
from skill_eval.agents.user_settings import folder_from, read_settings
from skill_eval.errors import SkillEvalError
from skill_eval.sandbox import relay

_CLOUDS = ("CLAUDE_CODE_USE_BEDROCK", "CLAUDE_CODE_USE_VERTEX", "CLAUDE_CODE_USE_FOUNDRY")
_SHAPES_THE_MODEL = re.compile(
    r"ANTHROPIC_(?:\w+_)?MODEL|MAX_THINKING_TOKENS|DISABLE_PROMPT_CACHING"
    r"|CLAUDE_CODE_(?:MAX_OUTPUT_TOKENS|EFFORT_LEVEL|SUBAGENT_MODEL|DISABLE_EXPERIMENTAL_BETAS)"
)
_HELPER_SECONDS = 60
_LOG_IN = "Set ANTHROPIC_API_KEY, or run `claude auth login`."


def read_login(user: Mapping[str, Any]) -> Login:
    """`user` is the user's settings.json."""
    env = {**os.environ, **{name: str(value) for name, value in table(user, "env").items()}}
    for name in _CLOUDS:
        if env.get(name, "").lower() in ("1", "true", "yes", "on"):
            raise SkillEvalError(f"--confine cannot sign requests for a cloud, as {name} asks.", _LOG_IN)
    inside = {name: value for name, value in env.items() if _SHAPES_THE_MODEL.fullmatch(name)}
    inside |= {"ANTHROPIC_BASE_URL": relay.URL, "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1"}
    variable, key, more = _credential(env, user)
    lines = (line.partition(":") for line in env.get("ANTHROPIC_CUSTOM_HEADERS", "").splitlines())
    headers = {name.strip(): value.strip() for name, _, value in lines if value}
    return Login(
        relay.Endpoint(env.get("ANTHROPIC_BASE_URL") or "https://api.anthropic.com", key.strip(), headers),
        {**inside, **more, variable: relay.PLACEHOLDER},
        {"model": user["model"]} if "model" in user else {},
    )


def _credential(env: Mapping[str, str], user: Mapping[str, Any]) -> tuple[str, str, dict[str, str]]:
    """The variable that stands for it inside, its value, and what else the agent must be told."""
    for name in ("ANTHROPIC_AUTH_TOKEN", "ANTHROPIC_API_KEY"):
        if env.get(name):
            return name, env[name], {}
    if helper := user.get("apiKeyHelper"):
        return "ANTHROPIC_API_KEY", _ask_helper(str(helper), env), {}
    if token := env.get("CLAUDE_CODE_OAUTH_TOKEN"):
        return "CLAUDE_CODE_OAUTH_TOKEN", token, {}
    folder = folder_from("CLAUDE_CONFIG_DIR", Path.home() / ".claude")
    stored = table(read_settings(folder / ".credentials.json"), "claudeAiOauth")
    if stored.get("accessToken"):
        if isinstance(expires := stored.get("expiresAt"), (int, float)) and expires / 1000 < time.time():
            raise SkillEvalError(
                "Claude Code's login has expired, and --confine does not renew it.",
                "Run `claude` once, or set CLAUDE_CODE_OAUTH_TOKEN to what `claude setup-token` prints.",
            )
        plan = {"CLAUDE_CODE_SUBSCRIPTION_TYPE": str(stored.get("subscriptionType") or "")}  # picks the model
        return "CLAUDE_CODE_OAUTH_TOKEN", str(stored["accessToken"]), plan
    state = read_settings(folder_from("CLAUDE_CONFIG_DIR", Path.home()) / ".claude.json")
    if key := state.get("primaryApiKey"):
        return "ANTHROPIC_API_KEY", str(key), {}
    raise no_login("Claude Code", _LOG_IN)


def _ask_helper(command: str, env: Mapping[str, str]) -> str:
    """The user's own command, which needs the user's own files."""
    try:
        key = subprocess.check_output(
            ["/bin/sh", "-c", command], stdin=subprocess.DEVNULL, env=env, timeout=_HELPER_SECONDS
        )
    except subprocess.SubprocessError:
        key = b""
    if not key.strip():
        raise SkillEvalError("the apiKeyHelper in Claude Code's settings gave no key.", _LOG_IN)
    return key.decode(errors="replace")
