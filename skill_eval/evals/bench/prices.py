"""Tell Inspect what models cost, so that its logs hold dollars as well as tokens."""

from __future__ import annotations

import io
from contextlib import redirect_stdout
from pathlib import Path

import yaml
from inspect_ai.model import ModelCost, ModelInfo, get_model_info, set_model_info
from pydantic import TypeAdapter, ValidationError

from skill_eval.errors import SkillEvalError

_EXAMPLE = (
    "Give dollars per million tokens, in YAML or JSON:\n"
    "openai/gpt-5: {input: 1.25, output: 10, input_cache_read: 0.125, input_cache_write: 0}"
)


def register_prices(path: Path) -> None:
    """Inspect's own option reads the same file, but refuses a model that is not in its catalogue."""
    try:
        prices = TypeAdapter(dict[str, ModelCost]).validate_python(yaml.safe_load(path.read_bytes()))
    except yaml.YAMLError as error:
        raise SkillEvalError(
            f"{path} is not valid YAML: {' '.join(str(error).split())}.", _EXAMPLE
        ) from error
    except ValidationError as invalid:
        problem = invalid.errors()[0]
        where = "".join(f"{key}: " for key in problem["loc"])
        raise SkillEvalError(f"{path}: {where}{problem['msg']}.", _EXAMPLE) from invalid
    with redirect_stdout(io.StringIO()):  # A look-up may start Inspect, which greets where our report goes.
        for model, cost in prices.items():
            set_model_info(model, (get_model_info(model) or ModelInfo()).model_copy(update={"cost": cost}))
