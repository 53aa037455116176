"""What a checkout does to a stored file: line ends, and Git LFS. No filter is run to find out."""

from __future__ import annotations

import os
import re
import shutil
from collections.abc import Sequence
from pathlib import Path

from skill_eval.errors import SkillEvalError
from skill_eval.history.git_tree import Entry, Revision, _git
from skill_eval.skill.fingerprint import file_digest

_LFS_POINTER = re.compile(rb"version https://git-lfs\.github\.com/spec/v1\noid sha256:([0-9a-f]{64})\n")
_LONGEST_POINTER = 1024
_PATHS_AT_ONCE = 100  # a command line has a limit


def as_checked_out(revision: Revision, entries: Sequence[Entry], folder: Path) -> None:
    """Otherwise an untouched skill looks changed, and an old side that lacks its files hides a drop."""
    files = [entry for entry in entries if not entry.is_link]
    for repository in {entry.repository for entry in files}:
        own = [revision.top / entry.path for entry in files if entry.repository == repository]
        for today in _given_crlf(repository, own).intersection(own):
            earlier = folder / today.relative_to(revision.top)
            if b"\r" not in (content := earlier.read_bytes()):
                earlier.write_bytes(content.replace(b"\n", b"\r\n"))
    for entry in files:
        today, earlier = revision.top / entry.path, folder / entry.path
        if (digest := _pointed_to(earlier)) and not _pointed_to(today):
            is_same = today.is_file() and file_digest(today) == digest
            shutil.copyfile(today if is_same else _large_file(entry, digest, revision.ref), earlier)


def _given_crlf(repository: Path, files: Sequence[Path]) -> set[Path]:
    """Those with CRLF in the work tree that git would store with LF. Any other CRLF is the author's edit."""
    setting = _git(repository, "config", "--type=bool-or-str", "core.autocrlf").stdout.strip()
    converted = ("attr/text", "attr/ ") if setting in (b"true", b"input") else ("attr/text",)
    found = set()
    for start in range(0, len(files), _PATHS_AT_ONCE):
        names = [path.relative_to(repository).as_posix() for path in files[start : start + _PATHS_AT_ONCE]]
        listing = _git(repository, "--literal-pathspecs", "ls-files", "--eol", "-z", "--", *names).stdout
        for line in os.fsdecode(listing).split("\0"):
            facts, _, name = line.partition("\t")
            if facts.split()[:2] == ["i/lf", "w/crlf"] and any(word in facts for word in converted):
                found.add(repository / name)
    return found


def _pointed_to(path: Path) -> str | None:
    is_small = path.is_file() and path.stat().st_size < _LONGEST_POINTER
    pointer = _LFS_POINTER.match(path.read_bytes()) if is_small else None
    return pointer[1].decode() if pointer else None


def _large_file(entry: Entry, digest: str, ref: str) -> Path:
    common = os.fsdecode(_git(entry.repository, "rev-parse", "--git-common-dir").stdout.removesuffix(b"\n"))
    stored = entry.repository / common / "lfs/objects" / digest[:2] / digest[2:4] / digest
    if not stored.is_file():
        raise SkillEvalError(
            f"{entry.path} at {ref} is kept in Git LFS, and is not in this clone.",
            "Get that revision's files with `git lfs fetch`.",
        )
    return stored
