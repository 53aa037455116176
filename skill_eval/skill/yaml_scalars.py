"""YAML's scalar styles. Each reader starts at an offset, and returns the value and the next offset."""

from __future__ import annotations

import re

_PLAIN_RUN = r"(?:[^\s:{0}]|[^\S \t\n]|:(?![ \t\n{0}]|\Z)|[ \t]+(?![ \t\n#{0}]|:[ \t\n{0}]|:?\Z))*"
_PLAIN = {False: _PLAIN_RUN.format(""), True: _PLAIN_RUN.format(r",?\[\]{}")}
_ESCAPES = dict(zip('0abt\tnvfre "/\\N_LP', '\0\a\b\t\t\n\v\f\r\x1b "/\\\x85\xa0\u2028\u2029', strict=True))
_HEX_DIGITS = {"x": 2, "u": 4, "U": 8}


class YamlError(ValueError):
    def __init__(self, problem: str, text: str, offset: int, fix: str = "Quote the value.") -> None:
        super().__init__(problem)
        self.line = text.count("\n", 0, offset) + 1
        self.fix = fix


def end_of(pattern: str, text: str, offset: int) -> int:
    match = re.compile(pattern).match(text, offset)
    return match.end() if match else offset


def _fold(gap: str) -> str:
    breaks = gap.count("\n")
    return gap if not breaks else "\n" * (breaks - 1) or " "


def plain_line(text: str, offset: int, in_flow: bool) -> int:
    return end_of(_PLAIN[in_flow], text, offset)


def plain(text: str, offset: int, parent_indent: int, in_flow: bool) -> tuple[str | None, int]:
    end = plain_line(text, offset, in_flow)
    pieces = [text[offset:end]]
    while True:
        start = end_of(r"[ \t\n]*", text, end)
        gap = text[end:start]
        if "\n" not in gap or text.startswith("#", start):
            break
        margin = gap.rpartition("\n")[2]
        indent = len(margin) - len(margin.lstrip(" "))
        stop = plain_line(text, start, in_flow)
        if stop == start or (not in_flow and indent <= parent_indent):
            break
        pieces += [_fold(gap), text[start:stop]]
        end = stop
    value = "".join(pieces)
    return None if value in ("~", "null", "Null", "NULL") else value, end


def quoted(text: str, offset: int) -> tuple[str, int]:
    quote = text[offset]
    pieces: list[str] = []
    token = r"''|'|[ \t\n]+|[^' \t\n]+" if quote == "'" else r'\\[\s\S]|"|[ \t\n]+|[^"\\ \t\n]+'
    position = offset + 1
    while (end := end_of(token, text, position)) > position:
        piece = text[position:end]
        if piece == quote:
            return "".join(pieces), end
        if piece[0] in " \t\n":
            piece = _fold(piece)
        elif quote == "'":
            piece = piece.replace("''", "'")
        elif piece[0] == "\\":
            piece, end = _escape(text, position)
        pieces.append(piece)
        position = end
    raise YamlError("a quote is never closed", text, offset, f"Add the closing {quote}.")


def _escape(text: str, offset: int) -> tuple[str, int]:
    letter, end = text[offset + 1], offset + 2
    if letter == "\n":
        after = end_of(r"[ \t\n]*", text, end)
        return "\n" * text.count("\n", end, after), after
    if letter in _ESCAPES:
        return _ESCAPES[letter], end
    if letter in _HEX_DIGITS:
        after = end_of(f"[0-9A-Fa-f]{{{_HEX_DIGITS[letter]}}}", text, end)
        if after > end and int(text[end:after], 16) <= 0x10FFFF:
            return chr(int(text[end:after], 16)), after
    raise YamlError(
        f"\\{letter} is not an escape", text, offset, "Use single quotes, or double the backslash."
    )


def block(text: str, offset: int, parent_indent: int) -> tuple[str, int]:
    header = re.compile(r"([|>])([+-][1-9]?|[1-9][+-]?|)(?: +#.*| *)(?:\n|\Z)").match(text, offset)
    if not header:
        raise YamlError(f"text follows {text[offset]} on its line", text, offset)
    position, least = header.end(), max(parent_indent + 1, 1)
    if digit := header[2].strip("+-"):
        indent = least + int(digit) - 1
    else:
        margins = text[position : end_of(r"[ \n]*", text, position)].split("\n")
        indent = max(least, *map(len, margins))
    pieces: list[str] = []
    breaks, previous = 0, ""
    while position < len(text):
        end = end_of(r".*", text, position)
        if text[position : min(end, position + indent)].strip(" "):
            break
        if line := text[position + indent : end]:
            folds = header[1] == ">" and previous and previous[0] not in " \t" and line[0] not in " \t"
            pieces += [_fold("\n" * breaks) if folds else "\n" * breaks, line]
            breaks, previous = 0, line
        breaks += end < len(text)
        position = min(end + 1, len(text))
    kept = breaks if "+" in header[2] else 0 if "-" in header[2] or not pieces else min(breaks, 1)
    return "".join(pieces) + "\n" * kept, position
