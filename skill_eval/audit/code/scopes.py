"""Where names live while code is followed."""

from __future__ import annotations

from typing import TYPE_CHECKING

from skill_eval.audit.code.events import Mark
from skill_eval.audit.code.parse import tree
from skill_eval.audit.code.sensitive import is_telling
from skill_eval.audit.code.values import NOTHING, UNKNOWN_TEXTS, Value, either, origins
from skill_eval.audit.rule import Step
from skill_eval.skill.file import SkillFile
from skill_eval.skill.languages import Language

if TYPE_CHECKING:
    from skill_eval.audit.code.analysis import Analysis

INSTANCE = "<instance>"  # of the class in the value's `code`
SELF = "<self>"  # of that class, or of one derived from it


class Class:
    """One of the skill's own. All its instances share their fields."""

    def __init__(self, members: dict[str, Value]) -> None:
        self.members = members
        self.ancestors: list[Class] = []
        self.heirs: list[Class] = []
        self.library = ""  # the name of a library's class that it derives from

    def derive_from(self, base: Class) -> None:
        for ancestor in [base, *base.ancestors[:20]]:
            self.ancestors.append(ancestor)
            ancestor.heirs[:] = [self, *ancestor.heirs[:50]]
        self.library = self.library or base.library

    def member(self, name: str, with_heirs: bool = False) -> Value | None:
        found = []
        for owner in (self, *self.ancestors):
            if member := owner.members.get(name):
                found.append(member)
                if isinstance(member.code, Closure):  # it overrides the rest
                    break
        if with_heirs:
            found += [heir.members[name] for heir in self.heirs if name in heir.members]
        return either(found) if found else None


class Module:
    """A script, the blocks of one language in a document, or a text that other code runs."""

    def __init__(
        self, analysis: Analysis, file: SkillFile, language: Language, pinned_at: int | None = None
    ) -> None:
        self.analysis = analysis
        self.file = file
        self.language = language
        self.pinned_at = pinned_at  # code inside a string is placed where it is run
        self.holes: tuple[Mark, ...] = ()  # what the unknown parts of that string carry
        self.starred: list[Value] = []
        self.argv = NOTHING
        self.output = NOTHING
        self.names: dict[str, Value] = {}
        self.objects = Class({})  # what `this` is outside any class
        self.symbols = analysis.symbols.setdefault(file, {})
        self.read_early: set[str] = set()  # the names that were read before anything was assigned to them

    def export(self, key: str, value: Value) -> None:
        if key == "exports":
            self.names.update(zip(value.keys, value.items, strict=True))
        self.names["default" if key == "exports" else key] = value


class Scope:
    __slots__ = (
        "analysis",
        "base",
        "branches",
        "changed",
        "gains",
        "is_class",
        "module",
        "names",
        "parent",
        "returned",
    )

    def __init__(self, module: Module, parent: Scope | None = None, base: int = 0) -> None:
        self.module = module
        self.analysis = module.analysis
        self.parent = parent
        self.base: int = parent.base if parent else base  # of a fenced block in its document
        self.names = {} if parent else module.names
        self.branches = 0
        self.gains: set[object] | None = None
        self.is_class = False
        self.returned: list[Value] = []  # one list for a function and all the blocks in it
        self.changed: tuple[str, ...] = ()  # the names whose objects gained a mark in place

    def offset(self, at: int) -> int:
        pinned_at = self.module.pinned_at
        return min(self.base + at, len(self.module.file.text)) if pinned_at is None else pinned_at

    def step(self, at: int, note: str = "") -> Step:
        return Step(self.module.file, self.offset(at), note)

    def holder_of(self, name: str) -> Scope | None:
        scope: Scope | None = self
        while scope and name not in scope.names:
            scope = scope.parent
        return scope

    def symbol(self, name: str | int) -> Value:
        """An unknown text that equals itself, so that a file in a variable can be written and then run."""
        return self.module.symbols.get(name) or self.module.symbols.setdefault(
            name, self.analysis.new_symbol()
        )

    def kept_open(self, value: Value, at: int) -> Value:
        """In a wary analysis, an unknown text that stays among the choices when it meets a known one."""
        is_plain = value.texts is UNKNOWN_TEXTS and not (value.items or value.code)
        return value.with_texts(self.symbol(at).text) if is_plain and self.analysis.world.is_wary else value

    def assign(self, name: str, value: Value, at: int, local: bool, in_place: bool = False) -> None:
        """`at` is negative for a parameter. A value changed `in_place` holds all that the old one did."""
        if value is NOTHING:
            value = self.module.symbols.get(name) or self.symbol(name)
        elif value.texts is UNKNOWN_TEXTS:
            value = value.with_texts(*self.symbol(name).texts)
        if value.marks and at >= 0:
            step = self.step(at, f"keeps it in {name}")
            value = value.with_marks(tuple([mark.then(step) for mark in value.marks]))
        holder = self if local else self.holder_of(name)
        names = holder.names if holder else self.module.names
        old = names.get(name)
        if old is None and name not in self.module.read_early:
            names[name] = value
            return
        if old is value:
            return
        if old and not in_place and (self.branches or holder is not self):
            value = either((value, old))
        names[name] = value
        is_outside = holder is None or holder.returned is not self.returned
        if is_outside:
            self.analysis.world.touches += 1
        if gained := gain(value, old or NOTHING):
            if is_outside or names is self.module.names:
                self.analysis.note_gain((self.module.file, name, gained))
            if holder:
                holder.gains = holder.gains or set()
                holder.gains.add((name, gained))
                if in_place:
                    holder.changed = (*holder.changed[:20], name)

    def gains_in_reach(self) -> int:
        """Rises when anything that this scope can read gains something."""
        total = self.analysis.epoch
        scope: Scope | None = self
        while scope:
            total += len(scope.gains or ())
            scope = scope.parent
        return total


def gain(new: Value, old: Value) -> object:
    """The mark, path or address, if any, for which code that read the old value is followed again."""
    if len(new.marks) > len(old.marks) and (added := origins(new) - origins(old)):
        return added
    text = new.texts[0]
    return len(text) < 400 and text not in old.texts and tree.HOLE not in text and is_telling(text) and text


class Closure:
    __slots__ = ("acts", "cost", "node", "outcomes", "runs", "scope", "times_followed")

    def __init__(self, node: tree.Function, scope: Scope) -> None:
        self.node = node
        self.scope = scope
        self.times_followed = 0
        self.cost = 0  # the most steps that following it has taken
        self.acts = False  # it reaches a file, a program, the network or a name outside itself
        self.runs = False  # it starts a program or runs a text
        self.outcomes: dict[int, Outcome] = {}


# What a function gives, and the marks that it added to its arguments, by their positions.
Outcome = tuple[Value, dict[int, Value]]
