"""Reading each agent's login outside the sandbox, for the relay. The agent inside gets a placeholder."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from skill_eval.errors import SkillEvalError
from skill_eval.sandbox.relay import Endpoint


@dataclass(frozen=True)
class Login:
    endpoint: Endpoint
    env: dict[str, str] = field(default_factory=dict)  # these two go inside, so they hold no secret
    settings: dict[str, Any] = field(default_factory=dict)

    def __post_init__(self) -> None:
        if not self.endpoint.url.startswith(("http://", "https://")):
            raise SkillEvalError("the model's address in the agent's settings must begin with http(s)://.")
        if not self.endpoint.key.isprintable() or not self.endpoint.key.isascii():
            raise SkillEvalError("the agent's key holds a line break or another character that no key has.")


def table(settings: Mapping[str, Any], *path: str) -> dict[str, Any]:
    """The object at `path`, or an empty one."""
    found: Any = settings
    for name in path:
        found = found.get(name) if isinstance(found, Mapping) else None
    return dict(found) if isinstance(found, Mapping) else {}


def no_login(agent: str, hint: str) -> SkillEvalError:
    return SkillEvalError(f"--confine found no key or login of {agent}'s that its relay can use.", hint)
