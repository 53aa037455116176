"""Read a stored result back. Its episodes are measured again, so this needs no Inspect."""

from __future__ import annotations

from dataclasses import fields
from pathlib import Path
from typing import Any

from skill_eval.agents.prices import SONNET, SONNET_RATES
from skill_eval.agents.protocol import AgentRun, Usage
from skill_eval.core import storage
from skill_eval.errors import SkillEvalError
from skill_eval.evals.bench.measures import measure
from skill_eval.evals.bench.record import DIMENSIONS, Condition, Episode, OfferedSkill, Record, Setup
from skill_eval.evals.bench.result import BenchResult
from skill_eval.evals.staging import StagedSkill

RESULT_FILE = "evals/bench.json"
FORMAT_VERSION = 1
_STALE = "This was measured on other files than the skill has now, or through `inspect eval`."


def result_for(skill: StagedSkill, path: Path) -> BenchResult:
    """What `path` says of this skill."""
    if not path.is_file():
        raise SkillEvalError(f"{path} not found.", f"Run `skill-eval bench --skill {skill.source}` first.")
    document = storage.read_json(path)
    try:
        storage.format_version(path, document, FORMAT_VERSION)
        record = _record(document)
        same = [each for each in record.skills if each.digest == skill.digest]
        for found in same or [each for each in record.skills if each.name == skill.name]:
            return measure(record.about(found), notes=[] if same else [_STALE])
    except (AttributeError, KeyError, TypeError, ValueError, OverflowError) as error:
        raise SkillEvalError(
            f"{path} is not a result of `bench`.", "`bench --from-logs DIR --output FILE` writes it again."
        ) from error
    raise SkillEvalError(f'{path} has no result for the skill "{skill.name}".')


def _record(document: dict[str, Any]) -> Record:
    setup = Setup(**{field.name: document["setup"][field.name] for field in fields(Setup)})
    tasks = {str(task["name"]): {name: str(task[name]) for name in DIMENSIONS} for task in document["tasks"]}
    conditions = [
        Condition(
            str(each["model"]),
            each["skill"]
            and OfferedSkill(*(str(each["skill"][field.name]) for field in fields(OfferedSkill))),
            [
                _episode(episode, each["model"], each["estimated_cost"]["model"])
                for episode in each["episodes"]
            ],
        )
        for each in document["conditions"]
    ]
    return Record(setup, tasks, conditions, list(map(str, document["logs"])), str(document["timestamp"]))


def _episode(stored: dict[str, Any], model: str, priced_as: str) -> Episode:
    usage = Usage(*(int(stored["tokens"][field.name]) for field in fields(Usage)))
    run = AgentRun(activated=stored["skills_loaded"], usage=usage, cost_usd=stored["cost"], model=model)
    if not run.cost_usd and SONNET in priced_as.split(", "):
        run.rates = SONNET_RATES
    return Episode(
        stored["task"],
        model,
        stored["run_index"],
        run,
        score={"passed": 1.0, "failed": 0.0, "errored": None}[stored["outcome"]],
        error=str(stored["error"] or ""),
        label=stored["failure_label"] and str(stored["failure_label"]),
        strict=stored["strict"],
        overloaded=bool(stored["host_overloaded"]),
    )
