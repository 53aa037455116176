"""The `doctor` command: which agents and sandboxes are usable, and how to mend the others."""

from __future__ import annotations

import json
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict

from skill_eval.agents.health import check_agent, check_sandboxes
from skill_eval.agents.registry import require_runner, runner_names
from skill_eval.errors import SkillEvalError, command
from skill_eval.report.terminal import Painter
from skill_eval.report.text.doctor import render_doctor


@command
def run_doctor(
    agent: str | None = None, live: bool = False, model: str | None = None, format: str = "text"
) -> int:
    """Returns 0 if `agent` is usable or, with none named, if any agent is; else 1."""
    if model and not (agent and live):
        raise SkillEvalError(
            "--model needs --agent and --live.", "Example: --agent codex --live --model NAME"
        )
    if agent and agent not in runner_names():
        require_runner(agent)  # raises, naming the known ones
    cancel = threading.Event()
    with ThreadPoolExecutor() as pool:
        try:
            checks = [
                pool.submit(check_agent, name, live, model, cancel)
                for name in ([agent] if agent else runner_names())
            ]
            sandboxes = [] if agent else check_sandboxes()
            agents = [check.result() for check in checks]
        finally:
            cancel.set()  # on Ctrl-C, so that the pool does not wait for the agents
    if format == "json":
        print(
            json.dumps({"agents": [*map(asdict, agents)], "sandboxes": [*map(asdict, sandboxes)]}, indent=2)
        )
    else:
        print(render_doctor(agents, sandboxes, Painter(sys.stdout)))
    return 0 if any(health.usable for health in agents) else 1
