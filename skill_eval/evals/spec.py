"""A trial that is planned, and what makes a stored one the same as it."""

from __future__ import annotations

import hashlib
import json
import posixpath
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from pathlib import Path

from skill_eval.agents.protocol import Access
from skill_eval.evals.cases import Case
from skill_eval.evals.company import Company
from skill_eval.evals.preparing import named_twins, scaffold_files
from skill_eval.evals.staging import StagedSkill, is_executable
from skill_eval.skill.fingerprint import file_digest


@dataclass(frozen=True)
class TrialSpec:
    case: Case
    condition: str
    repeat: int
    skills: tuple[StagedSkill, ...]  # the one under test comes first
    input_digests: Mapping[str, str] = field(default_factory=dict)
    should_trigger: bool | None = None  # set for a trigger trial, which has no assertions
    company: Company | None = None
    off_limits: tuple[Path, ...] = ()  # what the agent must not read: the evals, and another arm's skill
    stored_as: str = ""  # stands for the condition in its key, so that two commands can share a trial
    fresh: bool = False  # never taken from the store

    @property
    def access(self) -> Access:
        return Access.WORK if self.should_trigger is None else Access.READ

    @property
    def installed(self) -> Company:
        return self.company or Company(tuple(skill.copy for skill in self.skills))

    @property
    def shared(self) -> dict[str, Path]:
        """By their paths from the skills folder. A trigger trial ends before it could need one."""
        skills = (*self.skills, *self.installed.others) if self.access is Access.WORK else ()
        return {
            posixpath.normpath(f"{skill.copy.name}/{name}"): path
            for skill in skills
            for name, path in skill.shared.items()
        }

    def identity(self) -> list[object]:
        """Assertions are no part of it, so they can change under a record."""
        case, world = self.case, self.case.world
        parts = {
            "setup": world.setup,
            "scaffold": _scaffold_digests(world.scaffold_script) if world.scaffold_script else None,
            "turns": world.turns,
            "mocks": [asdict(server) for server in world.mcp_mocks],
            "others": [other.digest for other in self.installed.others],
            "env": sorted(world.env.items()),
        }
        return [
            self.stored_as or self.condition,
            self.repeat,
            case.id,
            case.prompt,
            sorted(self.input_digests.items()),
            [skill.digest for skill in self.skills],
            *sorted(name for name, path in case.files.items() if is_executable(path)),
            # Only what is in use, so that a case with none of it keeps the key that earlier releases gave it.
            *({name: value} for name, value in parts.items() if value),
        ]

    def context(self) -> str:
        """What trials of the first release lacked. Those can be regraded, but --resume runs them again."""
        has_rivals = self.should_trigger is not None and len(self.skills) > 1
        shared = sorted((name, file_digest(path)) for name, path in self.shared.items())
        parts = [named_twins(self.case), shared, has_rivals]
        return digest_of(parts) if any(parts) else ""


def digest_of(parts: object) -> str:
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()[:32]


def _scaffold_digests(script: Path) -> list[tuple[str, str]]:
    """JSON, YAML, Markdown and HTML beside the script are taken for cases and results, not for fixtures."""
    return [
        (path.relative_to(script.parent).as_posix(), file_digest(path))
        for path in scaffold_files(script)
        if path.parent != script.parent or path.suffix not in (".json", ".yaml", ".md", ".html")
    ]
