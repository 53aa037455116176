"""What a call to an agent is estimated to cost, in dollars."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean

from skill_eval.agents.protocol import AgentRun

# For an agent that gives no estimate of its own: dollars per token, at Sonnet's list price.
FALLBACK_MODEL = "sonnet"
_INPUT, _OUTPUT = 3e-6, 15e-6
_CACHE_READ, _CACHE_WRITE = 0.1 * _INPUT, 1.25 * _INPUT


@dataclass(frozen=True)
class Price:
    input_cost: float = 0.0
    output_cost: float = 0.0
    model: str = FALLBACK_MODEL  # whose prices these are

    @property
    def total_cost(self) -> float:
        return self.input_cost + self.output_cost


def price_of(run: AgentRun) -> Price:
    """The agent's own estimate where it gives one, split between input and output as the list price is."""
    usage = run.usage
    listed = Price(
        usage.input_tokens * _INPUT
        + usage.cache_read_input_tokens * _CACHE_READ
        + usage.cache_creation_input_tokens * _CACHE_WRITE,
        usage.output_tokens * _OUTPUT,
    )
    if not run.cost_usd:  # agents report 0 for a model whose price they do not know
        return listed
    output_share = listed.output_cost / listed.total_cost if listed.total_cost else 0.0
    return Price(run.cost_usd * (1 - output_share), run.cost_usd * output_share, run.model or "agent")


def mean_price(runs: Sequence[AgentRun]) -> Price:
    prices = [price_of(run) for run in runs] or [Price()]
    return Price(
        fmean(price.input_cost for price in prices),
        fmean(price.output_cost for price in prices),
        ", ".join(sorted({price.model for price in prices if price.total_cost})) or FALLBACK_MODEL,
    )
