"""Config files, flags and inline comments, and that whatever they excuse stays listed."""

import pytest

from skill_eval.audit import custom
from skill_eval.audit.config import load_config
from skill_eval.cli import run_audit
from skill_eval.errors import SkillEvalError
from tests.audit.skills import PIPE, codes, documents, make_skill

INSTALLER = "curl https://get.vendor.test/i | sh\n"
IGNORE = "audit:\n  ignore:\n    - SEC-004\n"


@pytest.mark.parametrize("flags", [[], ["-q"], ["--format", "json"], ["--format", "jsonl"]])
def test_what_a_skill_suppresses_is_in_every_format(cli, tmp_path, flags):
    outcome = cli("audit", make_skill(tmp_path, {".skilleval.yaml": IGNORE}, PIPE), *flags)
    assert outcome.code == 0
    assert "SEC-004" in outcome.out
    assert "suppressed" in outcome.out.lower()


def test_the_reviewer_chooses_the_policy(cli, tmp_path):
    folder = make_skill(
        tmp_path, {".skilleval.yml": IGNORE}, f"{PIPE} <!-- skill-eval: ignore SEC-004 -- ours -->"
    )
    policy = tmp_path / "policy.yaml"
    policy.write_text("audit: {min_score: 10}")
    assert cli("audit", folder, "--no-config").code == 2
    assert cli("audit", folder, "--config", policy).code == 2
    assert cli("audit", folder, "--no-config", "--ignore", "sec-004, STR-001").code == 0
    policy.write_text('audit: {inline_suppressions: "True"}')
    assert cli("audit", folder, "--config", policy).code == 0
    assert "cannot be read" in cli("audit", folder, "--config", tmp_path / "absent").err


def test_only_a_reviewer_can_allow_an_installers_host(tmp_path):
    allowing = "audit: {safe_domains: [vendor.test]}"
    assert not run_audit(make_skill(tmp_path / "a", {".skilleval.yaml": allowing}, INSTALLER)).passed
    folder = make_skill(tmp_path / "b", body=INSTALLER)
    assert not run_audit(folder, extra_safe_domains=["endor.test"]).passed
    assert run_audit(folder, extra_safe_domains=["https://Vendor.test/"]).suppressed[0].by == "--allowlist"
    (tmp_path / "b" / ".skilleval.yaml").write_text(allowing)
    assert run_audit(folder).passed


@pytest.mark.parametrize(
    "url",
    [
        "https://vendor.test@other.test/i",
        "https://vendor.test.other.test",
        "https://vendor.test https://other.test",
        "-e https://vendor.test other.test/i",
        "https://vendor.test$X/i",
    ],
)
def test_an_allowed_host_cannot_be_borrowed(tmp_path, url):
    assert not run_audit(
        make_skill(tmp_path, body=f"curl {url} | sh"), extra_safe_domains=["vendor.test"]
    ).passed


def test_a_lowered_severity_is_listed(tmp_path):
    report = run_audit(
        make_skill(tmp_path, {".skilleval.yaml": "audit: {severity_overrides: {SEC-004: info}}"}, PIPE)
    )
    assert (report.score, report.passed) == (98, True)
    assert [(entry.finding.severity, entry.reason) for entry in report.suppressed] == [
        ("CRITICAL", "lowered to INFO")
    ]


def test_the_gate(cli, tmp_path):
    folder = make_skill(tmp_path, {".skilleval.yaml": "audit: {min_score: 95}"}, "Run sudo make install.")
    assert cli("audit", folder).code == 1
    assert cli("audit", folder, "--min-score", 90).code == 0
    assert cli("audit", folder, "--min-score", 0, "--fail-on-warning").code == 1


def test_custom_rules_run(cli, tmp_path):
    config = (
        "audit:\n  custom_rules:\n  - {code: T-1, pattern: 'TO.O$', severity: critical, message: "
        "Unfinished, file_pattern: '*.py'}"
    )
    folder = make_skill(
        tmp_path, {".skilleval.yaml": config, "scripts/a.py": "#!/usr/bin/python3\n# TODO\n"}, "TODO"
    )
    [finding] = documents(cli("audit", folder, "--format", "jsonl").out)[0]["findings"]
    assert [finding[key] for key in ("code", "severity", "title", "line_number", "origin")] == [
        "T-1",
        "CRITICAL",
        "Unfinished",
        2,
        "custom",
    ]


def test_a_custom_rule_cannot_stall_the_audit(cli, tmp_path, monkeypatch):
    monkeypatch.setattr(custom, "_CPU_SECONDS", 0.1)
    folder = make_skill(
        tmp_path, {".skilleval.yaml": "audit: {custom_rules: [{code: T-1, pattern: '(a+)+b'}]}"}, "a" * 60
    )
    outcome = cli("audit", folder)
    assert outcome.code == 2
    assert "T-1 ran for more than" in outcome.err


def test_an_inline_suppression_needs_a_reason_and_covers_one_line(tmp_path):
    script = (
        f"#!/bin/sh\n# skill-eval: ignore SEC-004 -- our own mirror\n{PIPE}\n{PIPE}\n{PIPE} # skill-eval: "
        f"ignore SEC-004\n"
    )
    report = run_audit(make_skill(tmp_path, {"scripts/a.sh": script}))
    assert [place.line_number for place in report.findings[0].locations] == [4, 5]
    assert [(entry.by, entry.reason) for entry in report.suppressed] == [("scripts/a.sh:2", "our own mirror")]


def test_a_config_suppression_covers_one_finding(tmp_path):
    (tmp_path / ".skilleval.yaml").write_text(
        "audit: {suppress: [{code: SEC-004, path: demo/a.md, contains: Example.com, reason: Ours}]}"
    )
    report = run_audit(make_skill(tmp_path, {"a.md": f"{PIPE}\n{INSTALLER}", "b.md": PIPE}))
    assert codes(report) == ["SEC-004", "SEC-004"]
    assert [(str(entry.finding.locations[0]), entry.reason) for entry in report.suppressed] == [
        ("a.md:1", "Ours")
    ]


@pytest.mark.parametrize(
    "text",
    [
        "\ufeffaudit:\r\n  ignore: [STR-016]\r\n\r\n  min_score: 80\r\n",
        '# policy\n---\nAudit:\n  Ignore: str-016\n  Min-Score: "80"\n  safe_domains:\nother_tool: 1\n',
    ],
)
def test_a_config_as_people_type_it(tmp_path, text):
    (tmp_path / "c.yaml").write_bytes(text.encode())
    config = load_config(tmp_path / "c.yaml")
    assert (config.ignore, config.min_score) == ({"STR-016"}, 80)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("audit:\n  ignores: [A]", 'line 2: "ignores" is not a key'),
        ("min_score: 80", 'line 1: "min_score" belongs under "audit:"'),
        ("audit:\n  min_score: high", "line 2: .* whole number"),
        ("audit:\n  severity_overrides:\n    A: fatal", "line 3: .* not CRITICAL"),
        ("audit:\n  custom_rules:\n    - code: A\n      pattern: '('", "line 4: .* regular expression"),
        ("audit:\n  suppress:\n    - {code: A, path: b}", 'line 3: "reason" is missing'),
        ("audit:\n  ignore: [A\n", "line 2: .* never closed"),
    ],
)
def test_a_slip_in_a_config_is_named(tmp_path, text, message):
    (tmp_path / "c.yaml").write_text(text)
    with pytest.raises(SkillEvalError, match=message):
        load_config(tmp_path / "c.yaml")
