"""The subjects that a run of `approve` or `verify` is about, under the names that the lock gives them."""

from __future__ import annotations

import os
import re
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from pathlib import Path

from skill_eval.audit.policy import AuditOptions
from skill_eval.audit.selection import Configs
from skill_eval.errors import SkillEvalError
from skill_eval.history.git_tree import absent_submodules, ignored_files, unread_submodule
from skill_eval.history.line_endings import Checkout
from skill_eval.history.lock import Approval, Key
from skill_eval.history.lock_files import files_of
from skill_eval.skill import markers
from skill_eval.skill.discovery import Target, find_subjects, local_target
from skill_eval.skill.fingerprint import stored_name
from skill_eval.skill.sources import is_git_url, open_source


class Scope:
    def __init__(self, lock: Path) -> None:
        self.lock = Path(os.path.realpath(lock.parent), lock.name)
        self.targets: dict[Key, Target] = {}
        self.excluded: list[str] = []
        self._roots: dict[str, str] = {}  # each with the path as it was given
        self._has_installed = False
        self._folders: set[str] = set()
        self._checkout = Checkout()

    def add_path(self, name: str, everywhere: bool, cleanup: ExitStack) -> None:
        """A path that holds nothing is no error here, since what was approved there may be missing."""
        if is_git_url(name):
            from skill_eval.skill.git_source import label_of

            label = label_of(name)
            root = re.sub(r"#[^:]*:?", "/", label).rstrip("/")  # so that another revision is the same source
        else:
            named = local_target(name).folder
            label, root = str(named), self._source_of(named)
        for target in self._find(name, everywhere, cleanup):
            if target.stranger:
                self._add(root + target.label.removeprefix(label), target)
            elif target.given or target.parts or target.problem:
                self._add(self._source_of(target.folder), target)
        if not is_git_url(name) and named.is_dir():
            self._checkout.add(named)
            for folder in absent_submodules(named):
                self._add(self._source_of(folder), unread_submodule(folder, named))
        self._roots[stored_name(root)] = name

    def _find(self, name: str, everywhere: bool, cleanup: ExitStack) -> list[Target]:
        """A plugin's entry in its marketplace is part of it, even where only the plugin is named."""
        named = local_target(name).folder
        for folder in reversed(named.parents) if named.is_dir() else ():
            is_near = folder.is_relative_to(self.lock.parent) or folder.is_relative_to(Path.cwd())
            if is_near and markers.catalogue_files(folder, markers.names_in(folder), "marketplace.json"):
                around = find_subjects(folder, everywhere=everywhere).targets
                if within := [target for target in around if target.folder.is_relative_to(named)]:
                    return [target._replace(given=named) for target in within]
        return open_source(name, cleanup, everywhere).targets

    def add_installed(self) -> None:
        from skill_eval.skill.installed import Machine, find_installed

        machine = Machine.current()
        for target in find_installed(machine).targets:
            self._add(self._source_of(target.folder, machine.home), target)
            # An audit reports copies once, but they may differ in files that it does not read.
            for copy in map(Path, target.copies if target.subject != "settings" else ()):
                root = copy if target.subject == "plugin" else None
                twin = target._replace(
                    folder=copy, label=str(copy), given=copy, plugin_root=root, listings=()
                )
                self._add(self._source_of(copy, machine.home), twin)
        self._has_installed = True

    def settle(self, options: AuditOptions, kept: Mapping[Key, Approval]) -> Configs:
        """Leaves out what a config excludes, unless it is to be `kept`.

        Only --config or a config beside or above the lock counts: any other may have come with an update.
        """
        configs = Configs(options)
        for key, target in list(self.targets.items()):
            path = configs.of(target).path
            is_ours = options.config or (path and self.lock.is_relative_to(os.path.realpath(path.parent)))
            if key not in kept and is_ours and configs.excludes(target):
                self.excluded.append(self.targets.pop(key).label)
        # In a repository, what a subject may load from beyond its folder does not depend on the path named.
        top = self.lock.parent
        if (top / ".git").exists() and top != Path.home():
            for key, target in self.targets.items():
                if target.given and target.given.is_relative_to(top) and not (target.stranger or target.home):
                    self.targets[key] = target._replace(given=top)
        self._folders = {
            str(target.folder) for target in self.targets.values() if target.subject != "settings"
        }
        return configs

    def covers(self, approval: Approval) -> bool:
        """Whether this run would have found it."""
        if approval.installed:
            return self._has_installed
        return self.holds(approval.source)

    def holds(self, source: str) -> bool:
        name = stored_name(source)
        return any(_lies_at(name, root) for root in self._roots)

    def check_paths(self, approvals: Mapping[Key, Approval]) -> None:
        """A mistyped path must not pass for one with no changes."""
        for root, name in self._roots.items():
            is_file = Path(name).is_file() and self.targets  # which stands for the folder that it serves
            if not (is_file or any(_lies_at(source, root) for source, _ in (*self.targets, *approvals))):
                raise SkillEvalError(
                    f"There is no skill, plugin or agent settings at {name}, and the lock has none there.",
                    "Check the path, and the config's `exclude`.",
                )

    def files_of(self, target: Target, approval: Approval | None = None) -> dict[str, str]:
        if target.problem:
            raise SkillEvalError(f"{target.label} {target.problem}.")
        try:
            return files_of(
                target, self._folders, self.lock, self._checkout, approval.files if approval else None
            )
        except OSError as error:
            raise SkillEvalError(f"{error.filename} cannot be read: {error.strerror}.") from error

    def ignored_by_git(self, approval: Approval) -> list[str]:
        """Its files that will not reach a checkout which has the lock."""
        target = self.targets[approval.key]
        folder = Path(os.path.realpath(target.folder))
        top = next((above for above in self.lock.parents if (above / ".git").exists()), self.lock.parent)
        if approval.installed or target.stranger or not folder.is_relative_to(top):
            return []
        ignored = {path.relative_to(folder).as_posix() for path in ignored_files(folder)}
        return sorted(approval.files.keys() & map(stored_name, ignored))

    def _add(self, source: str, target: Target) -> None:
        folder = os.path.realpath(target.folder)
        if target.subject != "settings" and str(self.lock).startswith(folder + os.sep):
            raise SkillEvalError(
                f"{self.lock} is inside {target.label}, where an update could replace it.",
                "Keep the lock elsewhere: pass --lock FILE, or run from a folder above.",
            )
        self.targets.setdefault((stored_name(source), target.subject == "settings"), target)

    def _source_of(self, folder: Path, home: Path | None = None) -> str:
        """From the lock's folder, else from the current one. What a user has installed is named from home."""
        above = [root for root in (self.lock.parent, Path.cwd()) if folder.is_relative_to(root)]
        if not above and (real := Path(os.path.realpath(folder))) != folder:
            above = [root for root in (self.lock.parent, Path.cwd()) if real.is_relative_to(root)]
            folder = real if above else folder
        if home and folder.is_relative_to(home):
            above = [root for root in above if home in root.parents]
            if not above:
                return f"~/{folder.relative_to(home).as_posix()}".removesuffix("/.")
        if home and not above:  # an administrator's, which is in the same place on every machine
            return folder.as_posix()
        return os.path.relpath(folder, above[0] if above else self.lock.parent).replace(os.sep, "/")


def _lies_at(source: str, root: str) -> bool:
    if root == ".":
        return not re.match(r"\.\./|~/|/|\w+://|[\w.-]+@[\w.-]+:", source)
    if set(root.split("/")) == {".."}:  # above the lock, so it holds the lock's own folder too
        return _lies_at(re.sub(rf"^(?:\.\./){{0,{root.count('..')}}}", "", source), ".")
    return source == root or source.startswith((f"{root}/", f"{root}!/"))


def scope_of(
    lock: Path, paths: Sequence[str], installed: bool, everywhere: bool, cleanup: ExitStack
) -> Scope:
    if not (paths or installed):
        raise SkillEvalError("A PATH or --installed is needed.", "For example: skill-eval approve skills")
    scope = Scope(lock)
    for name in paths:
        scope.add_path(name, everywhere, cleanup)
    if installed:
        scope.add_installed()
    return scope
