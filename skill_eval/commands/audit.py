"""`skill-eval audit`: check skills without running them."""

from __future__ import annotations

import argparse
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import replace
from itertools import chain

from skill_eval.audit.batch import audit_each, matches_among
from skill_eval.audit.engine import AuditOptions, unaudited
from skill_eval.commands.shared.confine import add_confine_arguments, calls_for
from skill_eval.commands.shared.flags import add_output_arguments, add_policy_arguments
from skill_eval.commands.shared.messages import print_error, remark, show_progress
from skill_eval.commands.shared.selecting import add_revision_argument, select, settled_policy
from skill_eval.errors import SkillEvalError
from skill_eval.report import output
from skill_eval.report.results.audit import Audits
from skill_eval.schemas import AuditReport
from skill_eval.skill.discovery import Target
from skill_eval.skill.sources import open_source

_FORMATS = ("text", "json", "jsonl", "markdown", "html", "junit", "github", "sarif")
_ONE_AT_A_TIME = ("json", "jsonl", "quiet")


def _score(text: str) -> int:
    if not text.isdecimal() or int(text) > 100:
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number from 0 to 100")
    return int(text)


def _count(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number above 0")
    return int(text)


def add_common_arguments(parser: argparse.ArgumentParser) -> None:
    """Those that `probe` takes too."""
    parser.add_argument(
        "paths",
        nargs="*",
        metavar="PATH",
        help="a skill, a plugin, a marketplace, a folder or project of them, an archive, or a git URL",
    )
    parser.add_argument(
        "--installed",
        action="store_true",
        help="audit all that your agents would load, for you and in the current project",
    )
    add = add_output_arguments(
        parser, _FORMATS, "also show INFO findings, every repeat and every file"
    ).add_argument
    add("-q", "--quiet", action="store_true", help="one line for each skill, whatever the format")
    add("--explain", action="store_true", help="say why each finding matters")
    add("--pedantic", action="store_true", help="also show low-confidence findings, which cost no points")
    add("--omit-suppressed", action="store_true", help="with --format sarif, leave accepted findings out")
    add = parser.add_argument_group("gate").add_argument
    add("--fail-on-warning", action="store_true", help="exit 1 on a WARNING")
    add(
        "--min-score",
        type=_score,
        metavar="N",
        help="exit 1 below this score (default: the config's, else off)",
    )
    add_policy_arguments(parser)
    parser.add_argument(
        "--jobs", type=_count, default=0, metavar="N", help="processes (default: one for each core)"
    )


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_common_arguments(parser)
    add_revision_argument(parser.add_argument)
    review = parser.add_argument_group("second opinion")
    add = review.add_argument
    add(
        "--review",
        action="store_true",
        help="also ask a model, with no tools, if the skill does what it says",
    )
    add("--agent", default="claude", help="the agent for --review (default: claude)")
    add("--model", help="the model for --review (default: the agent's own)")
    add("--timeout", type=_count, default=120, metavar="SECONDS", help="for each review (default: 120)")
    add_confine_arguments(review)


def run(args: argparse.Namespace) -> int:
    if args.installed and args.review:
        raise SkillEvalError("--review would show your settings to a model.", "Name the skills to review.")
    return on_targets(args, audit_targets)


def on_targets(
    args: argparse.Namespace, check: Callable[[list[Target], argparse.Namespace, list[AuditReport]], int]
) -> int:
    """Open what the arguments name, and return the exit code that `check` gives for it."""
    if not (args.paths or args.installed):
        hint = f"For example: skill-eval {args.command} my-skill"
        raise SkillEvalError(f"{args.command} needs a PATH, or --installed.", hint)
    if args.omit_suppressed and args.format != "sarif":
        raise SkillEvalError("--omit-suppressed is for --format sarif.", "The other formats mark them.")
    with ExitStack() as cleanup:
        targets, unopened = _open_all(args.paths, args.include_all, cleanup)
        targets += _installed() if args.installed else []
        if not (targets or unopened):
            remark("No skill, plugin or agent settings are installed for this user or this project.")
            return 0
        return check(targets, args, unopened)


def audit_targets(
    targets: list[Target], args: argparse.Namespace, unopened: Sequence[AuditReport] = ()
) -> int:
    with ExitStack() as cleanup:
        options = settled_policy(args, args.paths, cleanup)._replace(min_score=args.min_score)
        targets, excluded = select(targets, options)
        return publish(chain(_audit_all(targets, options, args), unopened), args, excluded=excluded)


def publish(
    reports: Iterable[AuditReport],
    args: argparse.Namespace,
    describe: type[Audits] = Audits,
    excluded: Sequence[Target] = (),
) -> int:
    """Print the reports as the flags ask, and return the exit code."""
    exit_codes = {0}

    def gated(reports: Iterable[AuditReport]) -> Iterator[AuditReport]:
        for report in reports:
            exit_codes.add(report.exit_code(args.fail_on_warning))
            if report.error:
                print_error(SkillEvalError(report.findings[0].detail, report.findings[0].fix or ""))
            yield replace(report, suppressed=[]) if args.omit_suppressed else report

    _write(gated(reports), args, describe, [target.label for target in excluded])
    return max(exit_codes)


def _write(
    reports: Iterable[AuditReport], args: argparse.Namespace, describe: type[Audits], excluded: list[str]
) -> None:
    format = "quiet" if args.quiet else args.format
    groups = ([report] for report in reports) if format in _ONE_AT_A_TIME else [list(reports)]
    results = (
        describe(group, args.verbose, args.explain, args.pedantic, args.fail_on_warning, excluded)
        for group in groups
    )
    output.write(results, format, args.output)


def _open_all(
    names: Sequence[str], everywhere: bool, cleanup: ExitStack
) -> tuple[list[Target], list[AuditReport]]:
    targets: dict[tuple[str, bool], Target] = {}
    unopened = []
    for name in dict.fromkeys(names):
        try:
            source = open_source(name, cleanup, everywhere)
        except SkillEvalError as error:
            unopened.append(unaudited(name, error))
            continue
        targets |= {target.key: target for target in source.targets}
        if source.files_outside:
            remark(
                f"note: {source.files_outside:,} file(s) in {name} belong to no skill, plugin or settings, "
                "and were not read unless a report lists them."
            )
    return list(targets.values()), unopened


def _installed() -> list[Target]:
    from skill_eval.skill.installed import Machine, find_installed

    installed = find_installed(Machine.current())
    if installed.switched_off:
        remark(
            f"note: these plugins are switched off, and were not audited: {', '.join(installed.switched_off)}"
        )
    return installed.targets


def _audit_all(
    targets: list[Target], options: AuditOptions, args: argparse.Namespace
) -> Iterator[AuditReport]:
    extras = matches_among(targets)
    if args.review:
        from skill_eval.grading.review import review_each

        calls = calls_for(args.agent, args.model, args.confine, args.allow_host)
        reviews = review_each(targets, options, calls, args.timeout)
        for extra, opinions in zip(extras, reviews, strict=True):
            extra.extend(opinions)
    for done, report in enumerate(audit_each(targets, options, extras, args.jobs), 1):
        show_progress("")
        yield report
        if done < len(targets):
            sys.stdout.flush()
            show_progress(f"audited {done:,} of {len(targets):,}")
