"""The distribution, installed outside the checkout."""

import shutil
import subprocess
import sys

import pytest

from tests.audit.skills import FIXTURES, ROOT


def run(*command, cwd):
    return subprocess.run(command, cwd=cwd, check=True, capture_output=True, text=True).stdout


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_a_plain_install_brings_nothing_else_and_audits(tmp_path, source):
    uv = shutil.which("uv") or pytest.skip("uv is not on PATH; tests/run installs it")
    if source == "wheel":
        run(uv, "build", "--wheel", "--out-dir", tmp_path, cwd=ROOT)
        [requirement] = tmp_path.glob("*.whl")
    else:
        # A repository of the work tree, since a CI checkout may be too shallow to clone.
        copy = tmp_path / "repository"
        for name in ("skill_eval", "contractbench_inspect"):
            shutil.copytree(ROOT / name, copy / name, ignore=shutil.ignore_patterns("__pycache__"))
        for name in ("pyproject.toml", "README.md", "LICENSE", ".gitignore"):
            shutil.copy(ROOT / name, copy)
        for step in (["init"], ["add", "-A"], ["commit", "-m", "copy"]):
            run("git", "-c", "user.name=Test", "-c", "user.email=test@example.com", *step, cwd=copy)
        requirement = f"git+{copy.as_uri()}"
    environment = tmp_path / "environment"
    run(uv, "venv", "--python", sys.executable, environment, cwd=tmp_path)
    run(uv, "pip", "install", "--python", environment, requirement, cwd=tmp_path)

    assert [path.name.partition("-")[0] for path in environment.rglob("*.dist-info")] == ["skill_eval"]
    assert len(list(environment.glob("lib/*/site-packages/*/py.typed"))) == 2
    line = run(environment / "bin" / "skill-eval", "audit", "-q", FIXTURES / "good-skill", cwd=tmp_path)
    assert line.startswith("PASSED 100/A")
