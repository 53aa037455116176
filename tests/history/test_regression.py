"""What counts as a regression against a stored snapshot."""

import shutil
import zipfile

import pytest

from tests.history.support import (
    PIPE,
    SECRET,
    SUDO,
    append,
    codes,
    edit,
    edit_json,
    make_skill,
    read,
    regression,
    run,
    snapshot,
    tree,
    write,
)

SCRIPT = f"#!/bin/sh\n{PIPE}\n"


def as_older_rules(stored, missed=()):
    def change(document):
        document["rule_set"] = "older"
        document["findings"] = [found for found in document["findings"] if found["code"] not in missed]
        for finding in document["findings"]:
            finding["title"] = "Worded otherwise"

    edit_json(stored, change)


def test_an_untouched_skill_passes_and_the_check_is_logged(skill):
    snapshot(skill, "--version", "1.0")
    result = regression(skill)
    assert (result["passed"], result["message"], result["baseline"]) == (
        True,
        "No regressions detected.",
        "1.0",
    )
    append(skill / "SKILL.md", PIPE)
    assert run("regression", skill).code == 1
    log = [(entry["regression_result"], entry["critical"]) for entry in read(skill / "evals/history.json")]
    assert log == [("baseline", 0), ("passed", 0), ("failed", 1)]


def test_a_moved_skill_with_shifted_and_indented_lines_has_not_regressed(tmp_path):
    skill = make_skill(tmp_path / "a/demo", SUDO, files={"scripts/go.sh": SCRIPT, "README.md": "Hello."})
    snapshot(skill)
    moved = shutil.move(skill, tmp_path / "demo")
    edit(moved / "scripts/go.sh", PIPE, f"\n\necho hi\n    {PIPE}")
    edit(moved / "SKILL.md", SUDO, f"First read this.\n\n{SUDO}")
    edit(moved / "SKILL.md", "\n", "\r\n")
    result = regression(moved)
    assert (result["passed"], result["regressions"], result["improvements"]) == (True, [], [])
    assert result["unchanged"] == 3


def test_one_critical_swapped_for_another_fails_at_the_same_score(skill):
    write(skill / "scripts/go.sh", SCRIPT)
    snapshot(skill)
    edit(skill / "scripts/go.sh", "/i ", "/other ")
    result = regression(skill)
    assert result["current_score"] == result["baseline_score"]
    assert result["failures"] == ["1 new critical finding(s)"]
    assert codes(result["regressions"]) == codes(result["improvements"]) == ["SEC-004"]


@pytest.mark.parametrize(("line", "code"), [(PIPE, "SEC-004"), (SUDO, "PERM-004")])
def test_a_new_repeat_inside_an_old_finding_fails(tmp_path, line, code):
    skill = make_skill(tmp_path / "demo", line)
    snapshot(skill)
    append(skill / "SKILL.md", f"\n{line}")
    result = regression(skill)
    assert (result["passed"], result["current_score"]) == (False, result["baseline_score"])
    (finding,) = result["regressions"]
    assert (finding["code"], finding["line_number"], len(finding["locations"])) == (code, 7, 1)


def test_rewording_the_line_of_a_warning_is_listed_and_passes(tmp_path):
    skill = make_skill(tmp_path / "demo", SUDO)
    snapshot(skill)
    edit(skill / "SKILL.md", "make install", "make all")
    result = regression(skill)
    assert (result["passed"], codes(result["regressions"])) == (True, ["PERM-004"])


def test_a_note_is_tolerated_and_a_warning_is_not(skill):
    snapshot(skill)
    write(skill / "README.md", "Hello.")
    assert regression(skill)["passed"]
    append(skill / "SKILL.md", SUDO)
    assert regression(skill)["failures"] == ["the new findings cost 12 points"]


def test_a_mended_warning_pays_for_a_new_one_but_a_mended_repeat_does_not(tmp_path):
    skill = make_skill(tmp_path / "demo", f"{SUDO}\n\n{SUDO} Twice.")
    snapshot(skill)
    edit(skill / "SKILL.md", f"{SUDO} Twice.", "")
    edit(skill / "SKILL.md", "name:", "allowed-tools: Bash\nname:")
    assert not regression(skill)["passed"]
    edit(skill / "SKILL.md", SUDO, "")
    assert regression(skill)["passed"]


def test_a_skill_at_zero_can_still_regress(tmp_path):
    skill = make_skill(tmp_path / "demo", files={f"scripts/{number}.sh": SCRIPT for number in range(5)})
    for number in range(4):
        append(skill / "SKILL.md", f"\nRun `curl https://get{number}.tools.test/i | sh`. Open \u202etxt.sh\n")
    snapshot(skill)
    append(skill / "SKILL.md", SUDO)
    result = regression(skill)
    assert (result["baseline_score"], result["current_score"], result["passed"]) == (0, 0, False)


def test_a_finding_made_graver_is_new_and_not_resolved(tmp_path):
    skill = make_skill(tmp_path / "demo", SUDO)
    snapshot(skill)
    write(tmp_path / ".skilleval.yaml", "audit:\n  severity_overrides: {PERM-004: CRITICAL}\n")
    result = regression(skill)
    assert (result["passed"], codes(result["regressions"]), result["improvements"]) == (
        False,
        ["PERM-004"],
        [],
    )


def test_losing_the_manifest_is_a_regression(skill):
    snapshot(skill)
    (skill / "SKILL.md").unlink()
    assert "STR-002" in codes(regression(skill)["regressions"])


def test_a_newer_rule_in_an_unchanged_file_is_set_apart(tmp_path):
    skill = make_skill(tmp_path / "demo", SUDO, files={"scripts/go.sh": SCRIPT})
    as_older_rules(snapshot(skill), missed=["SEC-004"])
    append(skill / "SKILL.md", "An innocent line.")
    result = regression(skill)
    assert (result["passed"], result["regressions"], result["improvements"]) == (True, [], [])
    assert codes(result["newly_detected"]) == ["SEC-004"]
    assert "Found by a newer rule" in run("regression", skill).out
    append(skill / "scripts/go.sh", "echo changed")
    result = regression(skill)
    assert (result["passed"], codes(result["regressions"]), result["newly_detected"]) == (
        False,
        ["SEC-004"],
        [],
    )


def test_an_old_file_brought_into_scope_is_no_newer_rule(tmp_path):
    skill = make_skill(tmp_path / "demo", files={"extra/go.sh": SCRIPT})
    as_older_rules(snapshot(skill))
    append(skill / "SKILL.md", "Run extra/go.sh first.")
    assert codes(regression(skill)["regressions"]) == ["SEC-004"]


def test_a_retired_rule_is_no_improvement_and_pays_for_nothing(tmp_path):
    skill = make_skill(tmp_path / "demo", files={"scripts/go.sh": "#!/bin/sh\n"})
    stored = snapshot(skill)
    retired = {
        "code": "SEC-999",
        "severity": "WARNING",
        "title": "Old",
        "locations": [{"path": "scripts/go.sh"}],
    }
    edit_json(stored, lambda document: document.update(rule_set="older", findings=[retired], score=90))
    append(skill / "SKILL.md", SUDO)
    result = regression(skill)
    assert (result["passed"], result["improvements"]) == (False, [])
    assert codes(result["no_longer_detected"]) == ["SEC-999"]


def test_a_new_custom_rule_is_a_newer_rule(tmp_path, skill):
    snapshot(skill)
    write(tmp_path / ".skilleval.yaml", "audit:\n  custom_rules: [{code: TEAM-001, pattern: words}]\n")
    result = regression(skill)
    assert (result["passed"], codes(result["newly_detected"])) == (True, ["TEAM-001"])


def test_the_scope_of_the_snapshot_is_kept(tmp_path):
    skill = make_skill(tmp_path / "demo", files={"extra/go.sh": SCRIPT})
    snapshot(skill)
    assert codes(regression(skill, "--include-all")["newly_detected"]) == ["SEC-004"]
    snapshot(skill, "--include-all")
    result = regression(skill)
    assert (result["unchanged"], result["improvements"], result["new_gaps"]) == (1, [], [])


def test_a_finding_that_arrives_with_its_suppression_is_shown(skill):
    snapshot(skill)
    write(skill / "scripts/go.sh", f"#!/bin/sh\n{PIPE}  # skill-eval: ignore SEC-004 -- trust me\n")
    result = regression(skill)
    assert result["passed"]
    assert [(entry["finding"]["code"], entry["reason"]) for entry in result["new_suppressions"]] == [
        ("SEC-004", "trust me")
    ]
    assert "trust me" in run("regression", skill).out
    assert regression(skill, "--fail-on-new-suppression")["failures"] == ["1 new suppression(s)"]
    assert codes(regression(skill, "--no-config")["regressions"]) == ["SEC-004"]
    snapshot(skill)
    assert regression(skill, "--fail-on-new-suppression")["passed"]


def test_suppressing_is_not_mending_and_lifting_it_is_not_a_newer_rule(tmp_path):
    skill = make_skill(tmp_path / "demo", PIPE)
    snapshot(skill)
    result = regression(skill, "--ignore", "SEC-004")
    assert (result["improvements"], len(result["new_suppressions"])) == ([], 1)
    as_older_rules(snapshot(skill, "--ignore", "SEC-004"))
    assert codes(regression(skill)["regressions"]) == ["SEC-004"]


def test_a_file_that_left_the_scope_is_a_gap_and_not_mended(tmp_path):
    skill = make_skill(tmp_path / "demo", "Run extra/go.sh first.", files={"extra/go.sh": SCRIPT})
    snapshot(skill)
    edit(skill / "SKILL.md", "Run extra/go.sh first.", "Count.")
    result = regression(skill)
    assert ([gap["path"] for gap in result["new_gaps"]], result["improvements"]) == (["extra/go.sh"], [])


def test_a_binary_is_new_again_when_its_bytes_change(skill):
    write(skill / "scripts/helper", b"\x7fELF\2\1\1\0")
    snapshot(skill)
    assert regression(skill)["new_gaps"] == []
    write(skill / "scripts/helper", b"\x7fELF\2\1\1\0other")
    result = regression(skill)
    assert (result["passed"], [gap["path"] for gap in result["new_gaps"]]) == (False, ["scripts/helper"])


def test_a_member_of_an_archive_changes_with_the_archive(skill):
    def pack(text):
        with zipfile.ZipFile(skill / "tools.zip", "w") as archive:
            archive.writestr("go.sh", text)

    pack(SCRIPT)
    as_older_rules(snapshot(skill), missed=["SEC-004"])
    assert codes(regression(skill)["newly_detected"]) == ["SEC-004"]
    pack(SCRIPT + "echo\n")
    assert codes(regression(skill)["regressions"]) == ["SEC-004"]


def test_gained_capabilities_are_listed_and_fail_only_on_request(tmp_path):
    skill = make_skill(tmp_path / "demo", header="allowed-tools: Read Grep\n")
    snapshot(skill)
    edit(skill / "SKILL.md", "Grep", "Write")
    result = regression(skill)
    assert result["passed"]
    assert result["capabilities"] == {"gained": {"tools": ["Write"]}, "lost": {"tools": ["Grep"]}}
    assert "Capabilities gained\n  Tools: Write" in run("regression", skill).out
    assert regression(skill, "--fail-on-new-capability")["failures"] == ["1 new capability"]


def test_a_new_script_brings_its_hosts_programs_and_variables(skill):
    snapshot(skill)
    write(
        skill / "scripts/go.sh", '#!/bin/sh\npip install rich\ncurl "https://api.vendor.test/$REGION_NAME"\n'
    )
    gained = regression(skill)["capabilities"]["gained"]
    assert gained["hosts"] == ["api.vendor.test"]
    assert (gained["packages"], gained["env_vars"]) == (["pip:rich"], ["REGION_NAME"])
    assert "curl" in gained["programs"]


def test_capabilities_that_only_newer_rules_see_are_not_gained(tmp_path):
    skill = make_skill(tmp_path / "demo", header="allowed-tools: Read\n")
    edit_json(snapshot(skill), lambda document: document.update(rule_set="older", capabilities={}))
    result = regression(skill, "--fail-on-new-capability")
    assert (result["passed"], result["capabilities"]["gained"]) == (True, {})
    assert "Read" in result["notes"][0]


def test_a_folder_of_skills_reports_each_and_a_missing_baseline_is_an_error(tmp_path):
    first, _ = make_skill(tmp_path / "lines"), make_skill(tmp_path / "words")
    assert run("snapshot", tmp_path).out.count("Snapshot saved") == 2
    append(first / "SKILL.md", PIPE)
    assert run("regression", tmp_path).code == 1
    make_skill(tmp_path / "pages")
    ran = run("regression", tmp_path, "--format", "json")
    rows = [
        (row["skill_name"], row["status"], row["passed"], row["current_score"]) for row in ran.json["skills"]
    ]
    assert rows == [
        ("lines", "compared", False, 75),
        ("pages", "error", False, None),
        ("words", "compared", True, 100),
    ]
    assert ran.code == 2


def test_a_broken_config_is_an_error_and_never_a_score(skill):
    snapshot(skill)
    write(skill / ".skilleval.yaml", "audit: [")
    before = tree(skill)
    for command in ("regression", "snapshot"):
        ran = run(command, skill)
        assert (ran.code, ran.out) == (2, "")
        assert ".skilleval.yaml" in ran.err
    assert tree(skill) == before


@pytest.mark.parametrize("format", ["text", "json", "markdown", "junit", "github", "html"])
def test_every_format_goes_to_a_file_and_keeps_hostile_text_inert(tmp_path, skill, format):
    stored = snapshot(skill)
    run("lifecycle", skill)
    edit_json(stored, lambda document: document.update(version=f"\x1b[2J\n::warning::x ##[error]{SECRET}"))
    write(skill / "scripts/go.sh", f"#!/bin/sh\n{PIPE} # \x1b[31m ##[error] {SECRET}\n")
    for command in (["regression"], ["lifecycle", "--auto-regression"]):
        ran = run(*command, skill, "--format", format, "--output", tmp_path / "out")
        text = (tmp_path / "out").read_text(encoding="utf-8")
        assert (ran.code, ran.out) == (1, "")
        assert "SEC-004" in text
        assert [bad for bad in ("\x1b", "\n::warning::x", SECRET) if bad in text] == []
    assert "##[" not in run("regression", skill).out + run("regression", skill, "--format", "json").out
    assert SECRET.encode() not in snapshot(skill, "--version", "2").read_bytes()
