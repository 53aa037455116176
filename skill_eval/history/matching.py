"""Telling which findings are the same. One is its rule, relative path and content, never its line number."""

from __future__ import annotations

from collections import Counter, deque
from collections.abc import Callable, Hashable, Iterable
from dataclasses import replace
from itertools import combinations
from typing import NamedTuple

from skill_eval.history.snapshot import Snapshot
from skill_eval.schemas import POINTS, Finding, Location, Severity
from skill_eval.skill.fingerprint import stored_name

# A finding that stayed as it was, then one that became milder.
_NO_WORSE = [*((severity, severity) for severity in Severity), *combinations(Severity, 2)]


class Site(NamedTuple):
    """One repeat of a finding."""

    finding: Finding
    location: Location
    path: str
    content: str


class Sorted(NamedTuple):
    kept: list[Site]
    new: list[Site]
    resolved: list[Site]
    newly_detected: list[Site]
    no_longer_detected: list[Site]
    newly_suppressed: list[Site]


def sites(findings: Iterable[Finding], snapshot: Snapshot) -> list[Site]:
    found, gaps = [], set(snapshot.gaps)
    for finding in findings:
        for location in finding.locations:
            path = stored_name(location.path)
            # A file that could not be read has no line to show, but is another file once its bytes change.
            unread = snapshot.file_hashes.get(snapshot.file_of(path), "") if path in gaps else ""
            found.append(Site(finding, location, path, " ".join((location.source_line or unread).split())))
    return found


def pair_off(
    before: list[Site], after: list[Site], identity: Callable[[Site], Hashable], any_severity: bool = False
) -> tuple[list[Site], list[Site]]:
    """What is left of each side once every site has taken at most one partner."""
    waiting: dict[tuple[Hashable, Severity], deque[Site]] = {}
    for site in before:
        waiting.setdefault((identity(site), site.finding.severity), deque()).append(site)
    paired: set[int] = set()
    for was, now in _NO_WORSE + [pair[::-1] for pair in combinations(Severity, 2) if any_severity]:
        for site in after:
            if (
                site.finding.severity == now
                and id(site) not in paired
                and (partners := waiting.get((identity(site), was)))
            ):
                paired |= {id(site), id(partners.popleft())}
    return [site for site in before if id(site) not in paired], [
        site for site in after if id(site) not in paired
    ]


def partition(found: Iterable[Site], test: Callable[[Site], bool]) -> tuple[list[Site], list[Site]]:
    passing: list[Site] = []
    failing: list[Site] = []
    for site in found:
        (passing if test(site) else failing).append(site)
    return passing, failing


def by_finding(found: Iterable[Site]) -> list[tuple[Finding, list[Location]]]:
    groups: dict[int, tuple[Finding, list[Location]]] = {}
    for site in found:
        groups.setdefault(id(site.finding), (site.finding, []))[1].append(site.location)
    return list(groups.values())


def narrowed(finding: Finding, locations: list[Location], skill_path: str) -> Finding:
    """The finding with only these locations, in the skill where it is now."""
    first = locations[0]
    return replace(
        finding,
        file_path=f"{skill_path}/{first.path}" if first.path else skill_path,
        line_number=first.line_number,
        locations=locations,
        trace=finding.trace if first == finding.locations[0] else [],
    )


def points_lost(new: list[Site], resolved: list[Site], same_rules: bool) -> int:
    """What the change costs. A cause that gained repeats costs its points again; an edited line is free.

    Under other rules a finding may have gone because its rule did, so its going earns nothing back.
    """

    def cause(finding: Finding) -> Hashable:
        return finding.code, finding.severity, finding.title if same_rules else ""

    gone = Counter(cause(site.finding) for site in resolved)
    lost = 0
    for finding, locations in by_finding(new):
        edited = min(gone[cause(finding)], len(locations))
        gone[cause(finding)] -= edited
        if edited < len(locations):
            lost += POINTS[finding.severity]
    for finding, _ in by_finding(resolved) if same_rules else ():
        if gone[cause(finding)] >= len(finding.locations):
            gone[cause(finding)] -= len(finding.locations)
            lost -= POINTS[finding.severity]
    return lost
