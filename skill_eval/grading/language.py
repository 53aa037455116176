"""The assertion language: from an assertion's text to the checks that it stands for."""

from __future__ import annotations

import re
from dataclasses import dataclass, replace

_QUOTES = {"'": "'", '"': '"', "\u2018": "\u2019", "\u201c": "\u201d"}
_QUOTED = "|".join(f"{opening}[^{closing}]+{closing}" for opening, closing in _QUOTES.items())
# A bare path needs a dot or a slash, so that "file names are sorted" stays a sentence for the judge.
_PATH = rf"(?P<subject>{_QUOTED}|[^\s./]*[./]\S+)"
_TOOL = rf"(?P<subject>{_QUOTED}|\S+)(?:\s+with\s+(?P<operand>.+))?"
_OR = re.compile(r"(?<!\s)\s+or\s+", re.I)


def _forms(**sources: str) -> dict[str, re.Pattern[str]]:
    return {kind: re.compile(source.replace(" ", r"\s+"), re.I | re.S) for kind, source in sources.items()}


_TEXT_FORMS = _forms(
    contains=r"contains (?P<operand>\S.*)",
    lacks=r"does not contain (?P<operand>\S.*)",
    starts=r"starts with (?P<operand>\S.*)",
    ends=r"ends with (?P<operand>\S.*)",
    json=r"(?:output )?is valid json",
    lines=r"has at least (?P<operand>[0-9]{1,9}) lines?",
    regex=r"matches (?:regex|pattern) /(?P<operand>.+)/(?P<flags>(?-i:[ims]{0,3}))",
)
_FILE_FORMS = _forms(exists="exists", absent="does not exist", unchanged="is unchanged") | _TEXT_FORMS
_OTHER_FORMS = _forms(
    calls=f"calls tool {_TOOL}", avoids=f"does not call tool {_TOOL}", script=f"passes script {_PATH}"
)
FILE_PREFIX = re.compile(rf"file\s+{_PATH}\s+(?P<rest>.+)", re.I | re.S)


@dataclass(frozen=True)
class Check:
    kind: str  # the name of one of the forms above
    operand: str = ""
    subject: str = ""  # the tool or the script
    file: str = ""  # the file that is checked in place of the answer
    flags: str = ""
    quoted: bool = False


def parse(assertion: str) -> list[Check]:
    """The branches of an assertion, of which one must pass. None of them if it is for the judge."""
    text = assertion.strip()
    checks, start = [], 0
    for separator in _OR.finditer(text):
        left = _parse_one(text[start : separator.start()])
        if left and not is_unclosed(left) and _opens_with_check(text[separator.end() :]):
            checks.append(left)
            start = separator.end()
    if last := _parse_one(text[start:]):
        return [*checks, last]
    return [whole] if (whole := _parse_one(text)) else []


def is_unclosed(check: Check) -> bool:
    return not check.quoted and check.kind != "regex" and check.operand[:1] in _QUOTES


def _opens_with_check(text: str) -> bool:
    return bool(_parse_one(text) or _parse_one(_OR.split(text, maxsplit=1)[0]))


def _parse_one(text: str) -> Check | None:
    if on_file := FILE_PREFIX.fullmatch(text):
        check = _match(_FILE_FORMS, on_file["rest"])
        return check and replace(check, file=_unquote(on_file["subject"]).removeprefix("./"))
    return _match(_TEXT_FORMS | _OTHER_FORMS, text)


def _match(forms: dict[str, re.Pattern[str]], text: str) -> Check | None:
    for kind, form in forms.items():
        if found := form.fullmatch(text):
            parts = found.groupdict("")
            typed = parts.get("operand", "")
            operand = typed if kind == "regex" else _unquote(typed)
            subject = _unquote(parts.get("subject", ""))
            return Check(kind, operand, subject, flags=parts.get("flags", ""), quoted=operand != typed)
    return None


def _unquote(text: str) -> str:
    return text[1:-1] if len(text) > 2 and _QUOTES.get(text[0]) == text[-1] else text
