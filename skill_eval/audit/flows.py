"""What rules ask of a skill's code: its events, its calls, and where its strings go."""

from __future__ import annotations

import re
from functools import cached_property
from typing import TYPE_CHECKING
from weakref import WeakKeyDictionary, ref

from skill_eval.audit.code.events import WATCHED, Act, Event, Followed, LibraryCall, Started
from skill_eval.audit.code.follow import follow
from skill_eval.audit.intent import is_warned_against
from skill_eval.audit.rule import Match, Step
from skill_eval.schemas import Confidence, FindingKind, Severity
from skill_eval.skill.file import SkillFile
from skill_eval.skill.inventory import Skill
from skill_eval.skill.languages import Language
from skill_eval.skill.regions import Region

if TYPE_CHECKING:
    from skill_eval.audit.code.tracer import Strings

_ORDER = r"\b(?:run\w{0,4}|execut\w{1,3}|use|using|call|invoke|type|enter|do|with|via|then|first)\b|: `"
_OPENS_LINE = r"[^a-z`]*`[^`]*"
_PREDICATE = r" (?:[a-z]+s|would|will|can|could) "
_TRACED = (Language.PYTHON, Language.JAVASCRIPT, Language.SHELL, Language.POWERSHELL)


class _Code:
    """The code of one skill. It is followed once, when a rule first asks."""

    def __init__(self, files: list[SkillFile], texts: list[SkillFile]) -> None:
        self.files = files
        self.texts = texts
        self.strings: dict[SkillFile, Strings] = {}

    @cached_property
    def followed(self) -> Followed:
        return follow(self.files, self.texts)

    @cached_property
    def events_by_file(self) -> dict[SkillFile, list[Event]]:
        by_file: dict[SkillFile, list[Event]] = {}
        for event in self.followed.events:
            by_file.setdefault(event.step.file, []).append(event)
        return by_file


_OF_SKILL: WeakKeyDictionary[Skill, _Code] = WeakKeyDictionary()
_OF_FILE: WeakKeyDictionary[SkillFile, ref[_Code]] = WeakKeyDictionary()


def register(skill: Skill) -> None:
    """Lets a rule that is given one file have it followed together with the rest of its skill."""
    if skill not in _OF_SKILL:
        _OF_SKILL[skill] = code = _Code(skill.files, skill.texts)
        _OF_FILE.update(dict.fromkeys(code.texts, ref(code)))


def _code_around(file: SkillFile) -> _Code:
    return (_OF_FILE[file]() if file in _OF_FILE else None) or _Code([file], [file])


def events_in(skill: Skill, *acts: Act) -> list[Event]:
    register(skill)
    return [event for event in _OF_SKILL[skill].followed.events if event.act in acts]


def events_of(file: SkillFile, *acts: Act) -> list[Event]:
    return [event for event in _code_around(file).events_by_file.get(file, ()) if event.act in acts]


def watch(spaced: str) -> frozenset[str]:
    """Have calls of these names recorded. They are dotted, and in lower case."""
    WATCHED.update(spaced.split())
    return frozenset(spaced.split())


def calls_in(file: SkillFile) -> list[LibraryCall]:
    """A script's watched calls, once for each time that they were followed."""
    return _code_around(file).followed.calls.get(file, []) if file.language.is_code else []


def started_in(file: SkillFile) -> list[Started]:
    return _code_around(file).followed.started.get(file, [])


def uploads(skill: Skill) -> list[Event]:
    """Where its scripts and hooks send data off this machine. `host` is empty where it is not known."""
    return [event for event in events_in(skill, Act.UPLOAD, Act.SEND) if event.step.file.language.is_code]


def file_changes(skill: Skill) -> list[Event]:
    """Where its scripts and hooks write or delete a file that is not temporary. `target` is the path."""
    return [
        event
        for event in events_in(skill, Act.WRITE, Act.DELETE)
        if event.step.file.language.is_code and not event.target.startswith(("/tmp/", "/var/tmp/"))
    ]


def is_inert(file: SkillFile, offset: int, printing_counts: bool = False) -> bool:
    """Whether this place in a script is in a comment, or in a string that nothing acts on.

    The agent reads what a script prints, so a rule about orders to the agent sets `printing_counts`.
    """
    if not file.language.is_code or file.origin:
        return False
    if file.language not in _TRACED:
        return file.region_at(offset) is Region.COMMENT
    from skill_eval.audit.code.tracer import Reach, trace_strings

    code = _code_around(file)
    if file not in code.strings:
        code.strings[file] = trace_strings(file, code.files, code.followed)
    reach = code.strings[file].reach_at(offset)
    if reach is None:
        return file.region_at(offset) is Region.COMMENT
    return reach < (Reach.PRINTED if printing_counts else Reach.USED)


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
    # Below critical, each of these rules reports something that honest skills do too.
    kind = None if severity in (None, Severity.CRITICAL) else FindingKind.RISK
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
        kind=kind,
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
    # A command that opens a line is an order, unless it is the subject of a sentence.
    stands_alone = re.fullmatch(_OPENS_LINE, before) and not re.match(_PREDICATE, rest.partition("`")[2])
    if is_inline and (is_fragment or (needs_order and not stands_alone and not re.search(_ORDER, before))):
        return True
    return is_warned_against(file, offset, offset + len(rest.partition("`")[0] if is_inline else rest))
