"""A skill as it was at a git revision, written out so that an agent can run it."""

from __future__ import annotations

import os
import shutil
from collections.abc import Iterable
from pathlib import Path

from skill_eval.errors import SkillEvalError
from skill_eval.evals.shared_files import referred_to
from skill_eval.evals.staging import installed_files
from skill_eval.history.git_tree import Revision
from skill_eval.skill.manifest import MANIFEST, read_manifest

_EXECUTABLE = "100755"


class EarlierTree:
    """Holds only what was asked for, since the repository may be far larger than its skills."""

    def __init__(self, inside: Path, ref: str, scratch: Path) -> None:
        self._revision = Revision(inside, ref)
        self._waiting = {entry.path: entry for entry in self._revision.entries}
        self.top = scratch.resolve() / (self._revision.top.name or "repository")
        (self.top / ".git").mkdir(parents=True)  # shared files and suites are sought up to this mark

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

    def _moved(self, today: Path) -> Path | None:
        """The skill of the same name that is no longer where it was."""
        gone = [
            self.top / entry.path
            for entry in self._revision.entries
            if Path(entry.path).name == MANIFEST
            and not entry.is_link
            and not (self._revision.top / entry.path).exists()
        ]
        self._export(gone)
        name = read_manifest(today).name
        named = (path.parent for path in gone if name in (path.parent.name, read_manifest(path.parent).name))
        return next(named, None)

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
        for entry in entries:
            if entry.mode == _EXECUTABLE:
                (self.top / entry.path).chmod(0o755)
        return [self.top / name for name in taken]
