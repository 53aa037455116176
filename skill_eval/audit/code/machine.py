"""Following values through the tree. Nothing is run: each node gives what is known of its value."""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import Any

from skill_eval.audit.code import effects
from skill_eval.audit.code.events import Kind
from skill_eval.audit.code.library import calls, commands
from skill_eval.audit.code.parse import tree
from skill_eval.audit.code.parse.tree import HOLE, Node
from skill_eval.audit.code.scopes import INSTANCE, Closure, Scope
from skill_eval.audit.code.site import Site
from skill_eval.audit.code.values import NOTHING, Value, collection, derived, either, element, joined, literal

_CALLS_ALWAYS_FOLLOWED = 2
_TELLING = re.compile(r"://|^[~/.]|/\.|^[A-Z]+_[A-Z_]+$|^\w+ -\w|^[\w-]+\.[\w.-]+$")


def evaluate(node: Node, scope: Scope) -> Value:
    scope.run.spend(1)
    return _EVALUATORS[type(node)](node, scope)


def _text(node: tree.Text, scope: Scope) -> Value:
    if node is tree.UNKNOWN:
        return NOTHING
    return Value((node.value,), scope.module.holes if HOLE in node.value else ())


def _name(node: tree.Name, scope: Scope) -> Value:
    if holder := scope.holder_of(node.id):
        return holder.names[node.id]
    if node.or_environment:
        known = effects.variable(node.id, scope.step(node.at)) if node.id.isupper() else NOTHING
        return scope.run.symbol(node.id, scope) if known is NOTHING else known
    if node.id in ("self", "this", "cls"):
        return Value(ref=INSTANCE)
    for module in scope.module.starred:
        if (module.code and node.id in module.code.names) or calls.is_exported(module.ref, node.id):
            return calls.member(module, literal(node.id), scope, node.at)
    return calls.reference("os.environ" if node.id == "ENV" else node.id.lower(), scope, node.at)


def _member(node: tree.Member, scope: Scope) -> Value:
    return calls.member(evaluate(node.owner, scope), evaluate(node.key, scope), scope, node.at)


def _call(node: tree.Call, scope: Scope) -> Value:
    owner = NOTHING
    if isinstance(node.callee, tree.Member):
        owner, key = evaluate(node.callee.owner, scope), evaluate(node.callee.key, scope)
        callee, method = calls.member(owner, key, scope, node.at, is_called=True), key.text[:80]
    else:
        callee = evaluate(node.callee, scope)
        method = callee.ref.rpartition(".")[2]
        if isinstance(node.callee, tree.Name) and node.callee.id.lower() == method:
            method = node.callee.id
    arguments = _group(node.arguments, scope)
    result, changed = calls.call(Site(callee, method, owner, arguments, scope, node.at))
    if changed is not None and isinstance(node.callee, tree.Member):
        bind(node.callee.owner, changed, scope, node.at, local=False)
    if method == "read" and owner.marks and len(arguments.items) == 3:  # .NET reads into its first argument
        bind(node.arguments.items[0], derived([owner]), scope, node.at, local=False)
    return result


def _join(node: tree.Join, scope: Scope) -> Value:
    parts = [evaluate(part, scope) for part in node.parts]
    if len(parts) == 1:
        return parts[0]
    if parts and parts[0].items and all(part.items or part.is_unknown for part in parts):
        return collection([item for part in parts for item in part.items or [part]])
    return joined(parts)


def _group(node: tree.Group, scope: Scope) -> Value:
    scope.branches += node.maybe
    items = [evaluate(item, scope) for item in node.items]
    scope.branches -= node.maybe
    return collection(items, node.keys)


def _compare(node: tree.Compare, scope: Scope) -> Value:
    for side in node.sides:
        if (value := evaluate(side, scope)).marks and not isinstance(side, tree.Assign):
            scope.run.world.compare(value)
    return NOTHING


def _assign(node: tree.Assign, scope: Scope) -> Value:
    value = evaluate(node.value, scope)
    bind(node.target, value, scope, node.at, node.local)
    return value


def bind(target: Node, value: Value, scope: Scope, at: int, local: bool = True) -> None:
    if isinstance(target, tree.Name):
        scope.assign(target.id, value, at, local)
    elif isinstance(target, tree.Group):
        for index, (field, item) in enumerate(zip(target.keys, target.items, strict=True)):
            if field:
                part = calls.member(value, literal(field), scope, at)
            else:
                part = value.items[index] if len(value.items) == len(target.items) else element(value)
            bind(item, part, scope, at, local)
    elif isinstance(target, tree.Assign):
        bind(target.target, either([value, evaluate(target.value, scope)]), scope, at, local)
    elif isinstance(target, tree.Member):
        owner, key = evaluate(target.owner, scope), evaluate(target.key, scope)
        if owner.ref == INSTANCE:
            scope.run.set_field(key.text, scope.run.symbol(key.text, scope) if value is NOTHING else value)
        elif owner.ref in ("module", "exports", "module.exports"):
            scope.module.export(key.text, value)
        elif value.code and key.text.startswith("on"):  # an event handler
            calls.call(Site(value, "", NOTHING, collection([owner]), scope, at))
        elif owner.ref not in calls.ENVIRONMENTS:
            grown = collection([value, *owner.items], [key.text, *owner.keys]).plus(owner, key)
            bind(target.owner, grown._replace(texts=owner.texts, ref=owner.ref), scope, at, local=False)


def _function(node: tree.Function, scope: Scope) -> Value:
    value = Value(code=scope.run.closure(node, scope))
    if node.is_method:
        scope.run.methods[node.name] = value
    elif node.name:
        scope.names[node.name] = value
    return value


def _return(node: tree.Return, scope: Scope) -> Value:
    scope.returned.append(evaluate(node.value, scope))
    return NOTHING


def invoke(closure: Closure, arguments: Value) -> Value:
    """After its first calls, a function is followed again only for arguments that could matter."""
    run = closure.scope.run
    telling = tuple(
        (index, *((mark.kind, mark.label) for mark in item.marks), *texts, item.code)
        for index, item in enumerate(arguments.items)
        if (texts := [text for text in _texts(item) if _TELLING.search(text[:200])])
        or item.marks
        or item.code
        or run.world.stored(item).marks
    )
    signature = (run.epoch, telling)
    if closure.is_active:
        return derived([arguments])
    if signature in closure.results and closure.calls >= _CALLS_ALWAYS_FOLLOWED:
        return closure.results[signature]
    closure.calls += 1
    scope = Scope(closure.scope.module, closure.scope)
    positional = [item for key, item in zip(arguments.keys, arguments.items, strict=True) if not key]
    for index, parameter in enumerate(closure.node.parameters):
        name = parameter.target if isinstance(parameter, tree.Assign) else parameter
        named = arguments.named(name.id.lower().lstrip("$")) if isinstance(name, tree.Name) else []
        given = named or positional[index : index + 1]
        if isinstance(parameter, tree.Each):
            bind(parameter.collection, arguments, scope, -1)
        else:
            bind(name if given else parameter, given[0] if given else NOTHING, scope, -1)
    closure.is_active = True
    try:
        evaluate(closure.node.body, scope)
    finally:
        closure.is_active = False
    closure.results[signature] = result = either(scope.returned)
    return result


def _texts(value: Value) -> list[str]:
    return [*value.texts, *(item.text for item in value.items)]


def _command(node: tree.Command, scope: Scope) -> Value:
    words: list[Value] = []
    for word in node.words:
        value = evaluate(word, scope)
        words += (
            value.items if value.items and isinstance(word, tree.Name) and word.or_environment else [value]
        )
    return commands.run(words, scope, node.at)


def _redirect(node: tree.Redirect, scope: Scope) -> Value:
    run, step = scope.run, scope.step(node.at)
    streams = [(operator, evaluate(target, scope)) for operator, target in node.streams]
    outer, connection = run.stdin, NOTHING
    for operator, target in streams:
        if device := re.match(r"/dev/(?:tcp|udp)/([^/]*)", target.text):
            hosts = effects.hosts_of([literal(device[1])])
            connection = run.connection = run.world.connect(hosts, step, Kind.SOCKET)
        elif target.text.isdigit():
            connection = run.connection
        elif operator.startswith("<"):
            run.stdin = target if operator == "<<" else run.world.read(target, step)
    run.stdin = run.stdin.plus(connection) if connection.marks else run.stdin
    output = element(evaluate(node.body, scope))
    if isinstance(node.body, tree.Command) and not node.body.words:  # $(<file)
        output = run.stdin
    run.stdin = outer
    if connection.marks:
        run.world.send([mark.label for mark in connection.marks], output, step)
    written = [target for operator, target in streams if operator == ">"]
    for target in written:
        run.save(target, output, scope, node.at)
    return NOTHING if written else output


def _pipeline(node: tree.Pipeline, scope: Scope) -> Value:
    run, outer = scope.run, scope.run.stdin
    for stage in node.stages:
        run.stdin = scope.names["$_"] = evaluate(stage, scope)
    output, run.stdin = run.stdin, outer
    return output


_EVALUATORS: dict[type, Callable[[Any, Scope], Value]] = {
    tree.Text: _text,
    tree.Name: _name,
    tree.Import: lambda node, scope: calls.imported(node.module, scope, node.at),
    tree.Member: _member,
    tree.Call: _call,
    tree.Join: _join,
    tree.Group: _group,
    tree.Either: lambda node, scope: either([evaluate(option, scope) for option in node.options]),
    tree.Each: lambda node, scope: element(evaluate(node.collection, scope)),
    tree.Compare: _compare,
    tree.Assign: _assign,
    tree.Function: _function,
    tree.Return: _return,
    tree.Command: _command,
    tree.Redirect: _redirect,
    tree.Pipeline: _pipeline,
}
