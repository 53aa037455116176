"""One pass over a subject: each file is read, or passed over with a reason. Nothing is run."""

from __future__ import annotations

import os
from pathlib import Path
from typing import TYPE_CHECKING

from skill_eval.skill.configs import mapping, strings
from skill_eval.skill.contents import Contents, PastLimit, Skipped, Why
from skill_eval.skill.file import SkillFile
from skill_eval.skill.following import Follower
from skill_eval.skill.layouts import AGENT_FOLDERS, Role, is_private
from skill_eval.skill.manifest import MANIFEST, Manifest
from skill_eval.skill.markers import names_in
from skill_eval.skill.target import Target
from skill_eval.skill.tree import Tree

if TYPE_CHECKING:
    from skill_eval.skill.runs import Autorun

__all__ = ["Skill", "Skipped", "Why"]


class Skill(Contents):
    """What the rules see of a skill, a plugin or an agent's settings."""

    def __init__(self, target: Target, whole_tree: bool = False) -> None:
        super().__init__(target)
        self.root = target.folder
        self.subject = target.subject
        self.stranger = target.stranger
        self.is_folder = self.root.is_dir()
        self.is_skill = self.subject == "skill" or os.path.lexists(self.root / MANIFEST)
        self.whole_tree = self.subject != "settings" and (whole_tree or (self.stranger and self.is_skill))
        self.listings = self._listings()  # a plugin's entries in marketplaces
        self.runs: list[Autorun] = []
        if self.is_folder:
            self._read()
        self.embedded += self.listings
        for path, reason in (target.absent or {}).items():
            self.skip(path, Why.UNREADABLE, reason)
        self.files.sort(key=lambda file: (not file.is_manifest, file.path))
        self.skipped.sort(key=lambda entry: entry.path)
        self.manifest_file = next((file for file in self.files if file.is_manifest), None)
        self.manifest = self.manifest_file.frontmatter if self.manifest_file else Manifest("", "")
        self.manifest.folder_name = self.root.name

    @property
    def texts(self) -> list[SkillFile]:
        return self.files + self.embedded

    @property
    def configurations(self) -> list[SkillFile]:
        """The files whose values an agent acts on."""
        files = [*self.files, *self.listings]
        return [file for file in files if file.role and (file.role.is_config or file.name.endswith(".toml"))]

    @property
    def name(self) -> str:
        if self.subject == "plugin":
            for file in [*self.files, *self.listings]:
                if file.role is Role.MANIFEST and (names := strings(mapping(file.config.value).get("name"))):
                    return names[0]
        return self.manifest.name

    @property
    def read_paths(self) -> list[str]:
        return list(dict.fromkeys(file.path for file in [*self.files, *self.listings]))

    def _listings(self) -> list[SkillFile]:
        if not self.target.listings:
            return []
        from skill_eval.skill.marketplace import read_marketplace

        return [
            read_marketplace(listing.marketplace)
            .seen_as(Path(os.path.relpath(listing.marketplace, self.root)).as_posix())
            .listing(listing.text, listing.offset)
            for listing in self.target.listings
        ]

    def _read(self) -> None:
        tree = Tree(self, self.target, self.whole_tree, self.is_skill)
        follower = Follower(tree)
        try:
            if self.subject == "settings":
                self._read_parts(tree)
            else:
                tree.read_scope()
            if self.stranger and self.subject == "plugin":
                tree.read_code()
            follower.follow(self.listings)
            tree.read_stand_ins()
        except PastLimit as limit:
            self.skip("./", Why.PAST_LIMIT, str(limit))
        else:
            tree.pass_over_rest()
            self._pass_over_agent_folders()
        # A file that a manifest gave a second role was searched for commands twice.
        runs = {(run.file, run.offset, run.command): run for found in follower.runs.values() for run in found}
        self.runs = sorted(
            runs.values(), key=lambda run: (not run.file.is_manifest, run.file.path, run.offset)
        )

    def _read_parts(self, tree: Tree) -> None:
        for part in self.target.parts:
            folder = (self.root / part).parent
            if part.startswith("../") or tree.may_read(Path(os.path.realpath(folder))):
                tree.take(part)
            else:
                self.skip(part, Why.LINK_OUT, "behind a link that leaves what was given")

    def _pass_over_agent_folders(self) -> None:
        for folder in sorted({part.partition("/")[0] for part in self.target.parts}):
            for name in names_in(self.root / folder).values() if folder.lower() in AGENT_FOLDERS else ():
                path = f"{folder}/{name}" + "/" * (self.root / folder / name).is_dir()
                if self.paths.isdisjoint((path, path.rstrip("/"))) and name not in ("skills", "skill"):
                    reason = "it may hold keys, a login or a history" if is_private(path) else ""
                    self.skip(path, Why.OUT_OF_SCOPE, reason or "no agent is known to load it")
