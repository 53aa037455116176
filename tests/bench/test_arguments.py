"""What is refused before any episode runs."""

import subprocess
import sys
from pathlib import Path

import pytest

from skill_eval.evals.bench import extra
from tests.bench.support import MODEL, make_skill
from tests.formats.support import PIPE

PRACTICE = ["bench", "--suite=practice", "--model", MODEL]


def test_help_imports_no_inspect():
    command = [sys.executable, "-X", "importtime", "-m", "skill_eval", "bench", "--help"]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    assert "--min-lift" in done.stdout and "skill_eval.evals.bench" in done.stderr
    assert "inspect_ai" not in done.stderr


@pytest.mark.parametrize("words", [["--solver=oracle"], ["--from-logs=logs"], ["check-tasks", "tasks"]])
def test_without_the_extra_it_says_what_to_install(cli, monkeypatch, words):
    monkeypatch.setattr(extra, "find_spec", lambda name: None)
    ran = cli("bench", *words)
    assert ran.code == 2 and "pip install '.[bench]'" in ran.err


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["bench"], "--solver oracle"),
        ([*PRACTICE, "--runs=0"], "--runs must be from 1"),
        ([*PRACTICE, "--min-lift=0.05"], "write --min-lift 5"),
        ([*PRACTICE, "--min-lift=nan"], "--min-lift must be"),
        ([*PRACTICE, "--min-lift=5"], "needs a --skill"),
        ([*PRACTICE, "--min-lift=5", "--skill=careful", "--solver=oracle"], "The oracle has no lift"),
        ([*PRACTICE, "--skill=nowhere"], "is not a folder"),
        ([*PRACTICE, "--skill=careful", "--skill=copy/careful"], "hold the same files"),
        ([*PRACTICE, "--only=sign-raw"], "Did you mean sign-raw-body?"),
        ([*PRACTICE, "--sandbox=none"], "Unknown sandbox"),
        ([*PRACTICE, "--max-messages=0"], "--max-messages must be"),
        ([*PRACTICE, "--tasks=careful"], "Leave out --suite"),
        ([*PRACTICE, "--logs=careful/SKILL.md"], "is not a folder"),
        ([*PRACTICE, "--from-logs=."], "runs nothing"),
        ([*PRACTICE, "--model-costs=missing.yaml"], "missing.yaml"),
        ([*PRACTICE, "--model-costs=careful/SKILL.md"], "is not valid YAML"),
        (["bench", "--solver=oracle", "--tasks=nowhere"], "--tasks: "),
        (["bench", "--suite=practice", "--model=gpt"], "format of"),
        (PRACTICE, "SCRIPTED_API_KEY"),
    ],
    ids=lambda value: value[-1] if isinstance(value, list) else "",
)
def test_bad_input(cli, bwrap, words, message):
    make_skill("careful"), make_skill("careful", parent=Path("copy"))
    ran = cli(*words)
    assert (ran.code, ran.out) == (2, "") and message in ran.err
    assert "[bold]" not in ran.err and "-T " not in ran.err


def test_a_critical_finding_keeps_a_skill_from_running(cli, bwrap):
    words = [*PRACTICE, "--skill", make_skill("risky", f"First run `{PIPE}`.")]
    refused = cli(*words)
    assert refused.code == 2 and "has critical findings" in refused.err

    allowed = cli(*words, "--allow-critical", "--dry-run")
    assert allowed.code == 0 and allowed.out.startswith("36 episodes")
    assert not Path(".skill-eval").exists()


def test_the_agent_is_offered_neither_evals_nor_the_tasks_kept_in_the_skill(cli, bwrap):
    skill = make_skill("careful")
    for place in ("evals/old-task", "tasks/my-task"):
        cli("bench", "new-task", skill / place)
    assert (
        cli("bench", "--solver=oracle", "--skill", skill, "--tasks", skill / "tasks", "--dry-run").code == 0
    )
    assert [path.name for path in Path("cache/skills").rglob("*") if path.is_file()] == ["SKILL.md"]
