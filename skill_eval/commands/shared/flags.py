"""The flags of the commands that audit."""

from __future__ import annotations

import argparse
from collections.abc import Sequence
from pathlib import Path

from skill_eval.audit.config import load_config
from skill_eval.audit.policy import AuditOptions
from skill_eval.report.output import FORMATS


def _names(text: str) -> list[str]:
    return text.replace(",", " ").split()


def add_policy_arguments(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("policy")
    add = group.add_argument
    add("--ignore", type=_names, action="extend", default=[], metavar="A,B", help="suppress these rule codes")
    add(
        "--allowlist",
        type=_names,
        action="extend",
        default=[],
        metavar="D1,D2",
        help="trust these hosts, or host/path",
    )
    add("--include-all", action="store_true", help="read the whole tree, not only what SKILL.md leads to")
    add(
        "--strict", action="store_true", help="also block on wording, installers and unpinned package runners"
    )
    add = group.add_mutually_exclusive_group().add_argument
    add("--config", type=Path, metavar="FILE", help="use this policy in place of the skill's own")
    add("--no-config", action="store_true", help="use no config file and no inline suppression")


def policy_of(args: argparse.Namespace) -> AuditOptions:
    if args.config:
        load_config(args.config)  # a slip in the reviewer's policy is one error, not one for each skill
    return unchecked_policy_of(args)


def unchecked_policy_of(args: argparse.Namespace) -> AuditOptions:
    """For a command that may never open `--config`."""
    return AuditOptions(
        ignore=frozenset(args.ignore),
        allowlist=frozenset(args.allowlist),
        include_all=args.include_all,
        config=args.config,
        no_config=args.no_config,
        strict=args.strict,
    )


def add_output_arguments(
    parser: argparse.ArgumentParser,
    formats: Sequence[str] = FORMATS,
    verbose: str = "leave nothing out of long lists",
) -> argparse._ArgumentGroup:
    group = parser.add_argument_group("output")
    add = group.add_argument
    add("--format", choices=formats, default="text", help="output format (default: text)")
    add("--output", type=Path, metavar="FILE", help="write to FILE in place of standard output")
    add("-v", "--verbose", action="store_true", help=verbose)
    return group
