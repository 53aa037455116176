"""`--confine` and `--allow-host`, for every command that starts an agent CLI."""

from __future__ import annotations

import argparse

UNCONFINED = "The agent is not confined. --confine keeps it from your files, your keys and the network."


def add_confine_arguments(parser: argparse._ActionsContainer) -> None:
    parser.add_argument(
        "--confine", action="store_true", help="run the agent without your files, keys or network (Linux)"
    )
    parser.add_argument(
        "--allow-host",
        action="append",
        default=[],
        metavar="HOST",
        help="with --confine, open this host, or HOST:PORT; may be repeated",
    )
