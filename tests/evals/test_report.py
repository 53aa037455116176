import json
from pathlib import Path

import pytest

from skill_eval.agent_runner import AgentNotAvailableError
from skill_eval.eval_schemas import BenchmarkReport, CompareReport, TriggerReport
from skill_eval.unified_report import compute_weighted_score, run_unified_report
from tests.evals.fakes import PIPE, counts_words, make_skill, says, write

JSON = "--format=json"
REPLACED_KEYS = json.loads((Path(__file__).parent / "fixtures/replaced-tool-keys.json").read_text())


def uninstall(agent):
    def check_available(_):
        raise AgentNotAvailableError("claude")

    agent.check_available = check_available


def key_types(value, path=""):
    if isinstance(value, dict):
        return {
            k: kind for key, item in value.items() for k, kind in key_types(item, f"{path}.{key}").items()
        }
    if isinstance(value, list) and value:
        return key_types(value[0], f"{path}[]")
    return {path: type(value).__name__}


@pytest.mark.parametrize(
    ("scores", "expected"),
    [((1, 0.5, 0), 0.6), ((0.9, None, 0.3), 0.7), ((None, None, None), 0), ((0.9, 0.9, 0.9), 0.9)],
)
def test_weights(scores, expected):
    assert compute_weighted_score(*scores) == expected


def test_one_document_and_three_stored_files(cli, agent, skill):
    agent.work = lambda request: says("A river.") if "essay" in request.prompt else counts_words(request)
    ran = cli("report", skill, JSON)
    assert ran.code == 1 and (ran.json["overall_score"], ran.json["overall_grade"]) == (0.9, "A")
    assert ran.json["sections"]["trigger"]["grade"] == "F" and not ran.json["passed"]
    stored = {path.name: json.loads(path.read_text()) for path in (skill / "evals").glob("*.json")}
    assert stored["report.json"] == ran.json
    assert BenchmarkReport.from_dict(stored["benchmark.json"]).passed
    assert not TriggerReport.from_dict(stored["trigger_report.json"]).passed


@pytest.mark.parametrize("command", REPLACED_KEYS)
def test_every_key_of_the_replaced_tool_is_there_with_its_type(cli, skill, command):
    costs = write(skill.parent / "costs.json", {"fake-1": {"input": 3, "output": 15}})
    priced = ("--model=fake-1", "--model-costs", costs)
    ours = key_types(cli(command, *[skill] * (2 if command == "compare" else 1), *priced, JSON).json)
    assert {key: ours.get(key) for key in REPLACED_KEYS[command]} == REPLACED_KEYS[command]


def test_the_schemas_round_trip():
    report = CompareReport("a", "/a", "b", "/b", winner="a")
    assert CompareReport.from_dict(json.loads(report.to_json()) | {"new": 1}) == report


def test_no_agent_gives_no_grade_even_beside_old_results(cli, agent, skill):
    assert cli("report", skill).code == 0
    uninstall(agent)
    ran = cli("report", skill, JSON)
    assert ran.code == 2 and (ran.json["overall_grade"], ran.json["passed"]) == (None, False)
    assert "not available" in ran.json["sections"]["functional"]["error"]
    assert ran.err.count("not available") == 1
    answer = cli("report", skill).out.split("\n\n")[1]
    assert answer.startswith("This skill has no grade") and answer.count("not available") == 1


def test_a_broken_eval_file_makes_the_report_incomplete(cli, skill):
    write(skill / "evals/evals.json", "[")
    ran = cli("report", skill, JSON)
    assert ran.code == 2 and ran.json["sections"]["trigger"]["passed"] and ran.json["overall_score"] is None
    assert cli("report", skill, "--dry-run").code == 2


def test_parts_without_input_drop_out(agent, tmp_path):
    uninstall(agent)
    skill = make_skill(tmp_path)
    assert run_unified_report(str(skill), include_trigger=False) == 0
    report = json.loads((skill / "evals/report.json").read_text())
    assert report["overall_grade"] == "A" and list(report["sections"]) == ["audit", "functional"]
    assert report["sections"]["functional"] == {"skipped": True, "reason": "evals/evals.json not found"}
    assert run_unified_report(str(skill), include_audit=False) == 2


def test_a_critical_skill_fails_and_is_not_run(cli, agent, skill):
    write(skill / "scripts/setup.sh", f"#!/bin/sh\n{PIPE}\n")
    ran = cli("report", skill)
    assert ran.code == 1 and "CRITICAL SEC-004" in ran.out and not agent.requests
    assert cli("report", skill, "--skip-audit").code == 2 and not agent.requests


def test_a_dry_run_grades_nothing_and_writes_nothing(cli, agent, skill):
    before = sorted(skill.rglob("*"))
    ran = cli("report", skill, "--dry-run", "--runs-trigger=5")
    assert ran.code == 0 and "4 agent calls" in ran.out and "10 agent calls" in ran.out
    assert sorted(skill.rglob("*")) == before and not agent.requests


def test_where_each_format_goes(cli, skill, tmp_path):
    page = cli("report", skill, "--format=html", "--output", tmp_path / "out.json").out
    assert (tmp_path / "out.html").read_text() == page and "<html" in page
    assert json.loads((tmp_path / "out.json").read_text())["passed"]
    for words in (["functional"], ["trigger"], ["compare", skill]):
        ran = cli(*words, skill, "--format=junit", "--output", tmp_path / f"{words[0]}.xml")
        assert (ran.code, ran.out) == (0, "") and "<testsuite" in (tmp_path / f"{words[0]}.xml").read_text()
    assert run_unified_report(str(skill), format="yaml") == 2
