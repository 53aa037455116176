"""Arguments of `skill-eval report`."""

from __future__ import annotations

import argparse

from skill_eval.cli.trial_arguments import add_trial_arguments, common_arguments
from skill_eval.report.formats import FINDING_FORMATS


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("skill_path", metavar="PATH", help="the skill's folder")
    for part in ("audit", "functional", "trigger"):
        parser.add_argument(f"--skip-{part}", action="store_true", help=f"leave the {part} part out")
    parser.add_argument("--include-all", action="store_true", help="as for `audit`")
    parser.add_argument(
        "--runs-functional", type=int, default=1, metavar="N", help="repeats of each case (default: 1)"
    )
    parser.add_argument(
        "--runs-trigger", type=int, default=3, metavar="N", help="repeats of each query (default: 3)"
    )
    parser.add_argument(
        "--include-bench", action="store_true", help="show the stored result of `bench` beside the grade"
    )
    parser.add_argument("--bench-result", metavar="FILE", help="the same, from FILE and not evals/bench.json")
    add_trial_arguments(parser, output="evals/report.json", timeout=120, formats=FINDING_FORMATS)


def run(args: argparse.Namespace) -> int:
    from skill_eval.unified_report import run_unified_report

    return run_unified_report(
        args.skill_path,
        include_audit=not args.skip_audit,
        include_functional=not args.skip_functional,
        include_trigger=not args.skip_trigger,
        include_all=args.include_all,
        runs_functional=args.runs_functional,
        runs_trigger=args.runs_trigger,
        include_bench=args.include_bench,
        bench_path=args.bench_result,
        **common_arguments(args),
    )
