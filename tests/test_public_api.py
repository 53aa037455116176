"""The names and signatures that programs written for the replaced tool rely on."""

import inspect
import shutil
from importlib import import_module

import pytest

from tests.audit.skills import FIXTURES

LIVE = "format='text' output_path=None dry_run=False timeout=120 agent='claude'"
FUNCTIONS = {
    "cli.main": "argv=None",
    "cli.run_audit": "skill_path verbose=False ignore_codes=None extra_safe_domains=None include_all=False",
    "schemas.calculate_score": "findings",
    "schemas.compute_score": "findings",
    "schemas.calculate_grade": "score",
    "schemas.compute_grade": "score",
    "schemas.Finding": "code severity category title detail file_path=None line_number=None fix=None",
    "schemas.AuditReport": "skill_name skill_path score grade findings=<factory> metadata=<factory>",
    "audit.structure_check.check_structure": "skill_path",
    "audit.security_scan.scan_security": "skill_path include_all=False",
    "audit.security_scan.scan_skill": "skill_path",
    "audit.permission_analyzer.analyze_permissions": "skill_path frontmatter=None skill_content=None",
    "report.format_text_report": "report verbose=False explain=False file=None",
    "report.format_report": "report",
    "report.format_json_report": "report file=None",
    "agent_runner.AgentNotAvailableError": "agent_name='agent' detail=''",
    "agent_runner.register_runner": "name runner_class",
    "agent_runner.get_runner": "name='claude'",
    "_claude.check_claude_available": "",
    "_claude.run_claude_prompt": "prompt skill_path=None workspace_dir=None timeout=120 output_format='text'",
    "_claude.parse_stream_json": "raw",
    "_claude.total_tokens": "token_counts",
    "_claude.build_cmd_with_skill": "prompt skill_path",
    "_claude.build_cmd_without_skill": "prompt",
    "functional.run_functional_eval": f"skill_path evals_path=None runs_per_eval=1 {LIVE}",
    "functional.classify_cost_efficiency": "quality_delta cost_delta_pct threshold=-0.05",
    "trigger.run_trigger_eval": "skill_path queries_path=None runs_per_query=3 format='text' "
    "output_path=None timeout=60 dry_run=False agent='claude'",
    "compare.run_compare": f"skill_a_path skill_b_path evals_path=None runs_per_eval=1 {LIVE}",
    "unified_report.run_unified_report": "skill_path format='text' output_path=None include_audit=True "
    "include_functional=True include_trigger=True dry_run=False timeout=120 agent='claude' include_all=False "
    "runs_functional=1 runs_trigger=3",
    "unified_report.compute_weighted_score": "audit_score functional_score trigger_score",
    "grading.grade_output": "output assertions timeout=60",
    "regression.save_snapshot": "skill_path version=None",
    "regression.check_regression": "skill_path baseline_path=None format='text'",
    "lifecycle.compute_skill_fingerprint": "skill_path",
    "lifecycle.detect_changes": "skill_path baseline_path=None",
    "lifecycle.check_lifecycle": "skill_path history_path=None format='text'",
    "lifecycle.save_version": "skill_path label=None",
    "lifecycle.list_versions": "skill_path",
    "init.generate_eval_scaffold": "skill_path",
}
CLASSES = {
    "agent_runner.AgentRunner": "check_available run_prompt parse_output total_tokens",
    "agent_runner.ClaudeRunner": "CLI_NAME check_available run_prompt parse_output",
    "_claude.ClaudeNotAvailableError": "args",
    "regression.Snapshot": "to_dict from_dict from_report",
    "regression.RegressionResult": "to_dict to_json",
    "regression.HistoryEntry": "__dataclass_fields__",
    "lifecycle.VersionEntry": "__dataclass_fields__",
    **{
        f"eval_schemas.{name}": "to_dict from_dict"
        for name in (
            "EvalCase",
            "AssertionResult",
            "GradingResult",
            "RunPairResult",
            "TriggerQuery",
            "TriggerQueryResult",
        )
    },
    **{
        f"eval_schemas.{name}Report": "to_dict from_dict to_json"
        for name in ("Benchmark", "Trigger", "Compare")
    },
}


def public(name):
    module, _, attribute = name.rpartition(".")
    return getattr(import_module(f"skill_eval.{module}"), attribute)


@pytest.mark.parametrize(("name", "expected"), FUNCTIONS.items())
def test_a_signature_only_gains_optional_parameters(name, expected):
    parameters = list(inspect.signature(public(name)).parameters.values())
    spelled = [str(parameter.replace(annotation=parameter.empty)) for parameter in parameters]
    kept = expected.split()
    assert spelled[: len(kept)] == kept
    assert all(parameter.default is not parameter.empty for parameter in parameters[len(kept) :])


@pytest.mark.parametrize(("name", "members"), CLASSES.items())
def test_a_class_keeps_its_members(name, members):
    assert [member for member in members.split() if not hasattr(public(name), member)] == []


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
