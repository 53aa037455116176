"""Whole commands on the real Claude Code, where a trial could measure something other than the skill."""

import json

import pytest

from skill_eval.evals.control import NAME
from tests.agents.model_server import Refuse, Say, in_turn
from tests.agents.real_agents import load_skill, make_skill, write

JSON = "--format=json"


@pytest.fixture
def skill(tmp_path):
    folder = make_skill(tmp_path)
    write(folder / "evals/evals.json", [{"id": 1, "prompt": "Count", "assertions": ["does not contain 'x'"]}])
    write(folder / "evals/eval_queries.json", [{"query": "Count these", "should_trigger": True}])
    return folder


def test_a_skill_that_is_loaded_after_a_rival_has_triggered(skill_eval, server, skill, tmp_path):
    server.script = in_turn(load_skill("claude", "house-style"), load_skill("claude", "demo"), Say("Done."))

    code, out, _ = skill_eval(
        "claude", "trigger", skill, "--runs=1", JSON, "--with", make_skill(tmp_path, "house-style")
    )

    [row] = json.loads(out)["query_results"]
    assert (code, row["trigger_count"], row["taken_by"]) == (0, 1, {"house-style": 1})


def test_a_model_that_can_load_no_skill_gets_no_score(skill_eval, server, skill):
    server.script = in_turn(Say("I will invoke the skill."))

    for again in ([], ["--regrade"]):
        code, out, err = skill_eval("claude", "functional", skill, "--runs=1", JSON, *again)

        assert (code, json.loads(out)["trials"]["control"]) == (2, "not_loaded")
        assert "there is no score" in err
    assert sum(NAME in request.text for request in server.requests) == 1


def test_a_skill_that_a_capable_model_passes_over_fails(skill_eval, server, skill):
    server.script = lambda request: Refuse(400) if NAME in request.text else Say("Four.")
    code, out, _ = skill_eval("claude", "trigger", skill, "--runs=1", "--retries=0", JSON)
    assert (code, json.loads(out)["trials"]["control"]) == (2, "errored")

    server.script = in_turn(load_skill("claude", NAME), Say("Teal."))
    code, out, _ = skill_eval("claude", "trigger", skill, "--runs=1", "--resume", JSON)

    result = json.loads(out)
    assert (code, result["trials"]["control"], result["summary"]["recall"]["value"]) == (1, "loaded", 0)


def test_a_lasting_refusal_stops_the_run_at_once(skill_eval, server, skill):
    server.script = in_turn(Refuse(400, "gemma3 does not support tools", "invalid_request_error"))

    code, _, err = skill_eval("codex", "functional", skill)

    assert (code, len(server.requests)) == (2, 1) and "does not support tools" in err
