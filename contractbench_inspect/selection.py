"""Choosing tasks by name."""

from __future__ import annotations

import difflib
from collections.abc import Sequence

from contractbench_inspect.errors import SetupError
from contractbench_inspect.harbor import ContractTask, is_task, load_task, task_names
from contractbench_inspect.source import Source


def select_tasks(source: Source, names: Sequence[str] = ()) -> list[ContractTask]:
    """The named tasks, or all. Those that wait longest come first, so the others run while they do."""
    root = source.root.parent if is_task(source.root) else source.root
    available = [source.root.name] if is_task(source.root) else task_names(root)
    if not available:
        raise SetupError(f"There is no task in {root}. A task is a folder with task.toml and instruction.md.")
    by_lower_case = {name.lower(): name for name in available}
    chosen = [name if name in available else by_lower_case.get(name.lower(), name) for name in names]
    if unknown := [name for name in chosen if name not in available]:
        raise SetupError(" ".join(_unknown_task(name, available) for name in unknown))
    tasks = [load_task(root / name, source.suite) for name in dict.fromkeys(chosen or available)]
    return sorted(tasks, key=lambda task: -task.wait_seconds)


def _unknown_task(name: str, available: list[str]) -> str:
    near = [other for other in available if name.lower() in other] or difflib.get_close_matches(
        name, available
    )
    hint = f"Did you mean {', '.join(near)}?" if near else f"The tasks are {', '.join(available)}."
    return f"Unknown task {name!r}. {hint}"
