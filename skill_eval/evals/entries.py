"""One object of an eval file: its values with their types checked, and the keys that nobody asked for."""

from __future__ import annotations

from collections import ChainMap, Counter
from collections.abc import Mapping
from typing import Any

from skill_eval.core.safe_text import shorten
from skill_eval.errors import SkillEvalError
from skill_eval.grading.replies import as_boolean

_KINDS = {dict: "an object", list: "a list", str: "a string", bool: "true or false", type(None): "nothing"}


class Entry:
    def __init__(
        self, fields: Mapping[str, Any], where: str, defaults: Mapping[str, Any] | None = None
    ) -> None:
        """`where` begins each error. `defaults` stand in for the keys that `fields` lacks."""
        self.where = where
        self.asked: set[str] = set()
        self.skipped = False  # it is reported as a whole, so its keys need no warning
        self._own = {str(key).strip().lower(): value for key, value in fields.items()}
        if len(self._own) < len(fields):
            twice, _ = Counter(str(key).strip().lower() for key in fields).most_common(1)[0]
            raise SkillEvalError(
                f'{where}: it has the key "{shorten(twice, 60)}" in two spellings.', "Keep one."
            )
        self._fields = ChainMap(self._own, dict(defaults or {}))
        self._parts: list[tuple[str, Entry]] = []

    def key(self, *names: str) -> str:
        """Which of several names for one thing this entry uses."""
        self.asked.update(names)
        used = [name for name in names if name in self._own]
        if len(used) > 1:
            raise SkillEvalError(f'{self.where}: "{used[0]}" and "{used[1]}" mean the same.', "Keep one.")
        return next((name for name in (*used, *names) if name in self._fields), names[0])

    def as_dict(self) -> dict[str, Any]:
        return dict(self._own)

    def has(self, key: str) -> bool:
        return key in self._fields

    def get(self, key: str) -> Any:
        self.asked.add(key)
        return self._fields.get(key)

    def text(self, key: str, example: str = '"Count the words in notes.txt"') -> str:
        value = self.get(key)
        if not isinstance(value, str) or not value.strip() or "\0" in value:
            raise self.wrong(key, "a text", value, example)
        return value

    def texts(self, key: str, example: str, one_will_do: bool = False) -> list[str]:
        values = [] if self.get(key) is None else self.get(key)
        if one_will_do and isinstance(values, str):
            values = [values]
        if not isinstance(values, list):
            raise self.wrong(key, "a list of strings", values, example)
        for value in values:
            if not isinstance(value, str) or "\0" in value:
                raise self.wrong(key, "a list of strings", value, example, suffix=" in it")
        return [value.strip() for value in values if value.strip()]

    def flag(self, key: str, default: bool | None = None) -> bool:
        value = default if self.get(key) is None else as_boolean(self.get(key))
        if value is None:
            raise self.wrong(key, "true or false", self.get(key), "false")
        return value

    def table(self, key: str, example: str) -> dict[str, Any]:
        value = {} if self.get(key) is None else self.get(key)
        if not isinstance(value, dict):
            raise self.wrong(key, "an object", value, example)
        return value

    def items(self, key: str, example: str) -> list[Any]:
        value = [] if self.get(key) is None else self.get(key)
        if not isinstance(value, list):
            raise self.wrong(key, "a list", value, example)
        return value

    def part(self, key: str, value: object, example: str) -> Entry:
        """`value` is an object that was found under `key`. Its unknown keys count as this entry's."""
        if not isinstance(value, dict):
            raise self.wrong(key, "made of objects", value, example, suffix=" in it")
        self._parts.append((key, Entry(value, f'{self.where}, in "{key}"')))
        return self._parts[-1][1]

    def unknown_keys(self) -> list[str]:
        """A key that begins with `_` or `$` is a comment."""
        own = [key for key in self._own if key not in self.asked and not key.startswith(("_", "$"))]
        return own + [f"{key}.{inner}" for key, part in self._parts for inner in part.unknown_keys()]

    def wrong(self, key: str, expected: str, got: object, example: str, suffix: str = "") -> SkillEvalError:
        message = f'{self.where}: "{key}" must be {expected}, got {kind_of(got)}{suffix}.'
        return SkillEvalError(message, f'Example: "{key}": {example}')


def kind_of(value: object) -> str:
    if isinstance(value, str):
        return f'"{shorten(value, 40)}"'
    return _KINDS.get(type(value), "a number")
