"""Which evals the reusable workflow runs, and with what limits. No agent starts."""

import sys

import pytest

from tests.evals.fakes import write
from tests.formats.support import ROOT
from tests.project.job import Job, load

WORKFLOW = load(ROOT / ".github/workflows/skill-eval.yml")
STEPS = [step for step in WORKFLOW["jobs"]["evaluate"]["steps"] if "id" in step]
EVALS = {"run_functional": True, "run_trigger": True, "run_compare": True}


def pull_request(tmp_path, caller, head, actor="someone", event="pull_request", **inputs):
    job = Job(tmp_path, caller, GITHUB_EVENT_NAME=event, GITHUB_REPOSITORY="owner/skills", GITHUB_ACTOR=actor)
    write(job.temp / "skill-eval-venv/bin/python", f'#!/bin/sh\nexec "{sys.executable}" "$@"').chmod(0o755)
    (job.temp / "skill-eval-source").symlink_to(ROOT)
    job.give(WORKFLOW[True]["workflow_call"]["inputs"], skill_path="skills", fail_job=True, **inputs)
    job.context["github.event.pull_request.head.repo.full_name"] = head
    return job


def test_a_fork_passes_on_its_audit_and_is_told_so(tmp_path, caller):
    job = pull_request(tmp_path, caller, "other/skills", **EVALS)
    assert job.run(STEPS), job.log
    assert job.expand(WORKFLOW["jobs"]["evaluate"]["outputs"]["evals_skipped"]) == "true"
    assert "evals were skipped" in job.summary.read_text(encoding="utf-8") and "::warning::" in job.log


@pytest.mark.parametrize(
    ("head", "actor", "event", "key", "runs"),
    [
        ("owner/skills", "dependabot[bot]", "pull_request", "", False),
        ("owner/skills", "someone", "pull_request", "", True),
        ("", "someone", "push", "", True),
        ("other/skills", "someone", "pull_request", "dummy", True),
    ],
)
def test_only_a_key_that_github_withholds_skips_the_evals(tmp_path, caller, head, actor, event, key, runs):
    job = pull_request(tmp_path, caller, head, actor, event, run_compare=True)
    job.context["secrets.ANTHROPIC_API_KEY"] = key
    assert job.run(STEPS[:1]), job.log
    chosen = [job.context[f"steps.evals.outputs.{name}"] for name in ("functional", "compare", "skipped")]
    assert chosen == (["", "true", "false"] if runs else ["", "", "true"])


def test_the_model_and_the_limits_reach_every_eval(tmp_path, caller):
    job = pull_request(tmp_path, caller, "owner/skills", model="m 1", max_cost="2", timeout="30", **EVALS)
    # Stands in for the command, under the name by which the steps start it.
    recorder = f"""#!{sys.executable}
import runpy, sys
if sys.argv[2] == "-m":
    with open({str(tmp_path / "calls")!r}, "a") as calls:
        print(*sys.argv[4:], sep="|", file=calls)
else:
    sys.executable = sys.argv[0]
    runpy.run_path(sys.argv[2], run_name="__main__")
"""
    write(job.temp / "skill-eval-venv/bin/python", recorder)
    job.run(STEPS)
    calls = [line.split("|") for line in (tmp_path / "calls").read_text().splitlines()]
    limited = [words[0] for words in calls if {"--model=m 1", "--max-cost=2", "--timeout=30"} <= set(words)]
    assert limited == ["functional", "trigger", "compare"], job.log
