"""The arguments that `functional`, `trigger`, `compare` and `report` share."""

from __future__ import annotations

import argparse
from collections.abc import Sequence
from dataclasses import fields
from typing import Any

from skill_eval.commands.shared.confine import add_confine_arguments
from skill_eval.evals.options import LOAD_MODES, TrialOptions
from skill_eval.report.output import FORMATS


class _Repeatable(argparse.Action):
    """`agents` gets each that is named, and `agent` the last. `models` and `model` do likewise."""

    def __call__(self, _: object, args: argparse.Namespace, name: Any, __: object = None) -> None:
        setattr(args, self.dest, name)
        setattr(args, f"{self.dest}s", list(dict.fromkeys([*getattr(args, f"{self.dest}s", []), name])))


def add_agent_arguments(parser: argparse._ActionsContainer, timeout: int) -> None:
    parser.add_argument(
        "--agent",
        action=_Repeatable,
        default="claude",
        help="claude (default), codex, gemini, opencode, inspect or a runner of yours",
    )
    parser.add_argument("--model", action=_Repeatable, help="the agent's model (default: its own choice)")
    parser.add_argument(
        "--timeout",
        type=float,
        default=timeout,
        metavar="SECONDS",
        help="for each call (default: %(default)s)",
    )
    add_confine_arguments(parser)


def add_case_arguments(parser: argparse.ArgumentParser, whose: str) -> None:
    parser.add_argument("--evals", metavar="PATH", help=f"a file or folder of cases (default: {whose} own)")
    parser.add_argument("--runs", type=int, default=1, metavar="N", help="repeats of each case (default: 1)")


def add_trial_arguments(
    parser: argparse.ArgumentParser,
    output: str,
    timeout: int,
    judged: bool = True,
    formats: Sequence[str] = FORMATS,
) -> None:
    parser.add_argument("--format", choices=formats, default="text", help="default: text")
    parser.add_argument(
        "--output",
        metavar="FILE",
        help=f"where the JSON is stored (default: {output}), or a format other than text and json",
    )
    parser.add_argument(
        "--dry-run", action="store_true", help="check the eval files and count the calls; run nothing"
    )

    agent = parser.add_argument_group("agent")
    add_agent_arguments(agent, timeout)
    agent.add_argument("--temperature", type=float, metavar="T", help="for gemini, opencode and inspect")
    if judged:
        agent.add_argument(
            "--load",
            choices=LOAD_MODES,
            default="auto",
            help="always: have the agent load the skill (default: auto)",
        )
        agent.add_argument("--judge-agent", metavar="AGENT", help="the agent that judges (default: --agent)")
        agent.add_argument("--judge-model", metavar="MODEL", help="the model that judges (default: --model)")

    trials = parser.add_argument_group("trials")
    trials.add_argument("-j", "--jobs", type=int, default=1, metavar="N", help="trials at once (default: 1)")
    trials.add_argument("--retries", type=int, default=2, metavar="N", help="after an error (default: 2)")
    trials.add_argument(
        "--max-cost", type=float, metavar="USD", help="start no trial past this estimated cost"
    )
    trials.add_argument("--model-costs", metavar="FILE", help="prices, as for Inspect's --model-cost-config")
    trials.add_argument(
        "--tag", action="append", default=[], help="run only what has this tag; may be repeated"
    )
    trials.add_argument(
        "--case",
        action="append",
        default=[],
        metavar="ID",
        help="run only this case or query; may be repeated",
    )
    trials.add_argument("--resume", action="store_true", help="reuse the finished trials and run the rest")
    trials.add_argument("--regrade", action="store_true", help="grade the stored trials again; run no agent")
    trials.add_argument("--store", metavar="DIR", help="where trials are kept (default: evals/.trials)")

    trust = parser.add_argument_group("trust")
    trust.add_argument(
        "--allow-critical", action="store_true", help="run a skill that has a critical finding"
    )
    trust.add_argument(
        "--allow-check-scripts", action="store_true", help="let the eval file run commands, unconfined"
    )


def common_arguments(args: argparse.Namespace) -> dict[str, Any]:
    """The keyword arguments that all four commands take."""
    given = {field.name: getattr(args, field.name) for field in fields(TrialOptions) if field.name in args}
    return {
        "format": args.format,
        "output_path": args.output,
        "dry_run": args.dry_run,
        "timeout": args.timeout,
        "agent": args.agent,
        "options": TrialOptions(**given),
    }
