"""The state of each file of a subject, as the lock records it. No rule of the audit is needed."""

from __future__ import annotations

import hashlib
import os
import stat
import sys
from collections.abc import Collection, Mapping
from pathlib import Path

from skill_eval.errors import SkillEvalError
from skill_eval.history.line_endings import Checkout
from skill_eval.skill import limits
from skill_eval.skill.fingerprint import stored_name
from skill_eval.skill.git_folders import named_within
from skill_eval.skill.inventory import Skill
from skill_eval.skill.target import Target

REACHES_OUT = "../"  # an entry that is no file
_LINK, _EXECUTABLE = "link to ", " executable"


def files_of(
    target: Target,
    others: Collection[str],
    lock: Path,
    checkout: Checkout,
    approved: Mapping[str, str] | None,
) -> dict[str, str]:
    """All in its folder but the folders of `others`, and what it loads from beyond it.

    A skill with no link, no `.git` and no file beyond its folder is not read further if it is as `approved`.
    """
    files, git_folders = _listed(target, others, lock, checkout)
    if sys.platform == "win32":  # which has no run bits
        files |= {
            path: was for path, was in (approved or {}).items() if f"{files.get(path)}{_EXECUTABLE}" == was
        }
    has_links = any(state.startswith(_LINK) for state in files.values())
    if target.subject != "skill" or has_links or git_folders or files != approved:
        _add_loaded(files, target, checkout, approved or {}, git_folders)
        files.pop(os.path.relpath(lock, target.folder).replace(os.sep, "/"), None)
    return dict(sorted(files.items()))


def _listed(
    target: Target, others: Collection[str], lock: Path, checkout: Checkout
) -> tuple[dict[str, str], list[str]]:
    """The files, and the `.git` folders that were passed over."""
    root, files, git_folders = str(target.folder), {}, []
    pending = list(target.parts) if target.subject == "settings" else sorted(os.listdir(root))  # noqa: PTH208
    followed: set[Path] = set()
    while pending:
        name = pending.pop()
        path = os.path.join(root, name)  # noqa: PTH118  # a Path for each file would double the time
        if name.rpartition("/")[2] == ".git" and not target.stranger:
            git_folders.append(name)
            continue
        mode = os.lstat(path).st_mode
        if not stat.S_ISDIR(mode):
            files[stored_name(name)] = _state(path, mode, checkout)
            real = _linked_folder(Path(path), target, lock) if stat.S_ISLNK(mode) else None
            if real and real not in followed:
                followed.add(real)
                pending += sorted(f"{name}/{child.name}" for child in real.iterdir())
        elif path not in others:
            pending += sorted(f"{name.rstrip('/')}/{child}" for child in os.listdir(path))  # noqa: PTH208
        if len(files) + len(pending) > limits.SOURCE_FILES:
            raise SkillEvalError(f"{target.label} holds more than {limits.SOURCE_FILES:,} files.")
    return files, git_folders


def _linked_folder(link: Path, target: Target, lock: Path) -> Path | None:
    """Where a link leads, if that is a folder of the same project which is not listed anyway."""
    real = Path(os.path.realpath(link))
    if target.stranger or target.subject == "settings" or not real.is_dir():
        return None
    own = target.folder.resolve()
    if real.is_relative_to(own) or own.is_relative_to(real) or lock.is_relative_to(real):
        return None
    projects = [folder.resolve() for folder in (lock.parent, target.given) if folder]
    is_near = any(real.is_relative_to(each) and not Path.home().is_relative_to(each) for each in projects)
    return real if is_near else None


def _state(path: str, mode: int, checkout: Checkout) -> str:
    if stat.S_ISLNK(mode):
        return _LINK + stored_name(Path(path).readlink().as_posix())
    if not stat.S_ISREG(mode):
        return "a pipe, a socket or a device"
    is_executable = mode & stat.S_IXUSR and sys.platform != "win32"
    return f"sha256:{checkout.digest(Path(path))}" + (_EXECUTABLE if is_executable else "")


def _add_loaded(
    files: dict[str, str],
    target: Target,
    checkout: Checkout,
    approved: Mapping[str, str],
    git_folders: list[str],
) -> None:
    skill = Skill(target)
    read = {stored_name(file.path) for file in skill.files}
    read.update(named_within(skill.target.folder, git_folders, skill.texts))
    # How far beyond the folder an audit may read depends on the path that it was given.
    for name in read | {name for name in approved if name.startswith("../")}:
        path = target.folder / name
        if (name not in files or files[name].startswith(_LINK)) and path.is_file():
            content = _state(str(path.resolve()), path.stat().st_mode, checkout)
            files[name] = f"{files[name]}, {content}" if name in files else content
    # A file that it names beyond its folder may appear later, so then each check has to read the skill.
    real = target.folder.resolve()
    names_others = not all(path.is_relative_to(real) for path in skill.sought)
    if target.subject == "skill" and (names_others or REACHES_OUT in approved):
        files[REACHES_OUT] = "it names files beyond its folder"
    # Only a part of these files is the subject's, and the rest changes for other reasons.
    for file in skill.files:
        if file.name == ".claude.json" and target.subject == "settings":
            files[file.path] = _digest_of(file.text)
    for file, listing in zip(skill.listings, target.listings, strict=True):
        files[f"{file.path}#{listing.name}"] = _digest_of(listing.text)


def _digest_of(text: str) -> str:
    lines = "\n".join(filter(None, map(str.strip, text.split("\n"))))
    return f"sha256:{hashlib.sha256(lines.encode(errors='surrogatepass')).hexdigest()}"
