"""Putting a new description or body into SKILL.md, and leaving the rest as it was saved."""

from __future__ import annotations

import codecs
import json
import re
from pathlib import Path
from typing import Literal

from skill_eval.errors import SkillEvalError
from skill_eval.skill.manifest import Manifest, decode, encoding_of

Part = Literal["description", "body"]
_PLAIN = re.compile(r"[A-Za-z][\w,.;()/'\"-]*(?: [\w,.;()/'\"-]+)+")  # YAML reads this as itself


class Original:
    def __init__(self, path: Path, part: Part) -> None:
        self.part = part
        self.data = path.read_bytes()
        self.text = decode(self.data)
        self.manifest = Manifest(self.text, path.parent.name)
        if self.manifest.errors or not self.manifest.description:
            raise SkillEvalError(
                f"{path} has no valid frontmatter with a description.",
                "`skill-eval audit` says what to mend.",
            )
        if "\ufffd" in self.text and "\ufffd" not in self.data.decode(encoding_of(self.data), "ignore"):
            raise SkillEvalError(
                f"{path} is not valid UTF-8, so a rewrite would damage it.", "Save it as UTF-8."
            )

    @property
    def current(self) -> str:
        return self.manifest.description if self.part == "description" else self.manifest.body.strip()

    def text_with(self, new: str) -> str:
        if new == self.current:
            return self.text
        if self.part == "body":
            header, body = self.text[: self.manifest.body_offset].removesuffix("\n"), self.manifest.body
            gap = "\n" if body.startswith("\n") else ""
            return f"{header}\n{gap}{decode(new.encode(errors='replace'))}\n"
        line = " ".join(new.split())
        start = self.manifest.offsets["description"]
        field = re.compile(r".*(?:\n+[ \t]+.*)*").match(self.text, start)
        assert field
        value = line if _PLAIN.fullmatch(line) else json.dumps(line, ensure_ascii=False)
        return f"{self.text[:start]}description: {value}{self.text[field.end() :]}"

    def bytes_with(self, new: str) -> bytes:
        """With the line ends and the encoding of the original."""
        if new == self.current:
            return self.data
        encoding, text = encoding_of(self.data), self.text_with(new)
        if "\r\n" in self.data.decode(encoding):
            text = text.replace("\n", "\r\n")
        has_no_mark = encoding == "utf-8-sig" and not self.data.startswith(codecs.BOM_UTF8)
        return text.encode("utf-8" if has_no_mark else encoding, "replace")
