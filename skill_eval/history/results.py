"""The typed results of `regression`, `lifecycle` and `verify`."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from skill_eval.core.statistics import Estimate
from skill_eval.schemas import AuditReport, Finding, NotRead, Subject, Suppressed

Capabilities = dict[str, list[str]]
Measure = Literal["functional", "trigger"]


class CaseDrop(NamedTuple):
    case: str  # an eval's id, or a query
    before: float
    after: float


class ResultChange(NamedTuple):
    """Stored results on both sides, over the cases that they share.

    `dropped` and `rose` mean that the interval excludes 0; `lower` is a fall that may be chance.
    """

    measure: Measure
    verdict: Literal["dropped", "lower", "steady", "rose", "not_compared"]
    summary: str  # one sentence, with the interval or with why there is none
    before: float | None = None
    after: float | None = None
    difference: Estimate | None = None
    worse: tuple[CaseDrop, ...] = ()


class CapabilityChange(NamedTuple):
    """Each holds only the kinds that have entries."""

    gained: Capabilities
    lost: Capabilities


class FileChanges(NamedTuple):
    added: list[str]
    modified: list[str]
    deleted: list[str]


class VersionChange(NamedTuple):
    name: str  # a package or an image, as manager:name
    before: list[str]
    after: list[str]


class PolicyChange(NamedTuple):
    summary: str
    weaker: bool  # it lets through something that was stopped before


@dataclass
class SkillChange:
    """One skill against its baseline. A listed finding holds only the locations that its list is about."""

    skill_name: str
    skill_path: str
    status: Literal["compared", "added", "removed", "error"] = "compared"
    baseline: str = ""  # a snapshot's label, or a git revision
    baseline_score: int | None = None
    baseline_grade: str | None = None
    current: AuditReport | None = None
    moved_from: str | None = None  # relative to the repository
    regressions: list[Finding] = field(default_factory=list)
    improvements: list[Finding] = field(default_factory=list)
    unchanged: int = 0
    newly_detected: list[Finding] = field(default_factory=list)  # by a newer rule; fails nothing
    no_longer_detected: list[Finding] = field(default_factory=list)  # the audit changed, not the skill
    new_suppressions: list[Suppressed] = field(default_factory=list)
    new_gaps: list[NotRead] = field(default_factory=list)
    capabilities: CapabilityChange | None = None  # None if the baseline records none
    results: list[ResultChange] = field(default_factory=list)
    failures: list[str] = field(default_factory=list)  # why the gate fails, as short phrases
    notes: list[str] = field(default_factory=list)
    error: str | None = None
    subject: Subject = "skill"
    files: FileChanges | None = None  # None if the baseline records none
    versions: list[VersionChange] = field(default_factory=list)
    policy: list[PolicyChange] = field(default_factory=list)

    @property
    def passed(self) -> bool:
        return self.exit_code == 0

    @property
    def exit_code(self) -> int:
        return 2 if self.error else int(bool(self.failures))

    @property
    def message(self) -> str:
        if self.error:
            return f"Not compared: {self.error}"
        if self.failures:
            return f"Regression detected: {', '.join(self.failures)}"
        if self.regressions:
            return f"No regressions that fail the gate; {len(self.regressions)} new finding(s)."
        return "No regressions detected."

    @property
    def is_quiet(self) -> bool:
        """Whether a reviewer has nothing to look at."""
        findings = self.regressions + self.improvements + self.newly_detected + self.no_longer_detected
        return self.status == "compared" and not (
            findings
            or self.failures
            or self.moved_from
            or self.new_suppressions
            or self.new_gaps
            or self.notes
            or self.versions
            or self.policy
            or any(self.files or ())
            or any(self.capabilities or ())
            or any(result.verdict != "steady" for result in self.results)
        )


@dataclass
class RegressionReport:
    path: str
    skills: list[SkillChange]
    against: str | None = None  # the git revision as the user named it
    is_batch: bool = False  # the path is a folder of skills, however many it holds
    excluded: list[str] = field(default_factory=list)

    @property
    def exit_code(self) -> int:
        return max((skill.exit_code for skill in self.skills), default=0)

    @property
    def passed(self) -> bool:
        return self.exit_code == 0


@dataclass
class LifecycleReport:
    skill_name: str
    skill_path: str
    status: Literal["initial", "unchanged", "changed"]
    fingerprint: str
    baseline: str | None = None  # the label of the last stored version
    baseline_fingerprint: str | None = None
    added: list[str] = field(default_factory=list)
    modified: list[str] = field(default_factory=list)
    deleted: list[str] = field(default_factory=list)
    capabilities: CapabilityChange | None = None  # None on the first run, or if the version records none
    regression: SkillChange | None = None  # with --auto-regression, after a change
    failures: list[str] = field(default_factory=list)  # why the gate fails, as short phrases
    notes: list[str] = field(default_factory=list)

    @property
    def exit_code(self) -> int:
        return max(int(bool(self.failures)), self.regression.exit_code if self.regression else 0)

    @property
    def passed(self) -> bool:
        return self.exit_code == 0


@dataclass
class Verified:
    """One subject against the lock. Only one that is changed or new has been audited."""

    source: str  # as the lock names it
    path: str
    subject: Subject
    status: Literal["approved", "changed", "new", "missing", "error"]
    files: FileChanges | None = None
    capabilities: CapabilityChange | None = None
    versions: list[VersionChange] = field(default_factory=list)
    new_findings: list[Finding] = field(default_factory=list)
    new_suppressions: list[Suppressed] = field(default_factory=list)
    current: AuditReport | None = None
    error: str | None = None

    @property
    def exit_code(self) -> int:
        return {"approved": 0, "error": 2}.get(self.status, 1)


@dataclass
class VerifyReport:
    lock: str
    subjects: list[Verified]
    excluded: list[str]

    @property
    def exit_code(self) -> int:
        return max((subject.exit_code for subject in self.subjects), default=0)
