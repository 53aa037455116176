"""Helpers for tests that run real sandboxes under a scripted model."""

import contextlib
import os

import pytest

from contractbench_inspect.sandbox import sandbox_status
from contractbench_inspect.sandbox.bwrap_provider import BubblewrapSandbox


def require(sandbox):
    if sandbox == "docker" and not os.environ.get("DOCKER_HOST"):
        pytest.skip("set DOCKER_HOST to the engine that these tests may use")
    status = sandbox_status(sandbox)
    if not status.usable:
        pytest.skip(status.problem)


@contextlib.asynccontextmanager
async def bwrap_sandboxes(config=None):
    sandboxes = await BubblewrapSandbox.sample_init("test", config, {})
    try:
        yield sandboxes
    finally:
        await BubblewrapSandbox.sample_cleanup("test", config, sandboxes, False)
