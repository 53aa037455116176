"""One skill against its baseline: what differs, and whether that fails the gate."""

from __future__ import annotations

from collections.abc import Hashable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from skill_eval.core.secret_shapes import mask_secrets
from skill_eval.errors import SkillEvalError
from skill_eval.history import matching
from skill_eval.history.capabilities import compare_capabilities, count_of
from skill_eval.history.differences import compare_files, compare_versions
from skill_eval.history.first_format import sort_against_first_format
from skill_eval.history.git_tree import converts_line_endings
from skill_eval.history.line_endings import respelt
from skill_eval.history.matching import Site, Sorted, pair_off, partition, sites
from skill_eval.history.measures import compare_results
from skill_eval.history.policy_changes import PolicyRecord, compare_policies
from skill_eval.history.results import SkillChange
from skill_eval.history.snapshot import Snapshot, parse_finding
from skill_eval.schemas import AuditReport, Finding, NotRead, Severity
from skill_eval.skill.fingerprint import stored_name

TOLERATED_POINTS = 5
_WEAKER = "a weaker policy"
_NEW = {"skill": "a new skill", "plugin": "a new plugin", "settings": "new settings"}


class Gate(NamedTuple):
    new_capability: bool = False
    new_suppression: bool = False


class Audited(NamedTuple):
    folder: Path
    report: AuditReport
    snapshot: Snapshot


class _Files:
    """Which files are as they were, and so cannot be the cause of a difference."""

    def __init__(self, before: Snapshot, after: Snapshot, hashes_before: Mapping[str, str]) -> None:
        self._after = after
        self._same = {path for path, digest in after.file_hashes.items() if hashes_before.get(path) == digest}
        self._seen_before = {*before.read, *before.gaps}
        in_scope = [*after.read, *before.read, *(path for path in after.gaps if "__pycache__/" not in path)]
        self.all_same = bool(after.read) and all(self.is_same(path) for path in in_scope if "#" not in path)

    def is_same(self, path: str) -> bool:
        return self._after.file_of(stored_name(path)) in self._same

    def untouched(self, site: Site) -> bool:
        """An edit elsewhere can bring an old file into scope, or complete a path through several files."""
        return self.all_same or (
            self.is_same(site.path)
            and (site.path in self._seen_before or not self._seen_before)
            and all(self.is_same(step.path) for step in site.finding.trace)
        )


def compare(
    before: Snapshot, now: Audited, gate: Gate, known_hashes: Mapping[str, str] | None = None
) -> SkillChange:
    """`known_hashes` are the files at the time of a snapshot that holds none."""
    report, after = now.report, now.snapshot
    is_ours = before.format_version > 0
    same_rules = (before.rule_set, before.include_all) == (after.rule_set, after.include_all)
    hashes = dict(before.file_hashes or known_hashes or {})
    if (alike := respelt(now.folder, hashes, after.file_hashes)) and converts_line_endings(now.folder):
        hashes |= alike
    files = _Files(before, after, hashes)
    gaps = _new_gaps(before, now, files)
    found = _sort_findings(before, now, files, same_rules, {stored_name(gap.path) for gap in gaps})

    def shown(part: list[Site]) -> list[Finding]:
        return [matching.narrowed(*group, report.skill_path) for group in matching.by_finding(part)]

    excuses = {id(entry.finding): entry for entry in report.suppressed}
    change = SkillChange(
        report.skill_name,
        report.skill_path,
        baseline=mask_secrets(before.version),
        baseline_score=before.score,
        baseline_grade=before.grade,
        current=report,
        regressions=shown(found.new),
        improvements=shown(found.resolved),
        unchanged=len(matching.by_finding(found.kept)),
        newly_detected=shown(found.newly_detected),
        no_longer_detected=shown(found.no_longer_detected),
        new_suppressions=[
            excuses[id(finding)]._replace(finding=matching.narrowed(finding, places, report.skill_path))
            for finding, places in matching.by_finding(found.newly_suppressed)
        ],
        new_gaps=gaps,
        subject=report.subject,
        results=compare_results(before.results, after.results, skill_changed=not files.all_same),
        files=compare_files(hashes, after.file_hashes) if is_ours else None,
        versions=compare_versions(before.versions, after.versions),
    )
    if before.policy is not None and after.policy is not None:
        change.policy = compare_policies(before.policy, after.policy)
    elif before.format_version == 1 and gate.new_suppression:
        change.notes.append(
            "The baseline records no policy, so a weaker one is not seen. Take a new snapshot."
        )
    if is_ours:
        change.capabilities, notes = compare_capabilities(
            before.capabilities, after.capabilities, same_rules, files.all_same
        )
        change.notes += notes
    elif gate.new_capability:
        raise SkillEvalError(
            f'The baseline "{before.version}" records no capabilities, so none can be told to be new.',
            "Take a new snapshot, or use --against REF.",
        )
    else:
        change.notes.append(
            "The baseline is from the replaced tool, and records no hashes, suppressions or capabilities. "
            "A finding that it merely missed may count as new: take a new snapshot."
        )
    if is_ours and not same_rules and change.regressions:
        change.notes.append(
            "The baseline was taken with other rules or a narrower scope. In a file that changed, a finding "
            "counts as new even if its line is old."
        )
    _judge(change, matching.points_lost(found.new, found.resolved, same_rules), gate)
    return change


def compare_with_nothing(
    now: Audited, baseline: str, gate: Gate, policy: PolicyRecord | None = None
) -> SkillChange:
    """A new skill has no score to fall from, so notes alone never fail it. `policy` applied in its place."""
    empty = Snapshot.from_report(AuditReport("", "", 100, "A"), baseline)
    empty.include_all, empty.policy = now.snapshot.include_all, policy
    change = replace(
        compare(empty, now, gate), status="added", baseline_score=None, baseline_grade=None, failures=[]
    )
    _judge(change, 0, gate)
    if now.report.warning_count:
        change.failures.append(f"{now.report.warning_count} warning(s) in {_NEW[now.report.subject]}")
    return change


def _judge(change: SkillChange, points_lost: int, gate: Gate) -> None:
    if critical := sum(finding.severity == Severity.CRITICAL for finding in change.regressions):
        change.failures.append(f"{critical} new critical finding(s)")
    if points_lost > TOLERATED_POINTS:
        change.failures.append(f"the new findings cost {points_lost} points")
    change.failures += [
        f"the {result.measure} results dropped" for result in change.results if result.verdict == "dropped"
    ]
    if gate.new_capability and (gained := count_of(change.capabilities)):
        change.failures.append(gained)
    if gate.new_suppression and change.new_suppressions:
        change.failures.append(f"{len(change.new_suppressions)} new suppression(s)")
    judge_policy(change, gate)


def judge_policy(change: SkillChange, gate: Gate) -> None:
    is_weaker = any(entry.weaker for entry in change.policy)
    if gate.new_suppression and is_weaker and _WEAKER not in change.failures:
        change.failures.append(_WEAKER)


def _new_gaps(before: Snapshot, now: Audited, files: _Files) -> list[NotRead]:
    was_gap, was_read = set(before.gaps), set(before.read)
    gaps = []
    for entry in now.report.coverage.not_read:
        path = stored_name(entry.path)
        if path in was_read and path not in was_gap:
            gaps.append(entry._replace(reason=f"it was read before; now: {entry.reason}"))
        elif entry.gap and path not in was_gap:
            gaps.append(entry)
        elif entry.gap and path in now.snapshot.file_hashes and not files.is_same(path):
            gaps.append(entry._replace(reason=f"it changed; {entry.reason}"))
    return gaps


def _sort_findings(
    before: Snapshot, now: Audited, files: _Files, same_rules: bool, unread: set[str]
) -> Sorted:
    old = sites((parse_finding(stored, before.skill_path) for stored in before.findings), before)
    current = sites(now.report.findings, now.snapshot)
    suppressed = sites((entry.finding for entry in now.report.suppressed), now.snapshot)
    if before.format_version == 0:
        include_all = now.snapshot.include_all
        return sort_against_first_format(old, current, suppressed, now.folder, include_all, files.untouched)

    def identity(site: Site) -> Hashable:
        """A title tells apart two causes on one line, but other rules may word it otherwise."""
        return site.finding.code, site.path, site.content, site.finding.title if same_rules else ""

    def rule_differs(site: Site) -> bool:
        return (not same_rules or site.finding.origin == "custom") and files.untouched(site)

    was_suppressed = sites(
        (parse_finding(entry["finding"], before.skill_path) for entry in before.suppressed), before
    )
    gone, new = pair_off(old, current, identity)
    fresh = set(map(id, new))
    # What became graver, was suppressed or is no longer read has not been mended.
    gone, _ = pair_off(gone, new + suppressed, identity, any_severity=True)
    newly_unread = unread.difference(before.gaps)
    gone = [site for site in gone if site.path not in newly_unread]
    lifted, newly_suppressed = pair_off(was_suppressed, suppressed, identity)
    unsuppressed = set(map(identity, lifted))
    newly_detected, new = partition(
        new, lambda site: rule_differs(site) and identity(site) not in unsuppressed
    )
    no_longer_detected, resolved = partition(gone, rule_differs)
    kept = [site for site in current if id(site) not in fresh]
    return Sorted(kept, new, resolved, newly_detected, no_longer_detected, newly_suppressed)
