"""`functional` for a terminal."""

from __future__ import annotations

from skill_eval.core.safe_text import printable
from skill_eval.evals.lift import PASS_MARK, FunctionalResult
from skill_eval.evals.pairing import Contrast
from skill_eval.evals.tool_use import ToolUse
from skill_eval.report.terminal import Painter
from skill_eval.report.text.trials import (
    case_table,
    caveats,
    cell,
    cost_line,
    count,
    difference_interval,
    heading,
    paragraphs,
    percent,
    ratio_interval,
    side_by_side,
    status,
)


def render_functional(result: FunctionalResult, paint: Painter) -> str:
    size = f"{count(len(result.cases), 'case')}, {count(result.runs, 'run')} each way"
    found, sides = result.contrast, ("with skill", "without")
    verdict = status(result.info.complete, result.passed, paint)
    if result.info.complete and not result.passed:
        verdict += f": with the skill, the pass rate must reach {PASS_MARK:.0%} and the rate without it"
    return paragraphs(
        heading(f"Functional: {result.skill_name}", size, result.info, paint),
        case_table(result.cases, sides, paint),
        side_by_side(found, sides, paint) if found else [],
        _summary(result, found, paint) if found else [],
        _assertions(result),
        _tools(result.tools, paint) if found else [],
        caveats(result.info, paint),
        [verdict],
    )


def _summary(result: FunctionalResult, found: Contrast, paint: Painter) -> list[str]:
    lines = [paint(f"Lift: {difference_interval(found.lift)}", "bold")]
    if not found.lift.excludes(0):
        lines.append("  The data cannot tell this from no effect. More cases narrow the interval.")
    if found.token_ratio:
        lines.append(f"Tokens with the skill: {ratio_interval(found.token_ratio)}")
    if found.cost_class:
        lines.append(
            f"Cost class, as observed: {found.cost_class.classification}. {found.cost_class.description}."
        )
    read = f", and read its file in {result.read_directly} more" if result.read_directly else ""
    lines.append(
        f"The agent loaded the skill in {result.loaded} of {count(result.scored_with_skill, 'trial')}{read}."
    )
    if result.scores:
        lines.append(
            "Scores: " + ", ".join(f"{name} {value:.2f}" for name, value in vars(result.scores).items())
        )
    return [*lines, cost_line(result.total_cost, found.treated.price, result.info)]


def _assertions(result: FunctionalResult) -> list[str]:
    groups = {
        "Failed with the skill:": [
            (row, f"passed {percent(row.with_skill)}; {cell(row.evidence, 160)}")
            for row in result.assertions
            if row.with_skill < 1
        ],
        "Pass as often without the skill, so they do not show what it adds:": [
            (row, "") for row in result.assertions if row.passes_without_skill
        ],
        "The judge was uncertain of:": [(row, "") for row in result.assertions if row.uncertain],
    }
    lines = []
    for title, rows in groups.items():
        lines += [title] if rows else []
        for row, detail in rows:
            lines.append(f"  - {cell(row.case_id, 40)}: {cell(row.text, 100)}")
            lines += [f"      {detail}"] if detail else []
    return lines


def _tools(tools: ToolUse, paint: Painter) -> list[str]:
    used = ", ".join(f"{name} ({times})" for name, times in tools.used.items()) or "none"
    lines = [
        printable(f"Tools used with the skill: {used}"),
        printable(f"Tools in allowed-tools: {', '.join(tools.declared) or 'none declared'}"),
    ]
    if tools.undeclared:
        lines.append(paint(printable(f"  Used and not declared: {', '.join(tools.undeclared)}"), "yellow"))
    if tools.unused:
        lines.append(printable(f"  Declared and not used: {', '.join(tools.unused)}"))
    return lines
