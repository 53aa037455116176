import shutil

import pytest

from tests.evals.conftest import cli
from tests.evals.fakes import write
from tests.formats.support import ROOT, commit_all, git, make_skill

__all__ = ["cli"]


@pytest.fixture(scope="session")
def project(tmp_path_factory):
    """This project as a user's clone has it, with none of a developer's untracked folders."""
    if not (ROOT / ".git").exists():
        pytest.skip("this is not a git checkout")
    folder = tmp_path_factory.mktemp("project") / "skill-eval"
    for name in git(ROOT, "ls-files", "-z", "--cached", "--others", "--exclude-standard").split("\0"):
        if (ROOT / name).is_file():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, folder / name)
    git(folder, "init", "--quiet")
    commit_all(folder)
    return folder


@pytest.fixture
def caller(tmp_path, monkeypatch):
    """A user's repository with one clean skill. Nothing of its own may be installed or imported."""
    folder = tmp_path / "caller"
    for name in ("setup.py", "skill_eval.py", "pip.py", "venv.py"):
        write(folder / name, "raise SystemExit('the code of the caller ran')")
    make_skill(parent=folder / "skills")
    git(folder, "init", "--quiet")
    commit_all(folder)
    monkeypatch.chdir(folder)
    return folder
