"""Checking a stored document before anything relies on it."""

from __future__ import annotations

from dataclasses import fields
from pathlib import Path
from types import UnionType
from typing import Any, TypeVar

from skill_eval.core.safe_text import shorten
from skill_eval.errors import SkillEvalError

_Record = TypeVar("_Record")

# A type or a union of types; a set of the allowed texts; [SHAPE] for a list; {str: SHAPE} for a table; or
# {"key": SHAPE} for a record, whose keys that end in "?" may be absent or null.
Shape = type | UnionType | frozenset[str] | list[Any] | dict[Any, Any]


def check(path: Path, document: object, shape: Shape) -> None:
    if problem := _mismatch(document, shape, ""):
        raise SkillEvalError(
            f"{path} is damaged: {problem}.",
            "Mend it, restore it from git or delete it; it was left as it is.",
        )


def from_known_keys(record: type[_Record], data: dict[str, Any]) -> _Record:
    names = {field.name for field in fields(record)}  # type: ignore[arg-type]
    return record(**{key: value for key, value in data.items() if key in names})


def _mismatch(value: Any, shape: Shape, where: str) -> str | None:
    parts: list[tuple[str, Any, Any]] = []
    if isinstance(shape, list):
        if not isinstance(value, list):
            return f"{where or 'the document'} is not a list"
        parts = [(f"{where}[{index}]", item, shape[0]) for index, item in enumerate(value)]
    elif isinstance(shape, dict):
        if not isinstance(value, dict):
            return f"{where or 'the document'} is not an object"
        keys = dict.fromkeys(value, shape[str]) if str in shape else shape
        for key, inner in keys.items():
            name = key if str in shape else key.removesuffix("?")
            if name == key or value.get(name) is not None:
                parts.append((f"{where}.{name}".removeprefix("."), value.get(name), inner))
    elif not (
        isinstance(value, str) and value in shape
        if isinstance(shape, frozenset)
        else isinstance(value, shape)
    ):
        return f"{where} is missing" if value is None else f"{where} cannot be {shorten(repr(value), 40)}"
    return next(filter(None, (_mismatch(item, inner, place) for place, item, inner in parts)), None)
