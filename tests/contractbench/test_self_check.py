"""Inspect's own conformance suite for sandbox providers, run against bwrap."""

import pytest

pytest.importorskip("inspect_ai")

import anyio
from inspect_ai.util._sandbox import self_check

from tests.contractbench.support import bwrap_sandboxes, require

# These add an account, and an unprivileged user namespace maps only one.
NEED_A_SECOND_USER = {"test_exec_as_user", "test_read_file_as_user", "test_write_file_as_user"}


def test_every_check_that_can_apply_passes():
    require("bwrap")
    failures = {}

    async def check(name):
        async with bwrap_sandboxes() as sandboxes:
            try:
                await getattr(self_check, name)(sandboxes["default"])
            except Exception as error:
                failures[name] = error

    async def check_all():
        # Together, because several spend seconds asleep.
        async with anyio.create_task_group() as group:
            for name in self_check.__all__:
                group.start_soon(check, name)

    anyio.run(check_all)
    assert len(self_check.__all__) >= 50
    assert set(failures) == NEED_A_SECOND_USER, failures
