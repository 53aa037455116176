"""What a skill adds on tasks that a server verifies."""

from __future__ import annotations

from skill_eval.evals.bench.result import BenchResult, Comparison, Standing
from skill_eval.report import bench_tables as tables
from skill_eval.report.document import (
    Badge,
    Block,
    Bullets,
    CostPlot,
    CostSeries,
    Document,
    Figure,
    Figures,
    Interval,
    IntervalPlot,
    Paragraph,
    Section,
    Table,
    Tone,
    code_list,
    verdict_badge,
)
from skill_eval.report.text.trials import cell, count, rate_interval
from skill_eval.report.view import Check, Status, Suite, View
from skill_eval.report.views.figures import difference_figure, difference_row, rate_figure

_TONES: dict[str, Tone] = {"better": "good", "worse": "bad", "inconclusive": "info", "incomplete": "warn"}


def view(result: BenchResult) -> View:
    gated = result.is_oracle or result.min_lift is not None or not result.complete
    verdict = verdict_badge(result.passed, result.complete) if gated else Badge("COMPLETE", "info")
    gate = f"{verdict.text}: {tables.gate_line(result)}."
    blocks: list[Block] = [Paragraph(gate, verdict.tone)] if gated else []
    blocks += [Paragraph(line.strip(), "warn") for line in tables.caveats(result)]
    blocks += [_table(tables.standings(result)), Paragraph(" ".join(tables.legend(result)))]
    blocks += [_comparison(result, each) for each in result.comparisons]
    blocks += [_alone(result, each) for each in tables.unpaired(result)]
    blocks += _cost_plot(result)
    if reference := tables.published_line(result):
        table = [_table(tables.published(result))] if result.published else []
        blocks.append(Section("Published figures", [Paragraph(reference), *table]))
    logs = code_list(result.record.logs)
    blocks.append(Paragraph(("The transcripts are in Inspect's logs: ", *logs)))
    size = tables.size(result)
    suite = Suite(
        f"bench {tables.title(result)}", _checks(result, gate), [gate, size, *tables.caveats(result)]
    )
    return View(Document("Bench", tables.title(result), size, verdict, blocks), [suite])


def _comparison(result: BenchResult, comparison: Comparison) -> Section:
    treated, found = comparison.treated, comparison.contrast
    blocks: list[Block] = [Paragraph(tables.VERDICTS[comparison.verdict], _TONES[comparison.verdict])]
    if found:
        figures = [
            difference_figure("Lift", found.lift),
            rate_figure("Pass rate with the skill", found.treated.pass_rate),
            rate_figure("Pass rate without", found.baseline.pass_rate),
            Figure("Skill loaded", f"{treated.loaded} of {treated.scored}", "episodes"),
        ]
        rows = [difference_row(f"All {count(found.lift.cases, 'task')}", found.lift)]
        rows += [difference_row(cell(name, 30), lift) for name, lift in comparison.splits["category"].items()]
        blocks += [Figures(figures), IntervalPlot("Lift by category, in points (95% interval)", rows)]
    sides = comparison.baseline, treated
    blocks += [
        Bullets(tables.facts(comparison)),
        *([_table(tables.label_shifts(comparison))] if comparison.label_shifts else []),
        Section("By category, family and tier", [_table(tables.splits(sides, comparison))], "open"),
        Section("By task", [_table(tables.tasks(result, sides))], "closed"),
    ]
    return Section(tables.name_of(result, treated), blocks)


def _alone(result: BenchResult, standing: Standing) -> Section:
    blocks: list[Block] = [
        *([_table(tables.labels(standing))] if standing.labels else []),
        Section("By category, family and tier", [_table(tables.splits([standing]))], "open"),
        Section("By task", [_table(tables.tasks(result, [standing]))], "closed"),
    ]
    return Section(tables.name_of(result, standing), blocks)


def _cost_plot(result: BenchResult) -> list[Block]:
    series = [
        CostSeries(
            each.mean_tokens,
            Interval(tables.name_of(result, each), rate.value, rate.low, rate.high, rate_interval(rate)),
        )
        for each in result.standings
        if (rate := each.pass_rate) and each.mean_tokens
    ]
    plot = CostPlot("Pass rate against tokens", "Tokens per episode", series)
    return [Section("Cost", [plot], bulky=True)] if len(series) > 1 else []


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


def _table(grid: tables.Grid) -> Table:
    return Table([name[:1].upper() + name[1:] for name in grid.header], grid.rows, grid.align)
