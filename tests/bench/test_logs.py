"""`--from-logs`, on the logs that the first release wrote and on those of `inspect eval`."""

import json
import shutil
from pathlib import Path

import pytest

from tests.bench.support import FIXTURES, make_skill

inspect_ai = pytest.importorskip("inspect_ai")

PAPER = {"suite": "contractbench", "comparable": True, "not_comparable_because": [], "protocol": "paper"}
PAPER["paper_sampling"] = True


@pytest.fixture
def logs():
    shutil.copytree(FIXTURES / "format-1/logs", "logs")
    return {path.stem.rpartition("_")[2]: path for path in Path("logs").iterdir()}


def edit(path, change):
    log = json.loads(path.read_bytes())
    change(log)
    path.write_text(json.dumps(log))


def rebuilt(cli, *words):
    return cli("bench", "--from-logs", "logs", "--format=json", *words)


def test_stored_logs_give_the_stored_result(cli, logs):
    stored = json.loads((FIXTURES / "format-1/bench.json").read_bytes())
    ran = rebuilt(cli, "--min-lift=5")
    assert ran.code == 1  # the idle skill
    assert ran.json["comparisons"][:1] == stored["comparisons"]
    # The logs hold no price, and the stored result guessed Sonnet's.
    unpriced = {"estimated_cost": {"total_cost": None, "model": "unknown", "currency": "USD"}}
    assert ran.json["conditions"][:2] == [condition | unpriced for condition in stored["conditions"]]


def test_a_condition_with_no_log_did_not_run(cli, logs):
    logs["idle"].unlink()
    ran = rebuilt(cli)
    assert (ran.code, ran.json["conditions"][2]["not_run"]) == (2, 7)
    assert [each["verdict"] for each in ran.json["comparisons"]] == ["better", "incomplete"]


@pytest.mark.parametrize("name", ["a", "z"])
def test_a_retry_replaces_the_errors_of_its_earlier_log_in_either_order(cli, logs, name):
    def break_one(log):
        log["samples"][0].update(scores={}, error={"message": "x", "traceback": "", "traceback_ansi": ""})

    edit(Path(shutil.copy(logs["careful"], str(logs["careful"]).replace("careful", name))), break_one)
    ran = rebuilt(cli)
    assert (ran.code, ran.json["conditions"][1]["scored"], ran.json["conditions"][1]["passes"]) == (0, 7, 6)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda log: log["eval"]["metadata"].update(protocol="paper"), "differ in protocol"),
        (lambda log: log["eval"]["dataset"]["sample_ids"].pop(), "differ in tasks"),
        (lambda log: log["eval"]["config"].update(token_limit=9), "differ in token_limit"),
        (lambda log: log["plan"]["config"].update(temperature=1), "differ in temperature"),
        (lambda log: log["eval"]["metadata"].update(skills=[]), "separate runs"),
        (lambda log: log["eval"]["metadata"].update(format_version=2), "Upgrade"),
        (lambda log: log["eval"]["metadata"]["skill_eval"].update(format_version=2), "Upgrade"),
        (lambda log: log.update(invalidated=True), "invalidated"),
        (lambda log: log.update(eval=3), "not a readable Inspect log"),
    ],
    ids=range(9),
)
def test_logs_that_make_no_one_experiment_are_refused(cli, logs, change, message):
    edit(logs["careful"], change)
    ran = rebuilt(cli)
    assert (ran.code, ran.out) == (2, "") and message in ran.err


@pytest.mark.parametrize(
    ("error", "cause"),
    [
        (
            repr(RuntimeError("\nRequest:\n{'the': \"whole\\nprompt\"}\n\nBadRequestError('400')")),
            "RuntimeError: BadRequestError('400')",
        ),
        (
            repr(RuntimeError("It did not start.\nTraceback:\n  File x\nSyntaxError: no\n")),
            "RuntimeError: It did not start. SyntaxError: no",
        ),
        (
            "RetryError(<Future at 0x7efe742e2d50 state=finished raised APIConnectionError>)",
            "The model's API kept failing with APIConnectionError.",
        ),
        ("It broke.", "It broke."),
    ],
    ids=range(4),
)
def test_an_error_is_given_by_its_cause(cli, logs, error, cause):
    stored = {"message": error, "traceback": "", "traceback_ansi": ""}
    edit(logs["baseline"], lambda log: log["samples"][0].update(error=stored))
    episode = rebuilt(cli).json["conditions"][0]["episodes"][0]
    assert (episode["outcome"], episode["error"], episode["failure_label"]) == ("errored", cause, None)


def test_no_logs_and_a_damaged_one(cli):
    assert "does not exist" in rebuilt(cli).err
    Path("logs").mkdir()
    assert "there is no log" in rebuilt(cli).err
    Path("logs/cut.eval").write_bytes(b"PK\x03\x04")
    assert "not a readable Inspect log" in rebuilt(cli).err


@pytest.mark.parametrize(
    ("tasks", "metadata", "config", "shown"),
    [
        (33, {}, {}, True),
        (32, {}, {}, False),
        (33, {"protocol": "adapter"}, {}, False),
        (33, {"as_published": False}, {}, False),
        (33, {"paper_sampling": None}, {}, False),
        (33, {"comparable": False, "not_comparable_because": ["CONTRACTBENCH_REF is set"]}, {}, False),
        (33, {}, {"time_limit": 5}, False),
    ],
)
def test_published_figures_only_under_the_same_protocol(cli, logs, tasks, metadata, config, shown):
    def as_in_the_paper(log):
        spec = log["eval"]
        spec["metadata"] |= PAPER | {"as_published": not spec["metadata"]["skills"]} | metadata
        spec["model"], spec["metadata"]["skill_eval"]["models"] = "openai/gpt-5", ["openai/gpt-5"]
        spec["config"] |= config
        spec["dataset"]["sample_ids"] += [f"more-{number}" for number in range(tasks - 7)]

    for path in logs.values():
        edit(path, as_in_the_paper)
    found = rebuilt(cli).json
    assert bool(found["published"]) == shown != bool(found["setup"]["unlike_published"])
    if shown:
        ours = [each for each in found["published"]["rates"] if each["models"]]
        assert ours == [{"name": "GPT-5", "pass_rate": 0.707, "models": ["openai/gpt-5"]}]


def test_logs_of_inspect_itself_with_a_skill_that_the_agent_ignores(cli, bwrap, capsys):
    from tests.contractbench.support import scripted, solution

    for skills in (None, str(make_skill("careful"))):
        inspect_ai.eval(
            "contractbench_inspect/contractbench",
            task_args={
                "suite": "practice",
                "tasks": "follow-signed-link",
                "sandbox": "bwrap",
                "skills": skills,
            },
            model=scripted(lambda _: [solution("follow-signed-link")]),
            log_dir="logs",
            display="none",
        )
    capsys.readouterr()  # Inspect's own greeting

    (found,) = rebuilt(cli).json["comparisons"]

    assert (found["skill"]["name"], found["with_skill"]["value"], found["lift"]["value"]) == ("careful", 1, 0)
    assert (found["activation"], found["verdict"]) == ({"loaded": 0, "episodes": 1}, "inconclusive")
