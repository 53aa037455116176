"""The pieces that several documents share."""

from __future__ import annotations

import json
from dataclasses import asdict
from typing import Any

from skill_eval.agents.prices import Price
from skill_eval.core import storage
from skill_eval.core.secret_shapes import mask_secrets
from skill_eval.core.statistics import Estimate
from skill_eval.evals.study import RunInfo

FORMAT_VERSION = 1

Document = dict[str, Any]


def dumps(document: Document) -> str:
    return json.dumps(_masked({storage.VERSION_KEY: FORMAT_VERSION, **document}), indent=2)


def rate(value: float | None) -> float | None:
    return None if value is None else round(value, 4) + 0.0  # no negative zero


def mean(value: float | None) -> float | None:
    return None if value is None else round(value, 1) + 0.0


def estimate(found: Estimate | None) -> Document | None:
    if found is None:
        return None
    return {
        "value": rate(found.value),
        "low": rate(found.low),
        "high": rate(found.high),
        "cases": found.cases,
    }


def price(found: Price) -> Document:
    return {
        "input_cost": round(found.input_cost, 6),
        "output_cost": round(found.output_cost, 6),
        "total_cost": round(found.total_cost, 6),
        "model": found.model,
        "currency": "USD",
    }


def cost_totals(runs: int, total_cost: float, priced_as: Price) -> Document:
    return {
        "total_runs": runs,
        "total_cost": round(total_cost, 4),
        "model": priced_as.model,
        "currency": "USD",
    }


def run_keys(info: RunInfo) -> Document:
    errors = [
        {"id": trial.case_id, "condition": trial.condition, "run_index": trial.repeat, "error": trial.error}
        for trial in info.errored
    ]
    return {
        "complete": info.complete,
        "trials": {
            "agent": info.agent,
            "models": info.models,
            "planned": info.planned,
            "reused": info.reused,
            "errored": len(errors),
            "not_run": info.not_run,
            "out_of_time": info.out_of_time,
            "errors": errors,
            "stopped": asdict(info.halt) if info.halt else None,
            "estimated_spend": round(info.spent, 4),
        },
        "unscored": [asdict(entry) for entry in info.skipped],
        "drafts": info.drafts,
        "warnings": info.warnings,
        "notes": info.notes,
    }


def _masked(value: Any) -> Any:
    if isinstance(value, str):
        return mask_secrets(value)
    if isinstance(value, dict):
        return {mask_secrets(key): _masked(item) for key, item in value.items()}
    return [_masked(item) for item in value] if isinstance(value, (list, tuple)) else value
