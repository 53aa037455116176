"""`skill-eval verify`: check that all is as it was approved."""

from __future__ import annotations

import argparse
from contextlib import ExitStack

from skill_eval.commands.shared.flags import add_output_arguments
from skill_eval.commands.shared.lock_flags import add_lock_arguments
from skill_eval.commands.shared.selecting import add_revision_argument, settled_policy
from skill_eval.history import lock
from skill_eval.history.lock_scope import scope_of
from skill_eval.history.verifying import verify
from skill_eval.report.output import FINDING_FORMATS, write
from skill_eval.report.results.verify import Verification


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_lock_arguments(parser)
    add_revision_argument(parser.add_argument, " and the lock")
    add_output_arguments(parser, FINDING_FORMATS)


def run(args: argparse.Namespace) -> int:
    with ExitStack() as cleanup:
        options = settled_policy(args, args.paths, cleanup)
        approvals = lock.read(args.lock, options.mirror)
        scope = scope_of(args.lock, args.paths, args.installed, args.include_all, cleanup)
        scope.settle(options, approvals)
        report = verify(scope, approvals, options)
    write([Verification(report, args.verbose)], args.format, args.output)
    return report.exit_code
