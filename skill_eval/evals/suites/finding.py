"""Where a skill's cases and queries are, if not in the two files that `init` writes."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any, Literal

from skill_eval.core import storage
from skill_eval.errors import SkillEvalError
from skill_eval.evals.inputs import PLUGIN_MANIFEST, repository_of
from skill_eval.skill.manifest import MANIFEST, read_manifest

Kind = Literal["cases", "queries"]

CASES_FILE = "evals/evals.json"
QUERIES_FILE = "evals/eval_queries.json"
LARGEST_FILE = 16 * 1024 * 1024
CASE_LISTS = ("evals", "cases", "test_cases", "tests")
QUERY_LISTS = ("queries", *CASE_LISTS)
PROMPT_KEYS = ("prompt", "query", "question", "input", "task")
GRADED_KEYS = (
    "assertions",
    "expectations",
    "expected_output",
    "expected_behavior",
    "ground_truth",
    "graders",
)
CASE_MARKERS = ("case.yaml", "prompt.md", "task.md")
_USUAL: dict[Kind, str] = {"cases": CASES_FILE, "queries": QUERIES_FILE}
_HOMES = ("evals", "eval", "evaluations", "tests", "test", "testing")
_SUITE_NAME = re.compile(r"(?!.*(?:result|report|baseline)).*(?:eval|trigger|quer|cases).*\.json", re.I)
_QUERIES_NAME = re.compile("trigger|quer", re.I)
CASE_DEPTH = 3
_PLAIN_PATH = re.compile(r"(?:\./)?\w[\w./-]{0,200}")


def suite_for(skill: Path, kind: Kind, or_its_plugins: bool = False) -> Path:
    """The nearest one. If there is none, the usual place, so that an error can name it."""
    usual = skill / _USUAL[kind]
    if os.path.lexists(usual) and kind_of_file(usual) in (kind, None):
        return usual
    shared = plugin_suites(skill) if or_its_plugins else []
    return next(iter([*suites_of(skill, kind), *shared]), usual)


def plugin_suites(skill: Path) -> list[Path]:
    """The case folders of a plugin with several skills. They do not say which skill each is for."""
    root = _root(skill)
    plugins = [
        above for above in skill.parents if above.is_relative_to(root) and (above / PLUGIN_MANIFEST).is_file()
    ]
    shared = [plugin for plugin in plugins[:1] if not _has_no_other_skill(plugin, skill)]
    homes = [_declared_home(plugin) or plugin / "evals" for plugin in shared]
    return [home for home in homes if home.is_dir() and not home.is_symlink() and _has_graded_cases(home)]


def _declared_home(plugin: Path) -> Path | None:
    """The folder that a plugin's manifest names in place of evals/."""
    experimental = _field(_document(plugin / PLUGIN_MANIFEST), "experimental")
    name = _field(experimental, "evals")
    if not isinstance(name, str) or not _PLAIN_PATH.fullmatch(name):
        return None
    home = plugin / name
    return home if home.is_dir() and home.resolve() == home else None


def suites_of(skill: Path, kind: Kind) -> list[Path]:
    """JSON files, and folders of case folders, nearest first. No link leads out of the skill's repository."""
    try:
        names = list(dict.fromkeys([skill.name, read_manifest(skill).name]))
    except SkillEvalError:  # whoever asked goes on to say what is wrong with the skill
        return []
    root = _root(skill)
    found = []
    for folder, is_its_own in _folders(skill, root, names):
        if not folder.is_dir() or not folder.resolve().is_relative_to(root):
            continue
        for path in sorted(folder.iterdir(), key=lambda path: (path.name != "evals.json", path.name)):
            if _SUITE_NAME.fullmatch(path.name) and path.resolve().is_relative_to(root):
                document = _document(path)
                owner = _field(document, "skill_name")
                # A broken evals.json is found too, so that its error is shown.
                guess = "cases" if path.name == "evals.json" else None
                if (_kind(document, path) or guess) == kind and (is_its_own or owner in names):
                    found.append(path)
        if kind == "cases" and is_its_own and folder != skill and _has_graded_cases(folder):
            found.append(folder)
    return list(dict.fromkeys(found))


def case_folders(suite: Path, depth: int = CASE_DEPTH) -> list[Path]:
    if any((suite / marker).is_file() for marker in CASE_MARKERS):
        return [suite]
    inner = [
        path
        for path in (sorted(suite.iterdir()) if depth else ())
        if path.is_dir() and not path.is_symlink() and not path.name.startswith(".")
    ]
    passed_over = ("results", "files", "fixtures", "node_modules")
    return [case for path in inner if path.name not in passed_over for case in case_folders(path, depth - 1)]


def _has_graded_cases(folder: Path) -> bool:
    """A prompt.md alone may be anything."""
    signs = ("case.yaml", "graders", "criteria.json", "rubric.md")
    return any((case / sign).exists() for case in case_folders(folder) for sign in signs)


def kind_of_file(path: Path) -> Kind | None:
    return _kind(_document(path), path)


def _root(skill: Path) -> Path:
    """An unpacked archive has no .git. There it is the folder that holds skills/, or else the skill."""
    if repository := repository_of(skill):
        return repository
    holders = [folder.parent for folder in skill.parents[:3] if folder.name == "skills"]
    home = Path("~").expanduser().resolve()
    return next((folder for folder in (*holders, skill.parent) if not home.is_relative_to(folder)), skill)


def _folders(skill: Path, root: Path, names: list[str]) -> Iterator[tuple[Path, bool]]:
    """Each with whether all that it holds is this skill's. Otherwise a file must name the skill."""
    yield from ((skill / home, True) for home in _HOMES)
    if home := _declared_home(skill):
        yield home, True
    yield skill, True
    plain = [name for name in names if re.fullmatch(r"\w[\w. -]{0,99}", name)]
    for above in skill.parents:
        if not above.is_relative_to(root):
            return
        if home := _declared_home(above):
            yield home, _has_no_other_skill(above, skill)
        for home in filter(Path.is_dir, (above / name for name in _HOMES)):
            for place in dict.fromkeys([skill.relative_to(above).as_posix(), *plain]):
                for folder in (home / place, home / "skills" / place):
                    yield from ((folder / "evals", True), (folder, True))
            yield home, home.name.startswith("eval") and _has_no_other_skill(above, skill)


def _has_no_other_skill(folder: Path, skill: Path) -> bool:
    if not (folder / PLUGIN_MANIFEST).is_file() and skill.parent != folder / "skills":
        return False
    return [manifest.parent for manifest in folder.glob(f"skills/**/{MANIFEST}")] == [skill]


def _document(path: Path) -> Any:
    with suppress(SkillEvalError):
        if path.is_file() and path.stat().st_size <= LARGEST_FILE:
            return storage.read_json(path)
    return None


def _field(document: Any, name: str) -> Any:
    fields = document.items() if isinstance(document, dict) else ()
    return next((value for key, value in fields if key.strip().lower() == name), None)


def _kind(document: Any, path: Path) -> Kind | None:
    if isinstance(document, dict):
        if isinstance(_field(document, "should_trigger"), list):
            return "queries"
        alone = [document] if any(_field(document, key) for key in PROMPT_KEYS) else None
        document = next(filter(None, (_field(document, key) for key in QUERY_LISTS)), alone)
    entries = [entry for entry in document if isinstance(entry, dict)] if isinstance(document, list) else []
    keys = {key.strip().lower() for entry in entries for key in entry}
    graded = keys.intersection(GRADED_KEYS)
    if "should_trigger" in keys and (not graded or _QUERIES_NAME.search(path.name)):
        return "queries"
    return "cases" if graded and keys.intersection(PROMPT_KEYS) else None
