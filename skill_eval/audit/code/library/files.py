"""Library calls that read, write or delete files."""

from __future__ import annotations

import re

from skill_eval.audit.code import sensitive
from skill_eval.audit.code.invocation import Handler, Invocation
from skill_eval.audit.code.parse.tree import HOLE
from skill_eval.audit.code.tables import by_name
from skill_eval.audit.code.values import NOTHING, OPENED, Value, derived, either, joined, literal

_READS = r"read|load|archive|connect|database|file_get|^(?:addlocalf\w+|createfromdirectory)$"
_WRITE_MODE = r"[wax][bt+:gz2xs]*|r[bt]?\+b?|\+?>>?"
_WRITE_FLAG = r"o_(?:wronly|rdwr|append|creat)|append\(|write\(|filemode\.(?:append|create)"
_FILE_SYSTEMS = r"(?:os|fs|deno|bun|shutil|fileutils|files?|io\.(?:directory|file)|directory|std\.fs)\."
_ARCHIVES = ("zipfile", "tarfile")


def handler_for(ref: str, method: str) -> Handler | None:
    if method in _HANDLERS:
        return _HANDLERS[method]
    if "open" in method:
        return _open
    return _read if re.search(_READS, method) else None


def _delete(call: Invocation) -> Value | None:
    if call.method not in ("remove", "delete") or re.match(_FILE_SYSTEMS, call.callee.ref):
        call.world.delete(call.first if call.positional else call.owner, call.step)
        return NOTHING
    return None


def _save(call: Invocation) -> Value:
    call.scope.analysis.save(call.first, call.argument(1), call.scope, call.at)
    return NOTHING


def _copy(call: Invocation) -> Value | None:
    if len(call.positional) > 1 and (
        re.match(_FILE_SYSTEMS, call.callee.ref) or call.method.endswith("sync")
    ):
        origin, target = call.first, call.argument(1)
    elif call.method in ("rename", "replace") and len(call.positional) == 1:  # of a path object
        origin, target = call.owner, call.first
    elif call.method in ("symlink_to", "hardlink_to"):
        origin, target = call.first, call.owner
    else:
        return None
    call.world.copy(origin, target, call.step)
    return NOTHING


def _dump(call: Invocation) -> Value | None:
    if len(call.positional) < 2:
        return None
    call.world.write(call.argument(1), derived([call.first]), call.step, is_open=True)
    return NOTHING


def _pipe(call: Invocation) -> Value:
    call.world.write(call.first, derived([call.owner]), call.step, is_open=True)
    return call.first.plus(call.owner)


def _make_archive(call: Invocation) -> Value:
    content = call.world.read(either([*call.positional[2:], *call.arguments.named("root_dir")]), call.step)
    path = joined([call.first, literal("."), call.argument(1)])
    call.world.write(path, content, call.step)
    return path


def _extract(call: Invocation) -> None:
    call.world.unpacked = derived([call.everything, call.world.stored(call.first)])


def _write(call: Invocation) -> Value | None:
    owner, method = call.owner, call.method
    if method == "add" and not owner.ref.startswith(_ARCHIVES):
        return None
    if call.is_function and method not in ("write_text", "write_bytes"):
        return _save(call) if re.match(_FILE_SYSTEMS + r"|io\.write", call.callee.ref) else None
    if method in ("write", "add") and owner.ref.startswith(_ARCHIVES):
        content = call.world.read(call.first, call.step)
    else:
        content = call.first.plus(call.arguments)
    is_open = method not in ("write_text", "write_bytes", "writetext", "appendtext")
    call.scope.analysis.save(owner, content, call.scope, call.at, is_open)
    return derived([content])


def _export(call: Invocation) -> None:
    """As `table.to_csv(path)` does."""
    if call.positional and call.owner is not NOTHING and (call.method != "save" or "." in call.first.text):
        call.world.write(call.first, derived([call.owner]), call.step)


def _open(call: Invocation) -> Value:
    owner, ref = call.owner, call.callee.ref
    is_of_path = not call.is_function and not re.search(_WRITE_FLAG, ref)
    path, modes = (owner, call.positional) if is_of_path else (call.first, call.positional[1:])
    if ref == "open" and call.scope.module.language.name == "HASH_CODE" and modes:
        path, modes = _as_perl_opens(call)
    is_written = (
        "write" in call.method
        or "append" in call.method
        or re.search(_WRITE_FLAG, ref)
        or any(map(_is_for_writing, [*modes[:1], *call.option("mode", "flags", "flag")]))
    )
    if path.text == HOLE:
        path = path.with_texts(*call.scope.symbol(call.at).texts)
    content = NOTHING
    if is_written:
        call.world.write(path, OPENED, call.step)
    if not is_written or any("+" in mode.text for mode in modes[:1]):
        content = call.world.read(path, call.step)
    return Value(path.texts, content.plus(path).marks, f"{ref}()" if ref else "")


def _as_perl_opens(call: Invocation) -> tuple[Value, list[Value]]:
    """The handle comes first, and the mode may be part of the path."""
    last = call.positional[-1]
    if last.text.startswith(">"):
        return last.with_texts(last.text.lstrip("> ")), [literal(">")]
    return (last, [call.argument(1)]) if len(call.positional) > 2 else (call.first, [last])


def _is_for_writing(mode: Value) -> bool:
    flags = " ".join(flag.ref for flag in (mode, *mode.others, *mode.items))
    return any(re.fullmatch(_WRITE_MODE, text[:9]) for text in mode.texts) or bool(
        re.search(_WRITE_FLAG, flags)
    )


def _read(call: Invocation) -> Value | None:
    owner = call.owner
    paths = [path for path in (call.first, owner) if path.text != HOLE]
    content = either([call.world.read(path, call.step) for path in paths])
    if call.method in ("read", "read_file") and "configparser" in owner.ref:
        call.changed_owner = owner.plus(content)
    if call.method == "read" and owner.marks and len(call.arguments.items) == 3:
        call.changed_arguments = {0: derived([owner])}  # .NET reads into its first argument
    is_handle = call.method in ("read", "readlines") and not owner.ref.startswith(("open", "io.open"))
    return content.plus(call.everything) if content.marks or is_handle else None


def _change_folder(call: Invocation) -> Value:
    call.world.disk.change_folder(call.first.text)
    return NOTHING


def _temporary(call: Invocation) -> Value:
    return literal("/tmp/" + call.scope.symbol(call.at).text)


def _put(call: Invocation) -> None:
    """A method of an unknown library, whose name says that it writes to the path that it is given."""
    for path in call.positional[:2]:
        if sensitive.place_at(sensitive.normal_path(path.text)):
            call.world.write(path, derived([call.arguments]), call.step)


_HANDLERS: dict[str, Handler] = by_name(
    {
        "rmtree rm rmsync rmdirsync rimraf remove removesync removeall remove_dir_all unlink unlinksync "
        "emptydirsync rm_rf delete": _delete,
        "writefile writefilesync appendfile appendfilesync outputfile outputfilesync writeallbytes "
        "writealltext writealllines appendalltext appendalllines writetextfile writetextfilesync "
        "file_put_contents": _save,
        "copy copy2 copyfile copytree copyfilesync copysync cp cpsync mv move movesync rename renamesync "
        "replace symlink symlinksync link symlink_to hardlink_to": _copy,
        "copyfileobj dump safe_dump pipeline": _dump,
        "pipe": _pipe,
        "make_archive": _make_archive,
        "extractall extract unpack_archive": _extract,
        "write write_text write_bytes writestr writelines writestring write_all writetext appendtext "
        "add": _write,
        "to_csv to_excel to_json to_parquet savefig save": _export,
        "createwritestream zipfile namedtemporaryfile gzipfile filewriter fileoutputstream streamwriter "
        "printwriter newbufferedwriter fileio": _open,
        "getvalue getbuffer": lambda call: call.world.stored(call.owner).plus(call.owner),
        "chdir": _change_folder,
        "mkdtemp mkdtempsync temporarydirectory": _temporary,
        "tofile append_to_file write_file append_file": _put,
    }
)
