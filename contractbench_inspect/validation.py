"""Check a folder of tasks by running each twice: its oracle must pass, and doing nothing must fail."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

import inspect_ai
from inspect_ai.log import EvalSampleSummary, read_eval_log_sample_summaries
from inspect_ai.scorer import CORRECT
from inspect_ai.solver import Generate, Solver, TaskState, solver

from contractbench_inspect.contractbench import contractbench
from contractbench_inspect.errors import SetupError
from contractbench_inspect.harbor import is_task, task_names
from contractbench_inspect.sandbox import choose_sandbox

__all__ = ["TaskCheck", "validate_tasks"]


@dataclass
class TaskCheck:
    name: str
    sandbox: str | None = None  # None if the task was refused
    oracle_reward: float | None = None  # None if there was no score
    idle_reward: float | None = None
    problems: list[str] = field(default_factory=list)


def validate_tasks(folder: Path, log_dir: Path, sandbox: str | None = None) -> list[TaskCheck]:
    """One check for each task in `folder`, or for `folder` if it is one. A broken task stops no other."""
    names = [folder.resolve().name] if is_task(folder) else task_names(folder) if folder.is_dir() else []
    if not names:
        raise SetupError(
            f"There is no task in {folder}. A task is a folder with task.toml and instruction.md."
        )
    choose_sandbox(sandbox)  # Without one, no task is at fault.

    def task(chosen: list[str], solver: str) -> inspect_ai.Task:
        return contractbench(tasks=chosen, solver=solver, sandbox=sandbox, tasks_dir=str(folder))

    checks = {name: TaskCheck(name) for name in names}
    for check in checks.values():
        try:
            check.sandbox = (task([check.name], "oracle").metadata or {})["sandbox"]
        except SetupError as error:
            check.problems.append(str(error))
    if runnable := [check.name for check in checks.values() if not check.problems]:
        idle = inspect_ai.task_with(task(runnable, "agent"), solver=do_nothing(), name="doing_nothing")
        for run, is_oracle in ((task(runnable, "oracle"), True), (idle, False)):
            episodes = _evaluate(run, log_dir)
            for name in runnable:
                checks[name].problems += _judge(checks[name], episodes[name], is_oracle)
    return list(checks.values())


@solver
def do_nothing() -> Solver:
    async def solve(state: TaskState, generate: Generate) -> TaskState:
        return state

    return solve


def _evaluate(task: inspect_ai.Task, log_dir: Path) -> dict[str, EvalSampleSummary]:
    logs = inspect_ai.eval(task, model="none", log_dir=str(log_dir), display="none", log_level="error")
    if not logs or logs[0].status == "cancelled":
        raise KeyboardInterrupt
    episodes = {str(episode.id): episode for episode in read_eval_log_sample_summaries(logs[0].location)}
    if len(episodes) < len(task.dataset):  # An image did not build, for one.
        raise SetupError(f"The tasks could not be run: {logs[0].error.message if logs[0].error else log_dir}")
    return episodes


def _judge(check: TaskCheck, episode: EvalSampleSummary, is_oracle: bool) -> Iterator[str]:
    """Notes the reward in `check`, and yields what is wrong."""
    if episode.error or not episode.scores:
        if not any(problem.startswith("It could not run") for problem in check.problems):
            yield f"It could not run: {episode.error}"
        return
    (score,) = episode.scores.values()
    details = score.metadata or {}
    if not is_oracle:
        check.idle_reward = details["reward"]
        if score.value == CORRECT:
            yield "Doing nothing passes. tests/test_outputs.py must write a reward below 1 without the work."
        return
    check.oracle_reward = details["reward"]
    if score.value != CORRECT:
        status = episode.metadata.get("oracle_returncode")
        ending = "ran out of time" if status is None else f"exited with {status}"
        yield f"The oracle fails: solution/solve.sh {ending}. {score.explanation}"
    elif details["strict"] is False:
        yield "The oracle passes, but the server's log does not show the `evidence` that task.toml names."
