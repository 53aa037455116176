"""Read Inspect's logs into a record. Only headers and summaries are read, never a transcript."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from inspect_ai.log import (
    EvalLog,
    EvalSampleSummary,
    list_eval_logs,
    read_eval_log,
    read_eval_log_sample_summaries,
)
from inspect_ai.scorer import CORRECT

from contractbench_inspect.contractbench import LOG_FORMAT_VERSION
from skill_eval.agents.protocol import AgentRun, Usage
from skill_eval.core import storage
from skill_eval.errors import SkillEvalError
from skill_eval.evals.bench import published
from skill_eval.evals.bench.record import DIMENSIONS, Condition, Episode, OfferedSkill, Record, Setup

PLAN_KEY = "skill_eval"  # in a log's metadata, if `bench` wrote it
PLAN_VERSION = 1
_TASK_SETTINGS = ("suite", "commit", "solver", "sandbox", "isolation", "protocol", "limits")
_EVAL_LIMITS = {"message_limit", "token_limit", "turn_limit", "time_limit", "working_limit", "cost_limit"}
_TRANSPORT = {"max_retries", "timeout", "attempt_timeout", "max_connections", "adaptive_connections"}

_Arm = tuple[str, OfferedSkill | None]


def read_headers(path: Path) -> list[EvalLog]:
    """Of one log, or of the contract tasks' logs in a folder."""
    if not path.exists():
        raise SkillEvalError(f"{path} does not exist.", "Name a folder of Inspect logs, or the logs.")
    files = (
        [info.name for info in list_eval_logs(str(path), recursive=False)] if path.is_dir() else [str(path)]
    )
    headers = []
    for file in sorted(files):
        try:
            header = read_eval_log(file, header_only=True)
        except Exception as error:  # Inspect passes on whatever its zip, JSON and model readers raise
            raise _unreadable(file, error) from error
        if set(_TASK_SETTINGS) <= _metadata(header).keys():
            storage.format_version(Path(file), _metadata(header), LOG_FORMAT_VERSION)
            storage.format_version(Path(file), plan_of(header), PLAN_VERSION)
            headers.append(header)
    return headers


def read_record(paths: Sequence[Path]) -> Record:
    headers = [header for path in paths for header in read_headers(path)]
    if not headers:
        raise SkillEvalError(
            f"there is no log of contract tasks in {', '.join(map(str, paths))}.",
            "Name the folder that holds the .eval files. `bench` prints it as it starts.",
        )
    for other in headers[1:]:
        if differences := differing(settings_of(headers[0]), settings_of(other)):
            raise SkillEvalError(
                f"{_file(headers[0])} and {_file(other)} cannot be compared: they differ in {differences}.",
                "Name the logs of one run.",
            )
    arms: dict[_Arm, list[EvalLog]] = defaultdict(list)
    for header in headers:  # A run that was cut short may have left a condition with no log.
        plan = plan_of(header)
        for model in plan.get("models", ()):
            for skill in (None, *(OfferedSkill(**each) for each in plan["skills"].values())):
                arms.setdefault((model, skill), [])
    for header in headers:
        arms[header.eval.model, _skill(header)].append(header)
    tasks = {name: dict.fromkeys(DIMENSIONS, "unknown") for name in _task_names(headers[0])}
    models = list(dict.fromkeys(model for model, _ in arms))
    conditions = [
        Condition(model, skill, _episodes(arms[model, skill], tasks))
        for model, skill in sorted(arms, key=lambda arm: (models.index(arm[0]), arm[1] is not None))
    ]
    started = min(header.eval.created for header in headers).replace("+00:00", "Z")
    return Record(_setup(headers), tasks, conditions, [str(path) for path in paths], started)


def plan_of(header: EvalLog) -> dict[str, Any]:
    return dict(_metadata(header).get(PLAN_KEY, {}))


def settings_of(header: EvalLog) -> dict[str, Any]:
    """All that must be the same on both sides of a comparison."""
    return {
        **{name: _metadata(header)[name] for name in _TASK_SETTINGS},
        "tasks": _task_names(header),
        "the tasks' files": plan_of(header).get("tasks_digest"),
        **_overrides(header),
    }


def differing(first: Mapping[str, Any], second: Mapping[str, Any]) -> str:
    return ", ".join(name for name in {**first, **second} if first.get(name) != second.get(name))


def _overrides(header: EvalLog) -> dict[str, Any]:
    """What flags of `inspect eval` changed."""
    spec = header.eval
    changed = spec.config.model_dump(include=_EVAL_LIMITS, exclude_none=True)
    for config in (spec.model_generate_config, header.plan.config):
        changed |= config.model_dump(exclude=_TRANSPORT, exclude_none=True)
    return changed | ({"--solver": spec.solver} if spec.solver else {})


def _setup(headers: Sequence[EvalLog]) -> Setup:
    first = headers[0]
    metadata = _metadata(first)
    reasons = [reason for header in headers for reason in _metadata(header)["not_comparable_because"]]
    if len(_task_names(first)) != published.TASKS:
        reasons.append(f"they are of all {published.TASKS} tasks")
    if metadata["protocol"] != "paper" or not any(_metadata(header)["as_published"] for header in headers):
        reasons.append("they are of a model with no skill, under --protocol paper --isolation shared")
    elif not all(_metadata(header).get("paper_sampling") for header in headers):
        reasons.append("they were made with the paper's temperature and token limit, and these logs were not")
    reasons += [f"{name} was set" for name in _overrides(first)]
    return Setup(
        **{name: metadata[name] for name in _TASK_SETTINGS},
        runs=max(header.eval.config.epochs or 1 for header in headers),
        unlike_published=list(dict.fromkeys(reasons)),
    )


def _skill(header: EvalLog) -> OfferedSkill | None:
    offered = _metadata(header)["skills"]
    if not offered:
        return None
    if planned := plan_of(header).get("skills", {}).get(offered[0]["path"]):
        return OfferedSkill(**planned)
    return OfferedSkill(*("+".join(each[key] for each in offered) for key in ("name", "path", "sha256")))


def _episodes(attempts: Sequence[EvalLog], tasks: dict[str, dict[str, str]]) -> list[Episode]:
    """Of one condition's log and of its retries, which hold the finished episodes again. Fills in `tasks`."""
    if len({header.eval.task_id for header in attempts}) > 1:
        raise SkillEvalError(
            f"these are separate runs of one model and skill: {', '.join(map(_file, attempts))}.",
            "Name the logs to use, one for each.",
        )
    found: dict[tuple[str, int], Episode] = {}
    for header in attempts:
        for summary in _finished(header):
            episode = _episode(summary, header.eval.model)
            tasks[episode.case_id] = {name: str(summary.metadata.get(name, "unknown")) for name in DIMENSIONS}
            key = episode.case_id, episode.repeat
            if key not in found or found[key].score is None:
                found[key] = episode
    return [found[key] for key in sorted(found)]


def _finished(header: EvalLog) -> Iterable[EvalSampleSummary]:
    if header.invalidated:
        raise SkillEvalError(f"{_file(header)} has invalidated episodes.", "Run them again with --resume.")
    try:
        summaries = read_eval_log_sample_summaries(header.location)
    except Exception as error:
        raise _unreadable(header.location, error) from error
    return (each for each in summaries if (each.scores or each.error) and not was_cancelled(each.error))


def was_cancelled(error: str | None) -> bool:
    """Inspect logs an episode that an interruption cut short as an error. It simply did not run."""
    return error is not None and error.startswith("CancelledError(")


def cause_of(error: str) -> str:
    """Inspect keeps an exception's repr. Its ends say what failed, with a request or traceback between."""
    if retried := re.fullmatch(r"RetryError\(<Future .* raised (\w+)>\)", error):
        return f"The model's API kept failing with {retried[1]}."
    wrapped = re.fullmatch(r"(\w+)\((['\"])(.*)\2\)", error, re.DOTALL)
    name, text = (f"{wrapped[1]}: ", wrapped[3].replace("\\'", "'")) if wrapped else ("", error)
    lines = [line.strip() for line in re.split(r"\n|(?<!\\)\\n", text)]
    return name + " ".join(dict.fromkeys(filter(None, [lines[0], *[line for line in lines if line][-1:]])))


def _episode(summary: EvalSampleSummary, model: str) -> Episode:
    used = list(summary.model_usage.values())
    usage = Usage(
        sum(each.input_tokens for each in used),
        sum(each.output_tokens for each in used),
        sum(each.input_tokens_cache_read or 0 for each in used),
        sum(each.input_tokens_cache_write or 0 for each in used),
    )
    costs = [each.total_cost for each in used if each.total_cost is not None]
    run = AgentRun(usage=usage, cost_usd=sum(costs) if costs else None, model=model)
    episode = Episode(str(summary.id), model, summary.epoch - 1, run)
    scores = [score for name, score in (summary.scores or {}).items() if name.endswith("contract_scorer")]
    if summary.error or not scores:
        episode.error = cause_of(summary.error) if summary.error else "It was not scored by contract_scorer."
        return episode
    details = scores[0].metadata or {}
    episode.score = float(scores[0].value == CORRECT)
    episode.label = None if episode.score else details["failure_label"]
    episode.strict, episode.overloaded = details["strict"], details["host_overloaded"]
    run.activated = details["skills_loaded"]
    return episode


def _metadata(header: EvalLog) -> dict[str, Any]:
    return header.eval.metadata or {}


def _task_names(header: EvalLog) -> list[str]:
    return sorted(map(str, header.eval.dataset.sample_ids or ()))


def _file(header: EvalLog) -> str:
    return Path(header.location).name


def _unreadable(file: str, error: Exception) -> SkillEvalError:
    reason = str(error).partition("\n")[0] or type(error).__name__
    return SkillEvalError(f"{file.removeprefix('file://')} is not a readable Inspect log ({reason}).")
