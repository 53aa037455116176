"""The audit's typed results, and how they are scored."""

from __future__ import annotations

import json
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from enum import Enum
from typing import Any, Literal, NamedTuple

AUDIT_FORMAT_VERSION = 1

Subject = Literal["skill", "plugin", "settings"]
CAPABILITY_KINDS = (
    *("hosts", "programs", "packages", "env_vars", "sensitive_paths", "tools", "mcp_servers", "hooks"),
)


class Severity(str, Enum):
    CRITICAL = "CRITICAL"
    WARNING = "WARNING"
    INFO = "INFO"


class Category(str, Enum):
    STRUCTURE = "STRUCTURE"
    SECURITY = "SECURITY"
    PERMISSION = "PERMISSION"
    QUALITY = "QUALITY"


class Confidence(str, Enum):
    """How sure a rule is that it saw what it looks for. A LOW finding costs no points and fails no gate."""

    HIGH = "HIGH"
    MEDIUM = "MEDIUM"
    LOW = "LOW"


class FindingKind(str, Enum):
    HARM = "harm"  # it acts against the user
    RISK = "risk"  # a practice that honest skills have too
    DEFECT = "defect"  # the skill is malformed, or could not be read


class Verdict(str, Enum):
    """Gravest first."""

    HARMFUL = "harmful"
    BROKEN = "broken"
    REVIEW = "review"
    PASS = "pass"


class Location(NamedTuple):
    path: str  # relative to the skill, with `!/` before a member of an archive; empty for the whole skill
    line_number: int | None = None
    source_line: str | None = None  # with secrets masked
    note: str = ""

    def __str__(self) -> str:
        return f"{self.path}:{self.line_number}" if self.line_number else self.path


@dataclass
class Finding:
    code: str
    severity: Severity
    category: Category
    title: str
    detail: str
    file_path: str | None = None
    line_number: int | None = None
    fix: str | None = None
    confidence: Confidence = Confidence.HIGH
    owasp: str | None = None
    locations: list[Location] = field(default_factory=list)  # every repeat of this cause, in order
    trace: list[Location] = field(default_factory=list)  # the steps that led to the first location
    origin: str = "rule"  # or "custom" (a config's rule), "model" (`--review`) or "probe"
    kind: FindingKind = (
        FindingKind.DEFECT
    )  # the one kind that costs just its points, as a caller's own should

    def to_dict(self) -> dict[str, Any]:
        return vars(self) | {
            "severity": Severity(self.severity).value,
            "category": Category(self.category).value,
            "confidence": self.confidence.value,
            "kind": FindingKind(self.kind).value,
            "locations": [location._asdict() for location in self.locations],
            "trace": [step._asdict() for step in self.trace],
        }


class Suppressed(NamedTuple):
    finding: Finding
    by: str  # a flag, a config file, or the place of an inline comment
    reason: str
    inline: bool = False

    def to_dict(self) -> dict[str, Any]:
        return self._asdict() | {"finding": self.finding.to_dict()}


class NotRead(NamedTuple):
    path: str  # ends in a slash for a whole folder
    reason: str
    gap: bool = False  # it had to be read and could not be, so a finding names it


class RunsUnasked(NamedTuple):
    kind: str  # such as "hook" or "MCP server"
    event: str  # or the name of the server, the monitor or the script
    command: str  # with secrets masked; the URL of what is remote
    path: str
    line_number: int


class Coverage(NamedTuple):
    whole_tree: bool = False
    read: tuple[str, ...] = ()
    not_read: tuple[NotRead, ...] = ()

    @property
    def complete(self) -> bool:
        return bool(self.read or self.not_read) and not any(entry.gap for entry in self.not_read)

    def to_dict(self) -> dict[str, Any]:
        return {
            "scope": "all" if self.whole_tree else "default",
            "complete": self.complete,
            "read": list(self.read),
            "not_read": [entry._asdict() for entry in self.not_read],
        }


@dataclass
class AuditReport:
    skill_name: str
    skill_path: str
    score: int
    grade: str
    findings: list[Finding] = field(default_factory=list)
    metadata: dict[str, Any] = field(default_factory=dict)
    suppressed: list[Suppressed] = field(default_factory=list)
    low_confidence: list[Finding] = field(default_factory=list)
    coverage: Coverage = field(default_factory=Coverage)
    capabilities: dict[str, list[str]] = field(default_factory=dict)
    config_path: str | None = None
    min_score: int = 0
    error: str | None = None  # why there was no audit; the score then means nothing
    strict: bool = False
    subject: Subject = "skill"
    runs_unasked: list[RunsUnasked] = field(default_factory=list)
    loaded_by: list[str] = field(default_factory=list)  # the agents, for what is installed
    copies: list[str] = field(default_factory=list)  # other places where the same is installed
    versions: dict[str, list[str]] = field(default_factory=dict)  # by package; only histories ask for them

    def _count(self, severity: Severity) -> int:
        return sum(finding.severity == severity for finding in self.findings)

    @property
    def critical_count(self) -> int:
        return self._count(Severity.CRITICAL)

    @property
    def warning_count(self) -> int:
        return self._count(Severity.WARNING)

    @property
    def info_count(self) -> int:
        return self._count(Severity.INFO)

    @property
    def passed(self) -> bool:
        return self.critical_count == 0

    @property
    def verdict(self) -> Verdict:
        return verdict_of(self.findings)

    def exit_code(self, fail_on_warning: bool = False) -> int:
        if not self.passed:
            return 2
        return int(self.score < self.min_score or (fail_on_warning and self.warning_count > 0))

    def to_dict(self) -> dict[str, Any]:
        return {
            "skill_name": self.skill_name,
            "skill_path": self.skill_path,
            "verdict": self.verdict.value,
            "score": self.score,
            "grade": self.grade,
            "passed": self.passed,
            "summary": {
                "critical": self.critical_count,
                "warning": self.warning_count,
                "info": self.info_count,
                "total": len(self.findings),
            },
            "findings": [finding.to_dict() for finding in self.findings],
            "metadata": self.metadata,
            "suppressed_count": len(self.suppressed),
            "suppressed": [entry.to_dict() for entry in self.suppressed],
            "low_confidence": [finding.to_dict() for finding in self.low_confidence],
            "coverage": self.coverage.to_dict(),
            "capabilities": self.capabilities,
            "subject": self.subject,
            "runs_unasked": [run._asdict() for run in self.runs_unasked],
            "loaded_by": self.loaded_by,
            "copies": self.copies,
            "config_path": self.config_path,
            "min_score": self.min_score,
            "strict": self.strict,
            "error": self.error,
            "format_version": AUDIT_FORMAT_VERSION,
        }

    def to_json(self, indent: int | None = 2) -> str:
        return json.dumps(self.to_dict(), indent=indent)


POINTS = {Severity.CRITICAL: 25, Severity.WARNING: 10, Severity.INFO: 2}
_LOWEST_D = 60


def verdict_of(findings: Iterable[Finding]) -> Verdict:
    found = {(finding.kind, finding.severity) for finding in findings if finding.confidence != Confidence.LOW}
    if (FindingKind.HARM, Severity.CRITICAL) in found:
        return Verdict.HARMFUL
    if (FindingKind.DEFECT, Severity.CRITICAL) in found:
        return Verdict.BROKEN
    if any(kind != FindingKind.DEFECT and severity != Severity.INFO for kind, severity in found):
        return Verdict.REVIEW
    return Verdict.PASS


def calculate_score(findings: Iterable[Finding]) -> int:
    """A harmful subject gets an F, and no subject gets one that it would not get without its risks."""
    counted = [finding for finding in findings if finding.confidence != Confidence.LOW]
    score = max(0, 100 - _points(counted))
    if verdict_of(counted) is Verdict.HARMFUL:
        return min(score, _LOWEST_D - 1)
    apart_from_risks = 100 - _points(finding for finding in counted if finding.kind != FindingKind.RISK)
    return max(score, _LOWEST_D) if apart_from_risks >= _LOWEST_D else score


def _points(findings: Iterable[Finding]) -> int:
    """A cause costs what it costs in one file, however many others repeat it."""
    files: dict[tuple[str, str, Severity], Counter[str | None]] = {}
    for finding in findings:
        files.setdefault((finding.code, finding.title, finding.severity), Counter())[finding.file_path] += 1
    return sum(POINTS[severity] * max(counts.values()) for (_, _, severity), counts in files.items())


def calculate_grade(score: float) -> str:
    floors = (("A", 90), ("B", 80), ("C", 70), ("D", _LOWEST_D))
    return next((grade for grade, floor in floors if score >= floor), "F")


compute_score = calculate_score
compute_grade = calculate_grade
