"""A snapshot: all that a later audit is compared with."""

from __future__ import annotations

import os
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from functools import cache
from pathlib import Path
from typing import Any

from skill_eval.audit.rules import all_rules, rule_set_version
from skill_eval.core import storage
from skill_eval.history import shapes
from skill_eval.history.measures import RECORDED, stored_results
from skill_eval.history.results import Capabilities
from skill_eval.schemas import AuditReport, Category, Confidence, Finding, FindingKind, Location, Severity
from skill_eval.skill import limits
from skill_eval.skill.fingerprint import entry_hash, file_digest, stored_name
from skill_eval.skill.stored import is_stored_result

FORMAT_VERSION = 2

_LOCATION = {"path": str, "line_number?": int, "source_line?": str, "note?": str}
_FINDING = {
    "code": str,
    "severity": frozenset(Severity.__members__),
    "category?": frozenset(Category.__members__),
    "confidence?": frozenset(Confidence.__members__),
    "kind?": frozenset(kind.value for kind in FindingKind),
    "title": str,
    **dict.fromkeys(("detail?", "file_path?", "fix?", "owasp?", "origin?"), str),
    "line_number?": int,
    "locations?": [_LOCATION],
    "trace?": [_LOCATION],
}
_FIRST_SHAPE = {
    **dict.fromkeys(("skill_name", "skill_path", "version", "timestamp", "grade"), str),
    "score": int,
    "finding_codes": [str],
    "findings": [_FINDING],
}
_SHAPE = _FIRST_SHAPE | {
    "rule_set": str,
    "include_all": bool,
    "file_hashes": {str: str},
    "read": [str],
    "gaps": [str],
    "suppressed": [{"finding": _FINDING}],
    "capabilities": {str: [str]},
    "results": {str: RECORDED},
    "versions?": {str: [str]},
    "policy?": {str: {str: str}},
}

current_rule_set = cache(rule_set_version)


@dataclass
class Snapshot:
    """The fields after `metadata` are empty in format 0, which the replaced tool wrote."""

    skill_name: str
    skill_path: str
    version: str
    timestamp: str
    score: int
    grade: str
    finding_codes: list[str]
    findings: list[dict[str, Any]]
    metadata: dict[str, Any] = field(default_factory=dict)
    format_version: int = 0
    rule_set: str = ""
    include_all: bool = False
    file_hashes: dict[str, str] = field(default_factory=dict)
    read: list[str] = field(default_factory=list)
    gaps: list[str] = field(default_factory=list)
    suppressed: list[dict[str, Any]] = field(default_factory=list)
    capabilities: Capabilities = field(default_factory=dict)
    results: dict[str, dict[str, Any]] = field(default_factory=dict)
    versions: dict[str, list[str]] = field(default_factory=dict)  # since format 2, as is the policy
    policy: dict[str, dict[str, str]] | None = None

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)

    @classmethod
    def from_dict(cls, data: dict[str, Any]) -> Snapshot:
        return shapes.from_known_keys(cls, data)

    @classmethod
    def from_report(cls, report: AuditReport, version: str) -> Snapshot:
        return cls(
            report.skill_name,
            report.skill_path,
            version,
            storage.timestamp(),
            report.score,
            report.grade,
            [finding.code for finding in report.findings],
            [finding.to_dict() for finding in report.findings],
            report.metadata,
            FORMAT_VERSION,
            f"{current_rule_set()}-strict" if report.strict else current_rule_set(),
            report.coverage.whole_tree,
            read=[stored_name(path) for path in report.coverage.read],
            gaps=[stored_name(entry.path) for entry in report.coverage.not_read if entry.gap],
            suppressed=[entry.to_dict() for entry in report.suppressed],
            capabilities=report.capabilities,
            versions=report.versions,
        )

    def file_of(self, path: str) -> str:
        """The file on disk that holds `path`, which may be a member of an archive."""
        return path if path in self.file_hashes else path.partition("!/")[0]


def capture(report: AuditReport, skill_dir: Path, version: str) -> Snapshot:
    snapshot = Snapshot.from_report(report, version)
    # What the audit left unopened beside an agent's settings, or beyond the root, may be a login.
    unread = [] if report.subject == "settings" else [entry.path for entry in report.coverage.not_read]
    seen = [*report.coverage.read, *unread]
    snapshot.file_hashes = hashes_of(skill_dir, seen, report.coverage.read)
    snapshot.results = {} if report.subject == "settings" else stored_results(skill_dir)
    return snapshot


def hashes_of(skill_dir: Path, audited: Iterable[str], read: Iterable[str] = ()) -> dict[str, str]:
    """A file that cannot be hashed is left out, and so never passes for unchanged.

    Only what the audit has `read` is opened behind a link, or beyond the folder.
    """
    hashes, opened = {}, {_on_disk(skill_dir, path) for path in read}
    for name in sorted({_on_disk(skill_dir, path) for path in audited}):
        if name.endswith("/") or is_stored_result(name) or "__pycache__" in name.split("/"):
            continue
        path = skill_dir / name
        with suppress(OSError, ValueError):
            if name in opened:
                hashes[stored_name(name)] = file_digest(path)
            elif not Path(os.path.realpath(path.parent)).is_relative_to(os.path.realpath(skill_dir)):
                continue
            elif path.lstat().st_size <= limits.SKILL_BYTES and (digest := entry_hash(skill_dir, path)):
                hashes[stored_name(name)] = digest
    return hashes


def _on_disk(skill_dir: Path, path: str) -> str:
    """The name of an archive's member is the archive's choice, so it must not lead out of the skill."""
    outer, is_member, _ = path.partition("!/")
    if not is_member:
        return path
    with suppress(ValueError):
        inside = Path(os.path.realpath(skill_dir), path)
        if os.path.lexists(inside) and Path(os.path.realpath(inside)) == inside:
            return path
    return outer


def parse_snapshot(path: Path, document: Any) -> Snapshot:
    shapes.check(path, document, {})
    is_ours = storage.format_version(path, document, FORMAT_VERSION) > 0
    shape = _SHAPE if is_ours else _FIRST_SHAPE
    shapes.check(path, document, shape)
    known = {*(key.removesuffix("?") for key in shape), "metadata", storage.VERSION_KEY}
    return Snapshot.from_dict({key: value for key, value in document.items() if key in known})


def parse_finding(stored: dict[str, Any], skill_path: str) -> Finding:
    """With at least one location, which for an old finding is worked out from its absolute path."""
    root = skill_path.replace("\\", "/").rstrip("/") + "/"
    place = (stored.get("file_path") or "").replace("\\", "/")
    relative = "" if place + "/" == root else place.removeprefix(root)
    return Finding(
        stored["code"],
        Severity(stored["severity"]),
        Category(stored.get("category") or Category.SECURITY),
        stored["title"],
        stored.get("detail") or "",
        stored.get("file_path"),
        stored.get("line_number"),
        stored.get("fix"),
        Confidence(stored.get("confidence") or Confidence.HIGH),
        stored.get("owasp"),
        _locations(stored.get("locations")) or [Location(relative, stored.get("line_number"))],
        _locations(stored.get("trace")),
        stored.get("origin") or "rule",
        _kind(stored),
    )


def _kind(stored: dict[str, Any]) -> FindingKind:
    """A finding that was stored without one takes its rule's."""
    rule = all_rules().get(stored["code"]) if stored.get("origin") != "custom" else None
    return FindingKind(stored.get("kind") or (rule.kind if rule else FindingKind.RISK))


def _locations(stored: list[dict[str, Any]] | None) -> list[Location]:
    return [
        Location(place["path"], place.get("line_number"), place.get("source_line"), place.get("note") or "")
        for place in stored or ()
    ]
