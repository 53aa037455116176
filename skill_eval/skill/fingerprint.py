"""What a skill's files are now, as hashes."""

from __future__ import annotations

import hashlib
import os
import re
from pathlib import Path

_STORED_RESULT = (
    r"evals/(?:baselines/[^/]+/results\.json|lifecycle/history\.json"
    r"|(?:history|benchmark|trigger_report|report|bench)\.json|report\.html)"
)


def is_stored_result(relative_path: str) -> bool:
    """Whether one of our commands writes this file, which makes it no part of the skill."""
    return relative_path.startswith("evals/") and re.fullmatch(_STORED_RESULT, relative_path) is not None


def file_hashes(skill_dir: Path) -> dict[str, str]:
    """SHA-256 by relative path, leaving out dot files, caches and stored results. Links are not followed."""
    hashes = {}
    for folder, folders, names in os.walk(skill_dir, onerror=_raise):
        folders[:] = [name for name in folders if not name.startswith(".") and name != "__pycache__"]
        for path in (Path(folder, name) for name in [*names, *folders] if not name.startswith(".")):
            relative = path.relative_to(skill_dir).as_posix()
            if path.is_symlink():
                hashes[relative] = hashlib.sha256(os.fsencode(path.readlink())).hexdigest()
            elif path.is_file() and not is_stored_result(relative):
                hashes[relative] = _hash_file(path)
    return dict(sorted(hashes.items()))


def _hash_file(path: Path) -> str:
    digest = hashlib.sha256()
    with path.open("rb") as file:
        while chunk := file.read(1 << 20):
            digest.update(chunk)
    return digest.hexdigest()


def _raise(error: OSError) -> None:
    raise error
