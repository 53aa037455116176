"""Drops in stored functional and trigger results."""

import json

import pytest

from skill_eval.agents import registry
from tests.evals import fakes
from tests.history.support import append, commit, copy_fixture, edit_json, regression, run, snapshot, write


def benchmark(skill, rates, assertion="contains 'x'", model="one", **keys):
    runs = [
        {
            "eval_id": f"case-{case}",
            "with_skill": {"pass_rate": rate, "assertion_results": [{"text": assertion}]},
        }
        for case, rate in enumerate(rates)
        for _ in range(3)
    ]
    document = {"runs": runs, "complete": True, "trials": {"agent": "claude", "models": [model]}, **keys}
    write(skill / "evals/benchmark.json", json.dumps(document))


@pytest.mark.parametrize("source", ["snapshot", "git"])
def test_a_clear_drop_fails_with_its_interval(skill, source):
    benchmark(skill, [1] * 12)
    (commit if source == "git" else snapshot)(skill)
    flags = ["--against", "HEAD"] * (source == "git")
    assert regression(skill, *flags)["results"] == []
    benchmark(skill, [0] * 9 + [1] * 3)
    result = regression(skill, *flags)
    (drop,) = result["results"]
    assert result["failures"] == ["the functional results dropped"]
    assert (drop["verdict"], drop["before"], drop["after"], len(drop["worse"])) == ("dropped", 1, 0.25, 9)
    assert drop["difference"]["cases"] == 12  # repeats are not cases
    assert drop["difference"]["low"] < -0.75 < drop["difference"]["high"] < 0
    assert "100% to 25% (-75 points; 95% interval" in run("regression", skill, *flags).out


@pytest.mark.parametrize(
    ("before", "after", "verdict"),
    [
        ([1] * 12, [0] + [1] * 11, "lower"),
        ([1, 1], [0, 0], "lower"),
        ([0] * 12, [1] * 12, "rose"),
        ([0, 1], [1, 0], "steady"),
    ],
)
def test_anything_else_is_reported_and_passes(skill, before, after, verdict):
    benchmark(skill, before)
    snapshot(skill)
    benchmark(skill, after)
    result = regression(skill)
    assert (result["passed"], result["results"][0]["verdict"]) == (True, verdict)


@pytest.mark.parametrize(
    ("keys", "reason"),
    [
        ({"complete": False}, "incomplete"),
        ({"model": "two"}, "claude one before, and with claude two now"),
        ({"rivals": ["pdf"]}, "claude one beside pdf now"),
        ({"assertion": "contains 'y'"}, "no case is the same"),
        ({"runs": 1}, "evals/benchmark.json is damaged"),
        ({"format_version": 99}, "format version 99"),
        ({"rates": [float("nan")]}, "outside 0 to 1"),
    ],
)
def test_results_that_cannot_be_compared_give_no_number(skill, keys, reason):
    benchmark(skill, [1] * 12)
    snapshot(skill)
    benchmark(skill, **{"rates": [0] * 12} | keys)
    (result,) = regression(skill)["results"]
    assert (result["verdict"], result["after"], result["difference"]) == ("not_compared", None, None)
    assert reason in result["summary"]


def test_an_incomplete_baseline_gives_no_number(skill):
    benchmark(skill, [1] * 12, complete=False)
    snapshot(skill)
    benchmark(skill, [0] * 12)
    assert "in the baseline, evals/benchmark.json is incomplete" in regression(skill)["results"][0]["summary"]


def test_stale_or_deleted_results_do_not_pass_for_steady(skill):
    benchmark(skill, [1] * 12)
    snapshot(skill)
    append(skill / "SKILL.md", "More.")
    assert "not measured again" in regression(skill)["results"][0]["summary"]
    (skill / "evals/benchmark.json").unlink()
    assert "is gone" in regression(skill)["results"][0]["summary"]


def test_firing_on_the_wrong_query_is_a_drop_in_the_replaced_tools_file(tmp_path):
    skill = copy_fixture("word-tally", tmp_path)
    snapshot(skill)
    edit_json(
        skill / "evals/trigger_report.json",
        lambda report: report["query_results"][1].update(trigger_rate=1.0),
    )
    (result,) = regression(skill)["results"]
    assert (result["measure"], result["verdict"], result["before"], result["after"]) == (
        "trigger",
        "lower",
        1,
        0.5,
    )
    assert result["worse"] == [{"case": "Name a river in Spain.", "before": 1, "after": 0}]


def test_what_functional_and_trigger_store_is_compared(tmp_path, monkeypatch):
    """The agent is scripted: it answers well and loads the skill until `mood` is emptied."""
    mood = ["yes"]

    def work(request):
        return fakes.says("".join(mood) or "no", activated=[path.name for path in request.skills if mood])

    runner = type("Fake", (fakes.FakeRunner,), {"requests": [], "work": work})
    monkeypatch.setitem(registry._runners, "claude", runner)
    skill = fakes.make_skill(tmp_path, cases=fakes.cases(8))
    queries = [{"query": f"Count essay {number}", "should_trigger": True} for number in range(8)]
    fakes.write(skill / "evals/eval_queries.json", queries)

    def measure():
        return [run(command, skill, "--runs", "1").code for command in ("functional", "trigger")]

    assert measure() == [0, 0]
    snapshot(skill)
    mood.clear()
    assert measure() == [1, 1]
    results = [
        (row["measure"], row["verdict"], row["before"], row["after"]) for row in regression(skill)["results"]
    ]
    assert results == [("functional", "dropped", 1, 0), ("trigger", "dropped", 1, 0)]
