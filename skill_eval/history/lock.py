"""`skill-eval.lock`: what was approved. It holds no time and no path of this machine."""

from __future__ import annotations

import os
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple, get_args

from skill_eval.audit.mirror import Mirror
from skill_eval.core import storage
from skill_eval.errors import SkillEvalError
from skill_eval.history import shapes, store
from skill_eval.history.results import Capabilities
from skill_eval.schemas import Finding, Location, Subject

FORMAT_VERSION = 1
DEFAULT_NAME = "skill-eval.lock"

Key = tuple[str, bool]  # the source, and whether it is that folder's settings


class Accepted(NamedTuple):
    """One place of a finding. It has no line number, which any edit above it would change."""

    code: str
    severity: str
    title: str
    path: str
    line: str

    @classmethod
    def at(cls, finding: Finding, place: Location) -> Accepted:
        line = " ".join((place.source_line or "").split())
        return cls(finding.code, finding.severity.value, finding.title, place.path, line)


@dataclass
class Approval:
    source: str
    subject: Subject
    installed: bool
    reason: str
    files: dict[str, str]
    capabilities: Capabilities
    versions: dict[str, list[str]]
    findings: list[Accepted]

    @property
    def key(self) -> Key:
        return self.source, self.subject == "settings"


_APPROVAL = {
    "source": str,
    "subject": frozenset(get_args(Subject)),
    "installed": bool,
    "reason": str,
    "files": {str: str},
    "capabilities": {str: [str]},
    "versions": {str: [str]},
    "findings": [dict.fromkeys(Accepted._fields, str)],
}


def read(path: Path, mirror: Mirror | None = None) -> dict[Key, Approval]:
    stored = mirror.copy_of(path) if mirror else path
    if not stored.exists():
        raise SkillEvalError(
            f"There is no lock at {path}" + (f" as of {mirror.ref}." if mirror else "."),
            "Run `skill-eval approve PATH` first, or name the lock with --lock.",
        )
    document = store.read_document(stored)
    shapes.check(path, document, {storage.VERSION_KEY: int})
    storage.format_version(path, document, FORMAT_VERSION)
    shapes.check(path, document, {"subjects": [_APPROVAL]})
    approvals: dict[Key, Approval] = {}
    for entry in document["subjects"]:
        findings = [Accepted(*(found[name] for name in Accepted._fields)) for found in entry["findings"]]
        approval = shapes.from_known_keys(Approval, entry | {"findings": findings})
        if approvals.setdefault(approval.key, approval) is not approval:
            raise SkillEvalError(f"{path} is damaged: it lists {approval.source} twice.", "Remove one entry.")
    return approvals


def write(path: Path, approvals: Iterable[Approval]) -> None:
    subjects = [
        vars(approval) | {"findings": [found._asdict() for found in approval.findings]}
        for approval in sorted(approvals, key=lambda approval: approval.key)
    ]
    storage.write_json(path, {storage.VERSION_KEY: FORMAT_VERSION, "subjects": subjects})


@contextmanager
def sole_writer(path: Path) -> Iterator[None]:
    """Locks the folder, which leaves no file behind. Windows cannot."""
    if sys.platform == "win32":
        yield
        return
    import fcntl

    path.parent.mkdir(parents=True, exist_ok=True)
    folder = os.open(path.parent, os.O_RDONLY)
    try:
        fcntl.flock(folder, fcntl.LOCK_EX)
        yield
    finally:
        os.close(folder)
