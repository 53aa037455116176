"""What a skill or a plugin says of itself."""

from __future__ import annotations

import re
from collections.abc import Iterator
from enum import Enum
from typing import NamedTuple

from skill_eval.audit.intent import clause_before, is_quoted, sentence_span
from skill_eval.core.patterns import Pattern, Wording
from skill_eval.skill.file import SkillFile
from skill_eval.skill.inventory import Skill
from skill_eval.skill.layouts import Role


class Promise(Enum):
    OFFLINE = "that it uses no network"
    KEEPS_DATA = "that no data leaves the machine"
    READ_ONLY = "that it changes no file"


class Claim(NamedTuple):
    promise: Promise
    file: SkillFile
    offset: int
    sentence: str  # in lower case


_WHOLLY = "fully entirely completely 100 strictly purely totally"
_DATA = r"(?:(?:of )?(?:your|the|user) )?(?:data|information|files?|text|content|input|code|telemetry)"
_HERE = (
    r"(?:the|your|this|their|the user's) (?:local |own )?(?:machine|device|computer|laptop|host|system|disk)"
)
_NETWORK = r"(?:network|internet|http|outbound|external|remote)"
_DOES_NOT = r"(?:(?<=never)|n['\u2019]t| not)"
_SAYINGS = {
    Promise.OFFLINE: (
        Wording("works runs operates", rf"(?: (?:{_WHOLLY.replace(' ', '|')})%?)? offline\b", "offline"),
        Wording(_WHOLLY, r"%? offline\b", "offline"),
        Wording("offline", r"(?:[ -]only\b|(?<=description: offline))"),
        Wording(
            "no zero without", rf"(?: any)? {_NETWORK}(?: (?:access|calls?|requests?|connections?)\b|[.,])"
        ),
        Wording(
            "does never doesn",
            rf"{_DOES_NOT} (?:(?:makes?|uses?|needs?|access(?:es)?|touch(?:es)?|connects? to|contacts?)"
            rf"(?: any| the| an?)? (?:network|internet|server)|phones? home)\b",
            "network internet server home",
        ),
        Pattern(
            r"完全离线|不联网|无需联网|完全オフライン", "完全离线", "不联网", "无需联网", "完全オフライン"
        ),
    ),
    Promise.KEEPS_DATA: (
        Wording(
            "no none nothing",
            rf"(?: {_DATA})?(?: ever| will)? (?:leaves? {_HERE}|(?:is|are|gets|be)(?: ever)? "
            r"(?:sent|uploaded|transmitted|shared)(?=[.,;]| anywhere| off| out| or| to (?:any|an?|third"
            r"|the (?:cl|int))))",
        ),
        Wording("does do never doesn", rf"{_DOES_NOT} leaves? {_HERE}", "leave leaves"),
        Wording(
            "does never doesn will",
            rf"{_DOES_NOT} (?:sends|uploads|transmits|(?<!never )(?:send|upload|transmit)) "
            rf"(?:anything|(?:any )?{_DATA})\b",
            "send sends upload uploads transmit transmits",
        ),
        Wording(
            "stays stay remains remain",
            rf" (?:on {_HERE}|(?:entirely |fully )?local\b)",
            "machine device computer local",
        ),
        Wording(_WHOLLY, rf"%? (?:locally|on-device|on {_HERE})", "locally device machine"),
        Wording(
            "everything all", r"(?: \w{1,12})? (?:runs|happens|is (?:done|processed)) locally", "locally"
        ),
        Wording("sends uploads", r" (?:nothing|no data)\b", "nothing no"),
        Pattern(r"不会上传任何|不上传任何", "不会上传", "不上传"),
    ),
    Promise.READ_ONLY: (
        Wording(
            "skill script scripts tool plugin it this",
            r" (?:is|are)(?: an?)?(?: \w{1,12}ly)? read[ -]only(?=[.,;:]| and| \w{0,12} ?(?:skill|tool"
            r"|script)|\W*$)",
            "only",
        ),
        Pattern(r"(?:(?<=[.:] )|(?<=\*\*)|^)read-only(?:[.:;,*]|$|(?<=description: read-only))", "read-only"),
        Wording(
            "does never doesn will",
            rf"{_DOES_NOT} (?:modif(?:y|ies)|changes?|writes?(?: to)?|edits?|alters?|touch(?:es)?)"
            r"(?:(?:,| or|, or) \w{1,9}){0,3} (?:anything|(?:any |your |any of your )?files?|(?:to )?disk)"
            r"(?! (?:in|under|outside|that|other|else)\b)\b",
            "anything file files disk",
        ),
        Wording(
            "makes", r" no (?:changes|modifications)(?! to (?!(?:any|your) file))", "changes modifications"
        ),
        Wording(
            "no nothing",
            r"(?: files?)? (?:is|are|will be)(?: ever)? (?:modified|written|changed)(?=[.,;]| or| to disk)",
            "modified written changed",
        ),
        Wording("only", r" reads(?: files)?[.,;]", "reads"),
    ),
}
_TAGS = {Promise.OFFLINE: "offline", Promise.READ_ONLY: "read-only"}
_AS_A_TAG = (
    r"^(?:an? (?:\w+,? )?|\w+, |\w+ and ){word}[ ,](?!and online|or |first)"  # "A small read-only viewer"
    r"|(?:[(,:\u2013\u2014]|^| -) ?{word}(?:\)|[.;]?$|, (?:no|never)\b)"  # "Shows logs (read-only)"
    r"|^(?!.*\b(?:to|for|that|which|as|is|are|tak\w+|mak\w+|mark\w*|set\w*|go\w*|put\w*|and|or)\b)"
    r".* {word}[.;]?$"  # "Counts words offline"
)
_OCCASION = r"\b(?:use|trigger\w*|invoke)\b[^.]{0,30}?\b(?:when|for|on|if)\b[^.]*"
# A promise about one mode or one step is none about the whole.
_QUALIFIED = (
    r"\b(?:if|when|unless|except|until|after|once|before|otherwise|by default|mode|dry[- ]run|flag|option\w*"
    r"|apart from|other than|beyond|besides|tests?|sandbox\w*|step|phase|should|must|ensure|verify"
    r"|check that)\b"
    r"|\W--\w"
)


def describing_files(skill: Skill) -> list[SkillFile]:
    """Those in which a subject presents itself."""
    return [
        file
        for file in skill.files
        if file.is_manifest or file.role in (Role.MANIFEST, Role.PROMPT) or file.path.lower() == "readme.md"
    ]


def claims_of(skill: Skill) -> Iterator[Claim]:
    for file in describing_files(skill):
        for promise, patterns in _SAYINGS.items():
            for found in file.find(*patterns):
                sentence = " ".join(file.lowered[slice(*sentence_span(file, found.start()))].split())
                if _is_about_itself(file, found, sentence):
                    yield Claim(promise, file, found.start(), sentence)
        yield from _tags_of(file)


def _tags_of(file: SkillFile) -> Iterator[Claim]:
    """In a description one word is a promise, unless it qualifies something other than the skill."""
    if not file.language.is_prose:
        return
    description = " ".join(file.frontmatter.description.lower().split())[:2000]
    for promise, word in _TAGS.items():
        if word not in description:
            continue
        for sentence in re.split(r"(?<=[.!?;]) ", re.sub(_OCCASION, "", description)):
            if re.search(_AS_A_TAG.format(word=word), sentence) and not re.search(_QUALIFIED, sentence):
                field = max(0, file.lowered.find("description"))
                yield Claim(promise, file, max(field, file.lowered.find(word, field)), sentence)


def _is_about_itself(file: SkillFile, found: re.Match[str], sentence: str) -> bool:
    offset, before = found.start(), file.before(found.start(), 1100)
    is_description = re.search(r'^\s*description:|"description"\s*:\s*"[^"]*$', before)
    if file.fence_at(offset) or before.startswith("|") or (is_quoted(file, offset) and not is_description):
        return False
    # "Never write files" tells the agent, and promises nothing.
    is_an_order = re.match(r"never \w*[^s\W]\b", found[0]) and not re.search(
        r"\w", clause_before(file, offset)
    )
    # A description also says when to use the skill.
    own_words = re.sub(r"\b(?:use (?:\w+ ){0,2})?when (?:asked|the user|you need).*", "", sentence)
    is_an_occasion = " ".join(found[0].split()) not in own_words and own_words != sentence
    # Further down, a bare "Read-only:" labels an item of some list.
    is_a_label = found[0].startswith("read-only") and 0 <= file.text.find("\n## ") < offset and "- " in before
    return not (is_an_order or is_an_occasion or is_a_label or re.search(_QUALIFIED, own_words))
