"""The files that the code has written. Two paths are one file if they could name the same place."""

from __future__ import annotations

import posixpath
from collections.abc import Iterator
from functools import lru_cache

from skill_eval.audit.code.parse.tree import HOLE
from skill_eval.audit.code.values import NOTHING, Value, derived, either

_ANYWHERE = "*"  # stands for the part of a path that is not known
_NO_NAMES = ("", HOLE, ".", "..", "~", "-", "null", "tmp", "bin")
_MOST_NAMESAKES = 32
_Table = dict[str, dict[str, Value]]  # by a file's name, then by its folder


class Disk:
    def __init__(self) -> None:
        self.folder = ""  # where the code has changed to
        self.has_marks = False
        self._files: _Table = {}
        self._folders: _Table = {}  # the marks of all that was written into each

    def change_folder(self, path: str) -> None:
        self.folder = self.spellings(HOLE if path == "-" else path)[-1][-300:]

    def spellings(self, path: str) -> list[str]:
        """A change of folder may have been undone since, so a relative path has two readings."""
        path = path[-400:].replace("\\", "/")
        if self.folder and not path.startswith(("/", "~", HOLE)):
            return [path, f"{self.folder}/{path}"]
        return [path]

    def put(self, path: Value, content: Value) -> bool:
        """Whether that added a mark."""
        gained = False
        for folder, name in self._places(path):
            gained = _add(self._files, folder, name, content) or gained
        if content.marks:
            self.has_marks = True
            for folder, name in self._places(path, up=True):
                _add(self._folders, folder, name, derived([content]))
        return gained

    def get(self, path: Value) -> Value:
        return either(list(_find(self._files, self._places(path)))) if self._files else NOTHING

    def contents(self) -> list[Value]:
        """Of the files written last."""
        return [content for namesakes in list(self._files.values())[-200:] for content in namesakes.values()]

    def around(self, path: Value) -> Value:
        """The marks of what is in this folder, or of the folder around this file if it was filled whole."""
        if not self.has_marks:
            return NOTHING
        inside = _find(self._folders, self._places(path))
        return derived([*inside, *_find(self._files, self._places(path, up=True))])

    def _places(self, path: Value, up: bool = False) -> Iterator[tuple[str, str]]:
        for text in path.texts:
            for spelling in self.spellings(text[-400:].strip()):
                whole = spelling.rstrip("/*") if not up else spelling.rpartition("/")[0]
                if place := _place(whole):
                    yield place


@lru_cache(maxsize=4096)
def _place(path: str) -> tuple[str, str] | None:
    folder, name = posixpath.split(posixpath.normpath(path))
    if name in _NO_NAMES:
        return None
    if HOLE in folder:
        folder = _ANYWHERE + "".join(folder.rpartition(HOLE)[2].partition("/")[1:])
    return (_ANYWHERE if name.startswith(HOLE) and not folder else folder), name


def _add(table: _Table, folder: str, name: str, content: Value) -> bool:
    namesakes = table.setdefault(name, {})
    if folder not in namesakes and len(namesakes) >= _MOST_NAMESAKES:
        folder = _ANYWHERE
    old = namesakes.get(folder, NOTHING)
    namesakes[folder] = content.plus(old)
    return len(namesakes[folder].marks) > len(old.marks)


def _find(table: _Table, places: Iterator[tuple[str, str]]) -> Iterator[Value]:
    for folder, name in places:
        for other, content in table.get(name, {}).items():
            if folder == other or _could_be(folder, other) or _could_be(other, folder):
                yield content


def _could_be(vague: str, other: str) -> bool:
    return vague.startswith(_ANYWHERE) and f"/{other}".endswith(vague[1:])
