"""Assertions that will not do what their author meant."""

from __future__ import annotations

import re
from difflib import SequenceMatcher

from skill_eval.grading.language import FILE_PREFIX, Check, is_unclosed, parse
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
_ALIKE = 0.8
_SENTENCE_WORDS = 4


def find_mistake(assertion: str) -> str | None:
    checks = parse(assertion)
    if checks:
        return next(filter(None, map(_mistake_in, checks)), None)
    form = _resembled_form(" ".join(assertion.lower().split()))
    return form and f"it goes to the model judge. For an exact check, write: {form}"


def _mistake_in(check: Check) -> str | None:
    if check.kind == "regex":
        fault = regex_fault(check)
        return fault and f"it always fails, since {fault}"
    literal = f"it looks for the exact text {check.operand!r}"
    if (check.quoted or is_unclosed(check)) and _JOINED.search(check.operand):
        return f"{literal}. Repeat the keyword after `or`; in place of `and`, write two assertions"
    if is_unclosed(check):
        return f"{literal}, quote included. End the assertion with the closing quote"
    if not check.quoted and len(check.operand.split()) >= _SENTENCE_WORDS:
        return f"{literal}. Quote that text if it is meant; for the judge, begin with 'the answer'"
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
