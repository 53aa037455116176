"""Public names: a skill's versions, and what changed since one."""

from skill_eval.commands.lifecycle import (
    check_lifecycle,
    compute_skill_fingerprint,
    detect_changes,
    list_versions,
    save_version,
)
from skill_eval.history.versions import VersionEntry

__all__ = [
    "VersionEntry",
    "check_lifecycle",
    "compute_skill_fingerprint",
    "detect_changes",
    "list_versions",
    "save_version",
]
