"""The tree that every language is read into. It keeps only what moves a value. `at` is an offset."""

from __future__ import annotations

from typing import NamedTuple


class Text(NamedTuple):
    value: str


class Name(NamedTuple):
    id: str
    at: int = 0
    or_environment: bool = False  # as in a shell, where an unset name is looked up there


class Import(NamedTuple):
    module: str
    at: int = 0


class Member(NamedTuple):
    """`owner.key` and `owner[key]` alike."""

    owner: Node
    key: Node
    at: int = 0


class Call(NamedTuple):
    callee: Node
    arguments: Group
    at: int


class Join(NamedTuple):
    """Texts end to end."""

    parts: list[Node]


class Group(NamedTuple):
    """A list, a mapping, a block or the arguments of a call. An item without a key has an empty one."""

    items: list[Node]
    keys: list[str]
    maybe: bool = False  # it may not run, so what it assigns adds to what was there


class Either(NamedTuple):
    options: list[Node]


class Each(NamedTuple):
    """Any element of a collection."""

    collection: Node


class Compare(NamedTuple):
    sides: list[Node]


class Assign(NamedTuple):
    target: Node
    value: Node
    at: int
    local: bool = True


class Function(NamedTuple):
    name: str
    parameters: list[Node]  # a target, or an Assign that gives its default
    body: Node
    is_method: bool = False


class Return(NamedTuple):
    value: Node


class Command(NamedTuple):
    words: list[Node]
    at: int


class Redirect(NamedTuple):
    body: Node
    streams: list[tuple[str, Node]]  # "<" reads a file, "<<" a text, ">" writes a file
    at: int


class Pipeline(NamedTuple):
    stages: list[Node]


Node = (
    Text | Name | Import | Member | Call | Join | Group | Either | Each | Compare
    | Assign | Function | Return | Command | Redirect | Pipeline
)  # fmt: skip

HOLE = "\0"  # stands for text that is not known until the code runs
UNKNOWN = Text(HOLE)
CLASS = "<class>"  # assigned to the name of a class
MOST_NESTED = 100


class PastLimit(Exception):
    """The code cannot be followed to its end. The message says why."""


def block(items: list[Node], maybe: bool = False) -> Group:
    return Group(items, [""] * len(items), maybe)


def method_call(owner: Node, name: str, arguments: list[Node], at: int) -> Call:
    return Call(Member(owner, Text(name), at), block(arguments), at)


def unescape(literal: str) -> str:
    """The escapes that Python, JavaScript and a shell's $'...' share."""
    if "\\" not in literal:
        return literal
    import re

    def letter(escape: re.Match[str]) -> str:
        if digits := escape[1] or escape[2]:
            return chr(int(digits, 16))
        return (
            chr(int(escape[3], 8))
            if escape[3]
            else {"n": "\n", "t": "\t", "\n": ""}.get(escape[4], escape[4])
        )

    return re.sub(r"\\(?:x([0-9a-fA-F]{2})|u([0-9a-fA-F]{4})|([0-7]{2,3})|([\s\S]))", letter, literal)
