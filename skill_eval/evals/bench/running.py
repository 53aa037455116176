"""Plan a run, and carry it out as an Inspect eval set: one Inspect task for each model and skill."""

from __future__ import annotations

import hashlib
import io
import json
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, redirect_stdout, suppress
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

from inspect_ai import Task, eval_set
from inspect_ai._util.error import PrerequisiteError
from inspect_ai.log import EvalLog
from rich.markup import render

from contractbench_inspect._assets import cache_root
from contractbench_inspect.contractbench import contractbench
from contractbench_inspect.dataset import task_of
from contractbench_inspect.harbor import files_under
from skill_eval.core import storage
from skill_eval.core.paths import absolute, skill_folder
from skill_eval.errors import SkillEvalError
from skill_eval.evals.bench import log_folders
from skill_eval.evals.bench.logs import (
    PLAN_KEY,
    PLAN_VERSION,
    cause_of,
    differing,
    plan_of,
    read_headers,
    settings_of,
)
from skill_eval.evals.bench.options import BenchOptions, split_commas
from skill_eval.evals.bench.prices import register_prices
from skill_eval.evals.bench.record import OfferedSkill
from skill_eval.evals.bench.watching import Watch, watching
from skill_eval.evals.staging import StagedSkill, refuse_if_critical, stage
from skill_eval.skill.fingerprint import file_digest

NO_MODEL = "none/none"
# Without a bound, Inspect waits out an outage until the episode's time is up.
_CALL_RETRIES = 4


@dataclass(frozen=True)
class Plan:
    options: BenchOptions
    models: list[str]
    skills: list[StagedSkill]
    tasks: list[Task]  # without a skill, then with each
    task_arguments: dict[str, Any]
    tasks_digest: str

    @property
    def task_count(self) -> int:
        return len(self.tasks[0].dataset)

    @property
    def episodes(self) -> int:
        return len(self.models) * len(self.tasks) * self.task_count * self.options.repeats

    @property
    def sandbox(self) -> str:
        return str((self.tasks[0].metadata or {})["sandbox"])

    def stored(self) -> dict[str, Any]:
        """Kept in each log, to tell later what is missing and what has changed."""
        return {
            storage.VERSION_KEY: PLAN_VERSION,
            "models": self.models,
            "skills": {str(skill.copy): asdict(offered(skill)) for skill in self.skills},
            "task_arguments": self.task_arguments,
            "tasks_digest": self.tasks_digest,
        }


def offered(skill: StagedSkill) -> OfferedSkill:
    return OfferedSkill(skill.name, str(skill.source), skill.digest)


def make_plan(options: BenchOptions, withheld: Sequence[Path]) -> Plan:
    """All that can be refused without a model is refused here."""
    if options.model_costs:
        register_prices(absolute(options.model_costs))
    skills: dict[str, StagedSkill] = {}
    for folder in dict.fromkeys(map(skill_folder, options.skills)):
        skill = _frozen_copy(folder, withheld, options.allow_critical)
        if (twin := skills.setdefault(skill.digest, skill)) is not skill:
            raise SkillEvalError(f"{twin.source} and {folder} hold the same files.", "Name one of them.")
    arguments = {
        "suite": options.suite,
        "tasks_dir": None if options.tasks is None else str(absolute(options.tasks).resolve()),
        "tasks": sorted(split_commas(options.only)) or None,
        "solver": options.solver,
        "sandbox": options.sandbox,
        "protocol": options.protocol,
        "isolation": options.isolation,
        "max_messages": options.max_messages,
    }
    given: dict[str, Any] = {name: value for name, value in arguments.items() if value is not None}
    tasks = [contractbench(**given), *(_with_skill(skill, given) for skill in skills.values())]
    models = [NO_MODEL] if options.solver == "oracle" else split_commas(options.models)
    return Plan(options, models, list(skills.values()), tasks, given, _digest_of(tasks[0]))


def choose_folder(plan: Plan) -> Path:
    named = absolute(plan.options.logs) if plan.options.logs else None
    runs = {folder: read_headers(folder) for folder in log_folders.earlier(named, plan.options.resume)}
    obstacles = {folder: _obstacle(plan, headers) for folder, headers in runs.items() if headers}
    if named and obstacles and not plan.options.resume:
        raise SkillEvalError(f"{named} already holds a run.", "Pass --resume, or name another folder.")
    for folder, obstacle in obstacles.items():
        if not obstacle:
            return folder
    for folder, obstacle in obstacles.items():
        raise SkillEvalError(
            f"the run in {folder} cannot be resumed: {obstacle}.",
            "Give the same arguments as then, or start a new run without --resume.",
        )
    return log_folders.create(named)


def run(plan: Plan, folder: Path, watch: Watch) -> str | None:
    """The logs say how it went. Returns what may have kept episodes from starting."""
    options = plan.options
    logs: list[EvalLog] = []
    quiet = redirect_stdout(io.StringIO())  # Inspect greets there, even with no display.
    with storage.locked(folder / ".lock"), watching(watch), _inspect_errors(), quiet:
        try:
            _, logs = eval_set(
                plan.tasks,
                log_dir=str(folder),
                model=plan.models,
                epochs=options.repeats,
                metadata={PLAN_KEY: plan.stored()},
                # The conditions share the sandboxes and run side by side, so they meet the same load.
                max_tasks=len(plan.tasks) * len(plan.models),
                max_samples=options.jobs,
                max_sandboxes=options.jobs,
                max_retries=_CALL_RETRIES,
                retry_attempts=options.retries + 1,
                retry_immediate=False,
                retry_wait=1,
                log_format="eval",
                log_level="error",
                display="none",
                ctl_server=False,
            )
        except KeyboardInterrupt:
            if not watch.halt:
                raise
    return watch.halt or next((cause_of(log.error.message) for log in logs if log.error), None)


def _frozen_copy(folder: Path, withheld: Sequence[Path], allow_critical: bool) -> StagedSkill:
    """Edits during a run do not reach it. Its path follows from its files, and Inspect resumes by path."""
    copies = cache_root() / "skills"
    copies.mkdir(mode=0o700, parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=copies) as scratch:
        skill = stage(folder, Path(scratch, "staged"), withheld)
        if not allow_critical:
            refuse_if_critical(skill)
        kept = copies / skill.digest
        with suppress(OSError):  # an earlier run has left the same files there
            skill.copy.parent.rename(kept)
    return replace(skill, copy=kept / skill.copy.name)


def _with_skill(skill: StagedSkill, arguments: dict[str, Any]) -> Task:
    try:
        return contractbench(**arguments, skills=[str(skill.copy)])
    except ValueError as error:
        raise SkillEvalError(str(error).replace(str(skill.copy), str(skill.source))) from error


def _digest_of(task: Task) -> str:
    digests = {}
    for sample in task.dataset:
        contract = task_of(sample.metadata or {})
        files = files_under(contract.folder) | {f"/{n}": path for n, path in contract.image.context.items()}
        digests[contract.name] = {name: file_digest(path) for name, path in files.items()}
    return hashlib.sha256(json.dumps(digests, sort_keys=True).encode()).hexdigest()


def _obstacle(plan: Plan, headers: Sequence[EvalLog]) -> str | None:
    """A resumed run may add models, skills and repeats. Anything else would mix two experiments."""
    now = plan.stored()
    for header in headers:
        then = plan_of(header)
        if not then:
            return "`bench` did not start it"
        if changed := differing(then["task_arguments"], now["task_arguments"]):
            return f"it differs in {changed}"
        if (sandbox := settings_of(header)["sandbox"]) != plan.sandbox:
            return f"it ran under {sandbox}"
        if then["tasks_digest"] != now["tasks_digest"]:
            return "the tasks' files have changed"
        if left_out := [model for model in then["models"] if model not in plan.models]:
            return f"it has the model {left_out[0]}"
        if changed_skills := [
            skill for copy, skill in then["skills"].items() if now["skills"].get(copy) != skill
        ]:
            return f'the skill "{changed_skills[0]["name"]}" has changed or moved, or is not named'
        if (header.eval.config.epochs or 1) > plan.options.repeats:
            return f"it has --runs {header.eval.config.epochs}"
    return None


@contextmanager
def _inspect_errors() -> Iterator[None]:
    """An unknown model, or a provider whose package or key is missing."""
    try:
        yield
    except (PrerequisiteError, ValueError) as error:
        text = render(str(error.message)).plain if isinstance(error, PrerequisiteError) else str(error)
        message, _, hint = text.strip().removeprefix("ERROR: ").partition("\n")
        raise SkillEvalError(message, "\n".join(filter(None, hint.splitlines()))) from error
