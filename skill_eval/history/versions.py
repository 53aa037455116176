"""A skill's stored versions, and which of its files and capabilities changed since the last."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from skill_eval.core import storage
from skill_eval.core.secret_shapes import mask_secrets
from skill_eval.errors import SkillEvalError
from skill_eval.history import shapes, store
from skill_eval.history.capabilities import compare_capabilities
from skill_eval.history.line_endings import respelt
from skill_eval.history.results import Capabilities, LifecycleReport
from skill_eval.history.snapshot import current_rule_set, hashes_of
from skill_eval.schemas import AuditReport
from skill_eval.skill.fingerprint import file_hashes, fingerprint
from skill_eval.skill.stored import is_stored_below, is_stored_result
from skill_eval.skill.target import Target

FORMAT_VERSION = 1
_HISTORY = "evals/lifecycle/history.json"
_ENTRY = {
    **dict.fromkeys(("timestamp", "label", "fingerprint"), str),
    "file_hashes": {str: str},
    "hidden_hashes?": {str: str},
    "capabilities?": {str: [str]},
    "rule_set?": str,
    "include_all?": bool,
}
# Of the dot files that the audit reads, all but bare ones such as .gitignore can steer an agent.
_HIDDEN = r"(?s:\.env.*|\..*[./].*|.*/\..*)"
_NEVER_HASHED_BEFORE = {"baselines", "lifecycle"}


@dataclass
class VersionEntry:
    """The fields after `metadata` are None in an entry of the replaced tool."""

    timestamp: str
    label: str
    fingerprint: str
    file_hashes: dict[str, str] = field(default_factory=dict)
    metadata: dict[str, Any] = field(default_factory=dict)
    hidden_hashes: dict[str, str] | None = None  # dot files, which the fingerprint leaves out
    capabilities: Capabilities | None = None
    rule_set: str | None = None
    include_all: bool | None = None

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)

    @classmethod
    def from_dict(cls, data: dict[str, Any]) -> VersionEntry:
        return shapes.from_known_keys(cls, data)


def current_version(skill_dir: Path, audits: Sequence[tuple[Target, AuditReport]]) -> VersionEntry:
    """One version covers the folder's own subject, which comes first, and every subject within it."""
    own = audits[0][1]
    # A project changes all the time, so of one only the files that agents load count.
    hashes = {} if own.subject == "settings" else file_hashes(skill_dir)
    hashes = {path: digest for path, digest in hashes.items() if not is_stored_below(path)}
    others: dict[str, str] = {}
    capabilities: dict[str, set[str]] = {}
    for target, report in audits:
        prefix = target.folder.relative_to(skill_dir).as_posix()
        audited = [*report.coverage.read, *(entry.path for entry in report.coverage.not_read if entry.gap)]
        for name, digest in hashes_of(target.folder, audited, report.coverage.read).items():
            path = posixpath.normpath(f"{prefix}/{name}")
            if own.subject == "settings" or re.fullmatch(_HIDDEN, path):
                others[path] = digest
        for kind, items in report.capabilities.items():
            capabilities.setdefault(kind, set()).update(items)
    if own.subject == "settings":
        hashes = others
    return VersionEntry(
        storage.timestamp(),
        "",
        fingerprint(hashes),
        hashes,
        {"skill_path": own.skill_path, "file_count": len(hashes)},
        {path: digest for path, digest in others.items() if path not in hashes},
        {kind: sorted(items) for kind, items in capabilities.items()},
        current_rule_set(),
        own.coverage.whole_tree,
    )


def load(skill_dir: Path, named: Path | None = None) -> list[VersionEntry]:
    document = _read(named or store.for_reading(skill_dir, _HISTORY))
    return [VersionEntry.from_dict(entry) for entry in document["versions"]]


def append(skill_dir: Path, entry: VersionEntry, named: Path | None = None, only_first: bool = False) -> bool:
    """An entry with no label is named after the time. With `only_first`, another run may have come first."""
    path = named or store.for_writing(skill_dir, _HISTORY)
    with storage.locked(named.with_name(".skill-eval-lock")) if named else store.sole_writer(skill_dir):
        document = _read(path)
        stored = document["versions"]
        if only_first and stored:
            return False
        entry.label = entry.label or store.time_label({version["label"] for version in stored})
        store.replace(
            path, document | {"versions": [*stored, entry.to_dict()], storage.VERSION_KEY: FORMAT_VERSION}
        )
    return True


def _read(path: Path) -> dict[str, Any]:
    document: dict[str, Any] = store.read_document(path) if path.exists() else {"versions": []}
    shapes.check(path, document, {})
    storage.format_version(path, document, FORMAT_VERSION)
    shapes.check(path, document, {"versions": [_ENTRY]})
    return document


def hashes_before(skill_dir: Path, timestamp: str) -> dict[str, str]:
    """The files of the last version stored before that time, if there is one."""
    with suppress(SkillEvalError):
        if earlier := [entry for entry in load(skill_dir) if entry.timestamp < timestamp]:
            return _files(earlier[-1])
    return {}


def _files(entry: VersionEntry) -> dict[str, str]:
    if entry.hidden_hashes is not None:
        named = entry.file_hashes | entry.hidden_hashes
        return {path: digest for path, digest in named.items() if not is_stored_below(path)}
    # The replaced tool hashed its own results too, and wrote paths as Windows does.
    named = {path.replace("\\", "/"): digest for path, digest in entry.file_hashes.items()}
    return {path: digest for path, digest in named.items() if not is_stored_result(path)}


def changes(before: VersionEntry, after: VersionEntry, report: AuditReport, folder: Path) -> LifecycleReport:
    old, new = _files(before), _files(after)
    result = LifecycleReport(
        report.skill_name,
        report.skill_path,
        "unchanged",
        after.fingerprint,
        mask_secrets(before.label),
        before.fingerprint,
    )
    if alike := respelt(folder, old, new):
        old |= alike
        result.notes.append(f"{len(alike):,} file(s) differ in line endings alone, which is no change.")
    if before.hidden_hashes is None:
        unknown = {
            path
            for path in new.keys() - old.keys()
            if path not in after.file_hashes or not _NEVER_HASHED_BEFORE.isdisjoint(path.split("/")[:-1])
        }
        new = {path: digest for path, digest in new.items() if path not in unknown}
        lacks = f", nor these files: {mask_secrets(', '.join(sorted(unknown)))}" if unknown else ""
        result.notes.append(
            f"The last version is from the replaced tool, and records no capabilities{lacks}. Use --save."
        )
    result.added = sorted(map(mask_secrets, new.keys() - old.keys()))
    result.modified = sorted(mask_secrets(path) for path in new.keys() & old.keys() if new[path] != old[path])
    result.deleted = sorted(map(mask_secrets, old.keys() - new.keys()))
    if before.capabilities is not None:
        same_rules = (before.rule_set, before.include_all) == (after.rule_set, after.include_all)
        result.capabilities, notes = compare_capabilities(
            before.capabilities, after.capabilities or {}, same_rules, same_files=old == new
        )
        result.notes += notes
    if old != new or any(result.capabilities or ()):
        result.status = "changed"
    return result
