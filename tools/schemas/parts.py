"""Shorthand for JSON Schema."""

from __future__ import annotations

from collections.abc import Iterable
from enum import Enum
from types import NoneType, UnionType
from typing import Any, Literal, Union, get_args, get_origin, get_type_hints

Schema = dict[str, Any]

TEXT: Schema = {"type": "string"}
FLAG: Schema = {"type": "boolean"}
NUMBER: Schema = {"type": "number"}
COUNT: Schema = {"type": "integer", "minimum": 0}
RATE: Schema = {"type": "number", "minimum": 0, "maximum": 1}
SCORE: Schema = {"type": "integer", "minimum": 0, "maximum": 100}
VERSION: Schema = {"const": 1}


def record(optional: Schema | None = None, /, **required: Schema) -> Schema:
    """Open to further keys, which a later release may add."""
    return {"type": "object", "required": list(required), "properties": required | (optional or {})}


def record_of(kind: type, /, without: Iterable[str] = (), **exact: Schema) -> Schema:
    """A key for each field of `kind`, so that a new field needs no line here. `exact` refines and adds."""
    hints = {name: hint for name, hint in get_type_hints(kind).items() if name not in without}
    return record(**{name: exact.get(name) or _of_type(hint) for name, hint in hints.items()} | exact)


def _of_type(hint: Any) -> Schema:
    origin, arguments = get_origin(hint), get_args(hint)
    if origin in (Union, UnionType):
        (kind,) = (each for each in arguments if each is not NoneType)
        return nullable(_of_type(kind))
    if origin is Literal:
        return choice(arguments)
    if origin in (list, tuple):
        return array(_of_type(arguments[0]))
    if origin is dict:
        return table(_of_type(arguments[1]))
    if issubclass(hint, Enum):
        return choice(member.value for member in hint)
    return {str: TEXT, bool: FLAG, int: COUNT, float: NUMBER}.get(hint) or record_of(hint)


def array(item: Schema) -> Schema:
    return {"type": "array", "items": item}


def table(value: Schema) -> Schema:
    return {"type": "object", "additionalProperties": value}


def choice(values: Iterable[str]) -> Schema:
    return {"enum": list(values)}


def either(*options: Schema) -> Schema:
    return {"anyOf": list(options)}


def nullable(schema: Schema) -> Schema:
    if isinstance(schema.get("type"), str):
        return schema | {"type": [schema["type"], "null"]}
    return either(schema, {"type": "null"})


def named(name: str, schema: Schema) -> Schema:
    return {"$named": name, "schema": schema}


def described(schema: Schema, description: str) -> Schema:
    return {"description": description, **schema}


TEXTS = array(TEXT)
GRADE = choice("ABCDF")
ESTIMATE = named(
    "estimate",
    described(
        nullable(record(value=NUMBER, low=NUMBER, high=NUMBER, cases=COUNT)),
        "A value with its 95% interval over cases; null if it was not measured.",
    ),
)
