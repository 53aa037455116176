"""The JSON that the results of trials share."""

from __future__ import annotations

from dataclasses import asdict
from typing import Any

from skill_eval.agents.prices import Price
from skill_eval.core import storage
from skill_eval.core.secret_shapes import mask_secrets
from skill_eval.evals.pairing import CostClass
from skill_eval.evals.study import RunInfo
from skill_eval.report.model import Json
from skill_eval.report.parts.numbers import mean, rate, usd

FORMAT_VERSION = 1


def stored_form(data: Json) -> Json:
    masked: Json = _masked({storage.VERSION_KEY: FORMAT_VERSION, **data})
    return masked


def cost_class(found: CostClass) -> Json:
    return asdict(found) | {
        "quality_delta": rate(found.quality_delta),
        "cost_delta_pct": mean(found.cost_delta_pct),
    }


def price(found: Price) -> Json:
    return {
        "input_cost": usd(found.input_cost, 6),
        "output_cost": usd(found.output_cost, 6),
        "total_cost": usd(found.total_cost, 6),
        "model": found.model,
        "currency": "USD",
    }


def cost_totals(runs: int, total_cost: float, priced_as: Price) -> Json:
    return {
        "total_runs": runs,
        "total_cost": usd(total_cost, 4),
        "model": priced_as.model,
        "currency": "USD",
    }


def run_keys(info: RunInfo) -> Json:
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
            "left_out": info.left_out,
            "out_of_time": info.out_of_time,
            "cut_off": info.cut_off,
            "reciting": len(info.reciting),
            "errors": errors,
            "stopped": asdict(info.halt) if info.halt else None,
            "estimated_spend": usd(info.spent, 4),
            "confined": info.confined,
            "refused_hosts": list(info.refused_hosts),
            "load": info.load,
            "temperature": info.temperature,
            "control": info.control,
            "confounds": list(info.confounds),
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
