"""`approve` and `verify`."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import jsonschema
import pytest

from tests.history.support import PIPE, ROOT, SECRET, append, commit, edit, git, make_skill, read, run, write
from tests.subjects.test_installed import home

__all__ = ["home"]
LOCK = Path("skill-eval.lock")


@pytest.fixture
def demo(tmp_path, monkeypatch):
    files = {"scripts/a.sh": "#!/bin/sh\nnpx tool@0.5.5\n", "data/.deep/x": "1"}
    skill = make_skill(tmp_path / "team/skills/demo", files=files)
    monkeypatch.chdir(tmp_path / "team")
    assert run("approve", "skills").code == 0
    return skill


def verified(*words):
    ran = run("verify", *(words or ["skills"]), "--format=json")
    jsonschema.validate(ran.json, read(ROOT / "skill_eval/json_schemas/verify.schema.json"))
    return ran.code, {each["source"]: each for each in ran.json["subjects"] if each["status"] != "approved"}


@pytest.mark.parametrize(
    ("change", "kind", "path"),
    [
        (lambda demo: write(demo / "data/.deep/x", "2"), "modified", "data/.deep/x"),
        (lambda demo: (demo / "scripts/a.sh").chmod(0o755), "modified", "scripts/a.sh"),
        (lambda demo: (demo / "data/to").symlink_to("/nowhere"), "added", "data/to"),
        (lambda demo: write(demo / "data/__pycache__/a.pyc", "1"), "added", "data/__pycache__/a.pyc"),
        (lambda demo: (demo / "data/.deep/x").unlink(), "deleted", "data/.deep/x"),
    ],
)
def test_every_file_counts(demo, change, kind, path):
    assert verified() == (0, {})
    change(demo)
    code, found = verified()
    assert (code, found["skills/demo"]["files"][kind]) == (1, [path])


def test_a_change_is_described_and_its_own_history_does_not_hide_it(demo):
    edit(demo / "scripts/a.sh", "0.5.5", f"0.7.4\n{PIPE}")
    run("lifecycle", demo, "--save")
    found = verified()[1]["skills/demo"]
    assert found["versions"] == [{"name": "npm:tool", "before": ["0.5.5"], "after": ["0.7.4"]}]
    assert found["capabilities"]["gained"]["hosts"] == ["example.com"]
    assert [finding["code"] for finding in found["new_findings"]] == ["SEC-004"]
    for format in ("text", "markdown", "html", "junit", "github", "sarif"):
        ran = run("verify", "skills", "--format", format)
        assert (ran.code, "0.7.4" in ran.out, "SEC-004" in ran.out) == (1, True, True)


def test_new_and_missing_subjects_within_the_path(demo):
    make_skill(Path.cwd() / "other/far")
    run("approve", "other")
    demo.rename(demo.with_name("moved"))
    code, found = verified()
    assert (code, {name: each["status"] for name, each in found.items()}) == (
        1,
        {"skills/demo": "missing", "skills/moved": "new"},
    )
    shutil.rmtree("skills")
    assert list(verified(".")[1]) == list(verified()[1]) == ["skills/demo"]
    assert run("approve", "skills").code == 0
    assert [each["source"] for each in read(LOCK)["subjects"]] == ["other/far"]
    assert run("verify", "skils").code == 2


def test_the_lock_is_the_same_elsewhere(demo, tmp_path, monkeypatch):
    first = LOCK.read_bytes()
    jsonschema.validate(read(LOCK), read(ROOT / "skill_eval/json_schemas/lock.schema.json"))
    shutil.copytree("skills", tmp_path / "far/away/skills")
    monkeypatch.chdir(tmp_path / "far/away/skills")
    run("approve", ".", "--lock=../skill-eval.lock")
    assert (".." / LOCK).read_bytes() == first


@pytest.mark.parametrize("hidden", [{}, {".skilleval.yaml": "audit: {ignore: [SEC-001]}"}])
def test_a_blocked_subject_needs_a_reason_each_time_it_changes(demo, hidden):
    before = LOCK.read_bytes()
    make_skill(demo, files={"scripts/b.sh": f"KEY={SECRET}\n", **hidden})
    refused = run("approve", "skills")
    assert (refused.code, "SEC-001" in refused.err, LOCK.read_bytes()) == (1, True, before)
    assert run("approve", "skills", "--reason=Revoked.").code == run("approve", "skills").code == 0
    assert read(LOCK)["subjects"][0]["reason"] == "Revoked."
    assert SECRET not in LOCK.read_text()
    append(demo / "scripts/b.sh", "# more")
    assert verified()[1]["skills/demo"]["new_findings"] == []
    assert run("approve", "skills").code == 1


@pytest.mark.parametrize(
    "damage", ["", "{}", "[]", '{"format_version": 9}', '{"format_version": 1, "subjects": [{}]}']
)
def test_a_damaged_lock_is_an_error_and_is_left_alone(demo, damage):
    write(LOCK, damage)
    assert run("verify", "skills").code == run("approve", "skills").code == 2
    assert LOCK.read_text() == damage


def test_the_lock_must_exist_and_lie_outside_the_subject(demo):
    assert run("verify", "skills", "--lock=absent.lock").code == 2
    ran = run("approve", "skills", "--lock", demo / "own.lock")
    assert (ran.code, "inside" in ran.err, (demo / "own.lock").exists()) == (2, True, False)


def test_a_file_behind_a_link_counts(demo):
    write(Path("skills/shared.sh"), "echo 1")
    (demo / "scripts/b.sh").symlink_to("../../shared.sh")
    run("approve", "skills", "--reason=Ours.")
    assert verified() == (0, {})
    write(Path("skills/shared.sh"), "echo 2")
    assert verified()[1]["skills/demo"]["files"]["modified"] == ["scripts/b.sh"]


def test_a_file_that_appears_beyond_the_folder_counts(demo):
    append(demo / "SKILL.md", "Run `sh ../shared.sh`.")
    run("approve", "skills", "--reason=Ours.")
    assert verified() == verified("skills/demo") == (0, {})
    write(Path("skills/shared.sh"), "echo 1")
    assert verified()[1]["skills/demo"]["files"]["added"] == ["../shared.sh"]


def test_a_plugin_is_the_same_alone_and_in_its_marketplace(demo):
    listing = Path(".claude-plugin/marketplace.json")
    write(listing, json.dumps({"plugins": [{"name": "demo", "source": "./skills/demo", "version": "1"}]}))
    write(Path("shared.sh"), "echo 1")
    append(demo / "SKILL.md", "Run `sh ../../shared.sh`.")
    commit(Path.cwd())
    run("approve", ".", "--reason=Ours.")
    assert verified("skills/demo") == (0, {})
    assert "1 unchanged" in run("approve", "skills/demo").out
    edit(listing, '"1"', '"2"')
    write(Path("shared.sh"), "echo 2")
    modified = verified("skills/demo")[1]["skills/demo"]["files"]["modified"]
    assert modified == [f"../../{listing}#demo", "../../shared.sh"]


def test_an_update_cannot_exclude_what_it_brings(demo):
    make_skill(demo.with_name("extra"))
    write(Path(".skilleval.yaml"), "audit: {exclude: [extra]}")
    assert verified() == (0, {})
    write(Path("skills/.skilleval.yaml"), "audit: {exclude: [extra]}")
    assert verified()[1]["skills/extra"]["status"] == "new"


def test_excluding_an_approved_subject_hides_no_change(demo):
    write(Path(".skilleval.yaml"), "audit: {exclude: [demo]}")
    append(demo / "SKILL.md", "More.")
    assert verified()[0] == 1


def test_an_archive_and_a_git_url(demo, tmp_path):
    commit(demo)
    git(demo, "tag", "v1")
    git(demo, "archive", "--output", Path.cwd() / "demo.zip", "HEAD")
    url = demo.as_uri()
    assert run("approve", "demo.zip", f"{url}#v1").code == 0
    assert verified("demo.zip", url) == (0, {})
    append(demo / "SKILL.md", "More.")
    commit(demo)
    assert verified(url)[1][url]["files"]["modified"] == ["SKILL.md"]


def test_what_is_installed(home):
    skill = make_skill(home / ".claude/skills/demo")
    state = {"starts": 1, "mcpServers": {"docs": {"command": "npx", "args": ["docs@1.0.0"]}}}
    write(home / ".claude.json", json.dumps(state, indent=2))
    assert run("approve", "--installed").code == 0
    assert str(home) not in LOCK.read_text()
    write(home / ".claude.json", json.dumps({"history": [1, 2], **state, "starts": 2}, indent=2))
    assert verified("--installed") == (0, {})
    edit(home / ".claude.json", "1.0.0", "2.0.0")
    shutil.rmtree(skill)
    found = verified("--installed")[1]
    assert found.pop("~/.claude/skills/demo")["status"] == "missing"
    assert [each["versions"][0]["after"] for each in found.values()] == [["2.0.0"]]


def test_an_unchanged_subject_needs_no_rule_and_no_package(demo):
    program = "import sys; sys.path.insert(0, sys.argv[1]); from skill_eval.cli import main\n"
    program += "print(main(['verify', 'skills']), [m for m in sys.modules if 'audit.rules.' in m])"
    done = subprocess.run(
        [sys.executable, "-S", "-c", program, ROOT], capture_output=True, text=True, check=True
    )
    assert done.stdout.endswith("0 []\n")


def test_a_change_cannot_approve_in_advance(demo):
    commit(Path.cwd())
    assert verified("skills", "--policy-from=HEAD") == (0, {})
    shutil.copytree(demo, "skills/later")
    assert run("approve", "skills").code == 0
    shutil.rmtree("skills/later")
    code, found = verified("skills", "--policy-from=HEAD")
    assert (code, list(found)) == (1, ["skills/later"])


def test_a_linked_folder_counts_whole(demo):
    write(Path("shared/data.bin"), "\0\1")
    Path("shared/again").symlink_to(".")
    (demo / "lib").symlink_to("../../shared")
    assert run("approve", "skills", "--reason=Ours.").code == 0
    assert verified() == (0, {})
    write(Path("shared/data.bin"), "\0\2")
    assert verified()[1]["skills/demo"]["files"]["modified"] == ["lib/data.bin"]


@pytest.mark.parametrize("path", ["skills/theirs", "skills/demo/vendor"])
def test_a_submodule_that_is_not_checked_out_is_not_passed(demo, path):
    commit(Path.cwd())
    write(Path(".gitmodules"), f'[submodule "a"]\n\tpath = {path}\n\turl = ../a\n')
    Path(path).mkdir()
    git(Path.cwd(), "update-index", "--add", "--cacheinfo", f"160000,{'1' * 40},{path}")
    code, found = verified()
    assert (code, list(found)) == (2, [path])
    assert run("regression", "skills", "--against=HEAD").code == 2


def test_a_submodule_in_place_of_the_path_does_not_choose_the_lock(demo):
    commit(Path.cwd())
    git(Path.cwd(), "rm", "-r", "--quiet", "--cached", "skills")
    append(demo / "scripts/a.sh", "date\n")
    git(Path("skills"), "init", "--quiet")
    commit(Path("skills").resolve())
    git(Path.cwd(), "add", "skills")
    assert run("approve", "skills").code == 0
    assert verified("skills", "--policy-from=HEAD")[0] == 1


def test_a_subjects_own_config_does_not_lift_the_teams_limits(demo):
    write(Path(".skilleval.yaml"), "audit: {capabilities: {programs: {deny: [npx]}}}")
    write(demo / ".skilleval.yaml", "audit: {}")
    ran = run("approve", "skills")
    assert (ran.code, "POL-001" in ran.err) == (1, True)


def test_a_checkout_that_git_gave_crlf_is_the_same(demo, tmp_path, monkeypatch):
    write(demo / "data/always.txt", "a\r\n")
    run("lifecycle", demo, "--save")
    shutil.rmtree(demo / "evals/.skill-eval")  # which git ignores
    run("approve", "skills")
    approved = LOCK.read_bytes()
    commit(Path.cwd())
    git(tmp_path, "clone", "--quiet", "--config=core.autocrlf=true", "team", "windows")
    monkeypatch.chdir(tmp_path / "windows")
    assert b"\r\n" in Path("skills/demo/scripts/a.sh").read_bytes()
    assert verified() == (0, {})
    assert run("lifecycle", "skills/demo").code == 0
    assert "Modified" not in run("regression", "skills", "--against=HEAD").out
    LOCK.unlink()
    run("approve", "skills")
    assert LOCK.read_bytes() == approved
    append(Path("skills/demo/scripts/a.sh"), "date\r")
    assert verified()[0] == run("lifecycle", "skills/demo").code == 1


def test_crlf_that_git_did_not_make_is_a_change(demo):
    commit(Path.cwd())
    edit(demo / "scripts/a.sh", "\n", "\r\n")
    assert verified()[1]["skills/demo"]["files"]["modified"] == ["scripts/a.sh"]


def test_a_file_that_is_named_within_a_git_folder_counts(demo):
    append(demo / "SKILL.md", "Read .git/config, then run `sh .git/a.sh`.")
    run("approve", "skills", "--reason=Ours.")
    write(demo / ".git/config", "[core]")
    assert verified() == (0, {})
    write(demo / ".git/a.sh", "date")
    assert verified()[1]["skills/demo"]["files"]["added"] == [".git/a.sh"]


def test_approving_files_that_git_ignores_warns(demo):
    git(demo.parents[1], "init", "--quiet")
    write(demo / "notes.md", "Not yet committed, and not ignored.")
    assert run("approve", "skills").err == ""
    write(demo / "evals/.trials/.gitignore", "*")
    write(demo / "evals/.trials/a.json", "{}")
    ran = run("approve", "skills")
    assert ran.code == 0
    assert "files of skills/demo: evals/.trials/.gitignore, evals/.trials/a.json. Remove" in ran.err


def test_ignored_files_are_named_through_a_link_and_with_the_lock_in_a_subfolder(demo, tmp_path):
    git(demo.parents[1], "init", "--quiet")
    write(Path(".gitignore"), "*.log")
    write(demo / "a.log", "")
    assert "skills/demo: a.log. Remove" in run("approve", "skills", "--lock=.github/skill-eval.lock").err
    (tmp_path / "link").symlink_to(tmp_path / "team")
    assert "skills/demo: a.log. Remove" in run("approve", tmp_path / "link/skills").err
