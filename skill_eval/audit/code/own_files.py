"""Finding the file of the skill that a path or an import names."""

from __future__ import annotations

import posixpath

from skill_eval.audit.code.parse.tree import HOLE
from skill_eval.skill.file import SkillFile
from skill_eval.skill.languages import Language

_MODULE_SUFFIXES = {
    Language.PYTHON: (".py", "/__init__.py"),
    Language.JAVASCRIPT: ("", ".js", ".ts", ".mjs", ".cjs", ".tsx", ".jsx", ".mts", "/index.js", "/index.ts"),
}


class OwnFiles:
    def __init__(self, files: list[SkillFile]) -> None:
        self._by_path = {file.path: file for file in files}
        self._by_ending: dict[str, list[SkillFile]] = {}
        for file in files:
            parts = file.path.split("/")
            for start in range(len(parts)):
                self._by_ending.setdefault("/".join(parts[start:]), []).append(file)

    def has_module(self, name: str) -> bool:
        return f"{name}.py" in self._by_ending or f"{name}/__init__.py" in self._by_ending

    def named(self, path: str, beside: SkillFile) -> list[SkillFile]:
        """Where the path is exact, that file. Otherwise each that shares the longest ending with it."""
        path = path[-400:].replace("\\", "/")
        if path.rpartition("/")[2] not in self._by_ending:
            return []
        if file := self._exactly(path, beside):
            return [file]
        parts = path.rpartition(HOLE)[2].split("/")
        endings = ("/".join(parts[start:]) for start in range(len(parts)))
        return next(filter(None, map(self._by_ending.get, endings)), [])

    def imported(self, name: str, beside: SkillFile, language: Language) -> list[SkillFile]:
        path = name.replace(".", "/") if language is Language.PYTHON else name
        candidates = [path + suffix for suffix in _MODULE_SUFFIXES.get(language, ("",))]
        if language is Language.JAVASCRIPT and path.endswith(".js"):  # as TypeScript names its own files
            candidates.append(path[:-2] + "ts")
        for candidate in candidates:
            if file := self._exactly(candidate, beside):
                return [file]
        if language is Language.PYTHON:
            return [file for candidate in candidates for file in self._by_ending.get(candidate, ())]
        is_package = not path.startswith((".", "/", "@/", "~", HOLE))
        return [] if is_package else [file for path in candidates for file in self.named(path, beside)]

    def _exactly(self, path: str, beside: SkillFile) -> SkillFile | None:
        near = posixpath.normpath(posixpath.join(posixpath.dirname(beside.path), path))
        return self._by_path.get(near) or self._by_path.get(posixpath.normpath(path))
