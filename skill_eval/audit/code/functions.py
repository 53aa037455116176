"""Calling the skill's own functions. Each is followed again for arguments that it has not had yet."""

from __future__ import annotations

from typing import TYPE_CHECKING

from skill_eval.audit.code import interpreter
from skill_eval.audit.code.events import Act, Kind
from skill_eval.audit.code.parse import tree
from skill_eval.audit.code.scopes import Closure, Outcome, Scope
from skill_eval.audit.code.values import (
    NOTHING,
    UNKNOWN_TEXTS,
    Value,
    collection,
    derived,
    either,
    fingerprint,
    origins,
    outline,
)

if TYPE_CHECKING:
    from skill_eval.audit.code.analysis import Analysis

_DEEPEST_CALLS = 60
_SMALL_FUNCTION = 60  # steps


def invoke(closure: Closure, arguments: Value) -> Outcome:
    analysis = closure.scope.analysis
    depth = analysis.active.get(closure.node, 0)
    if depth > 1 or (depth and not arguments.marks):  # it calls itself
        return derived([arguments]), {}
    state = _state(arguments, analysis)
    exact = hash((state, fingerprint(arguments), fingerprint(analysis.stdin)))
    outcome = closure.outcomes.get(exact)
    if outcome is None:
        rough = hash((state, _outline_for(closure, arguments)))
        if closure.times_followed and not analysis.budget.allows_detail:
            outcome = closure.outcomes.get(rough) or _skimmed(closure, arguments)
        elif closure.cost > _SMALL_FUNCTION:
            outcome = closure.outcomes.get(rough)
        if outcome is None and analysis.call_depth >= _DEEPEST_CALLS:
            analysis.fall_short(Act.GIVE_UP if arguments.marks else Act.SKIM, "its calls nest too deeply")
            outcome = derived([arguments]), {}
        if outcome is None:
            outcome = closure.outcomes[exact] = _follow(closure, arguments)
            closure.outcomes[hash((state, _outline_for(closure, arguments)))] = outcome
            return outcome
    analysis.world.touches += closure.acts
    analysis.runs += closure.runs
    if analysis.tracer and arguments.marks:  # the outcome is that of other strings
        if closure.acts:
            analysis.tracer.hand_over(arguments, analysis.tracer.caller or closure.scope)
        return outcome[0].plus(Value(marks=arguments.marked(Kind.LITERAL))), outcome[1]
    return outcome


def _state(arguments: Value, analysis: Analysis) -> object:
    """What else the outcome depends on, such as what the files that it is given now hold."""
    disk = analysis.world.disk
    if not disk.has_marks:
        return analysis.epoch
    return analysis.epoch, *[
        origins(disk.get(item)) for item in arguments.items if item.texts is not UNKNOWN_TEXTS
    ]


def _outline_for(closure: Closure, arguments: Value) -> object:
    """A large function is followed again only where this differs. Any word can matter to a command."""
    parts: list[object] = [outline(closure.scope.analysis.stdin), *map(outline, arguments.items)]
    if closure.runs:
        for given in arguments.items:
            words = given.items if not any(given.keys) else ()
            parts += [word.texts for word in (given, *words) if not word.is_unknown]
    return tuple(parts)


def _skimmed(closure: Closure, arguments: Value) -> Outcome | None:
    """With the budget for detail spent, a function is followed again only for marks."""
    analysis = closure.scope.analysis
    if origins(arguments):
        if analysis.budget.allows_more:
            return None
        analysis.fall_short(Act.GIVE_UP, "it takes too many steps to follow")
    analysis.fall_short(Act.SKIM, "its functions are called in too many ways to follow each")
    earlier, _ = next(reversed(closure.outcomes.values()), (NOTHING, {}))
    return derived([arguments, earlier]), {}


def _follow(closure: Closure, arguments: Value) -> Outcome:
    analysis, node = closure.scope.analysis, closure.node
    scope = Scope(closure.scope.module, closure.scope)
    touches, runs, spent = analysis.world.touches, analysis.runs, analysis.budget.spent
    closure.times_followed += 1
    analysis.active[node] = analysis.active.get(node, 0) + 1
    analysis.call_depth += 1
    try:
        positions = _bind_parameters(node.parameters, arguments, scope)
        interpreter.evaluate(node.body, scope)
    finally:
        analysis.active[node] -= 1
        analysis.call_depth -= 1
    closure.acts = closure.acts or analysis.world.touches != touches
    closure.runs = closure.runs or analysis.runs != runs
    closure.cost = max(closure.cost, analysis.budget.spent - spent)
    changed = {positions[name]: derived([scope.names[name]]) for name in scope.changed if name in positions}
    return either(scope.returned), changed


def _bind_parameters(parameters: list[tree.Node], arguments: Value, scope: Scope) -> dict[str, int]:
    """Gives the position among the arguments of each parameter that took one."""
    items, keys = arguments.items, arguments.keys
    by_name = {key.lower(): index for index, key in enumerate(keys) if key}
    unnamed = [index for index, key in enumerate(keys) if not key] if by_name else range(len(keys))
    positions = {}
    for number, parameter in enumerate(parameters):
        if type(parameter) is tree.Each:
            first = 0 if getattr(parameter.collection, "id", "") == "@" else min(number, len(unnamed))
            rest = [*unnamed[first:], *by_name.values()]
            gathered = collection([items[index] for index in rest], [keys[index] for index in rest])
            interpreter.bind(parameter.collection, gathered, scope, -1)
            continue
        target = parameter.target if type(parameter) is tree.Assign else parameter
        name = target.id if type(target) is tree.Name else ""
        position = by_name.pop(name.lower().lstrip("$"), None) if by_name else None
        if position is None and number < len(unnamed):
            position = unnamed[number]
        if position is None:
            interpreter.bind(parameter, NOTHING, scope, -1)
        else:
            interpreter.bind(target, items[position], scope, -1)
            positions[name] = position
    return positions
