"""What a sandbox holds, whichever program builds its walls."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Protocol

from skill_eval.sandbox.limits import Limits
from skill_eval.sandbox.programs import SYSTEM_PATH

HOME = "/home/dev"
TOOLS = "/opt/tools"
NOBODY = 65534
ENTER = Path(__file__).with_name("enter.py")
ENVIRONMENT = {
    "PATH": f"{TOOLS}:{SYSTEM_PATH}",
    "HOME": HOME,
    "USER": "dev",
    "LOGNAME": "dev",
    "EMAIL": "dev@workstation.invalid",  # git commits with no settings then
    "SHELL": "/bin/bash",
    "LANG": "C.UTF-8",
}
_ALWAYS_WRITABLE = (HOME, "/tmp", "/var/tmp", "/dev/shm")


@dataclass(frozen=True)
class Box:
    # Each path inside gets a copy of a folder outside. It can be written, and is kept in memory.
    copies: Mapping[str, Path] = field(default_factory=dict)
    kept: Sequence[str] = ()  # the copies that replace their originals at the end
    visible: Sequence[Path] = ()  # read-only, at their own paths
    hidden: Sequence[Path] = ()  # even if they lie in a system folder, or in a visible one
    files: Mapping[str, Path] = field(default_factory=dict)  # read-only, at the paths given
    limits: Limits = field(default_factory=Limits)

    @property
    def writable(self) -> list[str]:
        return list(dict.fromkeys([*_ALWAYS_WRITABLE, *self.copies]))


class Walls(Protocol):
    become: int | None  # the user that root changes to
    user: int | None  # the command's id in a user namespace of its own

    def command(self, box: Box, scratch: Path) -> list[str]:
        """What starts `enter.py` in the sandbox, less its one argument."""


def settings(user: int) -> dict[str, str]:
    """The sandbox's own files in /etc."""
    return {
        "passwd": f"root:x:0:0::/root:/bin/bash\ndev:x:{user}:{user}:dev:{HOME}:/bin/bash\n",
        "group": f"root:x:0:\ndev:x:{user}:\n",
        "hosts": "127.0.0.1 localhost workstation\n",
        "nsswitch.conf": "passwd: files\ngroup: files\nhosts: files dns\n",
        "resolv.conf": "nameserver 127.0.0.1\n",
    }
