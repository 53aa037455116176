from __future__ import annotations

import argparse
from typing import TYPE_CHECKING

from skill_eval.cli.audit import add_policy_arguments

if TYPE_CHECKING:
    from skill_eval.audit.policy import AuditOptions


def policy_of(args: argparse.Namespace) -> AuditOptions:
    from skill_eval.audit.policy import AuditOptions

    return AuditOptions(
        frozenset(args.ignore), frozenset(args.allowlist), args.include_all, args.config, args.no_config
    )


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("path", metavar="PATH", help="a skill's folder, or a folder of skills")
    parser.add_argument(
        "--version", metavar="LABEL", help="name of the snapshot (default: metadata.version, else the time)"
    )
    add_policy_arguments(parser)


def run(args: argparse.Namespace) -> int:
    from skill_eval.regression import run_snapshot

    return run_snapshot(args.path, args.version, policy_of(args))
