"""What our front ends and tree-sitter each see in a script: its commands, or its calls and functions."""

from collections import Counter
from typing import NamedTuple

import tree_sitter_bash
import tree_sitter_javascript
import tree_sitter_typescript
from tree_sitter import Language as Grammar
from tree_sitter import Parser

from skill_eval.audit.code.parse import parse, tree
from skill_eval.skill.languages import Language

GRAMMARS = {
    **dict.fromkeys((".sh", ".bash"), tree_sitter_bash.language),
    **dict.fromkeys((".js", ".mjs", ".cjs", ".jsx"), tree_sitter_javascript.language),
    **dict.fromkeys((".ts", ".mts", ".cts"), tree_sitter_typescript.language_typescript),
    ".tsx": tree_sitter_typescript.language_tsx,
}
# tree-sitter gives these a grammar of their own, and no `command` node.
BUILTINS = {"[", "[[", "export", "local", "declare", "readonly", "typeset", "unset"}
FUNCTIONS = {
    *("function_declaration", "function_expression", "arrow_function", "method_definition"),
    *("generator_function", "generator_function_declaration"),
}


class Comparison(NamedTuple):
    theirs: Counter
    ours: Counter
    fault_at: int | None

    @property
    def differences(self):
        found = {
            "missed": self.theirs - self.ours,
            "extra": self.ours - self.theirs,
            "fault at": self.fault_at,
        }
        return {name: what for name, what in found.items() if what}


def compare(path):
    """None where tree-sitter itself finds a syntax error."""
    code = path.read_text(encoding="utf-8-sig", errors="replace")
    root = Parser(Grammar(GRAMMARS[path.suffix]())).parse(code.encode()).root_node
    if root.has_error:
        return None
    is_shell = path.suffix in (".sh", ".bash")
    our_root, fault_at = parse(code, Language.SHELL if is_shell else Language.JAVASCRIPT)
    theirs = map(their_command if is_shell else their_call, their_nodes(root))
    ours = (our_command(node, code) if is_shell else our_call(node) for node in our_nodes(our_root))
    return Comparison(Counter(filter(None, theirs)), Counter(filter(None, ours)), fault_at)


def their_nodes(root):
    waiting = [root]
    while waiting:
        yield (node := waiting.pop())
        waiting += node.named_children


def our_nodes(root):
    waiting, seen = [root], set()
    while waiting:
        node = waiting.pop()
        if isinstance(node, list | tuple):
            waiting += node
        elif isinstance(node, tree.Node) and node not in seen:
            seen.add(node)
            yield node
            waiting += [getattr(node, field) for field in node.__slots__]


def their_command(node):
    """Its line, its program where that is a plain word, and how many arguments it has."""
    if node.type != "command":
        return None
    name = node.child_by_field_name("name")
    is_plain = name.named_children[0].type in ("word", "number") and b"\\" not in name.text
    arguments = len(node.children_by_field_name("argument"))
    return (
        name.start_point.row,
        name.text.decode() if is_plain else "?",
        arguments + words_after_redirects(node),
    )


def words_after_redirects(command):
    """tree-sitter hangs the `b` of `echo >file b` on the redirection, and that on the whole pipeline."""
    statement = command
    while (
        statement.parent.type in ("pipeline", "list", "negated_command") and not statement.next_named_sibling
    ):
        statement = statement.parent
    if statement.parent.type != "redirected_statement":
        return 0
    redirects = statement.parent.children_by_field_name("redirect")
    return sum(
        len(redirect.children_by_field_name("destination")[1:])
        + len(redirect.children_by_field_name("argument"))
        for redirect in redirects
    )


def our_command(node, code):
    if not isinstance(node, tree.Command) or not node.words:
        return None
    name = node.words[0]
    is_plain = isinstance(name, tree.Text) and name.value and code.startswith(name.value, node.at)
    if is_plain and name.value in BUILTINS:
        return None
    return code.count("\n", 0, node.at), name.value if is_plain else "?", len(node.words) - 1


def their_call(node):
    """The last name of what is called, and how many arguments it has."""
    if node.type in FUNCTIONS:
        return "a function"
    arguments = node.child_by_field_name("arguments")
    if node.type not in ("call_expression", "new_expression") or not arguments:
        return None
    if is_in_a_type(node):
        return None
    callee = node.child_by_field_name("function") or node.child_by_field_name("constructor")
    while callee.type in (
        "parenthesized_expression",
        "non_null_expression",
        "await_expression",
        "as_expression",
        "type_assertion",
    ):
        callee = next(
            child for child in callee.named_children if child.type not in ("comment", "type_arguments")
        )
    if callee.type == "member_expression":
        callee = callee.child_by_field_name("property")
    elif callee.type == "subscript_expression":
        callee = callee.child_by_field_name("index")
        callee = callee.named_children[0] if callee.type == "string" and callee.named_children else None
    is_named = callee and (
        callee.type.endswith(("identifier", "fragment")) or callee.type in ("import", "super", "this")
    )
    count = sum(child.type != "comment" for child in arguments.named_children)
    return callee.text.decode() if is_named else "?", 1 if arguments.type == "template_string" else count


def is_in_a_type(node):
    """tree-sitter takes the type `import("x").T` for a call."""
    while node.parent.type == "member_expression":
        node = node.parent
    return "type" in node.parent.type


def our_call(node):
    if isinstance(node, tree.Function):
        return "a function"
    if not isinstance(node, tree.Call):
        return None
    callee, name = node.callee, "?"
    if isinstance(callee, tree.Name):
        name = callee.id
    elif (
        isinstance(callee, tree.Member)
        and isinstance(callee.key, tree.Text)
        and not callee.key.value.isdigit()
    ):
        name = callee.key.value
    return name, len(node.arguments.items)
