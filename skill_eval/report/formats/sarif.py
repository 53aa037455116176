"""SARIF 2.1.0, within the limits of GitHub code scanning."""

from __future__ import annotations

import hashlib
import json
import re
from collections import Counter
from collections.abc import Iterator
from typing import Any
from urllib.parse import quote

from skill_eval import __version__
from skill_eval.audit.rules import all_rules
from skill_eval.core.safe_text import printable, shorten
from skill_eval.report.formats.json import dumps
from skill_eval.report.model import Description, Json
from skill_eval.report.parts.places import locations_of, place_of, repository_path
from skill_eval.schemas import AuditReport, Finding, Location, Severity, Suppressed

MOST_RESULTS = 25_000
_MOST_LOCATIONS = 100
_SCHEMA = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
_LEVELS = {Severity.CRITICAL: "error", Severity.WARNING: "warning", Severity.INFO: "note"}


def render(result: Description[Any]) -> str:
    audits = result.audits()
    rules: dict[str, Json] = {}
    results: list[Json] = []
    notifications: list[Json] = []
    skills = []
    for report in audits:
        folder, seen = repository_path(report.skill_path), Counter[str]()
        entries: list[tuple[Finding, Suppressed | None]] = [(found, None) for found in report.findings]
        for finding, excuse in entries + [(entry.finding, entry) for entry in report.suppressed]:
            if finding.code not in rules:
                rules[finding.code] = _rule(finding)
            results += _results(finding, excuse, folder, seen)
        notifications += _notifications(report, folder)
        skills.append(_skill(report, folder))
    if len(results) > MOST_RESULTS:
        results.sort(key=lambda result: list(_LEVELS.values()).index(result["level"]))
        cut = f"The {len(results) - MOST_RESULTS:,} least severe results are left out, for GitHub's limit."
        notifications.append({"level": "warning", "message": _message(cut)})
    invocation = {
        "executionSuccessful": not any(report.error for report in audits),
        "toolExecutionNotifications": notifications,
    }
    run = {
        "tool": {"driver": {"name": "skill-eval", "version": __version__, "rules": list(rules.values())}},
        "invocations": [invocation],
        "results": results[:MOST_RESULTS],
        "properties": {"skills": skills},
    }
    return dumps({"$schema": _SCHEMA, "version": "2.1.0", "runs": [run]})


def _rule(finding: Finding) -> Json:
    """With no `security-severity`: GitHub would give every result the worst that its rule can be."""
    rule = all_rules().get(finding.code) if finding.origin != "custom" else None
    title, why, fix = (rule.title, rule.why, rule.fix) if rule else (finding.title, finding.title, "")
    tags = [finding.category.value.lower(), *([f"owasp-{finding.owasp.lower()}"] if finding.owasp else [])]
    return {
        "id": printable(finding.code),
        "shortDescription": _message(shorten(title, 400)),
        "fullDescription": _message(shorten(why, 900)),
        "help": _message(f"{why} {fix}".strip()),
        "defaultConfiguration": {"level": _LEVELS[rule.severity if rule else finding.severity]},
        "properties": {"tags": tags},
    }


def _results(finding: Finding, excuse: Suppressed | None, folder: str, seen: Counter[str]) -> Iterator[Json]:
    """One for each file that the cause is in, so that a change to any of them shows it."""
    by_file: dict[str, list[Location]] = {}
    for location in locations_of(finding):
        by_file.setdefault(location.path, []).append(location)
    for number, (first, *repeats) in enumerate(by_file.values()):
        parts = [finding.code, finding.title, folder, first.path, *(first.source_line or "").split()]
        identity = hashlib.sha256(json.dumps(parts).encode()).hexdigest()[:16]
        seen[identity] += 1
        text = f"{finding.title}. {finding.detail}"
        if finding.fix:
            text += f" Fix: {finding.fix}"
        if not place_of(folder, first).path.endswith(first.path):
            text += f" It is at {first}."
        result: Json = {
            "ruleId": printable(finding.code),
            "level": "note" if excuse else _LEVELS[finding.severity],
            "message": _message(f"Suppressed by {excuse.by}: {excuse.reason}. {text}" if excuse else text),
            "locations": [_location(folder, first)],
            "partialFingerprints": {"primaryLocationLineHash": f"{identity}:{seen[identity]}"},
            "suppressions": [_suppression(excuse)] if excuse else [],
            "properties": {
                "severity": finding.severity.value,
                "kind": finding.kind.value,
                "confidence": finding.confidence.value,
                "origin": finding.origin,
            },
        }
        if repeats:
            result["relatedLocations"] = [
                {"id": index, **_location(folder, repeat)}
                for index, repeat in enumerate(repeats[:_MOST_LOCATIONS], 1)
            ]
        if finding.trace and number == 0:
            steps = [{"location": _location(folder, step)} for step in finding.trace[:_MOST_LOCATIONS]]
            result["codeFlows"] = [{"threadFlows": [{"locations": steps}]}]
        yield result


def _suppression(excuse: Suppressed) -> Json:
    return {
        "kind": "inSource" if excuse.inline else "external",
        "status": "accepted",
        "justification": printable(f"{excuse.by}: {excuse.reason}"),
    }


def _location(folder: str, location: Location) -> Json:
    path, line = place_of(folder, location)
    region: Json = {"startLine": line or 1, "endLine": line or 1}
    if location.source_line and line:
        region["snippet"] = {"text": printable(location.source_line)}
    artifact = {"uri": quote(path, errors="surrogateescape")}
    described = {"message": _message(location.note)} if location.note else {}
    return {"physicalLocation": {"artifactLocation": artifact, "region": region}, **described}


def _notifications(report: AuditReport, folder: str) -> Iterator[Json]:
    if report.error:
        yield {"level": "error", "message": _message(f"{folder} was not audited: {report.error}")}
    for reason, count in Counter((entry.reason, entry.gap) for entry in report.coverage.not_read).items():
        text = f"{folder}: {count:,} not read ({reason[0]})."
        yield {"level": "warning" if reason[1] else "note", "message": _message(text)}


def _skill(report: AuditReport, folder: str) -> Json:
    return {
        "name": report.skill_name,
        "path": folder,
        "verdict": report.verdict.value,
        "subject": report.subject,
        "score": None if report.error else report.score,
        "grade": None if report.error else report.grade,
        "error": report.error,
        "coverage": report.coverage.to_dict(),
        "capabilities": report.capabilities,
        "runs_unasked": [run._asdict() for run in report.runs_unasked],
        "loaded_by": report.loaded_by,
    }


def _message(text: str) -> Json:
    """In a SARIF message, square brackets make a link and braces a placeholder."""
    escaped = re.sub(r"[\\\[\]]", r"\\\g<0>", printable(text))
    return {"text": escaped.replace("{", "{{").replace("}", "}}")}
