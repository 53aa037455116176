"""Python, by its syntax tree."""

from __future__ import annotations

import ast
import re
import sys
import textwrap
import warnings
from collections.abc import Iterable
from itertools import accumulate

from skill_eval.audit.code.parse import tree
from skill_eval.audit.code.parse.tree import UNKNOWN, Assign, Group, Node, Text, block

_MOST_TOKENS = 30_000


def parse(code: str) -> Node | None:
    """None where it is not Python 3 as this interpreter knows it."""
    indented = code[:1] in " \t"
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            if sys.version_info < (3, 11) and _has_huge_statement(code):
                return None
            module = ast.parse(textwrap.dedent(code) if indented else code)
    except (SyntaxError, ValueError, MemoryError, RecursionError):
        return None
    return _Reader(code).block(module.body)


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
    def __init__(self, code: str) -> None:
        self.starts = [0, 0, *accumulate(len(line) + 1 for line in re.split(r"[\r\n]", code))]
        self.shared: set[str] = set()  # names declared global or nonlocal
        self.in_class = False

    def at(self, node: ast.expr | ast.stmt) -> int:
        # A column counts bytes, so it can lie past the end of its line.
        line = min(node.lineno, len(self.starts) - 2)
        return min(self.starts[line] + node.col_offset, self.starts[line + 1] - 1)

    def read(self, node: ast.AST | None) -> Node:
        result: Node = _VISITORS.get(type(node), _Reader.generic_visit)(self, node) if node else UNKNOWN
        return result

    def each(self, nodes: Iterable[ast.AST | None]) -> list[Node]:
        return [self.read(node) for node in nodes]

    def block(self, nodes: Iterable[ast.AST], maybe: bool = False) -> Group:
        return block(self.each(nodes), maybe)

    def generic_visit(self, node: ast.AST) -> Node:
        return self.block(ast.iter_child_nodes(node), maybe=True)

    def visit_Constant(self, node: ast.Constant) -> Node:
        value = node.value.decode("latin-1") if isinstance(node.value, bytes) else node.value
        is_short_number = isinstance(value, int) and value < 1 << 32
        return Text(str(value)) if isinstance(value, str) or is_short_number else UNKNOWN

    def visit_Name(self, node: ast.Name) -> Node:
        return tree.Name(node.id)

    def visit_Attribute(self, node: ast.Attribute) -> Node:
        return tree.Member(self.read(node.value), Text(node.attr), self.at(node))

    def visit_Subscript(self, node: ast.Subscript) -> Node:
        owner = self.read(node.value)
        if isinstance(node.slice, ast.Slice):
            return tree.method_call(owner, "reverse" if node.slice.step else "slice", [], self.at(node))
        return tree.Member(owner, self.read(node.slice), self.at(node))

    def visit_Call(self, node: ast.Call) -> Node:
        items = self.each([*node.args, *(named.value for named in node.keywords)])
        keys = [""] * len(node.args) + [named.arg or "**" for named in node.keywords]
        return tree.Call(self.read(node.func), Group(items, keys), self.at(node))

    def visit_JoinedStr(self, node: ast.JoinedStr) -> Node:
        return tree.Join(self.each(node.values))

    def visit_BinOp(self, node: ast.BinOp) -> Node:
        if isinstance(node.op, ast.Mod):
            return tree.method_call(self.read(node.left), "%", [self.read(node.right)], self.at(node))
        if isinstance(node.op, ast.Div):
            return tree.Join([self.read(node.left), Text("/"), self.read(node.right)])
        operands = [node.right]
        while isinstance(node.left, ast.BinOp) and type(node.left.op) is type(node.op):
            node = node.left
            operands.append(node.right)
        parts = self.each([node.left, *reversed(operands)])
        return tree.Join(parts) if isinstance(node.op, ast.Add) else block(parts)

    def visit_BoolOp(self, node: ast.BoolOp) -> Node:
        return tree.Either(self.each(node.values))

    def visit_IfExp(self, node: ast.IfExp) -> Node:
        return tree.Either([tree.Compare([self.read(node.test)]), *self.each([node.body, node.orelse])])

    def visit_Compare(self, node: ast.Compare) -> Node:
        return tree.Compare(self.each([node.left, *node.comparators]))

    def visit_Dict(self, node: ast.Dict) -> Node:
        keys = [
            str(key.value) if isinstance(key, ast.Constant) and isinstance(key.value, str) else ""
            for key in node.keys
        ]
        computed = [key for key in node.keys if key and not isinstance(key, ast.Constant)]
        return Group(self.each([*node.values, *computed]), keys + [""] * len(computed))

    def visit_List(self, node: ast.List | ast.Tuple | ast.Set) -> Node:
        return self.block(node.elts)

    def visit_ListComp(self, node: ast.ListComp | ast.SetComp | ast.GeneratorExp | ast.DictComp) -> Node:
        loops: list[Node] = []
        for loop in node.generators:
            loops += [self.loop(loop.target, loop.iter), *self.each(loop.ifs)]
        made = [node.key, node.value] if isinstance(node, ast.DictComp) else [node.elt]
        return block([tree.Either([tree.Compare(loops), *self.each(made)])])

    def loop(self, target: ast.expr, collection: ast.expr) -> Node:
        return Assign(self.read(target), tree.Each(self.read(collection)), self.at(target))

    def assign(self, target: ast.expr, value: Node) -> Node:
        local = not (isinstance(target, ast.Name) and target.id in self.shared)
        return Assign(self.read(target), value, self.at(target), local)

    def visit_Assign(self, node: ast.Assign) -> Node:
        value = self.read(node.value)
        for target in node.targets:
            value = self.assign(target, value)
        return value

    def visit_AnnAssign(self, node: ast.AnnAssign | ast.NamedExpr) -> Node:
        return self.assign(node.target, self.read(node.value))

    def visit_AugAssign(self, node: ast.AugAssign) -> Node:
        return self.assign(node.target, tree.Join(self.each([node.target, node.value])))

    def visit_withitem(self, node: ast.withitem) -> Node:
        value = self.read(node.context_expr)
        return self.assign(node.optional_vars, value) if node.optional_vars else value

    def visit_With(self, node: ast.With | ast.AsyncWith) -> Node:
        return self.block([*node.items, *node.body])

    def visit_For(self, node: ast.For | ast.AsyncFor) -> Node:
        return block([self.loop(node.target, node.iter), self.block([*node.body, *node.orelse], maybe=True)])

    def visit_If(self, node: ast.If) -> Node:
        parts: list[ast.AST] = [node.test, *node.body]
        while len(node.orelse) == 1 and isinstance(node.orelse[0], ast.If):
            node = node.orelse[0]
            parts += [node.test, *node.body]
        return self.block([*parts, *node.orelse], maybe=True)

    def visit_Expr(self, node: ast.Expr | ast.Await | ast.Starred | ast.FormattedValue) -> Node:
        return self.read(node.value)

    def visit_Return(self, node: ast.Return | ast.Yield | ast.YieldFrom) -> Node:
        return tree.Return(self.read(node.value))

    def visit_Global(self, node: ast.Global | ast.Nonlocal) -> Node:
        self.shared.update(node.names)
        return UNKNOWN

    def parameters(self, declared: ast.arguments) -> list[Node]:
        plain = [*declared.posonlyargs, *declared.args]
        defaults = [
            *[None] * (len(plain) - len(declared.defaults)),
            *declared.defaults,
            *declared.kw_defaults,
        ]
        named: list[Node] = [
            Assign(tree.Name(name.arg), self.read(default), self.at(default))
            if default
            else tree.Name(name.arg)
            for name, default in zip([*plain, *declared.kwonlyargs], defaults, strict=True)
            if name.arg not in ("self", "cls")
        ]
        return named + [tree.Each(tree.Name(rest.arg)) for rest in (declared.vararg, declared.kwarg) if rest]

    def visit_FunctionDef(self, node: ast.FunctionDef | ast.AsyncFunctionDef) -> Node:
        is_method, self.in_class = self.in_class, False
        function = tree.Function(node.name, self.parameters(node.args), self.block(node.body), is_method)
        self.in_class = is_method
        return block([*self.each(node.decorator_list), function]) if node.decorator_list else function

    def visit_Lambda(self, node: ast.Lambda) -> Node:
        return tree.Function("", self.parameters(node.args), tree.Return(self.read(node.body)))

    def visit_ClassDef(self, node: ast.ClassDef) -> Node:
        outer, self.in_class = self.in_class, True
        body = self.block(node.body)
        self.in_class = outer
        return block([Assign(tree.Name(node.name), tree.Import(tree.CLASS), self.at(node)), body])

    def visit_Import(self, node: ast.Import) -> Node:
        at = self.at(node)
        modules = [alias.name if alias.asname else alias.name.partition(".")[0] for alias in node.names]
        return block(
            [
                Assign(tree.Name(alias.asname or module), tree.Import(module, at), at)
                for alias, module in zip(node.names, modules, strict=True)
            ]
        )

    def visit_ImportFrom(self, node: ast.ImportFrom) -> Node:
        at, module = self.at(node), tree.Import(node.module or ".")
        return block(
            [
                Assign(
                    tree.Name(alias.asname or alias.name),
                    module if alias.name == "*" else tree.Member(module, Text(alias.name), at),
                    at,
                )
                for alias in node.names
            ]
        )


_READ_ALIKE = {
    "List": "Tuple Set",
    "ListComp": "SetComp GeneratorExp DictComp",
    "AnnAssign": "NamedExpr",
    "With": "AsyncWith",
    "For": "AsyncFor",
    "Expr": "Await Starred FormattedValue",
    "Return": "Yield YieldFrom",
    "Global": "Nonlocal",
    "FunctionDef": "AsyncFunctionDef",
}
_VISITORS = {
    getattr(ast, kind): visit
    for name, visit in vars(_Reader).items()
    if name.startswith("visit_")
    for kind in [name[6:], *_READ_ALIKE.get(name[6:], "").split()]
}
