"""What a skill adds. Its JSON is benchmark.json."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import asdict, fields

from skill_eval.agents.prices import Price
from skill_eval.core.secret_shapes import mask_secrets
from skill_eval.eval_schemas import BenchmarkReport, GradingResult, RunPairResult
from skill_eval.evals.lift import PASS_MARK, AssertionRow, FunctionalResult, Scores
from skill_eval.evals.pairing import Arm, CasePair, Contrast
from skill_eval.evals.trial import Trial
from skill_eval.report.model import (
    Block,
    Bullets,
    Check,
    Description,
    Document,
    Figure,
    Figures,
    Json,
    Line,
    Link,
    Listing,
    Section,
    Status,
    Suite,
    Table,
    plain,
    verdict_badge,
)
from skill_eval.report.parts.cases import Cases, Sides
from skill_eval.report.parts.numbers import (
    cell,
    count,
    difference_figure,
    difference_interval,
    estimate,
    mean,
    meaning_of,
    partial,
    percent,
    percents,
    rate,
    rate_figure,
    ratio_interval,
    usd,
)
from skill_eval.report.parts.places import repository_path
from skill_eval.report.parts.sentences import BEYOND_CHANCE, sentences
from skill_eval.report.parts.transcripts import transcripts
from skill_eval.report.parts.trial_json import cost_class, cost_totals, price, run_keys, stored_form
from skill_eval.report.parts.trials import (
    cost_class_line,
    cost_line,
    describe_run,
    gate_status,
    unfinished,
    unscored_checks,
    warning_blocks,
    warnings_of,
)

_SIDES = Sides("With skill", "Without", ("worse with the skill", "better with the skill"))
_FEW_CASES = "It takes more cases to tell whether that holds for other tasks."
_RAW_OUTPUT = 2000


class Functional(Description[FunctionalResult]):
    def data(self) -> Json:
        result = self.result
        report = BenchmarkReport(
            result.skill_name,
            result.skill_path,
            len(result.cases),
            result.runs,
            {"timestamp": result.info.timestamp},
            [_run_pair(case, repeat) for case in result.cases for repeat in range(result.runs)],
            run_summary(result),
            scores(result.scores),
            result.passed,
        )
        assertions = [
            {
                "eval_id": row.case_id,
                "text": row.text,
                "with_skill": rate(row.with_skill),
                "without_skill": rate(row.without_skill),
                "passes_without_skill": row.passes_without_skill,
            }
            for row in result.assertions
        ]
        cases = [
            {
                "eval_id": case.case_id,
                "with_skill": rate(case.treated.pass_rate if case.treated else None),
                "without_skill": rate(case.baseline.pass_rate if case.baseline else None),
                "delta_pass_rate": rate(case.difference),
            }
            for case in result.cases
        ]
        activation = {
            "loaded": result.loaded,
            "read_directly": result.read_directly,
            "runs": result.scored_with_skill,
        }
        added = {
            "per_eval": cases,
            "assertions": assertions,
            "activation": activation,
            "tools": asdict(result.tools),
        }
        return stored_form(report.to_dict() | added | run_keys(result.info))

    def document(self) -> Document:
        result, info = self.result, self.result.info
        cases = Cases(result.cases, result.runs, _SIDES)
        blocks = [*warning_blocks(info, cases.anchors), cases.worse_section("Worse with the skill")]
        if found := result.contrast:
            blocks += _measures(result, found, cases)
        blocks += [cases.section(), *_assertions(result.assertions, cases), transcripts(cases)]
        verdict = verdict_badge(result.passed, info.complete)
        return Document(
            "Functional", result.skill_name, self._size(), verdict, blocks, _answer(result, cases)
        )

    def suites(self) -> Sequence[Suite]:
        result, info = self.result, self.result.info
        cases = Cases(result.cases, result.runs, _SIDES)
        gate = gate_status(info, result.passed)
        summary = f"{verdict_badge(result.passed, info.complete).text}. {plain(_answer(result, cases))}"
        if result.contrast:
            gap = _name_of_the_gap(result) + ("" if info.complete else " (partial)")
            summary += f" {gap}: {difference_interval(result.contrast.lift)}"
        missed = defaultdict(list)
        for row in result.assertions:
            if row.with_skill < 1:
                missed[row.case_id].append(f"Failed: {cell(row.text, 200)}: {cell(row.evidence, 300)}")
        shortfall: Status = "failed" if gate == "failed" else "warning"
        checks = [Check("functional", gate, summary)]
        for case in result.cases:
            lines = missed[case.case_id]
            checks.append(cases.check(case, shortfall if lines else "passed", lines))
        name = f"functional {repository_path(result.skill_path)}"
        return [Suite(name, checks + unscored_checks(info), [summary, self._size(), *warnings_of(info)])]

    def _size(self) -> str:
        size = f"{count(len(self.result.cases), 'case')}, {count(self.result.runs, 'run')} each way"
        return describe_run(size, self.result.info)


def _name_of_the_gap(result: FunctionalResult) -> str:
    return f"Difference, with another {result.info.confounds[0]}" if result.info.confounds else "Lift"


def _answer(result: FunctionalResult, cases: Cases) -> Line:
    is_unused = result.info.complete and not (
        result.loaded or result.read_directly or result.info.load == "always"
    )
    return sentences(_outcome(result, cases), "No trial was seen to load the skill." if is_unused else "")


def _outcome(result: FunctionalResult, cases: Cases) -> Line:
    found = result.contrast
    share = f"{len(cases.worse):,} of {count(len(cases.ranked), 'case')}"
    better = f" It did better on {len(cases.better):,}." if cases.better else ""
    worse = (f" did worse with the skill on {share}: ", *cases.links(cases.worse), f".{better}")
    if not result.info.complete:
        return sentences(unfinished(result.info), ("So far the agent", *worse) if cases.worse else "")
    if found is None:
        return "No case was scored, so there is no result."
    treated, baseline = found.treated.means.pass_rate, found.baseline.means.pass_rate
    rates = "{} with the skill and {} without".format(*percents(treated, baseline, PASS_MARK))
    if treated < baseline and not result.info.confounds:
        doubt = f", {BEYOND_CHANCE}." if found.lift.excludes(0) else f". {_FEW_CASES}"
        return "The agent", *worse, f" It scored {rates}{doubt}"
    shortfall = ""
    if not result.passed:
        mark = f"at least {PASS_MARK:.0%}" if treated < PASS_MARK else "no lower"
        shortfall = f"The skill fails, since the agent must score {mark} with it."
    return sentences(shortfall, _effect(result, found, rates), ("The agent", *worse) if cases.worse else "")


def _effect(result: FunctionalResult, found: Contrast, rates: str) -> str:
    if others := " and ".join(result.info.confounds):
        return (
            f"This does not show what the skill adds, since the two sides differ in {others} too. "
            f"The agent scored {rates}."
        )
    if not found.change.pass_rate:
        return f"The skill shows no gain: the agent scored {rates}."
    if found.lift.excludes(0):
        return f"The skill helps: the agent scored {rates}, {BEYOND_CHANCE}."
    return f"The skill may help: the agent scored {rates}. That could be chance; more cases would tell."


def _figures(result: FunctionalResult, found: Contrast) -> Figures:
    read = f"its file was read in {result.read_directly} more" if result.read_directly else ""
    figures = [
        difference_figure(_name_of_the_gap(result), found.lift),
        rate_figure("Pass rate with the skill", found.treated.pass_rate),
        rate_figure("Pass rate without", found.baseline.pass_rate),
        Figure("Skill loaded", f"{result.loaded} of {count(result.scored_with_skill, 'trial')}", read),
    ]
    return partial(figures, result.info.complete)


def _measures(result: FunctionalResult, found: Contrast, cases: Cases) -> list[Block]:
    facts: list[Line] = []
    if found.cost_class:
        facts.append(cost_class_line(found.cost_class, result.info.complete))
    if found.token_ratio:
        facts.append(f"Tokens with the skill, against those without: {ratio_interval(found.token_ratio)}")
    facts.append(cost_line(result.total_cost, found.treated.price, result.info))
    if scores := result.scores:
        facts.append(
            f"Overall score{'' if result.info.complete else ' (partial)'}: "
            f"{scores.overall:.2f} out of 1, the mean of outcome "
            f"{scores.outcome:.2f} and style {scores.style:.2f} (both the pass rate), process "
            f"{scores.process:.2f} (tool calls) "
            f"and efficiency {scores.efficiency:.2f} (tokens for each pass)."
        )
    tools = {
        "Tools used with the skill: ": [f"{name} ({times})" for name, times in result.tools.used.items()],
        "Tools in allowed-tools: ": result.tools.declared or ["none declared"],
        "Used and not in allowed-tools: ": result.tools.undeclared,
        "In allowed-tools and not used: ": result.tools.unused,
    }
    facts += [(label, Listing(names, None, None)) for label, names in tools.items() if names]
    gap, noun = _name_of_the_gap(result), "difference" if result.info.confounds else "lift"
    return [
        _figures(result, found),
        meaning_of(
            "A pass rate is the share of the assertions that held. "
            f"The {noun} is the rate with the skill minus the rate without",
            found.lift,
        ),
        *cases.plots(gap, found, result.info.complete),
        cases.usage_table(found),
        Bullets(facts),
    ]


def _assertions(rows: Sequence[AssertionRow], cases: Cases) -> list[Block]:
    def named(row: AssertionRow, note: str = "") -> Line:
        return Link(cell(row.case_id, 40), cases.anchors[row.case_id]), f": {cell(row.text, 200)}{note}"

    groups = {
        "Failed with the skill": [
            named(row, f" (passed {percent(row.with_skill)}; {cell(row.evidence, 200)})")
            for row in rows
            if row.with_skill < 1
        ],
        "These assertions also pass without the skill": [
            named(row) for row in rows if row.passes_without_skill and row.with_skill == row.without_skill
        ],
        "The judge was uncertain of these": [named(row) for row in rows if row.uncertain],
    }
    rates = [
        (cell(row.case_id), cell(row.text, 200), percent(row.with_skill), percent(row.without_skill))
        for row in rows
    ]
    table = Table(("Case", "Assertion", *_SIDES.names), rates, "<<>>")
    return [
        *(Section(title, [Bullets(items)], "open") for title, items in groups.items() if items),
        Section(f"Assertions ({len(rates):,})", [table] if rates else [], "closed", size="detail"),
    ]


def scores(found: Scores | None) -> Json:
    return {field.name: rate(getattr(found, field.name, None)) for field in fields(Scores)}


def run_summary(result: FunctionalResult) -> Json:
    found = result.contrast
    treated, baseline = (found.treated.price, found.baseline.price) if found else (Price(), Price())
    summary: Json = {
        "with_skill": _arm(found.treated if found else None),
        "without_skill": _arm(found.baseline if found else None),
        "delta": _delta(found),
        "lift": estimate(found.lift if found and not result.info.confounds else None),
        "token_ratio": estimate(found.token_ratio if found else None),
    }
    if found and found.cost_class:
        summary["cost_efficiency"] = cost_class(found.cost_class)
    summary["estimated_cost"] = {
        "with_skill_per_run": price(treated),
        "without_skill_per_run": price(baseline),
        "per_eval_pair": usd(treated.total_cost + baseline.total_cost, 6),
        **cost_totals(len(result.cases) * result.runs, result.total_cost, treated),
    }
    return summary


def _arm(arm: Arm | None) -> Json:
    return {
        "mean_pass_rate": rate(arm.means.pass_rate if arm else None),
        "stddev_pass_rate": rate(arm.stddev_pass_rate if arm else None),
        "mean_tokens": mean(arm.means.output_tokens if arm else None),
        "mean_input_tokens": mean(arm.means.input_tokens if arm else None),
        "mean_output_tokens": mean(arm.means.output_tokens if arm else None),
        "mean_total_tokens": mean(arm.means.total_tokens if arm else None),
        "mean_tool_calls": mean(arm.means.tool_calls if arm else None),
        "pass_rate": estimate(arm.pass_rate if arm else None),
    }


def _delta(found: Contrast | None) -> Json:
    change = found.change if found else None
    return {
        "pass_rate": rate(change.pass_rate if change else None),
        "tokens": mean(change.output_tokens if change else None),
        "total_tokens": mean(change.total_tokens if change else None),
        "input_tokens": mean(change.input_tokens if change else None),
        "tool_calls": mean(change.tool_calls if change else None),
    }


def _run_pair(case: CasePair, repeat: int) -> Json:
    treated, baseline, difference = case.repeat(repeat)
    gradings = _grading(treated, "With skill"), _grading(baseline, "Without skill")
    return RunPairResult(case.case_id, repeat, *gradings, rate(difference)).to_dict()


def _grading(trial: Trial | None, side: str) -> Json | None:
    if trial is None:
        return None
    summary = f"errored: {trial.error}" if trial.score is None else f"{trial.score:.0%} assertions passed"
    grading = GradingResult(
        trial.case_id,
        trial.repeat,
        [result.to_dict() for result in trial.assertions],
        rate(trial.score),
        f"{side}: {summary}",
        {"tool_calls": len(trial.run.tool_calls), "token_counts": asdict(trial.run.usage)},
        {"elapsed_seconds": round(trial.run.elapsed_seconds, 3)},
        mask_secrets(trial.run.text)[:_RAW_OUTPUT],
    )
    return grading.to_dict() | {
        "outcome": trial.outcome.value,
        "error": trial.error or None,
        "out_of_time": trial.out_of_time,
        "attempts": trial.attempts,
        "skills_loaded": trial.run.activated,
        "files_written": [name for name, file in trial.files.items() if file.written],
        "refused_hosts": trial.run.refused_hosts,
    }
