"""Texts inside a skill's files that every rule should also read: configured commands and encoded payloads."""

from __future__ import annotations

import binascii
import re
from collections.abc import Iterator

from skill_eval.skill import limits
from skill_eval.skill.contents import PastLimit, Why
from skill_eval.skill.file import Origin, SkillFile
from skill_eval.skill.inventory import Skill
from skill_eval.skill.languages import Language, extension

_SHORTEST = 24
_COMPRESSED = (b"\x1f\x8b", b"\x78\x01", b"\x78\x5e", b"\x78\x9c", b"\x78\xda", b"BZh", b"\xfd7zXZ")
_PROGRAMS_AND_ARCHIVES = (b"\x7fELF", b"MZ\x90\0", b"\xcf\xfa\xed\xfe", b"PK\3\4")
_ALPHABET = b"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/"
_ENCODED_OR_NOT = bytes(120 if byte in _ALPHABET else 32 for byte in range(256))
_BASE64 = r"[A-Za-z0-9+/]+(?:(?<=[A-Za-z0-9+/]{60})[\"']?\n[ \t]{0,20}[\"']?[A-Za-z0-9+/]+)*"


def find_embedded(skill: Skill) -> list[SkillFile]:
    """What is left packed at a limit is noted among the skill's skipped files."""
    texts = [run.as_script() for run in skill.runs if run.kind != "plugin code"]
    for file in skill.configurations:
        from skill_eval.skill.runs import prompts_in

        texts += prompts_in(file)
    for file in skill.files:
        if extension(file.path) == "ipynb":
            from skill_eval.audit.notebooks import cells_of

            texts += cells_of(file, skill)
    texts += _unwrapped_servers(skill)
    decoder = _Decoder(skill)
    layer = [*skill.texts, *texts]
    for _ in range(limits.ARCHIVE_DEPTH):
        layer = [inner for file in layer for inner in decoder.decoded(file)]
        texts += layer
        layer, decoder.opened = layer + decoder.opened, []
    for file in layer:
        if any(decoder.decoded(file)) or decoder.opened:
            decoder.give_up(file, f"its encodings nest deeper than {limits.ARCHIVE_DEPTH}")
    return texts


def _unwrapped_servers(skill: Skill) -> Iterator[SkillFile]:
    """An agent supplies the key that a flat list of servers leaves out, and the rules look for that key."""
    first = {run.file: run.offset for run in reversed(skill.runs) if run.kind == "MCP server"}
    for file, offset in first.items():
        if not re.search(r"mcp[_-]?servers", file.lowered):
            origin = Origin(file, offset, "read as MCP servers")
            yield SkillFile(file.path, '"mcpServers": {...}', Language.DATA, origin)


class _Decoder:
    def __init__(self, skill: Skill) -> None:
        self._skill = skill
        self.opened: list[SkillFile] = []  # the members of encoded archives, still to be searched
        self._seen: set[tuple[str, str]] = set()
        self._given_up: set[str] = set()
        self._room = limits.FILE_BYTES  # for all that is inflated, so that many small bombs stay cheap

    def give_up(self, file: SkillFile, reason: str) -> None:
        if file.path not in self._given_up:
            self._given_up.add(file.path)
            self._skill.skip(file.path, Why.PAST_LIMIT, reason)

    def decoded(self, file: SkillFile) -> Iterator[SkillFile]:
        for offset, encoding, raw in _candidates(file):
            data = self._inflated(raw, file) if raw.startswith(_COMPRESSED) else raw
            if len(data) >= 64 and (data.startswith(_PROGRAMS_AND_ARCHIVES) or data[257:262] == b"ustar"):
                self._open(data, file, offset)
            elif (text := _as_text(data)) and (file.path, text) not in self._seen:
                self._seen.add((file.path, text))
                origin = Origin(file, offset, f"decoded from {encoding}")
                yield SkillFile(file.path, text, _guess_language(text), origin)

    def _open(self, data: bytes, file: SkillFile, offset: int) -> None:
        """An encoded archive or program is judged like a bundled one."""
        known = len(self._skill.files)
        try:
            self._skill.add(
                f"{file.path}!/encoded on line {file.line_number(offset)}", data, len(data), depth=1
            )
        except PastLimit as limit:
            self.give_up(file, str(limit))
        self.opened += self._skill.files[known:]

    def _inflated(self, data: bytes, file: SkillFile) -> bytes:
        import bz2
        import lzma
        import zlib

        makers = {ord("B"): bz2.BZ2Decompressor, 0xFD: lzma.LZMADecompressor}
        inflater = makers[data[0]]() if data[0] in makers else zlib.decompressobj(zlib.MAX_WBITS | 32)
        try:
            inflated: bytes = inflater.decompress(data, self._room + 1)
        except (zlib.error, lzma.LZMAError, OSError):
            return b""
        if len(inflated) > self._room:
            self.give_up(
                file, f"what is encoded in it unpacks to more than {limits.FILE_BYTES // limits.MIB} MiB"
            )
            inflated = b""
            self._room = 0
        self._room -= len(inflated)
        return inflated


def _as_text(data: bytes) -> str:
    """Empty for binary data. A few stray bytes do not stop a shell, so they hide nothing here."""
    # PowerShell's -EncodedCommand is UTF-16, so ASCII with a NUL after each letter.
    text = data.replace(b"\0", b"").decode("utf-8", "replace")
    if "\ufffd" not in text and "".join(text.split()).isprintable():
        return text if len(text) >= 12 else ""
    legible = re.sub(r"[^\t\n -~]", "", text)
    return legible if len(legible) >= max(_SHORTEST, 0.85 * len(data)) and " " in legible else ""


def _candidates(file: SkillFile) -> Iterator[tuple[int, str, bytes]]:
    shape = file.text.encode("ascii", "replace").translate(_ENCODED_OR_NOT)
    end = 0
    while (start := shape.find(b"x" * _SHORTEST, end)) >= 0 and (
        run := re.compile(_BASE64).match(file.text, start)
    ):
        end = run.end()
        letters = re.sub(r"[\"'\s]", "", run[0])
        if re.fullmatch(r"[0-9a-fA-F]+", letters) and len(letters) % 2 == 0:
            yield start, "hex", bytes.fromhex(letters)
        elif len(letters) % 4 != 1:
            yield start, "base64", binascii.a2b_base64(letters + "==")
    if "\\x" in file.text:
        for run in re.finditer(r"(?:\\x[0-9a-fA-F]{2}){12,}", file.text):
            yield run.start(), "hex", bytes.fromhex(run[0].replace("\\x", ""))


def _guess_language(text: str) -> Language | None:
    start = text[:2000]
    if text.startswith("#!/"):
        return None
    if re.search(r"^(?:import \w|from [\w.]+ import |def \w)|__import__\(", start, re.MULTILINE):
        return Language.PYTHON
    if re.search(r"\brequire\(|\bfetch\(|^const \w", start, re.MULTILINE):
        return Language.JAVASCRIPT
    if re.search(r"\b(?:iex|iwr|invoke-\w+|new-object)\b", start, re.IGNORECASE):
        return Language.POWERSHELL
    return Language.SHELL if re.match(r"\s*[a-z./(]\S* .*(?:[|$>/]| -\w)", start) else Language.TEXT
