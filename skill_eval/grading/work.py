"""What is graded: an agent's answer, the tools it called and the files it left."""

from __future__ import annotations

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from skill_eval.agents.protocol import ToolCall, UserTurn
from skill_eval.grading.documents import text_of
from skill_eval.grading.office import Unreadable


class GradingError(Exception):
    """No verdict could be reached. This is never a failed assertion."""


class Verdict(NamedTuple):
    passed: bool
    evidence: str


@dataclass(frozen=True)
class SavedFile:
    """A file that was in the workspace when the agent ended."""

    digest: str | None  # None if its content was not kept: a link, or past the size limit
    written: bool = True  # False for an input that the agent left as it was
    executable: bool = False
    given: bool = False  # it was there before the agent began


@dataclass(frozen=True)
class Work:
    answer: str
    prompt: str = ""
    tool_calls: Sequence[ToolCall] = ()
    files: Mapping[str, SavedFile] = field(default_factory=dict)
    contents: Path = Path()  # the folder that holds each file's content under its digest
    steps: Sequence[str | ToolCall | UserTurn] = ()  # the calls among what was said, where that is known
    skills: Sequence[str] = ()  # the installed ones, whose loading the judge must not see

    @property
    def new_files(self) -> list[str]:
        return [name for name, file in self.files.items() if file.written and not file.given]

    def text(self, name: str) -> str:
        try:
            return text_of(self.read(name))
        except Unreadable as error:
            raise GradingError(f"the text of {name} cannot be checked, since {error}.") from error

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
