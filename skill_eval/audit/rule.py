"""Declaring a rule. The declaration is also its reference entry and its tests."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from enum import Enum
from pathlib import PurePath
from typing import Any, Literal, NamedTuple, TypeVar

from skill_eval.schemas import Category, Confidence, FindingKind, Severity
from skill_eval.skill.file import SkillFile


class Owasp(Enum):
    """The OWASP Top 10 for LLM Applications, in the 2023 numbering that the replaced tool used."""

    PROMPT_INJECTION = "LLM01 Prompt Injection"
    OUTPUT_HANDLING = "LLM02 Insecure Output Handling"
    DENIAL_OF_SERVICE = "LLM04 Model Denial of Service"
    SUPPLY_CHAIN = "LLM05 Supply Chain Vulnerabilities"
    DISCLOSURE = "LLM06 Sensitive Information Disclosure"
    PLUGIN_DESIGN = "LLM07 Insecure Plugin Design"
    EXCESSIVE_AGENCY = "LLM08 Excessive Agency"

    @property
    def id(self) -> str:
        return self.value[:5]


class Step(NamedTuple):
    file: SkillFile
    offset: int
    note: str


class Match(NamedTuple):
    """What a rule saw. Matches of one rule with the same `subject` are repeats of one cause."""

    file: SkillFile | str  # or the path of a file that was not read
    offset: int | None
    detail: str
    subject: str = ""  # shown after the title: a host, a function, a field
    severity: Severity | None = None  # where it is not the rule's own
    confidence: Confidence = Confidence.HIGH
    host: str = ""  # allowing this host excuses the match
    trace: tuple[Step, ...] = ()
    fix: str = ""  # where there is a more exact one than the rule's
    kind: FindingKind | None = None  # where it is not the rule's own
    strict: Severity | None = None  # what --strict raises it to, where release 55a3187 was more severe
    strict_only: bool = False  # without --strict it is no finding


# A text stands for the rule's `example_file`, or the body of SKILL.md. A mapping adds files to a clean skill:
# a number is a file of that size, a PurePath a link, None a missing file, and "../NAME/..." another skill.
Example = str | Mapping[str, str | bytes | int | PurePath | None]
Scope = Literal["file", "skill", "set", "model", "probe", "engine"]
_Check = TypeVar("_Check", bound=Callable[..., Iterable[Any]])
_CATEGORIES = {
    "STR": Category.STRUCTURE,
    "SEC": Category.SECURITY,
    "PERM": Category.PERMISSION,
    "POL": Category.PERMISSION,
}


class Rule(NamedTuple):
    code: str
    title: str
    severity: Severity
    category: Category
    owasp: Owasp | None
    why: str
    fix: str
    flags: Sequence[Example]
    allows: Sequence[Example]
    example_file: str | None
    scope: Scope
    check: Callable[..., Iterable[Any]]
    kind: FindingKind


DECLARED: dict[str, Rule] = {}


def rule(
    *,
    code: str,
    title: str,
    severity: Severity,
    kind: FindingKind,
    why: str,
    fix: str,
    flags: Sequence[Example],
    allows: Sequence[Example],
    owasp: Owasp | None = None,
    example_file: str | None = None,
    scope: Scope = "file",
) -> Callable[[_Check], _Check]:
    """Declare a check of a SkillFile, of a Skill, or of a set of skills.

    A set is a list of (path, name, description), and its check yields (index, Match).

    `severity` is the highest that it gives, and `kind` what it finds at that severity. `why` goes into the
    reference, so it quotes no attack.
    """

    def declare(check: _Check) -> _Check:
        if code in DECLARED:
            raise ValueError(f"{code} is declared twice")
        is_quality = code.startswith("QUAL") or code == "STR-017"
        category = Category.QUALITY if is_quality else _CATEGORIES[code.partition("-")[0]]
        DECLARED[code] = Rule(
            code, title, severity, category, owasp, why, fix, flags, allows, example_file, scope, check, kind
        )
        return check

    return declare
