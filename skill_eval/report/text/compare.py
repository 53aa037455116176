"""`compare` for a terminal."""

from __future__ import annotations

from skill_eval.core.safe_text import printable
from skill_eval.evals.comparison import CompareResult
from skill_eval.report.terminal import Painter
from skill_eval.report.text.trials import (
    case_table,
    caveats,
    cost_line,
    count,
    difference_interval,
    heading,
    paragraphs,
    ratio_interval,
    side_by_side,
)

_SIDES = ("A", "B")


def render_compare(result: CompareResult, paint: Painter) -> str:
    title = f"Compare: A is {result.labels[0]}, B is {result.labels[1]}"
    size = f"{count(len(result.cases), 'case')}, {count(result.runs, 'run')} each way"
    found, summary = result.contrast, []
    if found:
        summary.append(f"Pass rate, A minus B: {difference_interval(found.lift)}")
        if found.token_ratio:
            summary.append(f"Tokens, A over B: {ratio_interval(found.token_ratio)}")
        summary.append(cost_line(result.total_cost, found.treated.price, result.info))
    return paragraphs(
        heading(title, size, result.info, paint),
        case_table(result.cases, _SIDES, paint),
        side_by_side(found, _SIDES, paint) if found else [],
        summary,
        caveats(result.info, paint),
        [paint(printable(result.verdict), "bold")],
    )
