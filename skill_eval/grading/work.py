"""What is graded: an agent's answer, the tools it called and the files it left."""

from __future__ import annotations

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from skill_eval.agents.protocol import ToolCall


class GradingError(Exception):
    """No verdict could be reached. This is never a failed assertion."""


@dataclass(frozen=True)
class SavedFile:
    """A file that was in the workspace when the agent ended."""

    digest: str | None  # None if its content was not kept: a link, or past the size limit
    written: bool = True  # False for an input that the agent left as it was
    executable: bool = False


@dataclass(frozen=True)
class Work:
    answer: str
    prompt: str = ""
    tool_calls: Sequence[ToolCall] = ()
    files: Mapping[str, SavedFile] = field(default_factory=dict)
    contents: Path = Path()  # the folder that holds each file's content under its digest

    def read(self, name: str) -> bytes:
        digest = self.files[name].digest
        if digest is None:
            raise GradingError(f"{name} cannot be checked: it is a link, or is past the size limit.")
        try:
            path = self.contents / digest
            content = b"" if path.is_symlink() else path.read_bytes()
        except OSError as error:
            raise GradingError(f"the stored copy of {name} cannot be read: {error.strerror}.") from error
        if hashlib.sha256(content).hexdigest() != digest:
            raise GradingError(f"the stored copy of {name} has changed. Run without --resume or --regrade.")
        return content
