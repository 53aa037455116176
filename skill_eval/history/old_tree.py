"""The subjects of a git revision. Only the files that finding and auditing them need are written out."""

from __future__ import annotations

import os
import shutil
from collections.abc import Callable, Iterable
from pathlib import Path, PurePosixPath

from skill_eval.audit.config import CONFIG_NAMES
from skill_eval.history.git_tree import Entry, Revision
from skill_eval.skill.discovery import Target, find_subjects
from skill_eval.skill.inventory import Skill
from skill_eval.skill.markers import is_marker

Place = PurePosixPath  # a subject's folder, from the top of the repository
Key = tuple[Place, bool]  # and whether it is that folder's settings


class OldTree:
    def __init__(self, revision: Revision, scratch: Path) -> None:
        self.revision = revision
        self.top = scratch.resolve() / (revision.top.name or "repository")
        self.top.mkdir()
        self._waiting = revision.entries
        self._export(
            lambda entry: entry.is_link or is_marker(entry.path) or Place(entry.path).name in CONFIG_NAMES
        )
        outside = (folder / name for folder in revision.top.parents for name in CONFIG_NAMES)
        if config := next(filter(Path.is_file, outside), None):
            shutil.copyfile(config, self.top.with_name(config.name))

    def subjects(self, scope: Place, everywhere: bool) -> dict[Key, Target]:
        """As an audit of that folder would have found them."""
        root = self.top / scope
        if not root.is_dir() or root.resolve() != root:
            return {}
        targets = find_subjects(root, follow_links=False, everywhere=everywhere).targets
        return {self.key_of(target): target for target in targets if not target.problem}

    def key_of(self, target: Target) -> Key:
        return Place(target.folder.relative_to(self.top).as_posix()), target.subject == "settings"

    def complete(self, targets: list[Target], whole: bool) -> None:
        """Write out the subjects, then what they name, until they name nothing new."""
        self._export_within(target.folder for target in targets if target.subject != "settings")
        while targets:
            sought = [Skill(target, whole).sought for target in targets]
            written = self._export_within(path for paths in sought for path in paths)
            targets = [target for target, paths in zip(targets, sought, strict=True) if paths & written]

    def _export_within(self, paths: Iterable[Path]) -> set[Path]:
        """Returns the files that were written, and the folders above them."""
        inside = {Place(Path(os.path.relpath(path, self.top)).as_posix()) for path in paths}

        def is_wanted(entry: Entry) -> bool:
            return Place(entry.path) in inside or not inside.isdisjoint(Place(entry.path).parents)

        files = [self.top / entry.path for entry in self._export(is_wanted)]
        return {*files, *(parent for file in files for parent in file.parents)}

    def _export(self, is_wanted: Callable[[Entry], bool]) -> list[Entry]:
        wanted = list(filter(is_wanted, self._waiting))
        taken = set(wanted)
        self._waiting = [entry for entry in self._waiting if entry not in taken]
        self.revision.export(wanted, self.top)
        return wanted
