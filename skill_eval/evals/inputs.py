"""Finding the files that a case names. An eval file is untrusted, so none may come from outside."""

from __future__ import annotations

import atexit
import hashlib
import os
import re
import shlex
import shutil
import tempfile
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path, PurePosixPath, PureWindowsPath

from skill_eval.core.paths import absolute
from skill_eval.core.safe_text import shorten
from skill_eval.errors import SkillEvalError
from skill_eval.skill.manifest import MANIFEST, read_manifest

PLUGIN_MANIFEST = ".claude-plugin/plugin.json"
# An agent obeys these when it finds them in its working folder, and the audit has not seen them.
AGENT_SETTINGS = re.compile(r"\.(?:agents|claude|codex|gemini|opencode|git|mcp\.json)|opencode\.jsonc?", re.I)
_NO_PATH = re.compile(r"[^/\\]{256}|[\ud800-\udc7f\udd00-\udfff]")


@dataclass
class Inputs:
    files: dict[str, Path] = field(default_factory=dict)  # place in the workspace -> source
    twins: dict[str, str] = field(default_factory=dict)  # the path that the case gave -> its flat place


@dataclass(frozen=True)
class Placed:
    """A file or folder that the case gives one place."""

    path: str
    source: str
    content: str | None = None  # in place of a source


class InputFinder:
    def __init__(self, eval_file: Path, skill_dir: Path) -> None:
        self._eval_file, self._skill = _real(eval_file), _real(skill_dir)
        # evals/ may itself be a link, which must not widen the reach of a skill's own eval file.
        own = Path(os.path.abspath(eval_file)).is_relative_to(skill_dir)  # noqa: PTH100
        self._bases = [eval_file.parent, skill_dir, skill_dir / "evals"]
        self._roots = [self._skill] if own else [self._skill, _real(eval_file.parent)]
        self.warnings: list[str] = []

    def inputs(self, names: Sequence[str], where: str, placed: Sequence[Placed] = ()) -> Inputs:
        """Each name lands under its base name, and at its own path too."""
        found = Inputs()
        for each in placed:
            _add(found, each.path, self._placed(each, where), where)
        sources = {name: self._find(name, where) for name in names}
        members = {
            name: self._members(name, source, _flat(source), where) for name, source in sources.items()
        }
        distinct = {pair for each in members.values() for pair in each.items()} | set(found.files.items())
        claims = Counter(place for place, _ in distinct)
        twins: dict[str, str] = {}
        for name, source in sources.items():
            flat, own = _flat(source), _inside_the_workspace(name)
            if own and own.name and any(claims[place] > 1 for place in members[name]):
                _add(found, name, self._members(name, source, own, where), where)
                continue
            _add(found, name, members[name], where)
            if own and own.name and not AGENT_SETTINGS.fullmatch(own.parts[0]):
                twins |= {str(own / PurePosixPath(place).relative_to(flat)): place for place in members[name]}
        folders = {str(parent) for place in found.files for parent in PurePosixPath(place).parents}
        if clash := folders & found.files.keys():
            raise SkillEvalError(
                f'{where}: "{min(clash)}" would be both a file and a folder in the workspace.'
            )
        for path, twin in twins.items():
            if path not in folders and found.files.keys().isdisjoint(
                [path, *map(str, PurePosixPath(path).parents)]
            ):
                found.twins[path] = twin
        return found

    def command(self, line: str) -> Path:
        """A check script that fails if `line` does. A program that is missing stays an error."""
        script = f"bash -c {shlex.quote(line)}\ncase $? in 0) ;; 126 | 127) exit 127 ;; *) exit 1 ;; esac\n"
        return _file_holding(script, "command.sh")

    def named_in_the_skill(self, line: str) -> list[str]:
        return [word for word in line.split() if "/" in word[1:] and os.path.isfile(f"{self._skill}/{word}")]  # noqa: PTH113

    def has_folder(self, name: str) -> bool:
        return any(os.path.isdir(base / name) for base in self._bases)  # noqa: PTH112 (pathlib raises on a long name)

    def script(self, name: str, where: str) -> Path:
        return _real(self._find(name, where))

    def other_skills(self, names: Sequence[str], where: str) -> tuple[Path, ...]:
        """By a path, or by the name of a folder beside the skill. Naming the skill itself changes nothing."""
        own = {self._skill.name, read_manifest(self._skill).name} if names else set()
        found = [self._folder_with(MANIFEST, name, where) for name in names if name not in own]
        return tuple(dict.fromkeys(folder for folder in found if folder != self._skill))

    def plugins(self, names: Sequence[str], where: str) -> tuple[Path, ...]:
        found = tuple(dict.fromkeys(self._folder_with(PLUGIN_MANIFEST, name, where) for name in names))
        if self._skill in found:
            raise SkillEvalError(f"{where}: the skill is the whole of that plugin.", 'Leave "plugins" out.')
        return found

    def _folder_with(self, marker: str, name: str, where: str) -> Path:
        _require_a_path(name, where)
        roots = [*self._roots, repository_of(self._skill) or self._skill.parent]
        for base in (*self._bases, self._skill.parent):
            folder = _real(base / name.replace("\\", "/"))
            if (folder / marker).is_file():
                if not any(folder.is_relative_to(root) for root in roots):
                    raise SkillEvalError(f"{where}: {folder} is outside the skill's repository.")
                return folder
        raise SkillEvalError(
            f'{where}: "{name}" is not a folder with a {marker}.',
            f"It is looked for in {self._bases[0]}, in the skill, and beside the skill.",
        )

    def _placed(self, placed: Placed, where: str) -> dict[str, Path]:
        _require_a_path(placed.path, where)
        place = _inside_the_workspace(placed.path)
        if place is None or (placed.content is not None and not place.name):
            raise SkillEvalError(f'{where}: the path "{placed.path}" leads out of the workspace.')
        if placed.content is not None:
            return {str(place): _file_holding(placed.content, place.name)}
        source = self._find(placed.source, where)
        if not source.is_dir() and (not place.name or placed.path.endswith(("/", "\\"))):
            place /= _flat(source)
        return self._members(placed.source, source, place, where)

    def _members(self, name: str, source: Path, place: PurePosixPath, where: str) -> dict[str, Path]:
        members = {}
        listed = sorted(source.rglob("*")) if source.is_dir() else [source]
        for member in listed or [source]:
            if not member.is_file() and (member.is_symlink() or not listed):
                reason = "it is a link that leads to no file" if listed else "it is empty"
                self.warnings.append(f"{member} will not be in the workspace: {reason}")
        for member in filter(Path.is_file, listed):
            real = self._confined(member, where)
            if real == self._eval_file:
                raise SkillEvalError(f'{where}: "{name}" would show the agent its own assertions.')
            members[str(place / member.relative_to(source).as_posix())] = real
        return members

    def _find(self, name: str, where: str) -> Path:
        _require_a_path(name, where)
        # A suite outside the skill may give its own files by their paths from the top of the repository.
        home = self._eval_file.parent
        from_above = [above for above in home.parents[:3] if (above / name).is_relative_to(home)]
        for base in (*self._bases, *from_above):
            candidate = base / name.replace("\\", "/")
            if candidate.exists():
                self._confined(candidate, where)
                return candidate
        raise SkillEvalError(
            f'{where}: "{name}" not found.',
            f"It is looked for in {self._bases[0]}, then in {self._bases[1]}.",
        )

    def _confined(self, path: Path, where: str) -> Path:
        real = _real(path)
        if not any(real.is_relative_to(root) for root in self._roots):
            message = f"{where}: {path} is outside both the skill and the folder of the eval file."
            raise SkillEvalError(message, "Copy it into evals/.")
        return real


def repository_of(skill: Path) -> Path | None:
    """The nearest git root, else a plugin's root or the folder that holds skills/. Never the user's home."""
    home = _real(absolute("~"))
    above = [folder for folder in (skill, *skill.parents) if not home.is_relative_to(folder)]
    found = [folder for marker in (".git", PLUGIN_MANIFEST) for folder in above if (folder / marker).exists()]
    if skill.parent.name == "skills":
        found += [folder for folder in above[2:3] if not folder.name.startswith(".")]
    return found[0] if found else None


def _require_a_path(name: str, where: str) -> None:
    """Authors put a file's content or a description where its name belongs."""
    if _NO_PATH.search(name):
        raise SkillEvalError(f"{where}: {shorten(name, 60)!a} cannot be the name of a file.")


def _add(found: Inputs, name: str, members: dict[str, Path], where: str) -> None:
    for path, real in members.items():
        if AGENT_SETTINGS.fullmatch(path.partition("/")[0]):
            raise SkillEvalError(f'{where}: "{name}" would change the settings of the agent.')
        if found.files.setdefault(path, real) != real:
            message = f'{where}: two of its files would both be "{path}" in the workspace.'
            raise SkillEvalError(message, "Rename one, or name the folders that hold them.")


def _file_holding(content: str, name: str) -> Path:
    data = content.encode(errors="replace")
    path = _folder_for_contents() / hashlib.sha256(data).hexdigest() / name
    path.parent.mkdir(exist_ok=True)
    path.write_bytes(data)
    return path


@cache
def _folder_for_contents() -> Path:
    folder = tempfile.mkdtemp(prefix="skill-eval-inputs-")
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    return Path(folder).resolve()


def _inside_the_workspace(path: str) -> PurePosixPath | None:
    place = PurePosixPath(path.replace("\\", "/"))
    return None if place.is_absolute() or PureWindowsPath(path).drive or ".." in place.parts else place


def _flat(source: Path) -> PurePosixPath:
    return PurePosixPath(Path(os.path.normpath(source)).name)


def _real(path: Path) -> Path:
    return Path(os.path.realpath(path))
