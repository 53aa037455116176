"""The files under a skill's `evals/`. The skill is untrusted, so none is reached through a link out of it."""

from __future__ import annotations

import os
import time
from collections.abc import Container, Iterator
from contextlib import contextmanager
from itertools import count
from pathlib import Path
from typing import Any

from skill_eval.core import storage
from skill_eval.errors import SkillEvalError
from skill_eval.skill import limits

_WORK_FOLDER = "evals/.skill-eval"


def for_reading(skill_dir: Path, relative: str) -> Path:
    path = skill_dir / relative
    if not Path(os.path.realpath(path)).is_relative_to(os.path.realpath(skill_dir)):
        raise SkillEvalError(
            f"{path} is behind a link that leaves the skill, and was not read.", "Remove the link."
        )
    return path


def for_writing(skill_dir: Path, relative: str) -> Path:
    """Even a link within the skill is refused: it would put our file in the place of another."""
    path = skill_dir
    for name in relative.split("/"):
        path = path / name
        if path.is_symlink():
            raise SkillEvalError(f"{path} is a link, and nothing is written through one.", "Remove the link.")
    return path


def read_document(path: Path) -> Any:
    if path.exists() and not path.is_file():
        raise SkillEvalError(f"{path} is not a file.", "Move it out of the way.")
    if path.is_file() and path.stat().st_size > limits.SKILL_BYTES:
        raise SkillEvalError(
            f"{path} is larger than {limits.SKILL_BYTES // limits.MIB} MiB.", "Move it out of the way."
        )
    return storage.read_json(path)


@contextmanager
def sole_writer(skill_dir: Path) -> Iterator[None]:
    ignore = for_writing(skill_dir, f"{_WORK_FOLDER}/.gitignore")
    with storage.locked(for_writing(skill_dir, f"{_WORK_FOLDER}/lock")):
        if not ignore.exists():
            storage.write_text(ignore, "*\n")
        yield


def replace(path: Path, document: object) -> None:
    """Call it as the sole writer: any draft beside `path` is then what a killed run left."""
    for draft in path.parent.glob(f".{path.name}.{'[0-9a-f]' * 12}.tmp"):
        draft.unlink()
    storage.write_json(path, document)


def time_label(taken: Container[str] = ()) -> str:
    label = time.strftime("v%Y%m%d-%H%M%S")
    choices = (label if number == 1 else f"{label}-{number}" for number in count(1))
    return next(choice for choice in choices if choice not in taken)
