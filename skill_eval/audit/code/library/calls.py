"""What a call does: one of the skill's own, one of a library that is known, or any other."""

from __future__ import annotations

import re
from functools import lru_cache

from skill_eval.audit.code.events import Kind
from skill_eval.audit.code.invocation import Handler, Invocation
from skill_eval.audit.code.library import files, network, processes, runtime, strings
from skill_eval.audit.code.scopes import INSTANCE, Class, Closure, Module
from skill_eval.audit.code.tables import names
from skill_eval.audit.code.values import (
    NOTHING,
    UNKNOWN_TEXTS,
    Value,
    collection,
    derived,
    either,
    element,
    of_library,
)

_MUTATORS = names(
    "append add extend insert update push unshift set setdefault write writestr writelines attach "
    "set_content add_attachment set_payload add_header add_field setrequestheader setheader addfile"
)
_SIGN_IN = names(
    "api_key apikey token auth password credentials access_token aws_secret_access_key env key_filename"
)
_CONTAINERS = (
    r"buffer|blob|file|url|form|mime|bytes|string|array|message|content|request|path|map|set|encoder|payload"
)
_SERIALISERS = names("dict dumps stringify urlencode")
_RUNNERS = names("eval exec child_process.exec child_process.execsync os.system")


@lru_cache(maxsize=8192)
def _handlers(ref: str, method: str) -> tuple[Handler, ...]:
    found = (library.handler_for(ref, method) for library in (network, processes, runtime, files, strings))
    return tuple(filter(None, found))


@lru_cache(maxsize=8192)
def _is_known(ref: str, written: str) -> bool:
    return written.lower() in _MUTATORS or bool(_handlers(ref, written.lower()[:80]))


def plain_result(callee: Value, method: str, owner: Value, arguments: Value) -> Value | None:
    """Most calls are of an unknown function with no marks or code to pass on. None for any other."""
    if callee.code or callee.others or callee.marks or owner.marks or arguments.marks:
        return None
    if _is_known(callee.ref, method):
        return None
    for argument in arguments.items:
        if argument.code or argument.ref in _RUNNERS:
            return None
    return of_library(callee.ref + "()") if callee.ref else NOTHING


def follow(call: Invocation) -> Value:
    callee = call.callee
    if not callee.others:
        return _own(call) if callee.code else _library(call)
    results = []
    for option in (callee, *callee.others):
        call.callee = option
        if call.owner is NOTHING:
            call.method = option.ref.rpartition(".")[2]
        results.append(_own(call) if option.code else _library(call))
    return either(results)


def _own(call: Invocation) -> Value:
    code, analysis = call.callee.code, call.scope.analysis
    if isinstance(code, Module):
        code = code.names.get("default", NOTHING).code
    if isinstance(code, Closure):
        result, call.changed_arguments = analysis.invoke(code, call.arguments)
        is_old_class = result is NOTHING and call.is_constructor and code.node.name
        return Value(ref=INSTANCE, code=code.scope.module.objects) if is_old_class else result
    if not isinstance(code, Class):
        return _library(call)
    if (
        call.callee.ref == INSTANCE
        and (method := code.member("__call__"))
        and isinstance(method.code, Closure)
    ):
        return analysis.invoke(method.code, call.arguments)[0]
    constructor = code.member("__init__") or code.member("constructor")
    if constructor and isinstance(constructor.code, Closure):
        analysis.invoke(constructor.code, call.arguments)
    return Value(ref=INSTANCE, marks=call.arguments.marks, code=code)


def _library(call: Invocation) -> Value:
    result = None
    for handler in _handlers(call.callee.ref, call.method):
        if result := handler(call):
            break
    if call.method in _MUTATORS and not call.changed_owner and not call.is_of_module:
        call.changed_owner = _grown(call, result or NOTHING)
    if result is None:
        result = _unknown(call)
    for argument in call.arguments.items:
        if argument.code or (argument.ref in _RUNNERS and call.callee.ref not in _RUNNERS):
            result = _called_back(call, argument, result)
    return result


def _grown(call: Invocation, result: Value) -> Value | None:
    owner = call.owner
    if not (
        call.arguments.marks or result.marks or owner.items or not call.first.is_unknown or call.first.items
    ):
        return None
    items, keys = list(owner.items), list(owner.keys)
    if call.method in ("extend", "update") and call.first.items:
        items += call.first.items
        keys += call.first.keys
    else:
        items += call.arguments.items
        keys += call.arguments.keys
    grown = collection(items, keys).plus(owner, call.arguments, result)
    return Value(owner.texts, grown.marks, owner.ref, grown.items, grown.keys, owner.code, owner.others)


def _called_back(call: Invocation, function: Value, result: Value) -> Value:
    """A function that is handed over gets what the call gives, or each element of its owner."""
    analysis, method = call.scope.analysis, call.method
    if method == "sub" or not (isinstance(function.code, Closure) or function.ref in _RUNNERS):
        return result  # `sub` hands it no more than what a pattern matched
    if method == "promise":
        given, analysis.promised = Value(ref="<resolve>"), NOTHING
    elif method == "createserver":
        given = result
    elif function is call.first and len(call.positional) > 1:  # as in map(function, items)
        given = element(call.argument(1)) if method in ("map", "filter") else call.argument(1)
    else:
        given = element(call.owner).plus(result)
        given = given.with_ref(result.ref or given.ref)
    passed = call.arguments.named("args")
    arguments = passed[0] if passed else collection((given, given, given))
    made = follow(
        Invocation(function, function.ref.rpartition(".")[2], NOTHING, arguments, call.scope, call.at)
    )
    if method in ("map", "flatmap"):
        return collection([made])
    if method == "then":
        return made
    return result.plus(made, analysis.promised) if method == "promise" else result.plus(made)


def _unknown(call: Invocation) -> Value:
    """What goes into a call comes out of it, but for the key that a library's client signs in with."""
    arguments, callee = call.arguments, call.callee
    ref = f"{callee.ref}()"[:120] if callee.ref else ""
    if not (arguments.marks or callee.marks or call.owner.marks):
        return Value(UNKNOWN_TEXTS, (), ref) if ref else NOTHING
    if tracer := call.scope.analysis.tracer:
        tracer.unknown_call(call)
    if arguments.marks and not re.search(_CONTAINERS, call.method):
        signs_in = call.method not in _SERIALISERS and call.option(*_SIGN_IN)
        if call.is_constructor or signs_in:
            arguments = NOTHING if arguments.named("env") else arguments.without(Kind.KEY)
    return Value(UNKNOWN_TEXTS, derived([call.owner, callee, arguments]).marks, ref)
