"""A formula that is filled down or across. Excel stores it once, in its first cell."""

from __future__ import annotations

import re

_CELLS = r"\$?[A-Z]{1,3}\$?\d{1,7}|\$?[A-Z]{1,3}:\$?[A-Z]{1,3}|\$?\d{1,7}:\$?\d{1,7}"
# Strings and the names of sheets and tables are matched only to be passed over.
_TOKEN = re.compile(rf"""'[^']*'|"[^"]*"|\[[^\[\]]*\]|(?<![\w.$])({_CELLS})(?![\w.(!\[])""")
_AXIS = re.compile(r"\$?(?:[A-Z]+|\d+)")


def moved(formula: str, rows: int, columns: int) -> str:
    def shifted(axis: re.Match[str]) -> str:
        if axis[0].startswith("$"):
            return axis[0]
        return str(int(axis[0]) + rows) if axis[0].isdigit() else _letters(column_of(axis[0]) + columns)

    return _TOKEN.sub(lambda token: _AXIS.sub(shifted, token[0]) if token[1] else token[0], formula)


def column_of(reference: str) -> int:
    number = 0
    for letter in reference.rstrip("0123456789")[:3]:
        number = number * 26 + ord(letter) - ord("A") + 1
    return number


def _letters(column: int) -> str:
    letters = ""
    while column > 0:
        column, last = divmod(column - 1, 26)
        letters = chr(ord("A") + last) + letters
    return letters
