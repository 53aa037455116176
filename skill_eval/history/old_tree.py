"""The subjects of a git revision. Only the files that finding and auditing them need are written out."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path, PurePosixPath

from skill_eval.audit.config import CONFIG_NAMES
from skill_eval.audit.config_reader import files_extended
from skill_eval.audit.mirror import Mirror
from skill_eval.errors import SkillEvalError
from skill_eval.history.git_tree import Entry, Revision
from skill_eval.skill.discovery import Target, find_subjects
from skill_eval.skill.inventory import Skill
from skill_eval.skill.markers import is_marker

Place = PurePosixPath  # a subject's folder, from the top of the repository
Key = tuple[Place, bool]  # and whether it is that folder's settings


class OldTree:
    def __init__(self, revision: Revision, scratch: Path, config: Path | None = None) -> None:
        self.revision = revision
        self.top = scratch.resolve() / (revision.top.name or "repository")
        self.top.mkdir()
        self.mirror = Mirror(revision.top, self.top, revision.ref)
        self._waiting = revision.entries
        configs = [
            revision.top / entry.path for entry in self._waiting if Place(entry.path).name in CONFIG_NAMES
        ]
        self._export(
            lambda entry: entry.is_link or is_marker(entry.path) or Place(entry.path).name in CONFIG_NAMES
        )
        self._export_extended([*configs, config] if config else configs)

    def export_file(self, path: Path) -> None:
        """Named as in the work tree. If it was a link, what it led to is written."""
        copy = Path(os.path.realpath(self.mirror.copy_of(path)))
        if copy.is_relative_to(self.top) and not copy.exists():
            self._export_within([copy])

    def _export_extended(self, configs: list[Path]) -> None:
        seen = set()
        while configs:
            if (path := configs.pop()) not in seen:
                seen.add(path)
                self.export_file(path)
                with suppress(SkillEvalError):  # whoever uses that config reports it
                    configs += files_extended(path, self.mirror)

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
