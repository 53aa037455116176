"""A folder of skills, and more than one agent."""

import json
import shlex
from xml.etree import ElementTree

import pytest

from skill_eval.agents import registry
from skill_eval.skill.stored import is_stored_result
from tests.evals.fakes import PIPE, cases, make_skill, says, write
from tests.formats.test_schemas import check_output


@pytest.fixture
def skills(tmp_path, agent, monkeypatch):
    def work(request):
        names = [skill.name for skill in request.skills]
        return says("yes" if names == ["good"] else "no", activated=names, cost_usd=1.0)

    agent.work = work
    monkeypatch.setitem(registry._runners, "second", agent)
    for name in ("good", "weak"):
        make_skill(tmp_path / "skills", name, cases=cases(1))
    return tmp_path / "skills"


def outcomes(ran):
    return [
        (entry["skill_path"].rpartition("/")[2], entry["agent"], entry["exit_code"])
        for entry in ran.json["results"]
    ]


def test_each_skill_is_reported_on_each_agent(cli, skills):
    ran = cli("report", skills, "--agent=claude", "--agent=second", "--format=json")
    expected = [("good", "claude", 0), ("good", "second", 0), ("weak", "claude", 1), ("weak", "second", 1)]
    assert ran.code == 1 and outcomes(ran) == expected and ran.json["passed"] is False
    assert (
        json.loads((skills / "good/evals/benchmark.second.json").read_text())["trials"]["agent"] == "second"
    )
    assert not (skills / "evals").exists()
    check_output("batch", ran.json)


def test_a_broken_skill_stops_no_other_and_one_without_cases_is_skipped(cli, skills):
    write(skills / "weak/evals/evals.json", "[")
    make_skill(skills, "bare")
    ran = cli("functional", skills, "--format=json")
    assert ran.code == 2 and outcomes(ran) == [
        ("bare", "claude", 0),
        ("good", "claude", 0),
        ("weak", "claude", 2),
    ]
    assert "not valid JSON" in ran.json["results"][2]["reason"]
    assert "no skill in" in cli("trigger", skills).err


def test_one_budget_serves_the_whole_batch(cli, agent, skills):
    ran = cli("functional", skills, "--max-cost=2")
    assert ran.code == 2 and len(agent.trials()) == 2 and "--max-cost" in ran.out


def test_a_plugins_own_files_are_still_audited(cli, skills):
    plugin = skills.parent
    write(plugin / ".claude-plugin/plugin.json", {"name": "kit"})
    write(
        plugin / "hooks/hooks.json", {"hooks": {"Stop": [{"hooks": [{"type": "command", "command": PIPE}]}]}}
    )
    ran = cli("report", plugin, "--skip-functional", "--format=sarif")
    assert ran.code == 1 and "hooks.json" in json.dumps(ran.json["runs"][0]["results"])


def test_each_format_is_one_document(cli, skills):
    assert "1 of 2 passed" in cli("report", skills).out
    assert cli("report", skills, "--format=html", "--regrade").out.lower().count("<!doctype") == 1
    names = [
        suite.get("name") for suite in ElementTree.fromstring(cli("functional", skills, "--format=junit").out)
    ]
    assert len(set(names)) == 2


def test_models_stand_side_by_side(cli, agent, skills):
    agent.work = lambda request: says("yes" if request.model == "big/one" else f"no from {request.model}")
    ran = cli("functional", skills / "good", "--model=small", "--model=big/one", "--format=json")
    assert [(entry["model"], entry["exit_code"]) for entry in ran.json["results"]] == [
        ("small", 1),
        ("big/one", 0),
    ]
    assert "no from small" in cli("show", skills / "good", "--model=small").out
    assert is_stored_result(
        next(skills.glob("good/evals/*big-one.json")).relative_to(skills / "good").as_posix()
    )
    check_output("batch", ran.json)


def test_an_error_outranks_a_failure(cli, skills):
    write(skills / "good/evals/evals.json", "[")
    assert cli("functional", skills).code == 2


def test_a_skill_without_the_chosen_case_is_skipped(cli, skills):
    write(skills / "good/evals/evals.json", cases(2))
    ran = cli("functional", skills, "--case=1")
    assert ran.code == 0 and "SKIPPED" in ran.out and "error" not in ran.err


def test_a_mistyped_case_is_no_pass_beside_a_skill_that_is_only_audited(cli, agent, skills):
    make_skill(skills, "bare")
    ran = cli("report", skills, "--case=nope")
    assert ran.code == 2 and "match nothing" in ran.err and not agent.requests


def test_with_no_audit_a_skill_without_evals_is_skipped(cli, skills):
    make_skill(skills, "bare")
    write(skills / "bare/evals/eval_queries.json", [{"query": "words", "should_trigger": True}])
    ran = cli("report", skills, "--skip-audit", "--skip-trigger", "--format=json")
    assert outcomes(ran) == [("bare", "claude", 0), ("good", "claude", 0), ("weak", "claude", 1)]
    assert ran.json["results"][0]["reason"] == "it has no eval file"
    assert cli("report", skills, "--skip-audit", "--format=json").json["results"][0]["result"]


def test_a_report_that_failed_and_was_cut_short_leaves_the_batch_incomplete(cli, skills):
    write(skills / "weak/evals/eval_queries.json", [{"query": "words", "should_trigger": True}])
    ran = cli("report", skills, "--max-cost=5", "--format=json")
    assert ran.json["results"][1]["result"]["complete"] is False
    assert (ran.code, ran.json["complete"]) == (1, False)


def test_the_show_command_after_a_regrade_shows_the_trial_that_failed(cli, agent, skills):
    agent.work = lambda request: says("yes" if request.model == "big" else f"no from {request.model}")
    for model in ("small", "big"):
        cli("functional", skills / "good", f"--model={model}")
    out = cli("functional", skills / "good", "--model=small", "--regrade").out
    assert "no from small" in cli(*shlex.split(out.splitlines()[-1].partition("skill-eval ")[2])).out
