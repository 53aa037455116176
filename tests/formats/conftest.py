import shutil
from pathlib import Path

import pytest

from skill_eval.agents.protocol import ToolCall
from tests.evals.conftest import agent, cli
from tests.evals.fakes import says, write
from tests.formats.support import FIXTURES, HOSTILE, MARKUP, PIPE, SECRET, commit_all, git, make_skill

__all__ = ["agent", "cli"]


@pytest.fixture(autouse=True)
def repository(tmp_path, monkeypatch):
    """Each test works in a git repository of its own, with one commit."""
    folder = tmp_path / "repository"
    write(folder / "notes.txt", "")
    git(folder, "init", "--quiet")
    commit_all(folder)
    monkeypatch.chdir(folder)
    return folder


@pytest.fixture
def skill():
    return Path(shutil.copytree(FIXTURES / "eval-skill", "skills/eval-skill"))


@pytest.fixture
def hostile(agent):
    """A skill, its eval files and an agent, with markup wherever they can put text."""
    file_name = "scripts/`<b>|[x](y),%0A\n::error::x ##[error].sh"
    files = {
        file_name: f"{PIPE} # \x1b[2J \u202e ghp_{SECRET}\n",
        "scripts/markup.sh": f"{PIPE} # {MARKUP}\n",
        "scripts/excused.py": "import os\nos.system(input())\n",
        "unread/<i>@octocat.txt": "",
        ".skilleval.yaml": "audit:\n  suppress:\n    - code: SEC-003\n      path: '*'\n"
        f"      reason: |\n        {MARKUP}\n        ::error::x\n",
        "evals/evals.json": [
            {"id": HOSTILE, "prompt": HOSTILE.replace("\0", ""), "assertions": [f"contains z{MARKUP}"]}
        ],
        "evals/eval_queries.json": [{"query": HOSTILE.replace("\0", ""), "should_trigger": True}],
    }
    folder = make_skill("hostile", files=files)
    write(
        folder / "SKILL.md",
        "---\nname: '::error::<u>x`|@octocat'\ndescription: Counts the words in a file.\n---\n",
    )
    call = ToolCall(HOSTILE, {HOSTILE: HOSTILE, "list": [HOSTILE]}, output=HOSTILE)
    agent.work = lambda request: says(HOSTILE, calls=[HOSTILE, call], model=HOSTILE, activated=[HOSTILE])
    return folder
