"""The tree that every language is read into. It keeps only what moves a value. `at` is an offset."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from dataclasses import dataclass as node
else:  # Only the constructor is generated, which keeps start-up short.
    node = dataclass(slots=True, eq=False, repr=False, match_args=False)


@node
class Text:
    """A literal. Where it has a place, it was written from `at` to `end`."""

    value: str
    at: int = -1
    end: int = -1


@node
class Name:
    """A variable. As in a shell, an unset one may be looked up in the environment."""

    id: str
    at: int = 0
    or_environment: bool = False


@node
class Import:
    """A library, or one of the skill's own modules."""

    module: str
    at: int = 0


@node
class Member:
    """`owner.key` and `owner[key]` alike."""

    owner: Node
    key: Node
    at: int = 0


@node
class Call:
    """A call of a function, a method or a class."""

    callee: Node
    arguments: Group
    at: int


@node
class Join:
    """Texts end to end."""

    parts: list[Node]


@node
class Group:
    """A list, a mapping, a call's arguments or a shell's commands. An item without a key has an empty one."""

    items: list[Node]
    keys: Sequence[str]
    maybe: bool = False  # it may not run, so what it assigns adds to what was there


@node
class Block:
    """Statements, which give no value."""

    items: list[Node]
    maybe: bool = False
    has_own_names: bool = False


@node
class Loop:
    """What one turn assigns, the next can read."""

    body: Node


@node
class Either:
    """Any one of several values."""

    options: list[Node]


@node
class Each:
    """Any element of a collection."""

    collection: Node


@node
class Compare:
    """Values that are tested, and go no further."""

    sides: list[Node]


@node
class Assign:
    """The target is a name, a member, or a group of targets."""

    target: Node
    value: Node
    at: int
    local: bool = True


@node
class Function:
    """A parameter is a target, an Assign that gives its default, or an Each that takes the rest."""

    name: str
    parameters: list[Node]
    body: Node
    is_method: bool = False


@node
class Class:
    """The methods and names that its body defines are its members."""

    name: str
    bases: list[Node]
    body: list[Node]


@node
class Return:
    """A value that a function gives back or yields."""

    value: Node


@node
class Command:
    """A program and its arguments."""

    words: list[Node]
    at: int


@node
class Redirect:
    """Of the streams, "<" reads a file, "<<" reads a text, and ">" writes a file."""

    body: Node
    streams: list[tuple[str, Node]]
    at: int


@node
class Pipeline:
    """Each stage reads what the one before it prints."""

    stages: list[Node]


Node = (
    Text | Name | Import | Member | Call | Join | Group | Block | Loop | Either | Each | Compare
    | Assign | Function | Class | Return | Command | Redirect | Pipeline
)  # fmt: skip

HOLE = "\0"  # stands for text that is not known until the code runs
UNKNOWN = Text(HOLE)
SPREAD = "..."  # the key of an item that stands for all of its own items
USED = "<used>"  # a function that stands for a use of its arguments which the tree does not show
MOST_NESTED = 100
_ESCAPE = r"\\(?:x([0-9a-fA-F]{2})|u([0-9a-fA-F]{4})|([0-7]{2,3})|([\s\S]))"


class PastLimit(Exception):
    """The code cannot be followed to its end. The message says why."""


class NotParsed(Exception):
    """The code breaks its language's grammar, as far as the front end knows it."""

    def __init__(self, at: int) -> None:
        self.at = at


def group(items: list[Node], maybe: bool = False) -> Group:
    return Group(items, ("",) * len(items), maybe)


def method_call(owner: Node, name: str, arguments: list[Node], at: int) -> Call:
    return Call(Member(owner, Text(name), at), group(arguments), at)


def is_text(node: Node, *values: str) -> bool:
    return type(node) is Text and node.value in values


def unescape(literal: str) -> str:
    """The escapes that Python, JavaScript and a shell's $'...' share."""
    return re.sub(_ESCAPE, _escaped_letter, literal) if "\\" in literal else literal


def _escaped_letter(escape: re.Match[str]) -> str:
    if digits := escape[1] or escape[2]:
        return chr(int(digits, 16))
    if escape[3]:
        return chr(int(escape[3], 8))
    return {"n": "\n", "t": "\t", "\n": ""}.get(escape[4], escape[4])
