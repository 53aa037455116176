"""Arguments of `skill-eval bench`."""

from __future__ import annotations

import argparse
from dataclasses import fields

from skill_eval.evals.bench.options import BenchOptions
from skill_eval.report.formats import VIEW_FORMATS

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
    group.add_argument(
        "--format", choices=("text", "json", *VIEW_FORMATS), default="text", help="default: text"
    )
    group.add_argument(
        "--output",
        metavar="FILE",
        help="where the JSON is stored (default: each skill's evals/bench.json), or another format",
    )


def run(args: argparse.Namespace) -> int:
    from skill_eval import bench

    if args.action == "new-task":
        return bench.new_task(args.path)
    if args.action == "check-tasks":
        return bench.check_tasks(args.path, args.sandbox)
    given = {field.name: getattr(args, field.name) for field in fields(BenchOptions)}
    return bench.run_bench(
        BenchOptions(**{name: value for name, value in given.items() if value is not None}),
        from_logs=args.from_logs,
        min_lift=args.min_lift,
        format=args.format,
        output_path=args.output,
        dry_run=args.dry_run,
    )
