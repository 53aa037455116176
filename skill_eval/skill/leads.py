"""Which of a skill's files a text leads an agent or an interpreter to."""

from __future__ import annotations

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from urllib.parse import unquote

from skill_eval.patterns import Pattern, Phrase
from skill_eval.skill.file import SkillFile

_SEPARATORS = str.maketrans(dict.fromkeys("\"'`()[]<>,;|=:#?!@{}&", " ") | {"\\": "/"})
_IMPORTS = (
    Phrase(
        "from", r" {1,9}(?P<module>[\w.]{1,200}) {1,9}import[ (\n]{1,9}(?P<names>[\w, \n]{0,400})", "import"
    ),
    Phrase("import", r" {1,9}(?P<module>[\w.]{1,200})(?P<names>)"),
    Pattern(r"-m {1,9}(?P<module>[\w.]{1,200})(?P<names>)", "-m "),
)


class PathIndex:
    """Finds files by any tail of their path, in any letter case: a mention is rarely a full path."""

    def __init__(self, paths: Iterable[str]) -> None:
        self._paths: dict[str, list[str]] = defaultdict(list)
        self._spaced: list[str] = []
        self.add(paths)

    def add(self, paths: Iterable[str]) -> None:
        for path in paths:
            parts = path.lower().rstrip("/").split("/")
            for start in range(len(parts)):
                for end in range(start + 1, len(parts) + path.endswith("/")):
                    self._paths["/".join(parts[start:end]) + "/"].append(path)
                self._paths["/".join(parts[start:])].append(path)
            if path.endswith("/"):  # not listed yet, so a mention of anything inside must open it
                self._paths[f"within {parts[-1]}"].append(path)
            # Imports name a file without its extension, and globs name it by folder.
            stem = posixpath.splitext("/".join(parts))[0]
            self._paths[f"module {stem.removesuffix('/__init__').removesuffix('/index')}"].append(path)
            if parts[-1].translate(_SEPARATORS).split() != [parts[-1]]:
                self._spaced.append(parts[-1])

    def take_led_to(self, file: SkillFile) -> Iterator[str]:
        """Each mention is served once, so the whole search is linear."""
        for mention in self._mentions(file):
            yield from self._paths.pop(mention, ())

    def _mentions(self, file: SkillFile) -> Iterator[str]:
        text, folder = unquote(file.lowered), posixpath.dirname(file.path.lower())
        yield from (name for name in self._spaced[:500] if name in text)
        for token in set(text.translate(_SEPARATORS).split()):
            if "/" in token or "." in token:
                yield from self._path_mentions(token[-300:].strip("*_").rstrip("."), folder)
        for match in file.find(*_IMPORTS):
            module = match["module"].strip(".").replace(".", "/")
            for name in ["", "__main__", *re.findall(r"\w+", match["names"])]:
                for base in {"", folder, posixpath.dirname(folder)}:
                    yield f"module {posixpath.join(base, module, name).rstrip('/')}"

    def _path_mentions(self, token: str, folder: str) -> Iterator[str]:
        if token.startswith("//"):
            return
        if "*" in token or "$" in token.rpartition("/")[2]:
            token = re.sub(r"[^/]*\*.*|[^/]*\$[^/]*$", "", token)
        yield f"module {posixpath.normpath(posixpath.join(folder, token))}"
        parts = token.split("/")
        yield from (f"within {part}" for part in parts[:-1])
        for start in range(len(parts)):
            tail = "/".join(parts[start:])
            yield tail
            # "lib/tools" and "./lib" may name a folder; the "tools" of "and/tools" does not.
            if "/" in tail or (start and parts[start - 1] in (".", "..", "")):
                yield tail + "/"
