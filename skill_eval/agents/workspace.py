"""Putting skills where an agent finds them, and taking them out again so that only its work remains."""

from __future__ import annotations

import posixpath
import shutil
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from skill_eval.errors import SkillEvalError

_EMPTY_REPOSITORY = {"HEAD": "ref: refs/heads/main\n", "config": "[core]\n\trepositoryformatversion = 0\n"}


@contextmanager
def installed(
    skills: Iterable[Path], workspace: Path, folder: str, shared: Mapping[str, Path]
) -> Iterator[None]:
    """Each skill is at `folder/NAME`, and each shared file where its link leads, while this lasts."""
    with ExitStack() as stack:
        for skill in skills:
            stack.enter_context(borrowed(skill, workspace, f"{folder}/{skill.name}"))
        for place, source in shared_places(folder, shared).items():
            if not (workspace / place).exists():
                stack.enter_context(borrowed(source, workspace, place))
        yield


def shared_places(folder: str, shared: Mapping[str, Path]) -> dict[str, Path]:
    return {posixpath.normpath(f"{folder}/{name}"): source for name, source in shared.items()}


@contextmanager
def borrowed(source: Path, workspace: Path, relative: str) -> Iterator[None]:
    """A copy of `source` in the workspace, removed afterwards with the folders that were made for it."""
    target = workspace.resolve() / relative
    if target.resolve() != target:
        raise SkillEvalError(f"{relative} cannot be installed, since a link in the workspace is on the way.")
    made = [parent for parent in target.parents if not parent.exists()]
    target.parent.mkdir(parents=True, exist_ok=True)
    if source.is_dir():
        shutil.copytree(source, target, symlinks=True)
    else:
        shutil.copy2(source, target, follow_symlinks=False)
    try:
        yield
    finally:
        # If the agent has put a link on the way, what lies behind it is not ours to delete.
        if target.parent.resolve() == target.parent:
            shutil.rmtree(target, ignore_errors=True)
            with suppress(OSError):
                target.unlink()
            with suppress(OSError):
                for parent in made:
                    parent.rmdir()


@contextmanager
def repository_root(workspace: Path, ignored: Iterable[str]) -> Iterator[None]:
    """Agents look for skills in parent folders up to a git root, so the workspace has to be one.

    The repository is written by hand, which needs no git and takes no hooks from the user's template.
    It stays only if the agent has used it.
    """
    git = workspace.resolve() / ".git"
    excluded = "".join(f"/{path}\n" for path in ignored)
    if git.exists():  # a case's setup made it
        exclude = git / "info/exclude"
        if git.is_dir() and exclude.resolve() == exclude and (exclude.is_file() or not exclude.exists()):
            exclude.parent.mkdir(exist_ok=True)
            with exclude.open("ab") as file:
                file.write(f"\n{excluded}".encode())
        yield
        return
    for folder in ("objects", "refs", "info"):
        (git / folder).mkdir(parents=True)
    files = {**_EMPTY_REPOSITORY, "info/exclude": excluded}
    for name, text in files.items():
        (git / name).write_bytes(text.encode())
    try:
        yield
    finally:
        with suppress(OSError):
            head = git / "HEAD"  # the agent may have made it a link to anything
            unused = head.resolve() == head and head.is_file() and head.read_bytes() == files["HEAD"].encode()
            if unused and not any(git.glob("objects/??")):
                shutil.rmtree(git)
