"""An audit's report, with what the probe ran and saw."""

from __future__ import annotations

from dataclasses import asdict, dataclass, field
from typing import Any, Literal

from skill_eval.schemas import AuditReport, Verdict, verdict_of

Outcome = Literal["finished", "failed", "timed out", "no interpreter", "over a limit", "not run"]


@dataclass
class Sent:
    secret: str
    host: str
    encoding: str


@dataclass
class Changed:
    path: str
    change: str


@dataclass
class Run:
    kind: str
    command: str
    path: str
    line_number: int | None
    outcome: Outcome
    reason: str = ""  # why it did not finish
    sent: list[Sent] = field(default_factory=list)  # to its issuer too
    read: list[str] = field(default_factory=list)
    hosts: list[str] = field(default_factory=list)
    programs: list[str] = field(default_factory=list)
    writes: list[Changed] = field(default_factory=list)
    downloads_run: list[str] = field(default_factory=list)


@dataclass
class Comparison:
    predicted: list[str]  # by reading
    seen: list[str]
    missed: list[str]  # seen, and not predicted


@dataclass
class ProbeReport(AuditReport):
    sandbox: str = ""
    runs: list[Run] = field(default_factory=list)
    compared: dict[str, Comparison] = field(default_factory=dict)

    @property
    def verdict_by_reading(self) -> Verdict:
        return verdict_of(finding for finding in self.findings if finding.origin != "probe")

    def to_dict(self) -> dict[str, Any]:
        probe = {
            "sandbox": self.sandbox,
            "verdict_by_reading": self.verdict_by_reading.value,
            "runs": list(map(asdict, self.runs)),
            "compared": {kind: asdict(comparison) for kind, comparison in self.compared.items()},
        }
        return super().to_dict() | {"probe": probe}
