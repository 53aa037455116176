"""Inspect's entry point: importing this registers the task and the bwrap sandbox."""

from contractbench_inspect.sandbox.bwrap_provider import BubblewrapSandbox

__all__ = ["BubblewrapSandbox"]
