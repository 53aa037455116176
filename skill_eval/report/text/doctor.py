"""The result of `doctor`, for a terminal."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from skill_eval.agents.health import AgentHealth, Health
from skill_eval.core.safe_text import printable
from skill_eval.report.terminal import Painter


def render_doctor(agents: Sequence[AgentHealth], sandboxes: Sequence[Health], paint: Painter) -> str:
    width = max(len(health.name) for health in (*agents, *sandboxes))
    lines = [paint("Agents", "bold")]
    for agent in agents:
        login = "login works" if agent.login_tried else "login not tried"
        summary = ", ".join(filter(None, [agent.version, login]))
        lines += _entry(agent, summary, agent.may_touch, width, paint)
    if sandboxes:
        lines += ["", paint("Sandboxes", "bold") + " (for bench and the inspect agent)"]
    for sandbox in sandboxes:
        lines += _entry(sandbox, "", "", width, paint)
    if any(agent.usable and not agent.login_tried for agent in agents):
        lines += ["", "Add --live to try each login with one short prompt."]
    return "\n".join(lines)


def _entry(health: Health, summary: str, remark: str, width: int, paint: Painter) -> Iterator[str]:
    verdict = paint("usable    ", "green") if health.usable else paint("not usable", "red")
    yield f"  {printable(health.name):{width}}  {verdict}  {printable(health.problem or summary)}".rstrip()
    for line in [remark if health.usable else "", *health.fix.splitlines()]:
        if line:
            yield f"  {'':{width}}  {printable(line)}"
