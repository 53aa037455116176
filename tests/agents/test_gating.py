"""The gate with a real CLI and git. Only the model is scripted."""

import json

from tests.agents.model_server import Say
from tests.agents.real_agents import load_skill, make_skill, write
from tests.formats.support import commit_all, git


def model(request):
    if not request.tool_results:
        return load_skill("codex", "demo")
    return Say("no" if "Skip the seventh" in request.text and "Task 7." in request.text else "yes")


def test_an_edit_that_breaks_one_case_in_twelve_fails_and_a_harmless_one_passes(skill_eval, server, tmp_path):
    server.script, repo = model, tmp_path / "repo"
    suite = [{"id": f"t{n}", "prompt": f"Task {n}.", "assertions": ["contains 'yes'"]} for n in range(12)]
    write(make_skill(repo) / "evals/evals.json", suite)
    git(repo, "init", "--quiet")
    commit_all(repo)

    def gate(body):
        skill = make_skill(repo, body=body)
        return skill_eval(
            "codex", "compare", skill, "--against=HEAD", "--fail-if-worse", "-j2", "--format=json"
        )

    code, out, err = gate("Skip the seventh task.")
    assert code == 1, err
    assert json.loads(out)["gate"]["verdict"] == 'Confirmed worse: case "t7".'
    code, out, err = gate("Be brief.")
    assert code == 0, err
    assert json.loads(out)["trials"]["reused"] == 12
