"""A skill's stored functional and trigger results, and how they moved."""

from __future__ import annotations

import hashlib
import json
import os
from collections.abc import Iterator
from pathlib import Path
from statistics import fmean
from typing import Any

from skill_eval.core import storage
from skill_eval.core.secret_shapes import mask_secrets
from skill_eval.core.statistics import CONFIDENCE, paired_difference
from skill_eval.errors import SkillEvalError
from skill_eval.history import shapes, store
from skill_eval.history.results import CaseDrop, Measure, ResultChange

Recorded = dict[str, Any]
# `run` tells one run from another, and a case's `checks` whether it is still the same test.
RECORDED = {"run": str, "setup?": str, "problem?": str, "cases": {str: {"rate": int | float, "checks": str}}}

_FILES: dict[Measure, str] = {"functional": "benchmark.json", "trigger": "trigger_report.json"}
_NAMES = {"functional": "Pass rate with the skill", "trigger": "Share of right trigger decisions"}
_NEWEST_FORMAT = 1
_RUN = {"complete?": bool, "trials?": {"agent?": str, "models?": [str]}, "rivals?": [str]}
_GRADING = {"pass_rate?": int | float, "assertion_results": [{"text": str}]}
_SHAPES = {
    "functional": _RUN | {"runs": [{"eval_id": str | int, "with_skill?": _GRADING}]},
    "trigger": _RUN
    | {"query_results": [{"query": str, "should_trigger": bool, "trigger_rate?": int | float}]},
}


def stored_results(skill_dir: Path) -> dict[str, Recorded]:
    found: dict[str, Recorded] = {}
    for measure, name in _FILES.items():
        if os.path.lexists(skill_dir / "evals" / name):
            try:
                found[measure] = _record(store.for_reading(skill_dir, f"evals/{name}"), measure)
            except SkillEvalError as error:
                problem = error.message.replace(f"{skill_dir}{os.sep}", "").rstrip(".")
                found[measure] = {"run": "", "problem": mask_secrets(problem), "cases": {}}
    return found


def _record(path: Path, measure: Measure) -> Recorded:
    document = store.read_document(path)
    shapes.check(path, document, {})
    storage.format_version(path, document, _NEWEST_FORMAT)
    shapes.check(path, document, _SHAPES[measure])
    if document.get("complete") is False:
        raise SkillEvalError(f"{path} is incomplete: some trials errored or did not run")
    rates: dict[str, list[float]] = {}
    checks = {}
    for name, test, rate in (_cases if measure == "functional" else _queries)(document):
        if not 0 <= rate <= 1:
            raise SkillEvalError(f"{path} has a rate outside 0 to 1")
        rates.setdefault(mask_secrets(name), []).append(rate)
        checks[mask_secrets(name)] = _digest(test)
    return {
        "run": _digest(document),
        "setup": _setup(document),
        "cases": {name: {"rate": fmean(values), "checks": checks[name]} for name, values in rates.items()},
    }


def _setup(document: dict[str, Any]) -> str | None:
    trials, rivals = document.get("trials") or {}, sorted(document.get("rivals") or ())
    words = [
        trials.get("agent") or "",
        *sorted(trials.get("models") or ()),
        *(["beside", *rivals] if rivals else []),
    ]
    return mask_secrets(" ".join(words)) or None


def _cases(document: dict[str, Any]) -> Iterator[tuple[str, object, float]]:
    for run in document["runs"]:
        grading = run.get("with_skill") or {}
        # The replaced tool gave full marks to a case with nothing to check.
        if grading.get("pass_rate") is not None and grading["assertion_results"]:
            assertions = sorted(result["text"] for result in grading["assertion_results"])
            yield str(run["eval_id"]), assertions, grading["pass_rate"]


def _queries(document: dict[str, Any]) -> Iterator[tuple[str, object, float]]:
    for row in document["query_results"]:
        if (rate := row.get("trigger_rate")) is not None:
            yield row["query"], row["should_trigger"], rate if row["should_trigger"] else 1 - rate


def _digest(value: object) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:16]


def compare_results(
    before: dict[str, Recorded], after: dict[str, Recorded], skill_changed: bool
) -> list[ResultChange]:
    """Says nothing of a measure that the baseline lacks, or if neither it nor the skill changed."""
    changes = []
    for measure in _FILES:
        old, new = before.get(measure), after.get(measure)
        if old is None or (old == new and not skill_changed):
            continue
        if new is None:
            changes.append(_not_compared(measure, f"evals/{_FILES[measure]} is gone"))
        elif obstacle := _obstacle(old, new):
            changes.append(_not_compared(measure, obstacle))
        else:
            changes.append(_compare(measure, old["cases"], new["cases"]))
    return changes


def _obstacle(old: Recorded, new: Recorded) -> str | None:
    if new.get("problem") or old.get("problem"):
        return new.get("problem") or f"in the baseline, {old['problem']}"
    if old["run"] == new["run"]:
        return "the skill changed, and they were not measured again"
    if old.get("setup") != new.get("setup"):
        setups = (side.get("setup") or "the replaced tool" for side in (old, new))
        return "they were measured with {} before, and with {} now".format(*setups)
    return None


def _not_compared(measure: Measure, reason: str) -> ResultChange:
    return ResultChange(measure, "not_compared", f"The {measure} results were not compared: {reason}.")


def _compare(measure: Measure, old: dict[str, Any], new: dict[str, Any]) -> ResultChange:
    pairs = [
        CaseDrop(name, old[name]["rate"], case["rate"])
        for name, case in new.items()
        if name in old and old[name]["checks"] == case["checks"] and 0 <= old[name]["rate"] <= 1
    ]
    if not pairs:
        return _not_compared(measure, "no case is the same on both sides")
    before, after = fmean(pair.before for pair in pairs), fmean(pair.after for pair in pairs)
    difference = paired_difference([pair.after - pair.before for pair in pairs])
    left_out = len(old) - len(pairs)
    summary = (
        f"{_NAMES[measure]}: {before:.0%} to {after:.0%} ({100 * difference.value:+.0f} points; "
        f"{CONFIDENCE:.0%} interval {100 * difference.low:+.0f} to {100 * difference.high:+.0f}; "
        f"{len(pairs)} case(s){f', leaving out {left_out} since edited or removed' if left_out else ''})."
    )
    worse = tuple(pair for pair in pairs if pair.after < pair.before)
    change = ResultChange(measure, "steady", summary, before, after, difference, worse)
    if difference.excludes(0):
        return change._replace(verdict="dropped" if difference.value < 0 else "rose")
    if round(difference.value, 4) < 0:
        return change._replace(verdict="lower", summary=f"{summary} The fall may be chance.")
    return change
