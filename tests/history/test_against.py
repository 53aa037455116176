"""`regression --against`, with the real git."""

import shutil

import pytest

from tests.history.support import (
    PIPE,
    SUDO,
    append,
    codes,
    commit,
    edit,
    git,
    make_skill,
    regression,
    run,
    tree,
    write,
)


@pytest.fixture
def repo(tmp_path):
    repo = tmp_path / "repo"
    make_skill(repo / "skills/words", f"Tally them.\n{SUDO}", files={"scripts/go.sh": f"#!/bin/sh\n{PIPE}\n"})
    make_skill(repo / "skills/lines")
    commit(repo)
    return repo


def against(path, *flags, ref="HEAD"):
    return regression(path, "--against", ref, *flags)


def rows(result, *keys):
    return {row["skill_name"]: tuple(row[key] for key in keys) for row in result["skills"]}


def test_an_untouched_repository_has_nothing_to_review_and_nothing_is_written(repo):
    before = tree(repo)
    ran = run("regression", repo, "--against", "HEAD")
    assert (ran.code, ran.err) == (0, "")
    assert ran.out.endswith(" 2 with nothing to review.\n\nNothing new in 2: lines, words.\n")
    assert tree(repo) == before


def test_only_what_got_worse_is_shown(repo, monkeypatch):
    git(repo, "tag", "--annotate", "v1", "--message", "one")
    append(repo / "skills/lines/SKILL.md", PIPE)
    edit(repo / "skills/words/SKILL.md", "Tally", "\n\nTally")
    commit(repo)
    monkeypatch.chdir(repo / "skills")
    assert rows(against(".", ref="v1"), "passed", "baseline_score") == {
        "lines": (False, 100),
        "words": (True, 65),
    }
    assert rows(against(".", ref="v1"), "regressions", "files")["words"] == (
        [],
        {"added": [], "modified": ["SKILL.md"], "deleted": []},
    )
    assert codes(against("lines/SKILL.md", ref="HEAD~1")["regressions"]) == ["SEC-004"]


def test_added_and_removed_skills(repo):
    shutil.rmtree(repo / "skills/words")
    make_skill(repo / "skills/pages", "Turn pages.", "allowed-tools: Read\n", {"README.md": "Hello."})
    result = against(repo)
    assert rows(result, "status", "passed", "baseline_score", "current_score") == {
        "lines": ("compared", True, 100, 100),
        "pages": ("added", True, None, 98),
        "words": ("removed", True, 65, None),
    }
    assert rows(against(repo, "--fail-on-new-capability"), "failures")["pages"] == (["1 new capability"],)
    for line in (SUDO, PIPE):
        make_skill(repo / "skills/pages", line)
        assert not against(repo)["passed"]


@pytest.mark.parametrize("name", ["words", "tally"])
def test_a_moved_or_renamed_skill_keeps_its_past(repo, name):
    moved = repo / "team" / name
    moved.parent.mkdir()
    (repo / "skills/words").rename(moved)
    edit(moved / "SKILL.md", "name: words", f"name: {name}")
    assert rows(against(repo), "passed", "moved_from") == {
        "lines": (True, None),
        name: (True, "skills/words"),
    }
    assert against(moved)["unchanged"] == 2


def test_namesakes_that_move_together_each_keep_their_own_past(repo):
    make_skill(repo / "spare/words")
    commit(repo)
    (repo / "skills").rename(repo / "z")
    (repo / "spare").rename(repo / "a")
    moved = [(row["moved_from"], row["regressions"]) for row in against(repo)["skills"]]
    assert moved == [("spare/words", []), ("skills/lines", []), ("skills/words", [])]


def test_a_copy_is_new(repo):
    shutil.copytree(repo / "skills/words", repo / "team/words")
    result = against(repo / "team/words")
    assert (result["status"], result["passed"]) == ("added", False)


def test_a_skill_at_the_top_of_its_repository(skill):
    commit(skill)
    assert against(skill)["regressions"] == against(skill, "--include-all")["improvements"] == []
    append(skill / "SKILL.md", PIPE)
    assert not against(skill)["passed"]


def test_a_new_manifest_above_the_skills_does_not_hide_them(repo):
    make_skill(repo / "skills", "Nothing to see.")
    append(repo / "skills/lines/SKILL.md", PIPE)
    assert rows(against(repo / "skills"), "passed")["lines"] == (False,)


def test_each_side_has_its_own_config(repo):
    write(repo / ".skilleval.yaml", "audit:\n  ignore: [SEC-004]\n")
    result = against(repo / "skills/words")
    assert (len(result["new_suppressions"]), result["improvements"]) == (1, [])
    commit(repo)
    assert against(repo / "skills/words", "--fail-on-new-suppression")["passed"]


def test_a_config_above_the_repository_holds_for_both_sides(repo):
    write(repo.parent / ".skilleval.yaml", "audit:\n  ignore: [SEC-004]\n")
    result = against(repo / "skills/words")
    assert (result["baseline_score"], result["new_suppressions"]) == (90, [])


def test_a_broken_config_is_an_error_now_and_its_mending_passes(repo):
    write(repo / "skills/lines/.skilleval.yaml", "audit: [")
    ran = run("regression", repo, "--against", "HEAD", "--format", "json")
    assert (ran.code, rows(ran.json, "status")) == (2, {"lines": ("error",), "words": ("compared",)})
    commit(repo)
    write(repo / "skills/lines/.skilleval.yaml", "audit:\n")
    assert against(repo)["passed"]


def test_ignored_folders_are_left_out_unless_tracked(repo):
    write(repo / ".gitignore", "node_modules/\nwords/\n")
    make_skill(repo / "node_modules/package/theirs", PIPE)
    assert set(rows(against(repo))) == {"lines", "words"}


def test_a_linked_skill_is_compared_where_it_really_is(repo):
    (repo / ".agents").mkdir()
    (repo / ".agents/counter").symlink_to("../skills/words")
    assert rows(against(repo / ".agents"), "status", "regressions") == {"words": ("compared", [])}


def test_links_and_attributes_are_as_they_were_committed(repo):
    (repo / "skills/lines/notes.md").symlink_to("../../../private")
    write(repo / ".gitattributes", "*.sh export-ignore filter=marking\n")
    commit(repo)
    git(repo, "config", "filter.marking.smudge", f"touch '{repo / 'ran'}'")
    assert rows(against(repo), "regressions", "unchanged") == {"lines": ([], 1), "words": ([], 2)}
    assert not (repo / "ran").exists()


def test_an_update_of_a_submodule_is_compared_with_its_earlier_commit(tmp_path, repo):
    team = tmp_path / "team"
    write(team / "README.md", "Ours.")
    commit(team)
    git(team, "submodule", "--quiet", "add", str(repo), "vendor")
    commit(team)
    append(team / "vendor/skills/lines/SKILL.md", PIPE)
    commit(team / "vendor")
    assert rows(against(team), "status", "passed") == {
        "lines": ("compared", False),
        "words": ("compared", True),
    }


def test_the_variables_of_a_git_hook_do_not_mislead(repo, monkeypatch):
    monkeypatch.setenv("GIT_DIR", ".git")
    monkeypatch.setenv("GIT_INDEX_FILE", ".git/index")
    assert against(repo / "skills/words")["unchanged"] == 2


@pytest.mark.parametrize("ref", ["nowhere", "--all", "HEAD~5", "HEAD^{tree}", "HEAD..HEAD", "^HEAD", ""])
def test_a_bad_ref_is_an_error(repo, ref):
    ran = run("regression", repo, f"--against={ref}")
    assert (ran.code, ran.out, "a tag or a commit" in ran.err) == (2, "", True)


def test_no_repository_and_no_skill_are_errors(skill, repo, monkeypatch):
    monkeypatch.setenv("GIT_CEILING_DIRECTORIES", str(skill.parent))
    assert "not in a git work tree" in run("regression", skill, "--against", "HEAD").err
    (repo / "docs").mkdir()
    assert "holds no skill" in run("regression", repo / "docs", "--against", "HEAD").err
