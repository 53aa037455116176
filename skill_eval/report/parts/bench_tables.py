"""The tables and sentences of a `bench` report."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Callable, Sequence

from skill_eval.agents.prices import SONNET
from skill_eval.core.statistics import Estimate
from skill_eval.evals.bench.published import SOURCE
from skill_eval.evals.bench.record import DIMENSIONS
from skill_eval.evals.bench.result import BenchResult, Comparison, Standing
from skill_eval.report.model import Table
from skill_eval.report.parts.numbers import (
    UNKNOWN,
    cell,
    count,
    dollars,
    points,
    rate_interval,
    ratio_interval,
    whole,
)
from skill_eval.report.parts.trials import cost_class_line

_MOST_ERRORS = 5
_SUITES = {"contractbench": "ContractBench", "practice": "practice tasks", "custom": "own tasks"}
VERDICTS = {
    "better": "The agent does better with the skill.",
    "worse": "The agent does worse with the skill.",
    "inconclusive": "No lift is shown: the data cannot tell this from no effect.",
    "incomplete": "No lift is claimed while episodes lack a score.",
}


def title(result: BenchResult) -> str:
    return _SUITES.get(result.record.setup.suite, result.record.setup.suite)


def size(result: BenchResult) -> str:
    setup = result.record.setup
    how = "reference solutions" if result.is_oracle else f"protocol {setup.protocol}"
    tasks = f"{count(len(result.record.tasks), 'task')}, {count(setup.runs, 'run')} each"
    return f"{tasks}; {how}, sandbox {setup.sandbox}, isolation {setup.isolation}"


def name_of(result: BenchResult, standing: Standing) -> str:
    model = "oracle" if result.is_oracle else cell(standing.condition.model)
    return f"{model} with {cell(standing.skill_name)}" if standing.skill_name else model


def lift_interval(found: Estimate | None) -> str:
    return f"{points(found.value)} ({points(found.low)} to {points(found.high)})" if found else UNKNOWN


def standings(result: BenchResult) -> Table:
    runs = result.record.setup.runs
    columns: dict[str, Callable[[Standing], str]] = {
        "": lambda each: name_of(result, each),
        "Passed": lambda each: f"{each.passed} of {each.scored}",
        "Pass rate (95%)": lambda each: rate_interval(each.pass_rate),
    }
    if runs > 1:
        columns[f"All {runs} pass"] = lambda each: rate_interval(each.all_pass)
    columns["Strict"] = lambda each: rate_interval(each.strict_rate)
    if not result.is_oracle:
        columns |= {"Tokens": lambda each: whole(each.mean_tokens), "Cost": lambda each: dollars(each.cost)}
    rows = [[show(each) for show in columns.values()] for each in result.standings]
    return Table(list(columns), rows, "<".ljust(len(columns), ">"))


def legend(result: BenchResult) -> list[str]:
    lines = ["Strict counts a pass only if the server's log shows the work."]
    if not result.is_oracle:
        unpriced = any(math.isnan(each.cost) for each in result.standings)
        basis = "; --model-costs gives the prices that are unknown" if unpriced else ""
        if any(each.cost and SONNET in each.priced_as.split(", ") for each in result.standings):
            basis = f", at Sonnet's list price where the log has none{basis}"
        lines.append(f"Tokens are per episode. Cost is in US dollars, for all episodes{basis}.")
    return lines


def facts(comparison: Comparison) -> list[str]:
    treated, found = comparison.treated, comparison.contrast
    lines = [f"The agent loaded the skill in {treated.loaded} of {count(treated.scored, 'episode')}."]
    if found and found.token_ratio:
        lines.append(f"Tokens with the skill, against those without: {ratio_interval(found.token_ratio)}")
    if found and (kind := found.cost_class):
        lines.append(cost_class_line(kind, comparison.complete))
    return lines


def splits(sides: Sequence[Standing], comparison: Comparison | None = None) -> Table:
    """Of one standing, or of the baseline and the treated side of `comparison`."""
    rows = []
    for dimension in DIMENSIONS:
        for value in dict.fromkeys(value for side in sides for value in side.splits[dimension]):
            rates = [side.splits[dimension].get(value) for side in sides]
            tasks = max(rate.cases for rate in rates if rate)
            lift = [lift_interval(comparison.splits[dimension].get(value))] if comparison else []
            rows.append((f"{dimension} {cell(value, 30)}", str(tasks), *map(rate_interval, rates), *lift))
    columns = ("Without", "With skill", "Lift (95%)") if comparison else ("Pass rate (95%)",)
    return Table(("", "Tasks", *columns), rows, "<>" + ">" * len(columns))


def label_shifts(comparison: Comparison) -> Table:
    rows = [
        (cell(each.label), str(each.without), str(each.with_skill), each.effect, lift_interval(each.change))
        for each in comparison.label_shifts
    ]
    return Table(("Failure label", "Without", "With skill", "As observed", "Points (95%)"), rows, "<>><>")


def labels(standing: Standing) -> Table:
    rows = [(cell(label), str(times)) for label, times in standing.labels.items()]
    return Table(("Failure label", "Episodes"), rows, "<>")


def tasks(result: BenchResult, sides: Sequence[Standing]) -> Table:
    def passes(side: Standing, task: str) -> str:
        passed, scored = side.by_task.get(task, (0, 0))
        missing = result.record.setup.runs - scored
        return f"{passed} of {scored}" + (f", {missing} unscored" if missing else "")

    rows = [(cell(task), *(passes(side, task) for side in sides)) for task in result.record.tasks]
    columns = ("Without", "With skill") if len(sides) > 1 else ("Passed",)
    return Table(("Task", *columns), rows, "<" + ">" * len(columns))


def unpaired(result: BenchResult) -> list[Standing]:
    """Those that no comparison shows."""
    paired = {id(side) for each in result.comparisons for side in (each.treated, each.baseline)}
    return [each for each in result.standings if id(each) not in paired]


def published(result: BenchResult) -> Table:
    rows = [(each.name, f"{each.pass_rate:.1%}", cell(", ".join(each.models))) for each in result.published]
    return Table(("Published model", "Pass rate", "In this run"), rows, "<><")


def published_line(result: BenchResult) -> str | None:
    setup = result.record.setup
    if result.published:
        return f"For reference, under the same protocol and with no skill, from {SOURCE}:"
    if setup.suite != "contractbench" or result.is_oracle:
        return None
    return cell(f"The published figures are left out: {'; '.join(setup.unlike_published)}.", 400)


def caveats(result: BenchResult) -> list[str]:
    lines = list(result.notes)
    if result.is_oracle:
        lines.append("This checks the set-up. It says nothing of any model or skill.")
    elif result.record.setup.isolation == "shared":
        lines.append("The agent could reach the server's files and the verifier's inputs.")
    if len(result.comparisons) > 1:
        lines.append("Each interval stands alone: the more comparisons, the likelier that one misleads.")
    for each in result.standings:
        name = name_of(result, each)
        if each.errored:
            errored = count(len(each.errored), "episode")
            lines.append(f"For {name}, {errored} errored and stayed out of every rate:")
            causes = Counter((episode.case_id, episode.error) for episode in each.errored)
            lines += [
                f"  {times} x {cell(task)}: {cell(error, 300)}"
                for (task, error), times in causes.most_common(_MOST_ERRORS)
            ]
        if each.not_run:
            lines.append(f"For {name}, {each.not_run} of {each.planned} episodes did not run.")
    if overloaded := sum(each.overloaded for each in result.standings):
        unfair = f"{count(overloaded, 'episode')} ran on a host too loaded to be fair to deadlines."
        lines.append(f"{unfair} Lower --jobs, or stop other work.")
    return lines


def gate_line(result: BenchResult) -> str:
    if not result.complete:
        return "some episodes have no score"
    if result.is_oracle:
        failed = {task for each in result.standings for task, (won, of) in each.by_task.items() if won < of}
        return (
            f"the oracle failed {cell(', '.join(sorted(failed)), 400)}" if failed else "every oracle passed"
        )
    if result.min_lift is None:
        return "every episode was scored; no --min-lift was set"
    gate = f"the lift's 95% interval must start at {result.min_lift:+g} points or above"
    short = [
        f"{name_of(result, each.treated)} starts at {100 * each.contrast.lift.low:+.1f}"
        for each in result.short_of_gate
        if each.contrast
    ]
    return f"{gate}; {', '.join(short)}" if short else f"{gate}, and does"
