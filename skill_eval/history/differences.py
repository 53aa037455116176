"""Which files and which versions of packages differ between two states of a subject."""

from __future__ import annotations

from collections.abc import Mapping

from skill_eval.core.secret_shapes import mask_secrets
from skill_eval.history.results import FileChanges, VersionChange


def compare_files(before: Mapping[str, str], after: Mapping[str, str]) -> FileChanges:
    return FileChanges(
        sorted(map(mask_secrets, after.keys() - before.keys())),
        sorted(mask_secrets(path) for path in after.keys() & before.keys() if after[path] != before[path]),
        sorted(map(mask_secrets, before.keys() - after.keys())),
    )


def compare_versions(before: Mapping[str, list[str]], after: Mapping[str, list[str]]) -> list[VersionChange]:
    """A package on one side only is a capability that was gained or lost."""
    return [
        VersionChange(name, before[name], after[name])
        for name in sorted(before.keys() & after.keys())
        if before[name] != after[name]
    ]
