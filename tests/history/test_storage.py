"""Stored files: where they go, and what they survive."""

import os
import re
import signal

import pytest

from tests.history.support import (
    PIPE,
    append,
    copy_fixture,
    edit,
    edit_json,
    make_skill,
    read,
    regression,
    run,
    snapshot,
    start,
    tree,
    write,
)

LATEST, LOG, VERSIONS = (
    "evals/baselines/latest/results.json",
    "evals/history.json",
    "evals/lifecycle/history.json",
)

# Dies at the Nth time that a file is synced or renamed, which are the moments around each write.
KILLED_AT = """
import os, pathlib, signal, sys
from skill_eval.cli import main
left = int(sys.argv[1])
def dying(call):
    def wrapper(*arguments):
        global left
        result = call(*arguments)
        left -= 1
        if not left:
            os.kill(os.getpid(), signal.SIGKILL)
        return result
    return wrapper
os.fsync, pathlib.Path.replace = dying(os.fsync), dying(pathlib.Path.replace)
sys.exit(main(sys.argv[2:]))
"""


def test_the_label_is_the_flag_then_the_frontmatter_then_the_time(tmp_path, skill):
    assert re.fullmatch(r"v\d{8}-\d{6}", read(snapshot(skill))["version"])
    versioned = make_skill(tmp_path / "other", header="metadata:\n  version: 1.10\n")
    assert read(snapshot(versioned))["version"] == "1.10"
    assert read(snapshot(versioned, "--version", "rc 1")) == read(
        versioned / "evals/baselines/rc 1/results.json"
    )
    assert "Snapshot replaced" in run("snapshot", versioned).out


@pytest.mark.parametrize(
    "label", ["../x", "../../../x", "/x", "a/b", "a\\b", "..", ".git", "a\tb", "x" * 300]
)
def test_a_label_that_is_no_plain_name_writes_nothing(tmp_path, label):
    flagged = make_skill(tmp_path / "a/demo")
    declared = make_skill(tmp_path / "b/demo", header=f"metadata:\n  version: '{label}'\n")
    before = tree(tmp_path)
    for ran in (run("snapshot", flagged, "--version", label), run("snapshot", declared)):
        assert ran.code == 2
        assert "cannot name a snapshot" in ran.err
    assert tree(tmp_path) == before


@pytest.mark.parametrize(
    "link",
    ["evals", "evals/baselines", "evals/baselines/1", "evals/baselines/latest", "evals/.skill-eval", LOG,
     LATEST, "evals/.skill-eval/lock", "evals/lifecycle", VERSIONS],
)  # fmt: skip
def test_nothing_is_written_through_a_link(tmp_path, skill, link):
    outside = tmp_path / "outside"
    outside.mkdir()
    (skill / link).parent.mkdir(parents=True, exist_ok=True)
    (skill / link).symlink_to(outside / "file" if link.endswith(("json", "lock")) else outside)
    ran = (
        run("lifecycle", skill, "--save") if "lifecycle" in link else run("snapshot", skill, "--version", "1")
    )
    assert (ran.code, list(outside.iterdir())) == (2, [])
    assert "is a link" in ran.err


def test_a_baseline_is_not_read_through_a_link_out(tmp_path, skill):
    other = make_skill(tmp_path / "other")
    snapshot(other)
    (skill / "evals").symlink_to(other / "evals")
    ran = run("regression", skill)
    assert (ran.code, "leaves the skill" in ran.err) == (2, True)


@pytest.mark.parametrize("command", ["snapshot", "regression", "lifecycle"])
def test_a_path_that_is_no_skill_is_refused_and_left_alone(tmp_path, command):
    for path in (tmp_path / "missing", tmp_path):
        ran = run(command, path)
        assert (ran.code, str(path) in ran.err) == (2, True)
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize("damage", ["", "{", "null", "[1]", '{"versions": 1}', '{"format_version": 99}'])
@pytest.mark.parametrize(
    ("name", "command"),
    [(LATEST, ["snapshot"]), (LATEST, ["regression"]), (LOG, ["snapshot"]), (VERSIONS, ["lifecycle"]),
     (VERSIONS, ["lifecycle", "--save"])],
)  # fmt: skip
def test_a_damaged_file_is_named_and_nothing_changes(skill, name, command, damage):
    snapshot(skill)
    write(skill / name, damage)
    before = tree(skill)
    ran = run(*command, skill)
    assert (ran.code, ran.out, tree(skill)) == (2, "", before)
    assert str(skill / name) in ran.err


def test_the_damaged_part_is_named(skill):
    append(skill / "SKILL.md", PIPE)
    edit_json(snapshot(skill), lambda document: document["findings"][0].update(severity="BAD"))
    assert "findings[0].severity cannot be 'BAD'" in run("regression", skill).err


def test_a_damaged_log_does_not_change_the_verdict(skill):
    snapshot(skill)
    write(skill / LOG, "<<<<<<< HEAD")
    result = regression(skill)
    assert (result["passed"], (skill / LOG).read_bytes()) == (True, b"<<<<<<< HEAD")
    assert str(skill / LOG) in result["notes"][0]


@pytest.mark.skipif(os.name == "nt", reason="needs POSIX pipes or signals")
def test_a_pipe_in_the_place_of_a_file_is_not_waited_for(skill):
    (skill / LOG).parent.mkdir()
    os.mkfifo(skill / LOG)
    assert "is not a file" in run("snapshot", skill).err


def test_the_baseline_is_the_named_one_then_latest_then_the_newest(skill):
    snapshot(skill, "--version", "9")
    edit_json(
        skill / "evals/baselines/9/results.json", lambda old: old.update(timestamp="2001-01-01T00:00:00Z")
    )
    append(skill / "SKILL.md", PIPE)
    snapshot(skill, "--version", "10").unlink()
    assert regression(skill)["baseline"] == "10"
    for named in ("evals/baselines/9", "evals/baselines/9/results.json"):
        assert run("regression", skill, "--baseline", skill / named).code == 1
    assert run("regression", skill, "--baseline", skill / "nothing").code == 2


def test_twenty_snapshots_at_once_lose_nothing(skill):
    processes = [start("snapshot", skill) for _ in range(20)]
    assert [(process.communicate()[1], process.returncode) for process in processes] == [(b"", 0)] * 20
    labels = [entry["version"] for entry in read(skill / LOG)]
    assert len(set(labels)) == 20
    assert [read(skill / "evals/baselines" / label / "results.json")["version"] for label in labels] == labels
    assert read(skill / LATEST)["version"] == labels[-1]


def test_versions_saved_at_once_are_all_kept(skill):
    processes = [start("lifecycle", skill, "--save", "--label", number) for number in range(6)]
    assert [process.communicate()[1] for process in processes] == [b""] * 6
    assert sorted(entry["label"] for entry in read(skill / VERSIONS)["versions"]) == list("012345")


@pytest.mark.parametrize("moment", range(1, 7))
@pytest.mark.skipif(os.name == "nt", reason="needs POSIX pipes or signals")
def test_a_kill_at_any_write_leaves_the_earlier_history_whole(skill, moment):
    snapshot(skill, "--version", "1")
    earlier = read(skill / LOG)
    process = start(moment, "snapshot", skill, "--version", "2", launcher=("-c", KILLED_AT))
    process.communicate()
    assert process.returncode == -signal.SIGKILL
    assert read(skill / LOG)[:1] == earlier
    assert regression(skill, "--include-all")["regressions"] == []
    snapshot(skill, "--version", "2")
    assert list(skill.rglob("*.tmp")) == []


def test_the_files_of_format_1_open(tmp_path):
    skill = copy_fixture("format-1/demo", tmp_path)
    result = regression(skill, "--fail-on-new-capability", "--fail-on-new-suppression")
    assert (result["passed"], result["baseline"], result["unchanged"], result["regressions"]) == (
        True,
        "1.0",
        1,
        [],
    )
    assert run("lifecycle", skill).code == 0
    edit(skill / "SKILL.md", "tools: Read", "tools: Read Write")
    assert regression(skill)["capabilities"]["gained"]["tools"] == ["Write"]
    assert "Write" in run("lifecycle", skill).out
    assert [entry["version"] for entry in read(skill / LOG)][:1] == ["1.0"]


@pytest.mark.parametrize(
    "locale",
    [{"PYTHONIOENCODING": "cp1252"}, {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}],
    ids=["cp1252", "C"],
)
def test_results_do_not_depend_on_the_platforms_encoding(tmp_path, locale):
    header = "metadata:\n  version: 版1\n"
    skill = make_skill(
        tmp_path / "demo", header=header, files={"scripts/単語.sh": f"#!/bin/sh\n{PIPE} # Wörter\n"}
    )
    edit(skill / "SKILL.md", "Counts the", "Zählt Wörter → 単語を数える, the")

    def exit_code(*words):
        process = start(*words, skill, env=locale)
        assert process.communicate()[1] == b""
        return process.returncode

    assert (exit_code("snapshot"), exit_code("lifecycle", "--save", "--label", "版1")) == (0, 0)
    assert read(skill / "evals/baselines/版1/results.json")["score"] == 75
    assert read(skill / VERSIONS)["versions"][0]["label"] == "版1"
    result = regression(skill, "--fail-on-new-capability")
    assert (result["passed"], result["regressions"], run("lifecycle", skill).code) == (True, [], 0)
    snapshot(skill)
    append(skill / "SKILL.md", "Mehr Wörter → 単語.")
    assert exit_code("lifecycle", "--auto-regression") == 0
    append(skill / "SKILL.md", f"{PIPE} → 単語")
    assert exit_code("regression") == 1
