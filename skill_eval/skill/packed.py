"""Opening an archive that a skill bundles, in memory."""

from __future__ import annotations

import bz2
import gzip
import io
import lzma
import posixpath
import tarfile
import zipfile
import zlib
from collections.abc import Iterator

from skill_eval.skill import limits
from skill_eval.skill.languages import Binary

# RuntimeError is how zipfile reports a password or an unknown method.
DAMAGE = (
    OSError,
    EOFError,
    ValueError,
    RuntimeError,
    zipfile.BadZipFile,
    tarfile.TarError,
    zlib.error,
    lzma.LZMAError,
)
_ONE_TOO_MANY = limits.FILE_BYTES + 1


def members(path: str, data: bytes, kind: Binary) -> Iterator[tuple[str, bytes | None]]:
    """Each member's name and at most one byte more than a file may hold; None for a link out."""
    stream = io.BytesIO(data)
    if kind is Binary.ZIP:
        with zipfile.ZipFile(stream) as archive:
            for info in archive.infolist():
                if not info.is_dir():
                    with archive.open(info) as member:
                        yield info.filename, member.read(_ONE_TOO_MANY)
    elif kind is Binary.TAR:
        with tarfile.open(fileobj=stream, mode="r:") as tar:
            for entry in tar:
                target = posixpath.normpath(posixpath.join(posixpath.dirname(entry.name), entry.linkname))
                links_within = (entry.issym() or entry.islnk()) and not target.startswith(("/", ".."))
                if not entry.isdir() and not links_within:
                    content = tar.extractfile(entry) if entry.isfile() else None
                    yield entry.name, content.read(_ONE_TOO_MANY) if content else None
    else:
        name = posixpath.splitext(posixpath.basename(path))[0]
        with {0x1F: gzip, ord("B"): bz2}.get(data[0], lzma).open(stream) as unpacked:
            yield name, unpacked.read(_ONE_TOO_MANY)
