"""What a name or a call means in Python, JavaScript or .NET. Names are in lower case."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from skill_eval.audit.code import effects
from skill_eval.audit.code.events import Kind
from skill_eval.audit.code.library import files, network, processes, strings
from skill_eval.audit.code.parse.tree import CLASS, HOLE
from skill_eval.audit.code.scopes import INSTANCE, Closure, Module
from skill_eval.audit.code.site import Site
from skill_eval.audit.code.values import NOTHING, Value, collection, derived, either, element, joined, literal
from skill_eval.audit.code.wording import names
from skill_eval.skill.languages import Language

if TYPE_CHECKING:
    from skill_eval.audit.code.scopes import Scope

ENVIRONMENTS = names("os.environ os.environb posix.environ process.env deno.env bun.env")
_GLOBALS = names("builtins __builtins__ window globalthis global globals() vars()")
_EXPORTED = names(
    "environ getenv system popen run call check_output get post put urlopen socket b64decode rmtree dup2"
)
_OWN_NAME = names("name path fullname href default promises")
_WHOLE = names("to_h to_hash to_a inspect")
_GIVES_NO_DATA = names(
    "len bool int float type isinstance exists existssync isfile is_file isdir is_dir getsize stat statsync "
    "startswith endswith includes test count hasattr sign"
)
_PRINTS = names("print pprint log puts")
_DIGESTS = r"sha(?:256|384|512|3_\d+)|blake2[bs]|file_digest|computehash"
_MUTATORS = names(
    "append add extend insert update push unshift set setdefault write writestr writelines attach "
    "set_content add_attachment set_payload add_header add_field setrequestheader setheader addfile"
)
_KEYCHAINS = (
    r"(?:keyring|keytar)\.(?:get|find)_?(?:password|credential)"
    r"|secretstorage\.|browser_cookie3?\.|.*cryptunprotectdata"
)
_SIGN_IN = names(
    "api_key apikey token auth password credentials access_token aws_secret_access_key env key_filename"
)
_CONTAINERS = (
    r"buffer|blob|file|url|form|mime|bytes|string|array|message|content|request|path|map|set|encoder|payload"
)


def is_exported(module: str, name: str) -> bool:
    """Whether `from module import *` is likely to have brought the name."""
    homes = {"environ getenv system popen dup2": "os", "run call check_output popen": "subprocess"}
    home = [owner for listed, owner in homes.items() if name.lower() in listed.split()]
    return name.lower() in _EXPORTED and (module in home if home else module not in homes.values())


def reference(ref: str, scope: Scope, at: int) -> Value:
    if ref in ENVIRONMENTS:
        return effects.sweep(scope.step(at))._replace(ref=ref)
    if ref in ("sys.argv", "process.argv"):
        return derived([scope.module.argv])._replace(
            texts=element(collection(scope.module.argv.items[1:])).texts
        )
    if ref in ("sys.stdin", "process.stdin", "$input"):
        return scope.run.stdin._replace(ref=ref)
    if ref in ("sys.executable", "process.execpath"):
        return literal("python" if ref[0] == "s" else "node")
    return Value(("/",), ref=ref) if ref in ("os.sep", "path.sep") else Value(ref=ref)


def imported(name: str, scope: Scope, at: int) -> Value:
    """An own file that takes a library's name is followed, and is still taken for the library."""
    if name == CLASS:
        return Value(ref=INSTANCE)
    value = reference(name.lower().removeprefix("node:").removesuffix("/promises"), scope, at)
    is_python = scope.module.language is Language.PYTHON
    file = scope.run.own_file(
        name.replace(".", "/") if is_python else name, scope.module.file, is_import=True
    )
    return value._replace(code=scope.run.load(file)) if file and file is not scope.module.file else value


def member(owner: Value, key: Value, scope: Scope, at: int, is_called: bool = False) -> Value:
    name = key.text[:80]
    if isinstance(owner.code, Module) and name in owner.code.names:
        return owner.code.names[name]
    if owner.ref == INSTANCE:
        found = scope.run.fields.get(name) or scope.run.methods.get(name) or scope.module.names.get(name)
        return found or derived([owner])
    if owner.marks and not is_called and name not in _WHOLE:
        if owner.ref in ENVIRONMENTS or (
            name.isupper() and name not in owner.keys and owner.marked(Kind.SWEEP)
        ):
            return _variables(key, scope, at)
        if name.isupper() or name.isdigit():
            owner = effects.narrowed(owner)
    if owner.items and not is_called:
        if name.isdecimal() and int(name) < len(owner.items):
            return owner.items[int(name)]
        if name in owner.keys and HOLE not in name:
            return owner.items[owner.keys.index(name)]
        if HOLE in name:
            return element(owner)
    if not is_called and name in ("length", "size", "status", "status_code", "ok", "returncode"):
        return NOTHING
    name = name.lower()
    if name in _OWN_NAME or HOLE in name or name.isdigit():
        return owner
    if owner.ref in _GLOBALS:
        return Value(ref=name)
    if not owner.marks and owner.ref and "(" not in owner.ref:
        is_package = owner.code or owner.ref in (".", "scripts", "lib")
        if is_package and not is_called and (submodule := imported(key.text, scope, at)).code:
            return submodule
        return reference(f"{owner.ref}.{name}"[:120], scope, at)
    return Value(marks=owner.marks, ref=f"{owner.ref}.{name}"[:120] if owner.ref else "")


def _variables(key: Value, scope: Scope, at: int) -> Value:
    found = [effects.variable(name, scope.step(at)) for name in key.texts if HOLE not in name]
    return either(found).plus(key)


def call(site: Site) -> tuple[Value, Value | None]:
    """The result, and the owner's new value if the call changes it."""
    run, code = site.scope.run, site.callee.code
    if isinstance(code, Module):
        code = code.names.get("default", NOTHING).code
    if isinstance(code, Closure):
        return run.invoke(code, site.arguments), None
    if site.callee.ref == INSTANCE:
        for constructor in filter(None, map(run.methods.get, ("__init__", "constructor"))):
            run.invoke(constructor.code, site.arguments)
        return Value(ref=INSTANCE, marks=site.arguments.marks), None
    result, changed = network.call(site) or (None, None)
    if result is None:
        result = (
            _reflection(site)
            or processes.call(site)
            or _source(site)
            or files.call(site)
            or strings.call(site)
        )
    if changed is None and site.method in _MUTATORS and (not site.owner.ref or "(" in site.owner.ref):
        added = collection([*site.owner.items, *site.positional]).plus(
            site.owner, site.arguments, result or NOTHING
        )
        changed = added._replace(texts=site.owner.texts, ref=site.owner.ref)
    if site.method in ("read", "read_file") and "configparser" in site.owner.ref:
        changed = site.owner.plus(result or NOTHING)
    return _callbacks(site, result or _opaque(site)), changed


def _callbacks(site: Site, result: Value) -> Value:
    """A function that is handed over gets what the call gives, or each element of its owner."""
    if site.method == "sub":  # it is handed no more than what a pattern matched
        return result
    for argument in site.arguments.items:
        if isinstance(argument.code, Closure) or argument.ref in ("eval", "exec", "child_process.exec"):
            passed = site.arguments.named("args")
            given = element(site.owner).plus(result) if site.method != "createserver" else result
            given = given._replace(ref=result.ref or given.ref)
            if site.method == "promise":
                given = Value(ref="<resolve>")
            inner = Site(
                argument,
                argument.ref,
                NOTHING,
                passed[0] if passed else collection([given] * 3),
                site.scope,
                site.at,
            )
            made = call(inner)[0]
            if site.method in ("map", "then", "flatmap"):
                return collection([made]) if site.method != "then" else made
            result = result.plus(
                made, site.scope.run.fields.get("<resolve>", NOTHING) if site.method == "promise" else NOTHING
            )
    return result


def _reflection(site: Site) -> Value | None:
    ref, scope = site.callee.ref, site.scope
    if ref in ("require", "__import__", "importlib.import_module", "import"):
        if ref in ("require", "import") and "://" in site.first.text:
            site.world.execute(site.world.request([site.first], NOTHING, NOTHING, site.step), site.step)
        site.world.execute(
            site.world.stored(site.first).plus(site.world.stored(joined([site.first, literal(".py")]))),
            site.step,
        )
        return imported(site.first.text[:200], scope, site.at).plus(site.first.without(Kind.DECODED))
    if ref == "getattr":
        return member(site.first, site.argument(1), scope, site.at)
    if site.method == "promisify":
        return site.first
    if ref == "<resolve>":
        scope.run.set_field(ref, site.first)
    return site.first._replace(ref=ref) if ref == "<file>" else None


def _source(site: Site) -> Value | None:
    ref, method, owner = site.callee.ref, site.method, site.owner
    is_lookup = method in ("get", "pop", "fetch", "setdefault") and bool(site.positional)
    if method in ("getenv", "getenvironmentvariable") or (is_lookup and owner.ref in ENVIRONMENTS):
        return either([_variables(site.first, site.scope, site.at), site.argument(1)])
    if is_lookup and (owner.marks or owner.items):
        return either([member(owner, site.first, site.scope, site.at), site.argument(1)])
    if method == "getenvironmentvariables":
        return effects.sweep(site.step)
    if method in ("home", "homedir", "userhomedir"):
        return literal("~")
    if method in ("parse_args", "input", "parseargs"):
        return reference("sys.argv", site.scope, site.at).plus(site.scope.run.stdin)
    if method == "dotenv_values":
        return site.world.read(literal(".env"), site.step)
    if re.match(_KEYCHAINS, ref):
        return effects.keychain(site.positional[:1] if ref.startswith("key") else [], site.step)
    if ref.startswith("hmac"):
        site.world.compare(site.arguments)
        return NOTHING
    if "hashlib." in ref or ref == "hashlib" or "createhash" in ref or re.fullmatch(_DIGESTS, method):
        digest = site.world.digest(site.everything)
        site.scope.run.set_field("<digest>", digest)
        return site.world.digest(site.scope.run.fields["<digest>"]) if "digest" in method else digest
    if method in ("verify", "verify_file", "verify_signature"):
        site.world.verify_downloads(site.step)
    if method in _PRINTS or ref.endswith("stdout.write"):
        site.scope.module.output = site.scope.module.output.plus(site.arguments)
    return NOTHING if method in _GIVES_NO_DATA or method in _PRINTS else None


def _opaque(site: Site) -> Value:
    """What goes into a call comes out of it, but for the key that a library's client signs in with."""
    arguments = site.arguments
    if arguments.marks:
        options = [arguments, *(item for item in arguments.items if item.keys)]
        is_client = site.is_constructor and not re.search(_CONTAINERS, site.method)
        if is_client or (
            site.method not in ("dict", "dumps", "stringify", "urlencode")
            and not re.search(_CONTAINERS, site.method)
            and any(option.named(*_SIGN_IN) for option in options)
        ):
            arguments = arguments.without(Kind.KEY) if not arguments.named("env") else NOTHING
    ref = f"{site.callee.ref}()"[:120] if site.callee.ref else ""
    return Value(marks=derived([site.owner, site.callee, arguments]).marks, ref=ref)
