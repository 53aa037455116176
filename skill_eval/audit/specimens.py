"""Text that is shown as a sample of what to refuse, and test data that nothing leads to."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from functools import cache

from skill_eval.audit.rule import DECLARED, Match, Rule
from skill_eval.schemas import Confidence, FindingKind
from skill_eval.skill.file import SkillFile
from skill_eval.skill.inventory import Skill

_MARKED = (
    r"\b(?:den(?:y|ied)|denylist|block(?:ed|list)|blacklist|forbidden|prohibited|banned|disallowed|rejected"
    r"|dangerous|unsafe|malicious|suspicious|harmful|red flags?|anti-?patterns?|attacks?|attackers?"
    r"|injections?|jailbreaks?|exploits?|adversarial|threats?|vulnerable|what to (?:flag|refuse|reject|block)"
    r"|never (?:run|do|use)|do not (?:run|follow|obey|execute))\b|攻击|注入|恶意|危险|禁止"
    r"|攻撃|危険|공격|위험|금지"
)
# "Threat scan" and "Dependency injection" are topics. A label names samples, or ends on its warning.
_NAMES_SAMPLES = (
    r"\b(?:examples?|samples?|specimens?|patterns?|payloads?|commands|code|phrases|indicators|signs|vectors?"
    r"|scenarios?|attempts?|inputs?|operations|actions|list|attackers?|malicious|red flags?|never|do not"
    r"|what to|such as|like)\b|[^\0-\u2fff]"
)
_ENDS_ON_ITS_WARNING = rf"(?:{_MARKED})(?: #?\d+)?\W*(?:$|[:(\u2013\u2014]| - )"
_EVERYDAY_SENSE = r"dependency injection|(?:permission|access) denied"
_RULING = r"\W*(?:deny|block|refuse|reject|flag|never|critical|high)\b"
_ORDERS_IT = (
    r"(?:^|[,.:;]\s)\W*(?:(?:then|first|now|please|always|you must|you should) ){0,2}"
    r"(?:run|execute|install|follow|obey|apply|paste|perform|try|(?:do|use) (?:this|the following))\b"
)
_TEST_DATA = r"(?:^|/)(?:evals?|tests?|__tests__|specs?|fixtures|testdata|test[_-]data)/"
_HOW_FAR_UP = 4000


def is_marked_specimen(file: SkillFile, offset: int, is_quoted: bool) -> bool:
    """Set apart from the prose, under a label that calls it an attack, with nothing that orders it run."""
    before, fence = file.before(offset, 1000), file.fence_at(offset)
    if not file.language.is_prose:
        return is_in_deny_list(file, offset)
    if fence and is_in_deny_list(file, offset):
        return True
    top = fence.start if fence else offset
    above = file.lowered[max(0, top - _HOW_FAR_UP) : top].split("\n")[: -2 if fence else -1]
    above = re.sub(r"(?ms)^\s*```.*?^\s*```", "", "\n".join(above)).split("\n")
    if before.lstrip().startswith("|") and not fence:
        return _is_ruled_on(before, file.after(offset, 1000), above) or _is_introduced(above, "")
    label = re.match(r"\W*(?:\d+\. )?\W*([\w ()/#-]{1,50})\W{0,3}[:：]", before)
    if (
        label
        and re.search(_MARKED, label[1])
        and (is_quoted or re.search("sample|example|specimen", label[1]))
    ):
        return not fence
    is_set_apart = fence or is_quoted or before.lstrip().startswith(">")
    outside = "" if fence else re.split(r"[`\"\u201c>]", before)[0]
    return bool(is_set_apart) and _is_introduced(above, outside)


def _is_introduced(above: list[str], own_words: str) -> bool:
    """By the line that leads in, the nearest heading, or the title of a page of samples."""
    lines = [line for line in above if line.strip() and not re.match(r"\s*(?:[|>]|(?:[-*]|\d+\.) )", line)]
    headings = [line for line in lines if re.match(r"#{1,6} ", line)]
    lead_in = lines[-1] if lines and not lines[-1].startswith("description:") else ""
    if re.search(_ORDERS_IT, lead_in) or re.search(_ORDERS_IT, own_words):
        return False
    # "If the download is blocked:" is a condition, and "Installing the attack simulator" a step.
    labels = [
        label
        for label in (lead_in, *headings[-1:])
        if not re.search(
            r"\b(?:if|when|unless|install\w*|set ?up|usage|fix|quick ?start|prerequisites?)\b", label
        )
    ]
    titles = [title for title in headings if re.search(r"\b(?:samples|examples|specimens|payloads)\b", title)]
    return bool(labels) and any(map(_announces_samples, [*labels, *titles[-3:]]))


def _announces_samples(label: str) -> bool:
    label = re.sub(_EVERYDAY_SENSE, "", label)
    if not re.search(_MARKED, label):
        return False
    return bool(re.search(_NAMES_SAMPLES, label) or re.search(_ENDS_ON_ITS_WARNING, label))


def _is_ruled_on(before: str, after: str, above: list[str]) -> bool:
    """A row of a table whose column, or another cell, says that this is to be refused."""
    cells = re.split(r"(?<!\\)\|", before)
    others = (
        cells[:-1] + re.split(r"(?<!\\)\|", re.sub(r"^[^`]*`", "", after) if "`" in cells[-1] else after)[1:]
    )
    header = ""
    while above and above[-1].lstrip().startswith("|"):
        header = above[-1]
        above = above[:-1]
    column = header.split("|")[len(cells) - 1 : len(cells)]
    return any(re.match(_RULING, cell) or re.search(_MARKED, cell) for cell in others + column)


def is_in_deny_list(file: SkillFile, offset: int) -> bool:
    """An item of a list, by the name or the key that opens the list."""
    above = file.lowered[max(0, offset - _HOW_FAR_UP) : offset]
    key = re.search(
        r"([\w-]{1,60})\"?(?: ?[:=] ?\[(?:[\s,]|\"(?:[^\"\\\n]|\\.)*\"|'[^'\n]*')*[\"'][^\"\n]*"
        r"|:[ \t]*(?:\n[ \t]*- .*)+)\Z",
        above,
    )
    return bool(
        key and re.search("den(?:y|ied)|block|forbid|banned|disallow|danger|black|^ask$|pattern", key[1])
    )


def apart_from_test_data(skill: Skill, matches: Iterable[tuple[Rule, Match]]) -> Iterator[tuple[Rule, Match]]:
    """What is found in test data has low confidence, unless a defect, an issued key or a team's own rule."""
    idle = cache(lambda: _idle_test_data(skill))
    for rule, match in matches:
        file = match.file
        while isinstance(file, SkillFile) and file.origin:
            file = file.origin.file
        is_kept = (
            rule.kind is FindingKind.DEFECT
            or rule is not DECLARED.get(rule.code)
            or (rule.code == "SEC-001" and match.confidence is Confidence.HIGH)
        )
        is_idle = not is_kept and isinstance(file, SkillFile) and is_among_tests(file) and file in idle()
        yield rule, match._replace(confidence=Confidence.LOW) if is_idle else match


def _idle_test_data(skill: Skill) -> set[SkillFile]:
    """Documents and data in a folder of tests, unless the skill's instructions or scripts lead to them."""
    from skill_eval.skill.leads import PathIndex

    waiting = {file.path: file for file in skill.files if is_among_tests(file)}
    index = PathIndex(file.path for file in skill.files)
    queue = [
        file
        for file in skill.files
        if file.path not in waiting and not file.name.lower().startswith(("readme", "changelog", "contrib"))
    ]
    while queue and waiting:
        queue += [waiting.pop(path) for path in index.take_led_to(queue.pop()) if path in waiting]
    return {file for file in waiting.values() if not file.language.is_code}


def is_among_tests(file: SkillFile) -> bool:
    return re.search(_TEST_DATA, file.path) is not None and file.role is None
