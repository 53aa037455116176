"""Snapshots, regressions, versions and the commit hook see the subjects that the audit sees."""

import json
import shutil
import subprocess
import sys

import pytest

from tests.formats.support import commit_all, git
from tests.subjects.support import MANIFEST, PIPE, SKILL, build, hooks, skill

CHANGES = {
    "hook": ("plugin", {"hooks/hooks.json": hooks(PIPE)}),
    "hook's script": ("plugin", {"lib/a.sh": PIPE}),
    "settings": ("settings", {".claude/settings.json": hooks(PIPE)}),
    "settings' script": ("settings", {"dev/b.sh": PIPE}),
    "new settings": ("settings", {"web/.mcp.json": {"x": {"command": PIPE}}}),
    "shared file": ("skill", {"shared/c.md": PIPE}),
    "new skill": ("skill", {"skills/new/SKILL.md": skill("new", PIPE)}),
}
each_change = pytest.mark.parametrize(("subject", "change"), CHANGES.values(), ids=CHANGES)


@pytest.fixture
def repository(tmp_path):
    files = {
        "hooks/hooks.json": hooks("sh ${CLAUDE_PLUGIN_ROOT}/lib/a.sh"),
        ".claude/settings.json": hooks("sh dev/b.sh"),
        "skills/demo/SKILL.md": SKILL + "See ../../shared/c.md.",
        **dict.fromkeys(("lib/a.sh", "dev/b.sh", "shared/c.md"), "date"),
    }
    folder = build(tmp_path / "repo", MANIFEST | files)
    git(folder, "init", "-q")
    commit_all(folder)
    return folder


def failing(outcome):
    return [change["subject"] for change in json.loads(outcome.out)["skills"] if not change["passed"]]


@each_change
def test_against_a_revision(repository, cli, subject, change):
    assert "3 with nothing to review" in cli("regression", repository, "--against", "HEAD").out
    outcome = cli("regression", build(repository, change), "--against", "HEAD", "--format=json")
    assert (outcome.code, failing(outcome)) == (1, [subject])


@each_change
def test_against_snapshots(repository, cli, subject, change):
    assert cli("snapshot", repository).code == 0
    assert "3 with nothing to review" in cli("regression", repository).out
    outcome = cli("regression", build(repository, change), "--format=json")
    assert (outcome.code, failing(outcome)) == (1, [subject])


@each_change
def test_lifecycle(repository, cli, subject, change):
    assert [cli(command, repository).code for command in ("lifecycle", "snapshot", "lifecycle")] == [0, 0, 0]
    assert cli("lifecycle", build(repository, change)).code == 1
    assert cli("lifecycle", repository, "--auto-regression").code == 1


def test_lifecycle_of_a_project_follows_only_its_settings(tmp_path, cli):
    assert cli("lifecycle", build(tmp_path, {".claude/settings.json": hooks("date"), "a.py": ""})).code == 0
    assert cli("lifecycle", build(tmp_path, {"a.py": "pass"})).code == 0
    assert cli("lifecycle", build(tmp_path, {".claude/settings.json": hooks("id")})).code == 1


@each_change
def test_the_commit_hook(repository, subject, change):
    def hook():
        command = [sys.executable, "-m", "skill_eval._commit_hook", "--format=jsonl", *change]
        return subprocess.run(command, cwd=repository, capture_output=True, text=True, check=False)

    assert hook().returncode == 0
    build(repository, change)
    result = hook()
    reports = map(json.loads, result.stdout.splitlines())
    assert (result.returncode, [each["subject"] for each in reports if not each["passed"]]) == (2, [subject])


def test_a_moved_plugin_is_compared_and_a_removed_one_named(tmp_path, cli):
    for place in ("a/kit", "b/other"):
        build(tmp_path / place, MANIFEST | {"hooks/hooks.json": hooks("date")})
    git(tmp_path, "init", "-q")
    commit_all(tmp_path)
    (tmp_path / "a").rename(tmp_path / "c")
    shutil.rmtree(tmp_path / "b")
    changes = json.loads(cli("regression", tmp_path, "--against", "HEAD", "--format=json").out)["skills"]
    assert [(each["status"], each["moved_from"]) for each in changes] == [
        ("compared", "a/kit"),
        ("removed", None),
    ]
