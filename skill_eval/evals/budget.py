"""Whether --max-cost can be kept to, as far as that is known before the first call."""

from __future__ import annotations

from collections.abc import Iterator

from skill_eval.agents.calls import AgentCalls
from skill_eval.agents.prices import listed_as, price_needed, rates_for
from skill_eval.agents.registry import built_in, is_blocking
from skill_eval.errors import SkillEvalError


def budget_obstacles(calls: AgentCalls, agent: str, model: str | None) -> Iterator[SkillEvalError]:
    """With some prices given, the name that the agent reports for its model may still be among them."""
    if calls.max_cost is None or calls.costs:
        return
    kind = built_in(agent)
    if kind and not kind.ESTIMATES_COST and not listed_as(model):
        yield SkillEvalError(f"{price_needed(model or agent)}.", _example(model or agent))


def budget_cautions(calls: AgentCalls, agent: str, model: str | None) -> Iterator[str]:
    """A custom runner reports no model, and perhaps no tokens."""
    if calls.max_cost is not None and is_blocking(agent) and not rates_for(calls.costs, model, agent):
        yield (
            f"{price_needed(model or agent)}, or the run stops after the first call that reports tokens. "
            + _example(model or agent)
        )


def _example(name: str) -> str:
    return f"That file gives dollars per million tokens, as in `{name}: {{input: 3, output: 15}}`."
