"""Find the tasks of a suite, fetching ContractBench's on first use."""

from __future__ import annotations

import os
import re
import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import quote

from filelock import FileLock

from contractbench_inspect._assets import (
    CONTRACTBENCH_REPO_URL,
    PINNED_CONTRACTBENCH_REF,
    PRACTICE_DIR,
    TASKS_SUBDIR,
    cache_root,
    setting,
    user_path,
)
from contractbench_inspect.errors import SetupError

_OVERRIDES = ("CONTRACTBENCH_TASKS_DIR", "CONTRACTBENCH_REPO_URL", "CONTRACTBENCH_REF")
_FETCH_SECONDS = 300
# Set by git for its hooks. They would point our commands at the user's own repository.
_OTHER_REPOSITORY = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_OBJECT_DIRECTORY", "GIT_COMMON_DIR")
# The tasks are byte-exact, whatever the user's git settings.
_VERBATIM = (
    "core.autocrlf=false",
    "core.eol=lf",
    f"core.attributesFile={os.devnull}",
    f"core.hooksPath={os.devnull}",
)


@dataclass(frozen=True)
class Source:
    suite: str  # "contractbench", "practice" or "custom"
    root: Path
    repository: str | None = None
    commit: str | None = None
    not_comparable_because: tuple[str, ...] = ()


class _GitFailed(Exception):
    pass


def find_source(suite: str, tasks_dir: str | Path | None = None) -> Source:
    if tasks_dir is not None:
        if suite == "practice":
            raise SetupError("Give either suite=practice or tasks_dir, not both.")
        return Source(
            "custom", _folder(tasks_dir, "tasks_dir"), None, None, ("these are a team's own tasks",)
        )
    if suite == "practice":
        return Source("practice", PRACTICE_DIR, None, None, ("these are the practice tasks",))
    folder, url, ref = map(setting, _OVERRIDES)
    if folder:
        root = _folder(folder, _OVERRIDES[0])
        root = root / TASKS_SUBDIR if (root / TASKS_SUBDIR).is_dir() else root
        return Source(suite, root, None, _commit_if_unchanged(root), (f"{_OVERRIDES[0]} is set",))
    url, ref = url or CONTRACTBENCH_REPO_URL, ref or PINNED_CONTRACTBENCH_REF
    changed = (url != CONTRACTBENCH_REPO_URL, ref != PINNED_CONTRACTBENCH_REF)
    reasons = tuple(
        f"{name} is set" for name, differs in zip(_OVERRIDES[1:], changed, strict=True) if differs
    )
    checkout, commit = _cached_checkout(url, ref)
    return Source(suite, checkout / TASKS_SUBDIR, _without_credentials(url), commit, reasons)


def _folder(path: str | Path, given_as: str) -> Path:
    folder = user_path(path)
    if not folder.is_dir():
        raise SetupError(f"{given_as}: {folder} is not a folder. Name the one that holds the task folders.")
    return folder


def _cached_checkout(url: str, ref: str) -> tuple[Path, str]:
    if not re.fullmatch(r"\w[\w./+-]*", ref):
        raise SetupError(f"CONTRACTBENCH_REF={ref!r} is not a branch, a tag or a full commit id.")
    if not shutil.which("git"):
        raise SetupError(f"Fetching ContractBench needs git. Install it. {_ways_on(ref)}")
    # The prefix keeps a branch called "build" out of the folder of Compose projects.
    checkout = cache_root() / (ref if _is_commit_id(ref) else f"ref-{quote(ref, safe='')}")
    try:
        checkout.parent.mkdir(parents=True, exist_ok=True)
        if commit := _verified_commit(checkout, url, ref):
            return checkout, commit
        with FileLock(f"{checkout}.lock"):
            return checkout, _verified_commit(checkout, url, ref) or _fetch(checkout, url, ref)
    except OSError as error:
        raise SetupError(
            f"Cannot use the cache at {checkout.parent}: {error.strerror}. "
            "Set CONTRACTBENCH_INSPECT_CACHE_DIR to a folder that you can write."
        ) from None


def _verified_commit(checkout: Path, url: str, ref: str) -> str | None:
    if not (checkout / ".git").is_dir():
        return None
    commit = _commit_if_unchanged(checkout)
    if _is_commit_id(ref):
        return commit if commit == ref.lower() else None
    try:  # A name means nothing without its repository.
        return commit if _git(checkout, "config", "contractbench.url") == _without_credentials(url) else None
    except _GitFailed:
        return None


def _commit_if_unchanged(folder: Path) -> str | None:
    try:
        changes = _git(folder, "status", "--porcelain", "--ignored", "--untracked-files=all", "--", ".")
        return None if changes else _git(folder, "rev-parse", "--verify", "HEAD")
    except _GitFailed:
        return None


def _fetch(checkout: Path, url: str, ref: str) -> str:
    """The checkout appears by a rename, so an interrupted fetch leaves only a draft for the next to clear."""
    draft = Path(f"{checkout}.partial")
    shutil.rmtree(draft, ignore_errors=True)
    draft.mkdir()
    location = str(user_path(url)) if ":" not in url else url
    try:
        _git(draft, "init", "--quiet", "--template=")
        _git(draft, "config", "--", "contractbench.url", _without_credentials(url))
        _git(draft, "fetch", "--quiet", "--depth=1", "--no-tags", "--", location, ref)
        _git(draft, "checkout", "--quiet", "--detach", "FETCH_HEAD")
        (draft / ".git/FETCH_HEAD").unlink()
        commit = _verified_commit(draft, url, ref)
        if not commit or not (draft / TASKS_SUBDIR).is_dir():
            raise _GitFailed(f"what arrived is not that commit with a {TASKS_SUBDIR} folder")
    except _GitFailed as failure:
        shutil.rmtree(draft, ignore_errors=True)
        damaged = f" The copy in {checkout} no longer matches it." if checkout.exists() else ""
        message = f"Could not fetch ContractBench at {ref} from {url} ({failure}).{damaged} {_ways_on(ref)}"
        raise SetupError(_without_credentials(message)) from None
    shutil.rmtree(checkout, ignore_errors=True)
    draft.rename(checkout)
    return commit


def _git(folder: Path, *arguments: str) -> str:
    env = {name: value for name, value in os.environ.items() if name not in _OTHER_REPOSITORY}
    settings = [word for value in _VERBATIM for word in ("-c", value)]
    try:
        result = subprocess.run(
            ["git", "--no-optional-locks", *settings, *arguments],
            cwd=folder,
            env=env | {"GIT_TERMINAL_PROMPT": "0"},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            errors="replace",
            timeout=_FETCH_SECONDS,
            check=False,
        )
    except subprocess.TimeoutExpired:
        raise _GitFailed(f"no answer in {_FETCH_SECONDS} s") from None
    except OSError as error:
        raise _GitFailed(error.strerror) from None
    if result.returncode:
        raise _GitFailed(result.stderr.strip().partition("\n")[0])
    return result.stdout.strip()


def _is_commit_id(ref: str) -> bool:
    return bool(re.fullmatch(r"[0-9a-fA-F]{40}", ref))


def _without_credentials(text: str) -> str:
    return re.sub(r"(?<=://)[^/\s]*@", "", text)


def _ways_on(ref: str) -> str:
    return (
        f"Without a network, set CONTRACTBENCH_TASKS_DIR to a checkout of {ref}, set CONTRACTBENCH_REPO_URL "
        "to a mirror, or run the bundled tasks with -T suite=practice."
    )
