"""What is installed in a trial beside the skill under test: the case's other skills and its plugins."""

from __future__ import annotations

import shutil
import tempfile
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from skill_eval.errors import SkillEvalError
from skill_eval.evals.staging import StagedSkill, stage_plugin
from skill_eval.evals.world import World
from skill_eval.skill.manifest import MANIFEST


@dataclass(frozen=True)
class Company:
    """The copies for one arm. A skill that belongs to a plugin lies inside that plugin's copy."""

    skills: tuple[Path, ...]  # the one under test comes first
    plugins: tuple[Path, ...] = ()
    others: tuple[StagedSkill, ...] = ()  # all that the case added, which is the same in both arms


class CompanyStager:
    """Stages each folder once, however many cases name it."""

    def __init__(self, stage: Callable[[Path], StagedSkill], scratch: Path, withheld: Sequence[Path]) -> None:
        self._stage, self._scratch, self._withheld = stage, scratch, withheld
        self._staged: dict[Path, StagedSkill] = {}
        self._filled: dict[tuple[Path, Path], Path] = {}

    def for_arm(self, world: World, arm: Sequence[StagedSkill], tested: Sequence[Path]) -> Company:
        """`tested` are the folders of the skills under test, in any arm. No plugin brings those along."""
        skills, plugins, others = [skill.copy for skill in arm], [], []
        for source in world.plugins:
            if source not in self._staged:
                self._staged[source] = stage_plugin(source, self._fresh(), [*self._withheld, *tested])
            copy = self._staged[source].copy
            home = next((folder.parent for folder in tested if folder.is_relative_to(source)), None)
            if arm and home:
                place = home.relative_to(source) / arm[0].copy.name
                copy = self._with_skill(copy, arm[0].copy, place)
                skills[0] = copy / place
            skills += [path.parent for path in sorted(copy.glob(f"skills/*/{MANIFEST}"))]
            plugins.append(copy)
            others.append(self._staged[source])
        present = {*tested, *(skill.source for skill in arm)}
        for source in world.skills:
            if source not in present and not any(map(source.is_relative_to, world.plugins)):
                if source not in self._staged:
                    self._staged[source] = self._stage(source)
                skills.append(self._staged[source].copy)
                others.append(self._staged[source])
        skills = list(dict.fromkeys(skills))
        names = [skill.name.lower() for skill in skills]
        if repeated := [name for name in names if names.count(name) > 1]:
            raise SkillEvalError(
                f'a case would install two skills called "{repeated[0]}".',
                "An agent can hold only one skill of a name.",
            )
        return Company(tuple(skills), tuple(plugins), tuple(others))

    def _with_skill(self, plugin: Path, skill: Path, place: Path) -> Path:
        if (plugin, skill) not in self._filled:
            copy = Path(shutil.copytree(plugin, self._fresh() / plugin.name))
            shutil.copytree(skill, copy / place)
            self._filled[plugin, skill] = copy
        return self._filled[plugin, skill]

    def _fresh(self) -> Path:
        return Path(tempfile.mkdtemp(dir=self._scratch))
