"""From each file that was read to those that it names, until nothing new turns up."""

from __future__ import annotations

import os
import posixpath
import re
from collections import deque
from fnmatch import fnmatchcase
from pathlib import Path
from typing import TYPE_CHECKING

from skill_eval.skill import references
from skill_eval.skill.contents import Why
from skill_eval.skill.file import SkillFile
from skill_eval.skill.languages import Binary, language_of
from skill_eval.skill.layouts import Role, is_private
from skill_eval.skill.manifest import MANIFEST
from skill_eval.skill.regions import Region
from skill_eval.skill.runs import Autorun, runs_in
from skill_eval.skill.tree import Tree, is_git

if TYPE_CHECKING:
    from skill_eval.skill.leads import PathIndex

_SYSTEM_FOLDERS = ("/usr/", "/bin/", "/sbin/", "/dev/", "/opt/homebrew/", "/nix/", "/snap/", "/Applications/")
# What every project has, so that a plugin's mention of it seldom means the plugin's own.
_FOR_DEVELOPERS = (
    r"(?:^|/)(?:readme|changelog|contributing|license|security|agents|claude)(?:\.\w+)?$"
    r"|^(?:\.git\w+|\.claude|tests?|evals|examples|docs)/"
)


class Follower:
    def __init__(self, tree: Tree) -> None:
        self.tree = tree
        self.contents = tree.contents
        self.target = tree.target
        self.variables = references.root_variables(tree.target)
        self.runs: dict[tuple[SkillFile, Role | None], list[Autorun]] = {}
        self._queue: deque[SkillFile] = deque()
        self._idle: dict[str, SkillFile] = {}
        self._by_path: dict[str, SkillFile] = {}
        self._admitted = 0
        self._index: PathIndex | None = None
        self._noted: set[tuple[str, Why]] = set()
        self._reached: set[tuple[str, Role | None]] = set()
        self._has_read_code = False

    def follow(self, listings: list[SkillFile]) -> None:
        """`listings` are the subject's entries in marketplaces."""
        self._admit(first=True)
        self._queue.extend(listings)
        while self._queue:
            file = self._queue.popleft()
            self._follow_configuration(file)
            self._follow_paths(file)
            if self.tree.waiting and self.target.subject != "settings":
                self._follow_leads(file)
            self._admit()

    def _admit(self, first: bool = False) -> None:
        for file in self.contents.files[self._admitted :]:
            self._by_path[file.path] = file
            if self.target.agent_folder:
                file.place = f"{self.target.agent_folder}/{file.path}"
            if file.name == ".claude.json" and self.target.home:
                from skill_eval.skill.claude_state import servers_only

                file.text = servers_only(file.text, self.target.project)
            # A README at the root leads nowhere until SKILL.md leads to it.
            leads = file.is_manifest or file.language.is_code or file.name.endswith(".json")
            if first and "/" not in file.path and not leads and self._is_passive(file):
                self._idle[file.path] = file
                self._follow_configuration(file)
            else:
                self._queue.append(file)
        self._admitted = len(self.contents.files)

    def _is_passive(self, file: SkillFile) -> bool:
        return file.role is None or (self.target.subject == "skill" and file.role is Role.INSTRUCTIONS)

    def _follow_configuration(self, file: SkillFile) -> None:
        # In a plugin or a project, most JSON is data. A skill may hand any of its files to an agent.
        may_run = (
            file.role
            or self.tree.is_skill
            or file.name in ("package.json", "tasks.json")
            or "!/" in file.path
        )
        if not may_run or (file, file.role) in self.runs:
            return
        self.runs[file, file.role] = runs_in(file)
        for run in self.runs[file, file.role]:
            if file.role and not run.is_remote and file.role is not Role.MODULE:
                self._follow_run(run)
        if file.role is Role.MARKETPLACE:
            self._note_entries(file)
        elif file.role or self.target.subject == "plugin":
            for written, role in references.components_of(file):
                self._follow_component(file, written, role)

    def _note_entries(self, file: SkillFile) -> None:
        from skill_eval.skill.marketplace import entries_of, root_of

        for entry in entries_of(file.text, root_of(self.tree.root / file.path)):
            if entry.folder:
                self.contents.sought.add(Path(os.path.realpath(entry.folder)))
                if os.path.isdir(entry.folder):  # noqa: PTH112  # never raises
                    continue
            place = (
                entry.elsewhere or f"at {self._relative(entry.folder or self.tree.root)}, which is not there"
            )
            self._note(
                f"{file.path}#{entry.name}", Why.LISTED_ELSEWHERE, f"the plugin {entry.name} is {place}"
            )
            listing = file.listing(entry.text, entry.offset)
            self.runs[listing, listing.role] = runs_in(listing)

    def _follow_component(self, file: SkillFile, written: str, role: Role | None) -> None:
        if "://" in written:
            self._note(written, Why.NOT_AT_HAND, f"{file.path} has the agent fetch it and load it")
            return
        bases = [self.tree.root, (self.tree.root / file.path).parent][: 1 if file.origin else 2]
        if any(sign in written for sign in "*?["):
            folder = posixpath.dirname(
                written[: min(written.find(sign) % (len(written) + 1) for sign in "*?[")]
            )
            if location := self._locate(folder or ".", bases):
                self._reach_matching(location, posixpath.basename(written), role)
        elif location := self._locate(written, bases):
            # An agent loads nothing from a path that is not there, but a package's code is built later.
            is_needed = os.path.lexists(location) or (
                role is Role.MODULE and not written.startswith("index.")
            )
            self._reach(location, f"{file.path} has the agent load it" if is_needed else "", role)

    def _reach_matching(self, folder: Path, pattern: str, role: Role | None) -> None:
        self.contents.sought.add(Path(os.path.realpath(folder)))
        if not self.tree.may_read(Path(os.path.realpath(folder))):
            self._reach(folder, "the agent loads files from it")
            return
        for parent, folders, names in os.walk(folder):
            folders[:] = sorted(name for name in folders if name not in (".git", "node_modules", ".venv"))
            for name in sorted(names):
                if fnmatchcase(name, pattern) or "{" in pattern:
                    self._reach(Path(parent, name), role=role)

    def _follow_run(self, run: Autorun) -> None:
        if run.kind == "plugin code" and not run.command.startswith((".", "/", "~", "file:")):
            reason = "an npm package that the agent fetches and loads; download it, then audit its folder"
            self._note(f"{run.file.path}#{run.command}", Why.LISTED_ELSEWHERE, reason)
            return
        project = self.variables.get("PWD")
        bases = [self.tree.root, (self.tree.root / run.file.path).parent, *([project] if project else [])]
        if cwd := run.cwd and self._locate(run.cwd, bases):
            bases.insert(0, cwd)
            self._reach_folder_of_code(cwd)
        need = f"the {run.kind} in {run.file.path} runs it"
        for word, is_run in references.words_of_command(run.command):
            variable, rest = references.split_variable(word)
            location = self._locate(word, bases)
            if location is None or not os.path.lexists(location):
                if location:
                    self.contents.sought.add(Path(os.path.realpath(location)))
                if is_run and run.kind == "load-time snippet" and location and self.tree.may_read(location):
                    # Most are examples in a page about writing commands, and there is nothing to read.
                    self._note(self._relative(location), Why.OUT_OF_SCOPE, f"{need}, and it is not there")
                elif is_run and "$" not in rest and "*" not in rest:
                    self._note_missing(word, location, need, is_own=bool(cwd) or run.kind == "plugin code")
                elif is_run and variable and (folder := self.variables.get(variable)):
                    self._reach_folder_of_code(folder)  # which file is decided when it runs
            elif location.is_dir():
                if variable in references.PLUGIN_VARIABLES or (variable and is_run):
                    bases.insert(0, location)
                    self._reach_folder_of_code(location)
            elif is_run and not str(location).startswith(self._system_folders()):
                self.contents.executed.add(self._relative(location))
                self._reach(location, need)
            elif references.is_script_name(word) or (variable and variable not in ("HOME", "PWD")):
                self._reach(location)

    def _system_folders(self) -> tuple[str, ...]:
        return tuple(folder for folder in _SYSTEM_FOLDERS if not str(self.tree.given).startswith(folder))

    def _note_missing(self, word: str, location: Path | None, need: str, is_own: bool) -> None:
        variable, rest = references.split_variable(word)
        if (
            rest.startswith(_SYSTEM_FOLDERS)
            or "node_modules/.bin/" in rest
            or "venv/bin/" in rest
            or not rest
        ):
            return  # an installed program, like any that is found on the PATH
        in_project = variable in references.PROJECT_VARIABLES or not (
            variable or rest.startswith("/") or is_own
        )
        if in_project and (self.target.subject != "settings" or self.target.agent_folder):
            self._note(word, Why.OUT_OF_SCOPE, f"{need}, from whichever project the agent works in")
        elif location is None:
            self._note(word, Why.NOT_AT_HAND, f"{need}, and it is outside what was given")
        else:
            self._note(self._relative(location), Why.NOT_AT_HAND, f"{need}, and it is not there")

    def _reach_folder_of_code(self, folder: Path) -> None:
        if self.target.subject == "settings":
            return
        if self._relative(folder) != ".":
            self._reach(folder)
        elif not self._has_read_code:
            self._has_read_code = True
            self.tree.read_code()

    def _follow_paths(self, file: SkillFile) -> None:
        if "!/" in file.path or file.origin:
            return
        bases = [Path(os.path.realpath(self.tree.root / file.path)).parent, self.tree.real_root]
        if file.role is Role.INSTRUCTIONS or (file.role is Role.PROMPT and self.target.subject == "settings"):
            for written in references.imports_of(file):
                if (location := self._locate(written, bases)) and not location.is_dir():
                    self._reach(location, role=Role.INSTRUCTIONS)
                elif written.startswith("~/"):
                    self._note(written, Why.OUT_OF_SCOPE, f"{file.path} imports it from the user's home")
        is_listed = self.target.subject != "settings" and not file.path.startswith("../")
        if is_listed and not self.tree.is_apart(file.path):
            if "../" in file.text or "_ROOT" in file.text or "extensionPath" in file.text:
                self._follow_upward(file, bases)
        elif file.language.is_code or file.role is Role.PROMPT or self.target.subject != "settings":
            for written in references.paths_beside(file):
                if written and (references.is_script_name(written) or self._may_name_document(file, written)):
                    location = self._locate(written, bases)
                    if location and not os.path.isdir(location):  # noqa: PTH112  # never raises
                        self._reach(location, is_quiet=True)

    def _may_name_document(self, file: SkillFile, written: str) -> bool:
        if file.language.is_code:  # a script with no extension
            return "/" in written and "." not in written.rpartition("/")[2] and not written.startswith("/")
        return self.target.subject != "settings" and language_of(written, "").is_prose and "." in written

    def _follow_upward(self, file: SkillFile, bases: list[Path]) -> None:
        for written, is_run in references.paths_leading_up(file):
            location = self._locate(written, bases)
            if location is None:  # a skill that was given without its plugin
                rest = references.split_variable(written)[1]
                above = (folder / rest for folder in self.tree.real_root.parents[:3])
                location = next(filter(os.path.isfile, above), None)
            if location is None or self.tree.real_root.is_relative_to(location):
                continue
            is_folder = os.path.isdir(location)  # noqa: PTH112  # never raises
            if is_folder and (not written.endswith("/") or os.path.lexists(location / MANIFEST)):
                continue
            path = self._relative(location)
            if (
                path.startswith("../")
                or written.startswith("$")
                or self.tree.is_apart(path)
                or not self.tree.is_skill
            ):
                self._reach(
                    location, f"{file.path} has it run" if is_run and os.path.lexists(location) else ""
                )

    def _locate(self, written: str, bases: list[Path]) -> Path | None:
        """The first place where it exists, else the first where it could. None if that cannot be known."""
        variable, rest = references.split_variable(written)
        if variable:
            bases = [self.variables[variable]] if variable in self.variables else []
        if "\0" in rest or len(rest) > 1000 or not rest.isprintable():
            return None
        choices = [Path(os.path.normpath(Path(os.path.realpath(base), rest))) for base in bases]
        found = next(filter(os.path.lexists, choices), None)
        if found is None:
            self.contents.sought.update(choices)
        return found or next(iter(choices), None)

    def _relative(self, location: Path) -> str:
        return Path(os.path.relpath(location, self.tree.real_root)).as_posix()

    def _reach(
        self, location: Path, need: str = "", role: Role | None = None, is_quiet: bool = False
    ) -> None:
        """`need` says why the audit is incomplete without it."""
        path = self._relative(location)
        if not os.path.lexists(location):
            if need:
                self._note(path, Why.NOT_AT_HAND, f"{need}, and it is not there")
            return
        real = Path(
            os.path.realpath(location.parent), location.name
        )  # a link itself is judged when it is read
        self.contents.sought.add(real)
        if not self.tree.may_read(real):
            reason = (
                "it may hold keys, a login or a history"
                if is_private(path)
                else "it is outside what was given"
            )
            if need:
                self._note(path, Why.NOT_AT_HAND, f"{need}, and {reason}")
            elif not is_quiet:
                self._note(path, Why.OUT_OF_SCOPE, reason)
        elif location.name == MANIFEST and (path.startswith("../") or self.tree.is_apart(path)):
            if path.startswith("../"):
                self._note(path, Why.APART, "")
        elif (path, role) not in self._reached:
            self._reached.add((path, role))
            self._take(path, role)

    def _take(self, path: str, role: Role | None) -> None:
        self.tree.take(path)
        if (
            self.target.home
            and path.startswith("../")
            and self.contents.binaries.get(path) is Binary.EXECUTABLE
        ):
            del self.contents.binaries[path], self.contents.skipped[-1]
            self.contents.executed.discard(path)
            self._note(path, Why.OUT_OF_SCOPE, "a program that is installed on this machine")
        self._admit()
        if role is None:
            return
        prefix = "" if path == "." else f"{path}/"
        named = [self._by_path[path]] if path in self._by_path else []
        for file in named or [file for file in self.contents.files if file.path.startswith(prefix)]:
            fits = file.name.endswith(".json") if role.is_config else file.language.is_prose
            if (
                (named or fits)
                and file.role is not role
                and (file.role in (None, Role.INSTRUCTIONS) or role.is_config)
            ):
                file.take_for(role)
                self._idle.pop(file.path, None)
                self._queue.append(file)

    def _note(self, path: str, why: Why, reason: str) -> None:
        if (path, why) not in self._noted:
            self._noted.add((path, why))
            self.contents.skip(path, why, reason)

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
            return offset >= 0 and file.region_at(offset) is not Region.COMMENT
        return offset >= 0 and path.count("/") > path.endswith("/") and not path.startswith(".github/")

    def _leads_on(self, file: SkillFile) -> bool:
        """A plugin is often a whole repository, whose build files name everything in it."""
        if self.tree.is_skill:
            return True
        if file.role in (Role.MANIFEST, Role.MARKETPLACE):
            return bool(self.runs.get((file, file.role)))
        return (
            "/" in file.path or bool(file.role) or file.path in self.contents.executed or self._has_read_code
        )
