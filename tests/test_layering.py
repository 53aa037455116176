"""The dependency rules of docs/architecture.md. They hold for imports inside functions too."""

import ast
import graphlib
import shutil

import pytest

from tests.audit.skills import FIXTURES, ROOT, run_bare

# A module imports from its own package, or from an earlier line.
LAYERS = [
    "__init__ core schemas eval_schemas errors",
    "skill sandbox",
    "agents audit",
    "grading probe",
    "history evals",
    "report",
    "commands",
    "cli functional trigger compare unified_report bench init regression lifecycle agent_runner _claude",
    "__main__ _commit_hook",
]
LAYER_OF = {name: number for number, names in enumerate(LAYERS) for name in names.split()}
# The last two are programs of their own, which talk to their parent by printing.
MAY_PRINT = ("commands/", "report/output.py", "core/debug.py", "sandbox/guard.py", "agents/inspect_worker.py")


def modules(package):
    found = {
        path.relative_to(ROOT / package).as_posix(): ast.parse(path.read_bytes())
        for path in (ROOT / package).rglob("*.py")
        if "practice" not in path.relative_to(ROOT).parts
    }
    assert found
    return found


def imports(tree):
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            assert node.level == 0, "imports are absolute, so that this test sees them"
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


def graph_of(package):
    """For each module or package at the top of `package`, the others that it imports."""
    trees = modules(package)
    graph = {path.partition("/")[0].removesuffix(".py"): set() for path in trees}
    for path, tree in trees.items():
        own = path.partition("/")[0].removesuffix(".py")
        named = {name.split(".")[1] for name in imports(tree) if name.startswith(f"{package}.")}
        graph[own] |= (named & graph.keys()) - {own}
    return graph


def test_every_import_follows_the_layers():
    against = [
        (importer, imported)
        for importer, names in graph_of("skill_eval").items()
        for imported in names
        if LAYER_OF[imported] >= LAYER_OF[importer] and LAYER_OF[imported] > 0
    ]
    assert against == []


@pytest.mark.parametrize("package", ["skill_eval", "contractbench_inspect"])
def test_no_two_packages_import_each_other(package):
    assert list(graphlib.TopologicalSorter(graph_of(package)).static_order())


@pytest.mark.parametrize(
    ("package", "folder", "forbidden"),
    [
        ("contractbench_inspect", "", {"skill_eval"}),
        ("skill_eval", "audit/rules/", {"subprocess", "socket"}),
        ("skill_eval", "report/", {"subprocess", "socket"}),
    ],
)
def test_what_a_package_never_imports(package, folder, forbidden):
    assert [
        (path, name)
        for path, tree in modules(package).items()
        for name in imports(tree)
        if path.startswith(folder) and name.partition(".")[0] in forbidden
    ] == []


def test_only_commands_print():
    assert [
        path
        for path, tree in modules("skill_eval").items()
        for node in ast.walk(tree)
        if isinstance(node, ast.Name) and node.id == "print" and not path.startswith(MAY_PRINT)
    ] == []


def test_the_offline_commands_need_only_the_standard_library(tmp_path):
    skill = shutil.copytree(FIXTURES / "good-skill", tmp_path / "good-skill")
    for command in ("audit", "init", "snapshot", "regression", "lifecycle"):
        result = run_bare(command, skill)
        assert result.returncode == 0, result.stderr
