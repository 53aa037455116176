"""Arguments of `skill-eval trigger`."""

from __future__ import annotations

import argparse

from skill_eval.cli.trial_arguments import add_trial_arguments, common_arguments


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("skill_path", metavar="PATH", help="the skill's folder")
    parser.add_argument(
        "--queries", metavar="FILE", help="the queries (default: its evals/eval_queries.json)"
    )
    parser.add_argument("--runs", type=int, default=3, metavar="N", help="repeats of each query (default: 3)")
    parser.add_argument(
        "--with",
        dest="rivals",
        action="extend",
        nargs="+",
        default=[],
        metavar="OTHER_SKILLS",
        help="install these skills, or folders of skills, too",
    )
    add_trial_arguments(parser, output="evals/trigger_report.json", timeout=60, judged=False)


def run(args: argparse.Namespace) -> int:
    from skill_eval.trigger import run_trigger_eval

    return run_trigger_eval(
        args.skill_path, args.queries, args.runs, rivals=args.rivals, **common_arguments(args)
    )
