"""A Jupyter notebook's cells, as the scripts and the prose that they are."""

from __future__ import annotations

import re
from collections.abc import Iterator

from skill_eval.skill.configs import mapping, parse, strings, walk
from skill_eval.skill.contents import Why
from skill_eval.skill.file import Origin, SkillFile
from skill_eval.skill.inventory import Skill
from skill_eval.skill.languages import Language, language_named

_SHELL_LINE = r"(?m)^([ \t]*)(?:\w+ *= *)?(?:!{1,2}|%(?:sx|system) |%(?=pip |conda |uv ))((?:.*\\\n)*.*)"
_TIMED = r"(?m)^([ \t]*)%time(?:it)? "
_OTHER_MAGIC = r"(?m)^([ \t]*)%.*"


def cells_of(file: SkillFile, skill: Skill) -> Iterator[SkillFile]:
    """All cells of one language make one text, since they share their variables."""
    notebook = parse(file.text, "json")
    if notebook.problem:
        skill.skip(file.path, Why.UNREADABLE, f"its cells cannot be told apart, since {notebook.problem}")
    metadata = mapping(mapping(notebook.value).get("metadata"))
    kernel = language_named(str(mapping(metadata.get("kernelspec")).get("language"))) or Language.PYTHON
    texts: dict[Language, list[str]] = {}
    for _, cell in walk(notebook.value):
        if isinstance(cell, dict) and "cell_type" in cell:
            source = "".join(strings(cell.get("source") or cell.get("input")))
            parts = _split(source, kernel) if cell["cell_type"] == "code" else [(Language.MARKDOWN, source)]
            for language, text in parts:
                texts.setdefault(language, []).append(text)
    origin = Origin(file, max(0, file.text.find('"source"')), "in the cells of this notebook")
    for language, cells in texts.items():
        yield SkillFile(file.path, "\n\n".join(cells), language, origin)


def _split(source: str, kernel: Language) -> list[tuple[Language, str]]:
    magic = re.match(r"\s*%%(?:script +)?(\w+).*\n", source)
    if magic and (language := language_named(magic[1].rstrip("0123456789"))):
        return [(language, source[magic.end() :])]
    if kernel is not Language.PYTHON:
        return [(kernel, source)]
    commands = [(Language.SHELL, command) for _, command in re.findall(_SHELL_LINE, source)]
    code = re.sub(_OTHER_MAGIC, r"\1pass", re.sub(_TIMED, r"\1", re.sub(_SHELL_LINE, r"\1pass", source)))
    return [(kernel, code), *commands]
