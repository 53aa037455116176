"""Where names live while code is followed."""

from __future__ import annotations

from typing import TYPE_CHECKING

from skill_eval.audit.code.events import Mark
from skill_eval.audit.code.parse import tree
from skill_eval.audit.code.values import NOTHING, Value, either
from skill_eval.audit.rule import Step
from skill_eval.skill.file import SkillFile
from skill_eval.skill.languages import Language

if TYPE_CHECKING:
    from skill_eval.audit.code.run import Run

INSTANCE = "<instance>"  # of any class of the skill's: fields and methods are told apart by name alone


class Module:
    """A script, the blocks of one language in a document, or a text that other code runs."""

    def __init__(self, run: Run, file: SkillFile, language: Language, pinned_at: int | None = None) -> None:
        self.run = run
        self.file = file
        self.language = language
        self.pinned_at = pinned_at  # code inside a string is placed where it is run
        self.holes: tuple[Mark, ...] = ()  # what the unknown parts of that string carry
        self.starred: list[Value] = []
        self.argv = NOTHING
        self.folder = NOTHING  # where a shell has changed to
        self.output = NOTHING
        self.names: dict[str, Value] = {}

    def export(self, key: str, value: Value) -> None:
        self.names.update(zip(value.keys, value.items, strict=True) if key == "exports" else ())
        self.names["default" if key == "exports" else key] = value


class Scope:
    def __init__(self, module: Module, parent: Scope | None = None, base: int = 0) -> None:
        self.module = module
        self.run = module.run
        self.parent = parent
        self.base: int = parent.base if parent else base  # of a fenced block in its document
        self.names = {} if parent else module.names
        self.branches = 0
        self.returned: list[Value] = []

    def step(self, at: int, note: str = "") -> Step:
        file, pinned_at = self.module.file, self.module.pinned_at
        return Step(file, min(self.base + at if pinned_at is None else pinned_at, len(file.text)), note)

    def holder_of(self, name: str) -> Scope | None:
        scope: Scope | None = self
        while scope and name not in scope.names:
            scope = scope.parent
        return scope

    def assign(self, name: str, value: Value, at: int, local: bool) -> None:
        """`at` is negative for a parameter, which adds no step to a trace."""
        if name == "*":
            self.module.starred[:] = [value, *self.module.starred[:20]]
            return
        holder = self if local else self.holder_of(name)
        names = holder.names if holder else self.module.names
        if value.marks and at >= 0:
            step = self.step(at, f"keeps it in {name}")
            value = value._replace(marks=tuple(mark.then(step) for mark in value.marks))
        if value.texts == (tree.HOLE,):
            value = value._replace(texts=self.run.symbol(name, self).texts)
        old = names.get(name)
        if old and holder is not self and len(value.marks) > len(old.marks):
            self.run.epoch += 1
        names[name] = either([value, old]) if old and (self.branches or holder is not self) else value


class Closure:
    def __init__(self, node: tree.Function, scope: Scope) -> None:
        self.node = node
        self.scope = scope
        self.calls = 0
        self.is_active = False
        self.results: dict[object, Value] = {}
