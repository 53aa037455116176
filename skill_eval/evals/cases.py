"""Reading evals.json and eval_queries.json, in each of their shapes."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from difflib import get_close_matches
from pathlib import Path
from typing import Generic, TypeVar

from skill_eval.core import storage
from skill_eval.core.safe_text import shorten
from skill_eval.errors import SkillEvalError
from skill_eval.evals.entries import Entry, kind_of
from skill_eval.evals.inputs import InputFinder, Placed
from skill_eval.evals.trial import NOT_KEPT
from skill_eval.evals.world import SHARED_KEYS, World, read_world
from skill_eval.grading.language import parse
from skill_eval.grading.mistakes import find_mistake

CASES_FILE = "evals/evals.json"
QUERIES_FILE = "evals/eval_queries.json"
PLACEHOLDER = "<<EDIT"
LARGEST_FILE = 16 * 1024 * 1024
LONGEST_ASSERTION = 4000
_UNEDITED = f"it is an unedited placeholder: replace each {PLACEHOLDER}: ...>>"
_CASE_EXAMPLE = """[{"id": "dates", "prompt": "When is it due?", "assertions": ["contains '2026-01-31'"]}]"""
_QUERY_EXAMPLE = '[{"query": "Count the words in notes.txt", "should_trigger": true}]'
_FOR_READERS = ("name", "description", "expected_output", "notes", "comment")

_Item = TypeVar("_Item", "Case", "Query")


@dataclass(frozen=True)
class Case:
    id: str
    prompt: str
    assertions: tuple[str, ...] = ()
    files: Mapping[str, Path] = field(default_factory=dict)  # place in the workspace -> source
    scripts: Mapping[str, Path] = field(default_factory=dict)
    draft: bool = False
    twins: Mapping[str, str] = field(default_factory=dict)  # a second place -> the place in `files`
    world: World = field(default_factory=World)


@dataclass(frozen=True)
class Query:
    text: str
    should_trigger: bool
    draft: bool = False
    files: Mapping[str, Path] = field(default_factory=dict)
    twins: Mapping[str, str] = field(default_factory=dict)
    world: World = field(default_factory=World)
    label: str = ""  # tells apart the queries that have one text and different worlds

    def as_case(self) -> Case:
        return Case(self.label or self.text, self.text, files=self.files, twins=self.twins, world=self.world)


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

    def tagged(self, tags: Collection[str]) -> Suite[_Item]:
        """Only the items that have one of `tags`, if any are given."""
        wanted = {tag.strip().lower() for tag in tags}
        if not wanted or not self.items:
            return self
        items = [item for item in self.items if wanted & {tag.lower() for tag in item.world.tags}]
        if not items:
            known = ", ".join(sorted({tag for item in self.items for tag in item.world.tags})) or "none"
            raise SkillEvalError(
                f"nothing in {self.path} has the tag {' or '.join(tags)}.", f"Its tags: {known}."
            )
        left_out = (
            f"--tag left out {len(self.items) - len(items)} of the {len(self.items)} in {self.path.name}"
        )
        return Suite(self.path, items, self.skipped, [*self.warnings, left_out])

    def require_items(self) -> None:
        if not self.items:
            reasons = [f'"{shorten(entry.id, 60)}": {entry.reason}' for entry in self.skipped[:10]]
            raise SkillEvalError(f"{self.path} holds nothing that can be scored.", "\n".join(reasons))


def load_cases(path: Path, skill_dir: Path) -> Suite[Case]:
    suite: Suite[Case] = Suite(path)
    finder, seen = InputFinder(path, skill_dir), set()
    header, entries = _entries(path, ("evals",), "case", _CASE_EXAMPLE)
    for entry in entries:
        case_id = entry.get("id")
        if isinstance(case_id, bool) or not isinstance(case_id, (str, int)) or not str(case_id).strip():
            raise entry.wrong("id", "a string or an integer", case_id, '"dates"')
        case_id = str(case_id).strip()
        entry.where = f'{path}, case "{case_id}"'
        if case_id in seen:
            raise SkillEvalError(f"{entry.where}: that id is used twice.", "Give each case its own id.")
        seen.add(case_id)
        add_case(suite, case_id, entry, finder)
    suite.warnings += unknown_key_warnings(path, [header, *entries])
    return suite


def add_case(suite: Suite[Case], case_id: str, entry: Entry, finder: InputFinder) -> None:
    """Adds it to the suite's items, or to what is skipped."""
    prompt, where = entry.text("prompt"), entry.where
    example = """["contains '2026-01-31'"]"""
    assertions = [text for key in ("assertions", "expectations") for text in entry.texts(key, example)]
    names, placed = _files(entry)
    entry.asked.update(_FOR_READERS)
    if any(len(text) > LONGEST_ASSERTION for text in assertions):
        raise SkillEvalError(f"{where}: an assertion is longer than {LONGEST_ASSERTION} characters.")
    unedited = any(PLACEHOLDER in text for text in (prompt, *assertions, *names))
    if unedited or not assertions:
        entry.skipped = True
        reason = _UNEDITED if unedited else 'it has nothing to check: add "assertions"'
        suite.skipped.append(Skipped(case_id, reason))
        return
    checks = [check for text in assertions for check in parse(text)]
    if unseen := NOT_KEPT & {part for check in checks for part in check.file.split("/")}:
        message = f"{where}: no assertion can see {min(unseen)}, which a trial does not keep."
        raise SkillEvalError(message, "Check the command instead: calls tool Bash with 'X'")
    named = {check.subject for check in checks if check.kind == "script"}
    scripts = {name: finder.script(name, where) for name in sorted(named)}
    inputs, draft = finder.inputs(names, where, placed), entry.flag("draft", default=False)
    unique, world = tuple(dict.fromkeys(assertions)), read_world(entry, finder)
    suite.items.append(Case(case_id, prompt, unique, inputs.files, scripts, draft, inputs.twins, world))
    suite.warnings += [
        f'case "{case_id}", assertion "{text}": {mistake}'
        for text in assertions
        if (mistake := find_mistake(text))
    ]


def load_queries(path: Path, skill_dir: Path | None = None) -> Suite[Query]:
    suite: Suite[Query] = Suite(path)
    finder = InputFinder(path, skill_dir or path.parent)
    seen: dict[str, list[Query]] = {}
    header, entries = _entries(path, ("queries", "evals"), "query", _QUERY_EXAMPLE)
    for entry in entries:
        text, expected = entry.text("query"), entry.flag("should_trigger")
        entry.asked.update(("id", *_FOR_READERS))
        if PLACEHOLDER in text:
            entry.skipped = True
            suite.skipped.append(Skipped(text, _UNEDITED))
            continue
        names, placed = _files(entry)
        inputs, world = finder.inputs(names, entry.where, placed), read_world(entry, finder)
        alike = seen.setdefault(text, [])
        same = [each for each in alike if (each.files, each.world) == (inputs.files, world)]
        if not same:
            label = f"{text} ({len(alike) + 1})" if alike else text
            draft = entry.flag("draft", default=False)
            alike.append(Query(text, expected, draft, inputs.files, inputs.twins, world, label))
            suite.items.append(alike[-1])
        elif same[0].should_trigger == expected:
            entry.skipped = True
            suite.skipped.append(Skipped(text, "it repeats an earlier query: use --runs for repeats"))
        else:
            message = f'{entry.where}: an earlier query is the same, with the opposite "should_trigger".'
            raise SkillEvalError(message)
    suite.warnings += unknown_key_warnings(path, [header, *entries])
    return suite


def unknown_key_warnings(path: Path, entries: Sequence[Entry]) -> list[str]:
    """One for each key, however many entries have it."""
    users: dict[str, list[Entry]] = {}
    for entry in entries:
        for key in () if entry.skipped else dict.fromkeys(entry.unknown_keys()):
            users.setdefault(key, []).append(entry)
    warnings = []
    for key, (first, *others) in users.items():
        place = first.where.replace(str(path), path.name) + (f" and {len(others)} more" if others else "")
        near = [] if "." in key else get_close_matches(key, first.asked, n=1, cutoff=0.75)
        guess = f' Did you mean "{near[0]}"?' if near else ""
        warnings.append(f'{place}: the key "{shorten(key, 60)}" is not known, and has no effect.{guess}')
    return warnings


def _files(entry: Entry) -> tuple[list[str], list[Placed]]:
    """The plain names, and those that say where they land."""
    example = '["files/report.csv", {"source": "files/app", "path": "src"}]'
    names, placed = [], []
    for item in entry.items("files", example):
        if isinstance(item, dict):
            part = entry.part("files", item, example)
            path = part.text("path", '"src/app.py"').strip()
            source, content = part.key("source", "content"), part.get("content")
            if source == "content" and not isinstance(content, str):
                raise part.wrong("content", "a string", content, '"a,b\\n1,2\\n"')
            placed.append(Placed(path, part.text("source").strip() if part.get("source") else path, content))
        elif not isinstance(item, str) or "\0" in item:
            raise entry.wrong("files", "a list of strings", item, example, suffix=" in it")
        elif item.strip():
            names.append(item.strip())
    return names, placed


def _entries(path: Path, list_keys: tuple[str, ...], noun: str, example: str) -> tuple[Entry, list[Entry]]:
    """The keys at the top of the file, and its entries."""
    if not path.is_file():
        raise SkillEvalError(f"{path} not found.", "`skill-eval init SKILL` writes one to start from.")
    if path.stat().st_size > LARGEST_FILE:
        raise SkillEvalError(f"{path} is larger than 16 MiB.", 'Move large inputs into "files".')
    document = storage.read_json(path)
    header = Entry(document if isinstance(document, dict) else {}, str(path))
    header.asked.update(("skill_name", storage.VERSION_KEY, *SHARED_KEYS, *_FOR_READERS))
    if isinstance(document, dict):
        storage.format_version(path, document, newest=1)
        document = next((header.get(key) for key in list_keys if header.has(key)), document)
    if not isinstance(document, list) or not document:
        got = "an empty list" if document == [] else kind_of(document)
        expected = f'a list, or an object with a list under "{list_keys[0]}"'
        raise SkillEvalError(f"{path} must hold {expected}, got {got}.", f"Example: {example}")
    defaults = {key: header.get(key) for key in SHARED_KEYS if header.has(key)}
    entries = []
    for number, fields in enumerate(document, 1):
        if not isinstance(fields, dict):
            message = f"{path}, entry {number}: it must be an object, got {kind_of(fields)}."
            raise SkillEvalError(message, f"Example: {example}")
        entries.append(Entry(fields, f"{path}, {noun} {number}", defaults))
    return header, entries
