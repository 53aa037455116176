"""`bench` for a terminal."""

from __future__ import annotations

import shlex
from collections.abc import Sequence
from typing import TYPE_CHECKING

from skill_eval.core.safe_text import printable
from skill_eval.evals.bench.extra import with_our_flags
from skill_eval.evals.bench.result import BenchResult, Comparison, Standing
from skill_eval.report import bench_tables as tables
from skill_eval.report.terminal import Painter
from skill_eval.report.text.trials import UNKNOWN, cell, count, paragraphs, status, table

if TYPE_CHECKING:
    from contractbench_inspect.validation import TaskCheck
    from skill_eval.evals.bench.running import Plan


def render_bench(result: BenchResult, paint: Painter) -> str:
    reference = tables.published_line(result)
    # A pass that no gate stands behind must not read as a verdict on the skill.
    ungated = result.complete and result.min_lift is None and not result.is_oracle
    verdict = paint("COMPLETE", "bold") if ungated else status(result.complete, result.passed, paint)
    return paragraphs(
        [paint(printable(f"Bench: {tables.title(result)}"), "bold"), printable(tables.size(result))],
        [*_table(tables.standings(result), paint), *(paint(line, "dim") for line in tables.legend(result))],
        *(_comparison(result, each, paint) for each in result.comparisons),
        *(_alone(result, each, paint) for each in tables.unpaired(result) if not result.is_oracle),
        [reference, *_table(tables.published(result), paint)] if reference else [],
        [paint(line, "yellow") for line in tables.caveats(result)],
        [f"Logs: {printable(path)}" for path in result.record.logs],
        [f"{verdict}: {tables.gate_line(result)}"],
    )


def bench_summary(result: BenchResult) -> list[str]:
    """For the foot of `report`."""
    return [
        f"Bench, outside the grade: {tables.name_of(result, each.treated)}: "
        f"lift {tables.lift_interval(each.contrast.lift if each.contrast else None)}, {each.verdict}"
        for each in result.comparisons
    ]


def _comparison(result: BenchResult, comparison: Comparison, paint: Painter) -> list[str]:
    lines = [paint(f"Model {tables.name_of(result, comparison.treated)}", "bold")]
    if found := comparison.contrast:
        lift = f"Lift in points (95% interval, {count(found.lift.cases, 'task')}): "
        lines.append(paint(lift + tables.lift_interval(found.lift), "bold"))
    sides = comparison.baseline, comparison.treated
    return [
        paragraphs(
            [*lines, tables.VERDICTS[comparison.verdict], *tables.facts(comparison)],
            _table(tables.splits(sides, comparison), paint),
            _table(tables.label_shifts(comparison), paint),
        )
    ]


def _alone(result: BenchResult, standing: Standing, paint: Painter) -> list[str]:
    name = paint(f"Model {tables.name_of(result, standing)}", "bold")
    splits = [name, *_table(tables.splits([standing]), paint)]
    return [paragraphs(splits, _table(tables.labels(standing), paint))]


def _table(grid: tables.Grid, paint: Painter) -> list[str]:
    rows = [
        (f"- {name}", *values) for name, *values in grid.rows
    ]  # A CI runner obeys a line that starts `::`.
    return table([grid.header, *rows], grid.align, paint) if rows else []


def render_bench_plan(plan: Plan) -> str:
    who = "the oracle" if plan.options.solver == "oracle" else count(len(plan.models), "model")
    skills = f", without and with {', '.join(skill.name for skill in plan.skills)}" * bool(plan.skills)
    size = f"{count(plan.task_count, 'task')}, {count(plan.options.repeats, 'run')} each, {who}{skills}"
    return printable(f"{count(plan.episodes, 'episode')} under {plan.sandbox}: {size}.")


def render_task_checks(checks: Sequence[TaskCheck], logs: str, paint: Painter) -> str:
    def reward(value: float | None) -> str:
        return UNKNOWN if value is None else f"{value:g}"

    rows = [
        (
            f"- {cell(check.name)}",
            check.sandbox or UNKNOWN,
            reward(check.oracle_reward),
            reward(check.idle_reward),
            "invalid" if check.problems else "valid",
        )
        for check in checks
    ]
    problems = [
        f"- {cell(check.name)}: {cell(with_our_flags(problem), 2500)}"
        for check in checks
        for problem in check.problems
    ]
    valid = sum(not check.problems for check in checks)
    return paragraphs(
        table([("task", "sandbox", "oracle", "doing nothing", ""), *rows], "<<>><", paint),
        [*problems, printable(f"Details: inspect view --log-dir {shlex.quote(logs)}")] if problems else [],
        [f"{status(True, not problems, paint)}: {valid} of {count(len(checks), 'task')} valid"],
    )
