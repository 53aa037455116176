"""`trigger` for a terminal."""

from __future__ import annotations

from skill_eval.evals.activation import QueryRow, TriggerResult
from skill_eval.report.terminal import Painter
from skill_eval.report.text.trials import (
    caveats,
    cell,
    cost_line,
    count,
    heading,
    paragraphs,
    rate_interval,
    status,
    table,
)


def render_trigger(result: TriggerResult, paint: Painter) -> str:
    size = f"{count(len(result.queries), 'query', 'queries')}, {count(result.runs, 'run')} each"
    if result.rivals:
        size += f"; rivals {', '.join(result.rivals)}"
    rows = [("", "expected", "loaded", "query", "taken by"), *map(_row, result.queries)]
    recall = f"{rate_interval(result.recall)} of the queries meant for it loaded the skill"
    precision = f"{rate_interval(result.precision)} of the loads were wanted"
    summary = [
        f"Recall: {recall if result.recall else 'unknown, since no positive query was scored'}",
        f"Precision: {precision if result.precision else 'unknown, since the skill was never loaded'}",
        paint("  In brackets: the 95% interval, over queries.", "dim"),
        cost_line(result.total_cost, result.price, result.info),
    ]
    if reads := sum(row.read_count for row in result.queries):
        summary.append(f"{count(reads, 'trial')} read SKILL.md as a plain file, which is not a load.")
    tally = f": {result.passed_count} of {len(result.queries)} queries passed"
    return paragraphs(
        heading(f"Trigger: {result.skill_name}", size, result.info, paint),
        table(rows, "<<><<", paint),
        summary if result.means else [],
        caveats(result.info, paint),
        [status(result.info.complete, result.passed, paint) + tally],
    )


def _row(row: QueryRow) -> tuple[str, ...]:
    verdict = "pass" if row.passed else "FAIL"
    if not row.run_count:
        verdict = "errored" if row.trials else "not run"
    return (
        verdict,
        "load" if row.should_trigger else "no load",
        f"{row.trigger_count}/{row.run_count}",
        cell(row.query, 56),
        ", ".join(f"{cell(name, 64)} ({times})" for name, times in row.taken_by.items()),
    )
