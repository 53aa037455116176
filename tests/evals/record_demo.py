"""Record examples/recorded-trials: the real Claude Code, with a scripted model on loopback.

Run `python -m tests.evals.record_demo` after changing examples/release-notes.
"""

import json
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from tests.agents.model_server import Call, ModelServer, Say, in_turn
from tests.agents.real_agents import load_skill, user_environment

ROOT = Path(__file__).parents[2]
SKILL, STORE = ROOT / "examples/release-notes", ROOT / "examples/recorded-trials"
NOTE = "Recorded from a scripted model. These figures show the report's form and say nothing of a real model."
LOAD = load_skill("claude", "release-notes")

# What the script answers with the skill, and without it.
ANSWERS = {
    "feature": ("## 1.2.0\n### Added\n- Dark mode", "# v1.2.0\n- New: dark mode"),
    "fix": ("## 1.2.1\n### Fixed\n- An empty list no longer crashes (#12)", "- fix: a crash on empty lists"),
    "breaking-first": (
        "## 2.0.0\n### Breaking\n- Python 3.8 is no longer supported\n### Added\n- Themes",
        "# 2.0.0\n- Themes\n- Python 3.8 is no longer supported",
    ),
    "internal-work": (
        "## 2.0.1\n### Fixed\n- Long file names work",
        "- Newer linter\n- Long file names work",
    ),
    "nothing-to-say": ("## 2.0.2\nNo user-facing changes.", "# 2.0.2\n- Faster builds\n- More tests"),
    "revert": ("## 2.1.0\n### Added\n- Voice control\n- Search", "- Voice control (reverted)\n- Search"),
    "speed": ("## 2.1.1\n### Fixed\n- Large files open twice as fast", "- perf: large files open faster"),
    "no-empty-heading": ("## 2.2.0\n### Added\n- Keyboard shortcuts", "# 2.2.0\n- Keyboard shortcuts"),
    "breaking-fix": ("## 3.0.0\n### Breaking\n- Dates are read as UTC", "### Fixed\n- Dates are read as UTC"),
    "to-a-file": (
        "## 3.1.0\n### Added\n- CSV export (#41)\n### Fixed\n- The sort order survives a reload (#44)\n",
        "# Version 3.1.0\n- CSV export\n- Build cache\n- Sort order\n",
    ),
}
LOADS_ON = ("Draft the release notes", "I need a changelog", "What should we tell", "turn this git log")
VERDICT = {
    "index": 1,
    "quote": "Python 3.8 is no longer supported",
    "evidence": "It says that support has ended.",
    "passed": True,
    "confidence": 0.9,
}


def script(request):
    if "STATEMENTS" in request.text:
        return Say(json.dumps([VERDICT]))
    offered = "house style" in request.text
    for case in json.loads((SKILL / "evals/evals.json").read_text(encoding="utf-8"))["evals"]:
        if json.dumps(case["prompt"])[1:-1] in request.text:
            answer = ANSWERS[case["id"]][not offered]
            steps = [Say(answer)]
            if "files" in case:
                write = Call("Write", {"file_path": "NOTES.md", "content": answer})
                steps = [Call("Read", {"file_path": "commits.txt"}), write, Say("Saved NOTES.md.")]
            return in_turn(*[LOAD] * offered, *steps)(request)
    wanted = any(opening in request.text for opening in LOADS_ON)
    return in_turn(*[LOAD] * wanted, Say("Here is an answer."))(request)


def main():
    with tempfile.TemporaryDirectory() as scratch, ModelServer(script) as server:
        skill = shutil.copytree(SKILL, Path(scratch, SKILL.name))
        env = user_environment("claude", Path(scratch, "home"), server.url)
        command = [sys.executable, "-m", "skill_eval", "report", str(skill), "--model", "scripted", "-j", "2"]
        subprocess.run(command, env=env, cwd=ROOT, check=True)
        shutil.rmtree(STORE, ignore_errors=True)
        shutil.copytree(skill / "evals/.trials", STORE, ignore=shutil.ignore_patterns(".*"))
    STORE.chmod(0o755)
    for path in STORE.glob("*.json"):
        text = re.sub(r"/[\w/.-]*/workspace-\w+", ".", path.read_text(encoding="utf-8"))
        path.write_text(json.dumps(json.loads(text) | {"note": NOTE}) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()
