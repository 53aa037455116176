"""Which of a skill's files a text leads an agent or an interpreter to."""

from __future__ import annotations

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from unicodedata import normalize
from urllib.parse import unquote

from skill_eval.core.patterns import Pattern, Phrase
from skill_eval.skill.file import SkillFile

_SEPARATORS = str.maketrans(dict.fromkeys("\"'`()[]<>,;|=:#?!@{}&", " ") | {"\\": "/"})
_IMPORTS = (
    Phrase(
        "from", r" {1,9}(?P<module>[\w.]{1,200}) {1,9}import[ (\n]{1,9}(?P<names>[\w, \n]{0,400})", "import"
    ),
    Phrase("import", r" {1,9}(?P<module>[\w.]{1,200}(?:(?: as \w{1,40})?, ?[\w.]{1,200}){0,20})(?P<names>)"),
    Pattern(r"-m {1,9}(?P<module>[\w.]{1,200})(?P<names>)", "-m "),
)
_PACKAGE = Phrase("require from import", r"[( ]{1,2}[\"'](?P<name>(?:@[\w.-]{1,80}/)?\w[\w.-]{0,80})")
# "tests" is an everyday word, so a bare name is a folder only where it is written as one.
_BARE_FOLDER = (
    r"[`\"'(]([\w.-]{1,80})[`\"')]|\b(?:cd|pushd|python3?|node|-c) ([\w.-]{1,80})"
    r"|(?<![\w.-])([\w.-]{1,80}) (?:sub)?(?:folder|director)"
)
_MOST_ODD_NAMES = 500
# Naming one of these means "leave it alone". A file or a package inside it is still followed.
_INSTALLED = (".venv/", "venv/", "node_modules/")


class PathIndex:
    """Finds files by any tail of their path, in any letter case: a mention is rarely a full path."""

    def __init__(self, paths: Iterable[str]) -> None:
        self._paths: dict[str, list[str]] = defaultdict(list)
        self._odd_names: dict[str, None] = {}  # that splitting a text into words would break up
        self.add(paths)

    def add(self, paths: Iterable[str]) -> None:
        for path in paths:
            parts = normalize("NFC", path.lower()).rstrip("/").split("/")
            for start in range(len(parts)):
                for end in range(start + 1, len(parts) + path.endswith("/")):
                    self._paths["/".join(parts[start:end]) + "/"].append(path)
                self._paths["/".join(parts[start:])].append(path)
            if path.endswith("/"):  # not listed yet, so a mention of anything inside must open it
                self._paths[f"within {parts[-1]}"].append(path)
            # Imports name a file without its extension, and globs name it by folder.
            stem = posixpath.splitext("/".join(parts))[0]
            self._paths[f"module {stem.removesuffix('/__init__').removesuffix('/index')}"].append(path)
            if path.endswith(".py"):  # a script may put any folder on its import path
                self._paths[f"import {parts[-1].removesuffix('.py')}"].append(path)
            for name in [f"{part}/" for part in parts[:-1]] + parts[-1:]:
                if not name.isascii() or name.translate(_SEPARATORS).split() != [name]:
                    self._odd_names[name] = None

    def take_led_to(self, file: SkillFile) -> Iterator[str]:
        """Each mention is served once, so the whole search is linear."""
        for mention in self._mentions(file):
            if mention not in _INSTALLED:
                yield from self._paths.pop(mention, ())

    def _mentions(self, file: SkillFile) -> Iterator[str]:
        text = normalize("NFC", unquote(file.lowered)).replace("\\_", "_")
        folder = posixpath.dirname(file.path.lower())
        while len(self._odd_names) > _MOST_ODD_NAMES:  # too many to search for, so those are all read
            yield self._odd_names.popitem()[0]
        yield from (name for name in self._odd_names if name in text)
        # Any other character ends a path: many scripts put no space around one.
        for token in set(text.encode("ascii", "replace").decode().translate(_SEPARATORS).split()):
            if "/" in token or "." in token:
                yield from self._path_mentions(token[-300:].strip("*_").rstrip("."), folder)
        yield from (f"{''.join(names)}/" for names in re.findall(_BARE_FOLDER, text))
        for match in file.find(_PACKAGE):
            scope = match["name"].partition("/")[0]
            yield from ("within node_modules", f"within {scope}", f"node_modules/{match['name']}/")
        for match in file.find(*_IMPORTS):
            for module in re.findall(r"[\w.]+", match["module"]):
                yield from self._module_mentions(module.strip(".").split("."), match["names"], folder)

    def _module_mentions(self, parts: list[str], names: str, folder: str) -> Iterator[str]:
        yield f"import {parts[-1]}"
        modules = [parts[:end] for end in range(1, len(parts) + 1)]
        for module in modules + [[*parts, name] for name in ["__main__", *re.findall(r"\w+", names)]]:
            for base in {"", folder, posixpath.dirname(folder)}:
                yield f"module {posixpath.join(base, *module)}"

    def _path_mentions(self, token: str, folder: str) -> Iterator[str]:
        if token.startswith("//"):
            return
        if "*" in token or "$" in token.rpartition("/")[2] or token.endswith("-"):
            token = re.sub(r"[^/]*\*.*|[^/]*(?:\$[^/]*|-)$", "", token)
        module = posixpath.normpath(posixpath.join(folder, token))
        yield f"module {module}"
        if token.startswith(".") and token.endswith((".js", ".mjs", ".cjs")):  # TypeScript imports itself so
            yield f"module {posixpath.splitext(module)[0]}"
        parts = token.split("/")
        yield from (f"within {part}" for part in parts[:-1])
        for start in range(len(parts)):
            tail = "/".join(parts[start:])
            yield tail
            # "lib/tools" and "./lib" may name a folder; the "tools" of "and/tools" does not.
            if "/" in tail or (start and parts[start - 1] in (".", "..", "")):
                yield tail + "/"
