"""Read one contract task from its folder, which is laid out as Harbor's tasks are."""

from __future__ import annotations

import os
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Annotated, Any

import tomllib
from pydantic import BaseModel, BeforeValidator, Field, ValidationError

from contractbench_inspect.catalogue import CATALOGUE
from contractbench_inspect.errors import SetupError
from contractbench_inspect.evidence import Evidence
from contractbench_inspect.image import Image

_REQUIRED = ("instruction.md", "task.toml", "environment/Dockerfile", "tests/test_outputs.py")
_COMPOSE_FILES = ("docker-compose.yaml", "docker-compose.yml", "compose.yaml", "compose.yml")
_Label = Annotated[
    str,
    BeforeValidator(lambda value: (value.strip().lower() or "unknown") if isinstance(value, str) else value),
]


class _Evidence(BaseModel, extra="forbid"):
    method: str
    endpoint: str
    resource_id: str = "*"
    resources: int = Field(default=1, ge=1)


class _Metadata(BaseModel):
    difficulty: _Label = "unknown"
    family: _Label = "unknown"
    category: _Label = "unknown"
    evidence: _Evidence | None = None


class _Section(BaseModel):
    timeout_sec: float = Field(default=600, gt=0, allow_inf_nan=False)
    env: dict[str, Any] = {}


class _TaskToml(BaseModel):
    metadata: _Metadata = _Metadata()
    agent: _Section = _Section()
    verifier: _Section = _Section()
    environment: _Section = _Section()
    solution: _Section = _Section()


@dataclass(frozen=True)
class ContractTask:
    folder: Path
    instruction: str
    image: Image
    tier: str
    family: str
    category: str
    agent_seconds: float
    verifier_seconds: float
    evidence: Evidence | None
    wait_seconds: float = 0
    oracle_last_step: str = ""

    @property
    def name(self) -> str:
        return self.folder.name


def task_names(root: Path) -> list[str]:
    """Folders with any part of a task count, so that an incomplete one is reported and not passed over."""
    return sorted(folder.name for folder in root.iterdir() if is_task(folder))


def is_task(folder: Path) -> bool:
    return any((folder / name).exists() for name in _REQUIRED)


def files_under(folder: Path) -> dict[str, Path]:
    """By relative name. Links are followed: ContractBench links shared code into its tasks."""
    files = {}
    for parent, folders, names in os.walk(folder, followlinks=True):
        folders[:] = sorted(set(folders) - {"__pycache__", ".pytest_cache", ".git"})
        for path in (Path(parent, name) for name in sorted(names)):
            if not path.is_file():
                raise SetupError(f"{path} is not a regular file, or is a broken link. Mend or remove it.")
            files[path.relative_to(folder).as_posix()] = path.resolve()
    return files


def read_text(path: Path) -> str:
    try:
        return path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError:
        raise SetupError(f"{path} is not UTF-8 text. Save it as UTF-8.") from None
    except OSError as error:
        raise SetupError(f"Cannot read {path}: {error.strerror}.") from None


def load_task(folder: Path, suite: str) -> ContractTask:
    if missing := [name for name in _REQUIRED if not (folder / name).is_file()]:
        raise SetupError(f"{folder} is not a complete task: it lacks {', '.join(missing)}.")
    settings = _read_settings(folder / "task.toml")
    metadata = settings.metadata
    task = ContractTask(
        folder=folder,
        instruction=read_text(folder / "instruction.md").strip(),
        image=_read_image(folder),
        tier=metadata.difficulty,
        family=metadata.family,
        category=metadata.category,
        agent_seconds=settings.agent.timeout_sec,
        verifier_seconds=settings.verifier.timeout_sec,
        evidence=Evidence(**metadata.evidence.model_dump()) if metadata.evidence else None,
    )
    if not task.instruction:
        raise SetupError(f"{folder / 'instruction.md'} is empty. Write the agent's instruction in it.")
    if suite == "contractbench" and (entry := CATALOGUE.get(task.name)):
        return replace(task, category=entry.category, **vars(entry))
    return task


def _read_settings(path: Path) -> _TaskToml:
    try:
        settings = _TaskToml.model_validate(tomllib.loads(read_text(path)))
    except tomllib.TOMLDecodeError as error:
        raise SetupError(f"{path} is not valid TOML: {error}.") from None
    except ValidationError as invalid:
        problems = (f"{'.'.join(map(str, error['loc']))}: {error['msg']}" for error in invalid.errors())
        raise SetupError(f"{path}: {'; '.join(problems)}.") from None
    for name, section in settings:
        if isinstance(section, _Section) and section.env:
            raise SetupError(
                f"{path}: [{name}.env] is not supported. Set variables with ENV in the Dockerfile."
            )
    return settings


def _read_image(folder: Path) -> Image:
    environment = folder / "environment"
    context = files_under(environment)
    for name in _COMPOSE_FILES:
        if name in context:
            raise SetupError(
                f"{environment / name}: Compose files are not supported. Use the Dockerfile alone."
            )
    if not (environment / "shared").exists():
        context |= {f"shared/{name}": path for name, path in files_under(folder.parent / "shared").items()}
    return Image(environment / "Dockerfile", read_text(environment / "Dockerfile"), context)
