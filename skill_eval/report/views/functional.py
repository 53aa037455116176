"""What a skill adds."""

from __future__ import annotations

from collections import defaultdict

from skill_eval.evals.lift import PASS_MARK, AssertionRow, FunctionalResult
from skill_eval.evals.pairing import Contrast
from skill_eval.report.document import (
    Block,
    Bullets,
    Document,
    Figure,
    Figures,
    Line,
    Paragraph,
    Section,
    Table,
    code_list,
    verdict_badge,
)
from skill_eval.report.places import repository_path
from skill_eval.report.text.trials import cell, cost_line, count, difference_interval, percent, ratio_interval
from skill_eval.report.view import Check, Status, Suite, View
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

_SIDES = ("With skill", "Without")
_GATE = f"With the skill, the pass rate must reach {PASS_MARK:.0%} and the rate without it."
_NO_EFFECT = "The data cannot tell this lift from no effect. More cases narrow the interval."


def view(result: FunctionalResult) -> View:
    found, info = result.contrast, result.info
    size = describe_run(f"{count(len(result.cases), 'case')}, {count(result.runs, 'run')} each way", info)
    blocks = warning_blocks(info)
    if info.complete and not result.passed:
        blocks.append(Paragraph(_GATE, "bad"))
    if found:
        blocks += [_figures(result, found), *_measures(result, found)]
    blocks += [
        case_section(result.cases, _SIDES),
        _assertions(result),
        transcripts(result.cases, result.runs, _SIDES),
    ]
    verdict = verdict_badge(result.passed, info.complete)
    return View(Document("Functional", result.skill_name, size, verdict, blocks), [_suite(result, size)])


def _figures(result: FunctionalResult, found: Contrast) -> Figures:
    return Figures(
        [
            difference_figure("Lift", found.lift),
            rate_figure("Pass rate with the skill", found.treated.pass_rate),
            rate_figure("Pass rate without", found.baseline.pass_rate),
            Figure("Skill loaded", f"{result.loaded} of {result.scored_with_skill}", "trials"),
        ]
    )


def _measures(result: FunctionalResult, found: Contrast) -> list[Block]:
    facts: list[Line] = []
    if found.token_ratio:
        facts.append(f"Tokens with the skill: {ratio_interval(found.token_ratio)}")
    if kind := found.cost_class:
        facts.append(f"Cost class, as observed: {kind.classification}. {kind.description}.")
    facts.append(cost_line(result.total_cost, found.treated.price, result.info))
    tools = {
        "Tools used with the skill: ": list(result.tools.used),
        "Used and not in allowed-tools: ": result.tools.undeclared,
        "In allowed-tools and not used: ": result.tools.unused,
    }
    facts += [(label, *code_list(names)) for label, names in tools.items() if names]
    doubt = [] if found.lift.excludes(0) else [Paragraph(_NO_EFFECT, "info")]
    return [*plots("Lift", found, result.cases, _SIDES), *doubt, Bullets(facts)]


def _assertions(result: FunctionalResult) -> Section:
    rows = [
        (
            cell(row.case_id),
            cell(row.text, 200),
            percent(row.with_skill),
            percent(row.without_skill),
            _note(row),
        )
        for row in result.assertions
    ]
    table = Table(("Case", "Assertion", *_SIDES, "Note"), rows, "<<>><")
    return Section(f"Assertions ({len(rows):,})", [table] if rows else [], "closed")


def _note(row: AssertionRow) -> str:
    notes = {
        cell(row.evidence, 200): row.with_skill < 1,
        "passes as often without the skill": row.passes_without_skill,
        "the judge was uncertain": row.uncertain,
    }
    return "; ".join(note for note, applies in notes.items() if applies and note)


def _suite(result: FunctionalResult, size: str) -> Suite:
    gate = gate_status(result.info, result.passed)
    lift = f"Lift: {difference_interval(result.contrast.lift)}" if result.contrast else "No case was scored."
    summary = f"{verdict_badge(result.passed, result.info.complete).text}. {lift}"
    missed = defaultdict(list)
    for row in result.assertions:
        if row.with_skill < 1:
            missed[row.case_id].append(f"Failed: {cell(row.text, 200)}: {cell(row.evidence, 300)}")
    shortfall: Status = "failed" if gate == "failed" else "warning"
    checks = [Check("functional", gate, summary + f"\n{_GATE}" * (gate == "failed"))]
    for case in result.cases:
        lines = missed[case.case_id]
        checks.append(case_check(case, result.runs, _SIDES, shortfall if lines else "passed", lines))
    name = f"functional {repository_path(result.skill_path)}"
    return Suite(name, checks + unscored_checks(result.info), [summary, size, *warnings_of(result.info)])
