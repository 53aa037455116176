import os
from unittest import mock

import pytest

from skill_eval.agents import registry
from skill_eval.agents.protocol import AgentRequest
from skill_eval.cli import main
from tests.agents.model_server import ModelServer
from tests.agents.real_agents import MODELS, user_environment


@pytest.fixture(autouse=True)
def _own_registry():
    with mock.patch.dict(registry._runners):
        yield


@pytest.fixture
def server():
    with ModelServer() as running:
        yield running


@pytest.fixture
def workspace(tmp_path):
    (tmp_path / "workspace").mkdir()
    return tmp_path / "workspace"


@pytest.fixture
def real(server, workspace, tmp_path):
    """Runs a real agent once against `server`. `prepare` may change the user's home first."""

    def run(agent, prompt="Count the words.", prepare=lambda home: None, **options):
        environment = user_environment(agent, tmp_path / "home", server.url)
        prepare(tmp_path / "home")
        request = AgentRequest(prompt, workspace, **{"model": MODELS[agent], **options})
        with mock.patch.dict(os.environ, environment, clear=True):
            return registry.run_agent(registry.get_runner(agent), request)

    return run


@pytest.fixture
def skill_eval(tmp_path, server, capsys):
    def run(agent, *arguments, **variables):
        environment = user_environment(agent, tmp_path / "home", server.url) | variables
        with mock.patch.dict(os.environ, environment, clear=True):
            code = main([*map(str, arguments), "--agent", agent, "--model", MODELS[agent]])
        return code, *capsys.readouterr()

    return run
