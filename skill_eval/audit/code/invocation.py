"""One call, with what is known of its parts."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

from skill_eval.audit.code.values import NOTHING, Value, derived
from skill_eval.audit.rule import Step

if TYPE_CHECKING:
    from skill_eval.audit.code.effects import World
    from skill_eval.audit.code.scopes import Scope


class Invocation:
    changed_owner: Value | None = None  # its new value, where the call changes it
    changed_arguments: dict[int, Value] | None = None  # what the call adds to each, by position

    def __init__(
        self, callee: Value, written: str, owner: Value, arguments: Value, scope: Scope, at: int
    ) -> None:
        self.callee = callee
        self.written = written
        self.method = written.lower()
        self.owner = owner
        self.arguments = arguments
        self.scope = scope
        self.at = at

    @property
    def world(self) -> World:
        return self.scope.analysis.world

    @property
    def is_constructor(self) -> bool:
        return self.written[:1].isupper()

    @property
    def is_of_module(self) -> bool:
        """As in `shutil.copy(...)`, where the owner is a module and no value."""
        owner = self.owner
        return bool(owner.ref) and "(" not in owner.ref and owner.is_unknown and not owner.marks

    @property
    def is_function(self) -> bool:
        return self.owner is NOTHING or self.is_of_module

    @property
    def positional(self) -> Sequence[Value]:
        keys, items = self.arguments.keys, self.arguments.items
        return [item for key, item in zip(keys, items, strict=True) if not key] if any(keys) else items

    @property
    def first(self) -> Value:
        keys = self.arguments.keys
        return self.arguments.items[0] if keys and not keys[0] else NOTHING

    def argument(self, index: int) -> Value:
        keys = self.arguments.keys
        return self.arguments.items[index] if index < len(keys) and not keys[index] else NOTHING

    def option(self, *keys: str) -> list[Value]:
        """Given by keyword, or in an object of options."""
        holders = [shape for given in self.positional for shape in (given, *given.others) if shape.items]
        return [found for holder in (self.arguments, *holders) for found in holder.named(*keys)]

    @property
    def step(self) -> Step:
        return self.scope.step(self.at)

    @property
    def everything(self) -> Value:
        return derived((self.owner, self.arguments))


# What a call gives, or None where the call is not the one that the handler knows.
Handler = Callable[[Invocation], "Value | None"]
