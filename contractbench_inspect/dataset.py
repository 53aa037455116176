"""Turn task folders into Inspect samples, each with a sandbox that can run it."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from inspect_ai.dataset import Sample

from contractbench_inspect.errors import SetupError
from contractbench_inspect.harbor import ContractTask, load_task
from contractbench_inspect.sandbox import SANDBOXES, choose_sandbox, layout, sandbox_status


def contract_samples(
    tasks: Sequence[ContractTask], suite: str, sandbox: str | None, isolation: str
) -> list[Sample]:
    preferred = choose_sandbox(sandbox)
    samples = []
    for task in tasks:
        kind = _sandbox_for(task, preferred, may_change=sandbox is None)
        metadata = {
            "suite": suite,
            "task_dir": str(task.folder),
            "tier": task.tier,
            "family": task.family,
            "category": task.category,
            "agent_timeout_sec": task.agent_seconds,
            "verifier_timeout_sec": task.verifier_seconds,
            "sandbox": kind,
            "isolation": isolation,
        }
        spec = layout(kind).task_spec(task, shared=isolation == "shared")
        samples.append(Sample(id=task.name, input=task.instruction, metadata=metadata, sandbox=spec))
    return samples


def task_of(metadata: Mapping[str, Any]) -> ContractTask:
    """The task behind a sample."""
    return load_task(Path(metadata["task_dir"]), metadata["suite"])


def _sandbox_for(task: ContractTask, preferred: str, may_change: bool) -> str:
    obstacle = layout(preferred).obstacle(task)
    if obstacle is None:
        return preferred
    refusal = f"Task {task.name!r} cannot run under {preferred}: {obstacle}."
    if not may_change:
        raise SetupError(f"{refusal} Leave out -T sandbox, or pass -T sandbox=docker.")
    for other in SANDBOXES:
        if layout(other).obstacle(task) is None:
            status = sandbox_status(other)
            if status.usable:
                return other
            refusal += f" It could under {other}, but: {status.problem} {status.fix}"
    raise SetupError(refusal)
