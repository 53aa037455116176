"""The replaced tool's stored files and Python API. `fixtures/word-tally` holds what that tool wrote."""

import hashlib
import json

import pytest

from skill_eval import lifecycle
from skill_eval.cli import run_audit
from skill_eval.regression import HistoryEntry, RegressionResult, Snapshot, check_regression, save_snapshot
from tests.history.support import (
    PIPE,
    SECRET,
    SUDO,
    append,
    codes,
    copy_fixture,
    edit,
    make_skill,
    read,
    regression,
    run,
    snapshot,
    write,
)

WHEN = "2026-01-02T00:00:00Z"


@pytest.fixture
def tally(tmp_path):
    return copy_fixture("word-tally", tmp_path)


def old_snapshot(skill, *findings, root="/home/user/skills/demo", separator="/"):
    keys = ("code", "severity", "title", "detail", "file_path", "line_number")
    stored = [
        dict(zip(keys, finding, strict=True)) | {"category": "SECURITY", "fix": None} for finding in findings
    ]
    for finding in stored:
        finding["file_path"] = f"{root}/{finding['file_path']}".replace("/", separator)
    document = Snapshot("demo", root.replace("/", separator), "1", WHEN, 50, "F", codes(stored), stored)
    write(skill / "evals/baselines/1/results.json", json.dumps(dict(list(vars(document).items())[:9])))


def piped(line=PIPE):
    return "SEC-004", "CRITICAL", "Unsafe install: pipe", f"Runs a download. Line: {line}", "scripts/go.sh", 2


def test_an_untouched_skill_is_unchanged_and_has_not_regressed(tally):
    result = regression(tally)
    assert (result["passed"], result["baseline_score"], result["baseline_grade"]) == (True, 98, "A")
    assert (result["regressions"], result["improvements"], result["capabilities"]) == ([], [], None)
    assert codes(result["no_longer_detected"]) == ["SEC-002"]
    assert run("lifecycle", tally, "--format", "json").json["status"] == "unchanged"


def test_its_own_failing_example_fails(tally):
    append(tally / "SKILL.md", "Install with sudo first.")
    result = regression(tally)
    (finding,) = result["regressions"]
    assert (result["passed"], finding["code"], finding["line_number"]) == (False, "PERM-004", 14)
    assert result["message"].startswith("Regression detected")
    ran = run("lifecycle", tally, "--format", "json")
    assert (ran.code, ran.json["added"], ran.json["modified"], ran.json["deleted"]) == (
        1,
        [],
        ["SKILL.md"],
        [],
    )
    assert ran.json["baseline_fingerprint"].startswith("44fb1500")


def test_an_emptied_skill_has_regressed(tally):
    (tally / "SKILL.md").unlink()
    (tally / "scripts/tally.py").unlink()
    assert "STR-002" in codes(regression(tally)["regressions"])


def test_its_histories_are_extended_and_kept(tally):
    log, versions = (
        read(tally / "evals/history.json"),
        read(tally / "evals/lifecycle/history.json")["versions"],
    )
    snapshot(tally)
    run("lifecycle", tally, "--save", "--label", "next")
    assert read(tally / "evals/history.json")[:-1] == log
    assert read(tally / "evals/lifecycle/history.json")["versions"][:-1] == versions
    listed = run("lifecycle", tally, "--history").out.splitlines()[3:]
    assert [line.split()[-1] for line in listed] == ["initial", "v1.0.0", "next"]


@pytest.mark.parametrize("command", ["regression", "lifecycle"])
def test_a_gate_on_capabilities_that_were_never_stored_is_an_error(tally, command):
    append(tally / "SKILL.md", "More.")
    ran = run(command, tally, "--fail-on-new-capability")
    assert (ran.code, "records no capabilities" in ran.err) == (2, True)


@pytest.mark.parametrize("style", [{}, {"root": "C:/skills/demo", "separator": "\\"}])
def test_old_findings_match_after_a_move_and_a_shift(tmp_path, style):
    script = f"#!/bin/sh\n\n\n{PIPE}\ncurl https://api.vendor.test/v1\ncurl https://api.vendor.test/v2\n"
    skill = make_skill(tmp_path / "demo", files={"scripts/go.sh": script, "README.md": "Hello."})
    host = (
        "SEC-002",
        "WARNING",
        "External URL: api.vendor.test",
        "URL: https://api.vendor.test/v1",
        "scripts/go.sh",
        3,
    )
    old_snapshot(
        skill, piped(), host, ("STR-016", "INFO", "A README", "Confusing.", "README.md", None), **style
    )
    result = regression(skill)
    assert (result["passed"], result["unchanged"], result["regressions"], result["improvements"]) == (
        True,
        3,
        [],
        [],
    )
    edit(skill / "scripts/go.sh", "api.vendor.test/v2", "api.other.test/v2")
    assert [finding["title"] for finding in regression(skill)["regressions"]] == [
        "External host: api.other.test"
    ]


@pytest.mark.parametrize("script", [f"{PIPE}\n{PIPE}", PIPE.replace("/i ", "/other ")])
def test_an_old_critical_does_not_cover_another(tmp_path, script):
    skill = make_skill(tmp_path / "demo", files={"scripts/go.sh": f"#!/bin/sh\n{script}\n"})
    old_snapshot(skill, piped())
    assert "1 new critical finding(s)" in regression(skill)["failures"]


def test_what_it_could_not_have_found_is_set_apart_unless_critical(tmp_path):
    skill = make_skill(
        tmp_path / "demo", "Run scripts/go.mjs.", files={"scripts/go.mjs": 'fetch("https://api.vendor.test")'}
    )
    old_snapshot(skill)
    result = regression(skill)
    assert (result["passed"], codes(result["newly_detected"])) == (True, ["SEC-002"])
    write(skill / "scripts/go.ps1", PIPE)
    assert not regression(skill)["passed"]


@pytest.mark.parametrize(
    ("stored_at", "passes"), [("2026-01-01T00:00:00Z", True), ("2026-01-03T00:00:00Z", False)]
)
def test_a_version_from_before_the_snapshot_shows_a_file_to_be_unchanged(tmp_path, stored_at, passes):
    skill = make_skill(tmp_path / "demo", files={"scripts/go.ps1": PIPE})
    old_snapshot(skill)
    version = {"timestamp": stored_at, "label": "initial"} | lifecycle.compute_skill_fingerprint(skill)
    write(skill / "evals/lifecycle/history.json", json.dumps({"versions": [version]}))
    assert regression(skill)["passed"] == passes


def test_its_false_alarms_are_not_taken_for_improvements(tmp_path):
    skill = make_skill(tmp_path / "demo", files={"scripts/__init__.py": ""})
    old_snapshot(
        skill,
        ("STR-011", "WARNING", "Short", "The description '>' is very short.", "SKILL.md", None),
        ("STR-017", "INFO", "No shebang", "It lacks one.", "scripts/__init__.py", None),
        ("STR-016", "INFO", "A README", "Confusing.", "README.md", None),
    )
    result = regression(skill)
    assert (codes(result["no_longer_detected"]), codes(result["improvements"])) == (
        ["STR-011", "STR-017"],
        ["STR-016"],
    )


def test_a_secret_that_it_stored_is_not_shown(skill):
    old_snapshot(
        skill, ("SEC-001", "CRITICAL", "Secret", f"A key. Line: k = {SECRET[:-3]}...", "SKILL.md", 5)
    )
    result = regression(skill)
    assert codes(result["improvements"]) == ["SEC-001"]
    assert SECRET[4:12] not in json.dumps(result)


def test_files_that_it_never_hashed_are_named_and_not_taken_for_new(tally):
    write(tally / "scripts/lifecycle/run.txt", "Hello.")
    result = run("lifecycle", tally, "--format", "json").json
    assert (result["status"], "scripts/lifecycle/run.txt" in result["notes"][0]) == ("unchanged", True)


def test_the_regression_api(skill, capsys):
    assert check_regression(str(skill)) == 2
    assert save_snapshot(str(skill), version="1") == 0
    append(skill / "SKILL.md", SUDO)
    capsys.readouterr()
    assert check_regression(str(skill), str(skill / "evals/baselines/1"), format="json") == 1
    printed = json.loads(capsys.readouterr().out)
    result = RegressionResult(**dict(list(printed.items())[:9]))
    assert (result.baseline_score, result.current_score, codes(result.regressions)) == (100, 90, ["PERM-004"])
    assert json.loads(result.to_json()) == result.to_dict()
    taken = Snapshot.from_report(run_audit(str(skill)), "2")
    assert (taken.version, taken.finding_codes) == ("2", ["PERM-004"])
    assert Snapshot.from_dict(taken.to_dict() | {"unknown": 1}) == taken
    entry = dict(list(read(skill / "evals/history.json")[-1].items())[:9])
    assert HistoryEntry(**entry).regression_result == "failed"


def test_the_lifecycle_api(tmp_path, skill, capsys):
    digest = hashlib.sha256((skill / "SKILL.md").read_bytes()).hexdigest()
    fingerprint = hashlib.sha256(f"SKILL.md:{digest}".encode()).hexdigest()
    assert lifecycle.compute_skill_fingerprint(str(skill)) == {
        "file_hashes": {"SKILL.md": digest},
        "fingerprint": fingerprint,
    }
    assert lifecycle.detect_changes(str(skill)) == {
        "changed": True,
        "added": ["SKILL.md"],
        "modified": [],
        "deleted": [],
        "current_fingerprint": fingerprint,
        "baseline_fingerprint": None,
    }
    elsewhere = str(tmp_path / "kept/history.json")
    assert lifecycle.check_lifecycle(str(skill), history_path=elsewhere) == 0
    assert not (skill / "evals").exists()
    append(skill / "SKILL.md", "More.")
    lifecycle.save_version(str(skill), label="second")
    assert not lifecycle.detect_changes(str(skill))["changed"]
    assert lifecycle.detect_changes(str(skill), elsewhere)["modified"] == ["SKILL.md"]
    capsys.readouterr()
    lifecycle.list_versions(str(skill))
    assert "second" in capsys.readouterr().out
    (stored,) = read(skill / "evals/lifecycle/history.json")["versions"]
    assert lifecycle.VersionEntry.from_dict(stored | {"unknown": 1}).to_dict() == stored
    with pytest.raises(FileNotFoundError):
        lifecycle.compute_skill_fingerprint(str(tmp_path / "missing"))
