"""A skill's stored snapshots, and the log of snapshots and checks beside them."""

from __future__ import annotations

import os
import re
import sys
from collections import Counter
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from skill_eval.core import storage
from skill_eval.core.secret_shapes import mask_secrets
from skill_eval.errors import SkillEvalError
from skill_eval.history import shapes, store
from skill_eval.history.snapshot import Snapshot, parse_snapshot
from skill_eval.skill.fingerprint import stored_name
from skill_eval.skill.target import Target

_LOG_VERSION = 1
_RESULTS = "results.json"
_LABEL_BYTES = 120
_NOT_IN_A_LABEL = r'[/\\:*?"<>|]' if sys.platform == "win32" else r"[/\\]"


@dataclass
class HistoryEntry:
    version: str
    timestamp: str
    score: int
    grade: str
    finding_count: int
    critical: int
    warning: int
    info: int
    regression_result: str | None = None  # baseline, passed or failed


def checked_label(label: str, source: str) -> str:
    """A label names a folder, and a stranger's frontmatter may have chosen it."""
    label = stored_name(label.strip())
    if (
        not label.isprintable()
        or not 0 < len(label.encode()) <= _LABEL_BYTES
        or label.startswith(".")
        or re.search(_NOT_IN_A_LABEL, label)
        or mask_secrets(label) != label
    ):
        raise SkillEvalError(
            f'{source} "{label[:300]}" cannot name a snapshot.',
            f"Give --version a name such as 1.2.0: no slash, no dot in front, up to {_LABEL_BYTES} bytes.",
        )
    return label


def _folder_for(target: Target) -> str:
    """A plugin and its repository's settings may have one root, and each has its own baselines."""
    return "evals/settings" if target.subject == "settings" else "evals"


def has_any(target: Target) -> bool:
    return os.path.lexists(target.folder / _folder_for(target) / "baselines")


def save(target: Target, snapshot: Snapshot) -> tuple[Path, bool]:
    """Returns the file, and whether it replaced one. A snapshot with no version is named after the time."""
    skill_dir, stored_in = target.folder, f"{_folder_for(target)}/baselines"
    baselines = store.for_writing(skill_dir, stored_in)
    with store.sole_writer(skill_dir):
        taken = {path.name for path in baselines.glob("*")}
        snapshot.version = snapshot.version or store.time_label(taken)
        snapshot.timestamp = storage.timestamp()
        own, latest = (
            store.for_writing(skill_dir, f"{stored_in}/{folder}/{_RESULTS}")
            for folder in (os.fsdecode(snapshot.version.encode()), "latest")
        )
        # All three are checked before any is written, so that a refusal changes nothing.
        log_path, log = _open_log(target)
        for path in filter(Path.exists, (own, latest)):
            _read(path)
        replaced, document = own.exists(), snapshot.to_dict()
        store.replace(own, document)
        store.replace(latest, document)
        store.replace(log_path, [*log, _log_entry(snapshot, snapshot.version, "baseline")])
    return own, replaced


def log_check(target: Target, current: Snapshot, passed: bool) -> None:
    with store.sole_writer(target.folder):
        path, log = _open_log(target)
        entry = _log_entry(current, store.time_label(), "passed" if passed else "failed")
        store.replace(path, [*log, entry])


def load(target: Target, named: Path | None = None) -> Snapshot:
    """The snapshot that the user named, else `latest`, else the newest."""
    if named:
        if not named.exists():
            raise SkillEvalError(
                f"The baseline {named} does not exist.", f"Give a snapshot's {_RESULTS}, or its folder."
            )
        return _read(named / _RESULTS if named.is_dir() else named)
    skill_dir, stored_in = target.folder, f"{_folder_for(target)}/baselines"
    latest = store.for_reading(skill_dir, f"{stored_in}/latest/{_RESULTS}")
    if latest.exists():
        return _read(latest)
    folders = sorted(store.for_reading(skill_dir, stored_in).glob("*"), reverse=True)
    paths = [store.for_reading(skill_dir, f"{stored_in}/{folder.name}/{_RESULTS}") for folder in folders]
    newest = max(map(_read, filter(Path.exists, paths)), key=lambda found: found.timestamp, default=None)
    if newest is None:
        raise SkillEvalError(
            f"No baseline found in {skill_dir}.",
            "Run `skill-eval snapshot` first, or compare with a git revision: regression --against REF.",
        )
    return newest


def _read(path: Path) -> Snapshot:
    return parse_snapshot(path, store.read_document(path))


def _open_log(target: Target) -> tuple[Path, list[dict[str, Any]]]:
    """The log is an array, as the replaced tool had it, so each entry carries the format version."""
    path = store.for_writing(target.folder, f"{_folder_for(target)}/history.json")
    log = store.read_document(path) if path.exists() else []
    shapes.check(path, log, [{}])
    for entry in log:
        storage.format_version(path, entry, _LOG_VERSION)
    return path, log


def _log_entry(snapshot: Snapshot, label: str, result: str) -> dict[str, Any]:
    counts = Counter(finding["severity"] for finding in snapshot.findings)
    entry = HistoryEntry(
        label,
        storage.timestamp(),
        snapshot.score,
        snapshot.grade,
        len(snapshot.findings),
        counts["CRITICAL"],
        counts["WARNING"],
        counts["INFO"],
        result,
    )
    return asdict(entry) | {storage.VERSION_KEY: _LOG_VERSION}
