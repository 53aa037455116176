"""What a sandbox must see of a program that is installed outside the system's folders."""

from __future__ import annotations

import shutil
import sys
from collections.abc import Iterable
from pathlib import Path

SYSTEM_PATH = "/usr/local/bin:/usr/bin:/bin:/usr/local/sbin:/usr/sbin:/sbin"
PYTHON = Path(sys.executable).resolve()  # in every sandbox, with its standard library
_USUAL_TOOLS = ("node", "npm", "npx", "rg")  # often in a home folder, and the agents need them


def usual_tools() -> dict[str, Path]:
    tools = {name: Path(path).resolve() for name in _USUAL_TOOLS if (path := shutil.which(name))}
    for name in ("python3", "python"):
        if not shutil.which(name, path=SYSTEM_PATH):
            tools[name] = Path(shutil.which("python3", path=SYSTEM_PATH) or PYTHON)
    return tools


def installation(program: Path) -> Path:
    """An npm package needs the packages beside it. Any other program is taken to be one file."""
    real = program.resolve()
    return next((folder for folder in reversed(real.parents) if folder.name == "node_modules"), real)


def python_installation() -> list[Path]:
    prefixes = {Path(sys.base_prefix), Path(sys.base_prefix).resolve()}
    return [PYTHON, *_existing(prefix / name for prefix in prefixes for name in ("lib", "lib64"))]


def python_environment() -> list[Path]:
    """What `sys.executable` needs to find the packages that are installed beside skill-eval."""
    if sys.prefix == sys.base_prefix:
        return [Path(sys.executable)]
    parts = [Path(sys.prefix) / name for name in ("bin", "lib", "lib64", "pyvenv.cfg")]
    link = Path(sys.executable)
    while link.is_symlink():
        link = link.parent / link.readlink()
        if not link.is_relative_to(sys.prefix):
            parts.append(link)
    return _existing(parts)


def _existing(paths: Iterable[Path]) -> list[Path]:
    return [path for path in paths if path.exists()]
