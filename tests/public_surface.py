"""The public surface as plain facts, which can be compared with those of a release.

`python -m tests.public_surface > tests/releases/COMMIT.json` freezes a release's. A frozen
file is never rewritten.
"""

import argparse
import enum
import inspect
import json
from contextlib import suppress
from importlib import import_module
from importlib.resources import files
from pathlib import Path
from unittest import mock

import yaml

from skill_eval.cli import main

ROOT = Path(__file__).parents[1]
_RECORD = "to_dict from_dict"
_RUNNER = "check_available run_prompt parse_output total_tokens"
# The documented names of each module. A class comes with its documented members.
NAMES = {
    "skill_eval.cli": "main run_audit",
    "skill_eval.schemas": "Severity Category Confidence Finding AuditReport "
    "calculate_score compute_score calculate_grade compute_grade",
    "skill_eval.audit.structure_check": "check_structure",
    "skill_eval.audit.security_scan": "scan_security scan_skill SAFE_DOMAINS",
    "skill_eval.audit.permission_analyzer": "analyze_permissions",
    "skill_eval.report": "format_text_report format_report format_json_report",
    "skill_eval.errors": "SkillEvalError",
    "skill_eval.init": "generate_eval_scaffold",
    "skill_eval.grading": "grade_output",
    "skill_eval.eval_schemas": "EvalCase AssertionResult GradingResult RunPairResult TriggerQuery "
    "TriggerQueryResult BenchmarkReport TriggerReport CompareReport",
    "skill_eval.evals.options": "TrialOptions",
    "skill_eval.functional": "run_functional_eval classify_cost_efficiency",
    "skill_eval.trigger": "run_trigger_eval",
    "skill_eval.compare": "run_compare",
    "skill_eval.unified_report": "run_unified_report compute_weighted_score",
    "skill_eval.bench": "run_bench BenchOptions",
    "skill_eval.agent_runner": "AgentRunner ClaudeRunner AgentNotAvailableError register_runner get_runner",
    "skill_eval._claude": "ClaudeNotAvailableError check_claude_available run_claude_prompt "
    "parse_stream_json total_tokens build_cmd_with_skill build_cmd_without_skill",
    "skill_eval.regression": "save_snapshot check_regression Snapshot RegressionResult HistoryEntry",
    "skill_eval.lifecycle": "compute_skill_fingerprint detect_changes check_lifecycle save_version "
    "list_versions VersionEntry",
    "contractbench_inspect.errors": "SetupError",
    "contractbench_inspect.sandbox": "SANDBOXES agent_sandbox choose_sandbox sandbox_status SandboxStatus",
}
INSPECT_NAMES = {
    "contractbench_inspect.contractbench": "contractbench",
    "contractbench_inspect.solver": "contract_agent oracle_solver",
    "contractbench_inspect.scorer": "contract_scorer parse_reward",
}
MEMBERS = {
    "Finding": "to_dict",
    "AuditReport": "critical_count warning_count info_count passed to_dict to_json",
    "EvalCase": _RECORD,
    "AssertionResult": _RECORD,
    "GradingResult": _RECORD,
    "RunPairResult": _RECORD,
    "TriggerQuery": _RECORD,
    "TriggerQueryResult": _RECORD,
    "BenchmarkReport": f"{_RECORD} to_json",
    "TriggerReport": f"{_RECORD} to_json",
    "CompareReport": f"{_RECORD} to_json",
    "AgentRunner": _RUNNER,
    "ClaudeRunner": f"{_RUNNER} CLI_NAME",
    "Snapshot": f"{_RECORD} from_report",
    "RegressionResult": "to_dict to_json",
    "VersionEntry": _RECORD,
    "SandboxStatus": "usable",
}


def python_facts(names=NAMES):
    facts = {}
    for module, attributes in names.items():
        for attribute in attributes.split():
            value = getattr(import_module(module), attribute)
            facts[f"{module}.{attribute}"] = _describe(value)
            for member in MEMBERS.get(attribute, "").split():
                facts[f"{module}.{attribute}.{member}"] = _describe(getattr(value, member))
    return facts


def inspect_facts():
    from contractbench_inspect.sandbox import k8s_images

    return python_facts(INSPECT_NAMES) | _parser_facts(_parser_of(k8s_images.main), "k8s_images")


def _describe(value):
    if isinstance(value, enum.EnumMeta):
        return [f"{member.name}={member.value}" for member in value]
    if isinstance(value, set):
        return ["a set"]  # SAFE_DOMAINS: to drop a host that proves unsafe is no break
    if isinstance(value, tuple):
        return list(value)
    if not callable(value):
        return []
    facts = []
    if inspect.isclass(value) and issubclass(value, Exception):
        facts += [f"is a {base.__name__}" for base in value.__mro__[1:-2]]
        if not inspect.isfunction(value.__init__):
            return facts
    parameters = inspect.signature(value).parameters.values()
    for position, parameter in enumerate(parameters):
        if parameter.kind is not parameter.KEYWORD_ONLY:
            facts.append(f"{position}: {parameter.name}")
        if parameter.default is not parameter.empty:
            facts.append(f"{parameter.name}={parameter.default!r}")
    # One fact for all of them, so that a new argument with no default is a change.
    required = [parameter.name for parameter in parameters if parameter.default is parameter.empty]
    return [*facts, f"needs ({', '.join(required)})"]


def flag_facts():
    facts = _parser_facts(_parser_of(main), "skill-eval")
    for command in _subcommands(_parser_of(main)):
        parser = _subcommands(_parser_of(main, command))[command]
        facts |= _parser_facts(parser, f"skill-eval {command}")
        for action, inner in _subcommands(parser).items():
            facts |= _parser_facts(inner, f"skill-eval {command} {action}")
    return facts


def _parser_of(entry_point, *words):
    """The parser that `entry_point` would read these words with."""
    with mock.patch.object(argparse.ArgumentParser, "parse_known_args", autospec=True) as parse:
        parse.side_effect = SystemExit
        with suppress(SystemExit):
            entry_point(list(words))
    return parse.call_args.args[0]


def _subcommands(parser):
    for action in parser._actions:
        if isinstance(action, argparse._SubParsersAction):
            return action.choices
    return {}


def _parser_facts(parser, command):
    facts = {}
    positionals = [action for action in parser._actions if not action.option_strings]
    for action in parser._actions:
        if isinstance(action, (argparse._HelpAction, argparse._SubParsersAction)):
            continue
        about = [*action.option_strings, *(f"may be {choice}" for choice in action.choices or ())]
        about.append(f"takes {1 if action.nargs is None else action.nargs}")
        if action.nargs == "*":
            about.append("takes +")  # whatever gave one or more still works
        if isinstance(action, argparse._AppendAction):
            about.append("repeatable")
        if action.default not in (None, "", [], (), False, argparse.SUPPRESS):
            about.append(f"default {action.default}")
        if action.option_strings:
            facts[f"{command} {max(action.option_strings, key=len)}"] = about
        else:
            facts[f"{command} argument {positionals.index(action) + 1}"] = about
    needed = sum(action.required for action in parser._actions)
    # A call that gives an argument that has since become optional still works.
    facts[command] = [f"needs {number}" for number in range(needed, max(needed, len(positionals)) + 1)]
    return facts


def json_facts():
    facts = {}
    for file in sorted((files("skill_eval") / "json_schemas").iterdir(), key=lambda file: file.name):
        if file.name.endswith(".schema.json"):
            schema = json.loads(file.read_bytes())
            _walk(schema, file.name.removesuffix(".schema.json"), schema.get("$defs", {}), facts)
    return facts


def _walk(schema, path, definitions, facts):
    """Notes the keys and the fixed values at each path, however the schema spreads them over definitions."""
    if not isinstance(schema, dict):
        return
    if "$ref" in schema:
        _walk(definitions[schema["$ref"].rpartition("/")[2]], path, definitions, facts)
    for choice in schema.get("anyOf", ()):
        _walk(choice, path, definitions, facts)
    for found in (*schema.get("properties", ()), *(f"may be {value}" for value in schema.get("enum", ()))):
        if found not in facts.setdefault(path, []):
            facts[path].append(found)
    for key, inner in schema.get("properties", {}).items():
        _walk(inner, f"{path}.{key}", definitions, facts)
    _walk(schema.get("items"), f"{path}[]", definitions, facts)
    _walk(schema.get("additionalProperties"), f"{path}.*", definitions, facts)


def ci_facts():
    def load(path):
        return yaml.load((ROOT / path).read_bytes(), yaml.BaseLoader)

    callers = {
        "action": load("action.yml"),
        "workflow": load(".github/workflows/skill-eval.yml")["on"]["workflow_call"],
    }
    facts = {"pre-commit hooks": [hook["id"] for hook in load(".pre-commit-hooks.yaml")]}
    for name, caller in callers.items():
        given = caller["inputs"] | caller.get("secrets", {})
        required = [key for key, about in given.items() if about.get("required") == "true"]
        facts[name] = [f"needs ({', '.join(required)})"]
        facts[f"{name} outputs"] = list(caller["outputs"])
        for key, about in given.items():
            facts[f"{name} {key}"] = [
                f"{part} {about[part]}" for part in ("type", "default") if part in about
            ]
    return facts


PARTS = {
    "python": python_facts,
    "inspect": inspect_facts,
    "flags": flag_facts,
    "json": json_facts,
    "ci": ci_facts,
}

if __name__ == "__main__":
    sections = []
    for part, read in PARTS.items():
        lines = [f"    {json.dumps(subject)}: {json.dumps(facts)}" for subject, facts in read().items()]
        sections.append(f'  "{part}": {{\n' + ",\n".join(lines) + "\n  }")
    print("{\n" + ",\n".join(sections) + "\n}")
