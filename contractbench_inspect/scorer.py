"""Score an episode from its verifier's reward, and sum episodes up."""

from __future__ import annotations

import json
import logging
import math
from collections import Counter, defaultdict
from collections.abc import Callable, Mapping
from dataclasses import asdict
from statistics import fmean
from typing import Any, TypedDict

from inspect_ai.scorer import (
    CORRECT,
    INCORRECT,
    Metric,
    SampleScore,
    Score,
    Scorer,
    Target,
    accuracy,
    metric,
    scorer,
    stderr,
)
from inspect_ai.solver import TaskState

from contractbench_inspect.dataset import task_of
from contractbench_inspect.evidence import SUCCESS, read_log
from contractbench_inspect.host_load import HostLoad
from contractbench_inspect.server import LOAD_KEY, VERSIONS_KEY
from contractbench_inspect.skills import loaded_skills
from contractbench_inspect.verifier import VerifierError, verify

__all__ = ["contract_scorer", "parse_reward"]

logger = logging.getLogger(__name__)


class Reward(TypedDict):
    reward: float
    success: bool
    failure_label: str
    failure_labels: list[Any]
    server_log_summary: dict[str, int]


def parse_reward(reward_txt: str | None, reward_json: str | None = None) -> Reward:
    """reward.txt decides. reward.json only explains, so a missing or damaged one changes no score."""
    try:
        reward = float(reward_txt or "")
    except ValueError:
        reward = math.nan
    if not math.isfinite(reward):
        raise VerifierError(f"reward.txt must hold one number, such as 1.0, but holds {reward_txt!r:.80}.")
    try:
        details = json.loads(reward_json or "{}")
    except ValueError:
        details = {}
    details = details if isinstance(details, dict) else {}
    failures, summary = details.get("failure_labels"), details.get("server_log_summary")
    failures = failures if isinstance(failures, list) else []
    if not (isinstance(summary, dict) and summary and all(isinstance(n, int) for n in summary.values())):
        summary = Counter(
            str(item["label"]) for item in failures if isinstance(item, dict) and "label" in item
        )
    return Reward(
        reward=reward,
        success=reward >= 1.0,
        failure_label=_primary_label(reward >= 1.0, summary),
        failure_labels=failures,
        server_log_summary=dict(summary),
    )


def _primary_label(success: bool, counts: Mapping[str, int]) -> str:
    """The benchmark's analysis rule: the commonest failure, and of equals the first to occur."""
    if success:
        return SUCCESS
    return max((label for label in counts if label != SUCCESS), key=counts.__getitem__, default="OTHER")


def _mean_over_tasks(value: Callable[[dict[str, Any]], float | None]) -> Metric:
    """Each task weighs the same, as in accuracy, however many epochs were scored. NaN if none apply."""

    def compute(scores: list[SampleScore]) -> float:
        by_task = defaultdict(list)
        for episode in scores:
            if (number := value(episode.score.metadata or {})) is not None:
                by_task[episode.sample_id].append(number)
        return fmean(map(fmean, by_task.values())) if by_task else math.nan

    return compute


def _capped_reward(episode: dict[str, Any], *categories: str) -> float | None:
    applies = not categories or episode["category"] in categories
    return min(float(episode["reward"]), 1.0) if applies else None


# These see every epoch: a reduced score keeps the metadata of the first epoch alone.
@metric(scores="unreduced")
def strict_accuracy() -> Metric:
    return _mean_over_tasks(lambda episode: episode["strict"])


@metric(scores="unreduced")
def mean_reward() -> Metric:
    return _mean_over_tasks(_capped_reward)


@metric(scores="unreduced")
def validity_rate() -> Metric:
    return _mean_over_tasks(lambda episode: _capped_reward(episode, "validity", "both"))


@metric(scores="unreduced")
def integrity_rate() -> Metric:
    return _mean_over_tasks(lambda episode: _capped_reward(episode, "integrity", "both"))


@metric(scores="unreduced")
def overloaded_rate() -> Metric:
    return _mean_over_tasks(lambda episode: episode["host_overloaded"])


@scorer(
    metrics=[
        accuracy(),
        stderr(),
        strict_accuracy(),
        mean_reward(),
        validity_rate(),
        integrity_rate(),
        overloaded_rate(),
    ]
)
def contract_scorer() -> Scorer:
    """CORRECT for a reward of 1.0 or more. A server or verifier that failed is an error, never a 0."""

    async def score(state: TaskState, target: Target) -> Score:
        task = task_of(state.metadata)
        verdict = await verify(state, task)
        choked = verdict.reward_txt is None
        reward = parse_reward("0" if choked else verdict.reward_txt, verdict.reward_json)
        log = list(read_log(verdict.server_log))
        counts = reward["server_log_summary"] or Counter(
            str(entry["failure_label"]) for entry in log if "failure_label" in entry
        )
        label = _primary_label(reward["success"], counts)
        strict = reward["success"] and task.evidence.shown_by(log) if task.evidence else None
        load = HostLoad(**state.store.get(LOAD_KEY, {}))
        notes = [f"Reward {reward['reward']:g}, {label}."]
        if choked:
            notes.append("The verifier could not read the agent's output.")
        if reward["success"] and strict is False:
            notes.append("The server's log does not show the work.")
        if load.overloaded:
            notes.append("The host was too loaded to be fair: lower --max-samples, or stop other work.")
            logger.warning("%s, epoch %s: %s", task.name, state.epoch, notes[-1])
        return Score(
            value=CORRECT if reward["success"] else INCORRECT,
            answer=f"reward={reward['reward']}",
            explanation=" ".join(notes),
            metadata={
                "reward": reward["reward"],
                "strict": strict,
                "failure_label": label,
                "server_log_summary": dict(counts),
                "tier": task.tier,
                "family": task.family,
                "category": task.category,
                "skills_loaded": loaded_skills(state),
                "malformed_output": choked,
                "output_left_behind": verdict.output_left_behind,
                "server_versions": state.store.get(VERSIONS_KEY),
                "host_overloaded": load.overloaded,
                "host_load": asdict(load),
            },
        )

    return score
