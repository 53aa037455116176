"""Telling a checkout that has other line endings from a file that changed."""

from __future__ import annotations

import hashlib
from collections.abc import Mapping
from pathlib import Path

from skill_eval.history.git_tree import converted_files
from skill_eval.skill.fingerprint import file_digest


class Checkout:
    """Hashes files as git stores them. Only git's own CRLF is undone: CRLF changes what a shell runs."""

    def __init__(self) -> None:
        self._searched: set[Path] = set()
        self._converted: set[Path] = set()

    def add(self, folder: Path) -> None:
        self._searched.add(folder.resolve())
        self._converted |= converted_files(folder.resolve())

    def digest(self, path: Path) -> str:
        if not self._converted:
            return file_digest(path)
        real = path.resolve()
        if self._searched.isdisjoint(real.parents):
            self.add(real.parent)
        return _digest_with(path, b"\n") if real in self._converted else file_digest(path)


def respelt(folder: Path, before: Mapping[str, str], after: Mapping[str, str]) -> dict[str, str]:
    """The hashes in `after` of the text files that differ from `before` in line endings alone."""
    return {
        name: after[name]
        for name in before.keys() & after.keys()
        if before[name] != after[name]
        and (folder / name).is_file()
        and any(_digest_with(folder / name, ending) == before[name] for ending in (b"\n", b"\r\n"))
    }


def _digest_with(path: Path, ending: bytes) -> str:
    digest = hashlib.sha256()
    with path.open("rb") as file:
        for line in file:
            if b"\0" in line:  # not text
                return file_digest(path)
            digest.update(line[:-1].removesuffix(b"\r") + ending if line.endswith(b"\n") else line)
    return digest.hexdigest()
