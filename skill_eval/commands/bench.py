"""`skill-eval bench`: what a skill adds on tasks that a server verifies."""

from __future__ import annotations

import argparse
import shlex
from collections.abc import Sequence
from dataclasses import fields
from pathlib import Path
from typing import TYPE_CHECKING

from skill_eval.commands.shared.messages import command, print_error, remark, say, show_progress, warn
from skill_eval.commands.shared.publishing import choose_destination, store_if_possible
from skill_eval.core.paths import absolute
from skill_eval.core.safe_text import printable, shorten
from skill_eval.errors import SkillEvalError
from skill_eval.evals.bench import log_folders
from skill_eval.evals.bench.extra import require_inspect, setup_errors
from skill_eval.evals.bench.measures import measure
from skill_eval.evals.bench.options import BenchOptions, check_min_lift, split_commas
from skill_eval.evals.bench.result import BenchResult
from skill_eval.evals.bench.stored import RESULT_FILE
from skill_eval.report.output import FORMATS, show
from skill_eval.report.parts.numbers import count
from skill_eval.report.results.bench import Bench
from skill_eval.report.results.task_checks import task_checks_document

if TYPE_CHECKING:
    from skill_eval.evals.bench.running import Plan

_RESUME = "To go on without repeating a finished episode, add --resume to the command that began the run."


_SANDBOX_HELP = "bwrap, docker or k8s (default: the best here that can run each task)"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--skill", dest="skills", action="append", metavar="PATH", help="a skill's folder; repeatable"
    )
    parser.add_argument(
        "--model", dest="models", action="append", metavar="MODEL", help="as Inspect names it; repeatable"
    )
    parser.add_argument(
        "--solver", choices=("agent", "oracle"), help="oracle checks the set-up, and needs no model or key"
    )
    parser.add_argument(
        "-k", "--runs", type=int, metavar="K", help="repeats of each task (default: 3, or 1 for the oracle)"
    )
    parser.add_argument("--dry-run", action="store_true", help="check skills and tasks; run no episode")
    parser.add_argument("--allow-critical", action="store_true", help="run a skill with a critical finding")
    _add_task_arguments(parser.add_argument_group("tasks"))
    _add_run_arguments(parser.add_argument_group("run"))
    _add_result_arguments(parser.add_argument_group("result"))

    own = parser.add_subparsers(dest="action", metavar="[ACTION]", title="your own tasks")
    for name, summary, operand in (
        ("new-task", "Write a working task to start from", "the new task's folder"),
        (
            "check-tasks",
            "Check that each oracle passes and doing nothing fails",
            "a task, or a folder of them",
        ),
    ):
        action = own.add_parser(name, help=summary, description=f"{summary}.")
        action.add_argument("path", metavar="DIR", help=operand)
    own.choices["check-tasks"].add_argument("--sandbox", default=argparse.SUPPRESS, help=_SANDBOX_HELP)


def _add_task_arguments(group: argparse._ActionsContainer) -> None:
    group.add_argument("--suite", choices=("contractbench", "practice"), help="default: contractbench")
    group.add_argument("--tasks", metavar="DIR", help="a folder of your own tasks, in place of a suite")
    group.add_argument("--only", action="append", metavar="NAMES", help="these tasks, separated by commas")
    group.add_argument(
        "--protocol", choices=("default", "paper", "adapter"), help="the agent's limits and prompt"
    )
    group.add_argument(
        "--isolation", choices=("split", "shared"), help="shared lets the agent reach the server's files"
    )
    group.add_argument(
        "--max-messages", type=int, metavar="N", help="of an episode (default: the protocol's)"
    )


def _add_run_arguments(group: argparse._ActionsContainer) -> None:
    group.add_argument("--sandbox", help=_SANDBOX_HELP)
    group.add_argument("-j", "--jobs", type=int, metavar="N", help="episodes at once (default: 3 a core)")
    group.add_argument("--retries", type=int, metavar="N", help="of an episode that errored (default: 2)")
    group.add_argument("--logs", metavar="DIR", help="for Inspect's logs (default: under .skill-eval/bench)")
    group.add_argument("--resume", action="store_true", help="keep the finished episodes and run the rest")
    group.add_argument("--model-costs", metavar="FILE", help="prices, as for Inspect's --model-cost-config")


def _add_result_arguments(group: argparse._ActionsContainer) -> None:
    group.add_argument(
        "--from-logs", nargs="+", default=(), metavar="PATH", help="report on stored logs; run nothing"
    )
    group.add_argument(
        "--min-lift",
        type=float,
        metavar="POINTS",
        help="fail unless each lift's interval is at or above this",
    )
    group.add_argument("--format", choices=FORMATS, default="text", help="default: text")
    group.add_argument(
        "--output",
        metavar="FILE",
        help="where the JSON is stored (default: each skill's evals/bench.json), or another format",
    )


def run(args: argparse.Namespace) -> int:
    if args.action == "new-task":
        return new_task(args.path)
    if args.action == "check-tasks":
        return check_tasks(args.path, args.sandbox)
    given = {field.name: getattr(args, field.name) for field in fields(BenchOptions)}
    return run_bench(
        BenchOptions(**{name: value for name, value in given.items() if value is not None}),
        from_logs=args.from_logs,
        min_lift=args.min_lift,
        format=args.format,
        output_path=args.output,
        dry_run=args.dry_run,
    )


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
        where.publish(Bench(result))
        return _exit_code(result, None)

    plan = _plan(options, min_lift, [where.stored, where.rendered])
    if dry_run:
        say(_size_of(plan))
        return 0
    folder, halt = _run(plan)
    result = measure(read_record([folder]), min_lift)
    halt = halt if any(each.not_run for each in result.standings) else None
    any_score = any(each.scored for each in result.standings)
    if any_score or not halt:
        where.publish(Bench(result))
    if any_score and not where.stored and not result.is_oracle:
        for skill in result.record.skills:
            own = Bench(measure(result.record.about(skill), min_lift))
            store_if_possible(own, Path(skill.path, RESULT_FILE), result.complete)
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
    show(task_checks_document(str(path), checks, str(folder)))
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


def _size_of(plan: Plan) -> str:
    who = "the oracle" if plan.options.solver == "oracle" else count(len(plan.models), "model")
    if plan.skills:
        who += f", without and with {', '.join(skill.name for skill in plan.skills)}"
    size = f"{count(plan.task_count, 'task')}, {count(plan.options.repeats, 'run')} each, {who}"
    return f"{count(plan.episodes, 'episode')} under {plan.sandbox}: {size}."


def _run(plan: Plan) -> tuple[Path, str | None]:
    """The folder of the logs, and why the run stopped early if it did."""
    from skill_eval.evals.bench import running
    from skill_eval.evals.bench.watching import Watch

    folder = running.choose_folder(plan)
    remark(_size_of(plan))
    remark(f"Logs: {folder}")
    watch = Watch(lambda seen: show_progress(f"bench: {seen.scored} scored, {seen.errors} errors so far"))
    try:
        halt = running.run(plan, folder, watch)
    except KeyboardInterrupt:
        show_progress("")
        remark(_RESUME)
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
