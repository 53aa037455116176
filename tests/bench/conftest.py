import os

import pytest

from tests.evals.conftest import agent, cli

__all__ = ["agent", "cli"]


@pytest.fixture(autouse=True)
def private_settings(tmp_path, monkeypatch):
    """No test reads the developer's cache or keys, or finds an engine that it was not given."""
    for name in list(os.environ):
        if name.startswith(("CONTRACTBENCH_", "INSPECT_")) or name.endswith(("_API_KEY", "_BASE_URL")):
            monkeypatch.delenv(name)
    monkeypatch.setenv("CONTRACTBENCH_INSPECT_CACHE_DIR", str(tmp_path / "cache"))
    monkeypatch.setenv("CONTRACTBENCH_REPO_URL", str(tmp_path / "no-repository"))
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path / "data"))
    monkeypatch.setenv("DOCKER_HOST", os.environ.get("DOCKER_HOST") or f"unix://{tmp_path}/no-engine.sock")
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def bwrap():
    pytest.importorskip("inspect_ai")
    from tests.contractbench.support import require

    require("bwrap")


@pytest.fixture
def server(bwrap, monkeypatch):
    """The scripted model, which Inspect reaches as it would a local one."""
    pytest.importorskip("openai")
    from tests.agents.model_server import ModelServer

    monkeypatch.setattr("inspect_ai.model._model._models", {})  # or Inspect keeps an earlier test's client
    with ModelServer() as running:
        monkeypatch.setenv("SCRIPTED_BASE_URL", f"{running.url}/v1")
        monkeypatch.setenv("SCRIPTED_API_KEY", "dummy")
        yield running
