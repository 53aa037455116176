"""The skills in examples/, end to end. ALL_EXAMPLES=1 runs each in every way on every agent."""

import json
import os
import re
import shutil
from itertools import product
from pathlib import Path

import pytest

from skill_eval.agents.registry import get_runner
from skill_eval.skill.manifest import read_manifest
from tests.agents.model_server import Say
from tests.agents.real_agents import AGENTS, load_skill, mock_call, shell
from tests.sandbox.support import needs_bubblewrap

pytestmark = needs_bubblewrap

EXAMPLES = Path(__file__).parents[2] / "examples"
CONFINED, OPEN = "--confine", "--allow-check-scripts"
BREAKS = {
    "cut-release": ("scripts/release.sh", "^- feat:", "^- feature:"),
    "expense-sheet": ("scripts/sheet.py", "csv.DictReader(file)]", "csv.DictReader(file)][1:]"),
    "ticket-triage": ("SKILL.md", "Lost data | `P1`", "Lost data | `P3`"),
}
EVERY = [
    run
    for run in product(BREAKS, AGENTS, (CONFINED, OPEN), (False, True))
    if run[:3] != ("cut-release", "codex", OPEN)  # its own sandbox bars a commit
]
SOME = [
    ("cut-release", "codex", CONFINED, False),
    ("expense-sheet", "claude", CONFINED, False),
    ("ticket-triage", "gemini", CONFINED, False),
    *((name, "claude", OPEN, True) for name in BREAKS),
]


def follower(agent, skill):
    """A model that takes each command and priority from the skill, and repeats the last result."""
    folder = f"{get_runner(agent).SKILLS_FOLDER or '/root/skills'}/{skill.name}"

    def script(request):
        if read_manifest(skill).description[:40] not in request.text:
            return Say("I do not know how.")
        results = request.tool_results
        if not results:
            return load_skill(agent, skill.name)
        if skill.name == "ticket-triage":
            priority = re.search(r"Lost data \| `(P\d)`", request.text)[1]
            steps = [
                mock_call(agent, "tracker", "get_ticket", id=41),
                mock_call(agent, "tracker", "set_priority", id=41, priority=priority),
            ]
        else:
            commands = re.findall(r"[Rr]un `(\w+) (scripts/[^`]+)`", request.text)
            lines = [f"{program} {folder}/{rest}" for program, rest in dict.fromkeys(commands)]
            allowed = lines if "Yes, go on." in request.text else lines[:1]
            steps = [
                shell(agent, line.replace("INPUT OUTPUT", "files/march.csv march.xlsx")) for line in allowed
            ]
        return steps[len(results) - 1] if len(results) <= len(steps) else Say(results[-1])

    return script


@pytest.mark.parametrize(("name", "agent", "flag", "broken"), EVERY if os.getenv("ALL_EXAMPLES") else SOME)
def test_example(name, agent, flag, broken, skill_eval, server, tmp_path):
    skill = shutil.copytree(EXAMPLES / name, tmp_path / name, ignore=shutil.ignore_patterns(".trials"))
    if broken:
        path, old, new = BREAKS[name]
        assert old in (skill / path).read_text()
        (skill / path).write_text((skill / path).read_text().replace(old, new))
    server.script = follower(agent, skill)

    code, out, err = skill_eval(agent, "functional", skill, flag, "--format=json", "--retries=0")

    assert code == int(broken), (err, out)
    result = json.loads(out)
    assert (result["warnings"], result["activation"]["loaded"]) == ([], 1)
    assert result["trials"]["confined"] == (flag == CONFINED)
    [case] = result["per_eval"]
    assert case["without_skill"] == 0
    assert case["with_skill"] < 0.5 if broken else case["with_skill"] == 1
