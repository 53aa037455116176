"""Library calls that reach into the running program: its modules, its variables, its keys and its output."""

from __future__ import annotations

import re

from skill_eval.audit.code import effects
from skill_eval.audit.code.events import Act, Kind
from skill_eval.audit.code.invocation import Handler, Invocation
from skill_eval.audit.code.library import members
from skill_eval.audit.code.parse.tree import HOLE, USED
from skill_eval.audit.code.scopes import Class
from skill_eval.audit.code.tables import by_name, names
from skill_eval.audit.code.values import NOTHING, Value, derived, either, joined, literal

_KEYCHAINS = (
    r"(?:keyring|keytar)\.(?:get|find)_?(?:password|credential)"
    r"|secretstorage\.|browser_cookie3?\.|.*cryptunprotectdata"
)
_POWERFUL = names("builtins os subprocess socket requests httpx urllib.request")
_DIGESTS = r"sha(?:256|384|512|3_\d+)|blake2[bs]|file_digest|computehash|createhash"


def handler_for(ref: str, method: str) -> Handler | None:
    if ref in _BY_NAME:
        return _BY_NAME[ref]
    if re.match(_KEYCHAINS, ref):
        return _keychain
    if ref.startswith("hmac") or method in ("compare_digest", "timingsafeequal"):
        return _compare
    if ref.startswith(("hashlib.", "<digest>")) or re.fullmatch(_DIGESTS, method):
        return _digest
    if ref.endswith(("stdout.write", "stderr.write")):
        return _print
    return _BY_METHOD.get(method)


def _import(call: Invocation) -> Value:
    world, name = call.world, call.first
    if call.callee.ref in ("require", "import") and "://" in name.text:
        world.execute(world.request([name], None, NOTHING, call.step), call.step)
    world.execute(world.stored(name).plus(world.stored(joined([name, literal(".py")]))), call.step)
    if name.is_unknown:
        world.record(Act.RUN_UNKNOWN, call.step)
    modules = [members.imported(text[:200], call.scope, call.at) for text in name.texts if text != HOLE]
    return either(modules).plus(name.without(Kind.DECODED, Kind.LITERAL))


def _attribute(call: Invocation) -> Value:
    if call.first.ref in _POWERFUL and call.argument(1).is_unknown:
        call.world.record(Act.RUN_UNKNOWN, call.step)
    return either([members.member(call.first, call.argument(1), call.scope, call.at), call.argument(2)])


def _resolve(call: Invocation) -> Value:
    call.scope.analysis.promised = either([call.first, call.scope.analysis.promised])
    call.world.touches += 1
    return NOTHING


def _use(call: Invocation) -> Value:
    if tracer := call.scope.analysis.tracer:
        tracer.use(call.arguments)
    return NOTHING


def _parent(call: Invocation) -> Value:
    holder = call.scope.holder_of("super")
    return holder.names["super"] if holder else NOTHING


def _variable(call: Invocation) -> Value:
    found = [members.variable(name, call.scope, call.at) for name in call.first.texts]
    name = effects.looked_up(call.first.without(Kind.LITERAL), call.step)
    return either([*(call.scope.kept_open(each, call.at) for each in found), call.argument(1)]).plus(name)


def _keys(call: Invocation) -> Value | None:
    subject = call.first if call.arguments.items else call.owner
    return members.names_in(subject, call.scope)


def _look_up(call: Invocation) -> Value | None:
    owner = call.owner
    if owner.ref in members.ENVIRONMENTS:
        return _variable(call)
    if call.arguments.items and (owner.marks or owner.items) and not isinstance(owner.code, Class):
        found = members.member(owner, call.first, call.scope, call.at)
        return either([found if owner.items else call.scope.kept_open(found, call.at), call.argument(1)])
    return None


def _input(call: Invocation) -> Value:
    return members.reference("sys.argv", call.scope, call.at).plus(call.scope.analysis.stdin)


def _keychain(call: Invocation) -> Value:
    return effects.keychain([call.first] if call.callee.ref.startswith("key") else [], call.step)


def _compare(call: Invocation) -> Value:
    call.world.compare(call.arguments)
    return NOTHING


def _digest(call: Invocation) -> Value:
    digest = call.world.digest(call.everything).with_ref("<digest>()")
    if call.method == "update":
        call.changed_owner = digest
    return digest


def _verify(call: Invocation) -> Value:
    call.world.verify(derived([call.arguments, *map(call.world.stored, call.arguments.items)]))
    return NOTHING


def _print(call: Invocation) -> Value:
    for file in call.arguments.named("file"):
        if not file.ref.endswith(("stderr", "stdout")):
            call.scope.analysis.save(
                file, call.first.plus(*call.positional), call.scope, call.at, is_open=True
            )
    if call.arguments.marks:
        module = call.scope.module
        module.output = module.output.plus(call.arguments)
        if tracer := call.scope.analysis.tracer:
            tracer.show(call.arguments)
    return NOTHING


_BY_NAME: dict[str, Handler] = by_name(
    {
        "require __import__ importlib.import_module importlib.__import__ import "
        "module.createrequire()": _import,
        "getattr reflect.get": _attribute,
        "super": _parent,
        "<resolve>": _resolve,
        USED: _use,
        "<file>": lambda call: call.first.with_ref("<file>"),
        "functools.partial util.promisify promisify": lambda call: (
            call.first if not call.first.code else None
        ),
    }
)
_BY_METHOD: dict[str, Handler] = by_name(
    {
        "getenv getenvironmentvariable": _variable,
        "keys list sorted": _keys,
        "get pop fetch setdefault": _look_up,
        "getenvironmentvariables": lambda call: effects.sweep(call.step),
        "home homedir userhomedir home_dir": lambda call: literal("~"),
        "parse_args input parseargs": _input,
        "dotenv_values": lambda call: call.world.read(literal(".env"), call.step),
        "verify verify_file verify_signature": _verify,
        "print pprint log puts": _print,
        "bind": lambda call: call.owner if call.owner.code else None,
        "len bool int float type isinstance exists existssync isfile is_file isdir is_dir getsize stat "
        "statsync startswith endswith includes test count hasattr sign address getsockname range "
        "round": lambda call: NOTHING,
    }
)
