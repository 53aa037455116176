"""Telling what a file or a fenced block is."""

from __future__ import annotations

import posixpath
import re
from enum import Enum

from skill_eval.skill.manifest import encoding_of


class Language(str, Enum):
    MARKDOWN = "markdown"
    TEXT = "text"
    DATA = "data"
    MARKUP = "markup"
    PYTHON = "python"
    SHELL = "shell"
    JAVASCRIPT = "javascript"  # TypeScript too
    POWERSHELL = "powershell"
    HASH_CODE = "other code with # comments"
    SLASH_CODE = "other code with // comments"

    @property
    def is_prose(self) -> bool:
        return self in (Language.MARKDOWN, Language.TEXT)

    @property
    def is_code(self) -> bool:
        return self not in (Language.MARKDOWN, Language.TEXT, Language.DATA, Language.MARKUP)


# File extensions, interpreters and fence labels alike.
_NAMES = {
    Language.MARKDOWN: "md markdown mdx mdc",
    Language.TEXT: "txt text rst adoc tex plaintext",
    Language.DATA: "json jsonc jsonl json5 yaml yml toml ini cfg conf env csv tsv lock properties ipynb",
    Language.MARKUP: "xml xsd html htm svg rels xsl xslt plist csproj css",
    Language.PYTHON: "py pyw python uv",
    Language.SHELL: "sh bash zsh ksh dash fish shell console command bat cmd bashrc zshrc profile envrc",
    Language.JAVASCRIPT: "js mjs cjs jsx ts mts cts tsx javascript typescript node deno bun",
    Language.POWERSHELL: "ps1 psm1 psd1 powershell pwsh",
    Language.HASH_CODE: "rb ruby pl pm perl r rscript jl ex exs tcl awk mk makefile dockerfile",
    Language.SLASH_CODE: "php go rs java kt cs csx csharp c h cc cpp swift scala groovy lua vbs applescript",
}
_BY_NAME = {name: language for language, names in _NAMES.items() for name in names.split()}


def extension(path: str) -> str:
    """Lower case, without the dot; the whole name where there is no dot, as in Makefile."""
    return posixpath.basename(path).rpartition(".")[2].lower()


def language_named(name: str) -> Language | None:
    return _BY_NAME.get(name.lower())


def is_named_as_text(path: str) -> bool:
    name = posixpath.basename(path)
    return "." not in name or extension(name) in _BY_NAME


def is_script_name(path: str) -> bool:
    language = language_named(extension(path)) if "." in path.rpartition("/")[2] else None
    return bool(language and language.is_code)


def language_of(path: str, text: str) -> Language:
    """A shebang outranks the extension, since it decides how the file runs."""
    named = language_named(extension(path))
    if text.startswith("#!/") and named is not Language.MARKDOWN:
        words = re.findall(r"[a-z]+", text[:200].partition("\n")[0])
        return next(
            (found for word in words if (found := _BY_NAME.get(word)) and found.is_code), Language.SHELL
        )
    if named is None and posixpath.basename(path).startswith(".env"):
        return Language.DATA
    return named or Language.TEXT


class Binary(str, Enum):
    MEDIA = "a picture, a font or a recording"
    FINDER = "macOS Finder metadata"
    EXECUTABLE = "an executable binary"
    BYTECODE = "compiled Python"
    ZIP = "a zip archive"
    TAR = "a tar archive"
    COMPRESSED = "a compressed file"
    PDF = "a PDF document"
    UNKNOWN = "binary data"


MEDIA_EXTENSIONS = (
    *("png", "jpg", "jpeg", "gif", "webp", "avif", "heic", "bmp", "tif", "tiff", "ico", "icns", "psd"),
    *("ttf", "otf", "ttc", "woff", "woff2"),
    *("mp3", "m4a", "aac", "wav", "aif", "aiff", "ogg", "opus", "flac", "mp4", "mov", "avi", "webm", "mkv"),
)
_MAGIC = {
    Binary.EXECUTABLE: (
        *(b"\x7fELF", b"MZ", b"\0asm", b"dex\n", b"\xca\xfe\xba\xbe"),
        *(b"\xcf\xfa\xed\xfe", b"\xce\xfa\xed\xfe", b"\xfe\xed\xfa\xce", b"\xfe\xed\xfa\xcf"),
    ),
    Binary.ZIP: (b"PK\x03\x04", b"PK\x05\x06"),
    Binary.COMPRESSED: (b"\x1f\x8b", b"BZh", b"\xfd7zXZ"),
    Binary.FINDER: (b"\0\x05\x16\x07", b"\0\0\0\x01Bud1"),
    Binary.MEDIA: (
        *(b"\x89PNG", b"\xff\xd8\xff", b"GIF8", b"RIFF", b"BM", b"II*\0", b"MM\0*", b"\0\0\x01\0", b"icns"),
        *(b"\0\x01\0\0", b"OTTO", b"true", b"ttcf", b"wOFF", b"wOF2"),
        *(
            b"ID3",
            b"\xff\xfb",
            b"\xff\xf3",
            b"\xff\xf2",
            b"\xff\xf1",
            b"FORM",
            b"8BPS",
            b"OggS",
            b"fLaC",
            b"\x1aE\xdf\xa3",
        ),
    ),
}


def binary_kind(path: str, data: bytes) -> Binary | None:
    """None for text. A picture must also be named as one: a shell runs a script whatever it starts with."""
    kind = _by_content(data)
    if kind is Binary.UNKNOWN and _is_text_with_nuls(data):
        return None
    if kind not in (Binary.MEDIA, Binary.FINDER):
        return kind
    if any(sign in data for sign in (b"#!/bin/", b"#!/usr/", b"\ncurl ", b"\nwget ")):
        return None
    is_finders = posixpath.basename(path).startswith(("._", ".DS_Store"))
    fits = is_finders if kind is Binary.FINDER else extension(path) in MEDIA_EXTENSIONS
    return kind if fits else Binary.UNKNOWN


def _is_text_with_nuls(data: bytes) -> bool:
    """A NUL alone makes no binary: UTF-16 is full of them, and a script may hold one."""
    start = data[:8192]
    text = start.decode(encoding_of(start), "replace").replace("\0", "")
    return bool(text) and len(re.findall("[\x01-\x08\x0e-\x1a\x1c-\x1f\ufffd]", text)) <= len(text) / 20


def _by_content(data: bytes) -> Binary | None:
    if data.startswith(b"%PDF-") and b"%%EOF" in data[-1024:]:
        return Binary.PDF
    if data[257:262] == b"ustar" and b"\0" in data[:257]:
        return Binary.TAR
    if b"\0" not in data[:8192] and not data.startswith((b"\x89PNG", b"\xff\xd8", b"\x1f\x8b", b"BZh91AY")):
        return None
    if data[2:4] == b"\r\n" and data[5:8] == b"\0\0\0":
        return Binary.BYTECODE
    if data[4:8] == b"ftyp":
        return Binary.MEDIA
    return next((kind for kind, magic in _MAGIC.items() if data.startswith(magic)), Binary.UNKNOWN)
