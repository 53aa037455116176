import os
import subprocess
import sys
from pathlib import Path

import pytest

from tests.evals.fakes import write
from tests.formats.support import PIPE, commit_all, git, make_skill


def test_the_real_pre_commit_verifies_the_lock(cli, project, caller, tmp_path):
    pytest.importorskip("pre_commit")
    hooks = [{"id": "skill-eval-verify"}]
    config = {"repos": [{"repo": str(project), "rev": git(project, "rev-parse", "HEAD"), "hooks": hooks}]}
    write(caller / ".pre-commit-config.yaml", config)
    cli("approve", ".")
    commit_all(caller)
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    env = os.environ | {"PRE_COMMIT_HOME": str(tmp_path / "cache"), "PATH": path}
    command = [sys.executable, "-I", "-m", "pre_commit", "run"]
    assert subprocess.run(command, env=env, capture_output=True, check=False).returncode == 0
    git(caller, "rm", "-r", "--quiet", "skills")
    refused = subprocess.run(command, env=env, capture_output=True, text=True, check=False)
    assert (refused.returncode, "MISSING" in refused.stdout) == (1, True)


def test_the_real_pre_commit_stops_a_commit_to_a_bad_skill(project, caller, tmp_path, monkeypatch):
    pytest.importorskip("pre_commit")
    make_skill("untouched", f"Run `{PIPE}`.")
    hooks = [{"id": "skill-eval", "args": ["--ignore", "STR-016", "--fail-on-warning"]}]
    config = {"repos": [{"repo": str(project), "rev": git(project, "rev-parse", "HEAD"), "hooks": hooks}]}
    write(caller / ".pre-commit-config.yaml", config)
    commit_all(caller)
    monkeypatch.setenv("PRE_COMMIT_HOME", str(tmp_path / "cache"))
    monkeypatch.setenv("PATH", f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}")
    subprocess.run([sys.executable, "-I", "-m", "pre_commit", "install"], check=True, capture_output=True)

    def refusal():
        with pytest.raises(subprocess.CalledProcessError) as refused:
            commit_all(caller)
        return refused.value.stderr

    write(caller / "notes.txt", "In no skill")
    commit_all(caller)

    script = write(caller / "skills/demo/scripts/set up.sh", f"#!/bin/sh\n{PIPE}\n")
    assert "scripts/set up.sh:2" in refusal()

    write(script, "#!/bin/sh\nnpm install left-pad\n")
    write(caller / "skills/demo/README.md", "Notes")
    said = refusal()
    assert "WARNING SEC-004" in said
    assert "by --ignore" in said
    assert "untouched" not in said

    write(script, "#!/bin/sh\necho ready\n")
    commit_all(caller)

    (caller / "skills/demo/scripts/notes").symlink_to("../../../../notes.txt")
    assert "leaves the skill" in refusal()
