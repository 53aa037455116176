"""Trial records on disk: one JSON file each, and the workspace files under their digests."""

from __future__ import annotations

import os
import re
import shutil
from collections import deque
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path, PurePosixPath
from typing import Any

from skill_eval.agents.prices import SONNET_RATES
from skill_eval.agents.protocol import AgentRun, Ending, Fault, Rates, ToolCall, Usage, UserTurn
from skill_eval.core import storage
from skill_eval.core.secret_shapes import mask_secrets
from skill_eval.errors import SkillEvalError
from skill_eval.eval_schemas import AssertionResult
from skill_eval.evals.spec import digest_of
from skill_eval.evals.staging import is_executable
from skill_eval.evals.trial import NOT_KEPT, Occasion, Trial
from skill_eval.grading.work import SavedFile
from skill_eval.skill.fingerprint import file_digest

DEFAULT_FOLDER = "evals/.trials"
FORMAT_VERSION = 1
MOST_FILES = 2000
MOST_BYTES = 64 * 1024 * 1024
_DIGEST = re.compile(r"[0-9a-f]{64}")
_OWN_ENTRY = re.compile(r"[0-9a-f]{32}\.json|files|\.gitignore|\.DS_Store|\..+\.tmp")


class TrialStore:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.contents = folder / "files"

    def create(self) -> None:
        """Records hold the work as it was, so the folder is private and keeps itself out of git."""
        self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        for entry in self.folder.iterdir():
            if entry.is_symlink() or not _OWN_ENTRY.fullmatch(entry.name):
                raise SkillEvalError(
                    f"trials cannot be kept in {self.folder}, since it holds {entry.name}.",
                    "Give --store a folder of its own.",
                )
        with suppress(PermissionError):  # a mounted volume may belong to someone else
            self.folder.chmod(0o700)
        if not (self.folder / ".gitignore").exists():
            storage.write_text(self.folder / ".gitignore", "*\n")

    def save(self, key: str, trial: Trial) -> None:
        """An outage, of the agent or of the judge, never replaces a record that got further."""
        path, aside = self.folder / f"{key}.json", self.folder / f"{digest_of([key, 'errored'])}.json"
        if trial.score is None and self._holds_more(key, trial):
            if not trial.error:  # it is yet to be graded
                return
            path = aside  # for `show` alone
        else:
            aside.unlink(missing_ok=True)
        record: dict[str, Any] = {
            storage.VERSION_KEY: FORMAT_VERSION,
            "outcome": trial.outcome,
            **asdict(trial),
        }
        # A command such as `env` prints the user's keys, and grading sees a tool's output only masked.
        for step in record["run"]["steps"]:
            if isinstance(step, dict) and "output" in step:
                step["output"] = mask_secrets(step["output"])
        storage.write_json(path, record)

    def load(self, key: str) -> Trial | None:
        path = self.folder / f"{key}.json"
        if not path.exists():
            return None
        try:
            record = storage.read_json(path)
            storage.format_version(path, record, FORMAT_VERSION)
            return _trial(record)
        except (AttributeError, KeyError, OverflowError, TypeError, ValueError) as error:
            raise SkillEvalError(
                f"{path} is not a trial record.", "Delete it to run that trial again."
            ) from error

    def trials(self) -> Iterator[Trial]:
        for path in sorted(self.folder.glob("*.json")):
            if _OWN_ENTRY.fullmatch(path.name) and (trial := self.load(path.stem)):
                yield trial

    def _holds_more(self, key: str, trial: Trial) -> bool:
        try:
            earlier = self.load(key)
        except SkillEvalError:
            return False
        if earlier is None or earlier.run.ending is Ending.ERRORED:
            return False
        return earlier.score is not None or trial.run.ending is Ending.ERRORED

    def keep_files(self, workspace: Path, inputs: Mapping[str, str]) -> dict[str, SavedFile]:
        """Store what is in `workspace`. `inputs` has the digests of what was there at the start."""
        files: dict[str, SavedFile] = {}
        room = MOST_BYTES
        for path in _shallowest_first(workspace):
            name = path.relative_to(workspace).as_posix()
            files[name] = SavedFile(None)
            if path.is_symlink() or not path.is_file() or not os.access(path, os.R_OK):
                continue
            size = path.stat().st_size
            if size <= room and len(files) <= MOST_FILES:
                room -= size
                digest = self._keep(path)
                files[name] = SavedFile(
                    digest, digest != inputs.get(name), is_executable(path), name in inputs
                )
            elif name in inputs:
                files[name] = SavedFile(None, file_digest(path) != inputs[name], given=True)
        return files

    def _keep(self, path: Path) -> str:
        digest = file_digest(path)
        kept = self.contents / digest
        if kept.is_symlink() or not kept.is_file() or file_digest(kept) != digest:
            self.contents.mkdir(exist_ok=True)
            draft = self.contents / f".{os.urandom(6).hex()}.tmp"
            shutil.copyfile(path, draft)
            draft.replace(kept)
        return digest


def digests_in(workspace: Path) -> dict[str, str]:
    """Of the files that would be kept."""
    return {
        path.relative_to(workspace).as_posix(): file_digest(path)
        for path in _shallowest_first(workspace)
        if not path.is_symlink() and path.is_file() and os.access(path, os.R_OK)
    }


def _shallowest_first(workspace: Path) -> Iterator[Path]:
    folders = deque([workspace])
    while folders:
        with suppress(FileNotFoundError, PermissionError):
            for path in sorted(folders.popleft().iterdir()):
                if path.is_symlink() or not path.is_dir():
                    yield path
                elif path.name not in NOT_KEPT:
                    folders.append(path)


def _trial(record: dict[str, Any]) -> Trial:
    run = record["run"]
    return Trial(
        str(record["case_id"]),
        str(record["condition"]),
        int(record["repeat"]),
        AgentRun(
            Ending(run["ending"]),
            Fault(run["fault"]) if run["fault"] else None,
            str(run["error"]),
            str(run["text"]),
            list(map(_step, run["steps"])),
            list(map(str, run["activated"])),
            list(run["read_directly"]),
            Usage(**{name: int(count) for name, count in run["usage"].items()}),
            None if run["cost_usd"] is None else float(run["cost_usd"]),
            None if run["model"] is None else str(run["model"]),
            float(run["elapsed_seconds"]),
            run.get("confined") is True,
            list(map(str, run.get("refused_hosts", ()))),
            _rates(run),
            run.get("cut_off") is True,
        ),
        record["score"],
        record["error"],
        [AssertionResult.from_dict(result) for result in record["assertions"]],
        record["prompt"],
        {name: _saved_file(name, file) for name, file in record["files"].items()},
        {key: _verdict(result) for key, result in record["verdicts"].items()},
        int(record["attempts"]),
        float(record["timeout"]),
        str(record["note"]),
        str(record.get("context", "")),
        _occasion(record.get("occasion", {})),
    )


def _rates(run: dict[str, Any]) -> Rates | None:
    """A record keeps the prices that it was stored with. One with no such key is of the first release."""
    if "rates" not in run:
        return None if run["cost_usd"] else SONNET_RATES
    return Rates(**{name: float(rate) for name, rate in run["rates"].items()}) if run["rates"] else None


def _occasion(fields: dict[str, Any]) -> Occasion:
    names = (str(fields.get(name, "")) for name in ("skill", "agent", "model"))
    return Occasion(float(fields.get("started", 0)), *names)


def _step(fields: str | dict[str, Any]) -> str | ToolCall | UserTurn:
    if isinstance(fields, str):
        return fields
    if "message" in fields:
        return UserTurn(str(fields["message"]))
    call = ToolCall(**fields)
    return ToolCall(str(call.name), dict(call.input), str(call.id), str(call.output), call.status)


def _verdict(fields: dict[str, Any]) -> AssertionResult:
    verdict = AssertionResult.from_dict(fields)
    if (type(verdict.text), type(verdict.passed), type(verdict.evidence)) != (str, bool, str):
        raise TypeError(verdict)
    return verdict


def _saved_file(name: str, fields: dict[str, Any]) -> SavedFile:
    """A store can come with a skill, so a record must not reach outside it or the workspace."""
    file, place = SavedFile(**fields), PurePosixPath(name.replace("\\", "/"))
    if place.is_absolute() or ".." in place.parts or not _DIGEST.fullmatch(file.digest or "0" * 64):
        raise ValueError(name)
    return file
