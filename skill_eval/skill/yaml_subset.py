"""The YAML that frontmatter and config files use, read without a dependency.

Scalars stay strings (null aside), since loaders disagree on `no` and `1.10`. Anchors, aliases, tags, complex
keys and repeated keys are refused by line.
"""

from __future__ import annotations

import re
from typing import Any

from skill_eval.skill import limits
from skill_eval.skill import yaml_scalars as scalars
from skill_eval.skill.yaml_scalars import YamlError, end_of

UNQUOTED_COLON = 'an unquoted value holds ": "'
_FEATURES = {"&": "anchors", "*": "aliases", "!": "tags", "?": "complex keys", "%": "directives"}

KeyPath = tuple[str | int, ...]


def without_opening_marker(text: str) -> str:
    """A YAML file may begin with `---`. Its line is kept, so that the line numbers stay right."""
    return re.sub(r"\A((?:[ \t]*(?:#.*)?\n)*)---[ \t]*$", r"\1", text, flags=re.M)


class Document:
    """`value` is the parsed text, which must have LF line ends; `offsets` says where each key and item is."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.offsets: dict[KeyPath, int] = {}
        self._at = 0
        if len(text) > limits.YAML_CHARS:
            raise self._error(f"it is longer than {limits.YAML_CHARS:,} characters", "Shorten it.")
        if not text.replace("\n", "").isprintable():
            self._refuse_control_characters()
        if marker := re.search(r"\n(?:---|\.\.\.)(?![^ \t\n])", f"\n{text}"):
            raise YamlError("a second document is not supported", text, marker.start(), "Remove the marker.")
        self.value: Any = self._node(-1, (), after_key=False)
        if self._skip():
            raise self._error(
                "this line does not fit the indentation above it", "Line it up with its siblings."
            )

    def line_of(self, *path: str | int) -> int:
        return self.text.count("\n", 0, self.offsets.get(path, 0)) + 1

    def _refuse_control_characters(self) -> None:
        if found := re.search("[\0-\x08\x0b-\x1f\x7f-\x9f\u2028\u2029\ufffe\uffff]", self.text):
            self._at = found.start()
            raise self._error(f"it holds the control character U+{ord(found[0]):04X}", "Remove it.")

    def _error(self, problem: str, fix: str = "Quote the value.") -> YamlError:
        return YamlError(problem, self.text, self._at, fix)

    def _skip(self) -> str:
        """Move to the next token and return its first character, or nothing at the end."""
        self._at = end_of(r"(?:[ \t\n]+|#.*)*", self.text, self._at)
        return self.text[self._at : self._at + 1]

    def _margin(self) -> str:
        return self.text[self.text.rfind("\n", 0, self._at) + 1 : self._at]

    def _column(self) -> int:
        margin = self._margin()
        if "\t" in margin and not margin.strip(" \t-"):
            raise self._error("a tab is used for indentation", "Indent with spaces.")
        return len(margin)

    def _sees(self, indicator: str) -> bool:
        return self.text[self._at : self._at + 2].rstrip(" \t\n") == indicator

    def _enter(self, path: KeyPath) -> None:
        if len(path) > limits.YAML_DEPTH:
            raise self._error(f"it nests deeper than {limits.YAML_DEPTH} levels", "Flatten it.")
        if path in self.offsets:
            raise self._error(f'the key "{path[-1]}" is given twice', "Keep one of them.")
        self.offsets[path] = self._at

    def _node(self, parent: int, path: KeyPath, after_key: bool) -> Any:
        if not (first := self._skip()):
            return None
        column, own_line = self._column(), not self._margin().strip()
        if own_line and column <= parent and not (column == parent and after_key and self._sees("-")):
            return None
        if first in "|>":
            literal, self._at = scalars.block(self.text, self._at, parent)
            return literal
        if own_line or not after_key:
            if self._sees("-"):
                return self._sequence(column, path)
            if self._key() is not None:
                return self._mapping(column, path)
        value = self._inline(parent, path, in_flow=False)
        self._at = end_of(r"[ \t]*(?:#.*)?", self.text, self._at)
        if self._at < len(self.text) and self.text[self._at] != "\n":
            is_colon = self._sees(":") and first not in "\"'[{"
            raise self._error(UNQUOTED_COLON if is_colon else "text follows a closing quote or bracket")
        return value

    def _key(self) -> tuple[str, int] | None:
        """The key that starts here and the offset after its colon, if there is one."""
        if self.text[self._at] in "\"'":
            key, end = scalars.quoted(self.text, self._at)
        elif self.text[self._at] in "[{":
            return None
        else:
            self._check_plain_start(in_flow=False)
            end = scalars.plain_line(self.text, self._at, in_flow=False)
            key = self.text[self._at : end]
        after = end_of(r"[ \t]*:(?![^ \t\n])", self.text, end)
        return (key, after) if after > end and "\n" not in self.text[self._at : end] else None

    def _mapping(self, column: int, path: KeyPath) -> dict[str, Any]:
        mapping = {}
        while self._skip() and self._column() == column:
            found = None if self._sees("-") else self._key()
            if found is None:
                raise self._error('"key: value" was expected', "Indent a continued value, or add the colon.")
            key, after = found
            self._enter((*path, key))
            self._at = after
            mapping[key] = self._node(column, (*path, key), after_key=True)
        return mapping

    def _sequence(self, column: int, path: KeyPath) -> list[Any]:
        items: list[Any] = []
        while self._skip() and self._column() == column and self._sees("-"):
            self._enter((*path, len(items)))
            self._at += 1
            items.append(self._node(column, (*path, len(items)), after_key=False))
        return items

    def _check_plain_start(self, in_flow: bool) -> None:
        first = self.text[self._at]
        if first in "&*!%" or (first == "?" and (in_flow or self._sees("?"))):
            raise self._error(
                f"{_FEATURES[first]} ({first}) are not supported", "Write the value out, in quotes."
            )
        if first in ",]}|>@`" or self._sees("-") or self._sees(":") or (in_flow and first == ":"):
            raise self._error(f"an unquoted value starts with {first}")

    def _inline(self, parent: int, path: KeyPath, in_flow: bool) -> Any:
        first = self.text[self._at]
        if first in "[{":
            return self._flow(path)
        value: str | None
        if first in "\"'":
            value, self._at = scalars.quoted(self.text, self._at)
        else:
            self._check_plain_start(in_flow)
            value, self._at = scalars.plain(self.text, self._at, parent, in_flow)
        return value

    def _flow(self, path: KeyPath) -> Any:
        opened, closer = self._at, "]" if self.text[self._at] == "[" else "}"
        entries: dict[str | int, Any] = {}

        def peek() -> str:
            if first := self._skip():
                return first
            raise YamlError("a bracket is never closed", self.text, opened, f"Add the closing {closer}.")

        self._at += 1
        while peek() != closer:
            start = self._at
            key = len(entries) if closer == "]" else self._flow_key()
            self._enter((*path, key))
            has_value = closer == "]"
            if not has_value and peek() == ":" and "\n" not in self.text[start : self._at]:
                self._at += 1
                has_value = peek() not in ",}"
            entries[key] = self._inline(-1, (*path, key), in_flow=True) if has_value else None
            if peek() == ",":
                self._at += 1
            elif peek() != closer:
                raise self._error(f'"," or "{closer}" was expected')
        self._at += 1
        return list(entries.values()) if closer == "]" else entries

    def _flow_key(self) -> str:
        start = self._at
        if self.text[start] in "[{":
            raise self._error("a bracketed key is not supported")
        key: str | None = self._inline(-1, (), in_flow=True)
        return self.text[start : self._at] if key is None else key
