"""What a call to an agent is estimated to cost, in dollars. An unknown cost is NaN, as is a sum with it."""

from __future__ import annotations

import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields
from pathlib import Path
from statistics import fmean

from skill_eval.agents.protocol import AgentRun, Rates
from skill_eval.core import storage
from skill_eval.errors import SkillEvalError
from skill_eval.skill.manifest import decode
from skill_eval.skill.yaml_scalars import YamlError
from skill_eval.skill.yaml_subset import Document, without_opening_marker

UNKNOWN = "unknown"
_EXAMPLE = "Dollars per million tokens: MODEL: {input: 3, output: 15, input_cache_read: 0.3}"
# The first release priced every model that had no estimate at these rates, under this name.
SONNET, SONNET_RATES = "sonnet", Rates(3, 15, 0.3, 3.75)
# Claude Code gives no estimate for a trial that is stopped early, as most trigger trials are.
# By version, since prices within one family differ tenfold.
LIST_PRICES = {
    "haiku 4.5": Rates(1, 5, 0.1, 1.25),
    "haiku 5.5": Rates(0.1, 0.5, 0.01, 0.125),
    **dict.fromkeys((SONNET, "sonnet 4", "sonnet 4.5", "sonnet 4.6"), SONNET_RATES),
    **dict.fromkeys(("sonnet 5", "sonnet 5.5"), Rates(2, 10, 0.2, 2.5)),
    **dict.fromkeys(("opus 4.5", "opus 4.6", "opus 4.7", "opus 4.8", "opus 5"), Rates(5, 25, 0.5, 6.25)),
    "opus 5.5": Rates(4, 20, 0.2, 5),
    "fable 5": Rates(10, 50, 1, 12.5),
    "fable 5.1": Rates(10, 50, 0.25, 12.5),
}
_CLAUDE_MODEL = re.compile(r"claude-([a-z]+)-(\d{1,2}(?:[-.]\d{1,2})?)(?!\d)")


@dataclass(frozen=True)
class Price:
    input_cost: float = 0.0
    output_cost: float = 0.0
    model: str = UNKNOWN  # whose prices these are

    @property
    def total_cost(self) -> float:
        return self.input_cost + self.output_cost


def price_of(run: AgentRun) -> Price:
    """By --model-costs, else the agent's own estimate, else the list price of a Claude model."""
    if run.rates:
        return _at(run.rates, run, run.model or "--model-costs")
    if run.cost_usd is not None:
        listed = _at(SONNET_RATES, run, "")  # only for the split between input and output
        share = listed.output_cost / listed.total_cost if listed.total_cost else 0.0
        return Price(run.cost_usd * (1 - share), run.cost_usd * share, run.model or "agent")
    if name := listed_as(run.model):
        return _at(LIST_PRICES[name], run, name)
    return Price(math.nan, math.nan) if run.usage.total else Price()


def listed_as(model: str | None) -> str | None:
    """Its name in `LIST_PRICES`, if it has one."""
    found = _CLAUDE_MODEL.search(model or "")
    name = f"{found[1]} {found[2].replace('-', '.')}" if found else ""
    return name if name in LIST_PRICES else None


def _at(rates: Rates, run: AgentRun, model: str) -> Price:
    usage = run.usage
    read = (
        usage.input_tokens * rates.input
        + usage.cache_read_input_tokens * rates.input_cache_read
        + usage.cache_creation_input_tokens * rates.input_cache_write
    )
    return Price(
        read / 1e6, usage.output_tokens * rates.output / 1e6, SONNET if rates == SONNET_RATES else model
    )


def mean_price(runs: Sequence[AgentRun]) -> Price:
    prices = [price_of(run) for run in runs] or [Price()]
    models = {price.model for price in prices if price.total_cost or price.model != UNKNOWN}
    return Price(
        fmean(price.input_cost for price in prices),
        fmean(price.output_cost for price in prices),
        ", ".join(sorted(models)) or UNKNOWN,
    )


def rates_for(costs: Mapping[str, Rates], *names: str | None) -> Rates | None:
    """`names` are the model's as reported and as asked for, which may lack its provider, and the agent's."""
    known = [name for name in names if name]
    exact = [costs[name] for name in known if name in costs]
    bare = [rates for key, rates in costs.items() if key.partition("/")[2] in known]
    return next(iter([*exact, *bare]), None)


def price_needed(model: str) -> str:
    return f"the price of {model} is unknown, so --max-cost needs it from --model-costs"


def read_costs(path: Path) -> dict[str, Rates]:
    """The file of Inspect's --model-cost-config. Cached tokens cost as others do, by default."""
    try:
        if path.suffix.lower() == ".json":
            table = storage.read_json(path)
        else:
            table = Document(without_opening_marker(decode(path.read_bytes()))).value
    except YamlError as error:
        raise SkillEvalError(f"{path} is not valid YAML: line {error.line}: {error}.", _EXAMPLE) from error
    if not isinstance(table, dict):
        raise SkillEvalError(f"{path} must give prices by model.", _EXAMPLE)
    return {model: _rates(given, f"{path}: {model}") for model, given in table.items()}


def _rates(given: object, where: str) -> Rates:
    names = [field.name for field in fields(Rates)]
    if not isinstance(given, dict) or not {"input", "output"} <= given.keys() <= set(names):
        raise SkillEvalError(
            f"{where} must have input and output, and no key but {', '.join(names)}.", _EXAMPLE
        )
    try:
        numbers = [float(str(given.get(name, given["input"]))) for name in names]
    except ValueError:
        numbers = [math.nan]
    if not all(0 <= number < math.inf for number in numbers):
        raise SkillEvalError(f"{where}: each price must be a number, not below 0.", _EXAMPLE)
    return Rates(*numbers)
