"""`--confine` and `--allow-host`, for every command that starts an agent CLI."""

from __future__ import annotations

import argparse
from collections.abc import Sequence
from typing import TYPE_CHECKING

from skill_eval.commands.shared.messages import remark

if TYPE_CHECKING:
    from skill_eval.agents.calls import AgentCalls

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


def calls_for(agent: str, model: str | None, confine: bool, allow_host: Sequence[str]) -> AgentCalls:
    """For a command that runs no trials. Without an agent it is offline, so the imports wait until here."""
    from skill_eval.agents.calls import AgentCalls
    from skill_eval.agents.registry import gains_from_confining
    from skill_eval.sandbox.workspace import confinement_from

    calls = AgentCalls(agent, model, confinement=confinement_from(confine, allow_host))
    if gains_from_confining(calls.runner(agent)) and not confine:
        remark(UNCONFINED)
    return calls
