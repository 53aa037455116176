"""Arguments of `skill-eval compare`."""

from __future__ import annotations

import argparse

from skill_eval.cli.trial_arguments import add_case_arguments, add_trial_arguments, common_arguments


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("skill_a", metavar="A", help="the first skill's folder")
    parser.add_argument("skill_b", metavar="B", help="the second skill's folder")
    add_case_arguments(parser, whose="A's")
    add_trial_arguments(parser, output="nowhere", timeout=120)


def run(args: argparse.Namespace) -> int:
    from skill_eval.compare import run_compare

    return run_compare(args.skill_a, args.skill_b, args.evals, args.runs, **common_arguments(args))
