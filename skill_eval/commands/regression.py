"""`skill-eval regression`: show what got worse since a snapshot or a git revision."""

from __future__ import annotations

import argparse
from contextlib import ExitStack
from pathlib import Path

from skill_eval.audit.policy import AuditOptions
from skill_eval.commands.shared.flags import add_output_arguments, add_policy_arguments
from skill_eval.commands.shared.messages import command
from skill_eval.commands.shared.selecting import add_revision_argument, settled_policy, warn_of_slips
from skill_eval.errors import SkillEvalError
from skill_eval.history import checks
from skill_eval.history.comparison import Gate
from skill_eval.history.results import RegressionReport
from skill_eval.report.output import FORMATS, check_format, write
from skill_eval.report.results.regression import Regression


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "path", metavar="PATH", help="a skill, a plugin, or a folder or project that holds some"
    )
    add = parser.add_argument_group("baseline").add_mutually_exclusive_group().add_argument
    add("--baseline", type=Path, metavar="FILE_OR_DIR", help="a stored snapshot (default: the latest)")
    add("--against", metavar="GIT_REF", help="a branch, tag or commit; needs no snapshot and stores nothing")
    add_output_arguments(parser)
    add = parser.add_argument_group("gate").add_argument
    add("--fail-on-new-capability", action="store_true", help="exit 1 if a skill can do something new")
    add(
        "--fail-on-new-suppression",
        action="store_true",
        help="exit 1 for a newly suppressed finding or a weaker policy",
    )
    add_policy_arguments(parser)
    add_revision_argument(parser.add_argument)


def run(args: argparse.Namespace) -> int:
    with ExitStack() as cleanup:
        options = settled_policy(args, [args.path], cleanup)
        warn_of_slips(checks.subjects_at(args.path, options)[1], options)
        report = _check(args, options)
    write([Regression(report, args.verbose)], args.format, args.output)
    return report.exit_code


def _check(args: argparse.Namespace, options: AuditOptions) -> RegressionReport:
    gate = Gate(args.fail_on_new_capability, args.fail_on_new_suppression)
    if args.against is None:
        return checks.check_stored(args.path, args.baseline, options, gate)
    if not args.against:
        raise SkillEvalError("--against is empty.", "Name a branch, a tag or a commit.")
    from skill_eval.history.revision import check_against

    return check_against(args.path, args.against, options, gate)


@command
def check_regression(
    skill_path: str | Path, baseline_path: str | Path | None = None, format: str = "text"
) -> int:
    """Print what got worse since a snapshot. Returns the exit code."""
    check_format(format, FORMATS)
    baseline = Path(baseline_path) if baseline_path else None
    report = checks.check_stored(skill_path, baseline, AuditOptions(), Gate())
    write([Regression(report)], format)
    return report.exit_code
