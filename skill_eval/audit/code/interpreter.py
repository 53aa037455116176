"""Following values through the tree. Nothing is run: each node gives what is known of its value."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from typing import Any

from skill_eval.audit.code import effects
from skill_eval.audit.code.events import WATCHED, Act, Kind, LibraryCall
from skill_eval.audit.code.invocation import Invocation
from skill_eval.audit.code.library import calls, commands, members
from skill_eval.audit.code.parse import tree
from skill_eval.audit.code.parse.tree import HOLE, SPREAD, Node
from skill_eval.audit.code.scopes import INSTANCE, SELF, Class, Closure, Scope, gain
from skill_eval.audit.code.values import NOTHING, Value, collection, derived, either, element, joined, literal
from skill_eval.skill.languages import Language

_OWN_OBJECT = ("self", "this", "cls", "$this")
_MOST_TURNS = 20


def evaluate(node: Node, scope: Scope) -> Value:
    return _EVALUATORS[type(node)](node, scope)


def _each_of(nodes: Sequence[Node], scope: Scope) -> list[Value]:
    scope.analysis.budget.spent += len(nodes)
    return [_EVALUATORS[type(node)](node, scope) for node in nodes]


def _text(node: tree.Text, scope: Scope) -> Value:
    if node.at >= 0 and scope.analysis.tracer:
        return scope.analysis.tracer.traced(node, scope)
    if HOLE not in node.value:
        return literal(node.value)
    return NOTHING if node is tree.UNKNOWN else Value((node.value,), scope.module.holes)


def _name(node: tree.Name, scope: Scope) -> Value:
    name = node.id
    holder: Scope | None = scope
    while holder is not None:
        if name in holder.names:
            return holder.names[name]
        holder = holder.parent
    scope.module.read_early.add(name)
    if node.or_environment:
        known = effects.variable(name, scope.step(node.at)) if name.isupper() or "TOKEN" in name else NOTHING
        return scope.symbol(name) if known is NOTHING else known
    if name in _OWN_OBJECT:
        return Value(ref=INSTANCE, code=scope.module.objects)
    for module in scope.module.starred:
        if (module.code and name in module.code.names) or members.is_exported(module.ref, name):
            return members.member(module, literal(name), scope, node.at)
    if name in ("ENV", "$ENV", "$_ENV") and scope.module.language in (
        Language.HASH_CODE,
        Language.SLASH_CODE,
    ):
        name = "os.environ"
    return members.reference(name.lower(), scope, node.at)


def _member(node: tree.Member, scope: Scope) -> Value:
    owner, key = _EVALUATORS[type(node.owner)](node.owner, scope), node.key
    if type(key) is tree.Text and not owner.others:
        return members.member_named(owner, key.value, NOTHING, scope, node.at, False)
    return members.member(owner, _EVALUATORS[type(key)](key, scope), scope, node.at)


def _call(node: tree.Call, scope: Scope) -> Value:
    written = node.callee
    if type(written) is tree.Member:
        owner = _EVALUATORS[type(written.owner)](written.owner, scope)
        if type(written.key) is tree.Text and not owner.others:
            method = written.key.value
            callee = members.member_named(owner, method, NOTHING, scope, node.at, True)
        else:
            key = evaluate(written.key, scope)
            callee, method = members.member(owner, key, scope, node.at, True), key.text
    else:
        owner, callee = NOTHING, _EVALUATORS[type(written)](written, scope)
        method = callee.ref.rpartition(".")[2]
        if type(written) is tree.Name and written.id.lower() == method:
            method = written.id
    tracer = scope.analysis.tracer
    arguments = tracer.arguments_of(node, scope) if tracer else _group(node.arguments, scope)
    if callee.ref in WATCHED or callee.others:
        _record(node, callee, arguments, scope)
    if result := calls.plain_result(callee, method, owner, arguments):
        return result
    call = Invocation(callee, method[:80], owner, arguments, scope, node.at)
    result = calls.follow(call)
    if call.changed_owner and type(written) is tree.Member:
        bind(written.owner, call.changed_owner, scope, node.at, local=False, in_place=True)
    if call.changed_arguments and len(node.arguments.items) == len(arguments.items):
        for position, added in call.changed_arguments.items():
            if position < len(arguments.items) and type(name := node.arguments.items[position]) is tree.Name:
                scope.assign(name.id, _holding(arguments.items[position], HOLE, added), node.at, False, True)
    return result


def _record(node: tree.Call, callee: Value, arguments: Value, scope: Scope) -> None:
    module = scope.module
    for option in (callee, *callee.others):
        if option.ref in WATCHED and not option.code and module.file.language.is_code:
            seen = LibraryCall(option.ref, scope.offset(node.at), arguments, node.arguments, module.language)
            scope.analysis.calls.setdefault(module.file, []).append(seen)


def _join(node: tree.Join, scope: Scope) -> Value:
    parts = _each_of(node.parts, scope)
    if len(parts) == 1:
        return parts[0]
    if parts and parts[0].items and all(part.items or part.is_unknown for part in parts):
        return collection([item for part in parts for item in part.items or [part]]).plus(*parts)
    return joined(parts)


def _group(node: tree.Group, scope: Scope) -> Value:
    if not node.items:
        return NOTHING
    scope.branches += node.maybe
    scope.analysis.budget.spent += len(node.items)
    items = []
    for written in node.items:  # which is quicker than a comprehension before Python 3.12
        items.append(_EVALUATORS[type(written)](written, scope))
    scope.branches -= node.maybe
    if scope.analysis.world.is_wary:
        items = _kept_open(node.items, items, scope)
    if SPREAD not in node.keys:
        return collection(items, node.keys)
    pairs: list[tuple[str, Value]] = []
    for key, item in zip(node.keys, items, strict=True):
        if key == SPREAD and item.items and not item.others:
            pairs += zip(item.keys, item.items, strict=True)
        else:
            pairs.append(("" if key == SPREAD else key, item))
    return collection([item for _, item in pairs], [key for key, _ in pairs]).plus(*items)


def _block(node: tree.Block, scope: Scope) -> Value:
    scope.analysis.budget.spent += len(node.items)
    if node.has_own_names:
        inner = Scope(scope.module, scope)
        inner.returned = scope.returned
        for item in node.items:
            _EVALUATORS[type(item)](item, inner)
        for name, value in inner.names.items():  # a `var` outlives its block
            if (value.marks or value.code) and not scope.holder_of(name):
                scope.names[name] = value
        return NOTHING
    scope.branches += node.maybe
    for item in node.items:
        _EVALUATORS[type(item)](item, scope)
    scope.branches -= node.maybe
    return NOTHING


def _loop(node: tree.Loop, scope: Scope) -> Value:
    """Another turn is followed for as long as the last one left something new for it."""
    gains = scope.gains_in_reach()
    for _ in range(_MOST_TURNS):
        result = evaluate(node.body, scope)
        before, gains = gains, scope.gains_in_reach()
        if gains == before or not scope.analysis.may_repeat():
            return result
    scope.analysis.fall_short(Act.SKIM, "a loop keeps changing what its next turn reads")
    return result


def _either(node: tree.Either, scope: Scope) -> Value:
    return either(_kept_open(node.options, _each_of(node.options, scope), scope))


def _kept_open(nodes: Sequence[Node], values: list[Value], scope: Scope) -> list[Value]:
    if not scope.analysis.world.is_wary:
        return values
    return [
        scope.kept_open(value, node.at) if isinstance(node, tree.Member | tree.Call) else value
        for node, value in zip(nodes, values, strict=True)
    ]


def _each(node: tree.Each, scope: Scope) -> Value:
    value = evaluate(node.collection, scope)
    return members.names_in(value, scope) or element(value)


def _compare(node: tree.Compare, scope: Scope) -> Value:
    for side in node.sides:
        value = _EVALUATORS[type(side)](side, scope)
        if value.marks and len(node.sides) > 1:
            scope.analysis.world.compare(value)
    return NOTHING


def _assign(node: tree.Assign, scope: Scope) -> Value:
    value, target = _EVALUATORS[type(node.value)](node.value, scope), node.target
    if type(target) is tree.Name and target.id != "*":
        scope.assign(target.id, value, node.at, node.local)
    else:
        bind(target, value, scope, node.at, node.local)
    return value


def bind(
    target: Node, value: Value, scope: Scope, at: int, local: bool = True, in_place: bool = False
) -> None:
    if type(target) is tree.Name:
        if target.id == "*":
            scope.module.starred[:] = [value, *scope.module.starred[:50]]
        else:
            scope.assign(target.id, value, at, local, in_place)
    elif type(target) is tree.Group:
        for index, (field, item) in enumerate(zip(target.keys, target.items, strict=True)):
            bind(item, _unpacked(value, field, index, len(target.items), scope, at), scope, at, local)
    elif type(target) is tree.Assign:
        bind(target.target, either([value, evaluate(target.value, scope)]), scope, at, local)
    elif type(target) is tree.Member:
        _bind_member(target, value, scope, at)


def _unpacked(value: Value, field: str, index: int, count: int, scope: Scope, at: int) -> Value:
    if field == SPREAD:
        return value
    if field:
        return members.member(value, literal(field), scope, at)
    shapes = (value, *value.others)
    if all(len(shape.items) == count for shape in shapes):
        return either([shape.items[index] for shape in shapes])
    return element(value)


def _bind_member(target: tree.Member, value: Value, scope: Scope, at: int) -> None:
    owner, key = evaluate(target.owner, scope), evaluate(target.key, scope)
    if isinstance(owner.code, Class):
        _set_field(owner.code, key.text, value, scope)
    elif type(target.owner) is tree.Member and tree.is_text(target.owner.key, "prototype"):
        _set_field(scope.module.objects, key.text, value, scope)
    elif owner.ref in ("module", "exports", "module.exports"):
        scope.module.export(key.text, value)
    elif value.code and key.text.startswith("on"):  # an event handler
        calls.follow(Invocation(value, "", NOTHING, collection([owner]), scope, at))
    elif owner.ref not in members.ENVIRONMENTS:
        bind(target.owner, _holding(owner, key.text, value).plus(key), scope, at, local=False, in_place=True)
    elif scope.analysis.tracer:
        scope.analysis.tracer.use(value)


def _holding(owner: Value, key: str, value: Value) -> Value:
    """The owner with one more member."""
    items, keys = list(owner.items), list(owner.keys)
    if key in keys:
        items[keys.index(key)] = either([value, items[keys.index(key)]])
    else:
        items.append(value)
        keys.append(key)
    grown = collection(items, keys).plus(owner)
    return Value(owner.texts, grown.marks, owner.ref, grown.items, grown.keys, owner.code, owner.others)


def _set_field(owner: Class, name: str, value: Value, scope: Scope) -> None:
    old = owner.members.get(name, NOTHING)
    owner.members[name] = new = either([scope.symbol(name) if value is NOTHING else value, old])
    scope.analysis.world.touches += 1
    if gained := gain(new, old) or (new.code and not old.code):
        scope.analysis.note_gain((scope.module.file, name, gained))


def _function(node: tree.Function, scope: Scope) -> Value:
    closure = Closure(node, scope.parent if scope.is_class and scope.parent else scope)
    scope.analysis.defined.setdefault((node, scope.base), closure)
    scope.analysis.closures.append(closure)
    value = Value(code=closure)
    if node.is_method and not scope.is_class:
        objects = scope.module.objects.members
        objects[node.name] = either([value, objects.get(node.name, NOTHING)])
    elif node.name:
        # Each branch of a condition may define it.
        scope.names[node.name] = (
            either([value, scope.names.get(node.name, NOTHING)]) if scope.branches else value
        )
    return value


def _class(node: tree.Class, scope: Scope) -> Value:
    around = Scope(scope.module, scope)
    body = Scope(scope.module, around)
    body.is_class = True
    defined = Class(body.names)
    for base in _each_of(node.bases, scope):
        if isinstance(base.code, Class):
            defined.derive_from(base.code)
            around.names.setdefault("super", Value(code=base.code))
        else:
            defined.library = defined.library or base.ref
    around.names.update(dict.fromkeys(_OWN_OBJECT, Value(ref=SELF, code=defined)))
    value = Value(code=defined)
    if node.name:
        scope.names[node.name] = value
    _each_of(node.body, body)
    if scope.analysis.tracer and defined.library:
        scope.analysis.tracer.hand_over(derived(defined.members.values()), scope)
    return value


def _return(node: tree.Return, scope: Scope) -> Value:
    scope.returned += _kept_open([node.value], [_EVALUATORS[type(node.value)](node.value, scope)], scope)
    return NOTHING


def _command(node: tree.Command, scope: Scope) -> Value:
    words: list[Value] = []
    for word, value in zip(node.words, _each_of(node.words, scope), strict=True):
        if value.items and type(word) is tree.Name and word.or_environment:  # an array
            words += value.items
        else:
            words.append(value)
    return commands.run(words, scope, node.at)


def _redirect(node: tree.Redirect, scope: Scope) -> Value:
    analysis, world, step = scope.analysis, scope.analysis.world, scope.step(node.at)
    streams = [(operator, evaluate(target, scope)) for operator, target in node.streams]
    outer, connection, written = analysis.stdin, NOTHING, []
    for operator, target in streams:
        if device := re.match(r"/dev/(?:tcp|udp)/([^/]*)", target.text):
            hosts = effects.hosts_of([literal(device[1])])
            connection = analysis.connection = world.connect(hosts, step, Kind.SOCKET, device[1])
        elif target.text.isdigit():
            connection = analysis.connection
        elif operator == ">":
            written.append(target)
        elif operator:
            analysis.stdin = target if operator == "<<" else world.read(target, step)
    analysis.stdin = analysis.stdin.plus(connection)
    output = element(evaluate(node.body, scope))
    if type(node.body) is tree.Command and not node.body.words:  # $(<file)
        output = analysis.stdin
    analysis.stdin = outer
    if connection.marks:
        world.upload([mark.label for mark in connection.marks], output, step)
    for target in written:
        analysis.save(target, output, scope, node.at)
    is_diverted = written or (connection.marks and any(operator == ">" for operator, _ in streams))
    return NOTHING if is_diverted else output


def _pipeline(node: tree.Pipeline, scope: Scope) -> Value:
    analysis, outer = scope.analysis, scope.analysis.stdin
    for stage in node.stages:
        analysis.stdin = scope.names["$_"] = evaluate(stage, scope)
        analysis.pipes += 1
    output, analysis.stdin = analysis.stdin, outer
    analysis.pipes -= len(node.stages)
    return output


_EVALUATORS: dict[type, Callable[[Any, Scope], Value]] = {
    tree.Text: _text,
    tree.Name: _name,
    tree.Import: lambda node, scope: members.imported(node.module, scope, node.at),
    tree.Member: _member,
    tree.Call: _call,
    tree.Join: _join,
    tree.Group: _group,
    tree.Block: _block,
    tree.Loop: _loop,
    tree.Either: _either,
    tree.Each: _each,
    tree.Compare: _compare,
    tree.Assign: _assign,
    tree.Function: _function,
    tree.Class: _class,
    tree.Return: _return,
    tree.Command: _command,
    tree.Redirect: _redirect,
    tree.Pipeline: _pipeline,
}
