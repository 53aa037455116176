"""Reading a suite of cases or of queries, in each of its shapes."""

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
from skill_eval.evals.inputs import PLUGIN_MANIFEST, InputFinder, Placed
from skill_eval.evals.suites import finding
from skill_eval.evals.suites.folders import ANSWERS, read_folder
from skill_eval.evals.suites.graders import CannotHonour, read_assertions
from skill_eval.evals.trial import NOT_KEPT
from skill_eval.evals.world import SHARED_KEYS, World, read_world
from skill_eval.grading.language import COMMAND_MARK, FOR_THE_JUDGE, parse
from skill_eval.grading.mistakes import find_mistake

CASES_FILE, QUERIES_FILE = finding.CASES_FILE, finding.QUERIES_FILE
PLACEHOLDER = "<<EDIT"
LONGEST_ASSERTION = 4000
LONGEST_RUBRIC = 20_000
_UNEDITED = f"it is an unedited placeholder: replace each {PLACEHOLDER}: ...>>"
_CASE_EXAMPLE = """[{"id": "dates", "prompt": "When is it due?", "assertions": ["contains '2026-01-31'"]}]"""
_QUERY_EXAMPLE = '[{"query": "Count the words in notes.txt", "should_trigger": true}]'
_FIXTURE_HOMES = ("", "fixtures/", "templates/", "scaffolds/")
_FOR_READERS = ("name", "eval_name", "description", "expected_output", "notes", "comment")

_Item = TypeVar("_Item", "Case", "Query")


class NothingChosen(SkillEvalError):
    """--tag and --case match nothing in this suite. Another suite of the same run may have a match."""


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
    weights: Mapping[str, float] = field(default_factory=dict)  # of the assertions that do not weigh 1


@dataclass(frozen=True)
class Query:
    text: str
    should_trigger: bool
    draft: bool = False
    files: Mapping[str, Path] = field(default_factory=dict)
    twins: Mapping[str, str] = field(default_factory=dict)
    world: World = field(default_factory=World)
    label: str = ""  # tells apart the queries that have one text and different worlds

    @property
    def id(self) -> str:
        return self.label or self.text

    def as_case(self) -> Case:
        return Case(self.id, self.text, files=self.files, twins=self.twins, world=self.world)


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
    left_out: int = 0  # by --tag and --case

    def part(self, tags: Collection[str], ids: Collection[str]) -> Suite[_Item]:
        """Only the items that have one of `tags` or one of `ids`, if any are given."""
        wanted, named = {tag.strip().lower() for tag in tags}, {name.strip() for name in ids}
        if not (wanted or named) or not self.items:
            return self
        items = [
            item
            for item in self.items
            if item.id in named or wanted & {tag.lower() for tag in item.world.tags}
        ]
        known_ids = [item.id for item in self.items]
        if not items and named:
            known = ", ".join(shorten(name, 60) for name in known_ids[:30])
            raise NothingChosen(
                f"nothing in {self.path} has the id {' or '.join(ids)}.", f"Its ids: {known}."
            )
        if not items:
            known = ", ".join(sorted({tag for item in self.items for tag in item.world.tags})) or "none"
            raise NothingChosen(
                f"nothing in {self.path} has the tag {' or '.join(tags)}.", f"Its tags: {known}."
            )
        remarks: list[str] = [
            f"--case {name} is not in {self.path.name}" for name in sorted(named - set(known_ids))
        ]
        if left_out := len(self.items) - len(items):
            flags = " and ".join(flag for flag, given in (("--tag", wanted), ("--case", named)) if given)
            remarks.append(f"{flags} left out {left_out} of the {len(self.items)} in {self.path.name}")
        return Suite(self.path, items, self.skipped, [*self.warnings, *remarks], left_out)

    def require_items(self) -> None:
        if not self.items:
            reasons = [f'"{shorten(entry.id, 60)}": {entry.reason}' for entry in self.skipped[:10]]
            raise SkillEvalError(f"{self.path} holds nothing that can be scored.", "\n".join(reasons))


def load_cases(path: Path, skill_dir: Path) -> Suite[Case]:
    """`path` is a JSON file, a case's folder, or a folder of those."""
    suite: Suite[Case] = Suite(path)
    entries = _add_folders(suite, skill_dir) if path.is_dir() else _add_listed(suite, skill_dir)
    suite.warnings += [*unknown_key_warnings(path, entries), *_passed_over(path, skill_dir, "cases")]
    return suite


def _add_listed(suite: Suite[Case], skill_dir: Path) -> list[Entry]:
    finder = InputFinder(suite.path, skill_dir)
    seen: set[str] = set()
    header, entries = _entries(suite.path, finding.CASE_LISTS, "case", _CASE_EXAMPLE)
    for number, entry in enumerate(entries, 1):
        case_id = entry.get("id")
        if case_id is None:
            name = entry.get("name") or entry.get("eval_name")
            case_id = name if isinstance(name, str) and name.strip() not in {*seen, ""} else f"case-{number}"
        if isinstance(case_id, bool) or not isinstance(case_id, (str, int)) or not str(case_id).strip():
            raise entry.wrong("id", "a string or an integer", case_id, '"dates"')
        case_id = str(case_id).strip()
        entry.where = f'{suite.path}, case "{case_id}"'
        if case_id in seen:
            raise SkillEvalError(f"{entry.where}: that id is used twice.", "Give each case its own id.")
        seen.add(case_id)
        add_case(suite, case_id, entry, finder)
    suite.warnings += dict.fromkeys(finder.warnings)
    return [header, *entries]


def _add_folders(suite: Suite[Case], skill_dir: Path) -> list[Entry]:
    folders, entries = finding.case_folders(suite.path), []
    if not folders:
        raise SkillEvalError(
            f"{suite.path} holds no case.", "A case's folder has a prompt.md, a case.yaml or a task.md."
        )
    remarks: list[str] = []
    for folder in folders:
        case_id = folder.name if folder == suite.path else folder.relative_to(suite.path).as_posix()
        try:
            read = read_folder(folder)
        except CannotHonour as error:
            suite.skipped.append(Skipped(case_id, str(error)))
            continue
        if isinstance(plugins := read.fields.get("plugins"), list):  # a bare skill is named as its own plugin
            read.fields["plugins"] = [each for each in plugins if (folder / str(each)).resolve() != skill_dir]
        entries.append(Entry(read.fields, f'{suite.path}, case "{case_id}"'))
        finder = InputFinder(folder / ANSWERS[0], skill_dir)
        add_case(suite, case_id, entries[-1], finder)
        remarks += [*read.remarks, *finder.warnings]
    answers = {folder.resolve() / name for folder in folders for name in ANSWERS}
    for case in suite.items:
        if any(answers & {source, source.parent} for source in case.files.values()):
            raise SkillEvalError(f'{suite.path}, case "{case.id}": its files include the graders.')
    plugin = suite.path.parent
    in_a_plugin = plugin != skill_dir and (plugin / PLUGIN_MANIFEST).is_file()
    if in_a_plugin and not all(case.world.plugins for case in suite.items):
        remarks.append('the skill is tried without the rest of its plugin, unless a case has "plugins"')
    if suite.path in finding.plugin_suites(skill_dir):
        remarks.append("these cases are for all the skills of a plugin. To run one, give --evals its folder")
    suite.warnings += [f"{suite.path.name}: {remark}" for remark in dict.fromkeys(remarks)]
    return entries


def _passed_over(path: Path, skill_dir: Path, kind: finding.Kind) -> list[str]:
    found = finding.suites_of(skill_dir, kind)
    if found[:1] != [path]:  # the user chose it
        return []
    flag = "--evals" if kind == "cases" else "--queries"
    return [f"{other} holds more {kind}, which are run only if {flag} names it" for other in found[1:]]


def add_case(suite: Suite[Case], case_id: str, entry: Entry, finder: InputFinder) -> None:
    """Adds it to the suite's items, or to what is skipped."""
    prompt, where = entry.text(_first_key(entry, *finding.PROMPT_KEYS)), entry.where
    try:
        assertions = read_assertions(entry)
    except CannotHonour as error:
        entry.skipped = True
        suite.skipped.append(Skipped(case_id, str(error)))
        return
    names, placed = _files(entry, finder)
    entry.asked.update(_FOR_READERS)
    for text in assertions:
        if len(text) > (longest := LONGEST_RUBRIC if FOR_THE_JUDGE.match(text) else LONGEST_ASSERTION):
            raise SkillEvalError(f"{where}: an assertion is longer than {longest} characters.")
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
    scripts = {
        name: finder.command(name.removeprefix(COMMAND_MARK))
        if name.startswith(COMMAND_MARK)
        else finder.script(name, where)
        for name in sorted(named)
    }
    inputs, draft = finder.inputs(names, where, placed), entry.flag("draft", default=False)
    weights = {text: weight for text, weight in assertions.items() if weight != 1}
    world = read_world(entry, finder, inputs)
    suite.items.append(
        Case(case_id, prompt, tuple(assertions), inputs.files, scripts, draft, inputs.twins, world, weights)
    )
    suite.warnings += [
        f'case "{case_id}", assertion "{text}": {mistake}'
        for text in assertions
        if (mistake := find_mistake(text))
    ]
    suite.warnings += [
        f'case "{case_id}": a command names {path} of the skill, but runs in the workspace, which lacks it'
        for name in scripts
        if name.startswith(COMMAND_MARK)
        for path in finder.named_in_the_skill(name)
        if path not in {*inputs.files, *inputs.twins}
    ]


def load_queries(path: Path, skill_dir: Path | None = None) -> Suite[Query]:
    suite: Suite[Query] = Suite(path)
    finder = InputFinder(path, skill_dir or path.parent)
    seen: dict[str, list[Query]] = {}
    header, entries = _entries(path, finding.QUERY_LISTS, "query", _QUERY_EXAMPLE)
    for entry in entries:
        text, expected = (
            entry.text(_first_key(entry, "query", "prompt", "question")),
            entry.flag("should_trigger"),
        )
        entry.asked.update(("id", *_FOR_READERS))
        if PLACEHOLDER in text:
            entry.skipped = True
            suite.skipped.append(Skipped(text, _UNEDITED))
            continue
        names, placed = _files(entry, finder)
        inputs = finder.inputs(names, entry.where, placed)
        world = read_world(entry, finder, inputs)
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
    suite.warnings += [*dict.fromkeys(finder.warnings), *unknown_key_warnings(path, [header, *entries])]
    suite.warnings += _passed_over(path, skill_dir, "queries") if skill_dir else []
    return suite


def _first_key(entry: Entry, *names: str) -> str:
    return next(filter(entry.has, names), names[0])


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


def _files(entry: Entry, finder: InputFinder) -> tuple[list[str], list[Placed]]:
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
    # One that names no folder stays an unknown key, and so is warned of.
    for key in filter(entry.has, ("scaffold", "fixture")):
        name = entry.get(key)
        sources = [home + name for home in _FIXTURE_HOMES if isinstance(name, str) and name.strip()]
        if folder := next(filter(finder.has_folder, sources), None):
            placed.append(Placed(".", folder))
        else:
            entry.asked.discard(key)
    return names, placed


def _entries(path: Path, list_keys: tuple[str, ...], noun: str, example: str) -> tuple[Entry, list[Entry]]:
    """The keys at the top of the file, and its entries."""
    if not path.is_file():
        raise SkillEvalError(f"{path} not found.", "`skill-eval init SKILL` writes one to start from.")
    if path.stat().st_size > finding.LARGEST_FILE:
        raise SkillEvalError(f"{path} is larger than 16 MiB.", 'Move large inputs into "files".')
    document = storage.read_json(path)
    header = Entry(document if isinstance(document, dict) else {}, str(path))
    header.asked.update(("skill_name", storage.VERSION_KEY, *SHARED_KEYS, *_FOR_READERS))
    if isinstance(document, dict):
        storage.format_version(path, document, newest=1)
        if key := next(filter(header.has, list_keys), None):
            document = header.get(key)
        elif noun == "query" and isinstance(header.get("should_trigger"), list):
            document = _from_two_lists(header)
        elif any(map(header.has, finding.PROMPT_KEYS)):
            return Entry({}, str(path)), [Entry(document, f"{path}, {noun} 1")]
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


def _from_two_lists(header: Entry) -> list[dict[str, object]]:
    return [
        (item if isinstance(item, dict) else {"query": item}) | {"should_trigger": key == "should_trigger"}
        for key in ("should_trigger", "should_not_trigger")
        for item in header.items(key, '["Count the words in notes.txt"]')
    ]
