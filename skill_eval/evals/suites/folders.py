"""A case that is a folder, read into the keys of a case in evals.json.

`claude plugin eval` has prompt.md or case.yaml with graders; Tessl has task.md with criteria.json.
"""

from __future__ import annotations

import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from skill_eval.core import storage
from skill_eval.errors import SkillEvalError
from skill_eval.evals.entries import Entry
from skill_eval.evals.inputs import PLUGIN_MANIFEST
from skill_eval.evals.suites.finding import CASE_DEPTH, CASE_MARKERS, LARGEST_FILE
from skill_eval.evals.suites.graders import CannotHonour, key_for_body, type_name
from skill_eval.skill.manifest import MANIFEST, Manifest, decode
from skill_eval.skill.yaml_scalars import YamlError
from skill_eval.skill.yaml_subset import Document, without_opening_marker

# What says how a case is graded, and so is never an input.
ANSWERS = (*CASE_MARKERS, "graders", "criteria.json", "rubric.md")
_NOT_APPLIED = {
    "runs": '"runs" is not applied: give --runs',
    "model": '"model" is not applied: give --model',
    "max_turns": '"max_turns" is not applied: only the time limit ends a trial',
    "allowed_tools": '"allowed_tools" is not applied: every trial may read, write and run commands',
}


@dataclass
class FolderCase:
    fields: dict[str, Any] = field(default_factory=dict)
    remarks: list[str] = field(default_factory=list)  # where a run here differs from one by its own tool


def read_folder(folder: Path) -> FolderCase:
    if (folder / "task.md").is_file() and not any((folder / name).is_file() for name in CASE_MARKERS[:2]):
        case = _checklist_case(folder)
    else:
        case = _plugin_case(folder)
    files = case.fields.setdefault("files", [])
    if not files and isinstance(files, list):
        files += [{"source": name, "path": "."} for name in ("input", "fixture") if (folder / name).is_dir()]
        files += [{"path": name} for name in ("inputs", "resources") if (folder / name).is_dir()]
    return case


def _plugin_case(folder: Path) -> FolderCase:
    case = FolderCase()
    fields = case.fields
    if (path := folder / "case.yaml").is_file():
        top = Entry(document := _yaml(path), str(path))
        for part in (document, top.table("context", "{}"), top.table("execution", "{}")):
            fields |= _plain(part, path)
    if (path := folder / "prompt.md").is_file():
        header, body = _markdown(path)
        fields |= header | ({"prompt": body} if body else {})
    given = Entry(fields, str(folder))
    if not str(fields.get("schema_version", "1")).startswith("1"):
        raise CannotHonour(f"its schema_version is {fields['schema_version']}, and only 1 is known")
    for key in ("history_file", "append_system_prompt"):
        if fields.get(key):
            raise CannotHonour(f'it needs "{key}", which is not supported')
    if _has_mocks(folder):
        raise CannotHonour('it needs the servers in mocks/, which are not read: declare them in "mcp_mocks"')
    graders = [*given.items("graders", "[]"), *_grader_files(folder, case)]
    fields["graders"] = [_with_defaults(each, folder) if isinstance(each, dict) else each for each in graders]
    if not graders and (path := folder / "rubric.md").is_file():
        fields["graders"] = [{"type": "llm", "criteria": f"The work meets all of this rubric: {_text(path)}"}]
        case.remarks.append("rubric.md is judged as a whole, and passes only if all of it is met")
    added = [{"path": name} for name in given.texts("add_dirs", "[fixture]", one_will_do=True)]
    fields["files"] = [*given.items("files", "[]"), *added]
    case.remarks += [remark for key, remark in _NOT_APPLIED.items() if key in fields]
    if added:
        case.remarks.append('"add_dirs" are copied into the workspace')
    for key in ("context", "execution", "schema_version", "expected_outcome", "add_dirs", *_NOT_APPLIED):
        fields.pop(key, None)
    return case


def _has_mocks(folder: Path) -> bool:
    """Its own, or those of its suite, in which it may lie in a group."""
    for home in (folder, *folder.parents[:CASE_DEPTH]):
        if any((home / marker).exists() for marker in (MANIFEST, PLUGIN_MANIFEST, ".git")):
            break
        if any(home.glob("mocks/*/*.md")):
            return True
    return False


def _plain(fields: dict[str, Any], where: Path) -> dict[str, Any]:
    """With its keys in lower case."""
    return Entry(fields, str(where)).as_dict()


def _with_defaults(grader: dict[str, Any], folder: Path) -> dict[str, Any]:
    defaults: dict[str, Any] = {"llm": {"focus": "last_message"}, "file_exists": {"exists": True}}
    plain = _plain(grader, folder)
    return {**defaults.get(type_name(plain.get("type")), {}), **plain}


def _grader_files(folder: Path, case: FolderCase) -> list[dict[str, Any]]:
    graders = []
    for path in sorted(folder.glob("graders/*.md")):
        header, body = _markdown(_within(path, folder))
        if not header:
            case.remarks.append(f"graders/{path.name} has no frontmatter, so it is no grader")
            continue
        meaning = key_for_body(type_name(header.get("type")))
        graders.append({"name": path.stem, **({meaning: body} if meaning and body else {}), **header})
    return graders


def _checklist_case(folder: Path) -> FolderCase:
    case = _task(folder)
    if (folder / "criteria.json").is_file():
        criteria = _json(folder / "criteria.json")
        if criteria.get("type") not in (None, "weighted_checklist"):
            raise CannotHonour(f"its criteria are of the type {criteria.get('type')}, which is not supported")
        items = criteria.items(
            criteria.key("checklist", "criteria"),
            '[{"name": "Total", "description": "...", "max_score": 10}]',
        )
        case.fields["graders"] = [
            _criterion(_plain(item, folder)) if isinstance(item, dict) else item for item in items
        ]
        case.remarks.append("a criterion gets all of its max_score or none, and its context is not used")
    if (folder / "setup.sh").is_file():
        case.fields["scaffold_script"] = "setup.sh"
    if (folder / "scenario.json").is_file():
        case.fields |= _scenario(_json(folder / "scenario.json"))
    return case


def _scenario(scenario: Entry) -> dict[str, Any]:
    scenario.asked.update(("description", "name"))
    files = [{"path": name} for name in scenario.texts("include", '["./resources"]')]
    example = '{"app": {"type": "directory", "path": "app", "installPath": "."}}'
    for name, given in scenario.table("fixtures", example).items():
        fixture = scenario.part("fixtures", given, example)
        if fixture.get("type") != "directory":
            raise CannotHonour(f'its fixture "{name}" is not of the type "directory", the only one supported')
        files.append({"source": fixture.text("path", '"app"'), "path": fixture.text("installpath", '"."')})
    scripts = scenario.texts("setup", '["./setup.sh"]', one_will_do=True)
    if len(scripts) > 1:
        raise CannotHonour("its scenario.json has several setup scripts, and only one is supported")
    if needed := [key for key in scenario.unknown_keys() if "." in key or scenario.get(key)]:
        raise CannotHonour(f'its scenario.json has "{needed[0]}", which is not supported')
    return {"files": files} | ({"scaffold_script": scripts[0]} if scripts else {})


def _task(folder: Path) -> FolderCase:
    """A task.md with a "User prompt" section describes the case, answers and all. Only that is the prompt."""
    text = _text(folder / "task.md")
    _, *parts = re.split(r"^## +(.*)$", text, flags=re.M)
    sections = [(title.lower(), body.strip()) for title, body in zip(parts[::2], parts[1::2], strict=True)]
    prompts = [body for title, body in sections if title.startswith("user prompt")]
    if not prompts:
        return FolderCase({"prompt": text})
    if len(prompts) > 1:
        raise CannotHonour("its task.md describes several runs, with steps between them in words")
    quoted = re.fullmatch(r'"([^"]*)"|`([^`]*)`', prompts[0])
    case = FolderCase({"prompt": quoted[1] or quoted[2] if quoted else prompts[0]})
    case.remarks.append('of a task.md with a "User prompt" section, the agent gets only that section')
    is_built = any(
        (folder / name).exists() for name in ("fixture", "input", "inputs", "resources", "setup.sh")
    )
    if not is_built and any(title.startswith("setup") for title, _ in sections):
        case.remarks.append(f'"{folder.name}" has its setup only in words, so its workspace starts empty')
    return case


def _criterion(item: dict[str, Any]) -> dict[str, Any]:
    """Its name often carries half of the meaning."""
    text = ": ".join(str(item[key]) for key in ("name", "description") if item.get(key))
    return item | {"type": "llm", "description": text}


def _within(path: Path, folder: Path) -> Path:
    if not path.resolve().is_relative_to(folder.resolve()):
        raise SkillEvalError(f"{path} is a link that leaves its case.", "Replace the link with the file.")
    if not path.is_file() or path.stat().st_size > LARGEST_FILE:
        raise SkillEvalError(f"{path} must be a file of at most 16 MiB.")
    return path


def _text(path: Path) -> str:
    return decode(_within(path, path.parent).read_bytes()).strip()


def _json(path: Path) -> Entry:
    document = storage.read_json(_within(path, path.parent))
    return Entry(document if isinstance(document, dict) else {"checklist": document}, str(path))


def _yaml(path: Path) -> dict[str, Any]:
    text = decode(_within(path, path.parent).read_bytes())
    try:
        value = Document(without_opening_marker(text)).value
    except YamlError as error:
        raise _not_yaml(path, error) from error
    if not isinstance(value, dict):
        raise SkillEvalError(f'{path} must hold "key: value" lines.')
    return value


def _markdown(path: Path) -> tuple[dict[str, Any], str]:
    text = _text(path)
    page = Manifest(text, path.stem)
    if page.unread or (page.errors and not page.fields):
        raise _not_yaml(path, page.errors[0])
    if not page.has_frontmatter and re.match(r"---\s*\n[\w-]+:", text):
        raise SkillEvalError(f"{path}: its frontmatter does not end.", "Close it with a line of ---.")
    return _plain(page.fields, path), page.body.strip()


def _not_yaml(path: Path, error: YamlError) -> SkillEvalError:
    return SkillEvalError(f"{path}, line {error.line}: {error}.", error.fix)
