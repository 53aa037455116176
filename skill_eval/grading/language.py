"""The assertion language: from an assertion's text to the checks that it stands for."""

from __future__ import annotations

import re
from dataclasses import dataclass, replace
from itertools import islice

_QUOTES = {"'": "'", '"': '"', "\u2018": "\u2019", "\u201c": "\u201d"}
_QUOTED = "|".join(f"{opening}[^{closing}]+{closing}" for opening, closing in _QUOTES.items())
# A bare path needs a dot or a slash, so that "file names are sorted" stays a sentence for the judge.
_PATH = rf"(?P<subject>{_QUOTED}|[^\s./]*[./]\S+)"
_TOOL = rf"(?P<subject>{_QUOTED}|\S+)(?:\s+with\s+(?P<operand>.+))?"
_REGEX = r"/(?P<pattern>.+)/(?P<flags>(?-i:[ims]{0,3}))"
# With a count or an order after it, the text that is sought must be quoted.
_CALL = rf"(?P<subject>{_QUOTED}|\S+)(?:\s+with\s+(?P<operand>{_QUOTED})|\s+matching\s+{_REGEX})?"
_TIMES = (
    r"(?:(?P<bound>at least|at most|exactly) )?(?P<times>once|twice|[0-9]{1,6}(?= times?))(?: times?)?"
    r"|(?P<least>[0-9]{1,6}) to (?P<most>[0-9]{1,6}) times"
)
FOR_THE_JUDGE = re.compile(r"\s*judge\s*:\s*", re.I)
_OR = re.compile(r"(?<!\s)\s+or\s+", re.I)


def _forms(**sources: str) -> dict[str, re.Pattern[str]]:
    return {kind: re.compile(source.replace(" ", r"\s+"), re.I | re.S) for kind, source in sources.items()}


_REGEX_FORMS = _forms(
    regex=f"matches (?:regex|pattern) {_REGEX}(?: (?:{_TIMES}))?",
    no_match=f"does not match (?:regex|pattern) {_REGEX}",
)
_TEXT_FORMS = (
    _forms(
        contains=r"contains (?P<operand>\S.*)",
        lacks=r"does not contain (?P<operand>\S.*)",
        starts=r"starts with (?P<operand>\S.*)",
        ends=r"ends with (?P<operand>\S.*)",
        json=r"(?:output )?is valid json",
        lines=r"has at least (?P<operand>[0-9]{1,9}) lines?",
    )
    | _REGEX_FORMS
)
_FILE_FORMS = _TEXT_FORMS | _forms(
    exists="exists",
    absent="does not exist",
    unchanged="is unchanged",
    created="is created",
    uncreated="is not created",
)
_CALL_FORMS = _forms(calls=f"calls tool {_CALL}(?: (?:{_TIMES}))?", avoids=f"does not call tool {_CALL}")
_COMMAND = re.compile(rf"passes\s+command\s+({_QUOTED})", re.I)
COMMAND_MARK = "$ "  # begins the subject of a script that is given as a command
_ORDER = re.compile(r"(?<!\s)\s+before\s+(?:tool\s+)?", re.I)
_SOURCE = re.compile(r"(?P<source>transcript|new-files)\s+(?P<rest>.+)", re.I | re.S)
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
    is_regex: bool = False  # the operand is one
    least: int = 1  # calls or matches
    most: int | None = None
    later: Check | None = None  # the call that this one must come before
    source: str = ""  # "transcript" or "new-files", in place of the answer

    @property
    def tools(self) -> list[str]:
        own = [self.subject] if self.kind in ("calls", "avoids") else []
        return own + (self.later.tools if self.later else [])


def parse(assertion: str) -> list[Check]:
    """The branches of an assertion, of which one must pass. None of them if it is for the judge."""
    text = assertion.strip()
    if FOR_THE_JUDGE.match(text):
        return []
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
    return not check.quoted and not check.is_regex and check.operand[:1] in _QUOTES


def _opens_with_check(text: str) -> bool:
    return bool(_parse_one(text) or _parse_one(_OR.split(text, maxsplit=1)[0]))


def _parse_one(text: str) -> Check | None:
    if on_file := FILE_PREFIX.fullmatch(text):
        check = _match(_FILE_FORMS, on_file["rest"])
        return check and replace(check, file=_unquote(on_file["subject"]).removeprefix("./"))
    if (on_source := _SOURCE.fullmatch(text)) and (check := _match(_REGEX_FORMS, on_source["rest"])):
        return replace(check, source=on_source["source"].lower())
    if command := _COMMAND.fullmatch(text):
        return Check("script", subject=COMMAND_MARK + _unquote(command[1]))
    return _order(text) or _match(_CALL_FORMS, text) or _match(_TEXT_FORMS | _OTHER_FORMS, text)


def _order(text: str) -> Check | None:
    for joint in islice(_ORDER.finditer(text), 8):
        first = _match(_CALL_FORMS, text[: joint.start()])
        later = first and _match(_CALL_FORMS, f"calls tool {text[joint.end() :]}")
        if first and later and all((c.kind, c.least, c.most) == ("calls", 1, None) for c in (first, later)):
            return replace(first, later=later)
    return None


def _match(forms: dict[str, re.Pattern[str]], text: str) -> Check | None:
    for kind, form in forms.items():
        if found := form.fullmatch(text):
            parts = found.groupdict("")
            typed, pattern = parts.get("operand", ""), parts.get("pattern", "")
            least, most = _bounds(parts)
            return Check(
                kind,
                pattern or _unquote(typed),
                _unquote(parts.get("subject", "")),
                flags=parts.get("flags", ""),
                quoted=_unquote(typed) != typed,
                is_regex=bool(pattern),
                least=least,
                most=most,
            )
    return None


def _bounds(parts: dict[str, str]) -> tuple[int, int | None]:
    if parts.get("most"):
        return int(parts["least"]), int(parts["most"])
    if not (times := parts.get("times", "").lower()):
        return 1, None
    number, bound = {"once": 1, "twice": 2}.get(times) or int(times), parts["bound"].lower()
    return 0 if bound.endswith("most") else number, None if bound.endswith("least") else number


def _unquote(text: str) -> str:
    return text[1:-1] if len(text) > 2 and _QUOTES.get(text[0]) == text[-1] else text
