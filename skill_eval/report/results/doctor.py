"""Which agents and sandboxes are usable, and how to mend the others."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import asdict
from typing import NamedTuple

from skill_eval.agents.health import AgentHealth, Health
from skill_eval.report.model import Badge, Block, Card, Description, Document, Json, Paragraph, Section


class Checkup(NamedTuple):
    agents: Sequence[AgentHealth]
    sandboxes: Sequence[Health]
    confinement: Sequence[Health] = ()


class Doctor(Description[Checkup]):
    def data(self) -> Json:
        return {kind: list(map(asdict, entries)) for kind, entries in self.result._asdict().items()}

    def document(self) -> Document:
        agents, sandboxes, confinement = self.result
        blocks: list[Block] = [
            *map(_agent, agents),
            Section("Sandboxes (for bench and the inspect agent)", list(map(_card, sandboxes))),
            Section("Running a stranger's skill", list(map(_card, confinement))),
        ]
        if any(agent.usable and not agent.login_tried for agent in agents):
            blocks.append(Paragraph("Add --live to try each login with one short prompt."))
        return Document("Agents", "", "", None, blocks)


def _agent(agent: AgentHealth) -> Card:
    login = "login works" if agent.login_tried else "login not tried"
    return _card(agent, ", ".join(filter(None, [agent.version, login])), agent.may_touch)


def _card(health: Health, *if_usable: str) -> Card:
    verdict = Badge("usable", "good") if health.usable else Badge("not usable", "bad")
    lines = [*(if_usable if health.usable else ()), health.problem, *health.fix.splitlines()]
    return Card((f"{health.name}: ", verdict), [Paragraph(line) for line in lines if line])
