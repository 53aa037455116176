"""JavaScript and TypeScript, by their grammar: the statements."""

from __future__ import annotations

from collections.abc import Callable

from skill_eval.audit.code.parse import tree
from skill_eval.audit.code.parse.javascript_expressions import Expressions
from skill_eval.audit.code.parse.javascript_tokens import NAME, STRING
from skill_eval.audit.code.parse.tree import UNKNOWN, Assign, Block, Member, Name, Node, Text


def parse(code: str) -> Node:
    """Raises NotParsed where the grammar is broken."""
    reader = _Reader(code)
    program = reader.statements()
    reader.expect("")
    return Block(program)


def _is_name(token: str) -> bool:
    return token.replace("$", "_").isidentifier()


class _Reader(Expressions):
    declares = False  # whether the block being read has a `let` or a `const` of its own

    def statements(self) -> list[Node]:
        """Functions come first, since they can be called from above."""
        functions: list[Node] = []
        others: list[Node] = []
        while self.token != "}" and self.token:
            statement = self.statement()
            (functions if type(statement) is tree.Function else others).append(statement)
        return functions + others

    def function_body(self) -> Node:
        return Block(self.block().items)

    def block(self) -> Block:
        outer, self.declares = self.declares, False
        self.expect("{")
        block = Block(self.statements(), True, self.declares)
        self.expect("}")
        self.declares = outer
        return block

    def statement(self) -> Node:
        if read := _STATEMENTS.get(self.token):
            self.descend()
            node = read(self)
            self.depth -= 1
            if node:
                return node
        node = self.sequence()
        if self.token == ":" and type(node) is Name:  # a label
            self.advance()
            return UNKNOWN
        return self.ended(node)

    def ended(self, node: Node) -> Node:
        if self.token == ";":
            self.advance()
        elif self.token not in ("}", "") and not self.on_new_line:
            raise tree.NotParsed(self.at)
        return node

    def empty(self) -> Node:
        self.advance()
        return UNKNOWN

    def declaration(self) -> Node | None:
        following = self.peek()
        if following == "enum":
            return self.empty()
        if not (_is_name(following) or following in ("[", "{")):
            return None
        return self.ended(self.variables())

    def variables(self) -> Node:
        self.declares = self.advance() != "var" or self.declares
        bindings: list[Node] = []
        while True:
            at = self.at
            target = Name(self.advance(), at) if self.kind == NAME else self.primary(at)
            self.skip_annotation()
            if self.token in ("of", "in"):
                self.advance()
                value: Node = tree.Each(self.sequence())
            else:
                value = self.expression() if self.skip("=") else UNKNOWN
            bindings.append(Assign(target, value, at))
            if not self.skip(","):
                return bindings[0] if len(bindings) == 1 else Block(bindings)

    def condition(self) -> Node:
        self.expect("(")
        test = self.sequence()
        self.expect(")")
        return test

    def branches(self) -> Node:
        parts = []
        while self.skip("if"):
            parts += [self.condition(), self.statement()]
            if not self.skip("else"):
                break
            if self.token != "if":
                parts.append(self.statement())
                break
        return Block(parts, maybe=True)

    def for_loop(self) -> Node:
        self.advance()
        self.skip("await")
        self.expect("(")
        outer, self.declares = self.declares, False
        start: Node = UNKNOWN
        if self.token in ("const", "let", "var"):
            start = self.variables()
        elif self.token != ";":
            start = self.sequence()
            if self.skip("of"):
                start = Assign(start, tree.Each(self.expression()), self.at, False)
        turn = []
        while self.skip(";"):
            if self.token not in (";", ")"):
                turn.append(self.sequence())
        self.expect(")")
        has_own_names, self.declares = self.declares, outer
        return Block([start, tree.Loop(Block([*turn, self.statement()], maybe=True))], False, has_own_names)

    def while_loop(self) -> Node:
        self.advance()
        return tree.Loop(Block([self.condition(), self.statement()], maybe=True))

    def do_loop(self) -> Node:
        self.advance()
        body = self.statement()
        self.expect("while")
        test = self.condition()
        self.skip(";")
        return tree.Loop(Block([body, test], maybe=True))

    def switch(self) -> Node:
        self.advance()
        return Block([self.condition(), self.block()])

    def case(self) -> Node:
        self.advance()
        test = self.expression()
        self.expect(":")
        return test

    def attempt(self) -> Node:
        self.advance()
        parts: list[Node] = [self.block()]
        if self.skip("catch"):
            caught = self.items(")", are_parameters=True).items if self.token == "(" else []
            names: list[Node] = [Assign(name, UNKNOWN, self.at) for name in caught]
            parts.append(Block([*names, self.block()], False, bool(names)))
        if self.skip("finally"):
            parts.append(self.block())
        return Block(parts)

    def leave(self) -> Node:
        word = self.advance()
        value = UNKNOWN if self.token in (";", "}", "") or self.on_new_line else self.sequence()
        return self.ended(tree.Return(value) if word == "return" else value)

    def definition(self) -> Node | None:
        if self.token == "async":
            if self.peek() != "function":
                return None
            self.advance()
        return self.special_name(self.at)

    def decorator(self) -> Node:
        self.advance()
        return self.operand()

    def class_definition(self) -> Node:
        self.advance()
        name = self.advance() if self.kind == NAME and self.token not in ("extends", "implements") else ""
        if self.token == "<":
            self.skip_brackets()
        bases = [self.operand()] if self.skip("extends") else []
        while self.token not in ("{", ""):
            self.skip_brackets() if self.token == "<" else self.advance()
        self.expect("{")
        members = []
        while self.token != "}":
            members.append(self.class_member())
        self.advance()
        return tree.Class(name, bases, members)

    def class_member(self) -> Node:
        if self.token == ";":
            return self.empty()
        if self.token == "@":
            return self.decorator()
        if self.token == "static" and self.peek() == "{":
            self.advance()
            return self.block()
        at = self.at
        key, computed = self.member_key()
        if self.token in ("?", "!"):
            self.advance()
        if self.token in ("(", "<"):
            member = self.function(key, is_method=True)
        else:
            self.skip_annotation()
            member = Assign(Name(key, at), self.expression(), at) if self.skip("=") else UNKNOWN
        return Block([computed, member]) if computed else member

    def typescript(self) -> Node | None:
        """A declaration that only TypeScript has. Its keyword is an ordinary name anywhere else."""
        word, following = self.token, self.peek()
        if word == "declare" and following == "global":
            self.advance()
        elif not (_is_name(following) or following[:1] in "'\"") or following in (
            "in",
            "as",
            "instanceof",
            "",
        ):
            return None
        self.advance()
        if word in ("declare", "abstract") and self.token != "{":
            return UNKNOWN
        if word == "type":
            self.advance()
            if self.token == "<":
                self.skip_brackets()
            self.expect("=")
            self.skip_type()
            return UNKNOWN
        while self.token not in ("{", ";", ""):
            self.skip_brackets() if self.token == "<" else self.advance()
        if word == "enum":
            return self.mapping()
        if word == "interface" and self.token == "{":
            self.skip_brackets()
        return UNKNOWN

    def imported_names(self) -> list[tuple[str, str]]:
        """Each member and the name that it gets. The member is empty for the whole module."""
        pairs, in_braces = [], False
        while self.token and self.kind != STRING:
            if self.token == "from" and self.peek()[:1] in "'\"":
                break
            word = self.advance()
            if word == "}":
                break
            if word == "{":
                in_braces = True
            elif word != "," and (word != "type" or self.token in (",", "}", "as", "from")):
                pairs.append((word if in_braces else "", self.advance() if self.skip("as") else word))
                if self.token == "=":
                    break
        return pairs

    def source(self) -> Node:
        if self.kind != STRING:
            raise tree.NotParsed(self.at)
        at = self.at
        module = tree.Import(self.advance()[1:-1], at)
        if self.token in ("with", "assert") and self.peek() == "{":
            self.advance()
            self.skip_brackets()
        return module

    def imports(self) -> Node | None:
        if self.peek() in ("(", "."):
            return None
        at = self.at
        self.advance()
        pairs = self.imported_names()
        self.skip("from")
        module = self.expression() if self.skip("=") else self.source()
        bindings: list[Node] = [
            Assign(Name(name), Member(module, Text(member), at) if member else module, at)
            for member, name in pairs
        ]
        return self.ended(Block(bindings or [module]))

    def exports(self) -> Node:
        at = self.at
        self.advance()
        if self.token == "type" and self.peek() in ("{", "*"):
            self.advance()
        if self.token in ("default", "="):
            self.advance()
            value = self.ended(self.sequence()) if self.token == "{" else self.statement()
            return Assign(Member(Name("module"), Text("exports")), value, at)
        if self.token not in ("{", "*"):
            return self.statement()
        pairs = self.imported_names()
        module = self.source() if self.skip("from") else None
        bindings: list[Node] = []
        for member, name in pairs:
            value = (Member(module, Text(member), at) if member else module) if module else Name(member, at)
            bindings.append(Assign(Name(name), value, at))
        return self.ended(Block(bindings))


_STATEMENTS: dict[str, Callable[[_Reader], Node | None]] = {
    "{": _Reader.block,
    ";": _Reader.empty,
    "@": _Reader.decorator,
    "if": _Reader.branches,
    "for": _Reader.for_loop,
    "while": _Reader.while_loop,
    "with": _Reader.while_loop,
    "do": _Reader.do_loop,
    "switch": _Reader.switch,
    "case": _Reader.case,
    "try": _Reader.attempt,
    "import": _Reader.imports,
    "export": _Reader.exports,
    **dict.fromkeys(("const", "let", "var", "using"), _Reader.declaration),
    **dict.fromkeys(("return", "throw", "break", "continue"), _Reader.leave),
    **dict.fromkeys(("function", "async", "class"), _Reader.definition),
    **dict.fromkeys(
        ("type", "interface", "enum", "namespace", "module", "declare", "abstract"), _Reader.typescript
    ),
}
