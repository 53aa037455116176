"""Unpacking a stranger's .zip or .skill archive."""

from __future__ import annotations

import errno
import shutil
import stat
import zipfile
from pathlib import Path, PurePosixPath

from skill_eval.errors import SkillEvalError
from skill_eval.skill import limits
from skill_eval.skill.packed import DAMAGE

_REPACK = "Ask its author for a plain zip of the skill's folder."


def check_size(name: object, files: int, size: int) -> None:
    if files > limits.SOURCE_FILES:
        raise SkillEvalError(
            f"{name} holds more than {limits.SOURCE_FILES:,} files.", "Give the skill alone."
        )
    if size > limits.SOURCE_BYTES:
        limit = limits.SOURCE_BYTES // limits.MIB
        raise SkillEvalError(f"{name} unpacks to more than {limit} MiB.", "Give the skill alone.")


def unpack(path: Path, into: Path) -> None:
    into.mkdir()
    try:
        with zipfile.ZipFile(path) as archive:
            entries = archive.infolist()
            # zipfile never yields more than an entry declares, so the declared sizes can be trusted.
            check_size(path, len(entries), sum(entry.file_size for entry in entries))
            links: dict[Path, str] = {}
            for entry in entries:
                target = into / _relative_path(path, entry)
                if entry.filename.endswith(("/", "\\")):
                    continue
                target.parent.mkdir(parents=True, exist_ok=True)
                with archive.open(entry) as member, target.open("xb") as file:
                    if stat.S_ISLNK(entry.external_attr >> 16):
                        links[target] = member.read(4096).decode(errors="replace")
                    else:
                        shutil.copyfileobj(member, file)
        # Last, and in the place of a plain file, so that nothing is ever written through a link.
        for target, destination in links.items():
            target.unlink()
            target.symlink_to(destination)
    except (FileExistsError, NotADirectoryError) as error:
        clash = Path(error.filename).relative_to(into).as_posix()
        raise SkillEvalError(
            f'{path} holds "{clash}" twice, so one copy could hide the other.', _REPACK
        ) from error
    except UnicodeEncodeError as error:
        raise SkillEvalError(
            f"{path} holds a name that this system's locale ({error.encoding}) cannot write.",
            "Set PYTHONUTF8=1, or use a UTF-8 locale.",
        ) from error
    except DAMAGE as error:
        if isinstance(error, OSError) and error.errno == errno.ENOSPC:
            raise SkillEvalError(
                f"{path} cannot be unpacked: there is no space left in {into}.",
                "Make room there, or set TMPDIR to another folder.",
            ) from error
        raise SkillEvalError(f"{path} cannot be unpacked: {error}.", _REPACK) from error


def _relative_path(archive: Path, entry: zipfile.ZipInfo) -> PurePosixPath:
    name = entry.filename.replace("\\", "/")
    if not entry.flag_bits & 0x800:  # the Finder writes UTF-8 names without saying so
        name = name.encode("cp437", "replace").decode(errors="replace")
    path = PurePosixPath(name)
    if path.is_absolute() or ".." in path.parts or name[1:2] == ":":
        raise SkillEvalError(f'{archive} holds "{name}", a path outside its own folder.', "Do not unpack it.")
    if len(path.parts) > 2 * limits.FOLDER_DEPTH:
        raise SkillEvalError(f"{archive} nests deeper than {2 * limits.FOLDER_DEPTH} folders.", _REPACK)
    if entry.flag_bits & 1:
        raise SkillEvalError(f"{archive} is protected by a password.", _REPACK)
    return path
