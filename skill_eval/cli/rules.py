from __future__ import annotations

import argparse


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("code", nargs="?", metavar="CODE", help="a rule's code, such as SEC-004")
    parser.add_argument(
        "--format", choices=("text", "markdown"), default="text", help="markdown prints the rule reference"
    )


def run(args: argparse.Namespace) -> int:
    from skill_eval.rules import show_rules

    return show_rules(args.code, args.format)
