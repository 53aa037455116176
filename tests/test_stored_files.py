"""What release 55a3187 stored opens whole, and its trials resume and regrade. Only public names are used.

The samples are in the `format-1` folders. Their paths were made neutral, and they are never written again.
"""

import json
import shutil
from pathlib import Path

import pytest

from skill_eval.agent_runner import AgentRunner, get_runner, register_runner
from skill_eval.cli import main
from skill_eval.eval_schemas import BenchmarkReport, TriggerReport
from skill_eval.lifecycle import VersionEntry
from skill_eval.regression import Snapshot

TESTS = Path(__file__).parent
EVALS, HISTORY, BENCH = (TESTS / area / "fixtures/format-1" for area in ("evals", "history", "bench"))
# These say where and when a result was made, and what that one run spent.
OF_ONE_RUN = {"skill_path", "timestamp", "reused", "estimated_spend"}


def read(path):
    return json.loads(Path(path).read_bytes())


def lost(then, now, path="", ignore=()):
    """The paths at which `now` lacks what `then` held. It may hold more keys."""
    if isinstance(then, dict) and isinstance(now, dict):
        pairs = {key: (then[key], now.get(key, "(gone)")) for key in then if key not in ignore}
    elif isinstance(then, list) and isinstance(now, list) and len(then) == len(now):
        pairs = dict(enumerate(zip(then, now, strict=True)))
    else:
        return [] if then == now else [f"{path}: {then!r} became {now!r}"]
    return [found for key, pair in pairs.items() for found in lost(*pair, f"{path}/{key}", ignore)]


@pytest.fixture
def cli(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)

    def run(*words):
        code = main([str(word) for word in words])
        out, err = capsys.readouterr()
        assert code == 0, out + err
        return out

    return run


@pytest.fixture
def prompts():
    """What reached the agent, as a trial or as the judge."""
    asked = []

    class Recording(AgentRunner):
        def check_available(self):
            pass

        def run_prompt(self, prompt, model=None, **_):
            asked.append(prompt)
            return "No idea.", "", 0, 1.0

        def parse_output(self, raw):
            return {"text": raw}

    built_in = type(get_runner("claude"))
    register_runner("claude", Recording)
    yield asked
    register_runner("claude", built_in)


@pytest.fixture
def from_store(cli, prompts):
    shutil.copytree(EVALS / "skill", "skill")
    shutil.copytree(EVALS / "trials", "trials")
    return lambda *words: json.loads(
        cli(*words, "skill", "--store=trials", "--model=fake-1", "--format=json")
    )


@pytest.fixture
def demo(cli):
    """A skill with a snapshot, both histories and the results that the snapshot was taken with."""
    shutil.copytree(HISTORY / "demo", "demo")
    for name in ("benchmark.json", "trigger_report.json"):
        shutil.copy(EVALS / name, "demo/evals")
    return Path("demo")


@pytest.mark.parametrize("reuse", ["--resume", "--regrade"])
@pytest.mark.parametrize(
    ("command", "result"),
    [("functional", "benchmark.json"), ("trigger", "trigger_report.json"), ("report", "report.json")],
)
def test_stored_trials_give_the_stored_result(from_store, prompts, command, result, reuse):
    for _ in range(2):  # the first may store a record again
        assert lost(read(EVALS / result), from_store(command, reuse), ignore=OF_ONE_RUN) == []
    assert prompts == []


def test_a_resumed_run_makes_only_the_trial_that_is_missing(from_store, prompts):
    river = "Name a river in Spain."
    next(file for file in sorted(Path("trials").glob("*.json")) if read(file)["prompt"] == river).unlink()
    assert from_store("trigger", "--resume")["trials"]["reused"] == 5
    assert prompts == [river]


def test_a_new_assertion_is_graded_on_the_stored_files_and_calls(from_store, prompts):
    cases = read("skill/evals/evals.json")[:1]
    cases[0]["assertions"] = [
        "file 'count.json' contains '4'",
        "calls tool Bash with 'count.py'",
        "contains 'x'",
    ]
    Path("skill/evals/evals.json").write_text(json.dumps(cases))
    trial = from_store("functional", "--regrade")["runs"][0]["with_skill"]
    assert [each["passed"] for each in trial["assertion_results"]] == [True, True, False]
    assert prompts == []


@pytest.mark.parametrize(
    ("kind", "name", "keys"),
    [
        (BenchmarkReport, "benchmark.json", ("metadata", "runs", "run_summary", "scores", "passed")),
        (TriggerReport, "trigger_report.json", ("query_results", "summary", "passed")),
    ],
)
def test_a_result_opens_in_python(kind, name, keys):
    stored = read(EVALS / name)
    assert lost({key: stored[key] for key in keys}, kind.from_dict(stored).to_dict()) == []


def test_a_snapshot_and_a_version_open_whole_in_python():
    snapshot = read(HISTORY / "demo/evals/baselines/latest/results.json")
    (version,) = read(HISTORY / "demo/evals/lifecycle/history.json")["versions"]
    assert lost(snapshot, Snapshot.from_dict(snapshot).to_dict()) == []
    assert lost(version, VersionEntry.from_dict(version).to_dict()) == []


def test_a_snapshot_is_compared_in_every_part(cli, demo):
    gates = ("--fail-on-new-capability", "--fail-on-new-suppression")
    result = json.loads(cli("regression", demo, *gates, "--format=json"))
    assert (result["baseline"], result["baseline_score"], result["unchanged"]) == ("1.0", 90, 1)
    measures = [(each["measure"], each["verdict"], each["before"]) for each in result["results"]]
    assert measures == [("functional", "steady", 1), ("trigger", "steady", 1)]


def test_a_snapshot_whose_results_name_no_agent_is_compared(cli, demo):
    baseline = HISTORY / "snapshot-with-no-setup.json"
    assert lost(read(baseline), Snapshot.from_dict(read(baseline)).to_dict()) == []
    result = json.loads(cli("regression", demo, "--baseline", baseline, "--format=json"))
    assert (result["baseline_score"], result["passed"]) == (90, True)


def test_both_histories_grow_and_keep_their_entries(cli, demo):
    checks, versions = demo / "evals/history.json", demo / "evals/lifecycle/history.json"
    old_checks, old_versions = read(checks), read(versions)["versions"]
    assert json.loads(cli("lifecycle", demo, "--format=json"))["status"] == "unchanged"
    cli("snapshot", demo, "--version=2.0")
    cli("lifecycle", demo, "--save", "--label=second")
    assert lost(old_checks, read(checks)[:-1]) == []
    assert lost(old_versions, read(versions)["versions"][:-1]) == []
    listed = cli("lifecycle", demo, "--history")
    assert old_versions[0]["timestamp"] in listed and "second" in listed


def test_a_bench_result_opens_whole(cli, demo):
    stored = read(BENCH / "bench.json")
    words = ("--skip-functional", "--skip-trigger", "--bench-result", BENCH / "bench.json", "--format=json")
    shutil.move(demo, "careful")
    manifest = Path("careful/SKILL.md")
    manifest.write_text(manifest.read_text().replace("demo", "careful"))
    shown = json.loads(cli("report", "careful", *words))["bench"]
    # `--min-lift` gated the run that stored it, and is no gate of `report`.
    gate = {"min_lift_points", "reaches_min_lift"}
    assert lost(stored, shown, ignore={"format_version", "notes", *gate}) == []


def test_bench_logs_open(cli):
    pytest.importorskip("inspect_ai")
    shutil.copytree(BENCH / "eval-logs", "logs")
    result = json.loads(cli("bench", "--from-logs=logs", "--format=json"))
    # The logs hold no price. That release filled the gap with Sonnet's, and now it is left unknown.
    assert lost(read(BENCH / "eval-logs.json"), result, ignore={"logs", "estimated_cost"}) == []
    assert {each["estimated_cost"]["total_cost"] for each in result["conditions"]} == {None}
