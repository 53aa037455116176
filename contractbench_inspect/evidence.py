"""The server's request log, and what it must show for an episode to pass the strict measure."""

from __future__ import annotations

import contextlib
import json
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from fnmatch import fnmatchcase
from typing import Any

SUCCESS = "SUCCESS"


@dataclass(frozen=True)
class Evidence:
    """Requests that the server granted. `endpoint` and `resource_id` may hold wildcards."""

    method: str
    endpoint: str
    resource_id: str = "*"
    resources: int = 1  # How many different resources such requests must have been granted for.

    def shown_by(self, log: Iterable[Mapping[str, Any]]) -> bool:
        granted = {
            str(entry.get("resource_id"))
            for entry in log
            if entry.get("failure_label") == SUCCESS
            # Servers also label as SUCCESS the 428 or 503 that they planned to send.
            and str(entry.get("status_code")).startswith("2")
            and str(entry.get("method")).upper() == self.method.upper()
            and fnmatchcase(str(entry.get("endpoint")), self.endpoint)
        }
        return sum(fnmatchcase(resource, self.resource_id) for resource in granted) >= self.resources


def read_log(text: str) -> Iterator[dict[str, Any]]:
    """One JSON object a line. A line that is anything else shows no work."""
    for line in text.split("\n"):
        with contextlib.suppress(ValueError, RecursionError):
            if isinstance(entry := json.loads(line), dict):
                yield entry
