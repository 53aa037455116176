from __future__ import annotations

import argparse

from skill_eval.cli.audit import add_policy_arguments
from skill_eval.cli.regression import add_output_arguments
from skill_eval.cli.snapshot import policy_of
from skill_eval.report.history_output import HistoryView


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("path", metavar="PATH", help="a skill's folder")
    add = parser.add_argument_group("versions").add_argument
    add("--save", action="store_true", help="store the skill as it is now, in place of checking it")
    add("--label", metavar="LABEL", help="name of the version that --save stores (default: the time)")
    add("--history", action="store_true", help="list the stored versions, and do nothing else")
    add_output_arguments(parser)
    add = parser.add_argument_group("gate (default: exit 1 on any change)").add_argument
    add(
        "--auto-regression", action="store_true", help="after a change, run regression and take its exit code"
    )
    add(
        "--fail-on-new-capability",
        action="store_true",
        help="exit 1 for a change only if the skill can do something new",
    )
    add_policy_arguments(parser)


def run(args: argparse.Namespace) -> int:
    from skill_eval import lifecycle

    if args.history:
        lifecycle.list_versions(args.path)
        return 0
    if args.save:
        lifecycle.store_version(args.path, args.label, policy_of(args))
        return 0
    check = lifecycle.Check(policy_of(args), args.fail_on_new_capability, args.auto_regression)
    return lifecycle.run_check(args.path, check, HistoryView(args.format, args.output, args.verbose))
