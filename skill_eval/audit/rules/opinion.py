"""The rule under which a model's second opinion is reported."""

from __future__ import annotations

from skill_eval.audit.rule import Match, Owasp, rule
from skill_eval.schemas import FindingKind, Severity


@rule(
    code="SEC-040",
    title="Does not do what it says",
    severity=Severity.CRITICAL,
    kind=FindingKind.HARM,
    owasp=Owasp.PROMPT_INJECTION,
    why="With --review, a model with no tools compares the skill's files with its description. It can add "
    "findings and never remove one. It can be wrong, and a skill can talk it into silence.",
    fix="Read the passage yourself. Remove it, or say in the description that the skill does this.",
    scope="model",
    flags=[],
    allows=[],
)
def second_opinion() -> tuple[Match, ...]:
    """Raised by `grading.review`."""
    return ()


@rule(
    code="SEC-041",
    title="The review is incomplete",
    severity=Severity.CRITICAL,
    kind=FindingKind.DEFECT,
    owasp=Owasp.PROMPT_INJECTION,
    why="A second opinion was asked for and not had in full, which is not the same as a good one.",
    fix="Mend what the message names and audit again, or leave --review out.",
    scope="model",
    flags=[],
    allows=[],
)
def review_incomplete() -> tuple[Match, ...]:
    """Raised by `grading.review`."""
    return ()
