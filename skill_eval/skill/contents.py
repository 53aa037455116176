"""What was read of a subject: each file's bytes become text, an archive's members, or a reason."""

from __future__ import annotations

import codecs
import os
import posixpath
import re
from enum import Enum
from pathlib import Path
from typing import NamedTuple

from skill_eval.core import debug
from skill_eval.skill import limits
from skill_eval.skill.file import Origin, SkillFile
from skill_eval.skill.languages import MEDIA_EXTENSIONS, Binary, binary_kind, extension
from skill_eval.skill.manifest import MANIFEST, decode, encoding_of
from skill_eval.skill.target import Target

_ARCHIVES = (Binary.ZIP, Binary.TAR, Binary.COMPRESSED)


class Why(Enum):
    OUT_OF_SCOPE = "nothing in scope leads to it"
    NO_PART = "no part of the skill"
    APART = "it has a report of its own"
    BINARY = "binary"
    UNREADABLE = "unreadable"
    PAST_LIMIT = "past a limit"
    LINK_OUT = "a link that leaves the skill"
    LINK_WITHIN = "a link within the skill"
    NOT_AT_HAND = "it is run or loaded, and is not in what was given"
    LISTED_ELSEWHERE = "a plugin that is only listed here"


class Skipped(NamedTuple):
    path: str
    why: Why
    reason: str
    binary: Binary | None = None


class PastLimit(Exception):
    pass


class Contents:
    def __init__(self, target: Target) -> None:
        self.target = target
        self.files: list[SkillFile] = []
        self.by_path: dict[str, SkillFile] = {}
        self.embedded: list[SkillFile] = []  # texts within files: payloads, commands, a notebook's cells
        self.skipped: list[Skipped] = []  # a file that was read only in part is here too
        self.binaries: dict[str, Binary] = {}  # unpacked archives included
        self.bytecode: dict[str, bytes] = {}
        self.misencoded: dict[str, str] = {}  # what shows that a file is not in the encoding it was read in
        self.paths: set[str] = set()  # everything seen, read or not
        self.shared_links: dict[str, str] = {}  # that leave the subject, and were read where they lead
        self.executed: set[str] = set()  # the paths that some command runs
        self.sought: set[Path] = set()  # what it names beyond its own listing, there or not
        self.manifest_bytes = b""
        self._bytes_read = 0
        self._members_read = 0

    def check_count(self) -> None:
        if len(self.paths) + self._members_read > limits.SKILL_FILES:
            raise PastLimit(f"it has more than {limits.SKILL_FILES:,} files and folders")

    def skip(self, path: str, why: Why, reason: str = "") -> None:
        self.skipped.append(Skipped(path, why, reason or why.value))

    def read_file(self, path: str, location: Path) -> None:
        debug.log("reading %s", location)
        try:
            with location.open("rb") as file:
                size = os.fstat(file.fileno()).st_size
                data = file.read(size if size <= limits.FILE_BYTES else 8192)
        except OSError as error:
            self.skip(path, Why.UNREADABLE, str(error.strerror).lower())
        else:
            self.add(path, data, size, depth=0)

    def add(self, path: str, data: bytes, size: int, depth: int) -> None:
        self._bytes_read += len(data)
        if self._bytes_read > limits.SKILL_BYTES:
            raise PastLimit(f"it holds more than {limits.SKILL_BYTES // limits.MIB} MiB, unpacked")
        kind = binary_kind(path, data)
        if kind not in _ARCHIVES and data[-22:-18] == b"PK\5\6" and (start := data.find(b"PK\3\4")) > 0:
            # Python and unzip find an archive from its end, whatever stands before it.
            self._unpack(path, data, Binary.ZIP, depth)
            data = data[:start]
            kind = binary_kind(path, data)
        if kind:
            self.binaries[path] = kind
        if kind is Binary.BYTECODE:
            self.bytecode[path] = data
        if size > limits.FILE_BYTES and kind is not Binary.MEDIA:
            self.skip(path, Why.PAST_LIMIT, f"larger than {limits.FILE_BYTES // limits.MIB} MiB")
        elif kind in _ARCHIVES:
            self._unpack(path, data, kind, depth)
        elif kind:
            self.skipped.append(Skipped(path, Why.BINARY, kind.value, kind))
        elif data.startswith(b"version https://git-lfs") and data.count(b"\n") <= 3:
            kind = Binary.MEDIA if extension(path) in MEDIA_EXTENSIONS else Binary.UNKNOWN
            self.skipped.append(Skipped(path, Why.BINARY, "a Git LFS pointer without its content", kind))
        else:
            self._add_text(path, data)

    def _add_text(self, path: str, data: bytes) -> None:
        file = SkillFile(path, decode(data))
        if self.target.agent_folder:
            file.place = f"{self.target.agent_folder}/{path}"
        self.files.append(file)
        self.by_path[path] = file
        if file.name == ".claude.json" and self.target.subject == "settings":
            from skill_eval.skill.claude_state import servers_only

            file.text = servers_only(file.text, self.target.project)
            return
        if path == MANIFEST:
            self.manifest_bytes = data
        encoding = encoding_of(data)
        if problem := encoding_problem(data):
            self.misencoded[path] = problem
        if encoding != "utf-8-sig" and re.search(rb"[ -~]{8}", data):
            # A shell pays no heed to a byte-order mark, and runs the plain bytes behind it.
            plain = b"\n".join(re.findall(rb"[\t -~]{4,}", data.replace(b"\0", b""))).decode()
            self.embedded.append(SkillFile(path, plain, file.language, Origin(file, 0, "read byte by byte")))

    def _unpack(self, path: str, data: bytes, kind: Binary, depth: int) -> None:
        from skill_eval.skill import packed

        if depth >= limits.ARCHIVE_DEPTH + (kind is Binary.TAR):
            self.skip(path, Why.PAST_LIMIT, f"archives nest deeper than {limits.ARCHIVE_DEPTH}")
            return
        known = len(self.files) + len(self.skipped)
        try:
            for name, content in packed.members(path, data, kind):
                self._members_read += 1
                self.check_count()
                member = f"{path}!/{name}"
                if content is None or posixpath.normpath(name).startswith(("/", "../")):
                    self.skip(member, Why.LINK_OUT, "a link, or a path outside its archive")
                else:
                    self.add(member, content, len(content), depth + 1)
        except packed.DAMAGE as error:
            self.skip(path, Why.UNREADABLE, f"{kind.value} that cannot be opened ({error})")
        if len(self.files) + len(self.skipped) == known:
            self.skip(path, Why.NO_PART, "an archive with no files")


def encoding_problem(data: bytes) -> str:
    """Empty for text that is UTF-8, or what its byte-order mark says."""
    encoding = encoding_of(data)
    name = encoding.removesuffix("-sig").upper()
    try:
        text = codecs.decode(data, encoding)
    except UnicodeDecodeError as error:
        return f"the byte 0x{error.object[error.start]:02X} is not {name}"
    if text.count("\0") > max(3, len(text) // 5):
        return "it is full of NUL bytes, as UTF-16 without a byte-order mark is, so it is not UTF-8 text"
    return ""
