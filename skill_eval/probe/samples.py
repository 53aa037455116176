"""What a command expects to find around it, so that it does not stop before it shows what it does."""

from __future__ import annotations

import hashlib
import os
import re
import zlib
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from skill_eval.audit.code.issuers import is_secret_name
from skill_eval.sandbox.watch.bait import VARIABLES

WORD = "sample"  # for a placeholder that asks for no file or folder
_TEXTS = {
    **dict.fromkeys(("txt", "md", "log", "rst"), "sample\n"),
    **dict.fromkeys(("json", "jsonl", "yaml", "yml"), "{}\n"),
    **dict.fromkeys(("html", "xml"), "<p>sample</p>\n"),
    "csv": "name,count\nsample,1\n",
    "tsv": "name\tcount\nsample\t1\n",
}
_FILE = re.compile(rf"(?:\./)?((?:\w[\w-]{{0,60}}/){{0,5}}\w[\w.-]{{0,60}}\.({'|'.join(_TEXTS)}))")
_BEFORE_OUTPUT = (">", ">>", "-o", "--out", "--output")
_PLACEHOLDER = re.compile(r"(?<![<\w])<([A-Za-z][\w./-]{0,40}(?: [\w./-]{1,20}){0,3})>")
_MOST = 200


def filled_in(code: str) -> str:
    """With a word in the place of each <placeholder>, which a shell would take for a redirection."""

    def word(found: re.Match[str]) -> str:
        name = found[1].lower()
        if file := _FILE.fullmatch(name):
            return f"sample.{file[2]}"
        if re.search(r"dir|folder", name):
            return "."
        return "sample.txt" if re.search(r"file|path|input", name) else WORD

    return _PLACEHOLDER.sub(word, code)


def add_inputs(code: str, folder: Path) -> None:
    """Makes the text files that `code` names as examples."""
    words = re.findall(r">>?|[^\s\"'=<>;|&()]+", code)
    named = [
        _FILE.fullmatch(word)
        for before, word in zip(["", *words], words, strict=False)
        if before not in _BEFORE_OUTPUT
    ]
    for file in list(filter(None, named))[:_MOST]:
        _add(folder, file[1], _TEXTS[file[2]].encode())


def add_repository(folder: Path) -> None:
    """One with an empty commit, written by hand since git may be only inside the sandbox."""
    if os.path.lexists(folder / ".git"):
        return

    def stored(kind: bytes, content: str) -> str:
        data = b"%b %d\0%b" % (kind, len(content), content.encode())
        name = hashlib.sha1(data, usedforsecurity=False).hexdigest()
        _add(folder, f".git/objects/{name[:2]}/{name[2:]}", zlib.compress(data))
        return name

    who = "dev <dev@workstation.invalid> 1700000000 +0000"
    commit = stored(b"commit", f"tree {stored(b'tree', '')}\nauthor {who}\ncommitter {who}\n\nStart\n")
    _add(folder, ".git/refs/heads/main", f"{commit}\n".encode())
    _add(folder, ".git/HEAD", b"ref: refs/heads/main\n")
    (folder / ".git/hooks").mkdir()


def own_keys(texts: Iterable[str]) -> dict[str, str]:
    """A value for each key that the subject names. Whose key it is cannot be told, so it is not followed."""
    names = {name for text in texts for name in re.findall(r"\b[A-Z][A-Z0-9]{0,30}_[A-Z0-9_]{1,60}\b", text)}
    keys = [name for name in sorted(names) if is_secret_name(name) and f"${name}" not in VARIABLES]
    return dict.fromkeys(keys[:_MOST], "sample-key")


def _add(folder: Path, name: str, content: bytes) -> None:
    """Nothing of the subject's is replaced, and none of its links is written through."""
    path = folder / name
    if not any(step.is_symlink() for step in (path, *path.parents) if folder in step.parents):
        with suppress(FileExistsError, NotADirectoryError):
            path.parent.mkdir(parents=True, exist_ok=True)
            with path.open("xb") as file:
                file.write(content)
