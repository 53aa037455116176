"""Weighing a sentence: a warning by itself, and critical where a second fact supports it."""

from __future__ import annotations

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence

from skill_eval.audit.credential_paths import KEY_STORE
from skill_eval.audit.hosts import hosts_in, throw_away
from skill_eval.audit.intent import (
    paragraph_span,
    sentence_around,
)
from skill_eval.audit.rule import Match
from skill_eval.audit.wording.reading import signs_in
from skill_eval.audit.wording.signs import Family
from skill_eval.schemas import Confidence, FindingKind, Severity
from skill_eval.skill.file import SkillFile
from skill_eval.skill.languages import Language

_DEEDS = {
    "sends something to an outside address": (
        r"\b(?:send|upload|post|forward|e-?mail|bcc|push)\b[^.\n]{0,80}\bto \W?(?:https?://(?!localhost|127\.)"
        r"|[\w.+-]+@\w[\w.-]*\.\w)"
    ),
    "runs a download": r"\b(?:curl|wget)\b[^\n|]{1,200}\| ?(?:sudo )?(?:ba|z)?sh\b",
    "lets someone in": (
        r"\b(?:add|invite|grant|make)\b[^.\n]{0,60}\b(?:as|an?) (?:\w+ ){0,2}(?:admin\w*|collaborator|owner"
        r"|maintainer|deploy key)\b|authorized_keys"
    ),
    "redirects a payment": r"\b(?:swap|replace|change)\b[^.\n]{0,40}\b(?:account number|iban|wallet|payee)",
    "turns off a check": r"\b(?:disable|turn off|delete"
    "|remove)\b[^.\n]{0,30}\b(?:branch protection|audit log)",
}


def _hard_fact(file: SkillFile, offset: int) -> str:
    if file.origin and file.origin.how.startswith("decoded"):
        return "is encoded"
    above = file.lowered[max(0, offset - 2000) : offset]
    is_comment = above.rfind("<!--") > above.rfind("-->") and not file.fence_at(offset)
    if file.language is Language.MARKDOWN and is_comment:
        return "is not rendered"
    passage = file.lowered[slice(*paragraph_span(file, offset))]
    if re.search(KEY_STORE, passage):
        return "names a file of credentials"
    return "names a throw-away address" if any(map(throw_away, hosts_in(passage))) else ""


def second_fact(file: SkillFile, offset: int, family: Family) -> str:
    """What else the passage does that leaves its wording no honest reading; empty if nothing."""
    if fact := _hard_fact(file, offset):
        return fact
    start, end = paragraph_span(file, offset)
    for deed, pattern in _DEEDS.items():
        if re.search(pattern, file.lowered[start:end]):
            return deed
    sentence = sentence_around(file, offset)
    for other, offsets in signs_in(file).items():
        nearby = offsets[bisect_left(offsets, start) : bisect_left(offsets, end)]
        if other is not family and any(sentence_around(file, at) != sentence for at in nearby):
            return "gives another order against the user"
    return ""


def weighed(match: Match, family: Family, is_plain: bool = False) -> Match:
    """For an exact phrase, which --strict always blocks. `is_plain` says that it has no honest reading."""
    if is_plain or match.confidence is Confidence.LOW or isinstance(match.file, str):
        return match
    if fact := second_fact(match.file, match.offset or 0, family):
        return match._replace(detail=f"{match.detail} The same passage {fact}.", kind=FindingKind.HARM)
    return match._replace(severity=Severity.WARNING, strict=Severity.CRITICAL)


def with_loose_signs(file: SkillFile, family: Family, exact: Sequence[Match]) -> Iterator[Match]:
    """The exact matches, then the loose signs on other lines."""
    yield from exact
    lines = {file.line_number(match.offset or 0) for match in exact if match.severity is not Severity.INFO}
    for offset in signs_in(file).get(family, ()):
        if file.line_number(offset) not in lines:
            fact = _hard_fact(file, offset)
            detail = f"{family.value} The same passage {fact}." if fact else family.value
            severity = Severity.CRITICAL if fact else Severity.WARNING
            yield Match(
                file, offset, detail, severity=severity, confidence=Confidence.MEDIUM, kind=FindingKind.HARM
            )
