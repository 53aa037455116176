"""A skill before and after a change."""

from __future__ import annotations

from collections.abc import Sequence

from skill_eval.core.statistics import Estimate
from skill_eval.evals.comparison import CompareResult
from skill_eval.evals.gate.changes import SuiteChange
from skill_eval.evals.gate.result import GateResult
from skill_eval.evals.gate.suspects import Finding, Suspect, Tally
from skill_eval.report.model import (
    Badge,
    Block,
    Bullets,
    Card,
    Check,
    Description,
    Document,
    Figure,
    Figures,
    Json,
    Paragraph,
    Section,
    Status,
    Suite,
    Table,
    Tone,
    verdict_badge,
)
from skill_eval.report.parts.numbers import cell, count, difference_figure, dollars, estimate, rate_figure
from skill_eval.report.parts.transcripts import transcripts
from skill_eval.report.parts.trial_json import run_keys, stored_form
from skill_eval.report.parts.trials import case_rates, describe_run, warnings_of
from skill_eval.report.results.compare import Comparison

_SIDES = ("Before", "After")
_MOST_FILES = 10
_FINDINGS: dict[Finding, tuple[str, Tone, Status]] = {
    "confirmed": ("WORSE", "bad", "failed"),
    "open": ("LOOKS WORSE", "warn", "warning"),
    "unconfirmed": ("NOT CONFIRMED", "warn", "warning"),
    "dismissed": ("DISMISSED", "info", "passed"),
}


class Gate(Description[GateResult]):
    def data(self) -> Json:
        result = self.result
        gate = {
            "skill_name": result.skill_name,
            "skill_path": result.skill_path,
            "baseline": result.baseline,
            "status": result.status,
            "fail_if_worse": result.gated,
            "verdict": self._conclusion(),
            "suspects": [
                {
                    "kind": suspect.kind,
                    "id": suspect.id,
                    "finding": suspect.finding,
                    "fresh_runs": len(suspect.fresh),
                    "assertions": [tally._asdict() for tally in suspect.tallies()],
                }
                for suspect in result.suspects
            ],
            "suite_changes": [change._asdict() for change in result.suite_changes],
            "queries": result.queries
            and {
                "change": estimate(_change(result.queries)),
                "trials": run_keys(result.queries.info)["trials"],
            },
            "reruns": result.reruns and run_keys(result.reruns)["trials"],
            "not_gated": result.not_gated,
            "notes": result.notes,
        }
        compared = Comparison(result.cases).data() if result.cases else {}
        return stored_form(
            compared | {"passed": result.exit_code == 0, "complete": result.complete, "gate": gate}
        )

    def document(self) -> Document:
        result = self.result
        blocks: list[Block] = [Paragraph(line, "warn") for line in self._warnings()]
        if result.infos:
            blocks.append(Figures([self._headline(), *self._rates()]))
        blocks += [_card(suspect) for suspect in sorted(result.suspects, key=_gravity)]
        edits = [_edit(change) for change in result.suite_changes]
        blocks.append(Section("Removed and edited", [Bullets(edits)] if edits else []))
        for title, part in (("Cases", result.cases), ("Queries", result.queries)):
            if part:
                rows = [(cell(case.case_id, 90), *case_rates(case)) for case in part.cases]
                blocks.append(
                    Section(f"{title}, in the first runs", [Table(("", *_SIDES), rows, "<>>")], "closed")
                )
        if result.cases:
            blocks.append(transcripts(result.cases.cases, result.cases.runs, _SIDES))
        if result.infos:
            blocks.append(Paragraph(self._cost()))
        title = f"{result.skill_name} against {result.baseline}"
        return Document("Change", title, self._size(), self._verdict(), blocks, self._conclusion())

    def suites(self) -> Sequence[Suite]:
        result = self.result
        status: Status = ("passed", "failed", "errored")[result.exit_code]
        if status == "passed" and result.status != "compared":
            status = "skipped"
        checks = [Check("gate", status, self._conclusion())]
        checks += [
            Check(_name(suspect), _FINDINGS[suspect.finding][2], "\n".join(_lines(suspect)))
            for suspect in result.suspects
        ]
        checks += [
            Check(f"{change.change} {change.kind} {cell(change.id, 120)}", "notice", _edit(change))
            for change in result.suite_changes
        ]
        checks += [Check("not gated", "warning", line) for line in self._not_gated()]
        return [Suite(f"compare {result.skill_name}", checks, [self._conclusion(), *self._warnings()])]

    def _warnings(self) -> list[str]:
        lines = [line for info in self.result.infos for line in warnings_of(info)]
        return list(dict.fromkeys([*self._not_gated(), *self.result.notes, *lines]))

    def _not_gated(self) -> list[str]:
        files = self.result.not_gated
        names = ", ".join(cell(name, 120) for name in files[:_MOST_FILES])
        more = f" and {len(files) - _MOST_FILES} more" if len(files) > _MOST_FILES else ""
        why = "The skill may rely on that, and no trial tests the change."
        return [f"Not gated: {names}{more} changed too. {why}"] if files else []

    def _headline(self) -> Figure:
        result = self.result
        looked = f"{len(result.suspects)} looked worse at first"
        if not result.gated:
            return Figure("Look worse", str(len(result.suspects)), "not run again without --fail-if-worse")
        return Figure(
            "Confirmed drops", str(len(result.confirmed)), looked, "bad" if result.confirmed else "plain"
        )

    def _rates(self) -> list[Figure]:
        figures = []
        for name, part in (("Cases", self.result.cases), ("Queries", self.result.queries)):
            if part and part.contrast and (change := _change(part)):
                figures += [
                    rate_figure(f"{name}, pass rate before", part.contrast.treated.pass_rate),
                    rate_figure(f"{name}, pass rate after", part.contrast.baseline.pass_rate),
                    difference_figure(f"{name}, change on others like these", change),
                ]
        return figures

    def _cost(self) -> str:
        infos, reruns = self.result.infos, self.result.reruns
        ran = sum(info.planned - info.not_run - info.reused for info in infos)
        reused = sum(info.reused for info in infos)
        again = reruns.planned - reruns.not_run - reruns.reused if reruns else 0
        return (
            f"{count(ran, 'trial')} ran, {again} of them re-runs, and {reused} came from the store. "
            f"Estimated cost: {dollars(sum(info.spent for info in infos))}."
        )

    def _size(self) -> str:
        cases, queries = self.result.cases, self.result.queries
        sizes = [count(len(cases.cases), "case")] if cases else []
        sizes += [count(len(queries.cases), "query", "queries")] if queries else []
        first = cases or queries
        return (
            describe_run(f"{' and '.join(sizes)}, {count(first.runs, 'run')} each way", first.info)
            if first
            else ""
        )

    def _verdict(self) -> Badge:
        result = self.result
        if result.status == "unchanged" and result.not_gated:
            return Badge("NOT GATED", "warn")
        if result.complete and result.status != "compared":
            return Badge(result.status.upper(), "warn" if result.status == "untested" else "info")
        if result.complete and not result.gated:
            return Badge("COMPARED", "info")
        return verdict_badge(not result.confirmed, result.complete)

    def _conclusion(self) -> str:
        result = self.result
        if result.status != "compared":
            return {
                "new": f"The skill does not exist at {result.baseline}, so there is nothing to compare.",
                "unchanged": "The agent would get the same files on both sides, so nothing was run.",
                "untested": "The skill changed, and has no evals for that. `skill-eval init` writes some.",
            }[result.status]
        worse = f"Confirmed worse: {', '.join(map(_name, result.confirmed))}." if result.confirmed else ""
        if not result.complete:
            return f"{worse} Some trials have no score, so a drop may have been missed.".strip()
        if not result.gated:
            if not result.suspects:
                return "Nothing looked worse."
            return f"{len(result.suspects)} looked worse. --fail-if-worse runs such cases again, to tell."
        return worse or ("No drop was confirmed." if result.suspects else "Nothing looked worse.")


def _change(part: CompareResult) -> Estimate | None:
    """After minus before."""
    lift = part.contrast.lift if part.contrast else None
    return lift and Estimate(-lift.value, -lift.high, -lift.low, lift.cases)


def _gravity(suspect: Suspect) -> int:
    return list(_FINDINGS).index(suspect.finding)


def _name(suspect: Suspect) -> str:
    return f'{suspect.kind} "{cell(suspect.id, 120)}"'


def _card(suspect: Suspect) -> Card:
    word, tone, _ = _FINDINGS[suspect.finding]
    return Card((Badge(word, tone), f" {_name(suspect)}"), [Bullets(_lines(suspect))], tone)


def _lines(suspect: Suspect) -> list[str]:
    return [_line(suspect, tally) for tally in suspect.tallies()]


def _line(suspect: Suspect, tally: Tally) -> str:
    whole = {None: "all its assertions", True: "loads the skill", False: "does not load the skill"}
    check = cell(tally.assertion, 200) or whole[suspect.after.should_trigger]
    runs = count(tally.runs, "fresh run" if suspect.fresh else "run")
    counts = f"{check}: passed {tally.passed_before} of {runs} before, and {tally.passed_after} after"
    return f"{counts} ({cell(tally.evidence, 200)})" if tally.evidence else counts


def _edit(change: SuiteChange) -> str:
    parts = f": {', '.join(change.parts)}" if change.parts else ""
    return f'{change.kind} "{cell(change.id, 120)}" was {change.change}{parts}'
