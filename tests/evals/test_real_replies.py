"""Small real models' replies, in examples/recorded-trials and fixtures/real-replies.

The trials serve only the skill and prompts that they ran on. See docs/measurements.md to record others.
"""

import re
import shutil
from pathlib import Path

import pytest

from tests.evals.fakes import says

REPLIES = Path(__file__).parent / "fixtures/real-replies"
EXAMPLES = Path(__file__).parents[2] / "examples"
RECITED = (REPLIES / "recited-skill.txt").read_text(encoding="utf-8")  # by SmolLM2-1.7B-Instruct


@pytest.fixture
def notes(tmp_path):
    return shutil.copytree(EXAMPLES / "release-notes", tmp_path / "release-notes")


@pytest.fixture
def regrade(cli, agent, notes, tmp_path):
    store = shutil.copytree(EXAMPLES / "recorded-trials", tmp_path / "store")
    before = {path: path.read_bytes() for path in store.glob("*.json")}
    flags = ("--regrade", "--store", store, "--agent=inspect", "--model=ollama/smollm3")
    yield lambda command, *words: cli(command, notes, *flags, *words)
    assert {path: path.read_bytes() for path in store.glob("*.json")} == before


def test_a_lower_score_is_given_with_the_cases_that_got_better(regrade):
    ran = regrade("functional", "--load=always")
    assert ran.code == 1 and "Lift: -7 points (95% interval -48 to +37, 10 cases)" in ran.out
    assert 'on 3 of 10 cases: "no-empty-heading", "internal-work" and "speed". It did better on 2.' in ran.out


def test_the_next_step_shows_the_case_that_got_worst(regrade):
    ran = regrade("functional", "--load=always")
    assert re.search(r"skill-eval show \S+ no-empty-heading ", ran.out + ran.err)


def test_a_model_that_loads_no_skill_gets_no_tally_of_queries(regrade):
    ran = regrade("trigger", "--runs=1")
    assert "There is no score" in ran.out and "queries passed" not in ran.out
    assert "cut off the answer in 3 trials.\n" in ran.out and "was scored" not in ran.out


def test_a_report_says_which_part_a_caution_is_about(regrade):
    ran = regrade("report", "--load=always", "--runs-trigger=1")
    assert (
        "Functional: The model's token limit cut off the answer in 3 trials" in ran.out.partition("Grade:")[0]
    )


def answer_with_the_skill(agent, text):
    agent.work = lambda request: says(text, activated=["release-notes"]) if request.skills else says("No.")


def test_a_pass_on_the_skills_own_words_is_named(cli, agent, notes):
    answer_with_the_skill(agent, RECITED)
    ran = cli("functional", notes, "--case=fix")
    assert "Pass rate with the skill: 100%" in ran.out
    assert 'mostly repeats the skill\'s own text in "fix" (with the skill, run 1).' in ran.out
    assert (
        cli("functional", notes, "--case=fix", "--regrade", "--format=json").json["trials"]["reciting"] == 1
    )


def test_so_is_one_in_a_language_without_spaces(cli, agent, notes):
    rules = "".join(f"第{number}条规则是把每个提交放在合适的标题下面。" for number in range(5)) + "### Fixed"
    with (notes / "SKILL.md").open("a", encoding="utf-8") as manifest:
        manifest.write(rules)
    answer_with_the_skill(agent, rules)
    assert cli("functional", notes, "--case=fix", "--format=json").json["trials"]["reciting"] == 1


@pytest.mark.parametrize(
    ("case", "answer"),
    [
        ("fix", "## 1.2.1\n### Fixed\n- Stop the crash on an empty list (#12)"),
        ("nothing-to-say", "If nothing is left, write `No user-facing changes.` under the version."),
        ("fix", RECITED + " ".join(f"- Change number {number}" for number in range(50))),
        ("breaking-first", RECITED.replace("### Added", "Added")),
    ],
    ids=["honest", "one sentence copied", "mostly its own words", "copied, and scored nothing"],
)
def test_other_answers_get_no_such_caution(cli, agent, notes, case, answer):
    answer_with_the_skill(agent, answer)
    assert cli("functional", notes, "--case", case, "--format=json").json["trials"]["reciting"] == 0


def test_rounding_does_not_lift_a_score_into_the_next_grade(regrade):
    ran = regrade("report", "--load=always", "--runs-trigger=1")
    assert "Functional: Failed (grade F, score 0.5956, weight 40%)" in ran.out
