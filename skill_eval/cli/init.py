"""Arguments of `skill-eval init`."""

from __future__ import annotations

import argparse

from skill_eval.cli.trial_arguments import add_agent_arguments


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("skill_path", metavar="PATH", help="the skill's folder")
    parser.add_argument("--generate", action="store_true", help="have an agent draft the cases and queries")
    add_agent_arguments(parser.add_argument_group("with --generate"), timeout=240)


def run(args: argparse.Namespace) -> int:
    from skill_eval.init import generate_eval_scaffold

    return generate_eval_scaffold(
        args.skill_path, generate=args.generate, agent=args.agent, model=args.model, timeout=args.timeout
    )
