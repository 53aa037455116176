"""Arguments of `skill-eval functional`."""

from __future__ import annotations

import argparse

from skill_eval.cli.trial_arguments import add_case_arguments, add_trial_arguments, common_arguments


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("skill_path", metavar="PATH", help="the skill's folder")
    add_case_arguments(parser, whose="its")
    add_trial_arguments(parser, output="evals/benchmark.json", timeout=120)


def run(args: argparse.Namespace) -> int:
    from skill_eval.functional import run_functional_eval

    return run_functional_eval(args.skill_path, args.evals, args.runs, **common_arguments(args))
