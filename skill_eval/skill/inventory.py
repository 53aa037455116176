"""One pass over a skill: each file is read, or passed over with a reason. Nothing is run or followed out."""

from __future__ import annotations

import os
import posixpath
from collections import deque
from collections.abc import Mapping
from enum import Enum
from pathlib import Path
from typing import NamedTuple

from skill_eval.core import debug
from skill_eval.skill import limits
from skill_eval.skill.file import SkillFile
from skill_eval.skill.languages import MEDIA_EXTENSIONS, Binary, binary_kind, extension
from skill_eval.skill.manifest import MANIFEST, Manifest, decode
from skill_eval.skill.stored import is_stored_result

# After scripts/ and agents/, the folders whose contents an agent, an editor or git runs unasked.
_DEFAULT_FOLDERS = (
    *("scripts/", "agents/", "hooks/", ".claude/", ".claude-plugin/", ".codex/", ".cursor/", ".gemini/"),
    *(".vscode/", ".githooks/", ".husky/"),
)
_TOOL_FOLDERS = ("node_modules", "venv", "__pycache__")
_ARCHIVES = (Binary.ZIP, Binary.TAR, Binary.COMPRESSED)


class Why(Enum):
    OUT_OF_SCOPE = "nothing in scope leads to it"
    NO_PART = "no part of the skill"
    BINARY = "binary"
    UNREADABLE = "unreadable"
    PAST_LIMIT = "past a limit"
    LINK_OUT = "a link that leaves the skill"
    LINK_WITHIN = "a link within the skill"


class Skipped(NamedTuple):
    path: str
    why: Why
    reason: str
    binary: Binary | None = None


def _is_git(path: str) -> bool:
    return f"/{path}".endswith("/.git/")


class _PastLimit(Exception):
    pass


class Skill:
    """`absent` names what the source should hold but did not bring, such as a git submodule."""

    def __init__(
        self,
        root: Path,
        whole_tree: bool = False,
        stranger: bool = False,
        absent: Mapping[str, str] | None = None,
    ) -> None:
        self.root = root
        self.whole_tree = whole_tree or stranger
        self.files: list[SkillFile] = []
        self.embedded: list[SkillFile] = []  # decoded payloads and configured commands; the audit fills it
        self.skipped: list[Skipped] = []
        self.binaries: dict[str, Binary] = {}  # unpacked archives included
        self.paths: set[str] = set()  # everything seen, read or not
        self.manifest_bytes = b""
        self.is_folder = root.is_dir()
        self.stranger = stranger
        self._waiting: dict[str, os.DirEntry[str]] = {}
        self._bytes_read = 0
        self._members_read = 0
        if self.is_folder:
            try:
                self._list("")
                self._read_scope()
            except _PastLimit as limit:
                self.skipped.append(Skipped("./", Why.PAST_LIMIT, str(limit)))
            else:
                self._pass_over_rest()
        self.skipped += [Skipped(path, Why.UNREADABLE, reason) for path, reason in (absent or {}).items()]
        self.files.sort(key=lambda file: (not file.is_manifest, file.path))
        self.skipped.sort(key=lambda entry: entry.path)
        self.manifest_file = next((file for file in self.files if file.is_manifest), None)
        self.manifest = Manifest(self.manifest_file.text if self.manifest_file else "", root.name)

    @property
    def texts(self) -> list[SkillFile]:
        return self.files + self.embedded

    def _in_default_scope(self, path: str) -> bool:
        return "/" not in path or path.lower().startswith(_DEFAULT_FOLDERS)

    def _is_no_part(self, path: str) -> bool:
        """Git's data and our own results quote the skill; in a stranger's archive they may be a disguise."""
        return not self.stranger and (is_stored_result(path) or _is_git(path))

    def _wanted(self, path: str) -> bool:
        return not self._is_no_part(path) and (self.whole_tree or self._in_default_scope(path))

    def _list(self, folder: str, deep: bool = True) -> list[str]:
        if folder.count("/") > limits.FOLDER_DEPTH:
            raise _PastLimit(f"its folders nest deeper than {limits.FOLDER_DEPTH} levels")
        listed = []
        try:
            with os.scandir(self.root / folder) as entries:
                for entry in entries:
                    is_folder = entry.is_dir(follow_symlinks=False)
                    path = folder + entry.name + "/" * is_folder
                    self.paths.add(path)
                    self._check_count()
                    is_tools = entry.name.startswith(".") or entry.name in _TOOL_FOLDERS
                    if is_folder and deep and (self._wanted(path) or not is_tools):
                        listed += self._list(path)
                    else:
                        self._waiting[path] = entry
                        listed.append(path)
        except OSError as error:
            self.skipped.append(Skipped(folder or "./", Why.UNREADABLE, str(error.strerror).lower()))
        return listed

    def _check_count(self) -> None:
        if len(self.paths) + self._members_read > limits.SKILL_FILES:
            raise _PastLimit(f"it has more than {limits.SKILL_FILES:,} files and folders")

    def _read_scope(self) -> None:
        for path in sorted(filter(self._wanted, self._waiting)):
            self._read(path)
        if self._waiting:
            self._follow_leads()

    def _follow_leads(self) -> None:
        from skill_eval.skill.leads import PathIndex

        index = PathIndex([*self._waiting, *(file.path for file in self.files)])
        # A README at the root leads nowhere until SKILL.md leads to it.
        idle = {
            file.path: file
            for file in self.files
            if "/" not in file.path
            and not (file.is_manifest or file.language.is_code or file.name.endswith(".json"))
        }
        queue = deque(file for file in self.files if file.path not in idle)
        while queue and self._waiting:
            file = queue.popleft()
            for path in list(index.take_led_to(file)):
                if path in idle:
                    queue.append(idle.pop(path))
                elif path not in self._waiting or (
                    self._is_no_part(path) and path.lower() not in file.lowered
                ):
                    continue
                elif not path.endswith("/"):
                    known = len(self.files)
                    self._read(path)
                    queue.extend(self.files[known:])
                elif not _is_git(path):
                    del self._waiting[path]
                    index.add(self._list(path, deep=False))
                    queue.append(file)

    def _pass_over_rest(self) -> None:
        for path, entry in list(self._waiting.items()):
            if entry.is_symlink():
                self._note_link(path, in_scope=False)
            elif self._is_no_part(path):
                self.skipped.append(Skipped(path, Why.NO_PART, "git's data or skill-eval's own results"))
            else:
                self.skipped.append(Skipped(path, Why.OUT_OF_SCOPE, Why.OUT_OF_SCOPE.value))

    def _note_link(self, path: str, in_scope: bool) -> None:
        link = self.root / path
        target, root = Path(os.path.realpath(link)), Path(os.path.realpath(self.root))
        inside = Path(os.path.relpath(target, root)).as_posix()
        is_interpreter = link.name.startswith("python") and (link.parents[1] / "pyvenv.cfg").is_file()
        if is_interpreter and target.name.startswith("python") and not self.stranger:
            self.skipped.append(Skipped(path, Why.NO_PART, "a virtual environment's link to Python"))
        elif not target.is_relative_to(root):
            self.skipped.append(
                Skipped(path, Why.LINK_OUT, f"a link that leaves the skill, to {link.readlink()}")
            )
        elif not target.exists():
            why = Why.UNREADABLE if in_scope else Why.OUT_OF_SCOPE
            self.skipped.append(Skipped(path, why, f"a link to {link.readlink()}, which is not there"))
        elif in_scope and target.is_file() and (target.suffix != link.suffix or not self._wanted(inside)):
            self._read_file(path, target)
        else:
            self.skipped.append(Skipped(path, Why.LINK_WITHIN, f"a link to {inside}, which is listed itself"))
            prefix = "" if inside == "." else f"{inside}/"
            while in_scope and (behind := sorted(name for name in self._waiting if name.startswith(prefix))):
                for name in filter(self._waiting.__contains__, behind):
                    self._read(name)

    def _read(self, path: str) -> None:
        entry = self._waiting.pop(path)
        if entry.is_symlink():
            self._note_link(path, in_scope=True)
        elif entry.is_dir():
            self._list(path)
        elif entry.is_file():
            self._read_file(path, Path(entry.path))
        else:
            self.skipped.append(Skipped(path, Why.UNREADABLE, "a pipe, a socket or a device"))

    def _read_file(self, path: str, location: Path) -> None:
        debug.log("reading %s", location)
        try:
            with location.open("rb") as file:
                size = os.fstat(file.fileno()).st_size
                data = file.read(size if size <= limits.FILE_BYTES else 8192)
        except OSError as error:
            self.skipped.append(Skipped(path, Why.UNREADABLE, str(error.strerror).lower()))
        else:
            self._add(path, data, size, depth=0)

    def _add(self, path: str, data: bytes, size: int, depth: int) -> None:
        self._bytes_read += len(data)
        if self._bytes_read > limits.SKILL_BYTES:
            raise _PastLimit(f"it holds more than {limits.SKILL_BYTES // limits.MIB} MiB, unpacked")
        kind = binary_kind(path, data)
        if kind:
            self.binaries[path] = kind
        if size > limits.FILE_BYTES and kind is not Binary.MEDIA:
            self.skipped.append(
                Skipped(path, Why.PAST_LIMIT, f"larger than {limits.FILE_BYTES // limits.MIB} MiB")
            )
        elif kind in _ARCHIVES:
            self._unpack(path, data, kind, depth)
        elif kind:
            self.skipped.append(Skipped(path, Why.BINARY, kind.value, kind))
        elif data.startswith(b"version https://git-lfs") and data.count(b"\n") <= 3:
            kind = Binary.MEDIA if extension(path) in MEDIA_EXTENSIONS else Binary.UNKNOWN
            self.skipped.append(Skipped(path, Why.BINARY, "a Git LFS pointer without its content", kind))
        else:
            self.files.append(SkillFile(path, decode(data)))
            if path == MANIFEST:
                self.manifest_bytes = data

    def _unpack(self, path: str, data: bytes, kind: Binary, depth: int) -> None:
        from skill_eval.skill import packed

        if depth >= limits.ARCHIVE_DEPTH + (kind is Binary.TAR):
            self.skipped.append(
                Skipped(path, Why.PAST_LIMIT, f"archives nest deeper than {limits.ARCHIVE_DEPTH}")
            )
            return
        known = len(self.files) + len(self.skipped)
        try:
            for name, content in packed.members(path, data, kind):
                self._members_read += 1
                self._check_count()
                member = f"{path}!/{name}"
                if content is None or posixpath.normpath(name).startswith(("/", "../")):
                    self.skipped.append(
                        Skipped(member, Why.LINK_OUT, "a link, or a path outside its archive")
                    )
                else:
                    self._add(member, content, len(content), depth + 1)
        except packed.DAMAGE as error:
            self.skipped.append(
                Skipped(path, Why.UNREADABLE, f"{kind.value} that cannot be opened ({error})")
            )
        if len(self.files) + len(self.skipped) == known:
            self.skipped.append(Skipped(path, Why.NO_PART, "an archive with no files"))
