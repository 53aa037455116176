"""The tokens of JavaScript, and stepping over TypeScript's types."""

from __future__ import annotations

import re

from skill_eval.audit.code.parse import tree

NAME, NUMBER, STRING, SIGN = 2, 3, 4, 5  # the groups of a token
_TOKEN = re.compile(
    r"[ \t]*(\n\s*(?![\s/])|(?:\s|//.*|/\*[\s\S]*?(?:\*/|\Z)|\ufeff)*)(?:"
    r"((?:[^\W\d]|[$#])[\w$]*)"
    r"|(\.?\d[\w.]*(?:(?<=\d[eE])[+-]\d+)?)"
    r"""|("[^"\\\n]*(?:\\[\s\S][^"\\\n]*)*"|'[^'\\\n]*(?:\\[\s\S][^'\\\n]*)*')"""
    # A > stands alone, since it may close a list of types.
    r"|([(),;{}\[\]:>]|\.(?:\.\.)?|=>|[=!]=?=?|\?\.(?!\d)|\+\+|--|(?:\?\?|&&|\|\||\*\*|<<|[-+*/%&|^<])=?|[\s\S]|\Z))"
)
_CLOSERS = {"(": ")", "[": "]", "{": "}", "<": ">"}
_TYPE_PREFIXES = {
    "keyof",
    "typeof",
    "readonly",
    "infer",
    "unique",
    "asserts",
    "new",
    "abstract",
    "|",
    "&",
    "-",
}
_TYPE_JOINS = {"|", "&", "is"}
_NOT_IN_TYPE_ARGUMENTS = {
    ";",
    ")",
    "]",
    "}",
    "&&",
    "||",
    "==",
    "===",
    "!=",
    "!==",
    "+",
    "*",
    "/",
    "<=",
    "",
    "=",
}
_MOST_TYPE_ARGUMENTS = 60  # tokens outside brackets


class Tokens:
    def __init__(self, code: str) -> None:
        self.code = code
        self.depth = 0
        self.end = len(code.partition("\n")[0]) if code.startswith("#!") else 0
        self.token = ""
        self.guessed = 0  # characters that were read on a wrong guess, and so are read again
        self.advance()

    def advance(self) -> str:
        """Step to the next token, and give the one that was current."""
        passed = self.token
        self.found = found = _TOKEN.match(self.code, self.end)  # type: ignore[assignment]
        self.kind = kind = found.lastindex  # type: ignore[union-attr]
        self.token = found[kind]  # type: ignore[index]
        self.end = found.end()  # type: ignore[union-attr]
        return passed

    found: re.Match[str]

    @property
    def at(self) -> int:
        return self.end - len(self.token)

    @property
    def on_new_line(self) -> bool:
        return "\n" in self.found[1]

    def seek(self, position: int) -> None:
        self.end = position
        self.advance()

    def back_to(self, position: int) -> None:
        """Undo a wrong guess. Their sum is bounded, so that the time stays linear."""
        self.guessed += self.end - position
        if self.guessed > 4 * len(self.code) + 1000:
            raise tree.NotParsed(position)
        self.seek(position)

    def peek(self) -> str:
        found = _TOKEN.match(self.code, self.end)
        return found[found.lastindex or 0] if found else ""

    def skip(self, token: str) -> bool:
        if self.token != token:
            return False
        self.advance()
        return True

    def expect(self, token: str) -> None:
        if self.token != token:
            raise tree.NotParsed(self.at)
        self.advance()

    def skip_brackets(self) -> None:
        waiting = [_CLOSERS[self.advance()]]
        while waiting:
            token = self.token
            if token == "`":
                self.skip_template()
                continue
            if token in _CLOSERS:
                waiting.append(_CLOSERS[token])
            elif token == waiting[-1]:
                waiting.pop()
            elif token in (")", "]", "}", ""):
                raise tree.NotParsed(self.at)
            self.advance()

    def skip_template(self) -> None:
        self.seek(self.code.find("`", self.end) + 1 or len(self.code))

    def skip_type(self) -> None:
        while True:
            while self.token in _TYPE_PREFIXES and self.peek() not in (",", ")", ";", "="):
                self.advance()
            if self.token == "<":
                self.skip_brackets()
            if self.token in _CLOSERS:
                is_round = self.token == "("
                inner = self.peek()
                self.skip_brackets()
                if is_round and inner != "(" and self.skip("=>"):
                    continue
            elif self.token == "`":
                self.skip_template()
            elif self.kind == SIGN:
                raise tree.NotParsed(self.at)
            elif self.advance() == "import":
                self.skip_brackets()
            while self.token == "." or (self.token in ("[", "<") and not self.on_new_line):
                self.advance() if self.skip(".") else self.skip_brackets()
            if self.token == "extends" and not self.on_new_line:
                self.advance()
                self.skip_type()
                self.expect("?")
                self.skip_type()
                self.expect(":")
            elif self.token in _TYPE_JOINS:
                self.advance()
            else:
                return

    def skip_annotation(self) -> None:
        if self.token in ("?", "!"):
            self.advance()
        if self.token == ":":
            self.advance()
            self.skip_type()

    def skip_type_arguments(self) -> bool:
        """Whether the < here opens the types of a call, as in `load<User>(id)`, and is no comparison."""
        start, depth = self.found.start(), 0
        try:
            for _ in range(_MOST_TYPE_ARGUMENTS):
                if self.token in ("(", "[", "{"):
                    self.skip_brackets()
                    continue
                if self.token in _NOT_IN_TYPE_ARGUMENTS:
                    break
                depth += {"<": 1, ">": -1}.get(self.advance(), 0)
                if not depth:
                    if self.token in ("(", "`", ")", ";", ","):
                        return True
                    break
        except tree.NotParsed:
            pass
        self.back_to(start)
        return False
