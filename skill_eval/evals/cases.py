"""Reading evals.json and eval_queries.json, in each of their shapes."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Generic, TypeVar

from skill_eval.core import storage
from skill_eval.core.safe_text import shorten
from skill_eval.errors import SkillEvalError
from skill_eval.evals.inputs import InputFinder
from skill_eval.evals.trial import NOT_KEPT
from skill_eval.grading.language import parse
from skill_eval.grading.mistakes import find_mistake
from skill_eval.grading.replies import as_boolean

CASES_FILE = "evals/evals.json"
QUERIES_FILE = "evals/eval_queries.json"
PLACEHOLDER = "<<EDIT"
LARGEST_FILE = 16 * 1024 * 1024
LONGEST_ASSERTION = 4000
_UNEDITED = f"it is an unedited placeholder: replace each {PLACEHOLDER}: ...>>"
_CASE_EXAMPLE = """[{"id": "dates", "prompt": "When is it due?", "assertions": ["contains '2026-01-31'"]}]"""
_QUERY_EXAMPLE = '[{"query": "Count the words in notes.txt", "should_trigger": true}]'
_KINDS = {dict: "an object", list: "a list", str: "a string", bool: "true or false", type(None): "nothing"}

_Item = TypeVar("_Item")


@dataclass(frozen=True)
class Case:
    id: str
    prompt: str
    assertions: tuple[str, ...] = ()
    files: Mapping[str, Path] = field(default_factory=dict)  # place in the workspace -> source
    scripts: Mapping[str, Path] = field(default_factory=dict)
    draft: bool = False


@dataclass(frozen=True)
class Query:
    text: str
    should_trigger: bool
    draft: bool = False


@dataclass(frozen=True)
class Skipped:
    id: str
    reason: str


@dataclass
class Suite(Generic[_Item]):
    path: Path
    items: list[_Item] = field(default_factory=list)
    skipped: list[Skipped] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)

    def require_items(self) -> None:
        if not self.items:
            reasons = [f'"{shorten(entry.id, 60)}": {entry.reason}' for entry in self.skipped[:10]]
            raise SkillEvalError(f"{self.path} holds nothing that can be scored.", "\n".join(reasons))


def load_cases(path: Path, skill_dir: Path) -> Suite[Case]:
    suite: Suite[Case] = Suite(path)
    finder, seen = InputFinder(path, skill_dir), set()
    for number, entry in _entries(path, ("evals",), _CASE_EXAMPLE):
        case_id = entry.get("id")
        if isinstance(case_id, bool) or not isinstance(case_id, (str, int)) or not str(case_id).strip():
            raise _wrong(f"{path}, case {number}", "id", "a string or an integer", case_id, '"dates"')
        case_id = str(case_id).strip()
        where = f'{path}, case "{case_id}"'
        if case_id in seen:
            raise SkillEvalError(f"{where}: that id is used twice.", "Give each case its own id.")
        seen.add(case_id)
        prompt = _text(entry, "prompt", where)
        example = """["contains '2026-01-31'"]"""
        assertions = [
            text for key in ("assertions", "expectations") for text in _texts(entry, key, where, example)
        ]
        files = _texts(entry, "files", where, '["files/report.csv"]')
        if any(len(text) > LONGEST_ASSERTION for text in assertions):
            raise SkillEvalError(f"{where}: an assertion is longer than {LONGEST_ASSERTION} characters.")
        if any(PLACEHOLDER in text for text in (prompt, *assertions, *files)):
            suite.skipped.append(Skipped(case_id, _UNEDITED))
        elif not assertions:
            suite.skipped.append(Skipped(case_id, 'it has nothing to check: add "assertions"'))
        else:
            checks = [check for text in assertions for check in parse(text)]
            if unseen := NOT_KEPT & {part for check in checks for part in check.file.split("/")}:
                message = f"{where}: no assertion can see {min(unseen)}, which a trial does not keep."
                raise SkillEvalError(message, "Check the command instead: calls tool Bash with 'X'")
            names = {check.subject for check in checks if check.kind == "script"}
            scripts = {name: finder.script(name, where) for name in sorted(names)}
            inputs, draft = finder.inputs(files, where), _flag(entry, "draft", where, default=False)
            suite.items.append(
                Case(case_id, prompt, tuple(dict.fromkeys(assertions)), inputs, scripts, draft)
            )
            suite.warnings += [
                f'case "{case_id}", assertion "{text}": {mistake}'
                for text in assertions
                if (mistake := find_mistake(text))
            ]
    return suite


def load_queries(path: Path) -> Suite[Query]:
    suite: Suite[Query] = Suite(path)
    seen: dict[str, bool] = {}
    for number, entry in _entries(path, ("queries", "evals"), _QUERY_EXAMPLE):
        where = f"{path}, query {number}"
        text, expected = _text(entry, "query", where), _flag(entry, "should_trigger", where)
        if PLACEHOLDER in text:
            suite.skipped.append(Skipped(text, _UNEDITED))
        elif text not in seen:
            seen[text] = expected
            suite.items.append(Query(text, expected, _flag(entry, "draft", where, default=False)))
        elif seen[text] == expected:
            suite.skipped.append(Skipped(text, "it repeats an earlier query: use --runs for repeats"))
        else:
            raise SkillEvalError(
                f'{where}: an earlier query is the same, with the opposite "should_trigger".'
            )
    return suite


def _entries(path: Path, list_keys: tuple[str, ...], example: str) -> Iterator[tuple[int, dict[str, Any]]]:
    if not path.is_file():
        raise SkillEvalError(f"{path} not found.", "`skill-eval init SKILL` writes one to start from.")
    if path.stat().st_size > LARGEST_FILE:
        raise SkillEvalError(f"{path} is larger than 16 MiB.", 'Move large inputs into "files".')
    document = storage.read_json(path)
    if isinstance(document, dict):
        storage.format_version(path, document, newest=1)
        fields = _plain_keys(document)
        document = next((fields[key] for key in list_keys if key in fields), document)
    if not isinstance(document, list) or not document:
        got = "an empty list" if document == [] else _kind(document)
        expected = f'a list, or an object with a list under "{list_keys[0]}"'
        raise SkillEvalError(f"{path} must hold {expected}, got {got}.", f"Example: {example}")
    for number, entry in enumerate(document, 1):
        if not isinstance(entry, dict):
            message = f"{path}, entry {number}: it must be an object, got {_kind(entry)}."
            raise SkillEvalError(message, f"Example: {example}")
        yield number, _plain_keys(entry)


def _plain_keys(entry: dict[str, Any]) -> dict[str, Any]:
    return {key.strip().lower(): value for key, value in entry.items()}


def _text(entry: dict[str, Any], key: str, where: str) -> str:
    value = entry.get(key)
    if not isinstance(value, str) or not value.strip() or "\0" in value:
        raise _wrong(where, key, "a text", value, '"Count the words in notes.txt"')
    return value


def _texts(entry: dict[str, Any], key: str, where: str, example: str) -> list[str]:
    values = [] if entry.get(key) is None else entry[key]
    if not isinstance(values, list):
        raise _wrong(where, key, "a list of strings", values, example)
    for value in values:
        if not isinstance(value, str):
            raise _wrong(where, key, "a list of strings", value, example, suffix=" in it")
    return [value.strip() for value in values if value.strip()]


def _flag(entry: dict[str, Any], key: str, where: str, default: bool | None = None) -> bool:
    value = default if entry.get(key) is None else as_boolean(entry[key])
    if value is None:
        raise _wrong(where, key, "true or false", entry.get(key), "false")
    return value


def _wrong(
    where: str, key: str, expected: str, got: object, example: str, suffix: str = ""
) -> SkillEvalError:
    message = f'{where}: "{key}" must be {expected}, got {_kind(got)}{suffix}.'
    return SkillEvalError(message, f'Example: "{key}": {example}')


def _kind(value: object) -> str:
    if isinstance(value, str):
        return f'"{shorten(value, 40)}"'
    return _KINDS.get(type(value), "a number")
