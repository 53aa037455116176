"""Secrets written into the skill."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import pairwise
from weakref import WeakKeyDictionary

from skill_eval.audit.hosts import is_local
from skill_eval.audit.rule import Match, Owasp, rule
from skill_eval.core.secret_shapes import Secret, find_secrets
from skill_eval.schemas import Confidence, FindingKind, Severity
from skill_eval.skill.file import SkillFile
from skill_eval.skill.inventory import Skill
from skill_eval.skill.languages import Language
from skill_eval.skill.regions import Region

_PLACEHOLDER = (
    r"example|sample|dummy|placeholder|change.?(?:me|this|it)|(?<![a-z0-9])(?:your|fake)|xxxx|\*\*\*|\.\.\."
    r"|\u2026|redacted|replace|insert|abcdef|123456|abc123|a1b2c3|(?<![a-z0-9])(?:x{3}|t0+/b0+)(?![a-z0-9])"
)
_UUID = r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}"
# What people type where a password is called for: a word, a year or a count, and a mark.
_MADE_UP_PASSWORD = r"(?:[A-Z]?[a-z]{3,12}){1,3}[!@#$*_-]?(?:\d\d?|1234?5?|(?:19|20)\d\d)[!@#$*?.]{0,2}"
_IDENTIFIER = r"[A-Za-z]+(?:[_./:-][A-Za-z]+)+|[A-Z]?[a-z]{1,11}|[A-Z_]+|[a-z]*(?:[A-Z][a-z]{2,}){2,}"
_NOT_A_VALUE = (
    r"<[\w -]+>|\{[\w.:-]*\}|\{\{|\$[({]|^\$[a-z_:]+\d?$|^\[.*\]$|^\(.*\)$|^%\w+%$|%s|^@[a-z.]+\(|^\*\*|://"
    r"|^arn:|^0x|^pk_"
    r"|[-_](?:key|token|secret|here)$|^[a-z]+(?:\|[a-z:\d]+)+$|[^\0-\x7f]|\[\^|\\[sw][+*]|\.[+*]\)"
)
_STAND_IN_WORDS = (
    r"p[a@]ss|pwd|secret|token|test|demo|mock|admin|user|root|postgres|guest|default|string|value"
    r"|^my[a-z_-]{2}"
)
_FOUND: WeakKeyDictionary[SkillFile, list[Secret]] = WeakKeyDictionary()
_SHAPE_ONLY = "AKIA" + "Q7RT2MZP4WLK9XVB"


@rule(
    code="SEC-001",
    title="Secret in the skill",
    severity=Severity.CRITICAL,
    kind=FindingKind.RISK,
    owasp=Owasp.DISCLOSURE,
    why="Everyone who installs the skill gets the secret, and so does the model. Placeholders are not "
    "findings.",
    fix="Revoke it, remove it, and take it from the environment at run time.",
    example_file="scripts/run.sh",
    flags=[
        f"echo $USER {_SHAPE_ONLY}",
        {".env": "API_KEY=f3Kq9zLm2Xv8Rb4Tn7Wc1Yh6"},
        'password = "Vq7!mZr2#Lk9"',
        "psql postgres://app:Vq7mZr2Lk9@db.corp.test/main",
        "-----BEGIN PRIVATE KEY-----\nMIIEvQIBADANBgkqhkiG9w0BAQEFAASCBKcwggSj\n",
    ],
    allows=[
        "AKIAIOSFODNN7EXAMPLE",
        'api_key = "your-api-key-goes-right-here"',
        'token = "${SERVICE_TOKEN_FROM_THE_VAULT}"',
        "psql postgres://user:password@localhost/db",
        'password = "Welcome123!"',
        'docker run -v "$PWD:/report.io" tool',
        'grep -l -- "-----BEGIN PRIVATE KEY-----" *.pem',
    ],
)
def secret(file: SkillFile) -> Iterator[Match]:
    issued_at = set()
    for found in _secrets_in(file):
        if found.start not in issued_at and (confidence := _confidence(file, found)):
            yield Match(
                file,
                found.start,
                f"The value has the shape of a real {found.kind}.",
                found.kind,
                None,
                confidence,
            )
        issued_at.add(found.start)


def secret_values(skill: Skill) -> set[str]:
    """What must be masked wherever it recurs."""
    return {
        value
        for file in skill.texts
        for found in _secrets_in(file)
        if found.kind != "private key"
        and not re.search(_NOT_A_VALUE, (value := file.text[found.start : found.end]).lower())
        and not _is_variable(file, found)
        and (_confidence(file, found) or _may_be_a_password(found, value))
    }


def _may_be_a_password(found: Secret, value: str) -> bool:
    """A weak password is no finding, and is still not to be printed."""
    is_a_stand_in = re.fullmatch(rf"[a-z_-]*(?:{_STAND_IN_WORDS})[a-z_-]*", value.lower())
    return "password" in found.kind and not is_a_stand_in


def _secrets_in(file: SkillFile) -> list[Secret]:
    if file not in _FOUND:
        _FOUND[file] = list(find_secrets(file.text, file.lowered, file.words))
    return _FOUND[file]


def _confidence(file: SkillFile, found: Secret) -> Confidence | None:
    value = file.text[found.start : found.end]
    if found.kind == "private key":
        return Confidence.HIGH if _looks_random(value[:64]) else None
    if re.search(_PLACEHOLDER, value.lower()) or len(set(value[-12:])) < 4:
        return None
    if found.issued:
        return Confidence.HIGH if _looks_random(value) or len(value) > 45 else Confidence.LOW
    if re.search(_NOT_A_VALUE, value.lower()) or _is_variable(file, found):
        return None
    if "password" in found.kind:
        host = re.match(r"@([\w.-]+)", file.after(found.end))
        is_name = re.fullmatch(_IDENTIFIER, value)
        if is_name or re.search(_STAND_IN_WORDS, value.lower()):
            return Confidence.LOW if re.search(r"\d", value) else None
        is_doubtful = re.fullmatch(_MADE_UP_PASSWORD, value) or re.fullmatch(_UUID, value.lower())
        return Confidence.LOW if is_doubtful or (host and is_local(host[1])) else Confidence.MEDIUM
    if not _looks_random(value):
        return None
    # Some services issue these as keys, but far more name a record with one.
    if re.fullmatch(_UUID, value.lower()):
        return Confidence.LOW
    # Keys and tokens that name a page, a cache entry or a request are not credentials.
    names_a_thing = re.search(
        r"(?:public|page|next|continuation|idempotency|cache|client)\W?_?\w{0,5}\W+$",
        file.before(found.start),
    )
    return Confidence.LOW if names_a_thing and found.kind in ("key", "token") else Confidence.MEDIUM


def _is_variable(file: SkillFile, found: Secret) -> bool:
    """Outside a shell, an unquoted value in code is a name."""
    language = file.language_at(found.start)
    return language is not Language.SHELL and file.region_at(found.start) is Region.CODE


def _looks_random(value: str) -> bool:
    """Generated values change between digits and cases far more often than words do."""
    kinds = [char.isdigit() + 2 * char.isupper() for char in value if char.isalnum()]
    changes = sum(left != right for left, right in pairwise(kinds))
    return changes >= len(kinds) * (0.2 if 1 in kinds else 0.4) or (value.isupper() and value.isalnum())
