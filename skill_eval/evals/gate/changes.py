"""What differs between two versions of a skill, and between their suites."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import asdict
from pathlib import Path
from typing import Literal, NamedTuple

from skill_eval.evals.cases import Case, Query, Suite
from skill_eval.evals.staging import StagedSkill
from skill_eval.skill.fingerprint import file_digest
from skill_eval.skill.manifest import read_manifest

# The description, and all else that an agent chooses a skill by.
_PICKUP_FIELDS = ("name", "description", "when_to_use", "disable-model-invocation", "paths")
_PICKUP_FILE = "agents/openai.yaml"


class SuiteChange(NamedTuple):
    kind: Literal["case", "query"]
    id: str
    change: Literal["removed", "edited"]
    parts: list[str]  # of one that was edited


def is_same_skill(before: StagedSkill, after: StagedSkill) -> bool:
    return before.digest == after.digest and _digests(before.shared) == _digests(after.shared)


def pickup_changed(before: StagedSkill, after: StagedSkill) -> bool:
    def pickup(skill: StagedSkill) -> list[object]:
        fields, policy = read_manifest(skill.copy).fields, skill.copy / _PICKUP_FILE
        return [*map(fields.get, _PICKUP_FIELDS), policy.is_file() and file_digest(policy)]

    return pickup(before) != pickup(after)


def suite_changes(before: Suite[Case] | Suite[Query], after: Suite[Case] | Suite[Query]) -> list[SuiteChange]:
    """A case that can no longer be scored counts as removed."""
    now = {item.id: _parts(item) for item in after.items}
    changes = []
    for item in before.items:
        kind: Literal["case", "query"] = "case" if isinstance(item, Case) else "query"
        if item.id not in now:
            changes.append(SuiteChange(kind, item.id, "removed", []))
        elif edited := [name for name, value in _parts(item).items() if now[item.id][name] != value]:
            changes.append(SuiteChange(kind, item.id, "edited", edited))
    return changes


def _parts(item: Case | Query) -> dict[str, object]:
    case, world = item if isinstance(item, Case) else item.as_case(), item.world
    return {
        "prompt": [case.prompt, world.turns],
        "assertions": [sorted(case.assertions), case.weights],
        "should_trigger": isinstance(item, Query) and item.should_trigger,
        "files": _digests(case.files),
        "check scripts": _digests(case.scripts),
        "setup": [world.setup, world.scaffold_script and file_digest(world.scaffold_script), world.env],
        "mocks": [asdict(server) for server in world.mcp_mocks],
        "skills": [folder.name for folder in (*world.skills, *world.plugins)],
        "timeout": world.timeout,
    }


def _digests(files: Mapping[str, Path]) -> dict[str, str]:
    return {name: file_digest(path) for name, path in files.items() if path.is_file()}
