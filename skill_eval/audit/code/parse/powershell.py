"""PowerShell, by tokens: commands as in a shell, expressions as in JavaScript, names in lower case."""

from __future__ import annotations

import re

from skill_eval.audit.code.parse import tree
from skill_eval.audit.code.parse.loose import Reader
from skill_eval.audit.code.parse.tree import UNKNOWN, Assign, Group, Name, Node, Text, group

_VARIABLE = r"\$(?:\{[^}\n]{1,99}\}|(?:\w{1,9}:(?!:))?\w+)"
_TOKEN = (
    r"(?:[ \t\r]+|`\n|<#[\s\S]*?(?:#>|\Z)|#.*)*(?:(?P<line>\n\s*)|(?P<quote>@?[\"'])"
    rf"|(?P<variable>{_VARIABLE})|(?P<type>\[[A-Za-z][\w.]{{1,99}}(?:\[\])?\])|(?P<name>\w+)"
    r"|(?P<sign>::|\+=|&&|\|\||>>|[$@]\(|@\{|-[A-Za-z]{1,20}|[\s\S])|\Z)"
)
_BARE = r"(?:[^\s|;(){},'\"`>]|`(?!\n))+"
_KEYWORDS = {
    "if",
    "elseif",
    "else",
    "while",
    "do",
    "for",
    "try",
    "catch",
    "finally",
    "switch",
    "process",
    "begin",
}
_ENDS = {"", ";", ")", "}", "]", "|", "&&", "||", ">", ">>"}
_OPENERS = ("(", "{", "$(", "@(", "@{")


def parse(code: str) -> Node:
    return _Reader(code, _TOKEN).group("", maybe=False)


class _Reader(Reader):
    def expression(self) -> Node:
        self.descend()
        at, stages = self.at, [self.stage()]
        if self.token in ("=", "+="):
            adds, value = self.advance() == "+=", self.expression()
            stages = [Assign(stages[0], tree.Join([stages[0], value]) if adds else value, at, local=False)]
        while self.skip("|"):
            stages.append(self.stage())
        node = tree.Pipeline(stages) if len(stages) > 1 else stages[0]
        if self.skip(">") or self.skip(">>"):
            node = tree.Redirect(node, [(">", self.word())], at)
        self.depth -= 1
        return node

    def at_end(self) -> bool:
        return self.token in _ENDS or self.on_new_line

    def stage(self) -> Node:
        at, word = self.at, self.token.lower()
        if re.compile(r"[\w-]{1,99} *=").match(self.code, at):  # a key of a hash table
            return Text(self.bare())
        if word == "function" and self.advance():
            return self.function()
        if word == "return" and self.advance():
            return tree.Return(self.expression())
        if word == "foreach" and (loop := re.compile(rf"\w+ ?\( ?({_VARIABLE}) in ").match(self.code, at)):
            self.seek(loop.end())
            each = Assign(_variable(loop[1], at), tree.Each(self.expression()), at, local=False)
            self.skip(")")
            return group([each, tree.Loop(self.bracketed())]) if self.token == "{" else each
        if word in ("while", "for") and self.advance() and self.token == "(":
            head = tree.Compare([self.bracketed()])
            return tree.Loop(group([head, self.bracketed()])) if self.token == "{" else head
        if word in _KEYWORDS and self.advance():
            return tree.Compare([self.bracketed()] if self.token == "(" else [])
        if word == "&" or self.code.startswith(". ", at):
            self.advance()
        elif not ((self.kind == "name" and not word.isdigit()) or word in (".", "%", "?", "/")):
            return self.operation()
        words = [self.word()]
        while not self.at_end():
            if not self.skip(","):
                words.append(self.word())
        return tree.Command(words, at)

    def function(self) -> Node:
        name = self.bare().lower()
        listed = self.bracketed().items if self.token == "(" else []
        body = self.bracketed() if self.token == "{" else group([])
        for item in body.items[:3]:
            if isinstance(item, tree.Command) and tree.is_text(item.words[0], "param"):
                listed = [
                    name
                    for word in item.words[1:]
                    for name in (word.items if isinstance(word, Group) else [word])
                ]
        return tree.Function(name, listed, tree.Return(body))

    def operation(self) -> Node:
        at, operands, signs = self.at, [self.operand()], set()
        while not self.at_end() and self.token not in ("=", "+=", "{", ","):
            signs.add(self.advance().lower())
            operands.append(self.operand())
        if signs == {"-f"}:
            return tree.method_call(operands[0], "format", operands[1:], at)
        if signs & {"-eq", "-ne", "-ieq", "-ine", "-ceq", "-cne"}:
            return tree.Compare(operands)
        return operands[0] if not signs else tree.Join(operands) if signs == {"+"} else tree.Either(operands)

    def bare(self) -> str:
        found = re.compile(_BARE).match(self.code, self.at)
        self.seek(found.end() if found else self.end)
        return found[0].replace("`", "") if found else ""

    def word(self) -> Node:
        is_path = self.kind == "variable" and self.code.startswith(("\\", "/"), self.end)
        if not is_path and (self.kind in ("quote", "variable") or self.token in _OPENERS):
            return self.operand()
        at, written = self.at, self.bare()
        pieces = re.split(f"({_VARIABLE})", "param" if written.lower() == "param" else written)
        parts = [_variable(piece, at) if index % 2 else Text(piece) for index, piece in enumerate(pieces)]
        return tree.Join(parts) if len(parts) > 1 else parts[0]

    def operand(self) -> Node:
        at, node = self.at, self.primary()
        for _ in range(tree.MOST_NESTED):
            if self.token not in (".", "::", "(", "[") or self.code[self.at - 1].isspace():
                return node
            if self.token == "(":
                node = tree.Call(node, self.bracketed(), at)
            elif self.token == "[":
                node = tree.Member(node, tree.Each(self.bracketed()), at)
            elif self.advance():
                node = tree.Member(
                    node, Text(self.advance().lower()) if self.kind == "name" else self.primary(), at
                )
        raise tree.PastLimit(f"it chains more than {tree.MOST_NESTED} calls")

    def primary(self) -> Node:
        while self.kind == "type":
            name = self.advance().strip("[]").lower().removeprefix("system.")
            if self.token == "::":
                return tree.Import(name, self.at)
        if self.kind == "quote":
            return self.string()
        if self.kind == "variable":
            at = self.at
            return _variable(self.advance(), at)
        if self.token not in _OPENERS:
            return Text(self.advance()) if self.kind == "name" else UNKNOWN
        opener, inner = self.token, self.bracketed()
        if opener == "@{":
            pairs = [item for item in inner.items if isinstance(item, Assign)]
            keys = [pair.target.value if isinstance(pair.target, Text) else "" for pair in pairs]
            return Group([pair.value for pair in pairs], keys)
        return inner.items[0] if opener in ("(", "$(") and len(inner.items) == 1 else inner

    def string(self) -> Node:
        closer = "\n" + self.token[::-1] if len(self.token) > 1 else self.token
        expands = rf"|`[\s\S]|\$\(|{_VARIABLE}" if '"' in closer else ""
        stops = re.compile(rf"{closer}{closer}|{closer}{expands}|\Z")
        parts: list[Node] = []
        position = self.end
        while found := stops.search(self.code, position):
            parts.append(Text(self.code[position : found.start()], position, found.start()))
            position = found.end()
            if found[0] in (closer, ""):
                break
            if found[0] == "$(":
                self.seek(position)
                parts.append(tree.Each(self.group(")")))
                position = self.end
            else:
                parts.append(_variable(found[0], found.start()) if found[0][0] == "$" else Text(found[0][-1]))
        self.seek(position)
        return parts[0] if len(parts) == 1 else tree.Join(parts)


def _variable(written: str, at: int) -> Node:
    scope, _, name = written.strip("${}").rpartition(":")
    if scope.lower() == "env" or name.lower() == "home":
        return tree.Member(tree.Import("os.environ", at), Text(name.upper()), at)
    return Name("$" + name.lower(), at)
