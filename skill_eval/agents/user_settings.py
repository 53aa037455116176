"""Reading the part of a user's agent settings that a login needs."""

from __future__ import annotations

import json
import os
import re
from pathlib import Path
from typing import Any

from skill_eval.errors import SkillEvalError

_STRING_OR_COMMENT = re.compile(r'("(?:[^"\\]|\\.)*")|//[^\n]*|/\*.*?\*/', re.S)
_STRING_OR_LAST_COMMA = re.compile(r'("(?:[^"\\]|\\.)*")|,(?=\s*[\]}])')


def folder_from(variable: str, default: Path) -> Path:
    return Path(os.environ.get(variable) or default).expanduser().absolute()


def read_settings(path: Path) -> dict[str, Any]:
    """A JSON object that may hold comments and trailing commas. A missing or blank file is an empty one."""
    try:
        return parse_settings(path.read_bytes(), str(path))
    except FileNotFoundError:
        return {}


def parse_settings(content: str | bytes, path: str) -> dict[str, Any]:
    try:
        text = content if isinstance(content, str) else content.decode("utf-8-sig")
        text = _STRING_OR_LAST_COMMA.sub(r"\1", _STRING_OR_COMMENT.sub(r"\1", text))
        settings = json.loads(text.strip() or "{}")
    except ValueError as error:
        raise SkillEvalError(
            f"{path} is not UTF-8 JSON: {error}.", "Mend it: the agent's login may depend on it."
        ) from error
    if not isinstance(settings, dict):
        raise SkillEvalError(
            f"{path} must hold a JSON object.", "Mend it: the agent's login may depend on it."
        )
    return settings


def write_settings(path: Path, settings: dict[str, Any]) -> str:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(settings), encoding="utf-8")
    return str(path)
