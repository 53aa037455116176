"""opencode's login: the key of the one provider whose model is asked for."""

from __future__ import annotations

import os
import re
from pathlib import Path
from typing import Any

from skill_eval.agents.logins import Login, no_login, table
from skill_eval.agents.user_settings import folder_from, parse_settings, read_settings
from skill_eval.errors import SkillEvalError
from skill_eval.sandbox import relay

_KNOWN = {
    "anthropic": ("https://api.anthropic.com/v1", "ANTHROPIC_API_KEY"),
    "openai": ("https://api.openai.com/v1", "OPENAI_API_KEY"),
    "google": ("https://generativelanguage.googleapis.com/v1beta", "GOOGLE_GENERATIVE_AI_API_KEY"),
    "openrouter": ("https://openrouter.ai/api/v1", "OPENROUTER_API_KEY"),
    "opencode": ("https://opencode.ai/zen/v1", "OPENCODE_API_KEY"),
}
_REFERENCE = re.compile(r"\{(env|file):([^}]+)\}")


def read_login(settings_file: Path | None, model: str | None) -> Login:
    layers = [
        read_settings(settings_file) if settings_file else {},
        parse_settings(os.environ.get("OPENCODE_CONFIG_CONTENT", ""), "OPENCODE_CONFIG_CONTENT"),
    ]
    model = model or str(layers[1].get("model") or layers[0].get("model") or "")
    name, _, model_id = model.partition("/")
    if not model_id:
        raise SkillEvalError("--confine must know opencode's provider.", "Pass --model PROVIDER/MODEL.")
    provider = table(layers[0], "provider", name) | table(layers[1], "provider", name)
    options = table(layers[0], "provider", name, "options") | table(layers[1], "provider", name, "options")
    folder = settings_file.parent if settings_file else Path()
    known_url, variable = _KNOWN.get(name, ("", ""))
    url = _expand(options.get("baseURL", ""), folder) or known_url
    if not url:
        raise SkillEvalError(
            f'--confine does not know the address of opencode\'s provider "{name}".',
            f"Set provider.{name}.options.baseURL in opencode.json.",
        )
    data = folder_from("XDG_DATA_HOME", Path.home() / ".local/share")
    stored = table(read_settings(data / "opencode/auth.json"), name)
    key = _expand(options.get("apiKey", ""), folder) or stored.get("key") or os.environ.get(variable, "")
    if not key and (stored or url == known_url):
        raise no_login(
            "opencode", "Run `opencode auth login` with an API key. A subscription cannot be relayed."
        )
    headers = {header: _expand(value, folder) for header, value in table(options, "headers").items()}
    inside: dict[str, Any] = {part: provider[part] for part in ("npm", "name") if part in provider}
    inside["options"] = {"baseURL": relay.URL, "apiKey": relay.PLACEHOLDER}
    if model_id in table(provider, "models"):
        entry = table(provider, "models", model_id)
        headers |= {header: _expand(value, folder) for header, value in table(entry, "headers").items()}
        inside["models"] = {model_id: {part: entry[part] for part in entry.keys() - {"headers", "provider"}}}
    env = {f"OPENCODE_DISABLE_{part}": "1" for part in ("MODELS_FETCH", "DEFAULT_PLUGINS")}
    endpoint = relay.Endpoint(url, str(key).strip(), headers)
    return Login(endpoint, env, {"model": model, "provider": {name: inside}})


def _expand(value: object, folder: Path) -> str:
    def referred(match: re.Match[str]) -> str:
        if match[1] == "env":
            return os.environ.get(match[2], "")
        return (folder / Path(match[2]).expanduser()).read_text(encoding="utf-8-sig").strip()

    return _REFERENCE.sub(referred, str(value))
