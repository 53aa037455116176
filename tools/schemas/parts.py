"""Shorthand for JSON Schema."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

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
