"""One call, with what is known of its parts."""

from __future__ import annotations

from typing import TYPE_CHECKING

from skill_eval.audit.code.values import NOTHING, Value, derived
from skill_eval.audit.rule import Step

if TYPE_CHECKING:
    from skill_eval.audit.code.scopes import Scope


class Site:
    def __init__(
        self, callee: Value, written: str, owner: Value, arguments: Value, scope: Scope, at: int
    ) -> None:
        self.callee = callee
        self.method = written.lower()
        self.is_constructor = written[:1].isupper()
        self.owner = owner
        self.arguments = arguments
        self.scope = scope
        self.at = at
        self.world = scope.run.world
        self.positional = [item for key, item in zip(arguments.keys, arguments.items, strict=True) if not key]
        self.first = self.argument(0)
        # As in `shutil.copy(...)`, where the owner is a module and no value.
        self.is_of_module = bool(owner.ref) and "(" not in owner.ref and owner.is_unknown and not owner.marks

    def argument(self, index: int) -> Value:
        return self.positional[index] if index < len(self.positional) else NOTHING

    def option(self, *keys: str) -> list[Value]:
        """Given by keyword, or in an object of options."""
        return [found for holder in (self.arguments, *self.positional) for found in holder.named(*keys)]

    @property
    def step(self) -> Step:
        return self.scope.step(self.at)

    @property
    def everything(self) -> Value:
        return derived([self.owner, self.arguments])
