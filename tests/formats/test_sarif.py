import json
import shutil
from pathlib import Path

import jsonschema
import pytest

from skill_eval.report.formats import sarif
from skill_eval.report.parts.places import repository_path
from tests.evals.fakes import write
from tests.formats.support import FIXTURES, PIPE, git, installed, make_skill


@pytest.fixture
def audit(cli):
    """The run of a log that meets the schema and the rules that GitHub documents."""
    validator = jsonschema.Draft202012Validator(json.loads(installed("sarif-2.1.0.json").read_bytes()))

    def run(*words):
        log = cli("audit", *words, "--format=sarif").json
        validator.validate(log)
        (run,) = log["runs"]
        rules = {rule["id"]: rule for rule in run["tool"]["driver"]["rules"]}
        for rule in rules.values():
            assert all(0 < len(rule[key]["text"]) <= 1000 for key in ("shortDescription", "fullDescription"))
            assert rule["help"]["text"]
        for result in run["results"]:
            (location,) = result["locations"]
            uri = location["physicalLocation"]["artifactLocation"]["uri"]
            assert result["ruleId"] in rules
            assert not uri.startswith(("/", "../", "./")) and ":" not in uri and " " not in uri
        assert len(set(fingerprints(run))) == len(run["results"])
        return run

    return run


def fingerprints(run):
    return [result["partialFingerprints"]["primaryLocationLineHash"] for result in run["results"]]


def places(run, code="SEC-004"):
    found = [each["locations"][0]["physicalLocation"] for each in run["results"] if each["ruleId"] == code]
    return [(place["artifactLocation"]["uri"], place["region"]["startLine"]) for place in found]


def test_the_fixtures_and_a_hostile_skill_are_valid(audit, hostile):
    run = audit(FIXTURES, hostile, "absent")
    assert {result["level"] for result in run["results"]} == {"error", "warning", "note"}
    assert ("tests/fixtures/bad-skill/SKILL.md", 11) in places(run)


def test_a_clean_skill_has_a_run_with_no_results(audit):
    run = audit(FIXTURES / "good-skill")
    assert run["results"] == []
    assert run["invocations"][0]["executionSuccessful"]
    assert run["properties"]["skills"][0]["score"] == 100


def test_paths_start_at_the_repository_from_any_folder(audit, repository, monkeypatch):
    make_skill(files={"scripts/set up.sh": f"\n{PIPE}\n"})
    Path("link").symlink_to("skills/demo")
    for folder, path in (
        (repository, "link"),
        (repository / "skills/demo", "."),
        (repository.parent, "repository"),
    ):
        monkeypatch.chdir(folder)
        assert places(audit(path)) == [("skills/demo/scripts/set%20up.sh", 2)]


def test_a_fingerprint_outlives_a_shifted_line_and_a_moved_checkout(audit, repository, monkeypatch):
    make_skill(body=f"Run `{PIPE}`.")
    before = fingerprints(audit("skills"))
    monkeypatch.chdir(shutil.copytree(repository, repository.with_name("moved")))
    make_skill(body=f"First this.\n\n  Run `{PIPE}`.")
    assert fingerprints(audit("skills")) == before
    make_skill(body=f"Run `{PIPE.replace('/i', '/other')}`.")
    assert not set(fingerprints(audit("skills"))) & set(before)


def test_a_cause_is_a_result_in_each_of_its_files(audit):
    call = "subprocess.run(input(), shell=True)\n"
    make_skill(
        files={
            "scripts/a.py": f"import subprocess\n{call}{call}",
            "scripts/b.py": f"import subprocess\n{call}",
        }
    )
    run = audit("skills")
    assert places(run, "SEC-003") == [("skills/demo/scripts/a.py", 2), ("skills/demo/scripts/b.py", 2)]
    first = next(result for result in run["results"] if result["ruleId"] == "SEC-003")
    assert first["relatedLocations"][0]["physicalLocation"]["region"]["startLine"] == 3


def test_a_suppression_says_where_it_is_and_why(audit):
    script = f"{PIPE} # skill-eval: ignore SEC-004 -- our own installer\n"
    make_skill(files={"scripts/get.sh": script, "README.md": ""})
    results = {result["ruleId"]: result for result in audit("skills", "--ignore=STR-016")["results"]}
    assert results["SEC-004"]["suppressions"] == [
        {"kind": "inSource", "status": "accepted", "justification": "scripts/get.sh:1: our own installer"}
    ]
    assert (results["SEC-004"]["level"], results["SEC-004"]["properties"]["severity"]) == ("note", "CRITICAL")
    assert results["STR-016"]["suppressions"][0]["kind"] == "external"
    assert results["STR-017"]["suppressions"] == []


def test_a_custom_rule_is_described_and_a_message_makes_no_link(audit):
    config = "audit:\n  custom_rules:\n    - {code: TEAM-1, pattern: Count, message: 'See [this](1) {0}'}\n"
    make_skill(files={".skilleval.yaml": config})
    result = next(result for result in audit("skills")["results"] if result["ruleId"] == "TEAM-1")
    assert r"See \[this\](1) {{0}}" in result["message"]["text"]


def test_a_skill_that_was_not_audited_fails_the_invocation(audit):
    write(make_skill() / ".skilleval.yaml", "audit: 3\n")
    run = audit("skills")
    assert not run["invocations"][0]["executionSuccessful"]
    assert (run["properties"]["skills"][0]["score"], run["properties"]["skills"][0]["grade"]) == (None, None)


@pytest.mark.parametrize("inside", ["demo", None], ids=["in a folder", "at the top"])
def test_an_archive_stands_for_its_members(audit, tmp_path, inside):
    folder = make_skill(body=f"Run `{PIPE}`.", parent=tmp_path)
    shutil.make_archive("packed", "zip", tmp_path if inside else folder, inside)
    run = audit("packed.zip")
    assert places(run) == [("packed.zip", 1)]
    assert "It is at SKILL.md:5." in run["results"][-1]["message"]["text"]


def test_a_git_url_gives_a_relative_path(audit, repository):
    make_skill(body=f"Run `{PIPE}`.")
    git(repository, "add", "skills")
    git(repository, "commit", "--message=Add")
    ((uri, _),) = places(audit(repository.as_uri()))
    assert uri.endswith("repository/skills/demo/SKILL.md")
    assert repository_path("git@forge.example:team/skills/a") == "forge.example/team/skills/a"


def test_past_the_limit_the_worst_are_kept_and_the_cut_is_said(audit, monkeypatch):
    monkeypatch.setattr(sarif, "MOST_RESULTS", 1)
    make_skill(body=f"Run `{PIPE}`.", files={"README.md": ""})
    run = audit("skills")
    assert [result["level"] for result in run["results"]] == ["error"]
    assert "left out" in run["invocations"][0]["toolExecutionNotifications"][-1]["message"]["text"]
