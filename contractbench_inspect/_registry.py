"""Inspect's entry point: importing this registers the task and the bwrap sandbox."""

import inspect

from inspect_ai import task
from inspect_ai.util import registry_info

from contractbench_inspect.contractbench import contractbench
from contractbench_inspect.sandbox.bwrap_provider import BubblewrapSandbox

__all__ = ["BubblewrapSandbox", "contractbench"]

# Inspect leaves the package out of the name when the install is editable, as `uv sync` makes it, and
# the distribution is named differently from the package.
if "/" not in registry_info(contractbench).name:
    task(name="contractbench_inspect/contractbench")(inspect.unwrap(contractbench))
