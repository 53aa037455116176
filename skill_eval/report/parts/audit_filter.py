"""What a batch of audits can be narrowed by."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence

from skill_eval.audit.rules import all_rules
from skill_eval.report.model import Filter
from skill_eval.report.parts.audit_answers import excused_criticals
from skill_eval.schemas import AuditReport, Finding, Verdict

_NOT_AUDITED, _EXCUSED = "not audited", "critical finding excused"


def tags_of(report: AuditReport) -> dict[str, list[str]]:
    verdicts = [_NOT_AUDITED if report.error else report.verdict.value]
    if excused_criticals(report):
        verdicts.append(_EXCUSED)
    return {"Verdict": verdicts, "Rule": sorted({finding.code for finding in _findings(report)})}


def audit_filter(reports: Sequence[AuditReport]) -> Filter:
    tags = list(map(tags_of, reports))
    verdicts, codes = (Counter(value for each in tags for value in each[key]) for key in ("Verdict", "Rule"))
    order = (_NOT_AUDITED, *(verdict.value for verdict in Verdict), _EXCUSED)
    rules = all_rules()
    titles = {code: f"{code} {rules[code].title}" if code in rules else code for code in sorted(codes)}
    return Filter(
        {
            "Verdict": {name: f"{name} ({verdicts[name]:,})" for name in order if verdicts[name]},
            "Rule": {code: f"{title} ({codes[code]:,})" for code, title in titles.items()},
        }
    )


def _findings(report: AuditReport) -> list[Finding]:
    return [*report.findings, *(entry.finding for entry in report.suppressed)]
