"""Gemini CLI's login: an API key."""

from __future__ import annotations

import os
import re
from pathlib import Path

from skill_eval.agents.logins import Login, no_login
from skill_eval.sandbox import relay

_ASSIGNMENT = re.compile(r"""^[ \t]*(?:export[ \t]+)?(\w+)[ \t]*=[ \t]*["']?([^\s"'#]*)""", re.M)


def read_login(home: Path) -> Login:
    """Like Gemini CLI, this reads only the first .env file that it finds."""
    files = [path for name in (".gemini/.env", ".env") if (path := home / name).is_file()]
    text = files[0].read_text(encoding="utf-8-sig", errors="replace") if files else ""
    env = {**dict(_ASSIGNMENT.findall(text)), **os.environ}
    if not env.get("GEMINI_API_KEY"):
        raise no_login("Gemini CLI", "Set GEMINI_API_KEY. A Google sign-in and Vertex AI cannot be relayed.")
    url = env.get("GOOGLE_GEMINI_BASE_URL") or "https://generativelanguage.googleapis.com"
    inside = {"GEMINI_API_KEY": relay.PLACEHOLDER, "GOOGLE_GEMINI_BASE_URL": relay.URL}
    if "GEMINI_MODEL" in env:
        inside["GEMINI_MODEL"] = env["GEMINI_MODEL"]
    settings = {
        "security": {"auth": {"selectedType": "gemini-api-key"}},
        "privacy": {"usageStatisticsEnabled": False},
    }
    return Login(relay.Endpoint(url, env["GEMINI_API_KEY"].strip()), inside, settings)
