import json
from pathlib import Path

import pytest

from skill_eval.agent_runner import AgentRunner
from skill_eval.agents.protocol import Access, AgentRun, Ending, Fault
from skill_eval.agents.registry import _runners as runners
from skill_eval.trigger import run_trigger_eval
from tests.evals.fakes import fails, make_skill, says, write

JSON = "--format=json"


def set_queries(skill, **expected):
    write(skill / "evals/eval_queries.json", [{"query": q, "should_trigger": e} for q, e in expected.items()])


def test_the_skill_is_installed_and_never_pasted(agent, skill):
    assert run_trigger_eval(str(skill)) == 0
    assert {request.prompt for request in agent.requests} == {
        "How many words are in my essay?",
        "Name a river in Spain.",
    }
    for request in agent.requests:
        assert request.access is Access.READ and request.workspace not in (Path.cwd(), skill)
        assert [copy.name for copy in request.skills] == ["eval-skill"]
    rows = json.loads((skill / "evals/trigger_report.json").read_text())["query_results"]
    assert [(row["trigger_count"], row["run_count"]) for row in rows] == [(3, 3), (0, 3)]


def test_a_trial_stops_once_the_skill_is_loaded(cli, agent, skill):
    cli("trigger", skill, "--runs=1")
    stop_when = agent.requests[0].stop_when
    assert stop_when(AgentRun(activated=["eval-skill"]))
    assert not stop_when(AgentRun(activated=["built-in"], read_directly=["eval-skill"]))


def test_naming_or_reading_the_skill_is_not_loading_it(cli, agent, skill):
    agent.work = lambda _: says("Using eval-skill", read_directly=["eval-skill"], activated=["other"])
    ran = cli("trigger", skill, JSON)
    row = ran.json["query_results"][0]
    assert ran.code == 1 and (row["trigger_count"], row["read_count"], row["passed"]) == (0, 3, False)


def test_precision_and_recall_count_queries_and_not_repeats(cli, agent, skill):
    set_queries(skill, hit1=True, hit2=True, hit3=True, miss=True, hit4="false", hit5=False, quiet=False)
    agent.work = lambda request: says("", activated=["eval-skill"] * request.prompt.startswith("hit"))
    for runs in (1, 4):
        summary = cli("trigger", skill, f"--runs={runs}", JSON).json["summary"]
        assert summary["recall"] == {"value": 0.75, "low": 0.3006, "high": 0.9544, "cases": 4}
        assert summary["precision"] == {"value": 0.6, "low": 0.2307, "high": 0.8824, "cases": 5}
        assert (summary["trigger_precision"], summary["no_trigger_precision"]) == (0.75, 0.3333)
        assert summary["estimated_cost"]["total_runs"] == 7 * runs


def test_half_the_runs_is_a_trigger(cli, agent, skill):
    agent.work = lambda _: says("", activated=["eval-skill"] * (len(agent.requests) <= 2))
    rows = cli("trigger", skill, "--runs=2", JSON).json["query_results"]
    assert [(row["trigger_rate"], row["passed"]) for row in rows] == [(0.5, True), (0.5, False)]


@pytest.mark.parametrize("fault", [Fault.TRANSIENT, Fault.NO_ANSWER])
def test_an_error_does_not_pass_a_negative_query(cli, agent, skill, fault):
    agent.work = lambda _: fails(fault)
    ran = cli("trigger", skill, JSON)
    row = ran.json["query_results"][1]
    assert ran.code == 2 and (row["passed"], row["trigger_rate"], row["error_count"]) == (False, None, 3)
    assert ran.json["summary"]["no_trigger_precision"] is None
    assert "INCOMPLETE" in cli("trigger", skill).out


def test_running_out_of_time_fails_either_kind_of_query(cli, agent, skill):
    agent.work = lambda _: says("thinking", ending=Ending.OUT_OF_TIME)
    ran = cli("trigger", skill, JSON)
    assert ran.code == 1 and ran.json["summary"]["failed"] == 2


def test_a_trial_that_loaded_the_skill_in_time_is_not_said_to_have_failed(cli, agent, skill):
    agent.work = lambda _: says("thinking", ending=Ending.OUT_OF_TIME, activated=["eval-skill"])
    assert "3 trials ran out of time while at work, and counted as failed" in cli("trigger", skill).out


def test_rivals_are_installed_and_the_taker_is_shown(cli, agent, skill, tmp_path):
    make_skill(tmp_path, "geography")
    essays = make_skill(tmp_path / "more", "essays")
    agent.work = lambda request: says("", activated=["essays" if "essay" in request.prompt else "geography"])
    ran = cli("trigger", skill, "--with", tmp_path, essays, JSON)
    assert [copy.name for copy in agent.requests[0].skills] == ["eval-skill", "geography", "essays"]
    assert [row["taken_by"] for row in ran.json["query_results"]] == [{"essays": 3}, {"geography": 3}]
    assert ran.code == 1 and "essays (3)" in cli("trigger", skill, "--with", essays).out


def test_a_rival_of_the_same_name_is_refused(cli, skill, tmp_path):
    ran = cli("trigger", skill, "--with", make_skill(tmp_path / "other", "eval-skill"))
    assert ran.code == 2 and "both called" in ran.err


def test_a_name_cannot_place_the_copy_elsewhere(cli, agent, skill):
    write(skill / "SKILL.md", (skill / "SKILL.md").read_text().replace("name: eval-skill", "name: ../../x"))
    assert cli("trigger", skill, "--runs=1").code == 0 and agent.requests[0].skills[0].name == "eval-skill"


def test_a_blocking_runner_serves_too(cli, skill, monkeypatch):
    class Blocking(AgentRunner):
        def check_available(self):
            pass

        def run_prompt(self, prompt, skill_path=None, workspace_dir=None, timeout=120, output_format="text"):
            return prompt, "", 0, 0.1

        def parse_output(self, raw):
            calls = [{"name": "Skill", "input": {"skill": "eval-skill"}, "id": "1"}] * ("words" in raw)
            return {"events": [], "tool_calls": calls, "text": raw, "token_counts": {"input_tokens": 7}}

    monkeypatch.setitem(runners, "mine", Blocking)
    ran = cli("trigger", skill, "--agent=mine", JSON)
    assert ran.code == 0 and ran.json["summary"]["mean_total_tokens_per_run"] == 7
