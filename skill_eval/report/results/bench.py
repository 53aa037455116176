"""What a skill adds on tasks that a server verifies. Its JSON is bench.json."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import asdict

from skill_eval.evals.bench.published import SOURCE
from skill_eval.evals.bench.record import Episode
from skill_eval.evals.bench.result import BenchResult, Comparison, Splits, Standing
from skill_eval.report.model import (
    Badge,
    Block,
    Bullets,
    Check,
    Description,
    Document,
    Json,
    Line,
    Link,
    Listing,
    Paragraph,
    Section,
    Status,
    Suite,
    Tone,
    verdict_badge,
)
from skill_eval.report.parts import bench_tables as tables
from skill_eval.report.parts.numbers import (
    cell,
    count,
    difference_figure,
    difference_row,
    estimate,
    mean,
    meaning_of,
    partial,
    percent,
    rate_figure,
    rate_interval,
    usd,
)
from skill_eval.report.parts.sentences import sentences
from skill_eval.report.parts.trial_json import cost_class, stored_form
from skill_eval.report.plots import CostPlot, CostSeries, Interval, IntervalPlot

_TONES: dict[str, Tone] = {"better": "good", "worse": "bad", "inconclusive": "info", "incomplete": "warn"}
_FINDINGS = {
    "better": "the skill helps",
    "worse": "the skill harms",
    "inconclusive": "the data cannot tell whether the skill helps",
}


class Bench(Description[BenchResult]):
    def data(self) -> Json:
        return stored_form(bench_data(self.result))

    def document(self) -> Document:
        result = self.result
        blocks: list[Block] = [Paragraph(line.strip(), "warn") for line in tables.caveats(result)]
        blocks += [tables.standings(result), Paragraph(" ".join(tables.legend(result)))]
        blocks += [
            _comparison(result, each, f"lift-{number}") for number, each in enumerate(result.comparisons, 1)
        ]
        blocks += [_alone(result, each) for each in tables.unpaired(result)]
        blocks += _cost_plot(result)
        if reference := tables.published_line(result):
            blocks.append(Section("Published figures", [Paragraph(reference), tables.published(result)]))
        blocks.append(
            Paragraph(("The transcripts are in Inspect's logs: ", Listing(result.record.logs, None, None)))
        )
        return Document(
            "Bench", tables.title(result), tables.size(result), self._verdict(), blocks, _answer(result)
        )

    def suites(self) -> Sequence[Suite]:
        result = self.result
        gate = f"{self._verdict().text}: {tables.gate_line(result)}."
        log = [gate, tables.size(result), *tables.caveats(result)]
        return [Suite(f"bench {tables.title(result)}", _checks(result, gate), log)]

    def _verdict(self) -> Badge:
        """A pass that no gate stands behind must not read as a verdict on the skill."""
        result = self.result
        if result.complete and result.min_lift is None and not result.is_oracle:
            return Badge("COMPLETE", "info")
        return verdict_badge(result.passed, result.complete)


def _answer(result: BenchResult) -> Line:
    gate = tables.gate_line(result)
    gate = f"{gate[0].upper()}{gate[1:]}."
    if not result.complete:
        return (
            f"{gate} Any figure here is partial. To finish, add --resume to the command that began the run."
        )
    if result.is_oracle:
        return gate
    lines: list[Line] = [
        (
            "For ",
            Link(tables.name_of(result, each.treated), f"lift-{number}"),
            f", {_FINDINGS[each.verdict]}: the agent passed "
            f"{percent(each.contrast.treated.pass_rate.value)} with it "
            f"and {percent(each.contrast.baseline.pass_rate.value)} without.",
        )
        for number, each in enumerate(result.comparisons, 1)
        if each.contrast
    ]
    lines += [
        f"The agent on {tables.name_of(result, each)} passed "
        f"{each.passed} of {count(each.scored, 'episode')}."
        for each in tables.unpaired(result)
    ]
    return sentences(*lines, gate) if result.passed else sentences(gate, *lines)


def _comparison(result: BenchResult, comparison: Comparison, anchor: str) -> Section:
    treated, found = comparison.treated, comparison.contrast
    blocks: list[Block] = [Paragraph(tables.VERDICTS[comparison.verdict], _TONES[comparison.verdict])]
    if found:
        figures = [
            difference_figure("Lift", found.lift, "task"),
            rate_figure("Pass rate with the skill", found.treated.pass_rate),
            rate_figure("Pass rate without", found.baseline.pass_rate),
        ]
        rows = [difference_row(f"All {count(found.lift.cases, 'task')}", found.lift)]
        rows += [difference_row(cell(name, 30), lift) for name, lift in comparison.splits["category"].items()]
        blocks += [
            partial(figures, comparison.complete),
            meaning_of("The lift is the pass rate with the skill minus the rate without", found.lift, "task"),
            IntervalPlot(
                "Lift by category, in points (95% interval)",
                rows,
                ("worse with the skill", "better with the skill"),
            ),
        ]
    sides = comparison.baseline, treated
    blocks += [
        Bullets(tables.facts(comparison)),
        tables.label_shifts(comparison),
        Section("By category, family and tier", [tables.splits(sides, comparison)], "open"),
        Section("By task", [tables.tasks(result, sides)], "closed", size="detail"),
    ]
    return Section(tables.name_of(result, treated), blocks, anchor=anchor)


def _alone(result: BenchResult, standing: Standing) -> Section:
    blocks: list[Block] = [
        tables.labels(standing),
        Section("By category, family and tier", [tables.splits([standing])], "open"),
        Section("By task", [tables.tasks(result, [standing])], "closed", size="detail"),
    ]
    return Section(tables.name_of(result, standing), blocks)


def _cost_plot(result: BenchResult) -> list[Block]:
    series = [
        CostSeries(
            each.mean_tokens,
            Interval(tables.name_of(result, each), found.value, found.low, found.high, rate_interval(found)),
        )
        for each in result.standings
        if (found := each.pass_rate) and each.mean_tokens
    ]
    plot = CostPlot("Pass rate against tokens", "Tokens per episode", series)
    return [Section("Cost", [plot], size="bulky")] if len(series) > 1 else []


def _checks(result: BenchResult, gate: str) -> list[Check]:
    status: Status = "errored" if not result.complete else "passed" if result.passed else "failed"
    checks = [Check("bench", status, "\n".join([gate, *tables.caveats(result)]))]
    for each in result.comparisons:
        lift = tables.lift_interval(each.contrast.lift if each.contrast else None)
        message = f"Lift in points (95% interval): {lift}. {tables.VERDICTS[each.verdict]}"
        status = "passed" if each.verdict == "better" else "warning" if each.verdict == "worse" else "notice"
        if not each.complete:
            status = "errored"
        elif result.min_lift is not None and not each.reaches(result.min_lift):
            status = "failed"
        checks.append(Check(tables.name_of(result, each.treated), status, message))
    return checks


def bench_data(result: BenchResult) -> Json:
    """`evals.bench.stored` reads back the setup, the tasks and the episodes."""
    record = result.record
    reference = {"source": SOURCE, "rates": [asdict(each) for each in result.published]}
    return {
        "timestamp": record.timestamp,
        "complete": result.complete,
        "passed": result.passed,
        "min_lift_points": result.min_lift,
        "setup": asdict(record.setup),
        "comparisons": [_comparison_data(each, result.min_lift) for each in result.comparisons],
        "published": reference if result.published else None,
        "notes": list(result.notes),
        "logs": list(record.logs),
        "tasks": [{"name": name, **labels} for name, labels in record.tasks.items()],
        "conditions": [_standing(each) for each in result.standings],
    }


def _comparison_data(comparison: Comparison, min_lift: float | None) -> Json:
    found, treated = comparison.contrast, comparison.treated
    kind = found.cost_class if found else None
    return {
        **_identity(treated),
        "verdict": comparison.verdict,
        "reaches_min_lift": None if min_lift is None else comparison.reaches(min_lift),
        "lift": estimate(found.lift if found else None),
        "with_skill": estimate(found.treated.pass_rate if found else None),
        "without_skill": estimate(found.baseline.pass_rate if found else None),
        "activation": {"loaded": treated.loaded, "episodes": treated.scored},
        "lift_by": _splits(comparison.splits),
        "failure_labels": [
            {
                "label": shift.label,
                "without_skill": shift.without,
                "with_skill": shift.with_skill,
                "effect": shift.effect,
                "change": estimate(shift.change),
            }
            for shift in comparison.label_shifts
        ],
        "token_ratio": estimate(found.token_ratio if found else None),
        "cost_efficiency": cost_class(kind) if kind else None,
    }


def _standing(standing: Standing) -> Json:
    return {
        **_identity(standing),
        "planned": standing.planned,
        "scored": standing.scored,
        "passes": standing.passed,
        "errored": len(standing.errored),
        "not_run": standing.not_run,
        "host_overloaded": standing.overloaded,
        "pass_rate": estimate(standing.pass_rate),
        "strict_pass_rate": estimate(standing.strict_rate),
        "all_runs_pass": estimate(standing.all_pass),
        "pass_rate_by": _splits(standing.splits),
        "failure_labels": dict(standing.labels),
        "mean_total_tokens": mean(standing.mean_tokens),
        "estimated_cost": {
            "total_cost": usd(standing.cost, 6),
            "model": standing.priced_as,
            "currency": "USD",
        },
        "episodes": [_episode(episode) for episode in standing.condition.episodes],
    }


def _identity(standing: Standing) -> Json:
    skill = standing.condition.skill
    return {"model": standing.condition.model, "skill": skill and asdict(skill)}


def _splits(splits: Splits) -> Json:
    return {
        name: {value: estimate(found) for value, found in split.items()} for name, split in splits.items()
    }


def _episode(episode: Episode) -> Json:
    return {
        "task": episode.case_id,
        "run_index": episode.repeat,
        "outcome": episode.outcome.value,
        "error": episode.error or None,
        "failure_label": episode.label,
        "strict": episode.strict,
        "skills_loaded": episode.run.activated,
        "host_overloaded": episode.overloaded,
        "tokens": asdict(episode.run.usage),
        "cost": episode.run.cost_usd,
    }
