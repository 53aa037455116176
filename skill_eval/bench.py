"""`skill-eval bench`: what a skill adds on tasks that a server verifies."""

from __future__ import annotations

import shlex
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from skill_eval.core.safe_text import printable, shorten
from skill_eval.errors import SkillEvalError, command, print_error
from skill_eval.evals.bench import log_folders
from skill_eval.evals.bench.extra import require_inspect, setup_errors
from skill_eval.evals.bench.measures import measure
from skill_eval.evals.bench.options import BenchOptions, check_min_lift, split_commas
from skill_eval.evals.bench.result import BenchResult
from skill_eval.evals.bench.stored import RESULT_FILE
from skill_eval.evals.output import choose_destination, publish, store_if_possible
from skill_eval.evals.session import absolute, warn
from skill_eval.report.terminal import Painter, show_progress
from skill_eval.report.text.bench import render_bench_plan, render_task_checks

if TYPE_CHECKING:
    from skill_eval.evals.bench.running import Plan

__all__ = ["BenchOptions", "run_bench"]

_RESUME = "To go on without repeating a finished episode, run the same command with --resume."


@command
def run_bench(
    options: BenchOptions | None = None,
    *,
    from_logs: Sequence[str | Path] = (),
    min_lift: float | None = None,
    format: str = "text",
    output_path: str | Path | None = None,
    dry_run: bool = False,
) -> int:
    """Return 0 for a pass, 1 if a skill misses `min_lift` or an oracle fails, and 2 if there is no answer."""
    options = options or BenchOptions()
    check_min_lift(min_lift)
    where = choose_destination(format, output_path, None)
    require_inspect()
    from skill_eval.evals.bench.logs import read_record

    if from_logs:
        if options != BenchOptions() or dry_run:
            raise SkillEvalError(
                "--from-logs runs nothing, and takes only --min-lift, --format and --output."
            )
        result = measure(read_record(list(map(absolute, from_logs))), min_lift)
        publish(result, format, where)
        return _exit_code(result, None)

    plan = _plan(options, min_lift, [where.stored, where.rendered])
    if dry_run:
        print(render_bench_plan(plan))
        return 0
    folder, halt = _run(plan)
    result = measure(read_record([folder]), min_lift)
    halt = halt if any(each.not_run for each in result.standings) else None
    any_score = any(each.scored for each in result.standings)
    if any_score or not halt:
        publish(result, format, where)
    if any_score and not where.stored and not result.is_oracle:
        for skill in result.record.skills:
            store_if_possible(measure(result.record.about(skill), min_lift), Path(skill.path, RESULT_FILE))
    return _exit_code(result, halt)


@command
def new_task(path: str | Path) -> int:
    from contractbench_inspect.authoring import scaffold_task

    with setup_errors():
        written = scaffold_task(Path(path).expanduser())
    lines = [f"Wrote a working task to {path}:", *(f"  {name}" for name in written)]
    lines.append(f"Make it yours, then run `skill-eval bench check-tasks {shlex.quote(str(path))}`.")
    print("\n".join(map(printable, lines)))
    return 0


@command
def check_tasks(path: str | Path, sandbox: str | None = None) -> int:
    """Return 0 if each task's oracle passes and doing nothing fails, and 1 if not."""
    require_inspect()
    from contractbench_inspect.validation import validate_tasks

    folder = log_folders.create(None, prefix="check-")
    with setup_errors():
        checks = validate_tasks(absolute(path), folder, sandbox)
    print(render_task_checks(checks, str(folder), Painter(sys.stdout)))
    return 1 if any(check.problems for check in checks) else 0


def _plan(options: BenchOptions, min_lift: float | None, outputs: Sequence[Path | None]) -> Plan:
    from skill_eval.evals.bench.running import make_plan

    options.validate()
    if min_lift is not None and (not options.skills or options.solver == "oracle"):
        raise SkillEvalError("--min-lift needs a --skill and a --model. The oracle has no lift.")
    if options.solver == "oracle" and split_commas(options.models):
        warn("the oracle calls no model, so --model is not checked")
    # A team's tasks hold their solutions, and may well be kept beside the skill.
    withheld = [absolute(path).resolve() for path in (*outputs, options.logs, options.tasks) if path]
    with setup_errors():
        plan = make_plan(options, withheld)
    for skill in plan.skills:
        for name in skill.left_out:
            warn(f"{skill.name}: {name} is not offered, since it is not a file of the skill itself")
    return plan


def _run(plan: Plan) -> tuple[Path, str | None]:
    """The folder of the logs, and why the run stopped early if it did."""
    from skill_eval.evals.bench import running
    from skill_eval.evals.bench.watching import Watch

    folder = running.choose_folder(plan)
    print(render_bench_plan(plan), printable(f"Logs: {folder}"), sep="\n", file=sys.stderr)
    watch = Watch(lambda seen: show_progress(f"bench: {seen.scored} scored, {seen.errors} errors so far"))
    try:
        halt = running.run(plan, folder, watch)
    except KeyboardInterrupt:
        show_progress("")
        print(_RESUME, file=sys.stderr)
        raise
    show_progress("")
    return folder, halt


def _exit_code(result: BenchResult, halt: str | None) -> int:
    if result.complete:
        return 0 if result.passed else 1
    planned = sum(each.planned for each in result.standings)
    missing = planned - sum(each.scored for each in result.standings)
    reason = f"the run stopped early: {shorten(halt, 400)}" if halt else ""
    print_error(SkillEvalError(reason or f"{missing} of {planned} episodes have no score.", _RESUME))
    return 2
