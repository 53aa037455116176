"""What small real models replied, in fixtures/real-replies, and what the product makes of it."""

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
