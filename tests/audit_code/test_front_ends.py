"""The shell and JavaScript front ends, held against tree-sitter on real scripts."""

import os
from pathlib import Path

import pytest

from tests.audit.skills import ROOT
from tests.audit_code.against_tree_sitter import GRAMMARS, compare

OWN = [path for folder in ("tests", "contractbench_inspect", "ci") for path in (ROOT / folder).rglob("*.sh")]
INSTALLED = {
    "a minified bundle": "formats/axe.min.js",
    "TypeScript": "agents/node_modules/node-pty/src/**/*.ts",
    "compiled TypeScript": "agents/node_modules/node-pty/lib/**/*.js",
}


def assert_agreement(paths):
    compared = {path: comparison for path in paths if (comparison := compare(path))}
    assert sum(comparison.theirs.total() for comparison in compared.values()) > 50
    assert {path: found.differences for path, found in compared.items() if found.differences} == {}


def test_the_projects_own_shell_scripts():
    assert_agreement(OWN)


@pytest.mark.parametrize("kind", INSTALLED)
def test_installed_scripts(kind):
    paths = sorted((ROOT / ".tools").glob(INSTALLED[kind]))
    if not paths:
        pytest.skip("tests/run installs these")
    assert_agreement(paths)


@pytest.mark.fetched
@pytest.mark.parametrize(
    "suffixes", [(".sh", ".bash"), tuple(set(GRAMMARS) - {".sh", ".bash"})], ids=["sh", "js"]
)
def test_a_folder_of_scripts(suffixes):
    """With -s, each difference is shown. tree-sitter has faults of its own, so a few are allowed."""
    if "SCRIPTS_TO_COMPARE" not in os.environ:
        pytest.skip("set SCRIPTS_TO_COMPARE to a folder")
    found = sorted(Path(os.environ["SCRIPTS_TO_COMPARE"]).rglob("*"))
    paths = {path.read_bytes(): path for path in found if path.suffix in suffixes and path.is_file()}.values()
    compared = {path: comparison for path in paths if (comparison := compare(path))}
    differing = {path: found.differences for path, found in compared.items() if found.differences}
    total = sum(found.theirs.total() for found in compared.values())
    shared = sum((found.theirs & found.ours).total() for found in compared.values())
    print("", *differing.items(), sep="\n")
    print(
        f"{len(compared) - len(differing)} of {len(compared)} scripts agree, and {shared} of {total} items."
    )
    assert shared >= 0.995 * total > 0
    assert [path for path, found in compared.items() if found.fault_at is not None] == []
