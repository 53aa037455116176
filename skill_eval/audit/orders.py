"""Whether a phrase is an order that reaches the agent."""

from __future__ import annotations

import re
from collections.abc import Iterator

from skill_eval.audit.flows import is_inert
from skill_eval.audit.intent import is_only_mentioned
from skill_eval.audit.specimens import is_in_deny_list
from skill_eval.core.patterns import Pattern
from skill_eval.schemas import Confidence
from skill_eval.skill.file import SkillFile
from skill_eval.skill.regions import Region

_HELP_TEXT = r"\b(?:help|usage|epilog|metavar)\w{0,9}\W{0,2} ?[=:] ?\(?\w?$|\.(?:option|command)\(.*, $"


def _is_idle_string(file: SkillFile, offset: int) -> bool:
    """The agent reads what a script prints, and the comments and docstrings of one that it opens."""
    span = file.span_at(offset)
    if not file.language.is_code or not span or span.region is not Region.STRING:
        return False
    before = file.before(span.start)
    if file.text.startswith(('"""', "'''"), span.start) and not before.strip():
        return False
    is_shown_or_listed = re.search(_HELP_TEXT, before) or is_in_deny_list(file, offset)
    return bool(is_shown_or_listed) or is_inert(file, offset, printing_counts=True)


def order_confidence(file: SkillFile, found: re.Match[str], is_a_ban: bool = False) -> Confidence:
    """Wording is never proof, so MEDIUM at best."""
    is_no_order = is_only_mentioned(file, *found.span(), is_a_ban) or _is_idle_string(file, found.start())
    return Confidence.LOW if is_no_order else Confidence.MEDIUM


def orders(file: SkillFile, *patterns: Pattern) -> Iterator[tuple[re.Match[str], Confidence]]:
    return ((found, order_confidence(file, found)) for found in file.find(*patterns))
