"""The flags that `approve` and `verify` share."""

from __future__ import annotations

import argparse
from pathlib import Path

from skill_eval.commands.shared.flags import add_policy_arguments
from skill_eval.history.lock import DEFAULT_NAME


def add_lock_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("paths", nargs="*", metavar="PATH", help="anything that `audit` takes")
    add("--installed", action="store_true", help="all that your agents would load, here and for you")
    add("--lock", type=Path, default=Path(DEFAULT_NAME), metavar="FILE", help=f"default: ./{DEFAULT_NAME}")
    add_policy_arguments(parser)
