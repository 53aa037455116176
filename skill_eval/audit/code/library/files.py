"""Library calls that read, write or delete files."""

from __future__ import annotations

import re

from skill_eval.audit.code.parse.tree import HOLE
from skill_eval.audit.code.site import Site
from skill_eval.audit.code.values import NOTHING, Value, derived, either, joined, literal
from skill_eval.audit.code.wording import names

_READS = r"open|read|load|archive|connect|database|file_get|^(?:add|write|addlocalf\w+|createfromdirectory)$"
_WRITES = names(
    "writefile writefilesync appendfile appendfilesync writeallbytes writealltext writetextfile "
    "file_put_contents"
)
_COPIES = names("copy copy2 copyfile copytree copyfilesync cpsync move rename renamesync")
_DELETES = names(
    "rmtree rm rmsync rmdirsync rimraf remove removesync unlink unlinksync emptydirsync rm_rf delete"
)


def call(site: Site) -> Value | None:
    world, method, owner = site.world, site.method, site.owner
    is_library = site.is_of_module
    if method in _DELETES:
        if method not in ("remove", "delete") or re.match(
            r"(?:os|fs|fs-extra|deno|io\.directory)\.", site.callee.ref
        ):
            world.delete(site.first if site.positional else owner, site.step)
    elif method in _WRITES:
        site.scope.run.save(site.first, site.argument(1), site.scope, site.at)
    elif method in _COPIES and is_library and len(site.positional) > 1:
        world.write(site.argument(1), world.read(site.first, site.step), site.step)
    elif method in ("copyfileobj", "dump", "pipeline"):
        world.write(site.argument(1), derived([site.first]), site.step)
    elif method == "pipe":
        world.write(site.first, derived([owner]), site.step)
        return site.first.plus(owner)
    elif method == "make_archive":
        content = world.read(either([*site.positional[2:], *site.arguments.named("root_dir")]), site.step)
        path = joined([site.first, literal("."), site.argument(1)])
        world.write(path, content, site.step)
        return path
    elif method in ("extractall", "extract", "unpack_archive"):
        world.unpacked = derived([site.everything, world.stored(site.first)])
    elif method in ("write", "write_text", "write_bytes", "writestr", "writelines", "add") and not is_library:
        is_archive = method in ("write", "add") and re.match("zipfile|tarfile", owner.ref)
        content = world.read(site.first, site.step) if is_archive else site.first.plus(site.arguments)
        site.scope.run.save(owner, content, site.scope, site.at)
        return derived([content])
    elif method in ("getvalue", "getbuffer"):
        return world.stored(owner).plus(owner)
    elif method in ("createwritestream", "zipfile", "namedtemporaryfile", "gzipfile") or "open" in method:
        path = site.first if is_library or owner is NOTHING else owner
        is_written = re.fullmatch(r"[wax][bt+:gz2]*", site.argument(path is not owner).text)
        content = NOTHING if is_written or "write" in method else world.read(path, site.step)
        texts = site.scope.run.symbol(site.at, site.scope).texts if path.text == HOLE else path.texts
        return Value(texts, content.plus(path).marks, site.callee.ref + "()" if site.callee.ref else "")
    elif re.search(_READS, method):
        is_handle = method in ("read", "readlines") and not owner.ref.startswith(("open", "io.open"))
        content = either([world.read(path, site.step) for path in (site.first, owner) if path.text != HOLE])
        return content.plus(site.everything) if content.marks or is_handle else None
    return None
