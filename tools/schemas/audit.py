"""The JSON of `audit`, `regression`, `lifecycle` and `doctor`."""

from __future__ import annotations

from skill_eval.schemas import Category, Confidence, Severity
from tools.schemas.parts import (
    COUNT,
    ESTIMATE,
    FLAG,
    GRADE,
    RATE,
    SCORE,
    TEXT,
    TEXTS,
    VERSION,
    array,
    choice,
    described,
    either,
    named,
    nullable,
    record,
    table,
)

_LOCATION = named(
    "location",
    record(
        path=described(TEXT, "Relative to the skill; empty for the whole skill."),
        line_number=nullable(COUNT),
        source_line=nullable(TEXT),
        note=TEXT,
    ),
)
_FINDING = named(
    "finding",
    record(
        code=TEXT,
        severity=choice(member.value for member in Severity),
        category=choice(member.value for member in Category),
        title=TEXT,
        detail=TEXT,
        file_path=nullable(TEXT),
        line_number=nullable(COUNT),
        fix=nullable(TEXT),
        confidence=choice(member.value for member in Confidence),
        owasp=nullable(TEXT),
        locations=array(_LOCATION),
        trace=array(_LOCATION),
        origin=choice(["rule", "custom", "model"]),
    ),
)
_FINDINGS = array(_FINDING)
_SUPPRESSED = array(record(finding=_FINDING, by=TEXT, reason=TEXT, inline=FLAG))
_NOT_READ = array(record(path=TEXT, reason=TEXT, gap=described(FLAG, "It had to be read and could not be.")))
_CAPABILITY_CHANGE = described(
    nullable(record(gained=table(TEXTS), lost=table(TEXTS))), "Null if there is nothing to compare with."
)

_AUDIT = record(
    skill_name=TEXT,
    skill_path=TEXT,
    score=SCORE,
    grade=GRADE,
    passed=described(FLAG, "There is no critical finding."),
    summary=record(critical=COUNT, warning=COUNT, info=COUNT, total=COUNT),
    findings=_FINDINGS,
    metadata=record(structure_findings=COUNT, security_findings=COUNT, permission_findings=COUNT),
    suppressed_count=COUNT,
    suppressed=_SUPPRESSED,
    low_confidence=_FINDINGS,
    coverage=record(scope=choice(["default", "all"]), complete=FLAG, read=TEXTS, not_read=_NOT_READ),
    capabilities=table(TEXTS),
    config_path=nullable(TEXT),
    min_score=SCORE,
    error=described(nullable(TEXT), "Why there was no audit. If set, score and grade mean nothing."),
    format_version=VERSION,
)
_RESULT_CHANGE = record(
    measure=choice(["functional", "trigger"]),
    verdict=choice(["dropped", "lower", "steady", "rose", "not_compared"]),
    summary=TEXT,
    before=nullable(RATE),
    after=nullable(RATE),
    difference=ESTIMATE,
    worse=array(record(case=TEXT, before=RATE, after=RATE)),
)
_SKILL_CHANGE = named(
    "skill_change",
    record(
        passed=FLAG,
        current_score=nullable(SCORE),
        baseline_score=nullable(SCORE),
        current_grade=nullable(GRADE),
        baseline_grade=nullable(GRADE),
        regressions=_FINDINGS,
        improvements=_FINDINGS,
        unchanged=COUNT,
        message=TEXT,
        skill_name=TEXT,
        skill_path=TEXT,
        status=choice(["compared", "added", "removed", "error"]),
        baseline=TEXT,
        moved_from=nullable(TEXT),
        newly_detected=_FINDINGS,
        no_longer_detected=_FINDINGS,
        new_suppressions=_SUPPRESSED,
        new_gaps=_NOT_READ,
        capabilities=_CAPABILITY_CHANGE,
        results=array(_RESULT_CHANGE),
        failures=TEXTS,
        notes=TEXTS,
        error=nullable(TEXT),
        format_version=VERSION,
    ),
)
_BATCH = record(
    passed=FLAG, path=TEXT, against=nullable(TEXT), skills=array(_SKILL_CHANGE), format_version=VERSION
)
_LIFECYCLE = {
    "passed": FLAG,
    "skill_name": TEXT,
    "skill_path": TEXT,
    "baseline": nullable(TEXT),
    "capabilities": _CAPABILITY_CHANGE,
    "regression": nullable(_SKILL_CHANGE),
    "failures": TEXTS,
    "notes": TEXTS,
    "format_version": VERSION,
}
_UNCHANGED = record(status=choice(["initial", "unchanged"]), fingerprint=TEXT, **_LIFECYCLE)
_CHANGED = record(
    status=choice(["changed"]),
    added=TEXTS,
    modified=TEXTS,
    deleted=TEXTS,
    current_fingerprint=TEXT,
    baseline_fingerprint=TEXT,
    **_LIFECYCLE,
)
_HEALTH = {"name": TEXT, "usable": FLAG, "problem": TEXT, "fix": TEXT}
_DOCTOR = record(
    agents=array(record(**_HEALTH, version=TEXT, login_tried=FLAG, may_touch=TEXT)),
    sandboxes=array(record(**_HEALTH)),
)

SCHEMAS = {
    "audit": ("skill-eval audit: one skill", _AUDIT),
    "regression": ("skill-eval regression: one skill, or a folder of them", either(_SKILL_CHANGE, _BATCH)),
    "lifecycle": ("skill-eval lifecycle", either(_UNCHANGED, _CHANGED)),
    "doctor": ("skill-eval doctor", _DOCTOR),
}
