import json

import pytest

from skill_eval.agents.protocol import AgentRun, Fault, Usage
from skill_eval.compare import run_compare
from tests.evals.fakes import cases, fails, make_skill, says


@pytest.fixture
def compare(cli, agent, tmp_path):
    def run(count, first, second, *words):
        agent.work = lambda request: (first if request.skills[0].name == "one" else second)(request)
        one = make_skill(tmp_path, "one", cases=cases(count, "contains 'yes'", "contains 'sir'"))
        return cli("compare", one, make_skill(tmp_path, "two"), "--format=json", *words)

    return run


def test_quality_beats_tokens(compare):
    ran = compare(12, lambda _: says("yes", 100), lambda _: says("yes sir", 9000))
    assert ran.code == 0 and (ran.json["winner"], ran.json["decided_by"]) == ("two", "quality")
    summary = ran.json["summary"]
    assert summary["difference"]["high"] < 0 and summary["token_efficiency_ratio"] == 90
    assert (summary["skill_b"]["total_assertions_passed"], summary["skill_b"]["tokens_per_pass"]) == (
        24,
        9000,
    )
    assert summary["skill_b"]["tokens_per_passing_assertion"] == 375


def test_a_cheap_worse_skill_does_not_win_on_few_cases_or_many_repeats(compare):
    result = compare(2, lambda _: says("yes", 100), lambda _: says("yes sir", 9000), "--runs=10").json
    assert (result["winner"], result["leader"]) == ("tie", "two") and "cannot tell" in result["verdict"]


def test_equal_quality_goes_to_fewer_tokens_cached_ones_included(compare):
    cached = AgentRun(text="yes sir", usage=Usage(10, cache_read_input_tokens=50_000))
    result = compare(4, lambda _: cached, lambda _: says("yes sir", 1000)).json
    assert (result["winner"], result["decided_by"]) == ("two", "tokens")


@pytest.mark.parametrize(("text", "tokens"), [("yes sir", 1030), ("no", 9000)])
def test_a_slight_saving_or_no_pass_at_all_is_a_tie(compare, text, tokens):
    assert compare(4, lambda _: says(text, 1000), lambda _: says(text, tokens)).json["winner"] == "tie"


def test_an_errored_skill_does_not_lose(compare):
    ran = compare(2, lambda _: says("yes sir"), lambda _: fails(Fault.TRANSIENT))
    assert ran.code == 2 and ran.json["winner"] is None


def test_two_versions_of_one_name_are_told_apart_and_get_their_own_files(agent, tmp_path, capsys):
    old, new = make_skill(tmp_path / "old", cases=cases(8)), make_skill(tmp_path / "new", body="Say yes.")
    agent.work = lambda request: says((request.skills[0] / "SKILL.md").read_text())
    assert run_compare(str(old), str(new), output_path=str(tmp_path / "out.json")) == 0
    assert json.loads((tmp_path / "out.json").read_text())["winner"] == str(new)
    assert "B WINS  Comparison: old/demo (A) and new/demo (B)" in capsys.readouterr().out


def test_a_skill_against_itself_is_run_twice(cli, agent, skill):
    ran = cli("compare", skill, skill, "--resume")
    assert len(agent.trials()) == 4 and "cannot tell them apart" in ran.out
