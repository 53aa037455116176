"""Noticing a trial in which the agent read the answers, or a skill that its arm does not have."""

from __future__ import annotations

import json
from pathlib import Path

from skill_eval.agents.protocol import AgentRun, ToolCall
from skill_eval.agents.tool_names import input_text
from skill_eval.evals.cases import Case
from skill_eval.evals.spec import TrialSpec
from skill_eval.evals.suites.finding import GRADED_KEYS
from skill_eval.skill.manifest import MANIFEST, read_manifest

_TELLING = 20  # characters: a shorter description could turn up by chance


def peeked_at(spec: TrialSpec, run: AgentRun) -> Path | None:
    """Found by the file's path in a call, or its text in a result. A confined agent can reach neither."""
    if run.confined or not run.tool_calls:
        return None
    for path in spec.off_limits:
        signs = [_marks(path, spec)] if path.name == MANIFEST else _signs_of_the_case(spec.case)
        for call in run.tool_calls:
            if _names(call, path) or any(
                marks and all(mark in call.output for mark in marks) for marks in signs
            ):
                return path
    return None


def _names(call: ToolCall, path: Path) -> bool:
    """Also `cd FOLDER && cat NAME`."""
    text = input_text(call)
    entered = any(f"cd {quote}{path.parent}{quote}" in text for quote in ("", '"', "'")) and path.name in text
    return call.status == "ok" and (str(path) in text or entered)


def _marks(manifest: Path, spec: TrialSpec) -> list[str]:
    """There are none if the trial has a right to a file with the same description."""
    description = read_manifest(manifest.parent).description
    inputs = [path.parent for path in spec.case.files.values() if path.name == MANIFEST]
    own = [read_manifest(folder).description for folder in (*spec.installed.skills, *inputs)]
    return [] if len(description) < _TELLING or description in own else ["description:", description]


def _signs_of_the_case(case: Case) -> list[list[str]]:
    """Its prompt with its checks, or with their key, since we reword a check that is an object."""
    checks = [json.dumps(text, ensure_ascii=False) for text in case.assertions]
    prompts = {json.dumps(case.prompt, ensure_ascii=escaped) for escaped in (False, True)}
    return [
        [prompt, *rest] for prompt in prompts for rest in (checks, *([f'"{key}"'] for key in GRADED_KEYS))
    ]
