"""A subject's folder: listing it, reading what is in scope, and what is done with a link."""

from __future__ import annotations

import os
import posixpath
import re
from pathlib import Path

from skill_eval.skill import limits
from skill_eval.skill.contents import Contents, PastLimit, Why
from skill_eval.skill.languages import language_of
from skill_eval.skill.layouts import (
    MANIFEST_FOLDER,
    PLUGIN_FOLDERS,
    PROJECT_FILES,
    TOOL_FOLDERS,
    Role,
    holds_prompts,
    is_private,
    is_sample,
    role_of,
)
from skill_eval.skill.manifest import MANIFEST
from skill_eval.skill.markers import names_in
from skill_eval.skill.stored import is_stored_result
from skill_eval.skill.target import Target

# After scripts/ and agents/, the folders whose contents an agent, an editor or git runs unasked.
_SKILL_FOLDERS = (
    *("scripts/", "agents/", "hooks/", "commands/", "monitors/", ".claude/", ".claude-plugin/", ".codex/"),
    *(".cursor/", ".gemini/", ".opencode/", ".vscode/", ".githooks/", ".husky/"),
    *(".agents/", ".github/hooks/"),
)
_ON_THE_WAY = (".github/", ".agents/")  # to a folder that is in scope
_SAMPLE_SKILL = "a skill among the project's tests or examples; add --include-all to audit it"


def is_git(path: str) -> bool:
    return f"/{path}".endswith("/.git/")


def _is_component(path: str) -> bool:
    namespaced = rf"{MANIFEST_FOLDER}/|(?:com|io|org|dev|ai)\.[\w.-]+/"
    return path.startswith(PLUGIN_FOLDERS) or re.match(namespaced, path) is not None


class Tree:
    """Paths are from the subject's root, and a folder's ends in a slash."""

    def __init__(self, contents: Contents, target: Target, whole: bool, is_skill: bool) -> None:
        self.contents = contents
        self.target = target
        self.root = target.folder
        self.real_root = Path(os.path.realpath(self.root))
        self.given = Path(os.path.realpath(target.given or self.root))
        self.whole = whole
        # A SKILL.md in commands/ makes that folder a skill, and its files are commands all the same.
        self.apart = {folder for folder in target.apart if not _is_component(f"{folder.lower()}/")}
        self.waiting: dict[str, os.DirEntry[str]] = {}  # listed, and not yet read
        self.is_skill = is_skill
        self._is_project = any(os.path.lexists(self.root / name) for name in PROJECT_FILES)
        self.has_read_code = False
        self._children: dict[str, list[str]] = {}
        self._entered: set[Path] = set()

    def is_no_part(self, path: str) -> bool:
        """Git's data and our own results quote the skill; in a stranger's archive they may be a disguise."""
        return not self.target.stranger and (is_stored_result(path) or is_git(path))

    def wants(self, path: str) -> bool:
        return not self.is_no_part(path) and (self.whole or self._in_default_scope(path.lower()))

    def _in_default_scope(self, path: str) -> bool:
        if self.target.subject == "settings":
            return False
        if path in _ON_THE_WAY:
            return True
        if path.endswith("/skill.md"):  # one that has no report of its own
            return not (self._is_project and is_sample(path))
        if self.is_skill and ("/" not in path or path.startswith(_SKILL_FOLDERS)):
            return True
        if self.target.subject != "plugin":
            return False
        if "/" not in path:  # a README is for people, and CLAUDE.md for those who work on the plugin
            return path == "gemini.md" or not path.endswith(
                (".md", ".rst", ".lock", "-lock.json", "-lock.yaml")
            )
        if any(part in TOOL_FOLDERS[:-1] for part in path.split("/")[:-1]):
            return _is_component(path) and holds_prompts(path)
        return _is_component(path) and (not is_sample(path) or role_of(path) is not None)

    def list_folder(self, folder: str, deep: bool = True) -> list[str]:
        if folder.count("/") > limits.FOLDER_DEPTH:
            raise PastLimit(f"its folders nest deeper than {limits.FOLDER_DEPTH} levels")
        listed = []
        try:
            with os.scandir(self.root / folder) as entries:
                for entry in entries:
                    is_folder = entry.is_dir(follow_symlinks=False)
                    path = folder + entry.name + "/" * is_folder
                    self._children.setdefault(folder, []).append(path)
                    if path in self.contents.paths:
                        continue
                    self.contents.paths.add(path)
                    self.contents.check_count()
                    # A plugin may sit at the top of a large project, whose size must not fail it.
                    is_bulk = not self.is_skill and len(self.contents.paths) > limits.SKILL_FILES // 4
                    is_tools = entry.name.startswith(".") or entry.name in TOOL_FOLDERS or is_bulk
                    if not self.is_skill and folder + entry.name in self.apart:
                        self.contents.skip(f"{folder}{entry.name}/", Why.APART)
                    elif is_folder and deep and (self.wants(path) or not is_tools):
                        listed += self.list_folder(path)
                    else:
                        self.waiting[path] = entry
                        listed.append(path)
        except OSError as error:
            self.contents.skip(folder or "./", Why.UNREADABLE, str(error.strerror).lower())
        return listed

    def below(self, folder: str) -> list[str]:
        """All that has been listed within a folder."""
        found = list(self._children.get(folder, ()))
        for path in found:
            found += self._children.get(path if path.endswith("/") else f"{path}/", ())
        return found

    def read_scope(self) -> None:
        self.list_folder("")
        for path in sorted(self.waiting):
            is_wanted = path in self.waiting and (self.wants(path) or self._is_linked_skill(path))
            if is_wanted and not self.is_apart(path):
                self.read(path)

    def _is_linked_skill(self, path: str) -> bool:
        """It may lead to where no search for skills goes, such as into node_modules."""
        is_placed = posixpath.basename(posixpath.dirname(path)) == "skills" and path not in self.apart
        return is_placed and self.waiting[path].is_symlink() and os.path.lexists(self.root / path / MANIFEST)

    def is_apart(self, path: str) -> bool:
        parts = path.split("/")
        return bool(self.apart) and any("/".join(parts[:end]) in self.apart for end in range(1, len(parts)))

    def is_anothers(self, path: str) -> bool:
        """Outside the subject's folder, or in a skill within it."""
        return path.startswith("../") or self.is_apart(path)

    def read_code(self) -> None:
        if self.has_read_code:
            return
        self.has_read_code = True
        for path in sorted(self.waiting):
            is_unlisted = (
                path.endswith("/")
                and not re.search(r"(?:^|/)\.", path)
                and Path(path).name not in TOOL_FOLDERS
            )
            if is_unlisted and not is_sample(path):
                self.read(path)
        for path in sorted(self.waiting):
            if path in self.waiting and language_of(path, "").is_code and not is_sample(path):
                self.read(path)

    def read_stand_ins(self) -> None:
        """Python imports a cache or a compiled module in the place of the source that was read."""
        stems: dict[str, set[str]] = {}
        for file in self.contents.files:
            if file.path.endswith(".py") and "!/" not in file.path:
                stems.setdefault(file.path.removesuffix(file.name), set()).add(file.name.removesuffix(".py"))
        for parent, names in stems.items():
            for folder in (parent, f"{parent}__pycache__/"):
                for name in names_in(self.root / folder).values():
                    if name.endswith((".pyc", ".so", ".pyd")) and name.partition(".")[0] in names:
                        self.take(folder + name)

    def read(self, path: str) -> None:
        entry = self.waiting.pop(path)
        if entry.is_symlink():
            self._read_link(path, in_scope=True)
        elif entry.is_dir():
            self.list_folder(path)
        else:
            self._read_file(path, Path(entry.path))

    def _read_file(self, path: str, location: Path) -> None:
        if location.is_file():
            self.contents.read_file(path, location)
        else:
            self.contents.skip(path, Why.UNREADABLE, "a pipe, a socket or a device")

    def take(self, path: str) -> None:
        """Read a file or a whole folder that exists, whether or not it was listed."""
        location = self.root / path
        if path in self.waiting:
            self.read(path)
        elif location.is_dir() and not location.is_symlink():
            self._read_folder("" if path == "." else f"{path}/")
        elif path not in self.contents.paths:
            self.contents.paths.add(path)
            self.contents.check_count()
            if location.is_symlink():
                self._read_link(path, in_scope=True)
            else:
                self._read_file(path, location)

    def _read_folder(self, folder: str) -> None:
        if folder.rstrip("/") in self.apart:
            return
        if folder in self.waiting or (folder and folder not in self.contents.paths):
            self.waiting.pop(folder, None)
            self.contents.paths.add(folder)
            self.list_folder(folder)

        def is_wanted(path: str) -> bool:
            is_tools = path.rstrip("/").rpartition("/")[2] in (*TOOL_FOLDERS[:-1], ".git")
            if is_tools and holds_prompts(f"{self.target.agent_folder}/{path}".lstrip("/")):
                is_tools = False
            return not (is_tools or self.is_no_part(path) or self.is_apart(path))

        while behind := sorted(
            {path for path in self.below(folder) if path in self.waiting and is_wanted(path)}
        ):
            for path in filter(self.waiting.__contains__, behind):
                if (
                    self.target.subject == "settings"
                    and is_private("/".join(path.split("/")[-2:]))
                    and not role_of(path)
                ):
                    del self.waiting[path]
                    self.contents.skip(path, Why.NO_PART, "it may hold keys, a login or a history")
                else:
                    self.read(path)

    def may_read(self, real: Path) -> bool:
        """Beyond the subject's own folder: what the user gave, less anything private."""
        if real.is_relative_to(self.real_root) and self.target.subject != "settings":
            return True
        return real.is_relative_to(self.given) and not is_private(real.relative_to(self.given).as_posix())

    def pass_over_rest(self) -> None:
        for path, entry in list(self.waiting.items()):
            if self.is_apart(path):
                continue
            if entry.is_symlink():
                self._read_link(path, in_scope=False)
            elif self.is_no_part(path):
                self.contents.skip(path, Why.NO_PART, "git's data or skill-eval's own results")
            else:
                self.contents.skip(
                    path, Why.OUT_OF_SCOPE, _SAMPLE_SKILL if path.endswith(f"/{MANIFEST}") else ""
                )
        for folder in self.apart if self.is_skill else ():
            self.contents.skip(f"{folder}/", Why.APART)

    def _read_link(self, path: str, in_scope: bool) -> None:
        link, skip = self.root / path, self.contents.skip
        real = Path(os.path.realpath(link))
        inside = Path(os.path.relpath(real, self.real_root)).as_posix()
        leaves = not real.is_relative_to(self.real_root)
        is_interpreter = link.name.startswith("python") and (link.parents[1] / "pyvenv.cfg").is_file()
        self.contents.sought.add(real)
        if is_interpreter and real.name.startswith("python") and not self.target.stranger:
            skip(path, Why.NO_PART, "a virtual environment's link to Python")
        elif not self.may_read(real) or (leaves and self.real_root.is_relative_to(real)):
            skip(path, Why.LINK_OUT, f"a link that leaves the {self.target.subject}, to {link.readlink()}")
        elif not os.path.exists(real):  # noqa: PTH110  # never raises
            why = Why.UNREADABLE if in_scope else Why.OUT_OF_SCOPE
            skip(path, why, f"a link to {link.readlink()}, which is not there")
        elif not in_scope and leaves:
            skip(path, Why.OUT_OF_SCOPE)
        elif in_scope and self._is_read_through(path, inside, real):
            if leaves:
                self.contents.shared_links[path] = inside
            if real.is_dir():
                self._entered.add(real)
                self._read_folder(f"{path}/")
            else:
                self._read_file(path, real)
        else:
            skip(path, Why.LINK_WITHIN, f"a link to {inside}, which is listed itself")
            if in_scope and not leaves and real not in self._entered:
                self._entered.add(real)
                self.take(inside)

    def _is_read_through(self, path: str, inside: str, real: Path) -> bool:
        """Under the link's own name, where that decides what the file is taken for."""
        if real.is_dir():
            has_roles = any(
                role_of(f"{path}/{name}") for name in ("a.md", "hooks.json", "plugin.json", "a.js")
            )
            return real not in self._entered and (inside.startswith("..") or has_roles)
        if inside.startswith("../") or real.suffix != Path(path).suffix:
            return True
        is_read = self.wants(inside) or inside in self.target.parts
        is_loaded = role_of(path) not in (None, Role.INSTRUCTIONS)
        return not is_read or is_loaded
