import pytest

from tests.history.support import PIPE, append, edit, make_skill, read, run, snapshot, tree, write


def check(skill, *flags):
    ran = run("lifecycle", skill, "--format", "json", *flags)
    assert ran.out.count("\n") == 1
    return ran.code, ran.json


def test_the_first_check_stores_a_version_and_later_ones_store_nothing(tmp_path):
    skill = make_skill(tmp_path / "demo", files={"old.txt": "Old."})
    code, first = check(skill)
    assert (code, first["status"]) == (0, "initial")
    stored = tree(skill / "evals")
    code, again = check(skill)
    assert (code, again["status"], again["fingerprint"]) == (0, "unchanged", first["fingerprint"])
    (skill / "old.txt").rename(skill / "new.txt")
    append(skill / "SKILL.md", "More.")
    code, result = check(skill)
    assert (code, result["added"], result["modified"], result["deleted"]) == (
        1,
        ["new.txt"],
        ["SKILL.md"],
        ["old.txt"],
    )
    assert result["baseline_fingerprint"] == first["fingerprint"] != result["current_fingerprint"]
    assert tree(skill / "evals") == stored
    assert run("lifecycle", skill, "--save").code == check(skill)[0] == 0


def test_history_wins_over_save(skill):
    ran = run("lifecycle", skill, "--history", "--save")
    assert (ran.code, "No version history" in ran.out, (skill / "evals").exists()) == (0, True, False)


@pytest.mark.parametrize("flags", [[], ["--include-all"]])
def test_stored_results_caches_and_bare_dot_files_are_no_change(skill, flags):
    check(skill, *flags)
    snapshot(skill)
    run("regression", skill)
    for name in (
        "evals/benchmark.json",
        "evals/report.html",
        "evals/.trials/a.json",
        ".gitignore",
        ".git/HEAD",
    ):
        write(skill / name, "{}")
    write(skill / "scripts/__pycache__/a.pyc", b"\xa7\r\r\n\0\0\0\0")
    assert check(skill)[1]["status"] == "unchanged"


@pytest.mark.parametrize(
    "name", [".mcp.json", ".env", ".claude/settings.json", "scripts/.go", "scripts/lifecycle/go.sh"]
)
def test_a_file_that_can_steer_an_agent_cannot_hide_by_its_name(skill, name):
    check(skill)
    write(skill / name, "{}")
    code, result = check(skill)
    assert (code, result["added"]) == (1, [name])


def test_a_link_out_counts_by_where_it_points_and_is_not_followed(tmp_path, skill):
    write(tmp_path / "private", "One.")
    (skill / "link").symlink_to(tmp_path / "private")
    check(skill)
    write(tmp_path / "private", "Two.")
    assert check(skill)[0] == 0
    (skill / "link").unlink()
    (skill / "link").symlink_to(tmp_path)
    assert check(skill)[1]["modified"] == ["link"]


def test_the_capability_gate_lets_other_changes_pass(tmp_path):
    skill = make_skill(tmp_path / "demo", header="allowed-tools: Read\n")
    check(skill)
    assert read(skill / "evals/lifecycle/history.json")["versions"][0]["capabilities"]["tools"] == ["Read"]
    append(skill / "SKILL.md", "More.")
    assert check(skill, "--fail-on-new-capability")[0] == 0
    edit(skill / "SKILL.md", "Read", "Read Write")
    code, result = check(skill, "--fail-on-new-capability")
    assert (code, result["capabilities"]["gained"]) == (1, {"tools": ["Write"]})
    assert "Tools: Write" in run("lifecycle", skill).out


def test_auto_regression_gives_the_exit_code_of_regression(skill):
    assert check(skill, "--auto-regression")[1]["regression"] is None
    append(skill / "SKILL.md", "More.")
    code, result = check(skill, "--auto-regression")
    assert (code, "No baseline" in result["regression"]["error"]) == (2, True)
    snapshot(skill)
    assert check(skill, "--auto-regression")[0] == 0
    append(skill / "SKILL.md", PIPE)
    code, result = check(skill, "--auto-regression")
    assert (code, result["regression"]["current_score"]) == (1, 75)


def test_a_broken_config_stops_only_the_regression_check(tmp_path, skill):
    config = tmp_path / "policy.yaml"
    config.write_text("audit: [")
    snapshot(skill)
    assert check(skill, "--config", config)[0] == 0
    append(skill / "SKILL.md", "More.")
    assert check(skill, "--config", config)[0] == 1
    assert check(skill, "--config", config, "--auto-regression")[0] == 2
