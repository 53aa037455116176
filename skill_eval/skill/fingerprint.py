"""What a skill's files are now, as hashes."""

from __future__ import annotations

import hashlib
import os
from collections.abc import Mapping
from pathlib import Path

from skill_eval.skill.stored import is_stored_result


def file_hashes(skill_dir: Path) -> dict[str, str]:
    """SHA-256 by relative path, leaving out dot files, caches and stored results. No link is followed out."""
    hashes = {}
    for folder, folders, names in os.walk(skill_dir, onerror=_raise):
        folders[:] = [name for name in folders if not name.startswith(".") and name != "__pycache__"]
        for path in (Path(folder, name) for name in [*names, *folders] if not name.startswith(".")):
            relative = path.relative_to(skill_dir).as_posix()
            if not is_stored_result(relative) and (digest := entry_hash(skill_dir, path)):
                hashes[stored_name(relative)] = digest
    return dict(sorted(hashes.items()))


def entry_hash(skill_dir: Path, path: Path) -> str | None:
    """Of a file's bytes, or of where a link points if that is not a file of the skill. None for the rest."""
    if path.is_symlink():
        target = Path(os.path.realpath(path))
        if not (target.is_relative_to(os.path.realpath(skill_dir)) and target.is_file()):
            return hashlib.sha256(os.fsencode(path.readlink())).hexdigest()
    return file_digest(path) if path.is_file() else None


def file_digest(path: Path) -> str:
    digest = hashlib.sha256()
    with path.open("rb") as file:
        while chunk := file.read(1 << 20):
            digest.update(chunk)
    return digest.hexdigest()


def fingerprint(hashes: Mapping[str, str]) -> str:
    entries = "".join(f"{path}:{digest}" for path, digest in sorted(hashes.items()))
    return hashlib.sha256(entries.encode(errors="surrogatepass")).hexdigest()


def stored_name(path: str) -> str:
    """A name from the file system as UTF-8 reads it, so that it is the same in every locale."""
    return path.encode(errors="surrogateescape").decode(errors="surrogateescape")


def _raise(error: OSError) -> None:
    raise error
