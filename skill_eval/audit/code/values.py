"""What is known of a value without running the code: the texts it may hold, and where it came from."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import product
from math import prod
from typing import Any

from skill_eval.audit.code import sensitive
from skill_eval.audit.code.events import Kind, Mark
from skill_eval.audit.code.parse.tree import HOLE
from skill_eval.audit.hosts import is_local

ENCODED = "<encoded>()"  # the `ref` of base64 that the code made from its one item
CUT = "\1"  # where the middle of an overlong text was left out
LONGEST_TEXT = 32_000
MOST_TEXTS = 32
_MOST_ITEMS = 200
_MOST_OTHERS = 12
_MOST_ALIKE = 24
_FROM_HOSTS = (Kind.DOWNLOAD, Kind.DIGEST, Kind.SOCKET)
UNKNOWN_TEXTS = (HOLE,)


class Value:
    """Never changed once made."""

    __slots__ = ("code", "fingerprint", "items", "keys", "marks", "others", "outline", "ref", "texts")

    def __init__(
        self,
        texts: tuple[str, ...] = UNKNOWN_TEXTS,
        marks: tuple[Mark, ...] = (),
        ref: str = "",
        items: Sequence[Value] = (),
        keys: Sequence[str] = (),
        code: Any = None,
        others: Sequence[Value] = (),
    ) -> None:
        self.texts = texts
        self.marks = marks
        self.ref = ref  # the dotted name that it came from, in lower case and with aliases resolved
        self.items = items
        self.keys = keys
        self.code = code  # one of the skill's own functions, classes or modules
        self.others = others  # the other functions, libraries or collections that it may be
        self.fingerprint: int | None = None
        self.outline: int | None = None

    @property
    def text(self) -> str:
        return self.texts[0]

    @property
    def is_unknown(self) -> bool:
        """Nothing of its text is known. One letter after the hole tells unknown values apart."""
        text = self.texts[0]
        return text[:1] == HOLE and len(text.rstrip()) <= 2

    def with_texts(self, *texts: str) -> Value:
        return Value(texts, self.marks, self.ref, self.items, self.keys, self.code, self.others)

    def with_marks(self, marks: tuple[Mark, ...]) -> Value:
        if marks is self.marks:
            return self
        return Value(self.texts, marks, self.ref, self.items, self.keys, self.code, self.others)

    def with_ref(self, ref: str) -> Value:
        return Value(self.texts, self.marks, ref, self.items, self.keys, self.code, self.others)

    def marked(self, *kinds: Kind) -> tuple[Mark, ...]:
        return self.marks and tuple(mark for mark in self.marks if mark.kind in kinds)

    def without(self, *kinds: Kind) -> Value:
        return self.with_marks(self.marks and tuple(mark for mark in self.marks if mark.kind not in kinds))

    def plus(self, *others: Value) -> Value:
        return self.with_marks(marks_of((self, *others)))

    def named(self, *keys: str) -> list[Value]:
        return [item for key, item in zip(self.keys, self.items, strict=True) if key and key.lower() in keys]


NOTHING = Value()
OPENED = Value()  # the content of a file that is opened, and yet to be written


def literal(text: str) -> Value:
    return _short_literal(text) if len(text) < 100 else Value((text,))


@lru_cache(maxsize=8192)
def _short_literal(text: str) -> Value:
    return Value((text,))


@lru_cache(maxsize=8192)
def of_library(ref: str) -> Value:
    return Value(UNKNOWN_TEXTS, (), ref[:120]) if ref else NOTHING


def marks_of(values: Iterable[Value]) -> tuple[Mark, ...]:
    found: tuple[Mark, ...] = ()
    for value in values:
        if marks := value.marks:
            found = _merged(found, marks) if found and marks is not found else marks
    return found


def _merged(found: tuple[Mark, ...], marks: tuple[Mark, ...]) -> tuple[Mark, ...]:
    """Bounded for each kind and issuer, so that a crowd of harmless marks cannot push out another."""
    if len(marks) == 1 and marks[0] is found[0]:
        return found
    for mark in marks:
        alike = 0
        for index, old in enumerate(found):
            if old.kind is mark.kind and old.issuer == mark.issuer:
                if old.literals is not mark.literals:
                    both = Mark(Kind.LITERAL, "", (), literals=(old.literals, mark.literals))
                    found = (*found[:index], both, *found[index + 1 :])
                if old.label == mark.label and old.address == mark.address:
                    break
                alike += 1
        else:
            if alike < _MOST_ALIKE:
                found += (mark,)
    return found


def derived(values: Iterable[Value]) -> Value:
    marks = marks_of(values)
    return Value(UNKNOWN_TEXTS, marks) if marks else NOTHING


def collection(items: Sequence[Value], keys: Sequence[str] = ()) -> Value:
    keys = keys or ("",) * len(items)
    if len(items) > _MOST_ITEMS:
        last = _MOST_ITEMS - 1
        items, keys = [*items[:last], either(items[last:])], [*keys[:last], keys[last] and HOLE]
    for item in items:
        if item.marks:
            return Value(UNKNOWN_TEXTS, marks_of(items), "", items, keys)
    return Value(UNKNOWN_TEXTS, (), "", items, keys)


def either(options: Sequence[Value]) -> Value:
    known = options
    if len(options) != 2 or options[0] is NOTHING or options[1] is NOTHING:
        known = [option for option in options if option is not NOTHING]
    if len(known) <= 1 or (len(known) == 2 and known[0] is known[1]):
        return known[0] if known else NOTHING
    texts: dict[str, None] = {}
    shapes: dict[object, Value] = {}
    for option in known:
        if option.texts is not UNKNOWN_TEXTS:
            for text in option.texts:
                texts[text] = None
        if option.items or option.code or option.ref:
            alone = option
            if option.others:
                alone = Value(option.texts, option.marks, option.ref, option.items, option.keys, option.code)
            for shape in (alone, *option.others):
                shapes.setdefault(id(shape.items) if shape.items else (shape.code, shape.ref), shape)
    texts.pop(HOLE, None)
    kept = _most_notable(texts) if len(texts) > MOST_TEXTS else tuple(texts) or UNKNOWN_TEXTS
    if not shapes:
        return Value(kept, marks_of(known))
    first, *others = shapes.values()
    if len(others) > _MOST_OTHERS:
        others = sorted(others, key=lambda other: (not other.marks, not other.code))[:_MOST_OTHERS]
    return Value(kept, marks_of(known), first.ref, first.items, first.keys, first.code, others)


def _most_notable(texts: Iterable[str]) -> tuple[str, ...]:
    """Harmless texts cannot crowd out a sensitive path, nor one host's addresses another's."""
    by_rank: tuple[list[str], ...] = ([], [], [], [])
    hosts = set()
    for text in texts:
        host = text[:200].partition("://")[2].partition("/")[0]
        if host and host not in hosts:
            hosts.add(host)
            by_rank[1].append(text)
        elif not host and sensitive.is_telling(text):
            by_rank[0].append(text)
        else:
            by_rank[2 if " " in text else 3].append(text)
    notable = [*by_rank[0], *by_rank[1]][: 8 * MOST_TEXTS]
    return (*notable, *[*by_rank[2], *by_rank[3]][: max(0, MOST_TEXTS - len(notable))])


def element(value: Value) -> Value:
    if value.others:
        items = [item for shape in (value, *value.others) for item in shape.items]
        return either(items).plus(value) if items else value
    return either(value.items).plus(value) if value.items else value


def joined(parts: Sequence[Value], between: str = "") -> Value:
    pieces = [part.texts[0] for part in parts]
    first = between.join(pieces)
    if len(first) > LONGEST_TEXT:
        return Value((first[: LONGEST_TEXT // 2] + CUT + first[-LONGEST_TEXT // 2 :],), marks_of(parts))
    for part in parts:
        if len(part.texts) > 1 and len(first) < 1000:
            return Value(_variations(parts, pieces, between), marks_of(parts))
    return Value((first,), marks_of(parts))


def _variations(parts: Sequence[Value], pieces: list[str], between: str) -> tuple[str, ...]:
    """Every combination while they are few. Past that, each part varies in turn."""
    if prod([len(part.texts) for part in parts]) <= MOST_TEXTS:
        texts = [between.join(chosen) for chosen in product(*[part.texts for part in parts])]
    else:
        texts = [between.join(pieces)]
        for index, part in enumerate(parts[:_MOST_ITEMS]):
            texts += [between.join([*pieces[:index], text, *pieces[index + 1 :]]) for text in part.texts[1:]]
    distinct = dict.fromkeys([text for text in texts if len(text) <= LONGEST_TEXT])
    return _most_notable(distinct) if len(distinct) > MOST_TEXTS else tuple(distinct)


def origins(value: Value) -> frozenset[tuple[Kind, str]]:
    """The marks that could make a finding. Any download is one where it is run, so they count as one."""
    return frozenset(
        [
            (mark.kind, "" if mark.kind in _FROM_HOSTS else mark.label)
            for mark in value.marks
            if not (mark.kind in (Kind.DOWNLOAD, Kind.DIGEST) and is_local(mark.label))
        ]
    )


def fingerprint(value: Value) -> int:
    """The same for values that are alike in all that is known of them."""
    if value.fingerprint is None:
        texts = value.texts
        marks = value.marks and hash(tuple([(mark.kind, mark.label, mark.address) for mark in value.marks]))
        parts = [marks, value.code, value.ref, (len(texts) == 1 and value.is_unknown) or texts, *value.keys]
        for inner in (*value.items, *value.others):
            parts.append(inner.fingerprint or fingerprint(inner))
        value.fingerprint = hash(tuple(parts))
    return value.fingerprint


def outline(value: Value) -> int:
    """The same for values alike in their marks, their code and their telling texts. Zero for none."""
    if value.outline is None:
        parts: set[object] = {outline(inner) for inner in (*value.items, *value.others)}
        parts.discard(0)
        if value.texts is not UNKNOWN_TEXTS:
            parts.update([_host_or_whole(text) for text in value.texts if sensitive.is_telling(text)])
        if value.marks:
            parts.update(origins(value))
        if value.code or (value.ref and "(" not in value.ref and not value.items):
            parts.add((value.code, value.ref))
        value.outline = hash(frozenset(parts)) if parts else 0
    return value.outline


def _host_or_whole(text: str) -> str:
    return text[:400].partition("://")[2].partition("/")[0] or text
