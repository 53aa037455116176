"""Start a task of one's own. Importing this needs only the standard library."""

from __future__ import annotations

import re
import shutil
from pathlib import Path

from contractbench_inspect._assets import PRACTICE_DIR
from contractbench_inspect.errors import SetupError

_MODEL_TASK = "renew-spent-ticket"
_NAME = re.compile(r"[a-z0-9]+(?:[-_][a-z0-9]+)*")


def scaffold_task(folder: Path) -> list[str]:
    """Copy a practice task, with the code that it shares, to `folder`. Returns the names of the files."""
    name = folder.resolve().name
    if not _NAME.fullmatch(name) or name == "shared":
        raise SetupError(
            f"A task cannot be named {name!r}. Use lower-case letters, digits and hyphens, as in my-task."
        )
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise SetupError(f"{folder} already exists. Name a new folder, such as {folder / 'my-task'}.")
    caches = shutil.ignore_patterns("__pycache__")
    shutil.copytree(PRACTICE_DIR / _MODEL_TASK, folder, ignore=caches, dirs_exist_ok=True)
    shutil.copytree(PRACTICE_DIR / "shared", folder / "environment/shared", ignore=caches)
    settings = folder / "task.toml"
    settings.write_bytes(
        settings.read_bytes().replace(f"practice/{_MODEL_TASK}".encode(), f"own/{name}".encode())
    )
    return sorted(path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file())
