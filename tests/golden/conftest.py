import os
from pathlib import Path

import pytest

from skill_eval.agent_runner import get_runner, register_runner
from tests.golden.agent import CALLS, Missing, Scripted
from tests.golden.session import Session

EXPECTED = Path(__file__).parent / "expected"


@pytest.fixture
def session(request, tmp_path, capsys, monkeypatch):
    """Its golden files are in the folder that is named after the test."""
    for name in list(os.environ):
        if name.startswith(("GITHUB_", "GIT_", "INSPECT_", "CONTRACTBENCH_")) or name.endswith(
            ("_COLOR", "_MODEL")
        ):
            monkeypatch.delenv(name)
    monkeypatch.setenv("CONTRACTBENCH_INSPECT_CACHE_DIR", str(tmp_path / "cache"))
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path / "data"))
    root = tmp_path / "project"
    root.mkdir()
    monkeypatch.chdir(root)
    CALLS.clear()
    # A name cannot be unregistered, so these borrow built-in names and give them back.
    built_in = {name: type(get_runner(name)) for name in ("gemini", "claude")}
    register_runner("gemini", Scripted)
    register_runner("claude", Missing)
    expected = EXPECTED / request.node.name.removeprefix("test_")
    yield Session(root, capsys, expected, update=request.config.getoption("--update-golden"))
    for name, runner in built_in.items():
        register_runner(name, runner)
