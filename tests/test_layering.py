"""The dependency rules of docs/architecture.md."""

import ast
import shutil

import pytest

from tests.audit.skills import FIXTURES, ROOT, run_bare


def modules(pattern):
    found = [(path, ast.parse(path.read_bytes())) for path in ROOT.glob(pattern)]
    assert found
    return found


def imports(tree):
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


@pytest.mark.parametrize(
    ("pattern", "forbidden"),
    [
        ("contractbench_inspect/**/*.py", "skill_eval"),
        ("skill_eval/skill/*.py", "skill_eval.audit skill_eval.evals skill_eval.report skill_eval.cli"),
        (
            "skill_eval/audit/rules/*.py",
            "skill_eval.evals skill_eval.agents skill_eval.report subprocess socket",
        ),
        ("skill_eval/agents/*.py", "skill_eval.evals skill_eval.grading skill_eval.report skill_eval.cli"),
        ("skill_eval/report/**/*.py", "skill_eval.cli skill_eval.agent_runner subprocess"),
    ],
)
def test_imports_flow_one_way(pattern, forbidden):
    prefixes = tuple(f"{name}." for name in forbidden.split())
    assert [
        (path, name)
        for path, tree in modules(pattern)
        for name in imports(tree)
        if f"{name}.".startswith(prefixes)
    ] == []


def test_the_offline_commands_need_only_the_standard_library(tmp_path):
    skill = shutil.copytree(FIXTURES / "good-skill", tmp_path / "good-skill")
    for command in ("audit", "init", "snapshot", "regression", "lifecycle"):
        result = run_bare(command, skill)
        assert result.returncode == 0, result.stderr
