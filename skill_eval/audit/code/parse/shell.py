"""POSIX shell and bash. It never fails on bad syntax: what it cannot place, it notes and steps over."""

from __future__ import annotations

import re

from skill_eval.audit.code.parse import tree
from skill_eval.audit.code.parse.tree import UNKNOWN, Assign, Name, Node, Text, group

_GAP = re.compile(r"(?:[ \t\r]+|\\\n)*(?:#.*)?")
_PLAIN = re.compile(r"[^\s|&;()<>'\"`$\\]+")
# A whole word with nothing to expand, and the space after it.
_SIMPLE_WORD = re.compile(r"([^\s|&;()<>'\"`$\\#][^\s|&;()<>'\"`$\\]*)(?:[ \t]+|(?=[\n;|)])|\Z)")
_ONE_PLAIN_COMMAND = re.compile(r"(?!export|local|declare|readonly|typeset)[\w./-]+ [^\n|&;()<>'\"`$\\#]*")
_QUOTED = re.compile(r"[^\"`$\\]+")
_IN_BRACES = re.compile(r"[^}\"'`$\\]+")
_WORD_END = r"(?![^\s;|&<>()`])"
_KEYWORD = re.compile(
    rf"(?:if|then|elif|else|fi|case|esac|while|until|for|select|do|done|\[\[|[{{}}!$]){_WORD_END}(?<!\$(?=\())"
)
_CLOSERS = {
    closer: re.compile(pattern)
    for closer, pattern in {
        ")": r"\)",
        "`": "`",
        "}": rf"\}}{_WORD_END}",
        "done": rf"done{_WORD_END}",
        "esac": rf";;&?|;&|(?=esac{_WORD_END})",
    }.items()
}
_FUNCTION = re.compile(
    r"(?:function[ \t]+([\w:.@+-]{1,99})(?:[ \t]*\( ?\))?|([\w:.@+-]{1,99})[ \t]*\( ?\))"
    r"(?:\s|#.*){0,99}(?=[{(])"
)
_ASSIGNMENT = re.compile(r"([A-Za-z_]\w{0,99})(\[[^\]\n]{0,99}\])?(\+?)=")
_REDIRECT = re.compile(r"(\d{0,3}|&)(<<<|<<-?|<>|>>|>\||[<>]&?)(?!\()[ \t]*")
_VARIABLE = re.compile(r"\$(?:([A-Za-z_]\w*|[\d@*#?$!])|\{[!#]?(\w+|[@*#?]|)(\[[@*\w]{0,99}\])?(:?[-=?+]|))")
_ANSI = re.compile(r"\$'((?:[^'\\]+|\\[\s\S]?)*)'?")
_LOOP = re.compile(r"[ \t]+(\w+)(?:[ \t]+in\b)?")
_ARITHMETIC = re.compile(r"\(\((?:[^()]|\((?:[^()]|\([^()]{0,200}\)){0,200}\)){0,400}\)\)")
_GLOB_GROUP = re.compile(r"(?<=[?*+@!])\([^()\s]{0,200}\)")
_DECLARERS = ("export", "local", "declare", "readonly", "typeset")


def parse(code: str) -> tuple[Node, int | None]:
    """The tree, and the first place where a quote or a bracket is left open."""
    if _ONE_PLAIN_COMMAND.fullmatch(code) and not _KEYWORD.match(code):
        words: list[Node] = [Text(word[0], *word.span()) for word in _PLAIN.finditer(code)]
        return group([tree.Command(words, 0)]), None
    reader = _Reader(code)
    return reader.statements(""), reader.fault_at


class _Reader:
    def __init__(self, code: str, depth: int = 0, base: int = 0) -> None:
        self.code = code
        self.position = 0
        self.depth = depth
        self.base = base  # of a heredoc's body in the code around it
        self.branches = 0
        self.in_backticks = False
        self.heredocs: list[tuple[str, bool, list[Node]]] = []
        self.fault_at: int | None = None
        self._last: dict[str, int] = {}

    def take(self, pattern: re.Pattern[str]) -> re.Match[str] | None:
        if found := pattern.match(self.code, self.position):
            self.position = found.end()
        return found

    def peek(self, length: int = 1) -> str:
        return self.code[self.position : self.position + length]

    def next_letter(self) -> str:
        """The first after any space or comment."""
        letter = self.code[self.position : self.position + 1]
        if letter and letter in " \t\r\\#":
            self.take(_GAP)
            return self.code[self.position : self.position + 1]
        return letter

    def comes_later(self, closer: str) -> bool:
        """An opener that nothing closes is stepped over, so that it cannot swallow the code after it."""
        if closer not in self._last:
            self._last[closer] = self.code.rfind(closer)
        if self._last[closer] >= self.position:
            return True
        self.note_fault(self.position)
        return False

    def note_fault(self, at: int) -> None:
        if self.fault_at is None:
            self.fault_at = at

    def descend(self) -> None:
        self.depth += 1
        if self.depth > tree.MOST_NESTED:
            raise tree.PastLimit(f"it nests deeper than {tree.MOST_NESTED} levels")

    def text(self, value: str, start: int) -> Text:
        return Text(value, self.base + start, self.base + self.position)

    def statements(self, closer: str) -> tree.Group:
        items: list[Node] = []
        if closer and not self.comes_later(closer):
            return group(items)
        self.descend()
        opened_at, is_conditional = self.position, False
        while letter := self.next_letter():
            start = self.position
            if closer and self.take(_CLOSERS[closer]):
                break
            if letter == "\n":
                self.newline()
            elif letter in ";&|)" and self.peek(2) != "&>":
                is_conditional = self.peek(2) in ("&&", "||")
                self.position += 2 if is_conditional else 1
            else:
                is_conditional = is_conditional or self.branches > 0
                statement = self.pipeline()
                items.append(group([statement], True) if is_conditional or self.branches else statement)
                is_conditional = False
                self.position = max(self.position, start + 1)
        else:
            if closer:
                self.note_fault(opened_at)
        self.depth -= 1
        return group(items)

    def newline(self) -> None:
        self.position += 1
        if not self.heredocs:
            return
        waiting, self.heredocs = self.heredocs, []
        for delimiter, is_literal, parts in waiting:
            start = end = self.position
            while self.position < len(self.code):
                end = self.position
                self.position = self.code.find("\n", end) + 1 or len(self.code)
                line = self.code[end : self.position].strip()
                if line == delimiter:
                    break
                if line.startswith(delimiter + ")"):
                    self.position = self.code.index(")", end)
                    break
                end = self.position
            else:
                self.note_fault(start)
                if self._last.setdefault("<<", start) == start:  # once, so that the time stays linear
                    self.position = end = start
            body = self.code[start:end]
            if is_literal:
                parts.append(Text(body, self.base + start, self.base + end))
            else:
                parts.extend(_Reader(body, self.depth + 1, self.base + start).quoted(""))

    def pipeline(self) -> Node:
        stages = [self.stage()]
        while self.next_letter() == "|" and self.peek(2) != "||":
            self.position += 2 if self.peek(2) == "|&" else 1
            while self.next_letter() == "\n":
                self.newline()
            stages.append(self.stage())
        return tree.Pipeline(stages) if len(stages) > 1 else stages[0]

    def stage(self) -> Node:
        compound = self.compound()
        at = self.base + self.position
        words: list[Node] = []
        assignments: list[Node] = []
        streams: list[tuple[str, Node]] = []
        takes_assignments = True
        while (letter := self.next_letter()) and letter not in "\n;|)":
            start = self.position
            if letter in "<>&0123456789" and (redirect := self.take(_REDIRECT)):
                streams += self.stream(redirect[1], redirect[2])
            elif compound or letter == "&" or (letter == "`" and self.in_backticks):
                break
            elif takes_assignments and (name := self.take(_ASSIGNMENT)):
                value = self.word()
                if name[2] or name[3]:
                    value = (
                        tree.Either([Name(name[1]), value]) if name[2] else tree.Join([Name(name[1]), value])
                    )
                is_local = bool(words) and tree.is_text(words[0], "local")
                assignments.append(Assign(Name(name[1]), value, self.base + start, is_local))
            else:
                if not words:
                    at = self.base + start
                if simple := _SIMPLE_WORD.match(self.code, start):
                    self.position = simple.end()
                    words.append(Text(simple[1], self.base + start, self.base + self.position))
                else:
                    words.append(self.word())
                    self.position = max(self.position, start + 1)
                if len(words) == 1:
                    takes_assignments = tree.is_text(words[0], *_DECLARERS)
        if assignments and words and (not takes_assignments or tree.is_text(words[0], "export")):
            exported = [assignment.target for assignment in assignments if isinstance(assignment, Assign)]
            assignments.append(tree.Call(tree.Import(tree.USED), group(exported), at))
        if assignments and len(words) == 1 and takes_assignments:
            words = []  # `export A=1` sets a variable, where `export` alone lists them all
        body = compound or tree.Command(words, at)
        if assignments:
            body = group([tree.Block(assignments), body])
        return tree.Redirect(body, streams, at) if streams else body

    def compound(self) -> Node | None:
        while keyword := self.take(_KEYWORD):
            word = keyword[0]
            if word == "{":
                return self.statements("}")
            if word == "[[":
                return self.test(keyword.start())
            if word == "case":
                return self.case()
            if word in ("for", "select", "while", "until"):
                return self.loop(has_variable=word in ("for", "select"))
            if word == "if":
                self.branches += 1
            elif word == "fi":
                self.branches = max(0, self.branches - 1)
            if word in ("fi", "esac", "done", "}"):
                return UNKNOWN
            self.next_letter()
        if self.peek() == "(":
            if arithmetic := self.arithmetic():
                return arithmetic
            self.position += 1
            return self.statements(")")
        if function := self.take(_FUNCTION):
            self.position += 1
            body = self.statements("}" if self.code[self.position - 1] == "{" else ")")
            parameters: list[Node] = [*(Name(digit) for digit in "123456789"), tree.Each(Name("@"))]
            return tree.Function(function[1] or function[2], parameters, tree.Return(body))
        return None

    def loop(self, has_variable: bool) -> Node:
        head: list[Node] = []
        if has_variable and (loop := self.take(_LOOP)):
            each = tree.Each(group(self.words()))
            head = [tree.Block([Assign(Name(loop[1]), each, self.base + loop.start(), local=False)])]
        return group([*head, tree.Loop(group([self.statements("done")], maybe=True))])

    def case(self) -> Node:
        start = self.position
        parts: list[Node] = []
        subject = self.words(until="in")
        if not (subject and tree.is_text(subject[-1], "in") and self.comes_later("esac")):
            self.position = start
            return UNKNOWN
        while letter := self.next_letter():
            if letter == "\n":
                self.newline()
            elif self.peek(4) == "esac" and self.take(_KEYWORD):
                break
            elif letter == ")":
                self.position += 1
                parts.append(self.statements("esac"))
            elif letter in "(|;&<>":
                self.position += 1
            else:
                start = self.position
                subject.append(self.word())
                self.position = max(self.position, start + 1)
        return group([tree.Compare(subject), *parts], maybe=True)

    def test(self, at: int) -> Node:
        """Within [[ ]], brackets and the signs of a pipeline are parts of the condition."""
        words: list[Node] = [Text("[[")]
        while self.comes_later("]]") and (letter := self.next_letter()) and self.peek(2) != "]]":
            start = self.position
            if letter not in "\n()<>|&;":
                words.append(self.word())
            self.position = max(self.position, start + 1)
        if self.peek(2) == "]]":
            self.position += 2
        return tree.Command(words, self.base + at)

    def arithmetic(self) -> Node | None:
        start = self.position + 2
        if not (found := self.take(_ARITHMETIC)):
            return None
        inner = _Reader(found[0][2:-2], self.depth + 1, self.base + start).quoted("")
        return tree.Block([part for part in inner if not isinstance(part, Text)])

    def words(self, until: str = "") -> list[Node]:
        found: list[Node] = []
        while self.next_letter():
            start, word = self.position, self.word()
            if self.position == start:
                break
            found.append(word)
            if until and tree.is_text(word, until):
                break
        return found

    def stream(self, descriptor: str, operator: str) -> list[tuple[str, Node]]:
        start, target = self.position, self.word()
        written = self.code[start : self.position]
        if operator in ("<<", "<<-"):
            delimiter, body = re.sub(r"[\"'\\]", "", written), tree.Join([])
            if delimiter and not delimiter.isdigit():
                self.heredocs.append((delimiter, delimiter != written, body.parts))
            return [("<<", body)]
        if descriptor == "2" or (operator.endswith("&") and written in ("0", "1", "2", "-")):
            return [("", target)]
        return [("<<" if operator == "<<<" else operator[0], target)]

    def word(self) -> Node:
        parts: list[Node] = []
        while letter := self.peek():
            start = self.position
            if plain := self.take(_PLAIN):
                parts.append(self.text(plain[0], start))
            elif letter in "'\"":
                parts += self.quotation(letter)
            elif letter == "\\":
                self.position += 2
                parts.append(self.text(self.code[start + 1 : start + 2].strip("\n"), start))
            elif letter == "$" and (ansi := self.take(_ANSI)):
                parts.append(self.text(tree.unescape(ansi[1]), start))
            elif letter == "$" or (letter == "`" and not self.in_backticks) or self.peek(2) in ("<(", ">("):
                parts.append(self.expansion())
            elif letter == "(" and not parts:
                parts.append(self.array())
            elif letter == "(" and (alternatives := self.take(_GLOB_GROUP)):
                parts.append(self.text(alternatives[0], start))
            else:
                break
        return parts[0] if len(parts) == 1 else tree.Join(parts)

    def quotation(self, quote: str) -> list[Node]:
        self.position += 1
        if not self.comes_later(quote):
            return []
        if quote == '"':
            return self.quoted('"') or [Text("")]
        start, self.position = self.position, self.code.index("'", self.position) + 1
        return [self.text(self.code[start : self.position - 1], start)]

    def array(self) -> Node:
        self.position += 1
        if not self.comes_later(")"):
            return UNKNOWN
        self.descend()
        items = self.words()
        while self.peek() == "\n":
            self.newline()
            items += self.words()
        if self.peek() == ")":
            self.position += 1
        self.depth -= 1
        return group(items)

    def quoted(self, closer: str) -> list[Node]:
        parts: list[Node] = []
        while letter := self.peek():
            start = self.position
            if plain := self.take(_QUOTED):
                parts.append(self.text(plain[0], start))
            elif letter == "\\":
                pair = self.peek(2)
                self.position += 2
                parts.append(
                    self.text(pair[1:].strip("\n") if pair[1:] in closer + "`$\\\n" else pair, start)
                )
            elif letter == "$" or (letter == "`" and not self.in_backticks):
                parts.append(self.expansion())
            else:
                self.position += 1
                if letter == closer:
                    break
                parts.append(self.text(letter, start))
        return parts

    def expansion(self) -> Node:
        at, opener = self.base + self.position, self.peek()
        if opener == "`":
            self.position += 1
            self.in_backticks = True
            inner = self.statements("`")
            self.in_backticks = False
            return tree.Each(inner)
        if self.peek(2)[1:] == "(":
            self.position += 1
            if opener == "$" and (arithmetic := self.arithmetic()):
                return arithmetic
            self.position += 1
            outer, self.in_backticks = self.in_backticks, False
            output = tree.Each(self.statements(")"))
            self.in_backticks = outer
            return output if opener == "$" else tree.Call(tree.Import("<file>"), group([output]), at)
        variable = self.take(_VARIABLE)
        if not variable:
            self.position += 1
            return self.text("$", self.position - 1)
        name = (variable[1] or variable[2]).replace("*", "@")
        value: Node = Text(" ") if name == "IFS" else Name(name, at, or_environment=True)
        if variable[1] or not (rest := self.in_braces()):
            return value
        if variable[4].endswith(("-", "=", "+")):
            return tree.Either([value, tree.Join(rest)])
        return tree.Either([tree.Block(rest), value])

    def in_braces(self) -> list[Node]:
        """The rest of a ${...}: a default, a pattern or an index."""
        parts: list[Node] = []
        if not self.comes_later("}"):
            return parts
        self.descend()
        while (letter := self.peek()) and letter != "}":
            start = self.position
            if plain := self.take(_IN_BRACES):
                parts.append(self.text(plain[0], start))
            elif letter == "$" or (letter == "`" and not self.in_backticks):
                parts.append(self.expansion())
            elif letter == '"' or (letter == "'" and re.match(r"'[^'\n]*'", self.peek(200))):
                parts += self.quotation(letter)
            else:
                self.position += 2 if letter == "\\" else 1
        self.position += 1
        self.depth -= 1
        return parts
