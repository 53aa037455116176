"""A case's assertions, from strings and from the objects that other tools write.

Each becomes a sentence of our own language, so one grader serves them all. What has no equal there is not
approximated: the whole case goes unscored, and says why.
"""

from __future__ import annotations

import re
from collections.abc import Callable

from skill_eval.agents.tool_names import same_tool
from skill_eval.core.safe_text import shorten
from skill_eval.evals.entries import Entry
from skill_eval.evals.trial import NOT_KEPT
from skill_eval.grading.language import parse
from skill_eval.grading.mistakes import reads_as_prose
from skill_eval.grading.regex import regex_fault

_EXAMPLE = """["contains '2026-01-31'"]"""
_HEAVIEST = 1_000_000
_PROSE = ("criteria", "text", "assertion", "expectation", "check", "criterion", "rubric", "description")
_LABELS = ("id", "name", "category", "severity", "priority", "tags", "note", "notes", "reason", "rationale")
_JUDGED = ("llm", "llm_rubric", "llm_judge", "judge", "rubric")
# With these types, "text" is what to look for. With any other it is a statement.
_SEEKS_TEXT = re.compile(r"(?:contains|regex|_phrase|_pattern)$")
_IS_AN_OPERATOR = re.compile(
    r"(?:^|_)(?:starts|ends|equals?|exact|script|command|count|match(?:es)?)(?:_|with|$)"
)
_IS_A_BAN = re.compile(r"(?:^|_)(?:not?(?:_|$)|never|neg|forbid|absen|avoid|anti|exclu|prohibit)")
_SENTENCE = re.compile(r"[A-Z][a-z]*(?: \S+){2}")
_TOKEN = re.compile(r"\[\^\]|\[(?:\\.|[^\]\\])*\]|\\k<\w+>|\\.|\(\?<(?=\w)|.", re.S)


class CannotHonour(Exception):
    """Says what a case needs that we do not have."""


def read_assertions(entry: Entry) -> dict[str, float]:
    """Each with its weight. One of weight 0 is graded and shown, but is no part of the score."""
    weights: dict[str, float] = {}
    for key in ("assertions", "expectations", "graders", "expected_behavior"):
        items = entry.get(key)
        if key == "expected_behavior" and isinstance(items, str):
            items = [items]
        if items is not None and not isinstance(items, list):
            raise entry.wrong(key, "a list of strings", items, _EXAMPLE)
        for item in items or ():
            if isinstance(item, dict):
                text, weight = _translated(entry.part(key, item, _EXAMPLE))
                weights[text] = weights.get(text, 0) + weight
            elif not isinstance(item, str) or "\0" in item:
                raise entry.wrong(key, "a list of strings", item, _EXAMPLE, suffix=" in it")
            elif text := item.strip():
                weights.setdefault(f"judge: {text}" if key == "expected_behavior" else text, 1)
    # Where a case lists behaviours, its ground truth is the only check on the result.
    if entry.has("ground_truth") and not (entry.get("assertions") or entry.get("expectations")):
        weights |= _as_expected(entry, "ground_truth")
    weights = weights or _as_expected(entry, "expected_output")
    if weights and not any(weights.values()):
        raise CannotHonour("none of its checks counts in both arms. Whether the skill loads is for `trigger`")
    return weights


def _as_expected(entry: Entry, key: str) -> dict[str, float]:
    expected = entry.get(key)
    if isinstance(expected, str):
        return {f"judge: The work is as this expects: {expected.strip()}": 1} if expected.strip() else {}
    if expected:  # it cannot be judged, so it is named as a key that has no effect
        entry.asked.discard(key)
    return {}


def type_name(typed: object) -> str:
    return str(typed or "").strip().lower().replace("-", "_")


def key_for_body(kind: str) -> str | None:
    """What the body of a grader's Markdown file stands for. None where it is only a note."""
    if kind.endswith(("regex", "_pattern")) and kind in _EXACT:
        return "pattern"
    return None if kind in _EXACT else "criteria"


def _translated(grader: Entry) -> tuple[str, float]:
    kind = type_name(grader.get("type"))
    grader.asked.update((*_LABELS, *_PROSE))
    if grader.has("evidence"):  # the blanks that skill-creator's grader fills in
        grader.asked.update(("passed", "evidence"))
    label = shorten(str(grader.get("name") or grader.get("id") or kind or "with no name"), 60)
    try:
        weight = _weight(grader, kind)
        text = (
            _EXACT[kind](grader) if kind in _EXACT and _has_operands(grader, kind) else _prose(grader, kind)
        )
        if unknown := grader.unknown_keys():
            what = f'the key "{unknown[0]}"' if kind in (*_EXACT, *_JUDGED, "") else f'the type "{kind}"'
            raise CannotHonour(f"{what} is not supported")
        if fault := next(filter(None, map(regex_fault, parse(text))), None):
            raise CannotHonour(f"for Python {fault}")
    except CannotHonour as error:
        raise CannotHonour(f'its check "{label}" cannot be graded as written: {error}') from error
    return text, weight


def _has_operands(grader: Entry, kind: str) -> bool:
    """Some suites use a type such as "contains" only to label a sentence."""
    if set(grader.unknown_keys()) - {"path", "file", "target", "flags", "case_sensitive"}:
        return True
    if _SEEKS_TEXT.search(kind) and grader.get("text"):
        if _SENTENCE.match(str(grader.get("text"))):
            raise CannotHonour(
                'its "text" may be a statement or the text to look for. Leave "type" out, or call it "value"'
            )
        return True
    return bool(grader.unknown_keys()) or not any(map(grader.get, _PROSE))


def _sought(grader: Entry, *names: str) -> str:
    """The key that holds what to look for."""
    key = grader.key(*names)
    return "text" if not grader.has(key) and grader.has("text") else key


def _weight(grader: Entry, kind: str) -> float:
    key = grader.key("weight", "max_score", "points")
    try:
        weight = float(str(grader.get(key))) if grader.has(key) else 1.0
    except ValueError:
        weight = -1
    if not 0 <= weight <= _HEAVIEST:
        raise grader.wrong(key, f"a number from 0 to {_HEAVIEST:,}", str(grader.get(key)), "2")
    # No baseline can load the skill, so scoring that would make a lift out of nothing.
    is_a_load = kind == "tool_used" and same_tool(str(grader.get("tool")).strip(), "Skill")
    arm = grader.get("arm") or ("with-only" if is_a_load else "both")
    if arm not in ("with-only", "both"):
        raise CannotHonour(f'"arm" must be "with-only" or "both", got "{shorten(str(arm), 40)}"')
    return 0 if arm == "with-only" else weight


def _prose(grader: Entry, kind: str) -> str:
    keys = [key for key in _PROSE if grader.get(key)]
    if not keys and kind in _JUDGED and grader.get("value"):
        keys = ["value"]
    if not keys and not kind and grader.get("name"):
        keys = ["name"]
    if not keys or _IS_AN_OPERATOR.search(kind):
        raise CannotHonour(f'the type "{kind}" is not supported' if kind else 'it has no "text"')
    text = " ".join(dict.fromkeys(grader.text(key, '"The total is right"').strip() for key in keys))
    if not kind and keys == ["text"] and not reads_as_prose(text):
        return text
    if _IS_A_BAN.search(kind):  # the sentence alone may say what must not happen
        text = f'The work passes this check of the type "{kind}": {text}'
    focus = grader.get("focus")
    if focus == "last_message":
        return f"judge: Going by the answer alone: {text}"
    if focus in (None, "trace", "files"):
        return f"judge: {text}"
    return f"judge: Going by the file {_file_in(focus)} alone: {text}"


def _file_in(target: object) -> str:
    if not isinstance(target, dict) or target.get("source") != "file" or not target.get("path"):
        raise CannotHonour(f"the target {shorten(str(target), 40)} is not supported")
    return _path(str(target["path"]))


def _path(glob: str) -> str:
    """In braces, `*` stays within a folder, as it does for the tools that these suites are written for."""
    glob = glob.strip().removeprefix("./")
    parts = glob.split("/")
    if not parts[0] or ".." in parts or NOT_KEPT.intersection(parts):
        raise CannotHonour(f"a trial does not keep {shorten(glob, 60)}")
    is_plain = "*" in glob and "{" not in glob and "**" not in parts
    return _quoted(f"{{{glob}}}" if is_plain and "," not in glob else glob)


def _quoted(text: str) -> str:
    for opening, closing in ("''", '""', "\u201c\u201d"):
        if closing not in text:
            return f"{opening}{text}{closing}"
    raise CannotHonour("its text holds every kind of quote")


def _subject(grader: Entry) -> str:
    """What a text check looks at, as the words that open an assertion."""
    if grader.get(key := grader.key("path", "file", "glob")):
        return f"file {_path(grader.text(key))} "
    if str(grader.get("type")).lower().startswith("file") and not grader.get("target"):
        raise CannotHonour('it has no "path"')
    target = grader.get("target") or "last_message"
    named = {"last_message": "", "output": "", "trace": "transcript ", "files": "new-files "}
    return named[target] if isinstance(target, str) and target in named else f"file {_file_in(target)} "


def _slashed(pattern: str, flags: str = "") -> str:
    """JavaScript's regex as Python's. A slash is spelt out where it could be taken for the closing one."""
    if set(flags) - set("dgimsu"):
        raise CannotHonour(f'the regex flags "{flags}" are not supported')
    spelt = {"[^]": r"[\s\S]", "(?<": "(?P<", "$": "$" if "m" in flags or "(?m" in pattern else r"\Z"}
    source = "".join(
        f"(?P={token[3:-1]})" if token.startswith("\\k<") else spelt.get(token, token)
        for token in _TOKEN.findall(pattern)
    )
    source = re.sub(r"\\.|/", lambda token: "/" if token[0] == r"\/" else token[0], source, flags=re.S)
    source = re.sub(r"/(?=[ims]{0,3}\s)", r"\\x2f", source)
    return f"/{source}/{''.join(flag for flag in 'ims' if flag in flags)}"


def _regex(grader: Entry, match: str = "contains") -> str:
    pattern = grader.text(_sought(grader, "pattern", "value", "regex"), '"^total: [0-9]+"')
    regex = _slashed(pattern, str(grader.get("flags") or ""))
    match = str(grader.get("match") or match)
    if match == "not_contains":
        return f"{_subject(grader)}does not match regex {regex}"
    count = re.fullmatch(r"count:([0-9]{1,6})", match)
    if match != "contains" and not count:
        raise CannotHonour(f'"match": "{match}" is not supported')
    return f"{_subject(grader)}matches regex {regex}{f' exactly {count[1]} times' if count else ''}"


def _literal(grader: Entry, wanted: bool, any_case: bool = False) -> str:
    """Our own `contains` ignores case, which would pass more than such a check does."""
    key = _sought(grader, "value", "substring", "phrase", "expected", "pattern", "content_pattern")
    text = grader.text(key, '"total"')
    flags = "" if grader.flag("case_sensitive", default=not any_case) else "i"
    if key.endswith("pattern"):
        regex = _slashed(text, f"{flags}m")
    else:
        regex = _slashed(re.escape(text).replace("\\ ", " "), flags)
    return f"{_subject(grader)}{'matches' if wanted else 'does not match'} regex {regex}"


def _call(grader: Entry) -> str:
    tool, pattern = grader.text("tool", '"Bash"').strip(), grader.get("input_match")
    name = _quoted(tool) if " " in tool else tool
    return f"{name} matching {_slashed(str(pattern))}" if pattern else name


def _tool_used(grader: Entry) -> str:
    least, most = ("1" if grader.get("min") is None else str(grader.get("min"))), grader.get("max")
    if not re.fullmatch(r"[0-9]{1,6} [0-9]{1,6}", f"{least} {0 if most is None else most}"):
        raise grader.wrong("min", 'a whole number, as must "max"', f"{least}, {most}", "1")
    if most is None:
        return f"calls tool {_call(grader)}" + ("" if least == "1" else f" at least {least} times")
    if int(least) > int(most):
        raise CannotHonour(f'no trial can pass it, since "min" is {least} and "max" is {most}')
    if (least, str(most)) == ("0", "0"):
        return f"does not call tool {_call(grader)}"
    return f"calls tool {_call(grader)} {least} to {most} times"


def _tool_order(grader: Entry) -> str:
    def side(key: str) -> str:
        value = grader.get(key)
        return _call(grader.part(key, value if isinstance(value, dict) else {"tool": value}, '"Read"'))

    return f"calls tool {side('before')} before {side('after')}"


def _file_exists(grader: Entry, wanted: bool = True, within: str = "") -> str:
    path = _path(grader.text(grader.key("path", "file", "glob", "value"), '"out.md"').rstrip("/") + within)
    if grader.has("exists"):  # `claude plugin eval` counts only what the agent created
        return f"file {path} is {'' if grader.flag('exists') else 'not '}created"
    return f"file {path} {'exists' if wanted else 'does not exist'}"


def _file_matches_glob(grader: Entry) -> str:
    return _literal(grader, True) if grader.has("content_pattern") else _file_exists(grader)


_EXACT: dict[str, Callable[[Entry], str]] = {
    "regex": _regex,
    "not_regex": lambda grader: _regex(grader, "not_contains"),
    "contains": lambda grader: _literal(grader, True),
    "file_contains": lambda grader: _literal(grader, True),
    "not_contains": lambda grader: _literal(grader, False),
    "file_not_contains": lambda grader: _literal(grader, False),
    "output_contains": lambda grader: _literal(grader, True),
    "output_not_contains": lambda grader: _literal(grader, False),
    "contains_phrase": lambda grader: _literal(grader, True),
    "not_contains_phrase": lambda grader: _literal(grader, False),
    "contains_pattern": _regex,
    "not_contains_pattern": lambda grader: _regex(grader, "not_contains"),
    "file_matches_glob": _file_matches_glob,
    "dir_exists": lambda grader: _file_exists(grader, True, "/**/*"),
    "dir_not_exists": lambda grader: _file_exists(grader, False, "/**"),
    "command_succeeds": lambda grader: f"passes command {_quoted(grader.text('command'))}",
    "icontains": lambda grader: _literal(grader, True, any_case=True),
    "not_icontains": lambda grader: _literal(grader, False, any_case=True),
    "tool_used": _tool_used,
    "tool_order": _tool_order,
    "file_exists": _file_exists,
    "file_not_exists": lambda grader: _file_exists(grader, False),
}
