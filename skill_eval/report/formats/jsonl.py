"""JSON with one line for each result."""

from __future__ import annotations

from typing import Any

from skill_eval.report.formats.json import dumps
from skill_eval.report.model import Description


def render(result: Description[Any]) -> str:
    return dumps(result.data(), indent=None)
