import json

import pytest

from skill_eval.errors import SkillEvalError
from skill_eval.evals.cases import load_cases, load_queries
from tests.evals.fakes import cases, make_skill, says, write

ZEBRA = [{"id": 1, "prompt": "Say hi", "expectations": ["contains zebra"]}]


def load(skill, **fields):
    path = write(skill / "evals/evals.json", [{"id": "dates", "prompt": "Go", "assertions": ["x"], **fields}])
    return load_cases(path, skill)


@pytest.mark.parametrize(
    "content",
    [
        ZEBRA,
        {"skill_name": "demo", "evals": ZEBRA},
        "\ufeff" + json.dumps(ZEBRA, indent=1).replace("\n", "\r\n"),
    ],
)
def test_each_shape_loads_and_is_graded(cli, agent, tmp_path, content):
    agent.work = lambda _: says("hi")
    ran = cli("functional", make_skill(tmp_path, cases=content), "--format=json")
    assert ran.code == 1 and ran.json["per_eval"][0] == {
        "eval_id": "1",
        "with_skill": 0,
        "without_skill": 0,
        "delta_pass_rate": 0,
    }


def test_a_case_with_nothing_to_check_is_reported_and_not_run(cli, agent, tmp_path):
    empty = {"id": "empty", "prompt": "Hi", "expected_output": "", "assertions": [" "]}
    alone = cli("functional", make_skill(tmp_path, cases=[empty]))
    assert alone.code == 2 and "nothing to check" in alone.err and not agent.requests
    agent.work = lambda _: says("no")
    result = cli("functional", make_skill(tmp_path, cases=[empty, *cases(1)]), "--format=json").json
    assert [entry["id"] for entry in result["unscored"]] == ["empty"] and result["scores"]["outcome"] == 0


def test_a_dry_run_points_out_a_mistyped_assertion(cli, tmp_path):
    ran = cli("functional", make_skill(tmp_path, cases=cases(1, "contians 'x'")), "--dry-run")
    assert "contians 'x'" in ran.out and "write: contains 'X'" in ran.out


@pytest.mark.parametrize("name", ["files/colours.txt", "evals/files/colours.txt", "files\\colours.txt"])
def test_files_are_relative_to_evals_or_to_the_skill(skill, name):
    assert load(skill, files=[name]).items[0].files == {"colours.txt": skill / "evals/files/colours.txt"}


def test_a_folder_keeps_its_shape(skill):
    assert list(load(skill, files=["files/"]).items[0].files) == ["files/colours.txt"]


@pytest.mark.parametrize(
    ("fields", "said"),
    [
        ({"assertions": {"a": 1}}, 'case "dates": "assertions" must be a list of strings, got an object'),
        ({"assertions": [1]}, "got a number in it"),
        ({"assertions": ["x" * 5000]}, "longer than"),
        ({"prompt": " "}, '"prompt" must be a text'),
        ({"id": []}, 'case 1: "id" must be'),
        ({"files": ["nope.txt"]}, '"nope.txt" not found'),
        ({"files": ["../../private.txt"]}, "outside"),
        ({"files": ["link.txt"]}, "outside"),
        ({"files": ["evals.json"]}, "its own assertions"),
        ({"files": [".claude"]}, "settings of the agent"),
        ({"files": ["colours.txt", {"source": "files/colours.txt", "path": "colours.txt"}]}, "would both be"),
        ({"assertions": ["passes script '../../private.txt'"]}, "outside"),
    ],
)
def test_bad_cases(skill, fields, said):
    (skill / "evals/link.txt").symlink_to(write(skill.parent / "private.txt", "private"))
    write(skill / "evals/.claude/settings.json", {})
    write(skill / "colours.txt", "other")
    with pytest.raises(SkillEvalError, match=said):
        load(skill, **fields)


@pytest.mark.parametrize(
    "content", ["", "[", "[]", "{}", "3", '["x"]', '{"evals": 1}', json.dumps(cases(1) * 2)]
)
def test_bad_files(cli, tmp_path, content):
    ran = cli("functional", make_skill(tmp_path, cases=content), "--dry-run")
    assert ran.code == 2 and "evals.json" in ran.err


@pytest.mark.parametrize(("typed", "meant"), [("false", False), (" False", False), ("YES", True), (0, False)])
def test_booleans_as_people_type_them(tmp_path, typed, meant):
    path = write(tmp_path / "q.json", [{"Query": "Hi", "should_trigger": typed}])
    assert load_queries(path).items[0].should_trigger is meant


@pytest.mark.parametrize("typed", ["maybe", None, 2, []])
def test_an_unclear_boolean_is_refused(tmp_path, typed):
    with pytest.raises(SkillEvalError, match='query 1: "should_trigger" must be true or false'):
        load_queries(write(tmp_path / "q.json", [{"query": "Hi", "should_trigger": typed}]))


def test_a_repeated_query_counts_once(tmp_path):
    query = {"query": "Hi", "should_trigger": True}
    suite = load_queries(write(tmp_path / "q.json", [query, query]))
    assert (len(suite.items), len(suite.skipped)) == (1, 1)
    with pytest.raises(SkillEvalError, match="opposite"):
        load_queries(write(tmp_path / "q.json", [query, query | {"should_trigger": False}]))
