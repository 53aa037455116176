"""Turning matches into findings: located, masked, and grouped by cause."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from skill_eval.audit.rule import DECLARED, Match, Rule
from skill_eval.audit.rules import code_order
from skill_eval.core.safe_text import shorten
from skill_eval.core.secret_shapes import mask_secrets
from skill_eval.schemas import Confidence, Finding, FindingKind, Location, Severity
from skill_eval.skill.file import SkillFile

_SHOWN_CHARS = 240
_MASKING_REACH = 2200  # the longest secret, so that none is cut in two before it is masked
_ENCODED = r"[A-Za-z0-9+/]{32,}"


class Hit(NamedTuple):
    rule: Rule
    match: Match
    severity: Severity

    @property
    def kind(self) -> FindingKind:
        return self.match.kind or self.rule.kind


def hits_of(matches: Iterable[tuple[Rule, Match]], strict: bool = False) -> Iterator[Hit]:
    for rule, match in matches:
        if strict:
            yield Hit(rule, match, match.strict or match.severity or rule.severity)
        elif not match.strict_only:
            yield Hit(rule, match, match.severity or rule.severity)


def outermost(file: SkillFile, offset: int | None) -> tuple[SkillFile, int | None]:
    """The place in a real file, for text that was decoded or taken out of one."""
    while file.origin:
        file, offset, _ = file.origin
    return file, offset


def _abbreviated(run: re.Match[str]) -> str:
    """One line cannot show that it is part of a private key, or a key in base64; paths and hashes stay."""
    text = run[0]
    is_mixed = sum(map(str.isupper, text)) > len(text) / 5 and not text.isupper()
    return f"{text[:4]}****" if is_mixed or (len(text) > 64 and text.isalnum()) else text


class Locator:
    """Masks each line once, however many matches are on it."""

    def __init__(self) -> None:
        self._excerpts: dict[tuple[SkillFile, int], str] = {}

    def locate(self, file: SkillFile | str, offset: int | None, note: str = "") -> Location:
        if isinstance(file, str):
            return Location(mask_secrets(file), note=note)
        file, offset = outermost(file, offset)
        if offset is None:
            return Location(mask_secrets(file.path), note=note)
        return Location(mask_secrets(file.path), file.line_number(offset), self.excerpt(file, offset), note)

    def excerpt(self, file: SkillFile, offset: int) -> str:
        number = file.line_number(offset)
        line_start, line_end = file.line_starts[number - 1], file.line_starts[number] - 1
        start = line_start + (offset - line_start) // (_SHOWN_CHARS // 2) * (_SHOWN_CHARS // 2)
        if line_end - line_start <= _SHOWN_CHARS:
            start = line_start
        if (file, start) not in self._excerpts:
            window_start = max(line_start, start - _MASKING_REACH)
            window = file.text[window_start : min(line_end, start + _SHOWN_CHARS + _MASKING_REACH)]
            shown = re.sub(_ENCODED, _abbreviated, mask_secrets(window, start - window_start)).strip()
            self._excerpts[file, start] = "..." * (start > line_start) + shorten(shown, _SHOWN_CHARS)
        return self._excerpts[file, start]

    def trace(self, match: Match) -> list[Location]:
        steps = [
            self.locate(step.file, step.offset, shorten(step.note, _SHOWN_CHARS)) for step in match.trace
        ]
        if isinstance(match.file, SkillFile) and match.file.origin:
            outer = self.locate(match.file, match.offset, match.file.origin.how)
            steps.insert(0, outer._replace(source_line=self.excerpt(match.file, match.offset or 0)))
        return steps


def group(hits: Iterable[Hit], skill_path: str, locator: Locator) -> list[Finding]:
    """One finding per cause. A critical cause is listed for each file, since each must be mended."""
    groups: dict[tuple[str, str, Severity, FindingKind, str], list[tuple[Location, Hit]]] = {}
    for hit in hits:
        location = locator.locate(hit.match.file, hit.match.offset)
        per_file = location.path if hit.severity is Severity.CRITICAL else ""
        cause = hit.rule.code, hit.match.subject, hit.severity, hit.kind, per_file
        groups.setdefault(cause, []).append((location, hit))
    findings = [_finding(repeats, skill_path, locator) for repeats in groups.values()]
    return sorted(
        findings, key=lambda found: (code_order(found.code), _place(found.locations[0]), found.title)
    )


def _place(location: Location) -> tuple[bool, str, int]:
    return location.path != "SKILL.md", location.path, location.line_number or 0


def _finding(repeats: list[tuple[Location, Hit]], skill_path: str, locator: Locator) -> Finding:
    repeats.sort(key=lambda repeat: _place(repeat[0]))
    first, leading = repeats[0]
    rule, match, severity = leading
    is_custom = DECLARED.get(rule.code) is not rule
    return Finding(
        code=rule.code,
        severity=severity,
        category=rule.category,
        title=shorten(f"{rule.title}: {match.subject}" if match.subject else rule.title, 160),
        detail=shorten(match.detail, 600),
        file_path=f"{skill_path}/{first.path}" if first.path else skill_path,
        line_number=first.line_number,
        fix=mask_secrets(match.fix or rule.fix),
        confidence=min((hit.match.confidence for _, hit in repeats), key=list(Confidence).index),
        owasp=rule.owasp.id if rule.owasp else None,
        locations=list({_place(location): location for location, _ in reversed(repeats)}.values())[::-1],
        trace=locator.trace(match),
        origin=rule.scope if rule.scope in ("model", "probe") else "custom" if is_custom else "rule",
        kind=leading.kind,
    )
