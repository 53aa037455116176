"""Arguments of `skill-eval doctor`."""

from __future__ import annotations

import argparse


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--agent", help="check only this agent, and exit 1 if it is not usable")
    parser.add_argument(
        "--live",
        action="store_true",
        help="also try each login, with one short prompt that costs a few tokens",
    )
    parser.add_argument("--model", help="the model for --live; needs --agent")
    parser.add_argument("--format", choices=("text", "json"), default="text", help="default: text")


def run(args: argparse.Namespace) -> int:
    from skill_eval.doctor import run_doctor

    return run_doctor(args.agent, args.live, args.model, args.format)
