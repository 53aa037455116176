"""The JSON documents of the live commands. A value that was not measured is null."""

from skill_eval.report.eval_json.bench import bench_document
from skill_eval.report.eval_json.common import dumps
from skill_eval.report.eval_json.compare import compare_document
from skill_eval.report.eval_json.functional import functional_document
from skill_eval.report.eval_json.overall import overall_document
from skill_eval.report.eval_json.trigger import trigger_document

__all__ = [
    "bench_document",
    "compare_document",
    "dumps",
    "functional_document",
    "overall_document",
    "trigger_document",
]
