"""POSIX shell, by tokens. It never fails on bad syntax: what it cannot place, it steps over."""

from __future__ import annotations

import re

from skill_eval.audit.code.parse import tree
from skill_eval.audit.code.parse.tree import UNKNOWN, Assign, Name, Node, Text, block

_GAP = re.compile(r"(?:[ \t\r]+|\\\n)*(?:#.*)?")
_PLAIN = re.compile(r"[^\s|&;()<>'\"`$\\]+")
_QUOTED = re.compile(r"[^\"`$\\]+")
_KEYWORD = re.compile(r"(?:if|then|elif|else|fi|case|esac|while|until|for|do|done|[{}!$])(?![^\s;|&<>)])")
_FUNCTION = re.compile(
    r"(?:function[ \t]+([\w:.-]{1,99})(?:[ \t]*\(\))?|([\w:.-]{1,99}) ?\(\))\s{0,99}(?=[{(])"
)
_ASSIGNMENT = re.compile(r"([A-Za-z_]\w{0,99})(?:\[[^\]\n]{0,99}\])?(\+?)=")
_REDIRECT = re.compile(r"(\d?|&)(<<<|<<-?|<>|>>|>\||[<>]&?)(?!\()[ \t]*")
_VARIABLE = re.compile(
    r"\$(?:([A-Za-z_]\w*|[\d@*])|\{[!#]?(\w+|[@*])(?:\[[^\]\n]{0,99}\])?(:?[-=?+]|[#%/^,:]*))"
)
_ANSI = re.compile(r"\$'((?:[^'\\]+|\\[\s\S]?)*)'?")
_LOOP = re.compile(r"[ \t]+(\w+)[ \t]+in\b")
_DECLARERS = {Text(word) for word in ("export", "local", "declare", "readonly", "typeset")}


def parse(code: str) -> Node:
    return _Reader(code).statements("")


class _Reader:
    def __init__(self, code: str, depth: int = 0, base: int = 0) -> None:
        self.code = code
        self.position = 0
        self.depth = depth
        self.base = base  # of a heredoc's body in the code around it
        self.branches = 0
        self.in_backticks = False
        self.heredocs: list[tuple[str, bool, list[Node]]] = []
        self.last = {closer: code.rfind(closer) for closer in ("done", "'", '"', ")", "}")}

    def take(self, pattern: re.Pattern[str]) -> re.Match[str] | None:
        if found := pattern.match(self.code, self.position):
            self.position = found.end()
        return found

    def peek(self, length: int = 1) -> str:
        return self.code[self.position : self.position + length]

    def descend(self) -> None:
        self.depth += 1
        if self.depth > tree.MOST_NESTED:
            raise tree.PastLimit(f"it nests deeper than {tree.MOST_NESTED} levels")

    def statements(self, closer: str) -> tree.Group:
        items: list[Node] = []
        if self.last.get(closer, self.position) < self.position:
            return block(items)
        self.descend()
        while self.take(_GAP) and (letter := self.peek()):
            if closer and self.code.startswith(closer, self.position):
                self.position += len(closer)
                break
            start, maybe = (
                self.position,
                self.branches or self.code.endswith(("&& ", "|| "), 0, self.position),
            )
            if letter == "\n":
                self.newline()
            elif letter not in ";&|)":
                statement = self.pipeline()
                items.append(block([statement], maybe=True) if maybe else statement)
            self.position += self.position == start
        self.depth -= 1
        return block(items)

    def newline(self) -> None:
        self.position += 1
        waiting, self.heredocs = self.heredocs, []
        for delimiter, is_literal, parts in waiting:
            start = end = self.position
            while self.position < len(self.code):
                end = self.position
                self.position = self.code.find("\n", end) + 1 or len(self.code)
                if self.code[end : self.position].strip() == delimiter:
                    break
                end = self.position
            body = self.code[start:end]
            inner = _Reader(body, self.depth + 1, self.base + start)
            parts.extend([Text(body)] if is_literal else inner.quoted(""))

    def pipeline(self) -> Node:
        stages = [self.stage()]
        while self.take(_GAP) and self.peek() == "|" and self.peek(2) != "||":
            self.position += 1 + (self.peek(2) == "|&")
            while self.take(_GAP) and self.peek() == "\n":
                self.newline()
            stages.append(self.stage())
        return tree.Pipeline(stages) if len(stages) > 1 else stages[0]

    def stage(self) -> Node:
        at = self.base + self.position
        compound = self.compound()
        words: list[Node] = []
        assignments: list[Node] = []
        streams: list[tuple[str, Node]] = []
        while self.take(_GAP) and (letter := self.peek()) and letter not in "\n;|)":
            start = self.position
            if letter in "<>&012" and (redirect := self.take(_REDIRECT)):
                streams += self.stream(redirect[1], redirect[2])
            elif compound or letter == "&" or (letter == "`" and self.in_backticks):
                break
            elif (not words or (isinstance(words[0], Text) and words[0] in _DECLARERS)) and (
                name := self.take(_ASSIGNMENT)
            ):
                value = tree.Join([Name(name[1]), self.word()]) if name[2] else self.word()
                is_local = words[:1] == [Text("local")]
                assignments.append(Assign(Name(name[1]), value, self.base + start, is_local))
            else:
                words.append(self.word())
                self.position += self.position == start
        body = compound or tree.Command(words, at)
        if assignments:
            body = block([tree.Compare(assignments), body])
        return tree.Redirect(body, streams, at) if streams else body

    def compound(self) -> Node | None:
        while keyword := self.take(_KEYWORD):
            word = keyword[0]
            if word == "{":
                return self.statements("}")
            if word in ("for", "while", "until"):
                head = [self.loop_variable(loop)] if (loop := self.take(_LOOP)) else []
                return block([*head, self.statements("done")], maybe=True)
            self.branches = max(0, self.branches + (word in ("if", "case")) - (word in ("fi", "esac")))
            if word == "case":
                self.words()
            if word in ("case", "done", "}"):
                return UNKNOWN
            self.take(_GAP)
        if self.peek() == "(":
            self.position += 1
            return self.statements(")")
        if function := self.take(_FUNCTION):
            self.position += 1
            body = self.statements("}" if self.code[self.position - 1] == "{" else ")")
            parameters: list[Node] = [*(Name(digit) for digit in "12345"), tree.Each(Name("@"))]
            return tree.Function(function[1] or function[2], parameters, tree.Return(body))
        return None

    def loop_variable(self, loop: re.Match[str]) -> Node:
        return Assign(Name(loop[1]), tree.Each(block(self.words())), self.base + loop.start(), local=False)

    def words(self) -> list[Node]:
        found: list[Node] = []
        while self.take(_GAP):
            start, word = self.position, self.word()
            if self.position == start:
                break
            found.append(word)
        return found

    def stream(self, descriptor: str, operator: str) -> list[tuple[str, Node]]:
        start, target = self.position, self.word()
        if operator in ("<<", "<<-"):
            written = self.code[start : self.position]
            delimiter, body = re.sub(r"[\"'\\]", "", written), tree.Join([])
            self.heredocs += [(delimiter, delimiter != written, body.parts)] * delimiter[:1].isidentifier()
            return [("<<", body)]
        if descriptor == "2" or (
            operator.endswith("&") and self.code[start : self.position] in ("1", "2", "0", "-")
        ):
            return [("", target)]
        return [("<<" if operator == "<<<" else operator[0], target)]

    def word(self) -> Node:
        parts: list[Node] = []
        while letter := self.peek():
            if plain := self.take(_PLAIN):
                parts.append(Text(plain[0]))
            elif letter in "'\"":
                self.position += 1
                if self.last[letter] < self.position:
                    continue
                if letter == '"':
                    parts += self.quoted('"') or [Text("")]
                else:
                    start, self.position = self.position, self.code.index("'", self.position) + 1
                    parts.append(Text(self.code[start : self.position - 1]))
            elif letter == "\\":
                parts.append(Text(self.peek(2)[1:].strip("\n")))
                self.position += 2
            elif letter == "$" and (ansi := self.take(_ANSI)):
                parts.append(Text(tree.unescape(ansi[1])))
            elif letter == "$" or (letter == "`" and not self.in_backticks) or self.peek(2) in ("<(", ">("):
                parts.append(self.expansion())
            elif letter == "(" and not parts:
                parts.append(self.array())
            else:
                break
        return parts[0] if len(parts) == 1 else tree.Join(parts)

    def array(self) -> Node:
        self.position += 1
        if self.last[")"] < self.position:
            return UNKNOWN
        self.descend()
        items = self.words()
        while self.peek() == "\n" and self.code[self.position - 1] != ")":
            self.newline()
            items += self.words()
        self.position += self.peek() == ")"
        self.depth -= 1
        return block(items)

    def quoted(self, closer: str) -> list[Node]:
        parts: list[Node] = []
        while letter := self.peek():
            if plain := self.take(_QUOTED):
                parts.append(Text(plain[0]))
            elif letter == "\\":
                pair = self.peek(2)
                parts.append(Text(pair[1:].strip("\n") if pair[1:] in '"`$\\\n' else pair))
                self.position += 2
            elif letter == "$" or (letter == "`" and not self.in_backticks):
                parts.append(self.expansion())
            else:
                self.position += 1
                if letter == closer:
                    break
                parts.append(Text(letter))
        return parts

    def expansion(self) -> Node:
        at = self.base + self.position
        if self.peek() == "`":
            self.position += 1
            self.in_backticks = True
            inner = self.statements("`")
            self.in_backticks = False
            return tree.Each(inner)
        if self.peek(2)[1:] == "(":
            is_file, self.position = self.peek() != "$", self.position + 2
            output = tree.Each(self.statements(")"))
            return tree.Call(tree.Import("<file>"), block([output]), at) if is_file else output
        variable = self.take(_VARIABLE)
        if not variable:
            self.position += 1
            return Text("$")
        name = Name((variable[1] or variable[2]).replace("*", "@"), at, or_environment=True)
        if variable[1]:
            return Text(" ") if name.id == "IFS" else name
        end = self.code.find("}", self.position, self.position + 300)
        start, self.position = self.position, max(self.position, end + 1)
        if variable[3].endswith(("-", "=")) and end > start:
            self.descend()
            default = _Reader(self.code[start:end], self.depth, self.base + start).quoted("")
            self.depth -= 1
            return tree.Either([name, tree.Join(default)])
        return Text(" ") if name.id == "IFS" else name
