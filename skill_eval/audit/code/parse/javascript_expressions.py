"""The expressions of JavaScript and TypeScript, with JSX. A pattern is read as an expression."""

from __future__ import annotations

import re

from skill_eval.audit.code.parse import tree
from skill_eval.audit.code.parse.javascript_tokens import NAME, NUMBER, SIGN, STRING, Tokens
from skill_eval.audit.code.parse.tree import UNKNOWN, Assign, Group, Member, Name, Node, Text, group
from skill_eval.audit.code.tables import names

_REGEX = re.compile(r"/(?:[^/\\\[\n]|\\.|\[(?:[^\]\\\n]|\\.)*\])+/\w*")
_TEMPLATE_TEXT = re.compile(r"(?:[^`\\$]+|\\[\s\S]|\$(?!\{))*")
_JSX_TEXT = re.compile(r"[^<{]*")
_JSX_TAG_TEXT = re.compile(r"""(?:[^<>{"'/]+|"[^"]*"|'[^']*'|//.*|/\*[\s\S]*?\*/|<[\w., \[\]]+>)*""")
_ENDS = names(", ; ) ] } :")
_PREFIXES = names("await typeof void delete ! - + ~ ++ -- new")
_POSTFIXES = names(". ?. ( [ ` ++ -- ! < =>")
_ALTERNATIVES = names("|| ?? &&")
_COMPARISONS = names("== === != !== < > <= in instanceof")
_OPERATORS = _ALTERNATIVES | _COMPARISONS | names("+ - * / % ** & | ^ << as satisfies")
_ASSIGNMENTS = names("= += -= *= /= %= **= &= |= ^= <<= ||= &&= ??=")
_SPECIAL_NAMES = names("function class async yield true false null undefined")
_MODIFIERS = names(
    "static async get set public private protected readonly override abstract declare accessor *"
)
_AFTER_A_KEY = names("( : , } = ; < ? !")
_MOST_CHAINED = 500


class Expressions(Tokens):
    def __init__(self, code: str) -> None:
        super().__init__(code)
        self.may_be_jsx = True

    def function_body(self) -> Node:
        raise NotImplementedError

    def class_definition(self) -> Node:
        raise NotImplementedError

    def descend(self) -> None:
        self.depth += 1
        if self.depth > 2 * tree.MOST_NESTED:
            raise tree.PastLimit(f"it nests deeper than {tree.MOST_NESTED} levels")

    def sequence(self) -> Node:
        node = self.expression()
        if self.token != ",":
            return node
        items = [node]
        while self.skip(","):
            items.append(self.expression())
        return _last_of(items)

    def expression(self) -> Node:
        self.descend()
        at = self.end - len(self.token)
        node = self.operand()
        if self.token not in _ENDS:
            if self.token in _OPERATORS:
                node = self.operation(node)
            if self.token == "?" and self.peek() not in (":", ",", ")", "="):
                node = self.conditional(node)
            elif self.token in _ASSIGNMENTS:
                sign, value = self.advance(), self.expression()
                if sign != "=":
                    value = tree.Join([node, value]) if sign == "+=" else tree.Either([node, value])
                node = Assign(node, value, at, False)
        self.depth -= 1
        return node

    def conditional(self, test: Node) -> Node:
        """A chain of them is one choice, however long it is."""
        options: list[Node] = []
        while True:
            self.advance()
            options += [tree.Compare([test]), self.expression()]
            self.expect(":")
            at, test = self.at, self.operand()
            if self.token in _OPERATORS:
                test = self.operation(test)
            if self.token in _ASSIGNMENTS:
                self.advance()
                test = Assign(test, self.expression(), at, False)
            if self.token != "?":
                return tree.Either([*options, test])

    def operation(self, first: Node) -> Node:
        """Of precedence, only this matters: a choice is made among comparisons, which compare sums."""
        options: list[Node] = []
        sides: list[Node] = []
        terms, is_sum = [first], True
        while self.token in _OPERATORS:
            sign = self.token
            if sign in ("as", "satisfies"):
                if self.on_new_line:
                    break
                self.advance()
                self.skip_type()
                continue
            self.advance()
            while sign == ">" and self.token in (">", "="):
                self.advance()
            if sign in _ALTERNATIVES or sign in _COMPARISONS:
                sides.append(_combined(terms, is_sum))
                terms, is_sum = [], True
                if sign in _ALTERNATIVES:
                    options.append(tree.Compare(sides) if sides[1:] or sign == "&&" else sides[0])
                    sides = []
            elif sign != "+":
                is_sum = False
            terms.append(self.operand())
            if self.token in _ASSIGNMENTS:
                break
        last = _combined(terms, is_sum)
        last = tree.Compare([*sides, last]) if sides else last
        return tree.Either([*options, last]) if options else last

    def operand(self) -> Node:
        if self.token in _PREFIXES:
            return self.prefixed()
        token = self.token
        at = self.end - len(token)
        if self.kind == NAME and token not in _SPECIAL_NAMES:
            node: Node = Name(token, at)
            self.advance()
        else:
            node = self.primary(at)
        return self.postfixed(node, at) if self.token in _POSTFIXES else node

    def prefixed(self) -> Node:
        keeps_value = True
        while self.token in _PREFIXES:
            prefix = self.advance()
            if prefix == "new" and self.token == ".":
                return self.postfixed(UNKNOWN, self.at)
            keeps_value = keeps_value and prefix in ("await", "new")
        node = self.operand()
        return node if keeps_value else tree.Compare([node])

    def postfixed(self, node: Node, at: int) -> Node:
        for _ in range(_MOST_CHAINED):
            token = self.token
            if token in (".", "?."):
                self.advance()
                if self.kind == NAME:
                    node = Member(node, Text(self.advance()), at)
                elif token == ".":
                    raise tree.NotParsed(self.at)
            elif token not in _POSTFIXES:
                return node
            elif token == "(":
                node = tree.Call(node, self.items(")"), at)
            elif token == "[":
                self.advance()
                node = Member(node, self.sequence(), at)
                self.expect("]")
            elif token == "=>":
                return self.arrow([node])
            elif token == "`":
                node = tree.Call(node, group([self.template()]), at)
            elif token == "<":
                if not self.skip_type_arguments():
                    return node
            elif self.on_new_line:
                return node
            else:
                self.advance()
        raise tree.PastLimit(f"it chains more than {_MOST_CHAINED} calls")

    def primary(self, at: int) -> Node:
        token, kind = self.token, self.kind
        if kind == STRING:
            self.advance()
            return Text(tree.unescape(token[1:-1]), at, at + len(token))
        if kind == NUMBER:
            return Text(self.advance())
        if token == "{":
            return self.mapping()
        if token == "(":
            return self.parenthesised()
        if token == "[":
            return self.items("]")
        if token == "`":
            return self.template()
        if kind == NAME:
            return self.special_name(at)
        if token in ("/", "/=") and (regex := _REGEX.match(self.code, at)):
            self.seek(regex.end())
            return Text(tree.HOLE, at, regex.end())
        if token == "<":
            return self.markup_or_types()
        if token == "@":
            self.advance()
            return _last_of([self.operand(), self.operand()])
        raise tree.NotParsed(at)

    def special_name(self, at: int) -> Node:
        if self.token == "class":
            return self.class_definition()
        word = self.advance()
        if word == "function":
            self.skip("*")
            return self.function(self.advance() if self.kind == NAME else "")
        if word == "yield":
            self.skip("*")
            return UNKNOWN if self.token in _ENDS or self.on_new_line else tree.Return(self.expression())
        if word == "async":
            return self.operand() if self.kind == NAME or self.token in ("(", "<") else Name(word, at)
        return Text(word) if word in ("true", "false") else UNKNOWN

    def function(self, name: str, is_method: bool = False) -> Node:
        if self.token == "<":
            self.skip_brackets()
        if self.token != "(":
            raise tree.NotParsed(self.at)
        parameters = _parameters(self.items(")", are_parameters=True))
        self.skip_annotation()
        if self.token != "{":  # only its type is declared
            return UNKNOWN
        return tree.Function(name, parameters, self.function_body(), is_method)

    def arrow(self, parameters: list[Node]) -> Node:
        self.advance()
        body = self.function_body() if self.token == "{" else tree.Return(self.expression())
        return tree.Function("", parameters, body)

    def parenthesised(self) -> Node:
        listed = self.items(")", are_parameters=True)
        if self.token == ":":  # a return type, or the rest of a conditional
            start = self.found.start()
            try:
                self.skip_annotation()
                is_arrow = self.token == "=>" and all(map(_is_pattern, listed.items))
            except tree.NotParsed:
                is_arrow = False
            if not is_arrow:
                self.back_to(start)
        if self.token == "=>":
            return self.arrow(_parameters(listed))
        if not listed.items:
            raise tree.NotParsed(self.at)
        return _last_of(listed.items)

    def items(self, closer: str, are_parameters: bool = False) -> Group:
        items: list[Node] = []
        keys = []
        self.advance()
        while self.token != closer:
            if self.token == ",":
                item: Node = UNKNOWN
                keys.append("")
            else:
                keys.append(tree.SPREAD if self.token == "..." and self.advance() else "")
                item = self.parameter() if are_parameters else self.expression()
            items.append(item)
            if self.token != ",":
                break
            self.advance()
        self.expect(closer)
        return Group(items, keys)

    def parameter(self) -> Node:
        while self.token == "@":
            self.advance()
            self.operand()
        while self.token in ("public", "private", "protected", "readonly") and self.peek().isidentifier():
            self.advance()
        item = self.expression()
        if self.token in ("?", ":"):
            self.skip_annotation()
            if self.skip("="):
                return Assign(item, self.expression(), self.at)
        return item

    def member_key(self) -> tuple[str, Node | None]:
        """The key of an object's or a class's member, and the expression that computes it if there is one."""
        while self.token in _MODIFIERS and self.peek() not in _AFTER_A_KEY:
            self.advance()
        if self.token == "[":
            self.advance()
            computed = self.parameter()
            self.expect("]")
            return (computed.value if isinstance(computed, Text) else tree.HOLE), computed
        if self.kind == SIGN:
            raise tree.NotParsed(self.at)
        return (self.advance()[1:-1] if self.kind == STRING else self.advance()), None

    def mapping(self) -> Node:
        items: list[Node] = []
        keys = []
        self.advance()
        while self.token != "}":
            if self.token == "...":
                self.advance()
                key, item = tree.SPREAD, self.expression()
            else:
                at = self.end - len(self.token)
                key, computed = self.member_key()
                if computed:
                    items.append(computed)
                    keys.append(tree.HOLE)
                if self.token == ":":
                    self.advance()
                    item = self.expression()
                elif self.token in ("(", "<"):
                    item = self.function(key, is_method=True)
                else:
                    item = Assign(Name(key, at), self.expression(), at) if self.skip("=") else Name(key, at)
            items.append(item)
            keys.append(key)
            if self.token != ",":
                break
            self.advance()
        self.expect("}")
        return Group(items, keys)

    def template(self) -> Node:
        parts: list[Node] = []
        position = self.end
        while text := _TEMPLATE_TEXT.match(self.code, position):
            parts.append(Text(tree.unescape(text[0]), position, text.end()))
            if not self.code.startswith("${", text.end()):
                if not self.code.startswith("`", text.end()):
                    raise tree.NotParsed(position)
                self.seek(text.end() + 1)
                break
            parts.append(self.braced(text.end() + 1))
            position = self.end
        return parts[0] if len(parts) == 1 else tree.Join(parts)

    def braced(self, opening: int) -> Node:
        """Code amid text. It stops on the closing brace, since what follows is no token."""
        self.seek(opening + 1)
        self.skip("...")
        inner = UNKNOWN if self.token == "}" else self.sequence()
        if self.token != "}":
            raise tree.NotParsed(self.at)
        return inner

    def markup_or_types(self) -> Node:
        start, depth = self.at, self.depth
        if self.may_be_jsx and not re.compile(r"<\s*\w+(?:,| extends )").match(self.code, start):
            try:
                return self.markup(start)
            except tree.NotParsed:
                self.may_be_jsx, self.depth = False, depth
                self.seek(start)
        self.skip_brackets()
        return self.operand()

    def markup(self, position: int) -> Node:
        """A JSX element, of which only the code in braces is kept."""
        code, open_tags = self.code, 0
        parts: list[Node] = []
        while code.startswith("<", position):
            is_closing = code.startswith("</", position)
            position += 2 if is_closing else 1
            position = self.markup_text(_JSX_TAG_TEXT, position, parts)
            if code.startswith("/>", position):
                position += 2
            elif code.startswith(">", position):
                position += 1
                open_tags += -1 if is_closing else 1
            else:
                break
            if open_tags <= 0:
                self.seek(position)
                return tree.Block(parts)
            position = self.markup_text(_JSX_TEXT, position, parts)
        raise tree.NotParsed(position)

    def markup_text(self, pattern: re.Pattern[str], position: int, parts: list[Node]) -> int:
        while (text := pattern.match(self.code, position)) and self.code.startswith("{", text.end()):
            parts.append(self.braced(text.end()))
            position = self.end
        return text.end() if text else position


def _last_of(items: list[Node]) -> Node:
    return tree.Either([tree.Block(items[:-1]), items[-1]]) if len(items) > 1 else items[0]


def _combined(terms: list[Node], is_sum: bool) -> Node:
    if len(terms) == 1:
        return terms[0]
    return tree.Join(terms) if is_sum else group(terms)


def _is_pattern(node: Node) -> bool:
    return isinstance(node, Name | Group | Assign)


def _parameters(listed: Group) -> list[Node]:
    return [
        tree.Each(item) if key else item
        for key, item in zip(listed.keys, listed.items, strict=True)
        if not (isinstance(item, Name) and item.id == "this")
    ]
