"""Which queries made the agent load a skill. Its JSON is trigger_report.json."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from skill_eval.eval_schemas import TriggerQueryResult, TriggerReport
from skill_eval.evals.activation import QueryRow, TriggerResult
from skill_eval.report.model import (
    Badge,
    Bullets,
    Check,
    Code,
    Description,
    Document,
    Json,
    Line,
    Link,
    Section,
    Suite,
    Table,
    plain,
    verdict_badge,
)
from skill_eval.report.parts.numbers import (
    cell,
    count,
    estimate,
    mean,
    partial,
    rate,
    rate_figure,
    rate_interval,
)
from skill_eval.report.parts.places import repository_path
from skill_eval.report.parts.sentences import quoted, sentences, series
from skill_eval.report.parts.transcripts import runs_of
from skill_eval.report.parts.trial_json import cost_totals, price, run_keys, stored_form
from skill_eval.report.parts.trials import (
    cost_line,
    describe_run,
    error_lines,
    gate_status,
    unfinished,
    unscored_checks,
    warning_blocks,
    warnings_of,
)

_MEANINGS = (
    "Recall is the share of the queries meant for the skill that loaded it. "
    "Precision is the share of its loads that were wanted. "
    "Each 95% interval is the range to expect on other queries like these."
)


class Trigger(Description[TriggerResult]):
    def data(self) -> Json:
        result = self.result
        runs = result.info.planned - result.info.not_run
        summary = {
            "total_queries": len(result.queries),
            "passed": result.passed_count,
            "failed": result.failed_count,
            "trigger_precision": rate(result.positives_passed),
            "no_trigger_precision": rate(result.negatives_passed),
            "precision": estimate(result.precision),
            "recall": estimate(result.recall),
            "mean_total_tokens_per_run": mean(result.means.total_tokens if result.means else None),
            "estimated_cost": {
                "per_run": price(result.price),
                **cost_totals(runs, result.total_cost, result.price),
            },
        }
        rows = [_query(row) for row in result.queries]
        report = TriggerReport(result.skill_name, result.skill_path, rows, summary, result.passed)
        added = {"metadata": {"timestamp": result.info.timestamp}, "rivals": result.rivals}
        return stored_form(report.to_dict() | added | run_keys(result.info))

    def document(self) -> Document:
        result, info = self.result, self.result.info
        ranked = sorted(result.queries, key=lambda row: (row.passed, not row.error_count))
        anchors = self._anchors()
        blocks = warning_blocks(info, anchors)
        if result.means:
            figures = [
                rate_figure("Recall", result.recall, "no query that should load the skill was scored"),
                rate_figure("Precision", result.precision, "the skill was never loaded"),
            ]
            blocks.append(partial(figures, info.complete))
        rows = [_row(row, anchors) for row in ranked]
        blocks.append(Table(("Result", "Expected", "Loaded", "Query"), rows, "<<><"))
        if result.means:
            facts = [_MEANINGS, cost_line(result.total_cost, result.price, info)]
            if reads := sum(row.read_count for row in result.queries):
                facts.append(f"{count(reads, 'trial')} read SKILL.md as a plain file, which is not a load.")
            blocks.append(Bullets(facts))
        folds = [
            Section(Code(cell(row.query, 120)), runs_of(row.trials), "closed", anchors[row.query])
            for row in ranked
            if row.query in anchors
        ]
        blocks.append(Section("Transcripts of the queries that went wrong", folds, size="bulky"))
        verdict = verdict_badge(result.passed, info.complete)
        return Document("Trigger", result.skill_name, self._size(), verdict, blocks, self._answer())

    def _anchors(self) -> dict[str, str]:
        return {
            row.query: f"query-{number}"
            for number, row in enumerate(self.result.queries, 1)
            if row.error_count or (row.run_count and not row.passed)
        }

    def _answer(self) -> Line:
        result, anchors = self.result, self._anchors()
        if result.passed:
            return (
                f"{self._tally()}: in at least half the runs of each, "
                "the agent chose rightly whether to load the skill."
            )
        failed = [row for row in result.queries if row.run_count and not row.passed]
        lines: list[Line] = [] if result.info.complete else [unfinished(result.info)]
        for wanted in (True, False):
            if rows := [row for row in failed if row.should_trigger == wanted]:
                links = series([Link(quoted(row.query, 80), anchors[row.query]) for row in rows], 3)
                should, did = (
                    ("should", "did so too seldom") if wanted else ("should not", "did so too often")
                )
                if not wanted and any(row.out_of_time for row in rows):
                    did += ", or ran out of time"
                lines.append((f"The agent {should} load the skill for ", *links, f", and {did}."))
        if result.pass_rate is not None:
            lines.append(f"{self._tally()}{'' if result.info.complete else ' so far'}.")
        return sentences(*lines)

    def suites(self) -> Sequence[Suite]:
        result, info = self.result, self.result.info
        summary = (
            f"{verdict_badge(result.passed, info.complete).text}. {plain(self._answer())} "
            f"Recall {rate_interval(result.recall)}, precision {rate_interval(result.precision)}, "
            "with 95% intervals"
        )
        checks = [Check("trigger", gate_status(info, result.passed), summary, annotate=False)]
        checks += [*(_check(row, result.runs) for row in result.queries), *unscored_checks(info)]
        name = f"trigger {repository_path(result.skill_path)}"
        return [Suite(name, checks, [summary, self._size(), *warnings_of(info)])]

    def _tally(self) -> str:
        passed, scored = self.result.passed_count, self.result.passed_count + self.result.failed_count
        return f"{passed} of {scored} {'' if scored == len(self.result.queries) else 'scored '}queries passed"

    def _size(self) -> str:
        result = self.result
        size = f"{count(len(result.queries), 'query', 'queries')}, {count(result.runs, 'run')} each"
        if result.rivals:
            size += f"; rivals {', '.join(result.rivals)}"
        return describe_run(size, result.info)


def _row(row: QueryRow, anchors: Mapping[str, str]) -> tuple[Line, ...]:
    verdict = Badge("pass", "good") if row.passed else Badge("FAIL", "bad")
    if not row.run_count:
        verdict = Badge("errored" if row.trials else "not run", "warn")
    loaded = f"{row.trigger_count} of {row.run_count}" if row.run_count else "-"
    if row.run_count and row.error_count:
        verdict, loaded = Badge(verdict.text, "warn"), f"{loaded}, {row.error_count} errored"
    query = Link(cell(row.query, 400), anchors[row.query]) if row.query in anchors else cell(row.query, 400)
    return verdict, "load" if row.should_trigger else "no load", loaded, (query, _takers(row))


def _takers(row: QueryRow) -> str:
    """Shown only where a rival was loaded first."""
    takers = ", ".join(f"{cell(name, 64)} ({times})" for name, times in row.taken_by.items())
    has_rival = len(row.taken_by) > bool(row.trigger_count)
    return f" [taken by {takers}]" if has_rival else ""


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


def _query(row: QueryRow) -> Json:
    result = TriggerQueryResult(
        row.query,
        row.should_trigger,
        row.trigger_count,
        row.run_count,
        rate(row.trigger_rate),
        row.passed,
        mean(row.means.input_tokens if row.means else None),
        mean(row.means.output_tokens if row.means else None),
        mean(row.means.total_tokens if row.means else None),
    )
    return result.to_dict() | {
        "error_count": row.error_count,
        "read_count": row.read_count,
        "out_of_time_count": row.out_of_time,
        "taken_by": row.taken_by,
    }
