"""Two skills on the same cases."""

from __future__ import annotations

from collections.abc import Sequence

from skill_eval.eval_schemas import CompareReport
from skill_eval.evals.comparison import CompareResult
from skill_eval.evals.pairing import Arm, Means
from skill_eval.report.model import (
    Badge,
    Bullets,
    Check,
    Description,
    Document,
    Figures,
    Json,
    Suite,
    verdict_badge,
)
from skill_eval.report.parts.numbers import (
    count,
    difference_figure,
    difference_interval,
    estimate,
    mean,
    rate,
    rate_figure,
    ratio_interval,
    usd,
)
from skill_eval.report.parts.transcripts import transcripts
from skill_eval.report.parts.trial_json import run_keys, stored_form
from skill_eval.report.parts.trials import (
    case_check,
    case_section,
    cost_line,
    describe_run,
    gate_status,
    plots,
    unscored_checks,
    usage_table,
    warning_blocks,
    warnings_of,
)

_SIDES = ("A", "B")


class Comparison(Description[CompareResult]):
    def data(self) -> Json:
        result = self.result
        found = result.contrast
        cases = [
            {
                "eval_id": case.case_id,
                "skill_a": _case(case.treated),
                "skill_b": _case(case.baseline),
                "delta_pass_rate": rate(case.difference),
            }
            for case in result.cases
        ]
        summary = {
            "skill_a": _arm(found.treated if found else None),
            "skill_b": _arm(found.baseline if found else None),
            "token_efficiency_ratio": rate(result.token_efficiency_ratio),
            "difference": estimate(found.lift if found else None),
            "token_ratio": estimate(found.token_ratio if found else None),
            "estimated_total_cost": usd(result.total_cost, 4),
        }
        (name_a, name_b), (path_a, path_b) = result.names, result.paths
        report = CompareReport(
            name_a, path_a, name_b, path_b, len(cases), result.runs, cases, summary, result.winner
        )
        added = {
            "decided_by": result.decision.by if result.decision else None,
            "leader": result.leader,
            "verdict": result.verdict,
            "metadata": {"timestamp": result.info.timestamp},
        }
        return stored_form(report.to_dict() | added | run_keys(result.info))

    def document(self) -> Document:
        result, info = self.result, self.result.info
        blocks = warning_blocks(info)
        if found := result.contrast:
            figures = [
                difference_figure("A minus B", found.lift),
                rate_figure("Pass rate of A", found.treated.pass_rate),
                rate_figure("Pass rate of B", found.baseline.pass_rate),
            ]
            facts = [f"Tokens, A over B: {ratio_interval(found.token_ratio)}"] if found.token_ratio else []
            facts.append(cost_line(result.total_cost, found.treated.price, info))
            blocks += [Figures(figures), *plots("A minus B", found, result.cases, _SIDES)]
            blocks += [usage_table(found, _SIDES), Bullets(facts)]
        blocks += [case_section(result.cases, _SIDES), transcripts(result.cases, result.runs, _SIDES)]
        verdict = Badge(f"{result.decision.side.upper()} WINS" if result.decision else "TIE", "info")
        if not info.complete:
            verdict = verdict_badge(passed=False, complete=False)
        return Document("Comparison", self._title(), self._size(), verdict, blocks, result.verdict)

    def suites(self) -> Sequence[Suite]:
        result, info = self.result, self.result.info
        summary = result.verdict
        if result.contrast:
            summary += f" Pass rate, A minus B: {difference_interval(result.contrast.lift)}"
        checks = [Check("compare", gate_status(info, passed=True), summary)]
        checks += [case_check(case, result.runs, _SIDES, "passed") for case in result.cases]
        log = [summary, self._size(), *warnings_of(info)]
        return [Suite(f"compare {self._title()}", checks + unscored_checks(info), log)]

    def _title(self) -> str:
        return f"{self.result.labels[0]} (A) and {self.result.labels[1]} (B)"

    def _size(self) -> str:
        size = f"{count(len(self.result.cases), 'case')}, {count(self.result.runs, 'run')} each way"
        return describe_run(size, self.result.info)


def _case(means: Means | None) -> Json:
    return {
        "mean_pass_rate": rate(means.pass_rate if means else None),
        "mean_total_tokens": mean(means.total_tokens if means else None),
        "mean_tool_calls": mean(means.tool_calls if means else None),
        "mean_assertions_passed": mean(means.assertions_passed if means else None),
    }


def _arm(arm: Arm | None) -> Json:
    return {
        "mean_pass_rate": rate(arm.means.pass_rate if arm else None),
        "mean_total_tokens": mean(arm.means.total_tokens if arm else None),
        "total_assertions_passed": mean(arm.assertions_passed if arm else None),
        "tokens_per_passing_assertion": mean(arm.tokens_per_passing_assertion if arm else None),
        "tokens_per_pass": mean(arm.means.tokens_per_pass if arm else None),
        "pass_rate": estimate(arm.pass_rate if arm else None),
    }
