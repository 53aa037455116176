"""The values in a configuration file: JSON as agents accept it, TOML, YAML, or frontmatter."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from skill_eval.skill.yaml_scalars import YamlError
from skill_eval.skill.yaml_subset import Document

_STRING = r'"(?:[^"\\\n]+|\\.)*"?'
_COMMENT = r"//.*|/\*[\s\S]*?(?:\*/|\Z)"


class Parsed(NamedTuple):
    value: Any = None
    problem: str = ""  # why there is no value


class Member(NamedTuple):
    key: str  # empty in an array
    value: Any
    start: int  # of the value
    end: int


def parse(text: str, suffix: str) -> Parsed:
    """An agent reads a file that its manifest names as JSON, whatever the file is called."""
    kind = {"toml": "TOML", "yaml": "YAML", "yml": "YAML"}.get(suffix, "JSON")
    try:
        if not text.strip():
            return Parsed()
        if kind == "TOML":
            from skill_eval.skill.toml_subset import parse_toml

            return Parsed(parse_toml(text))
        if kind == "YAML" and not text.startswith("{"):
            return Parsed(Document(text.removeprefix("---")).value)
        return Parsed(json.loads(strict_json(text), strict=False))
    except YamlError as error:
        return Parsed(problem=f"its YAML cannot be read ({error} on line {error.line})")
    except ValueError as error:
        return Parsed(problem=f"it is not valid {kind} ({error})")
    except RecursionError:
        return Parsed(problem=f"its {kind} nests too deep")


def strict_json(text: str) -> str:
    """Comments and trailing commas, which editors and agents accept, are blanked. Offsets stay."""

    def blanked(found: re.Match[str]) -> str:
        return found[0] if found[0].startswith('"') else re.sub(r".", " ", found[0])

    if "/" in text:
        text = re.sub(f"{_STRING}|{_COMMENT}", blanked, text)
    return re.sub(rf"{_STRING}|,(?=\s*[\]}}])", blanked, text)


def members(text: str, start: int = 0) -> Iterator[Member]:
    """What the object or array at `start` holds, and where. The text must be valid JSON."""
    decoder, gap = json.JSONDecoder(strict=False), re.compile(r"[\s,:]*")

    def skip(offset: int) -> int:
        found = gap.match(text, offset)
        return found.end() if found else offset

    start = skip(start)
    if text[start : start + 1] not in ("{", "["):
        return
    at = skip(start + 1)
    while text[at] not in "]}":
        key = ""
        if text[start] == "{":
            key, at = decoder.raw_decode(text, at)
            at = skip(at)
        value, end = decoder.raw_decode(text, at)
        yield Member(key, value, at, end)
        at = skip(end)


def mapping(value: Any) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def strings(value: Any) -> list[str]:
    """A field that may be one text or a list of them."""
    return [item for item in (value if isinstance(value, list) else [value]) if isinstance(item, str)]


def walk(value: Any) -> Iterator[tuple[tuple[str, ...], Any]]:
    """Every value in the order of the file, with the keys above it. Lists add no key."""
    pending: list[tuple[tuple[str, ...], Any]] = [((), value)]
    while pending:
        keys, item = pending.pop()
        yield keys, item
        if isinstance(item, dict):
            # Only the outer keys and the last say what a value is, and keeping all would not be linear.
            pending += [((*keys[:9], key), inner) for key, inner in reversed(item.items())]
        elif isinstance(item, list):
            pending += [(keys, inner) for inner in reversed(item)]
