"""Python, by its syntax tree."""

from __future__ import annotations

import ast
import re
import sys
from collections.abc import Callable, Iterable
from functools import lru_cache
from itertools import accumulate
from typing import Any

from skill_eval.audit.code.parse import tree
from skill_eval.audit.code.parse.tree import UNKNOWN, Assign, Block, Group, Name, Node, Text, group

_MOST_TOKENS = 30_000
_INDENTED = re.compile(r"(?:[ \t]*(?:#.*)?\n)*[ \t]+[^\s#]")
_key = lru_cache(maxsize=4096)(Text)
_TOOL_DECORATORS = ("tool", "prompt", "resource", "function_tool", "beta_tool")


def parse(code: str, place_texts: bool = False) -> Node:
    """Raises NotParsed where it is not Python 3 as this interpreter knows it."""
    # A line above an indented block makes it valid, and moves no column.
    header = "if 1:\n" if _INDENTED.match(code) else ""
    reader = _Reader(code, bool(header), place_texts)
    try:
        if sys.version_info < (3, 11) and _has_huge_statement(code):
            raise tree.NotParsed(0)
        module = ast.parse(header + code)
    except SyntaxError as error:
        raise tree.NotParsed(reader.starts[min(error.lineno or 1, len(reader.starts) - 2)]) from None
    except (ValueError, MemoryError, RecursionError):
        raise tree.NotParsed(0) from None
    return reader.block(module.body)


def _has_huge_statement(code: str) -> bool:
    """Python 3.10 overflows its own stack on a very long chain of operators."""
    if len(code) < _MOST_TOKENS:
        return False
    import io
    import tokenize

    count = 0
    try:
        for token in tokenize.generate_tokens(io.StringIO(code, newline=None).readline):
            holds_code = token.type == tokenize.STRING and "f" in token.string[:2].lower()
            count = 0 if token.type == tokenize.NEWLINE else count + (len(token.string) if holds_code else 1)
            if count > _MOST_TOKENS:
                return True
    except tokenize.TokenError:
        return True
    return False


class _Reader:
    def __init__(self, code: str, has_header: bool, place_texts: bool) -> None:
        self.lines = code.replace("\r", "\n").split("\n")
        self.first_line = 2 if has_header else 1
        self.starts = [0] * (self.first_line + 1)
        self.starts += accumulate([len(line) + 1 for line in self.lines])
        self.is_ascii = code.isascii()
        self.columns: dict[int, list[int]] = {}
        self.place_texts = place_texts
        self.shared: set[str] = set()  # names declared global or nonlocal
        self.in_class = False

    def at(self, node: ast.expr | ast.stmt) -> int:
        if self.is_ascii:
            return self.starts[node.lineno] + node.col_offset
        return self.offset(node.lineno, node.col_offset)

    def offset(self, number: int, column: int) -> int:
        """A column counts bytes."""
        line = self.lines[min(number - self.first_line, len(self.lines) - 1)]
        if not line.isascii():
            if number not in self.columns:
                encoded = line.encode(errors="replace")
                self.columns[number] = [0, *accumulate([byte & 0xC0 != 0x80 for byte in encoded])]
            column = self.columns[number][min(column, len(self.columns[number]) - 1)]
        return self.starts[number] + column

    def read(self, node: ast.AST | None) -> Node:
        return _VISITORS[type(node)](self, node)

    def each(self, nodes: Iterable[ast.AST | None]) -> list[Node]:
        return [_VISITORS[type(node)](self, node) for node in nodes]

    def block(self, nodes: Iterable[ast.AST], maybe: bool = False) -> Block:
        return Block([_VISITORS[type(node)](self, node) for node in nodes], maybe)

    def any_other(self, node: ast.AST) -> Node:
        return self.block(ast.iter_child_nodes(node), maybe=True)

    def nothing(self, node: ast.AST | None) -> Node:
        return UNKNOWN

    def constant(self, node: ast.Constant) -> Node:
        value = node.value
        if type(value) is bytes:
            value = value.decode("latin-1")
        if type(value) is not str:
            return Text(str(value)) if isinstance(value, int) and value < 1 << 32 else UNKNOWN
        return self.placed(value, node) if self.place_texts else Text(value)

    def placed(self, value: str, node: ast.expr) -> Text:
        return Text(value, self.at(node), self.offset(node.end_lineno or 1, node.end_col_offset or 0))

    def name(self, node: ast.Name) -> Node:
        return Name(node.id, self.starts[node.lineno])

    def attribute(self, node: ast.Attribute) -> Node:
        owner = node.value
        return tree.Member(_VISITORS[type(owner)](self, owner), _key(node.attr), self.at(node))

    def subscript(self, node: ast.Subscript) -> Node:
        owner, index = self.read(node.value), node.slice
        if isinstance(index, ast.Slice):
            sliced = tree.method_call(owner, "reverse" if index.step else "slice", [], self.at(node))
            return tree.Either([tree.Compare(self.each([index.lower, index.upper, index.step])), sliced])
        return tree.Member(owner, self.read(index), self.at(node))

    def call(self, node: ast.Call) -> Node:
        arguments = self.sequence(node.args)
        if node.keywords:
            arguments.items += self.each([named.value for named in node.keywords])
            arguments.keys = [*arguments.keys, *[named.arg or tree.SPREAD for named in node.keywords]]
        callee = node.func
        return tree.Call(_VISITORS[type(callee)](self, callee), arguments, self.at(node))

    def sequence(self, nodes: list[ast.expr]) -> Group:
        items, keys = [], []
        for node in nodes:
            kind = type(node)
            items.append(_VISITORS[kind](self, node))
            keys.append(tree.SPREAD if kind is ast.Starred else "")
        return Group(items, keys)

    def joined_string(self, node: ast.JoinedStr) -> Node:
        return tree.Join(self.each(node.values))

    def formatted_value(self, node: ast.FormattedValue) -> Node:
        value = self.read(node.value)
        tested = [self.read(node.format_spec)] if node.format_spec else []
        if self.place_texts and not isinstance(node.value, ast.Name):
            # Before Python 3.12 the parts around it claim the whole string, yet this piece is code.
            tested.append(tree.Call(tree.Import(tree.USED), group([self.placed("", node.value)]), 0))
        return tree.Either([tree.Compare(tested), value]) if tested else value

    def operation(self, node: ast.BinOp) -> Node:
        if isinstance(node.op, ast.Mod):
            return tree.method_call(self.read(node.left), "%", [self.read(node.right)], self.at(node))
        if isinstance(node.op, ast.Div):
            return tree.Join([self.read(node.left), Text("/"), self.read(node.right)])
        operands = [node.right]
        while isinstance(node.left, ast.BinOp) and type(node.left.op) is type(node.op):
            node = node.left
            operands.append(node.right)
        parts = self.each([node.left, *reversed(operands)])
        return tree.Join(parts) if isinstance(node.op, ast.Add) else group(parts)

    def unary(self, node: ast.UnaryOp) -> Node:
        return tree.Compare([self.read(node.operand)])

    def boolean(self, node: ast.BoolOp) -> Node:
        return tree.Either(self.each(node.values))

    def conditional(self, node: ast.IfExp) -> Node:
        return tree.Either([tree.Compare([self.read(node.test)]), *self.each([node.body, node.orelse])])

    def comparison(self, node: ast.Compare) -> Node:
        return tree.Compare(self.each([node.left, *node.comparators]))

    def mapping(self, node: ast.Dict) -> Node:
        items, keys = self.each(node.values), []
        computed = []
        for key in node.keys:
            if isinstance(key, ast.Constant):
                keys.append(str(key.value))
                if self.place_texts:
                    computed.append(key)
            else:
                keys.append(tree.HOLE if key else tree.SPREAD)
                if key:
                    computed.append(key)  # type: ignore[arg-type]
        return Group(items + self.each(computed), keys + [tree.HOLE] * len(computed))

    def listing(self, node: ast.List | ast.Tuple | ast.Set) -> Node:
        return self.sequence(node.elts)

    def comprehension(self, node: ast.ListComp | ast.SetComp | ast.GeneratorExp | ast.DictComp) -> Node:
        loops: list[Node] = []
        for loop in node.generators:
            loops += [self.loop_variable(loop.target, loop.iter), *self.each(loop.ifs)]
        made = [node.key, node.value] if isinstance(node, ast.DictComp) else [node.elt]
        return group([tree.Either([Block(loops), *self.each(made)])])

    def loop_variable(self, target: ast.expr, collection: ast.expr) -> Node:
        return Assign(self.read(target), tree.Each(self.read(collection)), self.at(target))

    def assign(self, target: ast.expr, value: Node) -> Node:
        local = not (self.shared and isinstance(target, ast.Name) and target.id in self.shared)
        return Assign(_VISITORS[type(target)](self, target), value, self.at(target), local)

    def assignment(self, node: ast.Assign) -> Node:
        value = _VISITORS[type(node.value)](self, node.value)
        for target in node.targets:
            value = self.assign(target, value)
        return value

    def single_assignment(self, node: ast.AnnAssign | ast.NamedExpr) -> Node:
        return self.assign(node.target, self.read(node.value)) if node.value else UNKNOWN

    def augmented_assignment(self, node: ast.AugAssign) -> Node:
        return self.assign(node.target, tree.Join(self.each([node.target, node.value])))

    def with_item(self, node: ast.withitem) -> Node:
        value = self.read(node.context_expr)
        return self.assign(node.optional_vars, value) if node.optional_vars else value

    def with_block(self, node: ast.With | ast.AsyncWith) -> Node:
        return self.block([*node.items, *node.body])

    def for_loop(self, node: ast.For | ast.AsyncFor) -> Node:
        body = tree.Loop(self.block([*node.body, *node.orelse], maybe=True))
        return Block([self.loop_variable(node.target, node.iter), body])

    def while_loop(self, node: ast.While) -> Node:
        return tree.Loop(self.block([node.test, *node.body, *node.orelse], maybe=True))

    def branches(self, node: ast.If) -> Node:
        parts: list[ast.AST] = [node.test, *node.body]
        while len(node.orelse) == 1 and isinstance(node.orelse[0], ast.If):
            node = node.orelse[0]
            parts += [node.test, *node.body]
        return self.block([*parts, *node.orelse], maybe=True)

    def assertion(self, node: ast.Assert) -> Node:
        return tree.Call(Name("assert"), group(self.each([node.test, node.msg])), self.at(node))

    def inner_value(self, node: ast.Expr | ast.Await | ast.Starred | ast.keyword) -> Node:
        return _VISITORS[type(node.value)](self, node.value)

    def returned(self, node: ast.Return | ast.Yield | ast.YieldFrom) -> Node:
        return tree.Return(self.read(node.value))

    def shared_names(self, node: ast.Global | ast.Nonlocal) -> Node:
        self.shared.update(node.names)
        return UNKNOWN

    def parameters(self, declared: ast.arguments) -> list[Node]:
        plain = [*declared.posonlyargs, *declared.args]
        without_default: list[ast.expr | None] = [None] * (len(plain) - len(declared.defaults))
        defaults = [*without_default, *declared.defaults, *declared.kw_defaults]
        named: list[Node] = [
            Assign(Name(name.arg), self.read(default), self.at(default)) if default else Name(name.arg)
            for name, default in zip([*plain, *declared.kwonlyargs], defaults, strict=True)
            if name.arg not in ("self", "cls")
        ]
        return named + [tree.Each(Name(rest.arg)) for rest in (declared.vararg, declared.kwarg) if rest]

    def function(self, node: ast.FunctionDef | ast.AsyncFunctionDef) -> Node:
        is_method, self.in_class = self.in_class, False
        body = self.block(node.body)
        self.in_class = is_method
        function = tree.Function(node.name, self.parameters(node.args), body, is_method)
        if not node.decorator_list:
            return function
        before = self.each(node.decorator_list)
        decorators = {_last_name(decorator) for decorator in node.decorator_list}
        if isinstance(body.items[0], Text) and not decorators.isdisjoint(_TOOL_DECORATORS):
            # The docstring of a tool is what a model is told about it.
            before.append(tree.Call(tree.Import(tree.USED), group(body.items[:1]), self.at(node)))
        if is_method and not decorators.isdisjoint(("property", "cached_property")):
            read = tree.Call(function, group([]), self.at(node))
            return Block([*before, Assign(Name(node.name), read, self.at(node))])
        return Block([*before, function])

    def anonymous_function(self, node: ast.Lambda) -> Node:
        return tree.Function("", self.parameters(node.args), tree.Return(self.read(node.body)))

    def class_definition(self, node: ast.ClassDef) -> Node:
        outer, self.in_class = self.in_class, True
        body = self.each([*node.decorator_list, *node.keywords, *node.body])
        self.in_class = outer
        return tree.Class(node.name, self.each(node.bases), body)

    def import_modules(self, node: ast.Import) -> Node:
        at = self.at(node)
        bindings: list[Node] = []
        for alias in node.names:
            module = alias.name if alias.asname else alias.name.partition(".")[0]
            bindings.append(Assign(Name(alias.asname or module), tree.Import(module, at), at))
        return Block(bindings)

    def import_names(self, node: ast.ImportFrom) -> Node:
        at = self.at(node)
        module = tree.Import(node.module or ".", at)
        bindings: list[Node] = []
        for alias in node.names:
            value = module if alias.name == "*" else tree.Member(module, Text(alias.name), at)
            bindings.append(Assign(Name(alias.asname or alias.name), value, at))
        return Block(bindings)


def _last_name(decorator: ast.expr) -> str:
    called = decorator.func if isinstance(decorator, ast.Call) else decorator
    return called.attr if isinstance(called, ast.Attribute) else getattr(called, "id", "")


_Visitor = Callable[[_Reader, Any], Node]


class _Visitors(dict[type, _Visitor]):
    def __missing__(self, kind: type) -> _Visitor:
        return self.setdefault(kind, _Reader.any_other)


_KINDS: dict[_Visitor, tuple[type, ...]] = {
    _Reader.nothing: (type(None), ast.Pass, ast.Continue, ast.Break),
    _Reader.constant: (ast.Constant,),
    _Reader.name: (ast.Name,),
    _Reader.attribute: (ast.Attribute,),
    _Reader.subscript: (ast.Subscript,),
    _Reader.call: (ast.Call,),
    _Reader.joined_string: (ast.JoinedStr,),
    _Reader.formatted_value: (ast.FormattedValue,),
    _Reader.operation: (ast.BinOp,),
    _Reader.unary: (ast.UnaryOp,),
    _Reader.boolean: (ast.BoolOp,),
    _Reader.conditional: (ast.IfExp,),
    _Reader.comparison: (ast.Compare,),
    _Reader.mapping: (ast.Dict,),
    _Reader.listing: (ast.List, ast.Tuple, ast.Set),
    _Reader.comprehension: (ast.ListComp, ast.SetComp, ast.GeneratorExp, ast.DictComp),
    _Reader.assignment: (ast.Assign,),
    _Reader.single_assignment: (ast.AnnAssign, ast.NamedExpr),
    _Reader.augmented_assignment: (ast.AugAssign,),
    _Reader.with_item: (ast.withitem,),
    _Reader.with_block: (ast.With, ast.AsyncWith),
    _Reader.for_loop: (ast.For, ast.AsyncFor),
    _Reader.while_loop: (ast.While,),
    _Reader.branches: (ast.If,),
    _Reader.assertion: (ast.Assert,),
    _Reader.inner_value: (ast.Expr, ast.Await, ast.Starred, ast.keyword),
    _Reader.returned: (ast.Return, ast.Yield, ast.YieldFrom),
    _Reader.shared_names: (ast.Global, ast.Nonlocal),
    _Reader.function: (ast.FunctionDef, ast.AsyncFunctionDef),
    _Reader.anonymous_function: (ast.Lambda,),
    _Reader.class_definition: (ast.ClassDef,),
    _Reader.import_modules: (ast.Import,),
    _Reader.import_names: (ast.ImportFrom,),
}
_VISITORS = _Visitors({kind: visitor for visitor, kinds in _KINDS.items() for kind in kinds})
