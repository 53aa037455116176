"""One run within a batch. The command runs as it does alone, and hands in here what it would print."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from skill_eval.errors import SkillEvalError
    from skill_eval.report.model import Description


@dataclass
class Member:
    label: str  # tells its stored results from those of the other agents and models
    spent: float  # by the batch so far, since all share one --max-cost
    position: str  # such as "[2/6]"
    in_folder: bool  # of skills; otherwise the user named this one
    is_idle: bool = False  # it had nothing to run, and so did not try --case and --tag
    description: Description[Any] | None = None
    error: SkillEvalError | None = None

    def own(self, stored: Path) -> Path:
        label = re.sub(r"[^\w-]", "-", self.label)
        return stored.with_suffix(f".{label}{stored.suffix}") if label else stored


_CURRENT: ContextVar[Member | None] = ContextVar("member", default=None)


def current_member() -> Member | None:
    return _CURRENT.get()


@contextmanager
def as_member(member: Member) -> Iterator[None]:
    token = _CURRENT.set(member)
    try:
        yield
    finally:
        _CURRENT.reset(token)
