import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from skill_eval.agents.protocol import Fault
from skill_eval.init import generate_eval_scaffold
from tests.evals.fakes import fails, make_skill, says, write

DRAFTS = {
    "evals": [
        {"id": "four", "prompt": "Count: a b c d", "assertions": ["contains '4'", "passes script 'x.py'"]},
        {"id": "four", "prompt": "Count: e f g h", "assertions": ["contains '4'"], "files": ["../x"]},
        {"id": "empty", "prompt": "Count"},
    ],
    "queries": [
        {"query": "How long is my essay?", "should_trigger": True},
        {"query": "A word for a small river?", "should_trigger": "false"},
    ],
}


def read(skill, name):
    return json.loads((skill / "evals" / name).read_text(encoding="utf-8"))


def test_scaffolds_validate_and_are_never_scored(cli, agent, tmp_path):
    skill = make_skill(tmp_path)
    assert generate_eval_scaffold(str(skill)) == 0
    assert [case["id"] for case in read(skill, "evals.json")] == ["demo-eval-1", "demo-eval-2"]
    assert [query["should_trigger"] for query in read(skill, "eval_queries.json")] == [
        True,
        True,
        False,
        False,
    ]
    for command in ("functional", "trigger", "report"):
        checked, ran = cli(command, skill, "--dry-run"), cli(command, skill)
        assert checked.code == 0 and "0 agent calls" in checked.out
        assert ran.code == 2 and "placeholder" in ran.out + ran.err
    assert not agent.requests


def test_a_half_edited_case_is_still_a_placeholder(cli, tmp_path):
    skill = make_skill(tmp_path)
    cli("init", skill)
    first, second = read(skill, "evals.json")
    write(
        skill / "evals/evals.json",
        [first | {"prompt": "Count"}, second | {"prompt": "Go", "assertions": ["contains 4"]}],
    )
    result = cli("functional", skill, "--format=json").json
    assert result["eval_count"] == 1 and result["unscored"][0]["id"] == "demo-eval-1"


@pytest.mark.parametrize("env", [{"PYTHONIOENCODING": "cp1252"}, {"LC_ALL": "C", "PYTHONCOERCECLOCALE": "0"}])
def test_the_description_is_used_on_any_locale_with_the_standard_library_alone(tmp_path, env):
    description = ">-\n  Zählt Wörter → 単語を数える.\n  Use when: a count is wanted."
    header = f"\ufeff---\nname: demo\ndescription: {description}\n---\n"
    skill = write(tmp_path / "demo/SKILL.md", header).parent
    for words in (["init"], ["report", "--dry-run"]):
        command = [sys.executable, "-S", "-X", "utf8=0", "-m", "skill_eval", *words, str(skill)]
        subprocess.run(command, env=os.environ | env, cwd=Path(__file__).parents[2], check=True)
    assert (
        "Zählt Wörter → 単語を数える. Use when: a count is wanted." in read(skill, "evals.json")[0]["prompt"]
    )


def test_nothing_is_overwritten(cli, agent, tmp_path):
    skill = make_skill(tmp_path, cases="mine")
    ran = cli("init", skill)
    assert ran.code == 0 and "was kept" in ran.err and len(read(skill, "eval_queries.json")) == 4
    assert cli("init", skill, "--generate").code == 0 and not agent.requests
    assert (skill / "evals/evals.json").read_text() == "mine"


def test_no_skill_and_a_link_out_of_it(cli, tmp_path):
    assert cli("init", tmp_path / "nothing").code == 1 and not (tmp_path / "nothing").exists()
    (make_skill(tmp_path) / "evals").symlink_to(tmp_path)
    assert cli("init", tmp_path / "demo").code == 2 and not (tmp_path / "evals.json").exists()


def test_drafts_are_marked_cleaned_and_can_be_run(cli, agent, tmp_path):
    skill = make_skill(tmp_path, body="MARKER42")
    agent.judge = lambda _: says(f"Here [you] are:\n```json\n{json.dumps(DRAFTS)}\n```")
    assert cli("init", skill, "--generate", "--model=big").code == 0
    (request,) = agent.judge_calls()
    assert "MARKER42" in request.prompt and request.model == "big"
    drafted = [
        (case["id"], case["assertions"], case["files"], case["draft"]) for case in read(skill, "evals.json")
    ]
    assert drafted == [("four", ["contains '4'"], [], True), ("four-2", ["contains '4'"], [], True)]
    ran = cli("report", skill)
    top, _, parts = ran.out.partition("Grade:")
    assert ran.code == 0 and parts.count("Drafts that a model wrote: 2") == 2
    assert (
        "Functional: Drafts that a model wrote: 2" in top and "Trigger: Drafts that a model wrote: 2" in top
    )


@pytest.mark.parametrize("reply", [says("I would rather not."), says('{"evals": []}'), fails(Fault.AUTH)])
def test_a_failed_draft_writes_nothing(cli, agent, tmp_path, reply):
    agent.judge = lambda _: reply
    skill = make_skill(tmp_path)
    assert cli("init", skill, "--generate").code == 2 and not (skill / "evals").exists()


def test_hidden_characters_of_a_description_are_written_as_escapes(cli, tmp_path):
    write(tmp_path / "SKILL.md", "---\nname: demo\ndescription: Zählt \u202e\U000e0041 words.\n---\n")
    cli("init", tmp_path)
    assert r"Zählt \u202e\udb40\udc41" in (tmp_path / "evals/evals.json").read_text(encoding="utf-8")
