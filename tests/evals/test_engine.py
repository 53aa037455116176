import json
import shutil
import subprocess
import threading
from pathlib import Path

import pytest

from skill_eval.agents import calls, registry
from skill_eval.agents.protocol import Ending, Fault, ToolCall
from skill_eval.commands.shared import session
from skill_eval.evals import store
from tests.evals.fakes import TOKEN, cases, counts_words, fails, make_skill, says, write

JSON = "--format=json"
SAMPLES = Path(__file__).parent / "fixtures"


def edit(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))


def test_a_retry_starts_in_a_clean_workspace(cli, agent, tmp_path):
    def work(request):
        if len(agent.requests) == 1:
            (request.workspace / "half-done").touch()
            return fails(Fault.TRANSIENT)
        return says("yes")

    agent.work = work
    ran = cli("functional", make_skill(tmp_path, cases=cases(1, "file 'half-done' does not exist")), JSON)
    assert ran.code == 0 and ran.json["runs"][0]["with_skill"]["attempts"] == 2


def test_a_bad_key_is_tried_and_told_once(cli, agent, skill):
    agent.work = lambda _: fails(Fault.AUTH, "invalid x-api-key")
    ran = cli("report", skill)
    told = ran.out.partition("\nINCOMPLETE: ")[0] + ran.err  # a long report ends by repeating its answer
    assert ran.code == 2 and len(agent.requests) == 1 and told.count("invalid x-api-key") == 1


def test_an_agent_that_always_fails_is_given_up_on(cli, agent, tmp_path):
    agent.work = lambda _: fails(Fault.TRANSIENT)
    trials = cli("functional", make_skill(tmp_path, cases=cases(30)), "--retries=0", JSON).json["trials"]
    assert (trials["errored"], trials["not_run"], trials["stopped"]["cause"]) == (10, 50, "errors")


def test_a_usage_limit_stops_the_run_and_resume_finishes_it(cli, agent, tmp_path):
    skill = make_skill(tmp_path, cases=cases(5))
    agent.work = lambda _: (
        fails(Fault.USAGE_LIMIT, "resets at 5pm") if len(agent.requests) == 4 else says("yes")
    )
    stopped = cli("functional", skill)
    assert stopped.code == 2 and "resets at 5pm" in stopped.err and "--resume" in stopped.err
    assert len(agent.requests) == 4 and "7 of 10 trials did not run" in stopped.out
    resumed = cli("functional", skill, "--resume", JSON)
    assert resumed.code == 0 and resumed.json["trials"]["reused"] == 3 and len(agent.requests) == 11


def test_max_cost_counts_the_judge_too(cli, agent, tmp_path):
    approves = agent.judge

    def costly(run):
        run.cost_usd = 0.25
        return run

    agent.work, agent.judge = lambda _: costly(says("4")), lambda request: costly(approves(request))
    ran = cli("functional", make_skill(tmp_path, cases=cases(5, "the answer is short")), "--max-cost=1", JSON)
    assert ran.code == 2 and len(agent.trials()) == 2
    assert (ran.json["trials"]["estimated_spend"], ran.json["trials"]["stopped"]["cause"]) == (1, "max_cost")


def test_jobs_run_at_once_and_report_in_order(cli, agent, tmp_path):
    together = threading.Barrier(4, timeout=20)
    agent.work = lambda request: says(f"yes {request.prompt} {together.wait() < 4}")
    runs = cli("functional", make_skill(tmp_path, cases=cases(6)), "--jobs=4", JSON).json["runs"]
    assert [run["with_skill"]["raw_output"] for run in runs] == [f"yes Task {n} True" for n in range(6)]


def test_the_progress_line_tells_the_time_left(cli, skill, monkeypatch):
    lines = []
    monkeypatch.setattr(session, "show_progress", lines.append)
    cli("functional", skill)
    assert lines[1].startswith("functional: 1/4 trials, cost unknown") and lines[1].endswith(" left")
    assert lines[-1] == ""


def test_regrade_applies_changed_assertions_with_no_agent_run(cli, agent, skill):
    cli("functional", skill)
    agent.requests.clear()
    edit(skill / "evals/evals.json", "is valid JSON", "contains '5'")
    ran = cli("functional", skill, "--regrade", JSON)
    assert ran.json["run_summary"]["with_skill"]["mean_pass_rate"] == 0.875 and not agent.requests
    edit(skill / "evals/evals.json", "one short line", "polite")
    cli("functional", skill, "--regrade")
    assert (len(agent.trials()), len(agent.judge_calls())) == (0, 2)


@pytest.mark.parametrize(
    ("change", "words", "run_again"),
    [
        (lambda skill: None, [], 0),
        (lambda skill: edit(skill / "SKILL.md", "Answer", "Reply"), [], 2),
        (lambda skill: write(skill / ".hidden", "x"), [], 2),
        (lambda skill: (skill / "scripts/count.py").chmod(0o755), [], 2),
        (lambda skill: edit(skill / "evals/evals.json", "one two", "uno two"), [], 2),
        (lambda skill: edit(skill / "evals/files/colours.txt", "red", "tan"), [], 2),
        (lambda skill: (skill / "evals/files/colours.txt").chmod(0o755), [], 2),
        (lambda skill: None, ["--model=other"], 4),
        (lambda skill: None, ["--runs=2"], 4),
    ],
)
def test_nothing_changed_is_served_from_an_old_record(cli, agent, skill, change, words, run_again):
    cli("functional", skill)
    agent.requests.clear()
    change(skill)
    assert cli("functional", skill, "--regrade", *words).code == (2 if run_again else 0)
    assert cli("functional", skill, "--resume", *words).code == 0
    assert len(agent.trials()) == run_again


def test_a_changed_default_model_is_not_mixed_in(cli, agent, tmp_path):
    skill = make_skill(tmp_path, cases=cases(2))
    agent.work = lambda _: says("no", model="old")
    cli("functional", skill)
    agent.work = lambda _: says("yes", model="new")
    trials = cli("functional", skill, "--resume", "--runs=2", JSON).json["trials"]
    assert (trials["models"], trials["reused"], trials["not_run"]) == (["new"], 0, 0)


def test_a_trial_that_ran_out_of_time_is_run_again_only_with_more_time(cli, agent, tmp_path):
    skill = make_skill(tmp_path, cases=cases(1))
    agent.work = lambda request: says("yes", ending=Ending.OUT_OF_TIME if request.skills else Ending.FINISHED)
    cli("functional", skill)
    assert cli("functional", skill, "--resume", JSON).json["trials"]["reused"] == 2
    assert cli("functional", skill, "--resume", "--timeout=300", JSON).json["trials"]["reused"] == 1


def test_the_store_keeps_out_of_git(cli, skill):
    subprocess.run(["git", "init", "-q"], cwd=skill, check=True)
    cli("functional", skill)
    listed = subprocess.check_output(["git", "status", "--porcelain", "-uall"], cwd=skill, text=True)
    assert len(list((skill / "evals/.trials").glob("*.json"))) == 4
    assert "benchmark.json" in listed and ".trials" not in listed


@pytest.mark.parametrize(
    ("damage", "said"),
    [
        (lambda record: "{", "not valid JSON"),
        (lambda record: [], "not a trial record"),
        (lambda record: record | {"run": record["run"] | {"cost_usd": "free"}}, "not a trial record"),
        (lambda record: record | {"verdicts": {"x": {"text": "x", "passed": "no"}}}, "not a trial record"),
        (lambda record: record | {"format_version": 99}, "Upgrade"),
        (lambda record: record | {"files": {"../x": {"digest": "0" * 64}}}, "not a trial record"),
        (lambda record: record | {"files": {"x": {"digest": "../../SKILL.md"}}}, "not a trial record"),
    ],
)
def test_a_damaged_record_is_named(cli, skill, damage, said):
    cli("functional", skill)
    path = next((skill / "evals/.trials").glob("*.json"))
    write(path, damage(json.loads(path.read_text())))
    ran = cli("functional", skill, "--resume")
    assert ran.code == 2 and path.name in ran.err and said in ran.err


def test_a_file_that_was_not_kept_is_an_error_and_no_pass(cli, agent, tmp_path, monkeypatch):
    monkeypatch.setattr(store, "MOST_BYTES", 3)
    agent.work = counts_words
    skill = make_skill(tmp_path, cases=cases(1, "file 'count.json' does not contain 'words'"))
    ran = cli("functional", skill)
    assert ran.code == 2 and "past the size limit" in ran.out


def test_records_of_format_1_still_serve(cli, agent, tmp_path):
    sample = shutil.copytree(SAMPLES / "format-1", tmp_path / "sample")
    ran = cli("report", sample / "skill", "--regrade", "--store", sample / "trials", "--model=fake-1", JSON)
    then = json.loads((SAMPLES / "format-1/report.json").read_text())["sections"]
    assert ran.code == 0 and not agent.requests
    assert ran.json["sections"]["functional"]["lift"] == then["functional"]["lift"]
    assert ran.json["sections"]["trigger"]["recall"] == then["trigger"]["recall"]


def test_a_changed_alias_is_not_mixed_in(cli, agent, tmp_path):
    skill = make_skill(tmp_path, cases=cases(1))
    agent.work = lambda _: says("no", model="old")
    cli("functional", skill, "--model=latest")
    agent.work = lambda _: says("yes", model="new")
    trials = cli("functional", skill, "--model=latest", "--resume", "--runs=2", JSON).json["trials"]
    assert (trials["models"], trials["reused"]) == (["new"], 0)


def test_a_model_changed_in_the_users_settings_serves_no_trial_and_no_verdict(cli, agent, skill, monkeypatch):
    def choose(model, role):
        monkeypatch.setattr(calls, "default_model", lambda name: {"settings": model if name == role else 0})
        agent.requests.clear()

    monkeypatch.setitem(registry._runners, "judge", agent)
    for role, expected in (("claude", (4, 2)), ("judge", (0, 2))):
        for model in ("old", "new"):
            choose(model, role)
            cli("functional", skill, "--judge-agent=judge", "--resume")
        assert (len(agent.trials()), len(agent.judge_calls())) == expected


@pytest.mark.parametrize("as_link", [False, True])
def test_a_stored_file_that_was_changed_is_not_graded(cli, skill, tmp_path, as_link):
    cli("functional", skill)
    [kept] = [path for path in (skill / "evals/.trials/files").iterdir() if "words" in path.read_text()]
    other = write(tmp_path / "other", "PRIVATE")
    kept.unlink()
    kept.symlink_to(other) if as_link else shutil.copy(other, kept)
    ran = cli("functional", skill, "--regrade")
    assert ran.code == 2 and "has changed" in ran.out and "PRIVATE" not in ran.out
    assert cli("functional", skill).code == 0 and other.read_text() == "PRIVATE"


def test_a_store_that_was_there_already_becomes_private(cli, skill, tmp_path):
    (tmp_path / "store").mkdir(mode=0o755)
    cli("functional", skill, "--store", tmp_path / "store")
    assert (tmp_path / "store").stat().st_mode & 0o777 == 0o700


def test_no_other_folder_becomes_a_store(cli, agent, skill, tmp_path):
    (tmp_path / "empty").mkdir()
    (skill / "evals/.trials").symlink_to(tmp_path / "empty")
    for words in ([], ["--store", skill], ["--store", tmp_path]):
        ran = cli("functional", skill, *words)
        assert ran.code == 2 and "--store" in ran.err
    assert not agent.requests and not list((tmp_path / "empty").iterdir())


def test_a_key_that_a_command_printed_is_not_stored(cli, agent, tmp_path):
    agent.work = lambda _: says("yes", calls=[ToolCall("Bash", {"command": "env"}, output=f"A={TOKEN}")])
    skill = make_skill(tmp_path, cases=cases(1))
    cli("functional", skill)
    stored = "".join(path.read_text() for path in (skill / "evals").rglob("*.json"))
    assert "A=ghp_****" in stored and TOKEN not in stored


@pytest.mark.parametrize("command", ["functional", "trigger", "report"])
def test_an_outage_leaves_the_finished_records_and_results(cli, agent, skill, tmp_path, command):
    def stored():
        return {path: path.read_bytes() for path in (skill / "evals").rglob("*.json")}

    assert cli(command, skill).code == 0
    before = stored()
    agent.work = lambda _: fails(Fault.TRANSIENT, "529 overloaded")

    outage = cli(command, skill, "--retries=0", JSON)

    assert (outage.code, outage.json["complete"]) == (2, False)
    assert "keeps the result of an earlier one" in outage.err and stored().items() >= before.items()
    named = write(tmp_path / "out.json", {"complete": True})
    cli(command, skill, "--retries=0", "--output", named)
    assert json.loads(named.read_text())["complete"] is False
    assert cli(command, skill, "--resume").code == 0


def test_an_outage_of_the_judge_leaves_the_scored_records(cli, agent, tmp_path):
    skill = make_skill(tmp_path, cases=cases(1, "It is polite"))
    assert cli("functional", skill).code == 0
    agent.judge = lambda _: fails(Fault.TRANSIENT, "529 overloaded")

    assert cli("functional", skill, "--retries=0").code == 2

    asked = len(agent.requests)
    assert cli("functional", skill, "--resume").code == 0 and len(agent.requests) == asked
