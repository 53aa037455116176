"""Offer Agent Skills through Inspect's skill tool, for the agent to pick up or ignore."""

from __future__ import annotations

import hashlib
import os
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import yaml
from inspect_ai.model import ChatMessageAssistant, ChatMessageTool
from inspect_ai.solver import Generate, Solver, TaskState, solver
from inspect_ai.tool import Skill, Tool, ToolDef, skill
from inspect_ai.util import sandbox

from contractbench_inspect import archives
from contractbench_inspect._assets import user_path
from contractbench_inspect.errors import SetupError
from contractbench_inspect.harbor import read_text

INSTALL_DIR = "/root/skills"
_MAX_BYTES = 50 * 1024**2
_LONGEST_DESCRIPTION = 1024
_NAME = r"[A-Za-z0-9][\w .:-]{0,63}"
_STRICT_NAME = r"[a-z0-9](?:[a-z0-9-]*[a-z0-9])?"  # all that Inspect takes
_NEEDED_FIELD = re.compile(r"^(name|description)[ \t]*:(.*(?:\n(?![\w-]+[ \t]*:).*)*)", re.MULTILINE)
_FRONTMATTER = re.compile(r"\s*---[ \t]*\n(.*?)\n---[ \t]*(?:\n|$)(.*)", re.DOTALL)


@dataclass(frozen=True)
class OfferedSkill:
    """Read here because Inspect's reader rejects fields that agents accept, and omits most folders."""

    folder: Path
    definition: Skill
    files: dict[str, Path]

    def record(self) -> dict[str, str]:
        digest = hashlib.sha256(self.definition.skill_md().encode())
        for name, path in sorted(self.files.items()):
            digest.update(os.fsencode(name) + b"\0" + hashlib.sha256(path.read_bytes()).digest())
        return {"name": self.definition.name, "path": str(self.folder), "sha256": digest.hexdigest()}


def read_skills(paths: Sequence[str]) -> list[OfferedSkill]:
    skills = [_read_skill(folder) for folder in dict.fromkeys(map(_skill_folder, paths))]
    names = [offered.definition.name for offered in skills]
    if repeated := sorted({name for name in names if names.count(name) > 1}):
        raise SetupError(f"Two skills are both named {repeated[0]!r}. Offer them in separate runs.")
    return skills


@solver
def offer_skills(paths: Sequence[str]) -> Solver:
    skills = read_skills(paths)
    files = {
        f"{INSTALL_DIR}/{offered.definition.name}/{name}": path
        for offered in skills
        for name, path in offered.files.items()
    }

    async def solve(state: TaskState, generate: Generate) -> TaskState:
        if files:
            await archives.upload(sandbox(), files)
        if skills:  # The tool writes SKILL.md when it is first called.
            state.tools.append(_skill_tool([offered.definition for offered in skills]))
        return state

    return solve


def _skill_tool(skills: Sequence[Skill]) -> Tool:
    """Inspect refuses to install a skill with a long description. The model is still shown all of it."""
    whole = skill(skills, dir=INSTALL_DIR)
    if all(len(each.description) <= _LONGEST_DESCRIPTION for each in skills):
        return whole
    cut = [
        each.model_copy(update={"description": each.description[:_LONGEST_DESCRIPTION]}) for each in skills
    ]
    return ToolDef(skill(cut, dir=INSTALL_DIR), description=ToolDef(whole).description).as_tool()


def loaded_skills(state: TaskState) -> list[str]:
    """The skills whose instructions the tool returned to the agent."""
    answered = {m.tool_call_id for m in state.messages if isinstance(m, ChatMessageTool) and m.error is None}
    calls = [
        call for m in state.messages if isinstance(m, ChatMessageAssistant) for call in m.tool_calls or []
    ]
    return sorted(
        {call.arguments["command"] for call in calls if call.function == "skill" and call.id in answered}
    )


def _skill_folder(path: str) -> Path:
    resolved = user_path(path)
    return resolved.parent if resolved.is_file() and resolved.name.lower() == "skill.md" else resolved


def _read_skill(folder: Path) -> OfferedSkill:
    if not folder.is_dir():
        raise SetupError(f"skills: {folder} is not a folder. Name one that holds a SKILL.md.")
    entry = next((path for path in sorted(folder.iterdir()) if path.name.lower() == "skill.md"), None)
    if entry is None or not entry.resolve().is_relative_to(folder):
        raise SetupError(f"skills: {folder} has no SKILL.md of its own.")
    files = _supporting_files(folder)
    if sum(path.stat().st_size for path in files.values()) > _MAX_BYTES:
        raise SetupError(
            f"skills: {folder} holds more than {_MAX_BYTES // 1024**2} MiB. Offer a smaller copy."
        )
    files.pop(entry.name, None)
    return OfferedSkill(folder, _definition(entry), files)


def _supporting_files(folder: Path) -> dict[str, Path]:
    """All but evals/, which holds answers, hidden files, which may hold keys, and links to either or out."""

    def offered(path: Path) -> bool:
        if not path.is_relative_to(folder):
            return False
        parts = path.relative_to(folder).parts
        return bool(parts) and parts[0].lower() != "evals" and not any(part.startswith(".") for part in parts)

    files = {}
    for parent, folders, names in os.walk(folder):
        folders[:] = [name for name in folders if offered(Path(parent, name))]
        for path in (Path(parent, name) for name in names):
            if offered(path) and path.is_file() and offered(path.resolve()):
                files[path.relative_to(folder).as_posix()] = path
    return files


def _definition(entry: Path) -> Skill:
    """As lenient as the agent CLIs, which load a long description and an unquoted colon."""
    parts = _FRONTMATTER.match(read_text(entry))
    try:
        fields = _fields(parts[1]) if parts else None
    except yaml.YAMLError as error:
        raise SetupError(f"{entry}: the frontmatter is not valid YAML: {error}") from None
    description = fields.get("description") if isinstance(fields, dict) else None
    if not parts or not isinstance(fields, dict) or not description or not isinstance(description, str):
        expected = "It must begin with name: and description: between two --- lines."
        raise SetupError(f"{entry} has no description. {expected}")
    name = fields.get("name") or entry.parent.name
    if not isinstance(name, str) or not re.fullmatch(_NAME, name):
        raise SetupError(f"{entry}: name: String should match {_NAME}, since it names a folder.")
    name = name if re.fullmatch(_STRICT_NAME, name) else re.sub("[^a-z0-9]+", "-", name.lower()).strip("-")
    return Skill.model_construct(name=name, description=description, instructions=parts[2].lstrip("\n"))


def _fields(header: str) -> object:
    try:
        return yaml.load(header, Loader=yaml.BaseLoader)  # Every value stays text.
    except yaml.YAMLError:
        if not (needed := _NEEDED_FIELD.findall(header)):
            raise
    fields: dict[str, object] = {}
    for key, value in needed:
        try:
            fields |= yaml.load(f"{key}: {value}", Loader=yaml.BaseLoader)
        except yaml.YAMLError:
            if key == "name":
                raise
            fields[key] = " ".join(value.split())
    return fields
