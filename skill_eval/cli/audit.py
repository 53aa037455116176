from __future__ import annotations

import argparse
from pathlib import Path

from skill_eval.report.audit_output import FORMATS, AuditView


def _names(text: str) -> list[str]:
    return text.replace(",", " ").split()


def _score(text: str) -> int:
    if not text.isdecimal() or int(text) > 100:
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number from 0 to 100")
    return int(text)


def _count(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number above 0")
    return int(text)


def add_policy_arguments(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("policy")
    add = group.add_argument
    add("--ignore", type=_names, action="extend", default=[], metavar="A,B", help="suppress these rule codes")
    add("--allowlist", type=_names, action="extend", default=[], metavar="D1,D2", help="trust these domains")
    add("--include-all", action="store_true", help="read the whole tree, not only what SKILL.md leads to")
    add = group.add_mutually_exclusive_group().add_argument
    add("--config", type=Path, metavar="FILE", help="use this policy in place of the skill's own")
    add("--no-config", action="store_true", help="use no config file and no inline suppression")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "paths",
        nargs="+",
        metavar="PATH",
        help="a skill's folder or SKILL.md, a folder of skills, a .zip or .skill archive, or a git URL",
    )
    add = parser.add_argument_group("output").add_argument
    add("--format", choices=FORMATS, default="text", help="output format (default: text)")
    add("--output", type=Path, metavar="FILE", help="write to FILE in place of standard output")
    add("-v", "--verbose", action="store_true", help="also show INFO findings, every repeat and every file")
    add("-q", "--quiet", action="store_true", help="one line for each skill, whatever the format")
    add("--explain", action="store_true", help="say why each finding matters")
    add("--pedantic", action="store_true", help="also show low-confidence findings, which cost no points")
    add = parser.add_argument_group("gate").add_argument
    add("--fail-on-warning", action="store_true", help="exit 1 on a WARNING")
    add(
        "--min-score",
        type=_score,
        metavar="N",
        help="exit 1 below this score (default: the config's, else off)",
    )
    add_policy_arguments(parser)
    add = parser.add_argument_group("second opinion").add_argument
    add(
        "--review",
        action="store_true",
        help="also ask a model, with no tools, if the skill does what it says",
    )
    add("--agent", default="claude", help="the agent for --review (default: claude)")
    add("--model", help="the model for --review (default: the agent's own)")
    add("--timeout", type=_count, default=120, metavar="SECONDS", help="for each review (default: 120)")
    parser.add_argument(
        "--jobs", type=_count, default=0, metavar="N", help="processes (default: one for each core)"
    )


def run(args: argparse.Namespace) -> int:
    from skill_eval.audit.command import Reviewer, run_audits
    from skill_eval.audit.engine import AuditOptions

    options = AuditOptions(
        frozenset(args.ignore),
        frozenset(args.allowlist),
        args.include_all,
        args.config,
        args.no_config,
        args.min_score,
    )
    view = AuditView(
        args.format, args.output, args.verbose, args.quiet, args.explain, args.pedantic, args.fail_on_warning
    )
    reviewer = Reviewer(args.agent, args.model, args.timeout) if args.review else None
    return run_audits(args.paths, options, view, args.jobs, reviewer)
