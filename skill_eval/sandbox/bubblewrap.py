"""The walls that bubblewrap builds: new namespaces, and a file system that starts empty."""

from __future__ import annotations

import os
import shutil
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path

from skill_eval.errors import SkillEvalError
from skill_eval.sandbox.box import ENTER, NOBODY, TOOLS, Box, settings
from skill_eval.sandbox.programs import PYTHON, installation, python_installation, usual_tools

INSTALL = "Install bubblewrap 0.7 or later: `apt install bubblewrap`, or `dnf install bubblewrap`."
NAMESPACES = (
    "It needs bubblewrap 0.7 or later, and user namespaces. Where AppArmor restricts those, as on Ubuntu\n"
    "24.04, `sysctl kernel.apparmor_restrict_unprivileged_userns=0` allows them."
)
_USER = 1000
_ENTER_INSIDE = "/opt/enter.py"
_SYSTEM_FOLDERS = ("/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64")
# The rest of /etc stays out, since it can hold a proxy's or a package mirror's password.
_SYSTEM_SETTINGS = (
    *("alternatives", "ld.so.*", "localtime", "os-release", "mime.types", "protocols", "services", "magic"),
    *("ssl/certs", "ssl/openssl.cnf", "ca-certificates", "pki/tls/certs", "pki/ca-trust", "crypto-policies"),
    *("fonts", "terminfo", "python3*", "perl", "java*", "ImageMagick*", "libreoffice", "texmf"),
)
_PRIVATE = ("/usr/src", "/usr/local/etc", "/usr/local/src", "/usr/local/var")
# `enter.py` alone has these, and gives them up before the command starts.
_CAPABILITIES = ("NET_ADMIN", "NET_BIND_SERVICE", "NET_RAW", "SETUID", "SETGID", "SETFCAP")

_Mount = tuple[Path, list[str]]


class Bubblewrap:
    _program: str

    def __init__(self) -> None:
        if sys.platform != "linux":
            raise SkillEvalError(
                "the sandbox needs Linux.", "Run skill-eval in a Linux virtual machine, or in WSL 2."
            )
        program = shutil.which("bwrap")
        if program is None:
            raise SkillEvalError("the sandbox needs bubblewrap, which is not installed.", INSTALL)
        self._program = str(Path(program).absolute())
        self.become: int | None = NOBODY if os.geteuid() == 0 else None
        self.user: int | None = _USER

    def command(self, box: Box, scratch: Path) -> list[str]:
        command = [self._program, "--die-with-parent", "--new-session", "--cap-drop", "ALL"]
        if self.become is None:
            command += ["--unshare-user", "--uid", "0", "--gid", "0"]
        command += ["--unshare-pid", "--unshare-net", "--unshare-ipc", "--unshare-cgroup-try"]
        command += ["--unshare-uts", "--hostname", "workstation", "--proc", "/proc", "--dev", "/dev"]
        for name in _CAPABILITIES:
            command += ["--cap-add", f"CAP_{name}"]
        shown, covered = _read_only(box)
        mounts = [*shown, *_own_files(box, scratch), *map(_cover, covered)]
        for folder in box.writable:
            mounts.append((Path(folder), ["--size", str(box.limits.disk), "--tmpfs", folder]))
        made: set[Path] = set()
        for place, options in sorted(mounts, key=lambda mount: len(mount[0].parts)):
            # Left to itself, bubblewrap makes parents that only root can enter.
            for parent in reversed(place.parents):
                if parent not in made:
                    made.add(parent)
                    command += ["--dir", str(parent)]
            command += options
        for sealed in (*filter(Path.is_dir, covered), "/dev", "/"):
            command += ["--remount-ro", str(sealed)]
        return [*command, "--chdir", "/", str(PYTHON), "-I", "-S", _ENTER_INSIDE]


def _read_only(box: Box) -> tuple[list[_Mount], list[Path]]:
    """The host's files that are shown, and the private ones among them, which are covered again."""
    tools = usual_tools()
    system = [Path(folder) for folder in _SYSTEM_FOLDERS if Path(folder).exists()]
    private = {path.resolve() for path in (*box.hidden, Path.home(), *map(Path, _PRIVATE)) if path.exists()}
    wanted = [*system, *python_installation(), *map(installation, tools.values()), *box.visible]
    wanted += [path for name in _SYSTEM_SETTINGS for path in Path("/etc").glob(name) if path.exists()]
    shown: list[Path] = []
    covered: list[Path] = []
    for path in sorted({*wanted, *private}, key=lambda path: len(path.parts)):
        if path in wanted and not _is_seen(path, shown, covered):
            shown.append(path)
        elif path not in wanted and _is_seen(path, shown, covered):
            covered.append(path)
    mounts = [_show(path) for path in shown]
    links = [(Path(TOOLS, name), ["--symlink", str(path), f"{TOOLS}/{name}"]) for name, path in tools.items()]
    return mounts + links, covered


def _is_seen(path: Path, shown: Sequence[Path], covered: Sequence[Path]) -> bool:
    nearest = next((parent for parent in path.parents if parent in shown or parent in covered), None)
    return nearest in shown


def _own_files(box: Box, scratch: Path) -> Iterator[_Mount]:
    files = {_ENTER_INSIDE: ENTER, **box.files}
    for name, text in settings(_USER).items():
        path = files[f"/etc/{name}"] = scratch / name
        path.write_text(text, encoding="utf-8")
        path.chmod(0o644)
    return ((Path(place), _bind(source, Path(place))) for place, source in files.items())


def _show(path: Path) -> _Mount:
    if str(path) in _SYSTEM_FOLDERS and path.is_symlink():
        return path, ["--symlink", str(path.readlink()), str(path)]
    return path, _bind(path, path)


def _cover(path: Path) -> _Mount:
    return path, ["--tmpfs", str(path)] if path.is_dir() else _bind(Path(os.devnull), path)


def _bind(source: Path, place: Path) -> list[str]:
    return ["--ro-bind", str(source), str(place)]
