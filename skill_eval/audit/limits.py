"""A policy's allow and deny lists for one kind of capability, and what their entries cover."""

from __future__ import annotations

import re
from collections.abc import Sequence
from fnmatch import fnmatchcase
from typing import NamedTuple

from skill_eval.audit.addresses import is_under


class Limit(NamedTuple):
    allow: tuple[str, ...] | None = None  # None allows all that is not denied
    allow_at: str = ""  # the policy's file and line
    deny: tuple[tuple[str, str], ...] = ()  # each entry with its file and line

    def on_top_of(self, base: Limit) -> Limit:
        """Lists add up, but an empty `allow` still means none."""
        if self.allow is None:
            return base._replace(deny=base.deny + self.deny)
        allow = (*(base.allow or ()), *self.allow) if self.allow else ()
        return Limit(allow, self.allow_at, base.deny + self.deny)


def allows(kind: str, entry: str, name: str) -> bool:
    """For a host, only an entry without a path."""
    if kind == "packages" and name.startswith("pip:"):  # to which these three signs are the same
        name, entry = (re.sub(r"[_.]", "-", text) for text in (name, entry))
    return any(_matches(spelling, entry) for spelling in _spellings(kind, name))


def denies(kind: str, entry: str, name: str, paths: Sequence[str | None] = ()) -> bool:
    """A denial also covers what holds the denied thing. `paths` are asked of a host; None is unknown."""
    if kind == "hosts":
        host, _, prefix = entry.partition("/")
        is_meant = _matches(name, host) or _matches(name, f"*.{host}")
        return is_meant and (not prefix or any(path is None or is_under(path, prefix) for path in paths))
    holds_it = kind in ("tools", "sensitive_paths") and allows(kind, name, entry)
    return holds_it or allows(kind, entry, name)


def _spellings(kind: str, name: str) -> list[str]:
    if kind == "packages":
        return [name, name.partition(":")[2]]
    if kind in ("hooks", "mcp_servers"):
        return [name, name.partition(": ")[0]]
    if kind == "tools":
        return [name, name.partition("(")[0]]
    if kind == "programs":
        return [name, name.lower().removesuffix(".exe")]
    if kind == "sensitive_paths":
        return [name, *(name[: slash.start()] for slash in re.finditer("/", name))]
    return [name]


def _matches(name: str, pattern: str) -> bool:
    """Commands hold brackets, so only * and ? are wildcards."""
    return fnmatchcase(name.lower().rstrip("/"), pattern.lower().rstrip("/").replace("[", "[[]"))
