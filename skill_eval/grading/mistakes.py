"""Assertions that will not do what their author meant."""

from __future__ import annotations

import re
from difflib import SequenceMatcher

from skill_eval.grading.language import FILE_PREFIX, FOR_THE_JUDGE, Check, is_unclosed, parse
from skill_eval.grading.regex import regex_fault

_OPERAND = r"""["'\u2018\u201c].*|\S+"""
# The form to suggest, the words that resemble it, and what must follow them for it not to be a sentence.
_FORMS = (
    ("contains 'X'", ("contains", "includes"), _OPERAND),
    ("does not contain 'X'", ("does not contain", "doesn't contain", "not contains"), _OPERAND),
    ("does not contain 'X'", ("does not include", "doesn't include"), _OPERAND),
    ("starts with 'X'", ("starts with", "startswith", "begins with"), _OPERAND),
    ("ends with 'X'", ("ends with", "endswith"), _OPERAND),
    ("is valid JSON", ("is valid json", "valid json", "is json"), ""),
    ("has at least N lines", ("has at least", "has atleast", "at least"), r"\S+ l[a-z]{2,4}\.?"),
    ("matches regex /R/", ("matches regex", "matches pattern"), r".+"),
    ("matches regex /R/", ("matches", "regex"), r"/.+"),
    ("calls tool NAME", ("calls tool", "uses tool"), r"\S+(?: with .+)?"),
    ("calls tool A before B", ("calls tool",), r"\S+ (?:after|then) .+"),
    ("calls tool NAME exactly N times", ("calls tool",), r"\S+ .*(?:times?|once|twice)"),
    ("does not call tool NAME", ("does not call tool", "doesn't call tool"), r"\S+(?: with .+)?"),
    ("passes script 'FILE'", ("passes script",), _OPERAND),
    ("file 'PATH' exists", ("file exists",), _OPERAND),
)  # fmt: skip
_FILE_FORMS = (
    ("exists", ("exists",), ""),
    ("does not exist", ("does not exist",), ""),
    ("is unchanged", ("is unchanged", "unchanged"), ""),
)
_SUBJECT = re.compile(r"^(?:the )?(?:output|answer|response) |(?:should|must) ")
_JOINED = re.compile(r"""["'\u2019\u201d]\s*(?:\s(?:or|and)\s|,\s*["'\u2018\u201c])""", re.I)
_ABOUT_LOADING = re.compile(
    r"(?:the )?(?:(?:agent|model|claude) )?(?:(?:does|did|should|must) (?:not )?)?"
    r"(?:load|read|open|consult|activate|invoke|trigger)(?:s|d|ed)? (?:the )?"
    r"(?:\S+ )?\S*?skill(?:\.md|\b(?!-))"
    r"|(?:the )?(?:\S+ )?skill (?:is|was) (?:not )?(?:loaded|activated|invoked|triggered)",
    re.I,
)
_ALIKE = 0.8
_SENTENCE_WORDS = 4
_PLAIN_WORDS = re.compile(r"[^\W\d_]+(?:[-\s,]+[^\W_]+)*\.?")


def find_mistake(assertion: str) -> str | None:
    checks = parse(assertion)
    if checks:
        slip = next(filter(None, map(_mistake_in, checks)), None)
        return slip or (_as_prose(checks[0]) if reads_as_prose(assertion) else None)
    if _ABOUT_LOADING.match(FOR_THE_JUDGE.sub("", assertion, count=1)):
        return "the judge is not shown whether a skill is loaded or read. `trigger` measures that"
    if FOR_THE_JUDGE.match(assertion):
        return None
    form = _resembled_form(" ".join(assertion.lower().split()))
    return form and f"it goes to the model judge. For an exact check, write: {form}"


def reads_as_prose(assertion: str) -> bool:
    """It has the form of an exact check, but seems to describe what it seeks rather than spell it."""
    opens_a_sentence = re.match(r"\s*[A-Z][a-z]", assertion) is not None
    for check in parse(assertion):
        words = len(check.operand.split())
        if check.quoted or check.is_regex or is_unclosed(check):
            continue
        if words >= _SENTENCE_WORDS or (words > 1 and opens_a_sentence):
            return True
        if not check.tools and _PLAIN_WORDS.fullmatch(check.operand) and (words > 1 or opens_a_sentence):
            return True
    return False


def _as_prose(check: Check) -> str:
    advice = "Quote that text if it is meant; for the judge, begin the assertion with 'judge:'"
    return f"it looks for the exact text {check.operand!r}. {advice}"


def _mistake_in(check: Check) -> str | None:
    if check.file.startswith(("/", "~/")) or ".." in check.file.split("/"):
        return f"only the workspace is graded, so {check.file} is never found"
    if check.is_regex or check.later:
        fault = regex_fault(check)
        return fault and f"it always fails, since {fault}"
    literal = f"it looks for the exact text {check.operand!r}"
    if (check.quoted or is_unclosed(check)) and _JOINED.search(check.operand):
        return f"{literal}. Repeat the keyword after `or`; in place of `and`, write two assertions"
    if is_unclosed(check):
        return f"{literal}, quote included. End the assertion with the closing quote"
    return None


def _resembled_form(text: str) -> str | None:
    on_file = FILE_PREFIX.fullmatch(text)
    words = _SUBJECT.sub("", on_file["rest"] if on_file else text).split()
    likeness, best = _ALIKE, None
    for form, spellings, following in (*_FILE_FORMS, *_FORMS) if on_file else _FORMS:
        for spelling in spellings:
            length = len(spelling.split())
            score = SequenceMatcher(None, " ".join(words[:length]), spelling).ratio()
            if score > likeness and re.fullmatch(following, " ".join(words[length:])):
                likeness, best = score, form
    return f"file 'PATH' {best}" if best and on_file else best
