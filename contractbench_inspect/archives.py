"""Move files between sandboxes as tar archives in memory. Nothing is ever unpacked on the host."""

from __future__ import annotations

import base64
import contextlib
import io
import tarfile
from collections.abc import Mapping
from pathlib import Path, PurePosixPath

from inspect_ai.util import SandboxEnvironment

_SECONDS = 120
_FILE_KIB = 4096
_TOTAL_BYTES = 7 * 1024**2  # Within Inspect's 10 MiB for a command's output, once in base64.
_PACK_PLAIN_FILES = f"""
cd -- "$1" || exit 0
chmod -R u+rX . 2> /dev/null
find . ! -type d ! \\( -type f -size -{_FILE_KIB + 1}k \\) -printf '%P\\n' | head -n 20 >&2
find . -type f -size -{_FILE_KIB + 1}k -printf '%s %p\\0' | sort -zn | cut -zd ' ' -f 2- |
  tar --create --hard-dereference --null --files-from - 2> /dev/null | head -c {_TOTAL_BYTES} | base64
"""


def pack(files: Mapping[str, bytes | Path]) -> bytes:
    """Keys are absolute paths inside the sandbox."""
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w") as archive:
        for name, source in files.items():
            data = source if isinstance(source, bytes) else source.read_bytes()
            member = tarfile.TarInfo(name.lstrip("/"))
            member.size = len(data)
            member.mode = 0o755 if isinstance(source, Path) and source.stat().st_mode & 0o100 else 0o644
            archive.addfile(member, io.BytesIO(data))
    return buffer.getvalue()


async def upload(sandbox: SandboxEnvironment, files: Mapping[str, bytes | Path]) -> None:
    command = ["tar", "--extract", "--touch", "--no-same-owner", "--directory", "/"]
    result = await sandbox.exec(command, input=pack(files), timeout=_SECONDS, concurrency=False)
    if not result.success:
        raise RuntimeError(f"Could not copy files into the sandbox: {result.stderr.strip()}")


async def download_plain_files(
    sandbox: SandboxEnvironment, folder: str
) -> tuple[dict[str, bytes], list[str]]:
    """The regular files under a folder, smallest first up to a limit, and the names of some left behind."""
    command = ["bash", "-c", _PACK_PLAIN_FILES, "pack", folder]
    result = await sandbox.exec(command, cwd="/", timeout=_SECONDS, concurrency=False)
    files, cut_off = unpack_plain_files(result.stdout)
    return files, [name[:200] for name in (*result.stderr.splitlines()[:20], *cut_off)]


def unpack_plain_files(encoded: str) -> tuple[dict[str, bytes], list[str]]:
    """The agent controlled the programs that made this archive, so nothing in it is taken on trust."""
    files: dict[str, bytes] = {}
    folders: set[str] = set()
    refused = []
    room = _TOTAL_BYTES
    with (
        contextlib.suppress(tarfile.TarError, ValueError),
        tarfile.open(fileobj=io.BytesIO(base64.b64decode(encoded)), mode="r:") as archive,
    ):
        for member in archive:
            path = PurePosixPath(member.name)
            name, parents = str(path), {str(parent) for parent in path.parents}
            inside = bool(path.parts) and not path.is_absolute() and ".." not in path.parts
            fits = len(name) < 1024 and all(len(part.encode(errors="replace")) < 256 for part in path.parts)
            clashes = name in folders or any(parent in files for parent in parents)
            refused.append(name)  # Until it has been read whole.
            if member.isreg() and inside and fits and not clashes and 0 <= member.size <= room:
                files[name] = (archive.extractfile(member) or io.BytesIO()).read()
                folders |= parents
                room -= member.size
                refused.pop()
    return files, refused[:20]
