"""Fields of a skill that keep an agent from picking it up, or give one arm more than the skill's text."""

from __future__ import annotations

import re
from collections.abc import Sequence

from skill_eval.evals.staging import StagedSkill
from skill_eval.grading.replies import as_boolean
from skill_eval.skill.manifest import decode, read_manifest

# All of these are Claude Code's. The other agents pass over them.
_CHANGES_THE_MODEL = {"model": "that model", "effort": "that effort"}
_CHANGES_THE_RUN = {
    "context": "runs it in a conversation of its own",
    "agent": "runs it as that kind of agent",
    "hooks": "runs those hooks",
    "disallowed-tools": "takes those tools away",
}
_ONLY_BY_NAME = re.compile(r"""^\s*allow_implicit_invocation:\s*["']?false""", re.I | re.M)


def pickup_warnings(skill: StagedSkill, agent: str, is_told_to_load: bool) -> list[str]:
    manifest, reasons = read_manifest(skill.copy), []
    if not manifest.description and "description" not in manifest.unread:
        reasons.append('it has no "description", by which an agent chooses it')
    if agent == "claude" and as_boolean(manifest.fields.get("disable-model-invocation")):
        reasons.append('"disable-model-invocation" lets only a user load it')
    if agent == "claude" and manifest.fields.get("paths"):
        reasons.append('"paths" hides it until the agent touches a file that matches')
    policy = skill.copy / "agents/openai.yaml"
    if agent == "codex" and policy.is_file() and _ONLY_BY_NAME.search(decode(policy.read_bytes())):
        reasons.append('"allow_implicit_invocation" in agents/openai.yaml lets only a user load it')
    if is_told_to_load:
        reasons = [reason for reason in reasons if reason.startswith('"paths"')]
    return [f"{agent} may not pick {skill.name} up, whatever the task: {reason}" for reason in reasons]


def arm_warnings(skills: Sequence[StagedSkill], agent: str, model: str | None) -> list[str]:
    """`skills` is the one under test, or the two that are compared."""
    warnings = []
    for key, (skill, value) in _differences(skills, agent, model).items():
        effect = _CHANGES_THE_RUN.get(key) or f"switches to {_CHANGES_THE_MODEL[key]}"
        field = f'"{key}: {value}"' if isinstance(value, str) else f'"{key}"'
        warnings.append(f"{skill.name} has {field}, so only in its arm Claude Code {effect}")
    return warnings


def confounding_fields(skills: Sequence[StagedSkill], agent: str, model: str | None) -> tuple[str, ...]:
    """Those with which a difference between the arms cannot be put down to the skill's text."""
    return tuple(key for key in _differences(skills, agent, model) if key in _CHANGES_THE_MODEL)


def _differences(
    skills: Sequence[StagedSkill], agent: str, model: str | None
) -> dict[str, tuple[StagedSkill, object]]:
    found = {}
    manifests = [read_manifest(skill.copy) for skill in skills]
    for key in (*_CHANGES_THE_MODEL, *_CHANGES_THE_RUN) if agent == "claude" else ():
        values = [_unless_default(key, manifest.fields.get(key), model) for manifest in manifests]
        if values[0] != (values[1] if len(values) > 1 else None):
            found[key] = next(pair for pair in zip(skills, values, strict=True) if pair[1])
    return found


def _unless_default(key: str, value: object, model: str | None) -> object:
    defaults = {"model": ("inherit", (model or "").lower()), "context": ("inline",)}
    return None if not value or str(value).strip().lower() in defaults.get(key, ()) else value
