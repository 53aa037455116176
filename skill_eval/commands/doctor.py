"""`skill-eval doctor`: which agents and sandboxes are usable, and how to mend the others."""

from __future__ import annotations

import argparse
import threading
from concurrent.futures import ThreadPoolExecutor

from skill_eval.agents.health import check_agent, check_confinement, check_sandboxes
from skill_eval.agents.registry import require_runner, runner_names
from skill_eval.commands.shared.confine import add_confine_arguments
from skill_eval.errors import SkillEvalError
from skill_eval.report.output import write
from skill_eval.report.results.doctor import Checkup, Doctor
from skill_eval.sandbox.confined import require_sandbox
from skill_eval.sandbox.workspace import confinement_from


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--agent", help="check only this agent, and exit 1 if it is not usable")
    parser.add_argument(
        "--live",
        action="store_true",
        help="also try each login, with one short prompt that costs a few tokens",
    )
    parser.add_argument("--model", help="the model for --live or --confine; needs --agent")
    add_confine_arguments(parser)
    parser.add_argument("--format", choices=("text", "json"), default="text", help="default: text")


def run(args: argparse.Namespace) -> int:
    """0 if the named agent is usable or, with none named, if any agent is; else 1."""
    agent, live, model = args.agent, args.live, args.model
    confinement = confinement_from(args.confine, args.allow_host)
    if model and not (agent and (live or confinement)):
        raise SkillEvalError(
            "--model needs --agent, and --live or --confine.", "Example: --agent codex --live --model NAME"
        )
    if agent and agent not in runner_names():
        require_runner(agent)  # raises, naming the known ones
    if confinement:
        require_sandbox()
    cancel = threading.Event()
    with ThreadPoolExecutor() as pool:
        try:
            checks = [
                pool.submit(check_agent, name, live, model, cancel, confinement)
                for name in ([agent] if agent else runner_names())
            ]
            sandboxes = [] if agent else check_sandboxes()
            confining = [] if agent else check_confinement()
            agents = [check.result() for check in checks]
        finally:
            cancel.set()  # on Ctrl-C, so that the pool does not wait for the agents
    write([Doctor(Checkup(agents, sandboxes, confining))], args.format)
    return 0 if any(health.usable for health in agents) else 1
