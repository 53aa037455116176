"""Codex's login: a key, a ChatGPT subscription, or a provider in config.toml."""

from __future__ import annotations

import os
from pathlib import Path
from typing import Any

from skill_eval.agents.logins import Login, no_login, table
from skill_eval.agents.user_settings import folder_from, read_settings
from skill_eval.errors import SkillEvalError
from skill_eval.sandbox import relay
from skill_eval.skill.toml_subset import parse_toml

_SHAPES_THE_MODEL = ("model", "model_reasoning_effort", "model_reasoning_summary", "model_verbosity")
_LOG_IN = "Set CODEX_API_KEY, or run `codex login`. A login in the system's keyring cannot be read."


def read_login() -> Login:
    home = folder_from("CODEX_HOME", Path.home() / ".codex")
    config = _read_config(home / "config.toml")
    config |= table(config, "profiles", str(config.get("profile")))
    name = config.get("model_provider", "openai")
    provider = table(config, "model_providers", str(name))
    if not provider and name != "openai":
        raise SkillEvalError(
            f'--confine does not know the address of Codex\'s provider "{name}".',
            "Describe it in config.toml, under [model_providers], with a base_url.",
        )
    headers = table(provider, "http_headers")
    for header, variable in table(provider, "env_http_headers").items():
        if variable in os.environ:
            headers[header] = os.environ[variable]
    url = "https://api.openai.com/v1"
    key = provider.get("experimental_bearer_token", "")
    if variable := provider.get("env_key"):
        if not (key := os.environ.get(variable)):
            raise no_login("Codex", f"Set {variable}, which its config.toml names.")
    elif not key and (not provider or provider.get("requires_openai_auth") == "true"):
        stored = read_settings(home / "auth.json")
        key = os.environ.get("CODEX_API_KEY") or stored.get("OPENAI_API_KEY")
        if not key:
            tokens = table(stored, "tokens")
            if not (key := tokens.get("access_token")):
                raise no_login("Codex", _LOG_IN)
            url = "https://chatgpt.com/backend-api/codex"
            headers["chatgpt-account-id"] = tokens.get("account_id") or ""
    url = provider.get("base_url") or config.get("openai_base_url") or url
    endpoint = relay.Endpoint(
        str(url), str(key).strip(), _texts(headers), _texts(table(provider, "query_params"))
    )
    settings = {name: config[name] for name in _SHAPES_THE_MODEL if name in config} | {
        "model_provider": "relay",
        "model_providers.relay.name": "relay",
        "model_providers.relay.base_url": relay.URL,
        "model_providers.relay.env_key": "RELAY_KEY",
    }
    return Login(endpoint, {"RELAY_KEY": relay.PLACEHOLDER}, settings)


def _texts(values: dict[str, Any]) -> dict[str, str]:
    return {name: str(value) for name, value in values.items()}


def _read_config(path: Path) -> dict[str, Any]:
    if not path.is_file():
        return {}
    try:
        return parse_toml(path.read_text(encoding="utf-8-sig"))
    except ValueError as error:
        raise SkillEvalError(f"{path} is not UTF-8 TOML: {error}.", "Mend it.") from error
