"""Each name, argument, flag and JSON key of a release is still there. Later releases may only add."""

import json
import shutil
from importlib import import_module

import pytest

from tests.audit.skills import FIXTURES
from tests.public_surface import PARTS, ROOT

RELEASES = sorted((ROOT / "tests/releases").glob("*.json"))


def public(name):
    module, _, attribute = name.rpartition(".")
    return getattr(import_module(f"skill_eval.{module}"), attribute)


@pytest.mark.parametrize("part", PARTS)
def test_nothing_that_was_released_is_gone(part):
    if part == "inspect":
        pytest.importorskip("inspect_ai")
    now = PARTS[part]()
    assert RELEASES
    for release in RELEASES:
        then = json.loads(release.read_bytes())[part]
        assert [subject for subject in then if subject not in now] == []
        assert [
            (subject, fact) for subject in then for fact in then[subject] if fact not in now[subject]
        ] == []


def test_bad_input_raises_the_public_error(tmp_path):
    with pytest.raises(public("errors.SkillEvalError")) as raised:
        public("lifecycle.save_version")(tmp_path / "absent")
    assert "absent" in raised.value.message
    assert isinstance(raised.value.hint, str)


def test_a_host_added_to_safe_domains_is_trusted(tmp_path):
    skill = shutil.copytree(FIXTURES / "good-skill", tmp_path / "good-skill")
    (skill / "scripts/ping.sh").write_text("#!/bin/sh\ncurl https://ping.tools.invalid\n")
    scan, safe = public("audit.security_scan.scan_security"), public("audit.security_scan.SAFE_DOMAINS")
    assert [finding.code for finding in scan(skill)] == ["SEC-002"]
    safe.add("ping.tools.invalid")
    try:
        assert scan(skill) == []
    finally:
        safe.remove("ping.tools.invalid")


def test_a_program_for_the_replaced_tool_runs(tmp_path):
    skill = str(shutil.copytree(FIXTURES / "eval-skill", tmp_path / "eval-skill"))
    report = public("cli.run_audit")(skill)
    assert (
        public("schemas.compute_grade")(public("schemas.compute_score")(report.findings))
        == report.grade
        == "A"
    )
    assert public("audit.security_scan.scan_skill")(skill) == []
    assert public("regression.Snapshot").from_report(report, "1").score == report.score
    assert public("grading.grade_output")("hi", ["contains 'hi'", "contains 'ho'"])[1] == 0.5
    assert public("unified_report.compute_weighted_score")(1.0, None, 0.4) == pytest.approx(0.8)
    assert public("functional.classify_cost_efficiency")(0.2, 10)["classification"] == "TRADEOFF"
    assert public("_claude.total_tokens")({"input_tokens": 2, "output_tokens": 3}) == 5
    assert isinstance(public("agent_runner.get_runner")(), public("agent_runner.ClaudeRunner"))
    for name in (
        "init.generate_eval_scaffold",
        "regression.save_snapshot",
        "regression.check_regression",
        "lifecycle.check_lifecycle",
    ):
        assert public(name)(skill) == 0
    assert public("lifecycle.detect_changes")(skill)["changed"] is False
    for name in (
        "functional.run_functional_eval",
        "trigger.run_trigger_eval",
        "unified_report.run_unified_report",
    ):
        assert public(name)(skill, dry_run=True) == 0
    assert public("compare.run_compare")(skill, skill, dry_run=True) == 0
