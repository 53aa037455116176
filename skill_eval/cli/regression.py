from __future__ import annotations

import argparse
from pathlib import Path

from skill_eval.cli.audit import add_policy_arguments
from skill_eval.cli.snapshot import policy_of
from skill_eval.report.history_output import FORMATS, HistoryView


def add_output_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("output").add_argument
    add("--format", choices=FORMATS, default="text", help="output format (default: text)")
    add("--output", type=Path, metavar="FILE", help="write to FILE in place of standard output")
    add("-v", "--verbose", action="store_true", help="leave nothing out of long lists")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("path", metavar="PATH", help="a skill's folder, or a folder of skills")
    add = parser.add_argument_group("baseline").add_mutually_exclusive_group().add_argument
    add("--baseline", type=Path, metavar="FILE_OR_DIR", help="a stored snapshot (default: the latest)")
    add("--against", metavar="GIT_REF", help="a branch, tag or commit; needs no snapshot and stores nothing")
    add_output_arguments(parser)
    add = parser.add_argument_group("gate").add_argument
    add("--fail-on-new-capability", action="store_true", help="exit 1 if a skill can do something new")
    add("--fail-on-new-suppression", action="store_true", help="exit 1 if a finding is newly suppressed")
    add_policy_arguments(parser)


def run(args: argparse.Namespace) -> int:
    from skill_eval.history.comparison import Gate
    from skill_eval.regression import run_regression

    gate = Gate(args.fail_on_new_capability, args.fail_on_new_suppression)
    view = HistoryView(args.format, args.output, args.verbose)
    return run_regression(args.path, args.baseline, args.against, policy_of(args), gate, view)
