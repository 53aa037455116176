"""The formats in which the results of the live commands can be rendered."""

from __future__ import annotations

from typing import Any

from skill_eval.evals.activation import TriggerResult
from skill_eval.evals.bench.result import BenchResult
from skill_eval.evals.comparison import CompareResult
from skill_eval.evals.lift import FunctionalResult
from skill_eval.evals.overall import OverallResult
from skill_eval.report import eval_json, formats
from skill_eval.report.terminal import Painter
from skill_eval.report.text.bench import render_bench
from skill_eval.report.text.compare import render_compare
from skill_eval.report.text.functional import render_functional
from skill_eval.report.text.overall import render_overall
from skill_eval.report.text.trigger import render_trigger

Result = FunctionalResult | TriggerResult | CompareResult | BenchResult | OverallResult


def _text(result: Result, paint: Painter) -> str:
    if isinstance(result, FunctionalResult):
        return render_functional(result, paint)
    if isinstance(result, TriggerResult):
        return render_trigger(result, paint)
    if isinstance(result, CompareResult):
        return render_compare(result, paint)
    if isinstance(result, BenchResult):
        return render_bench(result, paint)
    return render_overall(result, paint)


def _document(result: Result) -> dict[str, Any]:
    if isinstance(result, FunctionalResult):
        return eval_json.functional_document(result)
    if isinstance(result, TriggerResult):
        return eval_json.trigger_document(result)
    if isinstance(result, CompareResult):
        return eval_json.compare_document(result)
    if isinstance(result, BenchResult):
        return eval_json.bench_document(result)
    return eval_json.overall_document(result)


def render(result: Result, format: str, paint: Painter | None = None) -> str:
    if format == "text":
        return _text(result, paint or Painter())
    if format == "json":
        return formats.inert_json(eval_json.dumps(_document(result)))
    return formats.render(result, format)
