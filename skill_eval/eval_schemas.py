"""The JSON documents of `functional`, `trigger` and `compare`, as dataclasses with plain nested values."""

from __future__ import annotations

import json
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, fields
from typing import Any, TypeVar

_Self = TypeVar("_Self", bound="_Record")


@dataclass
class _Record:
    def to_dict(self) -> dict[str, Any]:
        return asdict(self)

    @classmethod
    def from_dict(cls: type[_Self], data: Mapping[str, Any]) -> _Self:
        """Unknown keys are ignored."""
        return cls(**{known.name: data[known.name] for known in fields(cls) if known.name in data})


@dataclass
class _Document(_Record):
    def to_json(self, indent: int = 2) -> str:
        return json.dumps(self.to_dict(), indent=indent)


@dataclass
class EvalCase(_Record):
    id: str
    prompt: str
    expected_output: str = ""
    files: list[str] = field(default_factory=list)
    assertions: list[str] = field(default_factory=list)


@dataclass
class AssertionResult(_Record):
    text: str
    passed: bool
    evidence: str = ""
    method: str = "deterministic"  # or "llm", or "script"
    confidence: float = 1.0
    uncertain: bool = False


@dataclass
class GradingResult(_Record):
    eval_id: str
    run_index: int
    assertion_results: list[dict[str, Any]] = field(default_factory=list)
    pass_rate: float | None = 0.0  # None for an errored trial
    summary: str = ""
    execution_metrics: dict[str, Any] = field(default_factory=dict)
    timing: dict[str, Any] = field(default_factory=dict)
    raw_output: str = ""


@dataclass
class RunPairResult(_Record):
    eval_id: str
    run_index: int
    with_skill: dict[str, Any] | None = None
    without_skill: dict[str, Any] | None = None
    delta_pass_rate: float | None = 0.0


@dataclass
class BenchmarkReport(_Document):
    skill_name: str
    skill_path: str
    eval_count: int = 0
    runs_per_eval: int = 1
    metadata: dict[str, Any] = field(default_factory=dict)
    runs: list[dict[str, Any]] = field(default_factory=list)
    run_summary: dict[str, Any] = field(default_factory=dict)
    scores: dict[str, Any] = field(default_factory=dict)
    passed: bool = False


@dataclass
class TriggerQuery(_Record):
    query: str
    should_trigger: bool


@dataclass
class TriggerQueryResult(_Record):
    query: str
    should_trigger: bool
    trigger_count: int = 0
    run_count: int = 0
    trigger_rate: float | None = 0.0
    passed: bool = False
    mean_input_tokens: float | None = 0.0
    mean_output_tokens: float | None = 0.0
    mean_total_tokens: float | None = 0.0


@dataclass
class TriggerReport(_Document):
    skill_name: str
    skill_path: str
    query_results: list[dict[str, Any]] = field(default_factory=list)
    summary: dict[str, Any] = field(default_factory=dict)
    passed: bool = False


@dataclass
class CompareReport(_Document):
    skill_a_name: str
    skill_a_path: str
    skill_b_name: str
    skill_b_path: str
    eval_count: int = 0
    runs_per_eval: int = 1
    per_eval: list[dict[str, Any]] = field(default_factory=list)
    summary: dict[str, Any] = field(default_factory=dict)
    winner: str | None = "tie"  # None for an incomplete run
