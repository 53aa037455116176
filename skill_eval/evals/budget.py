"""Whether --max-cost can be kept to, as far as that is known before the first call."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator

from skill_eval.agents.calls import AgentCalls
from skill_eval.agents.prices import listed_as, price_needed, rates_for
from skill_eval.agents.registry import built_in, is_blocking
from skill_eval.errors import SkillEvalError

# Claude Code's aliases, and Claude's names with each provider.
_CLAUDES_OWN = re.compile(r"(?:default|best|fable|opus|sonnet|haiku)|(?:[\w.]+\.)?claude-", re.I)


def budget_obstacles(calls: AgentCalls, agent: str, model: str | None) -> Iterator[SkillEvalError]:
    """With some prices given, the name that the agent reports for its model may still be among them."""
    if calls.max_cost is None or calls.costs:
        return
    kind = built_in(agent)
    if kind and not kind.ESTIMATES_COST and not listed_as(model):
        yield SkillEvalError(f"{price_needed(model or agent)}.", _example(model or agent))


def budget_cautions(calls: AgentCalls, agent: str, model: str | None) -> Iterator[str]:
    """Where only a call can show that the price is unknown."""
    if calls.max_cost is None:
        return
    judge = (calls.judge_agent, calls.judge_model)
    callers = [] if any(budget_obstacles(calls, agent, model)) else [(agent, model)]
    for name, its_model in callers + ([judge] if judge != (agent, model) else []):
        if caution := _caution(calls, name, its_model):
            yield f"{caution}. {_example(its_model or name)}"


def _caution(calls: AgentCalls, agent: str, model: str | None) -> str:
    if rates_for(calls.costs, model, agent):
        return ""
    kind, needed = built_in(agent), price_needed(model or agent)
    stop = "the run stops after the first call that reports tokens"
    if is_blocking(agent):  # it reports no model
        return f"{needed}, or {stop}"
    if not kind or listed_as(model):
        return ""
    if not kind.ESTIMATES_COST:
        return f"{needed}, or {stop}"
    if agent == "claude" and _CLAUDES_OWN.match(model or os.environ.get("ANTHROPIC_MODEL") or "default"):
        return ""
    return (
        f"unless {agent} knows the price of {model or 'its model'}, --max-cost needs --model-costs, or {stop}"
    )


def _example(name: str) -> str:
    return f"That file gives dollars per million tokens, as in `{name}: {{input: 3, output: 15}}`."
