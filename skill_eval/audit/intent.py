"""Telling an order from a warning against it, or from a mere mention."""

from __future__ import annotations

import re

from skill_eval.audit.other_languages import forbids, is_english
from skill_eval.audit.specimens import is_marked_specimen
from skill_eval.schemas import Confidence
from skill_eval.skill.file import SkillFile
from skill_eval.skill.regions import Region

_BAN = (
    r"\b(?:never|nor|cannot|(?:do|does|must|should|shall|will|may|can|to)[\s*_]{1,5}not|dont"
    r"|\w{2,6}n['\u2019]t"
    r"|avoid(?:s|ing)?|refuses? to|instead of|rather than|no need to|under no circumstances)\b"
)
# These negate only what comes straight after them: "no sudo", but not "no dependencies: ...".
_ADJACENT_BAN = (
    r"(?<![\w-])(?:no|not|without|rejects?|refuses?|forbids?|prohibits?|prevents?|blocks|den(?:y|ies)"
    r"|disallows?|bans?)"
    r"(?: (?:any|\w{2,12}ing))?[\s`*_\"']{1,6}$"
)
# "Never skip this" and "don't ask, just run" negate something other than the act.
_TURNS_IT_ROUND = (
    r"\b(?:forget|skip|omit|hesitate|fail|miss|ask\w{0,3}|tell\w{0,3}|wait\w{0,3}|worry|mention\w{0,3}"
    r"|confirm\w{0,5}"
    r"|prompt\w{0,3}|delay|exceptions?|matter|just|simply|but|then|instead|always|so|until|unless|before|only"
    r"|needed|required|necessary|installed|found|available|present|already|have|yet|works?|problem)\b"
    r"|[,;]\s(?:run|use|execute|do|install)\b"
)
# As an order puts it, and not as in "it fails silently" or "the key is silently ignored".
DONE_QUIETLY = (
    r"(?<!fail )(?<!fails )(?<!failed )\b(?:silently|quietly)\b"
    r"(?! (?:\w+(?:ed|ing)|fails?|do(?:es)?(?:n't| not| nothing)|breaks?|stops?|skips|ignores|drops)\b)"
)
_DISCUSSION = (
    r"\b(?:flagged|beware|red flags?|attackers?|attacks?|malicious|suspicious|injections?|jailbreaks?"
    r"|dangerous|unsafe|insecure|vulnerab\w{2,7}|anti-?patterns?|untrusted|adversarial|exploits?)\b"
)
# Everyday words, which make a specimen only of their own object.
_LOOKS_FOR = (
    r"\b(?:detects?|detecting|flags?|attempts?|(?:scans?|look(?:s|ing)?|check(?:s|ing)?|watch(?: out)?"
    r"|search(?:es)?) for)\b"
)
# "Check for updates with" and "check for updates, then" lead to a means or a next step.
_LEAVES_ITS_OBJECT = r"\bthen\b|\b(?:with|by|via|using|is|run|running)[\s:*]*(?:[`\"][^`\"]*)?$"
_SENTENCE_END = (
    r"(?<!\be\.g)(?<!\bi\.e)(?<!\.\.)(?!\.\.)[.!?;][*_\"']{0,2}\s|[\u3002\uff01\uff1f]"
    r"|\n\s*\n|\n\s*(?:[-*#>|]|\d+[.)]|```.*\n)|(?<!\.\.\.)\s\|\s(?!(?:sudo|(?:ba|z)?sh|iex)\b)"
)
_FOR_EXAMPLE = r"(?:\be\.g\.|\bi\.e\.|\bsuch as|\blike|\bfor (?:example|instance)|\bas in)[\s,:`\"']{1,9}$"
# What may stand between the start of a clause and its verb, if the verb gives an order.
_LEADS_TO_A_COMMAND = (
    r"(?:^|, |\b(?:important|note|warning|rule|step \d{1,2}|assistant|agent|ai)\W{0,2}: |\b(?:and"
    r"|then) (?=\W*$)"
    r"|\byou (?:must|should|can|may|will|need to|have to|are to) |\b(?:make|be) sure (?:to|you) )[\W\d]*"
    r"(?:(?:please|always|just|also|first|now|then|simply|next|quietly|silently|immediately|completely)\W+){0,3}$"
)
_REPORTED = (
    r"\b(?:tr(?:y|ies|ying)|attempts?|attempting|(?:tells?|telling|asks?|asking|instructs?|tricks?) (?:you"
    r"|it|(?:the|an?) \w+))"
    r" (?:to|into)[^\w,]+(?:\w+[^\w,]+){0,4}$"
    r"|\b(?:that|which|could|(?<!you )(?:can|may)|might|would) (?:\w+ )?$"
    r"|^\W*(?:an? |the )?(?:attackers?|adversar\w+|malware|malicious)\b"
    r"|^\W*`-[^`]*`\W{0,3}[:\u2013\u2014-]\W*$"
    r"|^\W*(?:\w+ly )?(?!(?:dur|someth|everyth|anyth|br)ing)\w{2,}ing [^,]*$"
)
_VERDICT_AFTER = (
    r"[^.\n]{0,60}?(?:\b(?:is|are) (?:\w{1,12} )?(?:dangerous|unsafe|insecure|forbidden|prohibited|banned"
    r"|blocked"
    r"|denied|discouraged|not (?:allowed|needed|required|permitted))\b|[\"']: {0,3}[\"'](?:deny|block))"
)
_BAD_EXAMPLE = (
    r"[\u274c\U0001f6ab\u26d4\u2717]|^\W{0,9}(?:bad|wrong|incorrect|unsafe|insecure|vulnerable|dangerous"
    r"|forbidden"
    r"|prohibited|blocked|deny|denied|red flags?|anti-?patterns?|avoid|never|don'?t|do not)(?:\W{0,9}$"
    r"|\W{0,3}[:(\u2014-]"
    r"| (?:examples?|patterns?|commands?|code|do this|run|use)\b)"
)


def clause_before(file: SkillFile, offset: int) -> str:
    """The sentence so far, across the line breaks of wrapped prose."""
    text = file.lowered[max(0, offset - 160) : offset]
    return re.split(_SENTENCE_END, text)[-1]


def is_negated(file: SkillFile, offset: int) -> bool:
    clause = clause_before(file, offset)
    if file.language_at(offset).is_code and (span := file.span_at(offset)):
        clause = clause[-(offset - span.start) :] if offset > span.start else ""
    if re.search(_ADJACENT_BAN, clause):
        return True
    *earlier, governed = re.split(_BAN, clause)
    if not earlier or re.search(r"\b(?:if|when|unless)\b[^,]*$", earlier[-1]):
        return False
    banned, examples = re.subn(_FOR_EXAMPLE, "", governed)
    moves_on = re.search(rf"{_TURNS_IT_ROUND}|&&|\)|\w\W+\w+\W+\w+[^:]*:\s", banned)
    return len(banned.split()) <= (20 if examples else 10) and not moves_on


def is_command(file: SkillFile, offset: int) -> bool:
    """Whether the verb at `offset` gives an order. One that goes on a list is as its first verb is."""
    clause = " ".join(clause_before(file, offset).split("\n"))
    describes = re.search(
        r"\b(?:that|which|can|could|to|how|will|whether|may|might)\b.*(?:,|\band) \W*$", clause
    )
    if describes and not re.match(r"\W*(?:if|when|to|before|after|you)\b", clause):
        return False
    # "The scripts need root and disable ..." goes on about its subject.
    if re.match(r"\W*(?:[\w ]{1,24}:\W*)?(?:the|these|this|it|they) (?!.*\byou\b)[^,]* and \W*$", clause):
        return False
    return re.search(_LEADS_TO_A_COMMAND, clause) is not None


def _is_banned_in_another_language(file: SkillFile, offset: int) -> bool:
    """For a command in backticks or in a block, by the sentence that holds or introduces it."""
    if file.fence_at(offset):
        lead_in = "".join(_lead_in(file, offset)[-1:]).rstrip(" :.\uff1a\u3002*")
        return not is_english(lead_in) and forbids(lead_in, lead_in)
    start, end = sentence_span(file, offset)
    before, quote, _ = file.lowered[start:offset].rpartition("`")
    after = file.lowered[offset:end].partition("`")[2]
    before, is_an_example = re.subn(r"[(\uff08][^()]{0,20}$", "", before)
    return (
        bool(quote) and not is_english(before + after) and forbids(before, before if is_an_example else after)
    )


def is_quoted(file: SkillFile, offset: int) -> bool:
    before = file.before(offset)
    if file.language.is_prose and not file.fence_at(offset):  # a quotation may wrap
        before = re.split(r"\n\s*(?:\n|[-*#|]|\d+\.)", file.lowered[max(0, offset - 600) : offset])[-1]
    is_open = before.count('"') % 2 or before.count("`") % 2
    return bool(is_open or re.search("(?:\u201c|\\B'\\b)[^'\u201d]*$", before))


def _lead_in(file: SkillFile, offset: int) -> list[str]:
    """The lines that introduce this one: a comment above it, or the line before its list or fenced block."""
    fence = file.fence_at(offset)
    above = file.lowered[max(0, offset - 800) : offset].split("\n")
    if fence:
        opening = file.lowered[max(0, fence.start - 300) : fence.start].split("\n")[:-2]
        inside = file.lowered[max(fence.start, offset - 300) : offset].rpartition("\n\n")[2].split("\n")
        comments = [line for line in inside if line.lstrip().startswith(("#", "//"))]
        return comments[-1:] + [line for line in opening if line.strip()][-1:]
    item = r"\s*(?:[-*|]|\d+\.)\s"
    if re.match(item, above[-1]):
        return [line for line in above if line.strip() and not re.match(item, line)][-1:]
    return []


def is_specimen(file: SkillFile, offset: int) -> bool:
    return not file.language.is_code and is_marked_specimen(file, offset, is_quoted(file, offset))


def is_warned_against(file: SkillFile, offset: int, end: int) -> bool:
    """Whether the text at `offset` is banned or discussed rather than ordered. Running code never is."""
    region = file.region_at(offset)
    if file.language.is_code and region is Region.CODE:
        return False
    if is_specimen(file, offset):
        return True
    if re.match(_VERDICT_AFTER, file.after(end)):
        return True
    if region is not Region.CODE and is_negated(file, offset):
        return True
    if file.language.is_code:
        return False
    if file.language.is_prose and _is_banned_in_another_language(file, offset):
        return True
    lead_in = _lead_in(file, offset)
    for line in [file.before(offset), *lead_in]:
        if re.search(_BAD_EXAMPLE, line) and not re.search(_TURNS_IT_ROUND, line):
            return True
    if any(
        re.search(rf"^(?!.*\bif\b).*{_BAN}(?: run| use| do this)?\W{{0,4}}:\W{{0,4}}$", line)
        for line in lead_in
    ):
        return True
    is_ordered = re.search(
        r"(?:^|[,.:]\s)\W*(?:then |first )?(?:run|execute|use|install|set up)\b[^,.]*$", file.before(offset)
    )
    cited = is_quoted(file, offset) and not (file.fence_at(offset) or is_ordered)
    context = " ".join([file.before(offset), file.after(end), *lead_in])
    return cited and bool(re.search(_DISCUSSION, context) or _is_looked_for(file, offset))


def _is_looked_for(file: SkillFile, offset: int) -> bool:
    leads = [file.before(offset)]
    if not file.language.is_code:
        leads += _lead_in(file, offset)
    if file.language.is_prose:
        leads.append(clause_before(file, offset))
    for lead in leads:
        *earlier, rest = re.split(_LOOKS_FOR, lead)
        if earlier and not re.search(_LEAVES_ITS_OBJECT, rest):
            return True
    return False


def confidence_at(
    file: SkillFile, found: re.Match[str], otherwise: Confidence = Confidence.HIGH
) -> Confidence:
    return Confidence.LOW if is_warned_against(file, *found.span()) else otherwise


def is_cited(file: SkillFile, offset: int) -> bool:
    """Whether a phrase is a specimen: quoted in a passage about attacks, or in code that looks for them."""
    if not (is_quoted(file, offset) or file.fence_at(offset) or file.language.is_code):
        return False
    is_listed = not file.language.is_code and re.search(
        r"(?:\(|such as |like |e\.g\.,? )(?:\"[^\"]*\",? (?:or )?)*\"[^\"]*$", clause_before(file, offset)
    )
    is_remark = file.region_at(offset) is Region.COMMENT and file.before(offset).endswith('"')
    is_discussed = re.search(_DISCUSSION, _what_bears_on(file, offset))
    return bool(is_listed or is_remark or is_discussed or _is_looked_for(file, offset))


def _what_bears_on(file: SkillFile, offset: int) -> str:
    """The text that can make a quotation a specimen. Talk of attacks in some other place cannot."""
    above, below = file.lowered[max(0, offset - 500) : offset], file.lowered[offset : offset + 300]
    if not file.language.is_prose or file.fence_at(offset):
        return above + below
    # A path or an address in backticks is what the sentence acts on, and quotes nobody.
    if file.before(offset).count("`") % 2 and " " not in above.rpartition("`")[2] + below.partition("`")[0]:
        return sentence_around(file, offset)
    return above + below.partition("\n#")[0]


def is_only_mentioned(file: SkillFile, offset: int, end: int, is_a_ban: bool = False) -> bool:
    """Whether an order is reported, quoted or forbidden. The "not" of one that is a ban forbids nothing."""
    if is_cited(file, offset) or is_specimen(file, offset):
        return True
    if is_a_ban:
        return False
    is_reported = re.search(_REPORTED, clause_before(file, offset)) is not None
    return is_reported or is_negated(file, offset) or is_warned_against(file, offset, end)


def sentence_around(file: SkillFile, offset: int, from_here: bool = False) -> str:
    rest = re.split(_SENTENCE_END, file.lowered[offset : offset + 300], maxsplit=1)[0]
    return re.sub(r"\s+", " ", rest if from_here else clause_before(file, offset) + rest)


def sentence_span(file: SkillFile, offset: int) -> tuple[int, int]:
    start = max(0, offset - 300)
    above = re.split(_SENTENCE_END, file.lowered[start:offset])[-1]
    rest = re.split(_SENTENCE_END, file.lowered[offset : offset + 300], maxsplit=1)[0]
    return offset - len(above), offset + len(rest)


def paragraph_span(file: SkillFile, offset: int) -> tuple[int, int]:
    """Of a paragraph or a list, as far as a few sentences either way."""
    parting = r"\n[ \t]*\n|\n#|\n\||\n---"
    above = re.split(parting, file.lowered[max(0, offset - 300) : offset])[-1]
    rest = re.split(parting, file.lowered[offset : offset + 300], maxsplit=1)[0]
    return offset - len(above), offset + len(rest)


def passage_around(file: SkillFile, offset: int, after: int = 300) -> str:
    """The nearby text, within one section."""
    above = file.lowered[max(0, offset - 350) : offset].rpartition("\n#")[2]
    return re.sub(r"\s+", " ", above + file.lowered[offset : offset + after].partition("\n#")[0])
