"""Whether Python would run a cached .pyc in its source's place, and whether the two could be the same code.

The bytecode is only searched: `marshal` is not safe on a stranger's bytes.
"""

from __future__ import annotations

import re
from pathlib import Path

_HASH_BASED, _CHECKED = 1, 2
_ADDED_BY_THE_COMPILER = ("return", "format", "AssertionError", "NotImplementedError", "join")


def why_suspect(data: bytes, source: str, location: Path) -> str:
    """Empty for a cache that Python would discard, or that holds nothing foreign to its source."""
    flags = int.from_bytes(data[4:8], "little")
    if flags & _HASH_BASED and not flags & _CHECKED:
        return "Python runs it in the source's place without comparing the two"
    if not flags & _HASH_BASED and not _size_fits(data, location):
        return ""
    foreign = [word for word in _names_and_addresses(data) if word not in source]
    return f'it holds "{foreign[0]}", which the source does not' if foreign else ""


def _size_fits(data: bytes, source: Path) -> bool:
    """Python compares the time too, but unpacking an archive can set that."""
    try:
        return int.from_bytes(data[12:16], "little") == source.stat().st_size
    except OSError:
        return True


def _names_and_addresses(data: bytes) -> set[str]:
    # An interned string is its type, its length and its letters.
    tokens = re.findall(rb"(?=[\xdaZ]([\x03-\x50])([A-Za-z_]\w{2,79}))", data[16:])
    names = {text[: length[0]].decode() for length, text in tokens if len(text) >= length[0]}
    hosts = {host.decode() for host in re.findall(rb"://([\w-]{2,60}\.[a-z]{2})", data)}
    return hosts | {name for name in names if "__" not in name and name not in _ADDED_BY_THE_COMPILER}
