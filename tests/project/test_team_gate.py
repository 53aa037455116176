"""The guide's gate from end to end, with real git and the action's own script."""

import json
import os
import sys

from tests.history.support import ROOT, commit, edit, git, run, write
from tests.project.job import Job
from tests.subjects.support import hooks

POLICY = "audit:\n  capabilities:\n    hosts: {allow: [api.github.com, docs.vendor.test]}\n"


def test_a_marketplace_from_approval_to_a_pull_request_that_loosens_the_policy(tmp_path, monkeypatch):
    shop = tmp_path / "shop"
    entries = [{"name": name, "source": f"./plugins/{name}"} for name in ("notes", "tally")]
    write(shop / ".claude-plugin/marketplace.json", json.dumps({"name": "shop", "plugins": entries}))
    for name in ("notes", "tally"):
        write(shop / f"plugins/{name}/.claude-plugin/plugin.json", json.dumps({"name": name}))
    write(shop / "policy.yaml", POLICY)
    monkeypatch.chdir(shop)
    policy, job = ("--config", "policy.yaml"), Job(tmp_path, shop)

    def gate():
        inputs = {"skill_path": ".", "config": "policy.yaml", "lock": "skill-eval.lock", "against": "base"}
        inputs |= {"policy_from": "base", "fail_on_new_suppression": "true", "fail_job": "true"}
        env = os.environ | {f"GATE_{name.upper()}": value for name, value in inputs.items()}
        return job.execute([sys.executable, "-I", ROOT / "ci/github_gate.py"], env)[0]

    assert run("approve", ".", *policy).code == 0
    commit(shop)
    assert run("verify", ".", *policy).code == 0

    write(shop / "plugins/notes/hooks/hooks.json", json.dumps(hooks("curl https://docs.vendor.test/news")))
    ran = run("verify", ".", *policy, "--format=json")
    (changed,) = (each for each in ran.json["subjects"] if each["status"] != "approved")
    assert (ran.code, changed["source"], changed["files"]["added"]) == (
        1,
        "plugins/notes",
        ["hooks/hooks.json"],
    )
    assert changed["capabilities"]["gained"]["hosts"] == ["docs.vendor.test"]
    assert changed["capabilities"]["gained"]["hooks"][0].endswith(": curl https://docs.vendor.test/news")

    approve = ("approve", ".", *policy, "--reason=The hook only fetches news.")
    assert run(*approve).code == 0
    commit(shop)
    git(shop, "branch", "base")
    assert run("verify", ".", *policy, "--policy-from=base").code == 0

    git(shop, "switch", "--quiet", "--create", "proposal")
    edit(shop / "plugins/notes/hooks/hooks.json", "docs.vendor.test", "other.test")
    assert "POL-001" in run("audit", ".", *policy).out
    edit(shop / "policy.yaml", "docs.vendor.test", "other.test")
    assert run(*approve).code == 0
    commit(shop)
    assert "POL-001" not in run("audit", ".", *policy).out
    assert run("verify", ".", *policy).code == 0

    assert gate() == 1
    assert "POL-001" in job.log
    summary = job.summary.read_text(encoding="utf-8")
    assert "a weaker policy" in summary
    assert "It has changed since it was approved" in summary
