"""What a name, an import or a member means in Python, JavaScript or .NET. Library names are in lower case."""

from __future__ import annotations

import sys
from typing import TYPE_CHECKING

from skill_eval.audit.code import effects
from skill_eval.audit.code.events import Kind
from skill_eval.audit.code.parse.tree import HOLE
from skill_eval.audit.code.scopes import SELF, Class, Module
from skill_eval.audit.code.tables import by_name, names
from skill_eval.audit.code.values import (
    NOTHING,
    UNKNOWN_TEXTS,
    Value,
    collection,
    derived,
    either,
    element,
    literal,
    of_library,
)
from skill_eval.skill.languages import Language

if TYPE_CHECKING:
    from skill_eval.audit.code.scopes import Scope

ENVIRONMENTS = names("os.environ os.environb posix.environ process.env deno.env bun.env import.meta.env")
_GLOBALS = names(
    "builtins __builtins__ __builtin__ window globalthis global globals() vars() __builtins__.__dict__"
)
_SAME_LIBRARY = {"posix": "os", "nt": "os", "_pickle": "pickle", "fs-extra": "fs", "graceful-fs": "fs"}
# An own file of one of these names may hide the library from us, and not from the interpreter.
_LIBRARIES = sys.stdlib_module_names | names("requests httpx aiohttp urllib3 yaml paramiko dill")
_EXPORTS = by_name(
    {
        "os": names("environ getenv system popen dup2 remove unlink execv execl execvp"),
        "subprocess": names("run call check_call check_output popen getoutput"),
        "requests httpx": names("get post put patch request session client"),
        "urllib.request urllib2": names("urlopen urlretrieve request"),
        "socket": names("socket create_connection gethostbyname"),
        "pickle cpickle marshal dill yaml": names("load loads unsafe_load load_all"),
        "shutil": names("rmtree copy copyfile move"),
        "importlib": names("import_module"),
    }
)
_SAME_THING = names("name path fullname href default promises __dict__")
_WHOLE = names("to_h to_hash to_a inspect")
_NO_DATA = names("length size status status_code statuscode ok returncode")
_SPECIAL = ENVIRONMENTS | names(
    "sys.argv process.argv sys.stdin process.stdin $input sys.executable process.execpath os.sep path.sep "
    "os.path.sep $profile"
)


def is_exported(module: str, name: str) -> bool:
    """Whether `from module import *` brings a name that the analysis knows."""
    return name.lower() in _EXPORTS.get(module, ())


def reference(ref: str, scope: Scope, at: int) -> Value:
    if ref not in _SPECIAL:
        return of_library(ref)
    if ref in ENVIRONMENTS:
        return effects.sweep(scope.step(at)).with_ref(ref)
    if ref.endswith("argv"):
        argv = scope.module.argv
        return Value(element(collection(argv.items[1:])).texts, argv.marks)
    if ref in ("sys.stdin", "process.stdin", "$input"):
        return scope.analysis.stdin.with_ref(ref)
    if ref.endswith("sep"):
        return Value(("/",), ref=ref)
    known = {
        "sys.executable": "python",
        "process.execpath": "node",
        "$profile": "Microsoft.PowerShell_profile.ps1",
    }
    return literal(known[ref])


def imported(name: str, scope: Scope, at: int) -> Value:
    ref = name.lower().removeprefix("node:").removesuffix("/promises")
    value = reference(_SAME_LIBRARY.get(ref, ref), scope, at)
    analysis, importer = scope.analysis, scope.module.file
    modules = [
        Value(ref=value.ref, code=module)
        for file in analysis.own_files.imported(name, importer, scope.module.language)
        if file is not importer and file.language.is_code and (module := analysis.load(file, importer))
    ]
    if modules and ref.partition(".")[0] in _LIBRARIES:
        modules.append(value)
    return either(modules) if modules else value


def member(owner: Value, key: Value, scope: Scope, at: int, is_called: bool = False) -> Value:
    if not owner.others and len(key.texts) == 1:
        return member_named(owner, key.texts[0], key, scope, at, is_called)
    shapes = (owner, *owner.others) if owner.others else (owner,)
    keys = key.texts if owner.ref or owner.items else key.texts[:1]
    scope.analysis.budget.spent += len(shapes) * len(keys)
    return either([member_named(shape, name, key, scope, at, is_called) for shape in shapes for name in keys])


def member_named(owner: Value, name: str, key: Value, scope: Scope, at: int, is_called: bool) -> Value:
    if not (owner.ref or owner.marks or owner.items or owner.code):
        return owner if name.lower() in _SAME_THING or HOLE in name or name.isdigit() else NOTHING
    name = name[:80]
    if owner.code and (own := _own_member(owner, name, scope, at)):
        return own
    if owner.marks and not is_called and name not in _WHOLE:
        is_copied_variable = name.isupper() and name not in owner.keys and owner.marked(Kind.SWEEP)
        if owner.ref in ENVIRONMENTS or is_copied_variable:
            return variable(name, scope, at).plus(effects.looked_up(key, scope.step(at)))
        if name.isupper() or name.isdigit():
            owner = effects.narrowed(owner)
    if owner.items and (item := _item(owner, name, is_called)):
        return item
    ref = owner.ref
    if not ref and not owner.marks and owner.texts is UNKNOWN_TEXTS:
        return NOTHING
    lowered = name.lower()
    if lowered in _NO_DATA and not is_called:
        return NOTHING
    if lowered in _SAME_THING or HOLE in name or name.isdigit():
        if ref and HOLE in name:  # it could have been the name of a function
            scope.analysis.world.touches += 1
        return owner
    if not ref:
        return Value(UNKNOWN_TEXTS, owner.marks) if owner.marks else NOTHING
    if ref in _GLOBALS or ref == "sys.modules":
        return reference(lowered, scope, at)
    if owner.marks or "(" in ref:
        return of_library(f"{ref}.{lowered}").with_marks(owner.marks)
    if not is_called and "." not in ref[1:] and scope.analysis.own_files.has_module(name):
        path = name if ref == "." else f"{ref}.{name}"
        if (submodule := imported(path, scope, at)).code:
            return submodule
    return reference(f"{ref}.{lowered}", scope, at)


def _own_member(owner: Value, name: str, scope: Scope, at: int) -> Value | None:
    if isinstance(owner.code, Module):
        exported = owner.code.names
        return exported.get(name) or (either(list(exported.values())[:50]) if HOLE in name else None)
    if isinstance(owner.code, Class):
        if found := owner.code.member(name, with_heirs=owner.ref == SELF):
            return found
        if owner.code.library:
            return Value(marks=owner.marks, ref=f"{owner.code.library}().{name.lower()}"[:120])
        return derived([owner])
    return owner if name in ("call", "apply") else None


def _item(owner: Value, name: str, is_called: bool) -> Value | None:
    if HOLE in name:
        return element(owner)
    if name in owner.keys:
        item = owner.items[owner.keys.index(name)]
        if HOLE in owner.keys:  # a computed key may have replaced it
            item = item.plus(*owner.named(HOLE))
        return item if item.code or item.ref or not is_called else None
    if name.isdecimal() and not any(owner.keys):
        return owner.items[int(name)] if int(name) < len(owner.items) - 1 else owner.items[-1]
    is_closed = not is_called and not owner.ref and all(owner.keys) and HOLE not in owner.keys
    # A field that a mapping is known not to have holds none of what its other fields do.
    return NOTHING if is_closed and owner.marks == derived(owner.items).marks else None


def names_in(mapping: Value, scope: Scope) -> Value | None:
    """What going through the environment gives. None for anything else, or where it gives the values too."""
    if mapping.ref not in ENVIRONMENTS or mapping.others or len(mapping.marks) != 1:
        return None
    if scope.module.language not in (Language.PYTHON, Language.JAVASCRIPT):
        return None
    return effects.variable_names(mapping.marks[0].steps[0])


def variable(name: str, scope: Scope, at: int) -> Value:
    scope.analysis.world.touches += 1
    return NOTHING if HOLE in name else effects.variable(name, scope.step(at))
