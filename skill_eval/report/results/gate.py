"""A skill before and after a change."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence

from skill_eval.core.statistics import Estimate
from skill_eval.evals.comparison import CompareResult
from skill_eval.evals.gate.changes import SuiteChange
from skill_eval.evals.gate.result import GateResult
from skill_eval.evals.gate.suspects import Finding, Suspect, Tally
from skill_eval.evals.pairing import Contrast
from skill_eval.evals.study import SKILL_A, SKILL_B
from skill_eval.report.model import (
    Badge,
    Block,
    Bullets,
    Card,
    Check,
    Description,
    Document,
    Figure,
    Json,
    Line,
    Link,
    Paragraph,
    Section,
    SideBySide,
    Status,
    Suite,
    Tone,
    plain,
    spans,
    verdict_badge,
)
from skill_eval.report.parts.cases import Cases, Sides, b_against_a
from skill_eval.report.parts.numbers import (
    cell,
    count,
    difference_figure,
    dollars,
    estimate,
    partial,
    rate_figure,
)
from skill_eval.report.parts.sentences import sentences, series
from skill_eval.report.parts.transcripts import transcript, transcripts
from skill_eval.report.parts.trial_json import run_keys, stored_form
from skill_eval.report.parts.trials import describe_run, setup_lines, trial_lines, unfinished
from skill_eval.report.results.compare import Comparison

_SIDES = Sides("After", "Before", ("worse after", "better after"), baseline_first=True)
_ARMS = {SKILL_A: "before", SKILL_B: "after"}
_MEANING = (
    "A change is the pass rate after minus the rate before, in percentage points. Its 95% interval is the "
    "range to expect on other tasks like these. "
    "The gate does not go by it, but by each case alone."
)
_MOST_FILES = 10
_FINDINGS: dict[Finding, tuple[str, Tone, Status]] = {
    "confirmed": ("WORSE", "bad", "failed"),
    "open": ("LOOKS WORSE", "warn", "warning"),
    "unconfirmed": ("NOT CONFIRMED", "warn", "warning"),
    "dismissed": ("DISMISSED", "info", "passed"),
}
_UNSETTLED: dict[Finding, str] = {
    "open": ", which could be chance.",
    "unconfirmed": ", and fresh runs could neither confirm nor dismiss that.",
    "dismissed": " at first, but not in fresh runs.",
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
        parts = self._parts()
        blocks: list[Block] = [Paragraph(line, "warn") for line in self._warnings()]
        blocks += [_card(suspect, anchor) for suspect, anchor in self._ranked()]
        if result.infos:
            rates = [figure for title, _, found in parts if found for figure in _rates(title, found)]
            blocks.append(partial([self._headline(), *rates], result.complete))
            blocks += [Paragraph(_MEANING)] if rates else []
        edits = [_edit(change) for change in result.suite_changes]
        blocks.append(Section("Removed and edited", [Bullets(edits)] if edits else [], anchor="edits"))
        blocks += [cases.section(f"{title}, in the first runs") for title, cases, _ in parts]
        blocks += [
            transcripts(cases, f"Transcripts of the {title.lower()}, in the first runs")
            for title, cases, _ in parts
        ]
        if result.infos:
            blocks.append(Paragraph(self._cost()))
        title = f"{result.skill_name} against {result.baseline}"
        return Document("Change", title, self._size(), self._verdict(), blocks, self._answer())

    def suites(self) -> Sequence[Suite]:
        result = self.result
        status: Status = ("passed", "failed", "errored")[result.exit_code]
        if status == "passed" and result.status != "compared":
            status = "skipped"
        checks = [Check("gate", status, plain(self._answer()))]
        checks += [
            Check(_name(suspect), _FINDINGS[suspect.finding][2], "\n".join(_lines(suspect)))
            for suspect in result.suspects
        ]
        checks += [
            Check(f"{change.change} {change.kind} {cell(change.id, 120)}", "notice", _edit(change))
            for change in result.suite_changes
        ]
        checks += [Check("not gated", "warning", line) for line in self._not_gated()]
        return [
            Suite(
                f"compare {result.skill_name}",
                checks,
                [plain(self._answer()), *map(plain, self._warnings())],
            )
        ]

    def _parts(self) -> list[tuple[str, Cases, Contrast | None]]:
        parts = (("Cases", "case", self.result.cases), ("Queries", "query", self.result.queries))
        return [(title, *b_against_a(part, _SIDES, noun)) for title, noun, part in parts if part]

    def _ranked(self) -> list[tuple[Suspect, str]]:
        suspects = enumerate(sorted(self.result.suspects, key=_gravity), 1)
        return [(suspect, f"drop-{number}") for number, suspect in suspects]

    def _warnings(self) -> list[Line]:
        result = self.result
        lines: list[Line] = [*self._not_gated(), *result.notes]
        lines += [line for info in result.infos for line in setup_lines(info)]
        lines = list({plain(line): line for line in lines}.values())
        # A query's text can be a case's id, so each part has its own anchors.
        runs = [(title, cases.anchors) for title, cases, _ in self._parts()]
        if result.reruns:  # the transcripts of the first runs do not hold a re-run's error
            runs.append(("Fresh runs", {}))
        for info, (title, anchors) in zip(result.infos, runs, strict=True):
            own = trial_lines(info, anchors, _ARMS)
            lines += [(f"{title}: ", *spans(line)) for line in own] if runs[1:] else own
        return lines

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

    def _answer(self) -> Line:
        result = self.result
        untested = "Other files changed too, and no trial tests them." if result.not_gated else ""
        gap = sentences(self._suite_changes(), untested)
        if result.status != "compared":
            return sentences(self._conclusion(), gap)
        named: dict[Finding, list[Link]] = {}
        for suspect, anchor in self._ranked():
            named.setdefault(suspect.finding, []).append(Link(_name(suspect), anchor))
        lines: list[Line] = []
        if links := named.get("confirmed"):
            lines.append(
                ("The change made the agent worse on ", *series(links), ", and fresh runs confirmed it.")
            )
        if not result.complete:
            lines.append(unfinished(*result.infos))
        elif result.gated and not links:
            lines.append("No drop was confirmed." if result.suspects else "")
        for finding, outcome in _UNSETTLED.items():
            if finding in named:
                lines.append(("The agent looked worse on ", *series(named[finding]), outcome))
        if result.complete and not result.suspects:
            lines.append("Nothing looked worse after the change.")
        if result.suspects and not result.gated:
            lines.append("--fail-if-worse runs such cases again, to tell.")
        return sentences(*lines, gap)

    def _suite_changes(self) -> Line:
        """Taking out the case that a change breaks must not read as a plain pass."""
        changes = Counter((change.change, change.kind) for change in self.result.suite_changes)
        links = [
            Link(f"{how} {count(times, kind, 'queries' if kind == 'query' else '')}", "edits")
            for (how, kind), times in changes.items()
        ]
        return ("The change ", *series(links), " in the evals, which can hide a drop.") if links else ""

    def _conclusion(self) -> str:
        """The JSON's `verdict`."""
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


def _rates(title: str, found: Contrast) -> list[Figure]:
    return [
        rate_figure(f"{title}, pass rate before", found.baseline.pass_rate),
        rate_figure(f"{title}, pass rate after", found.treated.pass_rate),
        difference_figure(f"{title}, change", found.lift),
    ]


def _gravity(suspect: Suspect) -> int:
    return list(_FINDINGS).index(suspect.finding)


def _name(suspect: Suspect) -> str:
    return f'{suspect.kind} "{cell(suspect.id, 120)}"'


def _card(suspect: Suspect, anchor: str) -> Card:
    word, tone, _ = _FINDINGS[suspect.finding]
    before, after = min(
        suspect.fresh or suspect.first, key=lambda pair: (pair[1].score or 0) - (pair[0].score or 0)
    )
    runs = SideBySide([transcript(_SIDES.baseline, before), transcript(_SIDES.treated, after)])
    title = f"Transcripts of its worst {'fresh run' if suspect.fresh else 'run'}"
    blocks: list[Block] = [Bullets(_lines(suspect)), Section(title, [runs], "closed", size="bulky")]
    return Card((Badge(word, tone), f" {_name(suspect)}"), blocks, tone, anchor)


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
