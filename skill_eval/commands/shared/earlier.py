"""A skill as it was at a git revision, written out so that an agent can run it."""

from __future__ import annotations

import hashlib
import os
import shutil
from collections.abc import Collection, Iterable
from pathlib import Path

from skill_eval.commands.shared.checkout import as_checked_out
from skill_eval.errors import SkillEvalError
from skill_eval.evals.cases import CASES_FILE
from skill_eval.evals.shared_files import LARGEST_FILE, referred_to
from skill_eval.evals.staging import installed_files
from skill_eval.history.git_tree import Entry, Revision
from skill_eval.skill.manifest import MANIFEST, read_manifest

_EXECUTABLE = "100755"


class EarlierTree:
    """Holds only what was asked for, since the repository may be far larger than its skills."""

    def __init__(self, inside: Path, ref: str, scratch: Path) -> None:
        self._revision = Revision(inside, ref)
        self._waiting = {entry.path: entry for entry in self._revision.entries}
        self.top = scratch.resolve() / (self._revision.top.name or "repository")
        (self.top / ".git").mkdir(parents=True)  # shared files and suites are sought up to this mark

    @property
    def work_tree(self) -> Path:
        return self._revision.top

    def skill(self, today: Path) -> Path | None:
        """None if the skill is new."""
        place = today.relative_to(self._revision.top)
        for name in self._revision.missing_submodules:
            if place.is_relative_to(name) or Path(name).is_relative_to(place):
                raise SkillEvalError(
                    f"this clone lacks the submodule {name} as of {self._revision.ref}.", "Fetch it."
                )
        self._export([self.top / place])
        folder = self.top / place if os.path.lexists(self.top / place / MANIFEST) else self._moved(today)
        if folder is None:
            return None
        if folder.resolve() != folder:
            raise SkillEvalError(f"{place} is a link at {self._revision.ref}.", "Name another revision.")
        self._export([folder])
        texts = list(folder.rglob("*.md"))
        while texts:
            named = [
                paths for text in texts if not text.is_symlink() for paths in referred_to(text, text, folder)
            ]
            wanted = [path for paths in named for path in paths if not folder.is_relative_to(path)]
            texts = [path for path in self._export(wanted) if path.suffix == ".md"]
        self._add_ignored(today, folder)
        return folder

    def counterparts(self, paths: Iterable[Path], today: Path, earlier: Path) -> list[Path]:
        """Where those of today's paths that lie in the repository were. They are written out."""
        real, top = [path.resolve() for path in paths], self._revision.top
        found = [
            earlier / path.relative_to(today)
            if path.is_relative_to(today)
            else self.top / path.relative_to(top)
            for path in real
            if path.is_relative_to(top)
        ]
        self._export(found)
        return found

    def changed(self, places: Collection[Path]) -> list[Path]:
        """The files at or under these places of the work tree that were edited, added or removed."""
        top = self._revision.top
        names = {place.relative_to(top).as_posix() for place in places}
        folders = tuple("" if name == "." else f"{name}/" for name in names)
        before = {
            entry.path: entry
            for entry in self._revision.entries
            if entry.path in names or entry.path.startswith(folders)
        }
        today = {
            path.relative_to(top).as_posix()
            for place in places
            if os.path.lexists(place) and place.resolve() == place
            for path in (installed_files(place, ()) if place.is_dir() else [place])
        }
        added = today - before.keys()
        edited = {name for name, entry in before.items() if not _holds(top / name, entry)}
        return [top / name for name in sorted(edited | (added - self._revision.ignored(added)))]

    def _moved(self, today: Path) -> Path | None:
        """A skill that is gone, and had this one's name or else its description, its body or its cases."""
        gone = [self.top / place for place in gone_skills(self._revision)]
        self._export(folder / name for folder in gone for name in (MANIFEST, CASES_FILE))
        marks = _marks(today)
        named = [folder for folder in gone if marks["name"] in (folder.name, read_manifest(folder).name)]
        shared = {folder: len(marks.items() & _marks(folder).items()) for folder in gone}
        return max(named or filter(shared.get, gone), key=shared.__getitem__, default=None)

    def _add_ignored(self, today: Path, earlier: Path) -> None:
        """No revision has built or installed files. Without them the old side would fail, and hide a drop."""
        top = self._revision.top
        files = [path.relative_to(top).as_posix() for path in installed_files(today, [today / "evals"])]
        for name in self._revision.ignored(files):
            target = earlier / (top / name).relative_to(today)
            if not os.path.lexists(target) and target.resolve() == target:
                target.parent.mkdir(parents=True, exist_ok=True)
                shutil.copy(top / name, target, follow_symlinks=False)

    def _export(self, paths: Iterable[Path]) -> list[Path]:
        """Write out these files and folders. Returns the files that were not there yet."""
        names = {path.relative_to(self.top).as_posix() for path in paths if path.is_relative_to(self.top)}
        folders = tuple("" if name == "." else f"{name}/" for name in names)
        taken = [name for name in self._waiting if name in names or name.startswith(folders)]
        entries = [self._waiting.pop(name) for name in taken]
        self._revision.export(entries, self.top)
        as_checked_out(self._revision, entries, self.top)
        for entry in entries:
            if entry.mode == _EXECUTABLE:
                (self.top / entry.path).chmod(0o755)
        return [self.top / name for name in taken]


def gone_skills(revision: Revision) -> list[Path]:
    """Those that the work tree no longer has where they were, by their paths from its top."""
    return [
        Path(entry.path).parent
        for entry in revision.entries
        if Path(entry.path).name == MANIFEST
        and not entry.is_link
        and not (revision.top / entry.path).exists()
    ]


def _marks(skill: Path) -> dict[str, str]:
    manifest, cases = read_manifest(skill), skill / CASES_FILE
    marks = {"description": manifest.description, "body": manifest.body.strip()}
    if cases.is_file() and not cases.is_symlink() and cases.stat().st_size <= LARGEST_FILE:
        marks["cases"] = cases.read_text(encoding="utf-8", errors="replace")
    return {"name": manifest.name} | {part: text for part, text in marks.items() if text}


def _holds(path: Path, entry: Entry) -> bool:
    """Whether it is that blob, perhaps checked out with other line ends."""
    if path.is_symlink():
        content = os.fsencode(os.readlink(path))  # noqa: PTH115  (a Path would drop a leading ./)
    elif path.is_file() and path.stat().st_size <= 2 * entry.size:
        content = path.read_bytes()
    else:
        return False
    algorithm = "sha1" if len(entry.blob) == 40 else "sha256"
    return any(
        hashlib.new(algorithm, b"blob %d\0%b" % (len(each), each)).hexdigest() == entry.blob
        for each in (content, content.replace(b"\r\n", b"\n"))
    )
