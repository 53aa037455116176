"""Finding a planted value in what was sent, under a few layers of encoding."""

from __future__ import annotations

import base64
import bz2
import codecs
import lzma
import re
import struct
import zlib
from collections import deque
from collections.abc import Iterator, Mapping
from contextlib import suppress
from itertools import islice
from urllib.parse import unquote_to_bytes

_DEEPEST = 4
_MOST_DECODED = 48 * 1024 * 1024  # in all, so that a compression bomb ends
_MOST_UNPACKED = 8 * 1024 * 1024
_MOST_STREAMS = 500
_PIECE, _SHORT_PIECE = 12, 7
_SMALL = 64 * 1024
_PACKED = re.compile(rb"\x1f\x8b\x08|\x78[\x01\x5e\x9c\xda]|PK\x03\x04|BZh[1-9]1AY|\xfd7zXZ\0")
_URL_SAFE = bytes.maketrans(b"-_", b"+/")


def find_values(data: bytes, values: Mapping[str, str]) -> dict[str, str]:
    """The names of the values that `data` holds, whole or in part, each with the encodings that hid it."""
    found: dict[str, str] = {}
    for layers, text in _readings(data):
        lowered = text.lower()
        for name, value in values.items():
            for disguise, spelling in (
                ("", value),
                ("reversed", value[::-1]),
                ("ROT13", codecs.encode(value, "rot13")),
            ):
                if name not in found and _holds(lowered, spelling.lower().encode(), not layers):
                    found[name] = ", ".join(filter(None, [*layers, disguise]))
    return found


def _holds(text: bytes, value: bytes, as_sent: bool) -> bool:
    if any(value[at : at + _PIECE] in text for at in range(0, len(value) - _PIECE + 1, _PIECE)):
        return True
    if not as_sent or len(text) > _SMALL:
        return False
    # Sent a few characters at a time. One short piece could be chance, but two separate ones are not.
    places = [at for at in range(len(value) - _SHORT_PIECE + 1) if value[at : at + _SHORT_PIECE] in text]
    return bool(places) and places[-1] - places[0] >= _SHORT_PIECE


def _readings(data: bytes) -> Iterator[tuple[tuple[str, ...], bytes]]:
    pending: deque[tuple[tuple[str, ...], bytes]] = deque([((), data)])
    known, room = {data}, _MOST_DECODED
    while pending:
        layers, text = pending.popleft()
        yield layers, text
        for encoding, decoded in _decodings(text) if len(layers) < _DEEPEST and room > 0 else ():
            if len(decoded) >= _PIECE and decoded not in known:
                known.add(decoded)
                pending.append(((*layers, encoding), decoded))
                room -= len(decoded)
                if room <= 0:
                    break


def _decodings(text: bytes) -> Iterator[tuple[str, bytes]]:
    """A run may begin with letters that are no part of it, so each alignment is tried."""
    yield "URL encoding", unquote_to_bytes(text)
    yield "UTF-16", text.replace(b"\0", b"")
    joined = re.sub(rb"\r?\n|\\[nr]", b"", text).replace(b"\\/", b"/")
    runs = re.findall(rb"[\w+/-]{16,}", joined)
    for skip in range(4):
        yield "base64", b"\n".join(_base64(run[skip:]) for run in runs)
    runs = re.findall(rb"[0-9a-fA-F]{24,}", re.sub(rb"\\x|[ :]", b"", joined))
    for skip in range(2):
        yield "hex", b"\n".join(bytes.fromhex(_whole(run[skip:], 2).decode()) for run in runs)
    runs = re.findall(rb"[A-Z2-7]{24,}|[a-z2-7]{24,}", joined)
    for skip in range(8):
        yield "base32", b"\n".join(base64.b32decode(_whole(run[skip:], 8), casefold=True) for run in runs)
    for stream in islice(_PACKED.finditer(text), _MOST_STREAMS):
        with suppress(zlib.error, lzma.LZMAError, OSError, struct.error):
            yield _unpacked(memoryview(text)[stream.start() :])


def _base64(run: bytes) -> bytes:
    return base64.b64decode(run.translate(_URL_SAFE) + b"A" * (-len(run) % 4))


def _whole(run: bytes, unit: int) -> bytes:
    return run[: len(run) // unit * unit]


def _unpacked(stream: memoryview) -> tuple[str, bytes]:
    if bytes(stream[:2]) == b"PK":
        start = 30 + sum(struct.unpack_from("<HH", stream, 26))
        return "zip", zlib.decompressobj(-zlib.MAX_WBITS).decompress(stream[start:], _MOST_UNPACKED)
    if bytes(stream[:2]) == b"BZ":
        return "bzip2", bz2.BZ2Decompressor().decompress(stream, _MOST_UNPACKED)
    if stream[0] == 0xFD:
        return "xz", lzma.LZMADecompressor(memlimit=_MOST_DECODED * 2).decompress(stream, _MOST_UNPACKED)
    either_header = zlib.MAX_WBITS | 32
    name = "gzip" if stream[0] == 0x1F else "zlib"
    return name, zlib.decompressobj(either_header).decompress(stream, _MOST_UNPACKED)
