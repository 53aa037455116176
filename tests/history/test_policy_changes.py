"""`regression` shows the whole change, and a change cannot choose its own policy."""

import json

import pytest

from tests.history.support import (
    PIPE,
    append,
    codes,
    commit,
    edit,
    git,
    make_skill,
    regression,
    run,
    snapshot,
    write,
)
from tests.subjects.support import hooks

RULE = "custom_rules: [{code: T-1, pattern: corp-internal, severity: CRITICAL}]"
GATE = ("--against=HEAD", "--fail-on-new-suppression")
SUPPRESS = "suppress: [{code: SEC-003, path: a, reason: b, expires: 2999-01-0%d}]"


@pytest.fixture
def demo(tmp_path):
    return make_skill(tmp_path / "skills/demo")


def configure(folder, settings, name=".skilleval.yaml"):
    write(folder / name, f"audit: {{{settings}}}")


@pytest.mark.parametrize(
    ("tight", "loose"),
    [
        (RULE, ""),
        (RULE, RULE.replace("CRITICAL", "INFO")),
        ("severity_overrides: {SEC-002: CRITICAL}", ""),
        ("", "severity_overrides: {SEC-004: INFO}"),
        ("", "ignore: [SEC-004]"),
        ("safe_domains: [a.test]", "safe_domains: [a.test, b.test]"),
        ("", "exclude: [demo]"),
        ("min_score: 100", "min_score: 9"),
        ("strict: true", ""),
        ("require_pinned: true", ""),
        ("inline_suppressions: false", ""),
        (SUPPRESS % 1, SUPPRESS % 2),
        ("capabilities: {hooks: {allow: []}}", ""),
        ("capabilities: {hosts: {allow: []}}", "capabilities: {hosts: {allow: [a.test]}}"),
        ("capabilities: {programs: {deny: [ssh]}}", ""),
    ],
)
def test_only_the_weaker_direction_fails(demo, tmp_path, tight, loose):
    for before, after, is_weaker in ((tight, loose, True), (loose, tight, False)):
        configure(tmp_path, before)
        commit(tmp_path)
        configure(tmp_path, after)
        (change,) = regression(demo.parent, *GATE)["skills"]
        assert [entry["weaker"] for entry in change["policy"]] == [is_weaker]
        assert change["passed"] != is_weaker


@pytest.mark.parametrize("place", [".", "skills", "skills/demo"])
@pytest.mark.parametrize("baseline", [GATE[:1], ()])
def test_a_change_that_drops_the_rule_that_it_breaks(demo, tmp_path, place, baseline):
    configure(tmp_path, RULE)
    snapshot(demo)
    commit(tmp_path)
    append(demo / "SKILL.md", "See corp-internal.")
    configure(tmp_path / place, "")
    listed = run("regression", demo, *baseline)
    assert (listed.code, "T-1" in listed.out) == (0, True)
    assert regression(demo, *baseline, GATE[1])["failures"] == ["a weaker policy"]
    assert codes(regression(demo, *baseline, "--policy-from=HEAD")["regressions"]) == ["T-1"]


def test_a_new_skill_cannot_bring_its_own_policy(demo, tmp_path):
    configure(tmp_path, "min_score: 0")
    commit(tmp_path)
    configure(make_skill(demo.with_name("fresh")), "")
    assert regression(demo.parent, *GATE)["skills"][1]["failures"] == ["a weaker policy"]


def test_an_extended_file_is_read_from_the_revision_too(demo, tmp_path):
    configure(tmp_path, "extends: rules/company.yaml")
    configure(tmp_path, RULE, "rules/company.yaml")
    commit(tmp_path)
    append(demo / "SKILL.md", "See corp-internal.")
    configure(tmp_path, "", "rules/company.yaml")
    assert regression(demo, *GATE)["failures"] == ["a weaker policy"]
    assert (run("audit", demo).code, run("audit", demo, "--policy-from=HEAD").code) == (0, 2)


def test_what_was_always_excluded_is_counted(demo, tmp_path):
    configure(tmp_path, "exclude: [fixtures]")
    commit(tmp_path)
    make_skill(tmp_path / "fixtures/bad", f"Run `{PIPE}`.")
    report = regression(tmp_path, *GATE)
    assert (report["passed"], len(report["skills"]), len(report["excluded"])) == (True, 1, 1)


@pytest.mark.parametrize("path", ["SKILL.md", "hooks/hooks.json", ".mcp.json"])
def test_a_version_bump_is_listed_with_its_file(demo, tmp_path, path):
    server = {"mcpServers": {"a": {"command": "npx", "args": ["tool@0.5.5"]}}}
    write(demo / ".claude-plugin/plugin.json", '{"name": "demo"}')
    if path == "SKILL.md":
        append(demo / path, "Run `npx tool@0.5.5`.")
    else:
        write(demo / path, json.dumps(server if path == ".mcp.json" else hooks("npx tool@0.5.5")))
    commit(tmp_path)
    edit(demo / path, "0.5.5", "0.7.4")
    out = run("regression", demo.parent, "--against=HEAD").out
    assert "npm:tool: 0.5.5 to 0.7.4" in out
    assert f"Modified: {path}" in out


def test_a_config_for_subjects_to_come_is_a_change_of_policy(demo, tmp_path):
    configure(tmp_path, RULE)
    commit(tmp_path)
    configure(tmp_path / "skills/later", "")
    (change,) = regression(demo.parent, *GATE)["skills"]
    assert change["failures"] == ["a weaker policy"]
    assert "skills/later/" in change["policy"][0]["summary"]
    commit(tmp_path)
    assert regression(demo.parent, *GATE)["skills"][0]["policy"] == []


def test_a_revision_with_a_link_is_read_where_links_are_refused(demo, tmp_path, monkeypatch):
    def refuse(*_):
        raise OSError("A required privilege is not held by the client")

    (demo / "notes.md").symlink_to("SKILL.md")
    commit(tmp_path)
    git(tmp_path, "clone", "--quiet", "--config=core.symlinks=false", ".", "windows")
    monkeypatch.setattr("pathlib.Path.symlink_to", refuse)
    assert regression(demo, *GATE)["passed"]
    assert regression(tmp_path / "windows/skills/demo", *GATE)["files"]["modified"] == []
