"""The JSON of `audit`, `probe`, `regression`, `lifecycle`, `verify` and `doctor`, and the lock."""

from __future__ import annotations

from skill_eval.agents.health import AgentHealth, Health
from skill_eval.history.lock import Approval
from skill_eval.history.results import (
    CapabilityChange,
    CaseDrop,
    LifecycleReport,
    ResultChange,
    SkillChange,
    Verified,
)
from skill_eval.probe.result import Comparison, Run
from skill_eval.schemas import (
    AuditReport,
    Coverage,
    Finding,
    Location,
    NotRead,
    RunsUnasked,
    Suppressed,
    Verdict,
)
from tools.schemas.parts import (
    COUNT,
    ESTIMATE,
    FLAG,
    GRADE,
    RATE,
    SCORE,
    TEXT,
    VERSION,
    array,
    choice,
    described,
    either,
    named,
    nullable,
    record,
    record_of,
    table,
)

_LOCATION = named(
    "location", record_of(Location, path=described(TEXT, "Relative to the skill; empty for the whole skill."))
)
_FINDING = named(
    "finding",
    record_of(
        Finding,
        locations=array(_LOCATION),
        trace=array(_LOCATION),
        origin=choice(["rule", "custom", "model", "probe"]),
    ),
)
_FINDINGS = array(_FINDING)
_SUPPRESSED = array(record_of(Suppressed, finding=_FINDING))
_NOT_READ = array(record_of(NotRead, gap=described(FLAG, "It had to be read and could not be.")))
_CAPABILITY_CHANGE = described(
    nullable(record_of(CapabilityChange)), "Null if there is nothing to compare with."
)

_VERDICT = choice([verdict.value for verdict in Verdict])

_AUDIT = record_of(
    AuditReport,
    without=["versions"],
    verdict=_VERDICT,
    score=SCORE,
    grade=GRADE,
    passed=described(FLAG, "There is no critical finding."),
    summary=record(critical=COUNT, warning=COUNT, info=COUNT, total=COUNT),
    findings=_FINDINGS,
    metadata=record(structure_findings=COUNT, security_findings=COUNT, permission_findings=COUNT),
    suppressed_count=COUNT,
    suppressed=_SUPPRESSED,
    low_confidence=_FINDINGS,
    coverage=record_of(
        Coverage, without=["whole_tree"], scope=choice(["default", "all"]), complete=FLAG, not_read=_NOT_READ
    ),
    runs_unasked=array(record_of(RunsUnasked)),
    min_score=SCORE,
    error=described(nullable(TEXT), "Why there was no audit. If set, score and grade mean nothing."),
    format_version=VERSION,
)
_WATCHED = record(
    sandbox=choice(["bwrap", "docker"]),
    verdict_by_reading=_VERDICT,
    runs=array(record_of(Run)),
    compared=described(table(record_of(Comparison)), "By the keys of `capabilities`."),
)
_PROBE = _AUDIT | {
    "properties": _AUDIT["properties"] | {"probe": described(_WATCHED, "Absent if `error` is set.")}
}
_RESULT_CHANGE = record_of(
    ResultChange,
    before=nullable(RATE),
    after=nullable(RATE),
    difference=ESTIMATE,
    worse=array(record_of(CaseDrop, before=RATE, after=RATE)),
)
_SKILL_CHANGE = named(
    "skill_change",
    record_of(
        SkillChange,
        without=["current"],
        passed=FLAG,
        current_verdict=nullable(_VERDICT),
        current_score=nullable(SCORE),
        baseline_score=nullable(SCORE),
        current_grade=nullable(GRADE),
        baseline_grade=nullable(GRADE),
        regressions=_FINDINGS,
        improvements=_FINDINGS,
        message=TEXT,
        newly_detected=_FINDINGS,
        no_longer_detected=_FINDINGS,
        new_suppressions=_SUPPRESSED,
        new_gaps=_NOT_READ,
        capabilities=_CAPABILITY_CHANGE,
        results=array(_RESULT_CHANGE),
        format_version=VERSION,
    ),
)
_BATCH = record(
    passed=FLAG,
    path=TEXT,
    against=nullable(TEXT),
    skills=array(_SKILL_CHANGE),
    excluded=array(TEXT),
    format_version=VERSION,
)
_LIFECYCLE = {
    "passed": FLAG,
    "capabilities": _CAPABILITY_CHANGE,
    "regression": nullable(_SKILL_CHANGE),
    "format_version": VERSION,
}
_UNCHANGED = record_of(
    LifecycleReport,
    ["added", "modified", "deleted", "baseline_fingerprint"],
    status=choice(["initial", "unchanged"]),
    **_LIFECYCLE,
)
_CHANGED = record_of(
    LifecycleReport,
    ["fingerprint"],
    status=choice(["changed"]),
    current_fingerprint=TEXT,
    baseline_fingerprint=TEXT,
    **_LIFECYCLE,
)
_VERIFIED = record_of(
    Verified,
    without=["current"],
    capabilities=_CAPABILITY_CHANGE,
    new_findings=_FINDINGS,
    new_suppressions=_SUPPRESSED,
)
_VERIFY = record(
    passed=FLAG, lock=TEXT, subjects=array(_VERIFIED), excluded=array(TEXT), format_version=VERSION
)
_FILE_STATES = described(
    table(TEXT), 'By path: "sha256:HEX", then " executable" if it is; or "link to TARGET".'
)
_LOCK = record(format_version=VERSION, subjects=array(record_of(Approval, files=_FILE_STATES)))
_DOCTOR = record(
    agents=array(record_of(AgentHealth)),
    sandboxes=array(record_of(Health)),
    confinement=array(record_of(Health)),
)

SCHEMAS = {
    "audit": ("skill-eval audit: one skill", _AUDIT),
    "probe": ("skill-eval probe: one skill", _PROBE),
    "regression": ("skill-eval regression: one skill, or a folder of them", either(_SKILL_CHANGE, _BATCH)),
    "lifecycle": ("skill-eval lifecycle", either(_UNCHANGED, _CHANGED)),
    "verify": ("skill-eval verify", _VERIFY),
    "lock": ("skill-eval.lock", _LOCK),
    "doctor": ("skill-eval doctor", _DOCTOR),
}
