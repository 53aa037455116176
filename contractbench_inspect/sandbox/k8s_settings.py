"""What a user tells us of their cluster: where its images are, and how its pods are to be run."""

from __future__ import annotations

import re
from typing import Any

import yaml
from pydantic import BaseModel, ConfigDict, Field, JsonValue, ValidationError
from pydantic.alias_generators import to_camel

from contractbench_inspect._assets import setting, user_path
from contractbench_inspect.errors import SetupError
from contractbench_inspect.harbor import read_text

REGISTRY = "CONTRACTBENCH_K8S_REGISTRY"
VALUES = "CONTRACTBENCH_K8S_VALUES"
_EXAMPLE = "such as registry.example.com/evals"


class _PodSettings(BaseModel):
    """Named as in a pod's spec. None of them can bring the agent and the server together."""

    model_config = ConfigDict(extra="forbid", alias_generator=to_camel, coerce_numbers_to_str=True)

    cut_network: bool = True
    runtime_class_name: str = ""
    image_pull_secrets: list[dict[str, str]] = []
    node_selector: dict[str, str] = {}
    tolerations: list[dict[str, JsonValue]] = []
    active_deadline_seconds: int = Field(default=6 * 3600, gt=0)
    resources: dict[str, dict[str, str]] = {
        "requests": {"cpu": "150m", "memory": "256Mi", "ephemeral-storage": "256Mi"},
        "limits": {"memory": "2Gi", "ephemeral-storage": "4Gi"},
    }


def registry() -> str:
    prefix = (setting(REGISTRY) or "").rstrip("/")
    if not prefix:
        raise SetupError(f"{REGISTRY} is not set. Set it to where the cluster pulls images from, {_EXAMPLE}.")
    if not re.fullmatch(r"[A-Za-z0-9][A-Za-z0-9.-]*(:\d+)?(/[a-z0-9][a-z0-9._-]*)*", prefix):
        raise SetupError(
            f"{REGISTRY} must be a host and a lower-case path, {_EXAMPLE}, with no scheme or tag."
        )
    return prefix


def pod_settings() -> dict[str, Any]:
    name = setting(VALUES)
    if name is None:
        return _PodSettings().model_dump(by_alias=True)
    path = user_path(name)
    try:
        given = yaml.safe_load(read_text(path))
        return _PodSettings.model_validate({} if given is None else given).model_dump(by_alias=True)
    except yaml.YAMLError as error:
        raise SetupError(f"{path} is not valid YAML: {' '.join(str(error).split())}") from None
    except ValidationError as invalid:
        problems = (f"{'.'.join(map(str, e['loc'])) or 'top level'}: {e['msg']}" for e in invalid.errors())
        keys = ", ".join(map(to_camel, _PodSettings.model_fields))
        raise SetupError(f"{path}: {'; '.join(problems)}. The keys are {keys}.") from None
