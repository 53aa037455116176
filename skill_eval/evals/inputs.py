"""Finding the files that a case names. An eval file is untrusted, so none may come from outside."""

from __future__ import annotations

import os
import re
from collections.abc import Sequence
from pathlib import Path

from skill_eval.errors import SkillEvalError

# An agent obeys these when it finds them in its working folder, and the audit has not seen them.
_AGENT_SETTINGS = re.compile(
    r"\.(?:agents|claude|codex|gemini|opencode|git|mcp\.json)|opencode\.jsonc?", re.I
)


class InputFinder:
    def __init__(self, eval_file: Path, skill_dir: Path) -> None:
        self._eval_file = _real(eval_file)
        # evals/ may itself be a link, which must not widen the reach of a skill's own eval file.
        own = Path(os.path.abspath(eval_file)).is_relative_to(skill_dir)  # noqa: PTH100
        self._bases = [eval_file.parent, skill_dir, skill_dir / "evals"]
        self._roots = [_real(skill_dir)] if own else [_real(skill_dir), _real(eval_file.parent)]

    def inputs(self, names: Sequence[str], where: str) -> dict[str, Path]:
        """Each file or folder lands in the workspace under its base name."""
        placed: dict[str, Path] = {}
        for name in names:
            source = self._find(name, where)
            base = Path(os.path.normpath(source)).name
            if _AGENT_SETTINGS.fullmatch(base):
                raise SkillEvalError(f'{where}: "{name}" would change the settings of the agent.')
            members = sorted(source.rglob("*")) if source.is_dir() else [source]
            for member in filter(Path.is_file, members):
                real, place = self._confined(member, where), (base / member.relative_to(source)).as_posix()
                if real == self._eval_file:
                    raise SkillEvalError(f'{where}: "{name}" would show the agent its own assertions.')
                if placed.setdefault(place, real) != real:
                    message = f'{where}: two of its files would both be "{place}" in the workspace.'
                    raise SkillEvalError(message, "Rename one, or name the folders that hold them.")
        return placed

    def script(self, name: str, where: str) -> Path:
        return _real(self._find(name, where))

    def _find(self, name: str, where: str) -> Path:
        for base in self._bases:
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


def _real(path: Path) -> Path:
    return Path(os.path.realpath(path))
