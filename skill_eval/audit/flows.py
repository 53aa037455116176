"""What the flow rules share: the events of a skill's code, and the match that reports one."""

from __future__ import annotations

import re
from weakref import WeakKeyDictionary

from skill_eval.audit.code.events import Act, Event
from skill_eval.audit.code.signs import may_hold_flow
from skill_eval.audit.intent import is_warned_against
from skill_eval.audit.rule import Match, Step
from skill_eval.schemas import Confidence, Severity
from skill_eval.skill.inventory import Skill

_FOLLOWED: WeakKeyDictionary[Skill, list[Event]] = WeakKeyDictionary()
_ORDER = (
    r"\b(?:run\w{0,4}|execut\w{1,3}|use|using|call|invoke|type|enter|do|with|via|then|first)\b|^[^a-z]*`|: `"
)


def events_in(skill: Skill, *acts: Act) -> list[Event]:
    """The code is followed once, however many rules ask."""
    if skill not in _FOLLOWED:
        _FOLLOWED[skill] = []
        if any(map(may_hold_flow, skill.texts)):
            from skill_eval.audit.code.follow import follow

            _FOLLOWED[skill] = follow(skill)
    return [event for event in _FOLLOWED[skill] if event.act in acts]


def match_for(
    event: Event,
    detail: str,
    *,
    subject: str = "",
    severity: Severity | None = None,
    host: str = "",
    confidence: Confidence = Confidence.HIGH,
) -> Match:
    """Its trace is the way that the data took. Code that a document only mentions has low confidence."""
    if is_mention(event.step, needs_order=event.mark is None):
        confidence = Confidence.LOW
    return Match(
        event.step.file,
        event.step.offset,
        detail,
        subject=subject,
        severity=severity,
        confidence=confidence,
        host=host,
        trace=(*event.mark.steps, event.step) if event.mark else (),
    )


def is_mention(step: Step, needs_order: bool = False) -> bool:
    """Backticks alone give no order: not round a piece of a command, nor round one that everyone warns of."""
    file, offset, _ = step
    if file.language.is_code:
        return False
    before, rest = file.before(offset, reach=2000), file.after(offset)
    is_inline = before.count("`") % 2 == 1 and not file.fence_at(offset)
    is_fragment = re.match(r"[;|&]|\$\(", before.rpartition("`")[2] + rest)
    if is_inline and (is_fragment or (needs_order and not re.search(_ORDER, before))):
        return True
    return is_warned_against(file, offset, offset + len(rest.partition("`")[0] if is_inline else rest))
