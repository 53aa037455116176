"""Which queries made the agent load a skill."""

from __future__ import annotations

from skill_eval.evals.activation import QueryRow, TriggerResult
from skill_eval.report.document import Badge, Document, Figure, Figures, Line, Paragraph, Table, verdict_badge
from skill_eval.report.places import repository_path
from skill_eval.report.text.trials import cell, cost_line, count, rate_interval
from skill_eval.report.view import Check, Suite, View
from skill_eval.report.views.figures import rate_figure
from skill_eval.report.views.trials import (
    describe_run,
    error_lines,
    gate_status,
    unscored_checks,
    warning_blocks,
    warnings_of,
)


def view(result: TriggerResult) -> View:
    info = result.info
    size = f"{count(len(result.queries), 'query', 'queries')}, {count(result.runs, 'run')} each"
    size = describe_run(size + f"; rivals {', '.join(result.rivals)}" * bool(result.rivals), info)
    tally = f"{result.passed_count} of {len(result.queries)}"
    figures = [
        Figure("Queries passed", tally),
        rate_figure("Recall", result.recall),
        rate_figure("Precision", result.precision),
    ]
    blocks = warning_blocks(info)
    blocks += [Figures(figures)] if result.means else []
    blocks.append(Table(("Result", "Query", "Expected", "Loaded"), list(map(_row, result.queries)), "<<<>"))
    blocks += [Paragraph(cost_line(result.total_cost, result.price, info))] if result.means else []
    verdict = verdict_badge(result.passed, info.complete)
    summary = (
        f"{verdict.text}. {tally} queries passed; recall {rate_interval(result.recall)}, "
        f"precision {rate_interval(result.precision)}, with 95% intervals"
    )
    checks = [Check("trigger", gate_status(info, result.passed), summary, annotate=False)]
    checks += [*(_check(row, result.runs) for row in result.queries), *unscored_checks(info)]
    suite = Suite(
        f"trigger {repository_path(result.skill_path)}", checks, [summary, size, *warnings_of(info)]
    )
    return View(Document("Trigger", result.skill_name, size, verdict, blocks), [suite])


def _row(row: QueryRow) -> tuple[Line, ...]:
    verdict = Badge("pass", "good") if row.passed else Badge("fail", "bad")
    if not row.run_count:
        verdict = Badge("errored" if row.trials else "not run", "warn")
    loaded = f"{row.trigger_count} of {row.run_count}" if row.run_count else "-"
    return verdict, cell(row.query, 400) + _takers(row), "load" if row.should_trigger else "no load", loaded


def _takers(row: QueryRow) -> str:
    """Shown only where a rival was loaded first."""
    takers = ", ".join(f"{cell(name, 64)} ({times})" for name, times in row.taken_by.items())
    has_rival = len(row.taken_by) > bool(row.trigger_count)
    return f" [taken by {takers}]" * has_rival


def _check(row: QueryRow, runs: int) -> Check:
    lines = error_lines(row.trials)
    if len(row.trials) < runs:
        lines.append(f"{count(runs - len(row.trials), 'trial')} did not run.")
    wanted = "should" if row.should_trigger else "should not"
    outcome = f"It {wanted} load the skill, and did in {row.trigger_count} of {row.run_count}.{_takers(row)}"
    return Check(
        f"query {cell(row.query, 200)}",
        "errored" if lines else "passed" if row.passed else "failed",
        "\n".join([*lines, outcome] if row.run_count else lines),
    )
