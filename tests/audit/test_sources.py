"""Folders of skills, archives and git URLs."""

import subprocess
import zipfile

import pytest

from skill_eval.skill import limits
from tests.audit.skills import HEADER, PIPE, documents, make_skill

SILENCED = {
    "SKILL.md": HEADER,
    "unused/a.sh": f"{PIPE} # skill-eval: ignore SEC-004 -- fine",
    ".skilleval.yaml": "audit: {ignore: [SEC-004]}",
}


def archive(path, files):
    with zipfile.ZipFile(path, "w") as file:
        for name, content in files.items():
            file.writestr(name, content)
    return path


def git(folder, *arguments):
    identity = ["-c", "user.name=Test", "-c", "user.email=test@example.com"]
    subprocess.run(["git", *identity, *arguments], cwd=folder, check=True, capture_output=True)


def repository(folder):
    git(folder, "init")
    git(folder, "add", "-A")
    git(folder, "commit", "-m", "first")
    return folder.as_uri()


def audit(cli, *paths):
    outcome = cli("audit", *paths, "--format", "jsonl")
    return outcome.code, documents(outcome.out)


def test_a_folder_its_skill_md_and_a_repeat_are_one_skill(cli, tmp_path):
    folder = make_skill(tmp_path)
    code, reports = audit(cli, folder, folder / "SKILL.md", tmp_path)
    assert (code, [report["skill_path"] for report in reports]) == (0, [str(folder)])


def test_a_repository_ends_with_a_tally_and_names_what_it_left(cli, tmp_path):
    make_skill(tmp_path / "skills", name="one")
    make_skill(tmp_path / "skills" / "one" / "parts", body=PIPE, name="two")
    (tmp_path / "hooks.json").write_text("{}")
    outcome = cli("audit", tmp_path)
    assert outcome.code == 2
    assert outcome.out.splitlines()[-1].startswith("FAILED: 1 of 2 is blocked.")
    assert "1 file(s)" in outcome.err


def test_installed_skills_may_be_links(cli, tmp_path):
    (tmp_path / "skills").mkdir()
    (tmp_path / "skills" / "demo").symlink_to(make_skill(tmp_path / "store"))
    code, [report] = audit(cli, tmp_path / "skills")
    assert (code, report["score"]) == (0, 100)


def test_broken_inputs_do_not_stop_a_batch(cli, tmp_path):
    (tmp_path / "cut.zip").write_text("no zip")
    bad_config = make_skill(tmp_path, {".skilleval.yaml": "audit: ["}, name="one")
    code, reports = audit(cli, bad_config, tmp_path / "cut.zip", tmp_path / "absent", make_skill(tmp_path))
    assert code == 2
    assert {report["skill_name"]: (report["passed"], bool(report["error"])) for report in reports} == {
        "one": (False, True),
        "cut.zip": (False, True),
        "absent": (False, True),
        "demo": (True, False),
    }


def test_all_cores_give_the_same_output_as_one(cli, tmp_path):
    for number in range(40):
        make_skill(tmp_path, body=PIPE * (number % 2), name=f"skill-{number}")
    assert audit(cli, tmp_path, "--jobs", 3) == audit(cli, tmp_path, "--jobs", 1)


@pytest.mark.parametrize(
    ("name", "prefix"), [("demo.zip", ""), ("pack.SKILL", "demo/"), ("win.zip", "demo\\")]
)
def test_an_archive_is_read_whole_and_cannot_silence_itself(cli, tmp_path, name, prefix):
    path = archive(tmp_path / name, {prefix + file: content for file, content in SILENCED.items()})
    code, [report] = audit(cli, path)
    assert (code, report["suppressed"]) == (2, [])
    assert [finding["code"] for finding in report["findings"]] == ["SEC-004"]
    assert report["findings"][0]["file_path"].startswith(str(path))


def test_an_archive_as_a_mac_makes_it(cli, tmp_path):
    fork = b"\0\x05\x16\x07\0\x02\0\0Mac OS X"
    files = {
        "demo/": "",
        "demo/SKILL.md": HEADER,
        "demo/.DS_Store": b"\0\0\0\x01Bud1\0",
        "__MACOSX/demo/._SKILL.md": fork,
    }
    code, [report] = audit(cli, archive(tmp_path / "Archive.zip", files))
    assert (code, report["score"], report["coverage"]["complete"]) == (0, 100, True)


@pytest.mark.parametrize("name", ["../escaped", "/escaped", "a/../../escaped", "SKILL.md/x", "./SKILL.md"])
def test_an_archive_writes_nothing_outside_and_hides_nothing(cli, tmp_path, name):
    code, [report] = audit(cli, archive(tmp_path / "demo.zip", {"SKILL.md": HEADER, name: "x"}))
    assert (code, report["findings"][0]["code"]) == (2, "STR-026")


def test_nothing_is_written_through_a_link_in_an_archive(cli, tmp_path):
    link = zipfile.ZipInfo("out")
    link.external_attr = 0o120777 << 16
    files = {"SKILL.md": HEADER, link: str(tmp_path)}
    assert audit(cli, archive(tmp_path / "demo.zip", files))[1][0]["findings"][0]["code"] == "SEC-011"
    assert audit(cli, archive(tmp_path / "demo.zip", files | {"out/planted": "x"}))[0] == 2
    assert not (tmp_path / "planted").exists()


@pytest.mark.parametrize("limit", ["SOURCE_FILES", "SOURCE_BYTES"])
def test_a_source_past_a_limit_is_refused(cli, tmp_path, monkeypatch, limit):
    monkeypatch.setattr(limits, limit, 2)
    code, reports = audit(
        cli, archive(tmp_path / "a.zip", SILENCED), repository(make_skill(tmp_path, SILENCED))
    )
    assert code == 2
    assert ["more than" in report["error"] for report in reports] == [True, True]


def test_a_git_url_is_a_strangers_and_takes_a_revision(cli, tmp_path):
    folder = make_skill(tmp_path / "repo" / "skills")
    url = repository(tmp_path / "repo")
    git(folder, "tag", "v1")
    for name, content in SILENCED.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text(content)
    repository(tmp_path / "repo")
    code, [report] = audit(cli, url)
    assert (code, report["skill_path"], report["suppressed"]) == (2, f"{url}/skills/demo", [])
    assert audit(cli, f"{url}#v1")[0] == 0
    assert "could not be fetched" in audit(cli, f"{url}#v2")[1][0]["error"]


def test_a_submodule_is_a_gap(cli, tmp_path):
    folder = make_skill(tmp_path)
    url = repository(folder)
    git(folder, "update-index", "--add", "--cacheinfo", f"160000,{'1' * 40},lib")
    git(folder, "commit", "-m", "second")
    code, [report] = audit(cli, url)
    assert (code, [finding["code"] for finding in report["findings"]]) == (2, ["STR-021"])
