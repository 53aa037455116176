"""Two skills on the same cases."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import PurePath

from skill_eval.eval_schemas import CompareReport
from skill_eval.evals.comparison import CompareResult
from skill_eval.evals.pairing import Arm, CasePair, Contrast, Means
from skill_eval.report.model import (
    Badge,
    Block,
    Bullets,
    Check,
    Description,
    Document,
    Json,
    Line,
    Suite,
    plain,
    verdict_badge,
)
from skill_eval.report.parts.cases import Cases, Sides, b_against_a, is_outright
from skill_eval.report.parts.numbers import (
    count,
    difference_figure,
    difference_interval,
    estimate,
    mean,
    meaning_of,
    partial,
    percents,
    rate,
    rate_figure,
    ratio_interval,
    usd,
)
from skill_eval.report.parts.sentences import BEYOND_CHANCE, sentences
from skill_eval.report.parts.transcripts import transcripts
from skill_eval.report.parts.trial_json import run_keys, stored_form
from skill_eval.report.parts.trials import (
    cost_line,
    describe_run,
    gate_status,
    unfinished,
    unscored_checks,
    warning_blocks,
    warnings_of,
)

_SIDES = Sides("B", "A", ("B is worse", "B is better"), baseline_first=True)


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
        cases, found = b_against_a(result, _SIDES)
        blocks: list[Block] = [*warning_blocks(info, cases.anchors), cases.worse_section("Worse with B")]
        if found:
            figures = [
                difference_figure("B minus A", found.lift),
                rate_figure("Pass rate of A", found.baseline.pass_rate),
                rate_figure("Pass rate of B", found.treated.pass_rate),
            ]
            facts = (
                [f"Tokens of B, against those of A: {ratio_interval(found.token_ratio)}"]
                if found.token_ratio
                else []
            )
            facts.append(cost_line(result.total_cost, found.baseline.price, info))
            blocks += [
                partial(figures, info.complete),
                meaning_of(
                    "A pass rate is the share of the assertions that held. "
                    "B minus A is above 0 where B does better",
                    found.lift,
                ),
                *cases.plots("B minus A", found, info.complete),
                cases.usage_table(found),
                Bullets(facts),
            ]
        blocks += [cases.section(), transcripts(cases)]
        verdict = Badge(
            f"{result.decision.side.upper()} WINS" if result.decision else "NO CLEAR WINNER", "info"
        )
        if not info.complete:
            verdict = verdict_badge(passed=False, complete=False)
        return Document(
            "Comparison", self._title(), self._size(), verdict, blocks, self._answer(cases, found)
        )

    def suites(self) -> Sequence[Suite]:
        result, info = self.result, self.result.info
        cases, found = b_against_a(result, _SIDES)
        summary = plain(self._answer(cases, found))
        if found:
            gap = "B minus A" if info.complete else "B minus A (partial)"
            summary += f" Pass rate, {gap}: {difference_interval(found.lift)}"
        checks = [Check("compare", gate_status(info, passed=True), summary)]
        checks += [cases.check(case, "passed") for case in cases.in_suite]
        log = [summary, self._size(), *warnings_of(info)]
        return [Suite(f"compare {self._title()}", checks + unscored_checks(info), log)]

    def _answer(self, cases: Cases, found: Contrast | None) -> Line:
        result = self.result
        differences = sentences(_beaten("B", "A", cases, cases.worse), _beaten("A", "B", cases, cases.better))
        if not result.info.complete:
            return sentences(unfinished(result.info), ("So far, ", *differences) if differences else "")
        if found is None or result.info.confounds:
            return sentences(result.verdict, differences)
        rates = "A scored {} and B {}".format(
            *percents(found.baseline.means.pass_rate, found.treated.means.pass_rate)
        )
        if result.decision is None:
            chance = ", which could be chance; more cases would tell" if found.change.pass_rate else ""
            return sentences(differences, f"Overall, the data cannot tell them apart: {rates}{chance}.")
        winner = result.decision.side.upper()
        if result.decision.by == "quality":
            return sentences(f"{winner} wins on quality: {rates}, {BEYOND_CHANCE}.", differences)
        return sentences(
            f"{winner} wins on tokens per pass: it uses fewer, and scored no lower.",
            f"{rates}; the data cannot tell their quality apart.",
            differences,
        )

    def _title(self) -> str:
        first, second = self.result.names
        if first == second:
            first, second = _distinct_ends(*self.result.paths)
        return f"{first} (A) and {second} (B)"

    def _size(self) -> str:
        size = f"{count(len(self.result.cases), 'case')}, {count(self.result.runs, 'run')} each way"
        return describe_run(size, self.result.info)


def _beaten(loser: str, winner: str, cases: Cases, lost: Sequence[CasePair]) -> Line:
    if not lost:
        return ""
    noun = f"{len(lost):,} cases: " if lost[1:] else "the case "
    if not all(map(is_outright, lost)):
        return f"{loser} does worse than {winner} on {noun}", *cases.links(lost), "."
    if lost[1:]:
        return f"{loser} fails {len(lost):,} cases that {winner} passes: ", *cases.links(lost), "."
    return f"{loser} fails {noun}", *cases.links(lost), f", which {winner} passes."


def _distinct_ends(first: str, second: str) -> tuple[str, str]:
    """As little of each path as tells it from the other."""
    one, other = PurePath(first).parts, PurePath(second).parts
    depth = next((n for n in range(1, len(one) + 1) if one[-n:] != other[-n:]), 1)
    return PurePath(*one[-depth:]).as_posix(), PurePath(*other[-depth:]).as_posix()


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
