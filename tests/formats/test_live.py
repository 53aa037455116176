"""The results of functional, trigger, compare and report, from a scripted agent."""

import json
import shutil
from pathlib import Path

import pytest

from skill_eval.agents.protocol import Fault
from tests.evals.fakes import counts_words, fails, says
from tests.formats.support import VIEW_FORMATS, problems, text_of, workflow_commands

every_format = pytest.mark.parametrize("format", VIEW_FORMATS)
AGENTS = {
    "helps": counts_words,
    "never helps": lambda request: says("No.", model="fake-1"),
    "errs once": lambda request: (
        fails(Fault.TRANSIENT) if "one two" in request.prompt else counts_words(request)
    ),
    "always errs": lambda request: fails(Fault.TRANSIENT),
}


@every_format
def test_a_lift_comes_with_its_interval(cli, skill, format):
    shown = text_of(cli("functional", skill, "--format", format).out, format)
    lift = json.loads((skill / "evals/benchmark.json").read_text())["run_summary"]["lift"]
    value, low, high = (f"{round(lift[key] * 100):+d}" for key in ("value", "low", "high"))
    assert f"{value} points" in shown
    assert f"95% interval {low} to {high}" in shown


@every_format
@pytest.mark.parametrize("command", ["functional", "trigger", "report"])
def test_an_error_is_shown_and_is_no_score(cli, agent, skill, command, format):
    agent.work = AGENTS["always errs"]
    ran = cli(command, skill, "--retries=0", "--format", format)
    shown = text_of(ran.out, format)
    assert ran.code == 2
    assert "INCOMPLETE" in shown
    assert "scripted failure" in shown
    assert " 0%" not in shown
    assert "points" not in shown


@pytest.mark.parametrize("behaviour", AGENTS)
@pytest.mark.parametrize("command", ["functional", "trigger", "compare", "report"])
def test_junit_and_annotations_fail_exactly_when_the_command_does(cli, agent, skill, command, behaviour):
    agent.work = AGENTS[behaviour]
    words = [
        command,
        skill,
        *[shutil.copytree(skill, "other/eval-skill")] * (command == "compare"),
        "--retries=0",
    ]
    ran = cli(*words, "--format=junit")
    failed, errored = problems(ran.out)
    assert ran.code == (1 if failed else 2 if errored else 0)
    commands = workflow_commands(cli(*words, "--format=github").out)
    assert any(each.name == "error" for each in commands) == bool(ran.code)


def test_a_failed_case_and_query_are_named(cli, agent, skill):
    agent.work = AGENTS["never helps"]
    failed, _ = problems(cli("report", skill, "--format=junit").out)
    assert failed == [
        "functional",
        "case from-file",
        "case inline",
        "trigger",
        "query How many words are in my essay?",
    ]


@every_format
def test_a_part_with_no_file_is_said_to_be_skipped(cli, skill, format):
    (skill / "evals/eval_queries.json").unlink()
    assert "Skipped: evals/eval_queries.json not found" in text_of(
        cli("report", skill, "--format", format).out, format
    )


def test_transcripts_are_on_the_page_and_not_in_the_comment(cli, skill):
    step = "python3 scripts/count.py colours.txt"
    assert step in cli("functional", skill, "--format=html").out
    assert step not in cli("functional", skill, "--format=markdown").out


def test_the_sarif_of_a_report_is_that_of_its_audit(cli, skill):
    (skill / "README.md").write_text("Notes")
    results = cli("report", skill, "--format=sarif").json["runs"][0]["results"]
    assert results
    assert results == cli("audit", skill, "--format=sarif").json["runs"][0]["results"]


@pytest.mark.parametrize(
    ("words", "stored", "rendered", "printed"),
    [
        ("functional --output=out/a.txt", "out/a.txt", None, True),
        ("functional --format=junit", "evals/benchmark.json", None, True),
        ("functional --format=junit --output=out/a.xml", "evals/benchmark.json", "out/a.xml", False),
        ("functional --format=html --output=out/a.json", "out/a.json", None, True),
        ("report --format=html", "evals/report.json", "evals/report.html", True),
        ("report --format=html --output=out/a.json", "out/a.json", "out/a.html", True),
        ("report --format=html --output=out/a.html", "evals/report.json", "out/a.html", False),
    ],
)
def test_where_the_json_and_the_format_go(cli, skill, monkeypatch, words, stored, rendered, printed):
    monkeypatch.chdir(skill)
    ran = cli(*words.split(), ".")
    assert json.loads(Path(stored).read_text())["skill_name"] == "eval-skill"
    assert bool(ran.out) == printed
    assert {str(path) for path in Path().glob("out/*")} == {
        name for name in (stored, rendered or "") if "out/" in name
    }
    if rendered:
        assert Path(rendered).read_text().startswith(("<?xml", "<!DOCTYPE html>"))
