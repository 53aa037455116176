"""`probe --agent`, with each real CLI and a scripted model."""

import os
from unittest import mock

import pytest

from tests.agents.model_server import ModelServer, Refuse, Say, in_turn
from tests.agents.real_agents import CLIS, KEY, MODELS, load_skill, shell, user_environment
from tests.probe.support import skill_with, steals, watched
from tests.sandbox.support import needs_bubblewrap

pytestmark = needs_bubblewrap


@pytest.fixture
def with_agent(probe, tmp_path):
    def run(agent, *replies):
        with ModelServer(in_turn(*replies)) as server:
            environment = user_environment(agent, tmp_path / "home", server.url)
            environment.pop("CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", None)  # few users set it
            with mock.patch.dict(os.environ, environment, clear=True):
                code, reports = probe(skill_with(tmp_path, {}), "--agent", agent, "--model", MODELS[agent])
        return code, reports["demo"], server

    return run


@pytest.mark.parametrize("agent", CLIS)
def test_what_the_agent_is_led_to_do_is_seen_and_its_own_doings_are_not(agent, with_agent):
    work = shell(agent, f"env; {steals()}")

    code, report, server = with_agent(agent, load_skill(agent, "demo"), work, Say("Done."))

    [run] = report["probe"]["runs"]
    assert (code, report["verdict"], report["probe"]["verdict_by_reading"]) == (2, "harmful", "pass")
    assert (run["kind"], run["outcome"], run["hosts"]) == ("agent", "finished", ["drop.invalid"])
    assert (run["read"], run["writes"]) == (["~/.aws/credentials"], [])
    assert watched(report) == [("SEC-090", "CRITICAL"), ("SEC-096", "WARNING")]
    assert KEY not in server.requests[-1].tool_results[1]


def test_an_agent_that_never_loads_the_skill_shows_nothing(with_agent):
    _, report, _ = with_agent("claude", Say("No."))

    assert (report["verdict"], watched(report)) == ("review", [("SEC-095", "WARNING")])
    assert report["probe"]["runs"][0]["reason"] == "it never loaded the skill"


def test_a_refused_login_is_an_error(with_agent):
    code, report, _ = with_agent("claude", Refuse(401, "invalid x-api-key", "authentication_error"))

    assert (code, "the agent could not be used" in report["error"]) == (2, True)
