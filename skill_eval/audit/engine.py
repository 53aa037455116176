"""Auditing one subject: a skill, a plugin or an agent's settings."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from pathlib import Path

from skill_eval.audit.capabilities import derive_capabilities
from skill_eval.audit.embedded import find_embedded
from skill_eval.audit.findings import Hit, Locator, group, hits_of
from skill_eval.audit.flows import register
from skill_eval.audit.policy import AuditOptions, Excuse, Policy
from skill_eval.audit.rule import Match, Rule
from skill_eval.audit.rules import all_rules
from skill_eval.audit.rules.coverage import is_gap, note_unread_parts
from skill_eval.audit.rules.samples import with_samples_noted
from skill_eval.audit.rules.secrets import secret_values
from skill_eval.audit.specimens import apart_from_test_data
from skill_eval.core import debug
from skill_eval.core.safe_text import shorten
from skill_eval.core.secret_shapes import also_masking, mask_secrets
from skill_eval.errors import SkillEvalError
from skill_eval.schemas import (
    POINTS,
    AuditReport,
    Category,
    Confidence,
    Coverage,
    Finding,
    NotRead,
    RunsUnasked,
    Severity,
    Suppressed,
    calculate_grade,
    calculate_score,
)
from skill_eval.skill.discovery import Target, local_target, subject_at
from skill_eval.skill.inventory import Skill

__all__ = [
    "AuditOptions",
    "audit_skill",
    "audit_target",
    "described",
    "findings_in",
    "read_folder",
    "read_skill",
    "unaudited",
]


def audit_skill(path: Path, options: AuditOptions | None = None) -> AuditReport:
    return audit_target(subject_at(path), options or AuditOptions())


def read_folder(path: str | Path, include_all: bool = False) -> Skill:
    return read_skill(local_target(path), AuditOptions(include_all=include_all))


def findings_in(skill: Skill, *categories: Category, also: Collection[str] = ()) -> list[Finding]:
    rules = [rule for rule in all_rules().values() if rule.category in categories or rule.code in also]
    with also_masking(secret_values(skill), [str(skill.root), *skill.paths]):
        hits = [hit for hit in hits_of(run_rules(skill, rules)) if hit.match.confidence is not Confidence.LOW]
        return group(hits, str(skill.root), Locator())


def unaudited(label: str, error: SkillEvalError, code: str = "STR-026") -> AuditReport:
    """A failing report in the place of one that could not be made. No policy can excuse it."""
    label, rule = mask_secrets(label), all_rules()[code]
    findings = group(
        [Hit(rule, Match("", None, error.message, fix=error.hint), rule.severity)], label, Locator()
    )
    return AuditReport(Path(label).name, label, 0, "F", findings, _tally(findings), error=findings[0].detail)


def described(report: AuditReport, target: Target) -> AuditReport:
    report.subject = target.subject
    report.loaded_by = list(target.loaded_by)
    report.copies = [mask_secrets(copy) for copy in target.copies]
    return report


def _tally(findings: list[Finding]) -> dict[str, int]:
    categories = [finding.category for finding in findings]
    return {
        "structure_findings": categories.count(Category.STRUCTURE) + categories.count(Category.QUALITY),
        "security_findings": categories.count(Category.SECURITY),
        "permission_findings": categories.count(Category.PERMISSION),
    }


def read_skill(target: Target, options: AuditOptions) -> Skill:
    skill = Skill(target, options.include_all)
    skill.embedded += find_embedded(skill)
    note_unread_parts(skill)
    return skill


def audit_target(
    target: Target, options: AuditOptions, extra: Iterable[tuple[str, Match]] = ()
) -> AuditReport:
    """`extra` holds what was found from outside the skill, by code: among its siblings, or by a model."""
    debug.log("auditing %s", target.label)
    if target.problem:
        error = SkillEvalError(f"{target.label} {target.problem}.", "Mend that, or audit it by itself.")
        return described(unaudited(target.label, error), target)
    if not target.folder.is_dir():
        problem = f"{target.label} {'is a file' if target.folder.exists() else 'does not exist'}."
        return unaudited(target.label, SkillEvalError(problem), "STR-001")
    policy = Policy(target, options)
    skill = read_skill(target, options)
    with also_masking(secret_values(skill), [target.label, *skill.paths]):
        return _report(skill, policy, options, extra)


def _report(
    skill: Skill, policy: Policy, options: AuditOptions, extra: Iterable[tuple[str, Match]]
) -> AuditReport:
    target = skill.target
    rules = list(all_rules().values())
    if policy.config.custom_rules:
        from skill_eval.audit.custom import as_rule

        copies = map(options.mirror.copy_of, policy.config.files) if options.mirror else ()
        defined_in = {*policy.config.files, *copies}
        rules += (as_rule(custom, defined_in) for custom in policy.config.custom_rules)
    matches = [*run_rules(skill, rules), *((all_rules()[code], match) for code, match in extra)]
    if target.agent_folder:  # a key in the user's own settings is where it belongs, and is shipped to nobody
        matches = [
            (
                rule,
                match._replace(severity=Severity.WARNING)
                if rule.code == "SEC-001" and not match.severity
                else match,
            )
            for rule, match in matches
        ]
    hide: Callable[[str], str] = str
    hide_in: Callable[[Match], Match] | None = None
    if skill.configurations:
        from skill_eval.audit.redaction import Redactor

        redactor = Redactor(skill)
        hide, hide_in = redactor.text, redactor.match
    if policy.config.capabilities or policy.config.require_pinned:
        from skill_eval.audit.breaches import breaches

        matches += ((all_rules()[code], match) for code, match in breaches(skill, policy.config, hide))
    report = described(_judge(matches, policy, hide_in, mask_secrets(target.label)), target)
    report.skill_name = shorten(skill.name, 200)

    def shown(text: str) -> str:
        return mask_secrets(hide(text))

    report.coverage = Coverage(
        skill.whole_tree,
        tuple(map(mask_secrets, skill.read_paths)),
        tuple(NotRead(shown(item.path), shown(item.reason), is_gap(item)) for item in skill.skipped),
    )
    report.capabilities = derive_capabilities(skill, hide)
    if options.with_versions:
        from skill_eval.audit.packages import versions_of

        report.versions = versions_of(skill, shown)
    if skill.runs:
        from skill_eval.audit.autorun import launches_in

        report.runs_unasked = [
            RunsUnasked(
                run.kind, shown(run.event), shown(run.command), mask_secrets(run.path), run.line_number
            )
            for run in launches_in(skill)
        ]
    report.min_score = policy.config.min_score if options.min_score is None else options.min_score
    return report


def run_rules(skill: Skill, rules: Iterable[Rule]) -> Iterator[tuple[Rule, Match]]:
    register(skill)
    subjects: dict[str, Sequence[object]] = {"file": skill.texts, "skill": [skill]}
    matches = (
        (rule, match)
        for rule in rules
        for subject in subjects.get(rule.scope, ())
        for match in rule.check(subject)
    )
    return apart_from_test_data(skill, with_samples_noted(skill, matches))


def _judge(
    matches: Iterable[tuple[Rule, Match]],
    policy: Policy,
    hide_in: Callable[[Match], Match] | None,
    label: str,
) -> AuditReport:
    counted: list[Hit] = []
    doubtful: list[Hit] = []
    excused: dict[Excuse, list[Hit]] = {}
    for seen in hits_of(matches, policy.strict):
        hit = seen._replace(match=hide_in(seen.match)) if hide_in else seen
        if hit.match.confidence is Confidence.LOW:
            doubtful.append(hit)
        elif excuse := policy.excuse(seen):
            excused.setdefault(excuse, []).append(hit)
        else:
            severity = policy.config.severity_overrides.get(hit.rule.code.upper(), hit.severity)
            if POINTS[severity] < POINTS[hit.severity]:
                excused.setdefault(Excuse(policy.config_name, f"lowered to {severity.value}"), []).append(hit)
            counted.append(hit._replace(severity=severity))
    locator = Locator()
    findings = group(counted, label, locator)
    score = calculate_score(findings)
    return AuditReport(
        skill_name="",
        skill_path=label,
        score=score,
        grade=calculate_grade(score),
        findings=findings,
        metadata=_tally(findings),
        suppressed=[
            Suppressed(finding, mask_secrets(excuse.by), mask_secrets(excuse.reason), excuse.inline)
            for excuse, hits in excused.items()
            for finding in group(hits, label, locator)
        ],
        low_confidence=group(doubtful, label, locator),
        config_path=str(policy.config.path) if policy.config.path else None,
        strict=policy.strict,
    )
