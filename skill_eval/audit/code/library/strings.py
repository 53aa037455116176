"""Library calls that build or decode a text, a path or a list."""

from __future__ import annotations

import re
from collections.abc import Sequence

from skill_eval.audit.code import effects
from skill_eval.audit.code.invocation import Handler, Invocation
from skill_eval.audit.code.parse.tree import HOLE
from skill_eval.audit.code.tables import by_name
from skill_eval.audit.code.values import (
    ENCODED,
    NOTHING,
    Value,
    collection,
    derived,
    element,
    joined,
    literal,
)

_ENCODINGS = by_name(
    {
        "b64decode urlsafe_b64decode standard_b64decode decodebytes a2b_base64 "
        "atob frombase64string base64_decode decode64 decode_base64": "base64",
        "fromhex unhexlify a2b_hex b16decode hex2bin": "hex",
        "b32decode b85decode a85decode decrypt unescape": "encoded text",
        "decompress gunzipsync inflatesync gzinflate brotlidecompresssync": "packed data",
    }
)
_NAMED_ENCODINGS = by_name(
    {"base64 base64url": "base64", "hex": "hex", "rot13 rot_13": "rot13", "zlib": "packed data"}
)
_BLANK = r"%[sdrv]|\{(\w*)\}"


def handler_for(ref: str, method: str) -> Handler | None:
    if ref in ("paths.get", "path.of"):
        return _path
    return _decode if method in _ENCODINGS else _HANDLERS.get(method)


def _subject(call: Invocation) -> Value:
    return call.first if call.is_function or call.method in ("getstring", "from") else call.owner


def _decode(call: Invocation) -> Value:
    return effects.decoded(call.first, _ENCODINGS[call.method], call.step)


def _convert(call: Invocation) -> Value:
    encoding = _NAMED_ENCODINGS.get(call.argument(1).text[:9])
    return effects.decoded(call.first, encoding, call.step) if encoding else _unchanged(call)


def _encode(call: Invocation) -> Value:
    if call.method == "tostring" and call.first.text != "base64":
        return _unchanged(call)
    plain = call.owner if call.method == "tostring" else call.first
    return Value(marks=plain.marks, ref=ENCODED, items=(plain,), keys=(HOLE,))


def _unchanged(call: Invocation) -> Value:
    subject = _subject(call)
    if not subject.ref and not subject.code:
        return subject
    keeps_name = (
        call.method in ("compile", "filter")
        or subject.ref == ENCODED
        or ("(" in subject.ref and not subject.marks)
    )
    return Value(subject.texts, subject.marks, subject.ref if keeps_name else "", subject.items, subject.keys)


def _entries(call: Invocation) -> Value:
    subject = _subject(call)
    keys = tuple(key for key in subject.keys if key)
    if not keys or subject.others:
        return _unchanged(call)
    names = Value(keys, derived(subject.named(HOLE)).marks)
    return collection([collection([names, element(subject)])])


def _from_numbers(call: Invocation) -> Value:
    numbers = call.first.items or call.positional
    if call.method.startswith("b") and not call.first.items:
        return call.first
    is_known = all(number.text.isdecimal() and len(number.text) < 4 for number in numbers)
    text = "".join(chr(int(number.text)) for number in numbers) if is_known else HOLE
    return effects.decoded(call.arguments, "character codes", call.step).with_texts(text)


def _path(call: Invocation) -> Value | None:
    parts = [element(part) for part in call.positional]
    if not call.is_function:
        parts.insert(0, call.owner)
    return joined(parts, "/") if parts else None


def _sibling(call: Invocation) -> Value:
    return joined([literal(call.owner.text.rpartition("/")[0] or HOLE), call.first], "/")


def _join(call: Invocation) -> Value | None:
    owner, first = call.owner, call.first
    if (
        call.is_of_module
        or call.callee.ref.endswith("path.join")
        or (first.text[:1].isalpha() and not owner.items)
    ):
        return _path(call)
    glue, listed = (first, owner) if owner.items or not first.items else (owner, first)
    return joined(listed.items, glue.text).plus(listed) if listed.items else None


def _concatenate(call: Invocation) -> Value | None:
    return None if call.is_function or call.owner.items else joined([call.owner, *call.positional])


def _listing(call: Invocation) -> Value:
    folder = _subject(call)
    if "" in folder.texts:  # often a function's "not found", and never the root
        folder = folder.with_texts(*(text or "." for text in folder.texts))
    if "glob" in call.method:
        return folder if call.is_function else joined([folder, call.first], "/")
    if call.method == "walk":
        return collection([collection([joined([folder, literal("*")], "/"), NOTHING, NOTHING])])
    if call.method.startswith(("listdir", "readdir")):
        return literal("*")
    return joined([folder, literal("*")], "/")


def _format(call: Invocation) -> Value | None:
    if call.is_function:
        is_template = call.method == "sprintf" or call.callee.ref in ("string.format", "util.format")
        return _filled(call.first, call.positional[1:], NOTHING) if is_template else None
    is_listed = call.method == "%" and call.first.items
    return _filled(call.owner, call.first.items if is_listed else call.positional, call.arguments)


def _filled(template: Value, fillings: Sequence[Value], named: Value) -> Value:
    pieces = re.split(_BLANK, template.text, maxsplit=50)
    parts = [literal(pieces[0])]
    for index, (name, piece) in enumerate(zip(pieces[1::2], pieces[2::2], strict=True)):
        position = int(name[:3]) if name and name.isdecimal() else index
        given = named.named(name.lower()) if name else []
        parts += [*(given or fillings[position : position + 1] or [NOTHING]), literal(piece)]
    return joined(parts).plus(template, named, *fillings)


def _pick(call: Invocation) -> Value | None:
    is_marked = call.owner.marks or call.arguments.marks
    return effects.narrowed(call.everything) if is_marked and call.first.text != "\n" else None


def _split(call: Invocation) -> Value | None:
    subject = _subject(call)
    if subject.is_unknown or len(subject.text) > 2000:
        return _pick(call)
    separator = None if call.is_function or call.first.is_unknown else call.first.text
    pieces = list(subject.text) if separator == "" else subject.text.split(separator)
    return collection([Value((piece.strip("'\""),), effects.narrowed(subject).marks) for piece in pieces])


def _reverse(call: Invocation) -> Value:
    subject = _subject(call)
    if subject.items:
        return collection(subject.items[::-1])
    return Value(marks=subject.marks) if subject.is_unknown else Value((subject.text[::-1],), subject.marks)


def _replace(call: Invocation) -> Value | None:
    subject = _subject(call)
    old, new = ("$HOME", "~") if call.is_function else (call.first.text, call.argument(1).text)
    if len(subject.text) > 2000 or len(new) > 200:
        return None
    text = subject.text if HOLE in old else subject.text.replace(old, new, 9)
    marks = (effects.looked_up(call.everything, call.step) if call.is_function else call.everything).marks
    return Value((text.replace("${HOME}", "~").replace("%USERPROFILE%", "~"),), marks)


_HANDLERS: dict[str, Handler] = by_name(
    {
        "str string fspath expanduser expand_path abspath realpath normpath normalize absolute strip rstrip "
        "lstrip trim lower tolowercase encode getstring quote list tuple sorted set values filter "
        "dedent compile uri url as_posix unwrap structuredclone deepcopy": _unchanged,
        "tostring b64encode tobase64string btoa": _encode,
        "items entries": _entries,
        "from decode buffer": _convert,
        "chr fromcharcode bytes bytearray": _from_numbers,
        "path purepath posixpath joinpath resolve combine urljoin": _path,
        "with_name": _sibling,
        "join": _join,
        "concat": _concatenate,
        "walk listdir scandir iterdir readdir readdirsync glob iglob rglob globsync getfiles": _listing,
        "format % sprintf": _format,
        "partition match search findall parse": _pick,
        "split": _split,
        "reverse reversed": _reverse,
        "replace expandvars": _replace,
    }
)
