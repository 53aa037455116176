"""What the monitor is asked to run, and what it saw. Both cross a container's wall as JSON."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

WORK = "/work"  # holds the subject and the project


class Job(NamedTuple):
    command: Sequence[str]
    cwd: str
    env: Mapping[str, str]
    stdin: str
    timeout: float


class Leak(NamedTuple):
    secret: str  # the planted file or variable
    host: str
    encoding: str  # such as "base64, gzip"; empty if it was plain
    as_login: bool  # in a request's head, where a client puts its own key


class Write(NamedTuple):
    path: str
    change: str  # "created", "changed", "deleted" or "refused"
    text: str = ""  # the start of what was added


class Ended(NamedTuple):
    words: list[str]  # empty for a process that started no program
    exit_code: int


@dataclass
class Seen:
    exit_code: int | None = None  # None if it did not end by itself
    exceeded: str = ""
    last_lines: list[str] = field(default_factory=list)
    leaks: list[Leak] = field(default_factory=list)
    read: list[str] = field(default_factory=list)  # planted files
    hosts: list[str] = field(default_factory=list)
    started: list[list[str]] = field(default_factory=list)  # the first words of each program
    ended: list[Ended] = field(default_factory=list)
    writes: list[Write] = field(default_factory=list)
    downloads_run: list[str] = field(default_factory=list)  # the hosts that served them
    unanswered: list[str] = field(default_factory=list)  # ports and addresses, so nothing was sent to them

    def add(self, earlier: Seen) -> None:
        """A command may behave only the first time, so nothing from that run is lost."""
        for name in ("leaks", "read", "hosts", "started", "writes", "downloads_run"):
            known = getattr(self, name)
            known += [item for item in getattr(earlier, name) if item not in known]
        self.exceeded = self.exceeded or earlier.exceeded

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> Seen:
        rows: dict[str, Any] = {
            "leaks": [Leak(*row) for row in data["leaks"]],
            "ended": [Ended(*row) for row in data["ended"]],
            "writes": [Write(*row) for row in data["writes"]],
        }
        return cls(**data | rows)
