"""What is known of a value without running the code: the texts it may hold, and where it came from."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from skill_eval.audit.code.events import Kind, Mark
from skill_eval.audit.code.parse.tree import HOLE

CUT = "\1"  # where the middle of an overlong text was left out
LONGEST_TEXT = 32_000
MOST_TEXTS = 32
_MOST_ITEMS = 200
_MOST_ALIKE = 4


class Value(NamedTuple):
    texts: tuple[str, ...] = (HOLE,)
    marks: tuple[Mark, ...] = ()
    ref: str = ""  # the dotted name that it came from, in lower case and with aliases resolved
    items: tuple[Value, ...] = ()
    keys: tuple[str, ...] = ()
    code: Any = None  # one of the skill's own functions or modules

    @property
    def text(self) -> str:
        return self.texts[0]

    @property
    def is_unknown(self) -> bool:
        """Nothing of its text is known. One letter after the hole tells unknown values apart."""
        return self.text[:1] == HOLE and len(self.text.rstrip()) <= 2

    def marked(self, *kinds: Kind) -> tuple[Mark, ...]:
        return tuple(mark for mark in self.marks if mark.kind in kinds)

    def without(self, *kinds: Kind) -> Value:
        return self._replace(marks=tuple(mark for mark in self.marks if mark.kind not in kinds))

    def plus(self, *others: Value) -> Value:
        return self._replace(marks=marks_of([self, *others]))

    def named(self, *keys: str) -> list[Value]:
        return [item for key, item in zip(self.keys, self.items, strict=True) if key.lower() in keys]


NOTHING = Value()


def literal(text: str) -> Value:
    return Value((text,))


def marks_of(values: Iterable[Value]) -> tuple[Mark, ...]:
    """Bounded for each kind and issuer, so that a crowd of harmless marks cannot push out another."""
    found: tuple[Mark, ...] = ()
    for value in values:
        if not found:
            found = value.marks
        elif value.marks is not found:
            for mark in value.marks:
                alike = [old.label for old in found if old.kind is mark.kind and old.issuer == mark.issuer]
                if mark.label not in alike and len(alike) < _MOST_ALIKE:
                    found += (mark,)
    return found


def derived(values: Iterable[Value]) -> Value:
    marks = marks_of(values)
    return Value(marks=marks) if marks else NOTHING


def collection(items: Sequence[Value], keys: Sequence[str] = ()) -> Value:
    keys = keys or [""] * len(items)
    if len(items) > _MOST_ITEMS:
        items, keys = [*items[: _MOST_ITEMS - 1], either(items[_MOST_ITEMS - 1 :])], keys[:_MOST_ITEMS]
    return Value((HOLE,), marks_of(items), "", tuple(items), tuple(keys))


def either(options: Sequence[Value]) -> Value:
    known = [option for option in options if option is not NOTHING]
    if len(known) <= 1:
        return known[0] if known else NOTHING
    texts = tuple(dict.fromkeys(text for option in known for text in option.texts if text != HOLE))
    if len(texts) > MOST_TEXTS:  # paths and URLs are the ones that matter
        texts = tuple(sorted(texts, key=lambda text: not ("/." in text[:300] or "://" in text[:9])))[
            :MOST_TEXTS
        ]
    richest = max(known, key=lambda option: (option.code is not None, len(option.items), "(" in option.ref))
    return richest._replace(texts=texts or (HOLE,), marks=marks_of(known))


def element(value: Value) -> Value:
    return either(value.items).plus(value) if value.items else value


def joined(parts: Sequence[Value], between: str = "") -> Value:
    """Only the first part with several texts keeps them all, so that they do not multiply."""
    pieces = [part.text for part in parts]
    texts = [between.join(pieces)]
    for index, part in enumerate(parts):
        if len(part.texts) > 1 and len(texts[0]) < 1000:
            texts += [between.join([*pieces[:index], text, *pieces[index + 1 :]]) for text in part.texts[1:]]
            break
    half = LONGEST_TEXT // 2
    bounded = (text if len(text) <= LONGEST_TEXT else text[:half] + CUT + text[-half:] for text in texts)
    return Value(tuple(bounded), marks_of(parts))
