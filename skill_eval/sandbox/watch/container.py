"""The monitor as the first process of a Docker container. It is root there, and the command is nobody."""

from __future__ import annotations

import json
import os
import shutil
import sys
import tempfile
import threading
from dataclasses import asdict
from pathlib import Path

from skill_eval.errors import SkillEvalError
from skill_eval.sandbox.box import ENTER, NOBODY, Box, settings
from skill_eval.sandbox.folders import empty
from skill_eval.sandbox.watch.certificates import Authority
from skill_eval.sandbox.watch.monitor import require_tools, watch
from skill_eval.sandbox.watch.seen import Job


class ContainerWalls:
    """Docker has built them already, so only the files inside are left to set up."""

    become: int | None = NOBODY
    user: int | None = None

    def __init__(self) -> None:
        if os.getpid() != 1:  # `command` replaces files in /etc, and empties /tmp
            raise SkillEvalError("the monitor must be the first process of a container of its own.")

    def command(self, box: Box, scratch: Path) -> list[str]:
        for name, text in settings(NOBODY).items():
            Path("/etc", name).write_text(text, encoding="utf-8")
        for place, source in box.files.items():
            Path(place).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(source, place)
        for folder in map(Path, box.writable):
            empty(folder)  # of what an earlier run of this command left
        return [sys.executable, "-I", "-S", str(ENTER)]


def main(folder: str) -> None:
    """`folder` holds the job, and only root can enter it. The result goes to standard output."""
    threading.Thread(target=_end_with_skill_eval, daemon=True).start()
    tempfile.tempdir = folder
    job = Job(*json.loads(Path(folder, "job.json").read_bytes()))
    try:
        require_tools()
        authority = Authority(Path(tempfile.mkdtemp()))
        result = asdict(watch(job, Path(folder, "work"), authority, threading.Event(), ContainerWalls()))
    except SkillEvalError as error:
        result = {"error": error.message}
    sys.stdout.write(json.dumps(result))
    sys.stdout.flush()


def _end_with_skill_eval() -> None:
    """Our input closes however skill-eval ends, and the container ends with its first process."""
    os.read(0, 1)
    os._exit(1)
