"""JSON, spelt so that no CI runner finds a command in a log of it."""

from __future__ import annotations

import json
from typing import Any

from skill_eval.report.model import Description, Json


def render(result: Description[Any]) -> str:
    return dumps(result.data(), result.json_indent)


def dumps(data: Json, indent: int | None = 2) -> str:
    return json.dumps(data, indent=indent).replace("##[", "##\\u005b").replace("##vso[", "##vso\\u005b")
