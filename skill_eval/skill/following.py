"""From each file that was read to those that it names, until nothing new turns up.

Most skills configure nothing and name nothing outside themselves, so those parts are imported on need.
"""

from __future__ import annotations

import posixpath
import re
from collections import deque
from functools import cached_property
from typing import TYPE_CHECKING

from skill_eval.skill.contents import Why
from skill_eval.skill.file import SkillFile
from skill_eval.skill.layouts import Role
from skill_eval.skill.manifest import MANIFEST
from skill_eval.skill.regions import Region
from skill_eval.skill.tree import Tree, is_git

if TYPE_CHECKING:
    from skill_eval.skill.leads import PathIndex
    from skill_eval.skill.reach import Reach
    from skill_eval.skill.runs import Autorun

_DESCRIPTIVE_FIELDS = frozenset(
    ("name", "description", "license", "compatibility", "metadata", "allowed-tools")
)
# What every project has, so that a plugin's mention of it seldom means the plugin's own.
_FOR_DEVELOPERS = (
    r"(?:^|/)(?:readme|changelog|contributing|license|security|agents|claude)(?:\.\w+)?$"
    r"|^(?:\.git\w+|\.claude|tests?|evals|examples|docs)/"
)
_BETWEEN_PARTS = r"""(?:[/.]|["'] ?[,/] ?["']| import )"""


class Follower:
    def __init__(self, tree: Tree) -> None:
        self.tree = tree
        self.contents = tree.contents
        self.target = tree.target
        self.runs: dict[tuple[SkillFile, Role | None], list[Autorun]] = {}
        self._queue: deque[SkillFile] = deque()
        self._idle: dict[str, SkillFile] = {}
        self._queued = 0
        self._known_to_run: set[str] = set()
        self._index: PathIndex | None = None

    @cached_property
    def _reach(self) -> Reach:
        from skill_eval.skill.reach import Reach

        return Reach(self.tree, on_new_role=self._queue.append)

    def follow(self, listings: list[SkillFile]) -> None:
        """`listings` are the subject's entries in marketplaces."""
        first = list(self.contents.files)
        self._queued = len(first)
        self._idle = {file.path: file for file in first if self._is_idle(file)}
        self._queue += [file for file in [*first, *listings] if file.path not in self._idle]
        for file in list(self._idle.values()):
            self._follow_configuration(file)
            self._follow_into_git(file)
        while self._queue or self._queued < len(self.contents.files):
            self._queue += self.contents.files[self._queued :]
            self._queued = len(self.contents.files)
            file = self._queue.popleft()
            self._follow_configuration(file)
            self._follow_mentions(file)
            self._follow_into_git(file)
            if self.tree.waiting and self.target.subject != "settings":
                self._follow_leads(file)
            if not self._queue:
                self._revisit_what_runs()
        for path, by in self._reach.mentioned.items() if self.target.subject == "settings" else ():
            if path not in self.contents.paths:
                self._reach.note(
                    path, Why.OUT_OF_SCOPE, f"{by} mentions it, and nothing runs or loads it unasked"
                )

    def _revisit_what_runs(self) -> None:
        """A script leads further once it is known to run, and the hook that runs it may be read after it."""
        if len(self._known_to_run) < len(self.contents.executed):
            paths = sorted(self.contents.executed - self._known_to_run)
            self._known_to_run.update(paths)
            self._queue += [self.contents.by_path[path] for path in paths if path in self.contents.by_path]

    def _is_idle(self, file: SkillFile) -> bool:
        """A README at the root leads nowhere until SKILL.md leads to it."""
        if "/" in file.path or file.language.is_code or file.name.endswith(".json"):
            return False
        return file.role is None or (self.target.subject == "skill" and file.role is Role.INSTRUCTIONS)

    def _follow_configuration(self, file: SkillFile) -> None:
        if (file, file.role) not in self.runs and self._may_configure(file):
            from skill_eval.skill.loading import follow_configuration

            key = file, file.role
            self.runs[key] = follow_configuration(file, self._reach)

    def _may_configure(self, file: SkillFile) -> bool:
        if file.role is Role.PROMPT and not file.name.endswith(".toml"):
            has_snippet = "!`" in file.text or "```!" in file.text
            return has_snippet or not (file.frontmatter.fields.keys() <= _DESCRIPTIVE_FIELDS)
        if file.role:
            return file.role is not Role.INSTRUCTIONS
        # In a plugin or a project, most JSON is data. A skill may hand any of its files to an agent.
        is_handed = self.tree.is_skill or file.name in ("package.json", "tasks.json") or "!/" in file.path
        return is_handed and file.config.value is not None

    def _follow_mentions(self, file: SkillFile) -> None:
        is_unlisted = self.target.subject == "settings" or self.tree.is_anothers(file.path)
        has_paths = any(sign in file.text for sign in ("../", "_ROOT", "extensionPath"))
        is_started = file.path in self.contents.executed
        if (is_unlisted or has_paths or is_started or file.role is Role.INSTRUCTIONS) and not (
            file.origin or "!/" in file.path
        ):
            from skill_eval.skill.mentions import follow_mentions

            follow_mentions(file, self._reach)

    def _follow_into_git(self, file: SkillFile) -> None:
        if ".git/" not in file.text:
            return
        from skill_eval.skill.git_folders import named_within

        tree = self.tree
        for path in named_within(tree.root, list(filter(is_git, tree.waiting)), [file]):
            if (tree.root / path).parent.resolve().is_relative_to(tree.real_root):
                tree.take(path)
            else:
                self.contents.skip(path, Why.LINK_OUT, "behind a link that leaves the folder")

    def _follow_leads(self, file: SkillFile) -> None:
        """A mention is rarely an exact path, so within the subject's own folder any likeness counts."""
        tree = self.tree
        if file.path.startswith("../") or (self.target.subject == "plugin" and not self._leads_on(file)):
            return
        if self._index is None:
            from skill_eval.skill.leads import PathIndex

            self._index = PathIndex([*tree.waiting, *(known.path for known in self.contents.files)])
        for path in list(self._index.take_led_to(file)):
            if (
                not tree.is_skill
                and re.search(_FOR_DEVELOPERS, path.lower())
                and not self._spells_out(file, path)
            ):
                continue
            if path in self._idle:
                self._queue.append(self._idle.pop(path))
            elif path not in tree.waiting or self._stays_closed(path, file):
                continue
            elif not path.endswith("/"):
                tree.read(path)
            elif not is_git(path):
                del tree.waiting[path]
                self._index.add(tree.list_folder(path, deep=False))
                self._queue.append(file)

    def _stays_closed(self, path: str, file: SkillFile) -> bool:
        if self.tree.is_no_part(path):
            return path.lower() not in file.lowered
        return path.endswith(f"/{MANIFEST}") and self.tree.is_apart(path)

    def _spells_out(self, file: SkillFile, path: str) -> bool:
        """A command's "update README.md" means the user's. A script that names the file opens it."""
        offset = file.text.find(path.rstrip("/") if "/" in path else f"/{path}")
        if file.language.is_code:
            if offset < 0 and re.fullmatch(r".+/[^/]+", path):  # as an import, or joined from its parts
                parts = map(re.escape, posixpath.splitext(path)[0].split("/"))
                found = re.search(_BETWEEN_PARTS.join(parts) + r"\b", file.text)
                offset = found.start() if found else -1
            return offset >= 0 and file.region_at(offset) is not Region.COMMENT
        return offset >= 0 and path.count("/") > path.endswith("/") and not path.startswith(".github/")

    def _leads_on(self, file: SkillFile) -> bool:
        """A plugin is often a whole repository, whose build files name everything in it."""
        if self.tree.is_skill:
            return True
        if file.role in (Role.MANIFEST, Role.MARKETPLACE):
            return bool(self.runs.get((file, file.role)))
        return (
            "/" in file.path
            or bool(file.role)
            or file.path in self.contents.executed
            or self.tree.has_read_code
        )
