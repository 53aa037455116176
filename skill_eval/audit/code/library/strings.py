"""Library calls that build or decode a text, a path or a list."""

from __future__ import annotations

import re

from skill_eval.audit.code import effects
from skill_eval.audit.code.parse.tree import HOLE
from skill_eval.audit.code.site import Site
from skill_eval.audit.code.values import NOTHING, Value, collection, element, joined, literal
from skill_eval.audit.code.wording import names

_UNCHANGED = names(
    "str string fspath expanduser abspath realpath normpath normalize absolute strip rstrip lstrip trim "
    "lower tolowercase encode decode tostring getstring quote list tuple sorted set from values items "
    "entries filter dedent compile uri url as_posix"
)
_JOINS_PATHS = names("path purepath posixpath joinpath resolve combine urljoin")
_LISTS_FOLDER = names("walk listdir scandir iterdir readdir readdirsync glob iglob rglob globsync getfiles")
_DECODERS = {
    **dict.fromkeys(names("b64decode urlsafe_b64decode standard_b64decode decodebytes a2b_base64"), "base64"),
    **dict.fromkeys(names("atob frombase64string base64_decode decode64 decode_base64"), "base64"),
    **dict.fromkeys(names("fromhex unhexlify a2b_hex b16decode hex2bin"), "hex"),
    **dict.fromkeys(names("b32decode b85decode a85decode decrypt unescape"), "encoded text"),
    **dict.fromkeys(names("decompress gunzipsync inflatesync gzinflate brotlidecompresssync"), "packed data"),
}
_NAMED_ENCODINGS = {
    "base64": "base64",
    "hex": "hex",
    "rot13": "rot13",
    "rot_13": "rot13",
    "zlib": "packed data",
}


def call(site: Site) -> Value | None:
    method, owner = site.method, site.owner
    is_function = owner is NOTHING or site.is_of_module
    subject = site.first if is_function or method in ("getstring", "from") else owner
    if encoding := _DECODERS.get(method) or (
        method in ("from", "decode", "buffer") and _NAMED_ENCODINGS.get(site.argument(1).text[:9])
    ):
        return effects.decoded(site.first, encoding, site.step)
    if method in ("chr", "fromcharcode", "bytes", "bytearray"):
        return _from_numbers(site)
    if method in _JOINS_PATHS or (method == "join" and is_function and owner is not NOTHING):
        parts = [element(part) for part in site.positional]
        return joined(parts if is_function else [owner, *parts], "/") if parts or not is_function else None
    if method == "join":
        glue, listed = (site.first, owner) if owner.items or not site.first.items else (owner, site.first)
        return joined(listed.items, glue.text).plus(listed) if listed.items else None
    if method in _LISTS_FOLDER:
        return _listing(site, subject, is_function)
    if method in ("format", "%") and not is_function:
        return _formatted(
            owner, site.first.items if method == "%" and site.first.items else site.arguments.items
        )
    if method in ("split", "partition", "match", "search", "findall", "parse") and site.everything.marks:
        return effects.narrowed(site.everything) if site.first.text != "\n" else None
    if method == "split" and len(subject.text) < 2000 and not subject.is_unknown:
        pieces = (
            list(subject.text)
            if site.first.text == ""
            else subject.text.split(None if is_function or site.first.is_unknown else site.first.text)
        )
        return (
            collection([literal(piece.strip("'\"")) for piece in pieces])
            if site.first.text != "" or len(pieces) < 200
            else None
        )
    if method in ("reverse", "reversed"):
        return (
            collection(subject.items[::-1]) if subject.items else Value((subject.text[::-1],), subject.marks)
        )
    if method in ("replace", "expandvars") and len(subject.text) < 2000 and len(site.argument(1).text) < 200:
        old, new = ("$HOME", "~") if is_function else (site.first.text, site.argument(1).text)
        return Value((subject.text.replace(old, new, 9),), site.everything.marks)
    if method in _UNCHANGED:
        keeps_name = method in ("compile", "filter") or ("(" in subject.ref and not subject.marks)
        return subject._replace(ref=subject.ref if keeps_name else "", code=None)
    return None


def _from_numbers(site: Site) -> Value:
    numbers = site.first.items or site.positional
    if site.method.startswith("b") and not site.first.items:
        return site.first
    is_known = all(number.text.isdecimal() and len(number.text) < 4 for number in numbers)
    text = "".join(chr(int(number.text)) for number in numbers) if is_known else HOLE
    return effects.decoded(site.arguments, "character codes", site.step)._replace(texts=(text,))


def _listing(site: Site, folder: Value, is_function: bool) -> Value:
    if "glob" in site.method:
        return folder if is_function else joined([folder, site.first], "/")
    if site.method == "walk":
        return collection([collection([joined([folder, literal("*")], "/"), NOTHING, NOTHING])])
    return (
        literal("*")
        if site.method.startswith(("listdir", "readdir"))
        else joined([folder, literal("*")], "/")
    )


def _formatted(template: Value, fillings: tuple[Value, ...]) -> Value:
    pieces = re.split(r"%[sdr]|\{\w*\}", template.text, maxsplit=50)
    parts = [literal(pieces[0])]
    for index, piece in enumerate(pieces[1:]):
        parts += [fillings[index] if index < len(fillings) else NOTHING, literal(piece)]
    return joined(parts).plus(template, *fillings)
