"""The command lines that make a bubblewrap sandbox and enter it.

A sandbox is a set of namespaces kept alive by its process 1. Commands join them through nsenter, so
files and background processes last from one command to the next, as they do in a container.
"""

from __future__ import annotations

import functools
import os
import shutil
import subprocess
import sys
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from contractbench_inspect._assets import WORKDIR

SYSTEM_PATH = "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"
BASE_ENV = {"PATH": SYSTEM_PATH, "HOME": "/root", "LANG": "C.UTF-8"}
WRITABLE = ("/root", "/tmp", "/var/tmp", WORKDIR)
ENV = "/usr/bin/env"
_FOLDER_BYTES = 1024**3
_SYSTEM_FOLDERS = ("/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64")
_SYSTEM_SETTINGS = ("alternatives", "ld.so.cache", "mime.types", "protocols", "services")
_OWN_SETTINGS = {
    "passwd": "root:x:0:0:root:/root:/bin/bash\n",
    "group": "root:x:0:\n",
    "hosts": "127.0.0.1 localhost sandbox\n",
    "nsswitch.conf": "passwd: files\ngroup: files\nhosts: files\n",
}
# Process 1 cannot be signalled from inside, reaps orphans by ignoring SIGCHLD, echoes a line to show that
# it is up, and ends when we close its input or die. The kernel then kills everything else in the sandbox.
_PROCESS_1 = (ENV, "-i", "--ignore-signal=CHLD", "/bin/cat")


def program(name: str) -> str:
    return shutil.which(name) or name


def settings_pipes() -> dict[str, int]:
    """Descriptors from which bubblewrap reads the sandbox's own /etc files. The caller closes them."""
    pipes = {}
    for name, text in _OWN_SETTINGS.items():
        pipes[name], writer = os.pipe()
        os.write(writer, text.encode())
        os.close(writer)
    return pipes


def create(
    settings: Mapping[str, int],
    options: Sequence[str] = (),
    *,
    writable: Iterable[str] = (),
    hidden: Iterable[str] = (),
    network_of: str | None = None,
) -> list[str]:
    """Make a sandbox. `network_of` is the /proc folder of another one, whose network it then shares."""
    if network_of:
        command = [*_nsenter(network_of, user="user", net="net"), program("bwrap")]
    else:
        command = [program("bwrap"), "--unshare-user", "--uid", "0", "--gid", "0", "--unshare-net"]
    command += ["--unshare-pid", "--unshare-ipc", "--unshare-uts", "--hostname", "sandbox"]
    command += ["--as-pid-1", "--die-with-parent", "--new-session", "--cap-drop", "ALL"]
    command += ["--proc", "/proc", "--dev", "/dev", *_system_mounts(hidden)]
    for name, descriptor in settings.items():
        command += ["--perms", "0644", "--file", str(descriptor), f"/etc/{name}"]
    # In memory, so that even a killed run leaves nothing on disk.
    for folder in (*WRITABLE, "/dev/shm", *writable):
        command += [*_size_limit(), "--tmpfs", folder]
    # `enter` has capabilities until setpriv drops them, so nothing that it loads may be writable.
    return [*command, *options, "--remount-ro", "/dev", "--remount-ro", "/", "--chdir", "/", *_PROCESS_1]


def enter(proc: str, command: Sequence[str], cwd: str, env: Mapping[str, str]) -> list[str]:
    """Run a command, with no capabilities, in the sandbox whose process 1 has the /proc folder `proc`."""
    return [
        *_nsenter(proc, user="user", mount="mnt", pid="pid", net="net", ipc="ipc", uts="uts"),
        *("/usr/bin/unshare", "--uts"),  # Marks the command's processes, should they have to be killed.
        *("/usr/bin/setpriv", "--no-new-privs", "--bounding-set=-all", "--inh-caps=-all"),
        *("/usr/bin/setsid", ENV, "-i", f"--chdir={cwd}", "--"),
        *(f"{name}={value}" for name, value in env.items()),
        *command,
    ]


def host_python() -> tuple[list[str], dict[str, str]]:
    """The mounts and variables that make `python3` this interpreter, with its packages."""
    interpreter = Path(sys.executable).resolve()
    mounts = ["--symlink", str(interpreter), "/opt/bin/python3", "--symlink", "python3", "/opt/bin/python"]
    # An interpreter finds its library by absolute path, so these stay where they are.
    prefixes = dict.fromkeys([Path(sys.base_prefix), Path(sys.base_prefix).resolve()])
    for path in (interpreter, *(prefix / lib for prefix in prefixes for lib in ("lib", "lib64"))):
        if not path.is_relative_to("/usr"):
            mounts += ["--ro-bind-try", str(path), str(path)]
    packages = [path for path in sys.path if Path(path).name in ("site-packages", "dist-packages")]
    inside = [f"/opt/packages/{number}" for number in range(len(packages))]
    for source, target in zip(packages, inside, strict=True):
        mounts += ["--ro-bind-try", source, target]
    return mounts, {
        "PATH": f"/opt/bin:{SYSTEM_PATH}",
        "PYTHONPATH": ":".join(inside),
        "PYTHONHOME": str(Path(sys.base_prefix).resolve()),
    }


def _nsenter(proc: str, **namespaces: str) -> list[str]:
    joins = [f"--{option}={proc}/ns/{file}" for option, file in namespaces.items()]
    return [program("nsenter"), "--preserve-credentials", *joins, "--"]


def _system_mounts(hidden: Iterable[str]) -> list[str]:
    mounts = []
    for folder in map(Path, _SYSTEM_FOLDERS):
        if folder.is_symlink():
            mounts += ["--symlink", str(folder.readlink()), str(folder)]
        elif folder.is_dir():
            mounts += ["--ro-bind", str(folder), str(folder)]
    for name in _SYSTEM_SETTINGS:
        mounts += ["--ro-bind-try", f"/etc/{name}", f"/etc/{name}"]
    # Projects, packages and even homes can live under /usr, which is otherwise visible.
    private = (*hidden, str(Path.home()), str(Path(__file__).parents[1]), "/usr/src", "/usr/local/etc")
    for path in sorted({Path(path).resolve() for path in private}, reverse=True):
        if Path("/usr") in path.parents and path.is_dir():
            mounts += ["--tmpfs", str(path), "--remount-ro", str(path)]
    return mounts


@functools.cache
def _size_limit() -> tuple[str, ...]:
    """Bubblewrap has had --size since 0.7. Before that, a folder can grow to half of the memory."""
    usage = subprocess.run([program("bwrap"), "--help"], capture_output=True, text=True, check=False).stdout
    return ("--size", str(_FOLDER_BYTES)) if "--size" in usage else ()
