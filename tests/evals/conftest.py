import json
import shutil
from typing import NamedTuple

import pytest

from skill_eval.agents import calls, registry
from skill_eval.cli import main
from tests.evals.fakes import FIXTURE, FakeRunner, approves, counts_words


class Ran(NamedTuple):
    code: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


@pytest.fixture(autouse=True)
def agent(monkeypatch):
    """Stands in for the default agent, so that no test here can reach a real one."""
    runner = type("Fake", (FakeRunner,), {"requests": [], "work": counts_words, "judge": approves})
    monkeypatch.setitem(registry._runners, "claude", runner)
    monkeypatch.setattr(calls, "RETRY_SECONDS", 0)
    return runner


@pytest.fixture
def skill(tmp_path):
    return shutil.copytree(FIXTURE, tmp_path / "eval-skill")


@pytest.fixture
def cli(capsys):
    def run(*words):
        return Ran(main([str(word) for word in words]), *capsys.readouterr())

    return run
