"""Running part of a suite, and looking at a stored trial."""

import json
import shlex
from pathlib import Path

import pytest

from skill_eval.agents.protocol import Fault, ToolCall
from tests.evals.fakes import TOKEN, cases, fails, make_skill, says, write


@pytest.fixture
def demo(tmp_path, agent):
    def work(request):
        write(request.workspace / "notes.txt", f"kept {TOKEN}\x1b[2J")
        call = ToolCall("Bash", {"command": "ls -l"}, output="total 0", status="ok")
        return says("yes" if request.prompt == "Task 0" else "never", calls=[call])

    agent.work = work
    skill = make_skill(tmp_path / "my skills", cases=cases(3))
    write(skill / "evals/eval_queries.json", [{"query": "Count $(these) words", "should_trigger": True}])
    return skill


@pytest.mark.parametrize(("command", "chosen"), [("functional", "0"), ("report", "0"), ("report", "1")])
def test_a_partial_run_says_so_and_is_not_stored_as_the_whole(cli, demo, agent, command, chosen):
    assert "partial run" in cli(command, demo, "--case", chosen).out
    assert {request.prompt for request in agent.trials()} == {f"Task {chosen}"}
    assert sorted(path.name for path in demo.glob("evals/*.json")) == ["eval_queries.json", "evals.json"]


def test_a_partial_run_goes_to_a_file_that_is_named(cli, demo, tmp_path):
    cli("functional", demo)
    whole = (demo / "evals/benchmark.json").read_bytes()
    cli("functional", demo, "--case=0", "--case=2", "--output", tmp_path / "part.json")
    assert json.loads((tmp_path / "part.json").read_text())["trials"]["left_out"] == 1
    assert (demo / "evals/benchmark.json").read_bytes() == whole


@pytest.mark.parametrize("command", ["functional", "trigger", "report"])
def test_a_case_that_does_not_exist_is_an_error(cli, demo, agent, command):
    for path in (demo, demo.parent):
        ran = cli(command, path, "--case=absent")
        assert ran.code == 2 and "error:" in ran.err and not agent.requests


@pytest.mark.parametrize(
    ("command", "prompt"), [("functional", "Task 1"), ("trigger", "$(these)"), ("report", "Task 1")]
)
def test_a_failing_report_ends_with_the_command_that_shows_why(cli, demo, tmp_path, command, prompt):
    for path in (demo, demo.parent):
        last = cli(command, path, "--store", tmp_path / "a store").out.splitlines()[-1]
        shown = cli(*shlex.split(last.partition("skill-eval ")[2]))
        assert shown.code == 0 and prompt in shown.out


def test_show_prints_all_of_both_arms_as_plain_text(cli, demo):
    cli("functional", demo)
    out = cli("show", demo, "1").out
    for part in ("command: ls -l", "total 0", "| never", "File notes.txt", "| kept", "fail contains 'yes': "):
        assert out.count(part) == 2
    assert "| Task 1" in out and "Without the skill" in out and TOKEN not in out and "\x1b" not in out
    assert "pass contains 'yes': " in cli("show", demo, "0").out
    assert "1, run 1" in cli("show", demo).out


def test_show_follows_the_last_run_even_if_it_came_from_the_store(cli, demo, agent):
    first = (demo / "SKILL.md").read_text()
    cli("functional", demo, "--runs=2")
    write(demo / "SKILL.md", f"{first}More.")
    agent.work = lambda request: says("second version")
    cli("functional", demo)
    assert "second version" in cli("show", demo, "1").out
    assert "not stored" in cli("show", demo, "1", "--run=2").err
    write(demo / "SKILL.md", first)
    cli("functional", demo, "--resume")
    assert "| never" in cli("show", demo, "1").out


def test_an_error_is_shown_and_not_the_pass_before_it(cli, demo, agent):
    cli("functional", demo)
    agent.work = lambda request: fails(Fault.TRANSIENT, "529 overloaded") if request.skills else says("no")
    cli("functional", demo, "--retries=0")
    out = cli("show", demo, "0").out
    assert "With the skill ERRORED" in out and "529 overloaded" in out and "PASSED" not in out
    agent.requests.clear()
    cli("functional", demo, "--resume")
    assert "With the skill PASSED" in cli("show", demo, "0").out and not agent.requests


def test_show_opens_the_first_releases_store_and_names_what_is_missing(cli, demo):
    assert "holds no trial" in cli("show", demo).err
    stored = Path(__file__).parent / "fixtures/format-1"
    assert "With the skill" in cli("show", stored / "skill", "--store", stored / "trials").out
    cli("functional", demo)
    assert "Name one of: 0, 1, 2" in cli("show", demo, "absent").err
