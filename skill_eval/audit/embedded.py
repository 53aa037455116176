"""Texts inside a skill's files that every rule should also read: configured commands and encoded payloads."""

from __future__ import annotations

import binascii
import re
from collections.abc import Iterator

from skill_eval.audit.autorun import find_autoruns
from skill_eval.skill import limits
from skill_eval.skill.file import Origin, SkillFile
from skill_eval.skill.inventory import Skill
from skill_eval.skill.languages import Language

_SHORTEST = 24
_ALPHABET = b"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/"
_ENCODED_OR_NOT = bytes(120 if byte in _ALPHABET else 32 for byte in range(256))
_BASE64 = r"[A-Za-z0-9+/]+(?:(?<=[A-Za-z0-9+/]{60})[\"']?\n[ \t]{0,20}[\"']?[A-Za-z0-9+/]+)*"


def find_embedded(skill: Skill) -> list[SkillFile]:
    commands = [run.as_script() for run in find_autoruns(skill)]
    decoded: list[SkillFile] = []
    layer = skill.files
    for _ in range(limits.ARCHIVE_DEPTH):
        layer = [inner for file in layer for inner in _decoded(file)]
        decoded += layer
    return commands + decoded


def _decoded(file: SkillFile) -> Iterator[SkillFile]:
    seen = set()
    for offset, encoding, raw in _candidates(file):
        data = _inflate(raw) if raw.startswith((b"\x1f\x8b", b"\x78\x9c", b"\x78\xda")) else raw
        # PowerShell's -EncodedCommand is UTF-16, so ASCII with a NUL after each letter.
        text = data.replace(b"\0", b"").decode("utf-8", "replace")
        is_text = "\ufffd" not in text and "".join(text.split()).isprintable() and len(text) >= 12
        if is_text and text not in seen:
            seen.add(text)
            yield SkillFile(
                file.path, text, _guess_language(text), Origin(file, offset, f"decoded from {encoding}")
            )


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


def _inflate(data: bytes) -> bytes:
    import zlib

    try:
        # Bounded by the input's size, so that a file of small bombs stays linear.
        return zlib.decompressobj(zlib.MAX_WBITS | 32).decompress(data, 20 * len(data))
    except zlib.error:
        return b""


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
