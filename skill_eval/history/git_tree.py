"""Reading a revision of the user's repository, leaving its index alone and running no filter or hook."""

from __future__ import annotations

import os
import shutil
import subprocess
import sys
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path, PureWindowsPath
from typing import NamedTuple

from skill_eval.errors import SkillEvalError
from skill_eval.skill.target import Target
from skill_eval.skill.zip_source import check_size

_LINK, _SUBMODULE = "120000", "160000"
# Inside a git hook these name the hook's repository, relative to a folder that we are not in.
_INHERITED = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_PREFIX", "GIT_COMMON_DIR")


class Entry(NamedTuple):
    path: str  # from the top of the outermost repository
    mode: str
    blob: str
    size: int
    repository: Path

    @property
    def is_link(self) -> bool:
        return self.mode == _LINK


class Revision:
    def __init__(self, inside: Path, ref: str) -> None:
        if not shutil.which("git"):
            raise SkillEvalError(
                "--against needs git, which is not installed.", "Install it, or use snapshots."
            )
        self.ref = ref
        top = _git(inside, "rev-parse", "--show-toplevel")
        if top.returncode:
            raise SkillEvalError(
                f"{inside} is not in a git work tree ({_said(top)}).",
                "Use `skill-eval snapshot` in its place.",
            )
        self.top = Path(os.fsdecode(top.stdout.removesuffix(b"\n"))).resolve()
        commit = _git(self.top, "rev-parse", "--verify", "--quiet", "--end-of-options", f"{ref}^{{commit}}")
        if commit.returncode or not commit.stdout.strip().isalnum():
            raise SkillEvalError(
                f'"{ref}" is not a commit in {self.top}.',
                "Name a branch, a tag or a commit. In a shallow clone, fetch it or set fetch-depth: 0.",
            )
        self.missing_submodules: dict[str, str] = {}  # each with its commit
        self.entries = self._list(self.top, commit.stdout.decode().strip(), "")

    def _list(self, repository: Path, commit: str, prefix: str) -> list[Entry]:
        listing = _git(repository, "ls-tree", "-rlz", "--full-tree", commit)
        if listing.returncode:
            raise SkillEvalError(f"{self.ref} cannot be read in {repository}: {_said(listing)}.", "Fetch it.")
        entries = []
        for line in os.fsdecode(listing.stdout).split("\0")[:-1]:
            facts, _, name = line.partition("\t")
            mode, _, blob, size = facts.split()
            if PureWindowsPath(name).anchor or {"..", ".git"} & set(PureWindowsPath(name.lower()).parts):
                raise SkillEvalError(
                    f'{self.ref} holds the unsafe path "{name}".', "Compare with another revision."
                )
            if mode != _SUBMODULE:
                entries.append(
                    Entry(prefix + name, mode, blob, int(size) if size.isdigit() else 0, repository)
                )
            elif (repository / name / ".git").exists() and not _git(
                repository / name, "cat-file", "-e", blob
            ).returncode:
                entries += self._list(repository / name, blob, f"{prefix}{name}/")
            else:
                self.missing_submodules[prefix + name] = blob
        return entries

    def files_named(self, names: Sequence[str]) -> set[Path]:
        """In the revision, or in the work tree and not ignored."""
        globs = [f":(glob)**/{name}" for name in names]
        listing = _git(self.top, "ls-files", "-z", "--cached", "--others", "--exclude-standard", *globs)
        earlier = [entry.path for entry in self.entries if entry.path.rpartition("/")[2] in names]
        return {self.top / path for path in (*os.fsdecode(listing.stdout).split("\0")[:-1], *earlier)}

    def ignored(self, paths: Iterable[str]) -> set[str]:
        """Those that git ignores. A tracked file is never among them."""
        submodules = {entry.repository for entry in self.entries} | {
            self.top / name for name in self.missing_submodules
        }
        own = [path for path in paths if (submodules - {self.top}).isdisjoint((self.top / path).parents)]
        answer = _git(self.top, "check-ignore", "-z", "--stdin", feed=os.fsencode("\0".join(own)))
        return set(os.fsdecode(answer.stdout).split("\0")[:-1])

    def export(self, entries: Sequence[Entry], folder: Path) -> None:
        """Every folder is made first and every link last, so that nothing is written through a link."""
        check_size(f"The skills at {self.ref}", len(entries), sum(entry.size for entry in entries))
        for parent in {(folder / entry.path).parent for entry in entries}:
            if parent.resolve() != folder.resolve() / parent.relative_to(folder):  # an earlier export's link
                raise SkillEvalError(
                    f'{self.ref} holds "{parent.name}" twice.', "Compare with another revision."
                )
            parent.mkdir(parents=True, exist_ok=True)
        links = []
        for repository in {entry.repository for entry in entries}:
            command, pipe = _command(repository, "cat-file", "--batch"), subprocess.PIPE
            with subprocess.Popen(command, stdin=pipe, stdout=pipe, env=_environment()) as git:
                for entry in (entry for entry in entries if entry.repository == repository):
                    content = self._blob(git, entry)
                    if entry.is_link:
                        links.append((folder / entry.path, os.fsdecode(content)))
                    else:
                        (folder / entry.path).unlink(missing_ok=True)
                        (folder / entry.path).write_bytes(content)
        has_links = not links or _setting(self.top, "--type=bool", "core.symlinks") != "false"
        for link, target in links:
            with suppress(OSError):  # Windows refuses most users
                if has_links:
                    link.symlink_to(target)
            if not link.is_symlink():  # as git checks one out there
                link.write_bytes(os.fsencode(target))

    def _blob(self, git: subprocess.Popen[bytes], entry: Entry) -> bytes:
        assert git.stdin and git.stdout
        git.stdin.write(f"{entry.blob}\n".encode())
        git.stdin.flush()
        header = git.stdout.readline().split()
        if len(header) != 3:
            raise SkillEvalError(f"{entry.path} at {self.ref} is not in this clone.", "Fetch that revision.")
        return git.stdout.read(int(header[2]) + 1)[:-1]


def absent_submodules(folder: Path) -> dict[Path, str]:
    """Those at or below it that are not checked out, each with its commit. They look empty."""
    if not any((above / ".gitmodules").exists() for above in (folder, *folder.parents)):
        return {}
    if not shutil.which("git"):
        raise SkillEvalError(f"{folder} may hold submodules, and git is not installed.", "Install it.")
    absent: dict[Path, str] = {}
    for line in os.fsdecode(_git(folder, "ls-files", "--stage", "-z").stdout).split("\0"):
        if line.startswith(_SUBMODULE):
            facts, _, name = line.partition("\t")
            if (folder / name / ".git").exists():
                absent |= absent_submodules(folder / name) if folder / name != folder else {}
            elif (folder / name).is_dir() and not any((folder / name).iterdir()):
                absent[folder / name] = facts.split()[1]
    return absent


def unread_submodule(folder: Path, given: Path) -> Target:
    problem = "is a submodule that is not checked out; run `git submodule update --init --recursive`"
    return Target(folder, str(folder), given=given, problem=problem)


def outermost(inside: Path) -> Path:
    """A folder of the repository that is being judged, where `inside` lies in a submodule of it."""
    while shutil.which("git"):
        lines = _git(inside, "rev-parse", "--show-toplevel", "--show-superproject-working-tree").stdout
        tops = [Path(os.fsdecode(line)) for line in lines.splitlines()]
        if len(tops) != 2 or Path.cwd().is_relative_to(tops[0]):
            break
        inside = tops[1]
    return inside


def ignored_files(folder: Path) -> set[Path]:
    """Those at or below it that git ignores, and that another checkout therefore lacks."""
    if not _can_ask_git(folder):
        return set()
    listing = _git(folder, "ls-files", "-z", "--others", "--ignored", "--exclude-standard")
    return {folder / name for name in os.fsdecode(listing.stdout).split("\0")[:-1]}


def converts_line_endings(folder: Path) -> bool:
    """By this machine's settings, which no commit can change."""
    if not _can_ask_git(folder):
        return False
    return (
        sys.platform == "win32"
        or _setting(folder, "--type=bool", "core.autocrlf") == "true"
        or _setting(folder, "core.eol") == "crlf"
    )


def converted_files(folder: Path) -> set[Path]:
    """Those at or below it that have CRLF here, and LF in a checkout on another machine."""
    if not converts_line_endings(folder):
        return set()
    listing = _git(folder, "ls-files", "--eol", "-z", "--cached", "--others", "--exclude-standard")
    converted = set()
    for line in os.fsdecode(listing.stdout).split("\0")[:-1]:
        facts, _, name = line.partition("\t")
        stored, here, *attributes = facts.split()
        path = folder / name
        if here == "w/crlf":
            if stored in ("i/lf", "i/") and {"attr/-text", "eol=crlf"}.isdisjoint(attributes):
                converted.add(path)
        elif here == "w/" and path != folder and not path.is_symlink() and (path / ".git").exists():
            converted |= converted_files(path)
    return converted


def _setting(folder: Path, *arguments: str) -> str:
    return _git(folder, "config", *arguments).stdout.decode(errors="replace").strip()


def _can_ask_git(folder: Path) -> bool:
    in_a_checkout = any((above / ".git").exists() for above in (folder, *folder.parents))
    return in_a_checkout and shutil.which("git") is not None


def _command(folder: Path, *arguments: str) -> list[str]:
    return ["git", "-C", str(folder), "-c", "core.fsmonitor=false", *arguments]


def _environment() -> dict[str, str]:
    return {key: value for key, value in os.environ.items() if key not in _INHERITED} | {
        "GIT_TERMINAL_PROMPT": "0"
    }


def _git(folder: Path, *arguments: str, feed: bytes = b"") -> subprocess.CompletedProcess[bytes]:
    command = _command(folder, *arguments)
    return subprocess.run(command, input=feed, capture_output=True, env=_environment(), check=False)


def _said(result: subprocess.CompletedProcess[bytes]) -> str:
    return result.stderr.decode(errors="replace").strip().partition("\n")[0]
