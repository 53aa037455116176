"""Reading a file by the exact path that something names, or saying why it was not read."""

from __future__ import annotations

import os
from collections.abc import Callable
from pathlib import Path

from skill_eval.skill.contents import Why
from skill_eval.skill.file import SkillFile
from skill_eval.skill.languages import Binary
from skill_eval.skill.layouts import Role, is_private
from skill_eval.skill.manifest import MANIFEST
from skill_eval.skill.tree import Tree
from skill_eval.skill.variables import root_variables, split_variable


class Reach:
    def __init__(self, tree: Tree, on_new_role: Callable[[SkillFile], None]) -> None:
        self.tree = tree
        self.contents = tree.contents
        self.variables = root_variables(tree.target)
        self.recipes: dict[str, dict[str, str]] = {}  # that are still to be followed, by file and name
        self.mentioned: dict[str, str] = {}  # paths that instructions only speak of, and who does
        self.searches: dict[Path, int] = {}  # how many globs each folder was searched for
        self._on_new_role = on_new_role
        self._real: dict[Path, Path] = {}
        self._noted: set[tuple[str, Why]] = set()
        self._reached: set[tuple[str, Role | None]] = set()

    def real(self, path: Path) -> Path:
        if path not in self._real:
            self._real[path] = Path(os.path.realpath(path))
        return self._real[path]

    def relative(self, location: Path) -> str:
        return Path(os.path.relpath(location, self.tree.real_root)).as_posix()

    def locate(self, written: str, bases: list[Path]) -> Path | None:
        """The first place where it exists, else the first where it could. None if that cannot be known."""
        variable, rest = split_variable(written)
        if variable:
            bases = [self.variables[variable]] if variable in self.variables else []
        if len(rest) > 1000 or not rest.isprintable():
            return None
        choices = [Path(os.path.normpath(self.real(base) / rest)) for base in bases]
        found = next(filter(os.path.lexists, choices), None)
        if found is None:
            self.contents.sought.update(choices)
        return found or next(iter(choices), None)

    def note(self, path: str, why: Why, reason: str = "") -> None:
        if (path, why) not in self._noted:
            self._noted.add((path, why))
            self.contents.skip(path, why, reason)

    def read(self, location: Path, need: str = "", role: Role | None = None, is_guess: bool = False) -> None:
        """`need` says why the audit is incomplete without it. A guess that leads nowhere is not listed."""
        path = self.relative(location)
        if not os.path.lexists(location):
            if need:
                self.note(path, Why.NOT_AT_HAND, f"{need}, and it is not there")
            return
        real = self.real(location.parent) / location.name  # a link itself is judged when it is read
        self.contents.sought.add(real)
        if not self.tree.may_read(real):
            reason = (
                "it may hold keys, a login or a history"
                if is_private(path)
                else "it is outside what was given"
            )
            if need:
                self.note(path, Why.NOT_AT_HAND, f"{need}, and {reason}")
            elif not is_guess:
                self.note(path, Why.OUT_OF_SCOPE, reason)
        elif location.name == MANIFEST and not need and self.tree.is_anothers(path):
            if path.startswith("../"):
                self.note(path, Why.APART)
        elif (path, role) not in self._reached:
            self._reached.add((path, role))
            self.tree.take(path)
            self._excuse_installed_program(path)
            if role:
                self._give_role(path, role)

    def _excuse_installed_program(self, path: str) -> None:
        """The user's own settings name programs by path, which are no more theirs than those on the PATH."""
        is_program = self.contents.binaries.get(path) is Binary.EXECUTABLE
        if is_program and self.tree.target.home and self.tree.target.agent_folder and path.startswith("../"):
            del self.contents.binaries[path]
            self.contents.skipped = [entry for entry in self.contents.skipped if entry.path != path]
            self.note(path, Why.OUT_OF_SCOPE, "a program that is installed on this machine")

    def _give_role(self, path: str, role: Role) -> None:
        by_path = self.contents.by_path
        paths = [path] if path in by_path else self.tree.below("" if path == "." else f"{path}/")
        for file in (by_path[inner] for inner in paths if inner in by_path):
            fits = file.path == path or (
                file.name.endswith(".json") if role.is_config else file.language.is_prose
            )
            if fits and file.role is not role and (file.role in (None, Role.INSTRUCTIONS) or role.is_config):
                file.take_for(role)
                self._on_new_role(file)
