"""The files that our own commands keep inside a skill."""

from __future__ import annotations

import re

_STORED_RESULT = (
    r"evals/(?:settings/)?(?:baselines/[^/]+/results\.json|lifecycle/history\.json|\.trials/.*"
    r"|(?:history|bench)\.json|report\.html"
    r"|(?:benchmark|trigger_report|report)(?:\.[\w-]+)?\.json"  # a batch adds the agent or the model
    r"|(?:baselines/[^/]+/|lifecycle/)?\.(?:results|history)\.json\.[0-9a-f]{12}\.tmp)"  # while it is written
)


def is_stored_result(relative_path: str) -> bool:
    """Whether one of our commands writes this file, which makes it no part of the skill."""
    if relative_path.startswith((".skill-eval/", "evals/.skill-eval/")):  # locks, and bench's logs
        return True
    return relative_path.startswith("evals/") and re.fullmatch(_STORED_RESULT, relative_path) is not None


def is_stored_below(relative_path: str) -> bool:
    """The same, for a skill anywhere within a plugin."""
    _, folder, rest = f"/{relative_path}".partition("/evals/")
    return is_stored_result(relative_path) or (bool(folder) and is_stored_result(f"evals/{rest}"))
