"""TOML, which Python 3.10 cannot read. Numbers, dates and booleans stay text, as in the YAML reader."""

from __future__ import annotations

import re
from typing import Any

from skill_eval.skill import limits

_BLANK = re.compile(r"(?:[ \t\n]+|#.*)*")
_SPACE = re.compile(r"[ \t]*")
_BARE_KEY = re.compile(r"[\w-]+")
_BARE_VALUE = re.compile(r"(?:true|false|[+-]?(?:inf|nan|\d[\w:.+-]*(?: \d\d:[\w:.+-]*)?))")
_STRING_PARTS = {
    '"""': re.compile(r'[^"\\]+|\\[\s\S]|"(?!""(?!"))'),
    "'''": re.compile(r"[^']+|'(?!''(?!'))"),
    '"': re.compile(r'[^"\\\n]+|\\.'),
    "'": re.compile(r"[^'\n]+"),
}
_ESCAPE = re.compile(r"\\(?:[ \t]*\n\s*|x(\w{2})|u(\w{4})|U(\w{8})|(.))")
_LETTERS = dict(zip('btnfre"\\', '\b\t\n\f\r\x1b"\\', strict=True))


def parse_toml(text: str) -> dict[str, Any]:
    """Raises ValueError, naming the line."""
    return _Parser(text).document()


class _Parser:
    def __init__(self, text: str) -> None:
        self.text = text
        self.at = 0

    def error(self, problem: str) -> ValueError:
        line = self.text.count("\n", 0, self.at) + 1
        return ValueError(f"{problem} on line {line}")

    def match(self, pattern: re.Pattern[str]) -> str:
        found = pattern.match(self.text, self.at)
        self.at = found.end() if found else self.at
        return found[0] if found else ""

    def take(self, mark: str, skipping: re.Pattern[str] = _SPACE) -> bool:
        self.match(skipping)
        is_there = self.text.startswith(mark, self.at)
        self.at += len(mark) if is_there else 0
        return is_there

    def expect(self, mark: str, skipping: re.Pattern[str] = _SPACE) -> None:
        if not self.take(mark, skipping):
            raise self.error(f'"{mark}" was expected')

    def document(self) -> dict[str, Any]:
        top: dict[str, Any] = {}
        table = top
        self.match(_BLANK)
        while self.at < len(self.text):
            if self.take("[["):
                *parents, name = self.key()
                self.expect("]]")
                rows = self.table(top, parents).setdefault(name, [])
                if not isinstance(rows, list):
                    raise self.error(f'"{name}" is given twice')
                table = {}
                rows.append(table)
            elif self.take("["):
                table = self.table(top, self.key())
                self.expect("]")
            else:
                self.pair(table, depth=0)
            self.match(_BLANK)
        return top

    def table(self, top: dict[str, Any], names: list[str]) -> dict[str, Any]:
        for name in names:
            inner = top.setdefault(name, {})
            inner = inner[-1] if isinstance(inner, list) and inner else inner
            if not isinstance(inner, dict):
                raise self.error(f'"{name}" is given twice')
            top = inner
        return top

    def key(self) -> list[str]:
        names: list[str] = []
        while not names or self.take("."):
            name = self.string()
            if name is None and not (name := self.match(_BARE_KEY)):
                raise self.error("a key was expected")
            names.append(name)
        return names

    def pair(self, table: dict[str, Any], depth: int) -> None:
        *parents, name = self.key()
        self.expect("=")
        table = self.table(table, parents)
        if name in table:
            raise self.error(f'"{name}" is given twice')
        table[name] = self.value(depth)

    def value(self, depth: int) -> Any:
        if depth > limits.YAML_DEPTH:
            raise self.error(f"it nests deeper than {limits.YAML_DEPTH} levels")
        if self.take("["):
            items = []
            while not self.take("]", _BLANK):
                items.append(self.value(depth + 1))
                if not self.take(",", _BLANK):
                    self.expect("]")
                    break
            return items
        if self.take("{"):
            table: dict[str, Any] = {}
            while not self.take("}", _BLANK):
                self.pair(table, depth + 1)
                if not self.take(",", _BLANK):
                    self.expect("}")
                    break
            return table
        text = self.string()
        if text is None and not (text := self.match(_BARE_VALUE)):
            raise self.error("a value was expected")
        return text

    def string(self) -> str | None:
        quote = next((quote for quote in _STRING_PARTS if self.take(quote)), None)
        if quote is None:
            return None
        start = self.at
        while self.match(_STRING_PARTS[quote]):
            pass
        body = self.text[start : self.at].removeprefix("\n")
        self.expect(quote)
        return _ESCAPE.sub(self.unescaped, body) if quote[0] == '"' else body

    def unescaped(self, escape: re.Match[str]) -> str:
        if digits := escape[1] or escape[2] or escape[3]:
            return chr(min(int(digits, 16), 0x110000))
        if escape[4] and escape[4] not in _LETTERS:
            raise self.error(f"\\{escape[4]} is not an escape")
        return _LETTERS.get(escape[4], "")
