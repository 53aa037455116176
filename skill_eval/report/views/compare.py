"""Two skills on the same cases."""

from __future__ import annotations

from skill_eval.evals.comparison import CompareResult
from skill_eval.report.document import (
    Badge,
    Block,
    Bullets,
    Document,
    Figures,
    Paragraph,
    verdict_badge,
)
from skill_eval.report.text.trials import cost_line, count, difference_interval, ratio_interval
from skill_eval.report.view import Check, Suite, View
from skill_eval.report.views.figures import difference_figure, rate_figure
from skill_eval.report.views.trials import (
    case_check,
    case_section,
    describe_run,
    gate_status,
    plots,
    transcripts,
    unscored_checks,
    warning_blocks,
    warnings_of,
)

_SIDES = ("A", "B")


def view(result: CompareResult) -> View:
    found, info = result.contrast, result.info
    title = f"{result.labels[0]} (A) and {result.labels[1]} (B)"
    size = describe_run(f"{count(len(result.cases), 'case')}, {count(result.runs, 'run')} each way", info)
    blocks: list[Block] = [*warning_blocks(info), Paragraph(result.verdict, "info")]
    summary = result.verdict
    if found:
        summary += f" Pass rate, A minus B: {difference_interval(found.lift)}"
        figures = [
            difference_figure("A minus B", found.lift),
            rate_figure("Pass rate of A", found.treated.pass_rate),
            rate_figure("Pass rate of B", found.baseline.pass_rate),
        ]
        facts = [f"Tokens, A over B: {ratio_interval(found.token_ratio)}"] if found.token_ratio else []
        facts.append(cost_line(result.total_cost, found.treated.price, info))
        measures = [*plots("A minus B", found, result.cases, _SIDES), Bullets(facts)]
        blocks += [Figures(figures), *measures]
    blocks += [
        case_section(result.cases, _SIDES),
        transcripts(result.cases, result.runs, _SIDES),
    ]
    verdict = Badge(f"{result.decision.side.upper()} WINS" if result.decision else "TIE", "info")
    if not info.complete:
        verdict = verdict_badge(passed=False, complete=False)
    checks = [Check("compare", gate_status(info, passed=True), summary)]
    checks += [case_check(case, result.runs, _SIDES, "passed") for case in result.cases]
    suite = Suite(f"compare {title}", checks + unscored_checks(info), [summary, size, *warnings_of(info)])
    return View(Document("Comparison", title, size, verdict, blocks), [suite])
