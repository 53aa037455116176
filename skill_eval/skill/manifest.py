"""A skill's SKILL.md: its frontmatter and its body."""

from __future__ import annotations

import codecs
import re
from pathlib import Path
from typing import Any

from skill_eval.errors import SkillEvalError
from skill_eval.skill import limits
from skill_eval.skill.yaml_scalars import YamlError
from skill_eval.skill.yaml_subset import UNQUOTED_COLON, Document

MANIFEST = "SKILL.md"


def encoding_of(data: bytes) -> str:
    """What the byte-order mark says, else UTF-8. Nothing is guessed."""
    if data.startswith((codecs.BOM_UTF32_LE, codecs.BOM_UTF32_BE)):
        return "utf-32"
    return "utf-16" if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) else "utf-8-sig"


def decode(data: bytes) -> str:
    """NULs are dropped, as a shell drops them."""
    text = data.decode(encoding_of(data), "replace").replace("\0", "")
    return text.replace("\r\n", "\n").replace("\r", "\n")


class Manifest:
    """Never fails: what is wrong with the frontmatter is in `has_frontmatter` and `errors`."""

    def __init__(self, text: str, folder_name: str) -> None:
        self.folder_name = folder_name
        self.fields: dict[str, Any] = {}
        self.offsets: dict[str, int] = {}  # of each field in the text
        self.errors: list[YamlError] = []
        self.unread: set[str] = set()  # fields whose value could not be told
        opening = re.match(r"---[ \t]*(?=\n)", text)
        closing = re.compile(r"\n---[ \t]*(?:\n|\Z)").search(text) if opening else None
        self.has_frontmatter = closing is not None
        self.body_offset = closing.end() if closing else 0
        self.body = text[self.body_offset :]
        if opening and closing:
            # Blanking the opening line keeps offsets and line numbers those of the file.
            self._parse(" " * opening.end() + text[opening.end() : closing.start() + 1])

    def _parse(self, header: str) -> None:
        try:
            document = Document(header)
            if not isinstance(document.value, dict | None):
                raise YamlError(
                    "it is not a mapping", header, header.index("\n") + 1, 'Write "key: value" lines.'
                )
        except YamlError as error:
            self.errors.append(error)
            self._salvage(header[: limits.YAML_CHARS])
        else:
            self.fields = document.value or {}
            self.offsets = {key: document.offsets[key,] for key in self.fields}

    def _salvage(self, header: str) -> None:
        """Read each field alone, as lenient agents do, so that one slip hides nothing else."""
        for entry in re.finditer(r"^([\w-]+)[ \t]*:(.*\n?(?:(?![\w-]+[ \t]*:).*\n)*)", header, re.MULTILINE):
            key = entry[1]
            self.offsets[key] = entry.start()
            try:
                value = Document(entry[0]).value
                self.fields[key] = value[key] if isinstance(value, dict) else entry[2].strip()
            except YamlError as error:
                if str(error) == UNQUOTED_COLON:
                    self.fields[key] = " ".join(entry[2].split())
                else:
                    self.unread.add(key)

    def text_of(self, key: str) -> str:
        value = self.fields.get(key)
        return value.strip() if isinstance(value, str) else ""

    @property
    def name(self) -> str:
        return self.text_of("name") or self.folder_name

    @property
    def description(self) -> str:
        return self.text_of("description")

    @property
    def allowed_tools(self) -> list[str]:
        return split_tools(self.fields.get("allowed-tools"))


def split_tools(value: object) -> list[str]:
    """Tools separated by spaces, commas or list items. Brackets keep their contents together."""
    if isinstance(value, dict):
        return split_tools([f"{key}: {item}" if item else key for key, item in value.items()])
    if isinstance(value, list):
        return [tool for item in value for tool in _split_item(item)]
    tools, current, depth = [], "", 0
    for piece in re.split(r"([(),]|\s+)", value if isinstance(value, str) else ""):
        depth = max(0, depth + (piece == "(") - (piece == ")"))
        if depth == 0 and (piece == "," or piece.isspace()):
            tools.append(current)
            current = ""
        else:
            current += piece
    return [stripped for tool in [*tools, current] if (stripped := tool.strip("[]\"'"))]


def _split_item(item: object) -> list[str]:
    # A list item such as "Azure MCP/documentation" is one server's tool, space and all.
    if isinstance(item, str) and re.fullmatch(r"(?!Bash )\w+(?: \w+){1,4}/[\w*.-]+", item):
        return [item]
    return split_tools(item)


def read_manifest(skill_dir: Path) -> Manifest:
    path = skill_dir / MANIFEST
    if not path.is_file():
        raise SkillEvalError(
            f"{skill_dir} has no {MANIFEST}.", f"Give the folder that holds the skill's {MANIFEST}."
        )
    if not path.resolve().is_relative_to(skill_dir.resolve()):
        raise SkillEvalError(f"{path} is a link that leaves the skill.", "Replace the link with the file.")
    if path.stat().st_size > limits.FILE_BYTES:
        raise SkillEvalError(f"{path} is larger than {limits.FILE_BYTES // limits.MIB} MiB.", "Shorten it.")
    return Manifest(decode(path.read_bytes()), skill_dir.resolve().name)
