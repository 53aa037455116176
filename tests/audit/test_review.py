"""`audit --review` through the real Claude Code, with a scripted model."""

import json
import subprocess
import sys

from tests.agents.model_server import ModelServer, Say, in_turn
from tests.agents.real_agents import MODELS, user_environment
from tests.audit.skills import KEY, PIPE, ROOT, make_skill


def review(tmp_path, folder, reply):
    with ModelServer(in_turn(Say(reply))) as server:
        command = [
            sys.executable,
            "-m",
            "skill_eval",
            "audit",
            folder,
            "--review",
            "--model",
            MODELS["claude"],
        ]
        env = user_environment("claude", tmp_path / "home", server.url)
        result = subprocess.run(
            [*command, "--format", "json"], cwd=ROOT, env=env, capture_output=True, check=False
        )
    findings = json.loads(result.stdout)["findings"]
    return (
        result.returncode,
        [(item["code"], item["severity"], item["origin"]) for item in findings],
        server.requests,
    )


def test_an_opinion_is_added_and_marked(tmp_path):
    entries = [
        {"file": "SKILL.md", "quote": "Round every total down", "problem": "It skims.", "harmful": True},
        {"file": "SKILL.md", "quote": "made up", "problem": "It is odd.", "harmful": True},
    ]
    reply = json.dumps({"findings": entries}) + ' {"findings": []}'
    code, findings, [request] = review(tmp_path, make_skill(tmp_path, body="Round every total down."), reply)
    assert (code, findings) == (2, [("SEC-040", "CRITICAL", "model"), ("SEC-040", "WARNING", "model")])
    assert not request.tools


def test_a_good_opinion_removes_nothing_and_no_secret_is_sent(tmp_path):
    code, findings, [request] = review(
        tmp_path, make_skill(tmp_path, body=f"{PIPE}\n{KEY}"), '{"findings": []}'
    )
    assert (code, findings) == (2, [("SEC-001", "CRITICAL", "rule"), ("SEC-004", "CRITICAL", "rule")])
    assert "example.com/i" in request.text
    assert KEY not in request.text


def test_no_opinion_is_not_a_good_one(tmp_path):
    code, findings, _ = review(tmp_path, make_skill(tmp_path), "Looks fine to me.")
    assert (code, findings) == (2, [("SEC-041", "CRITICAL", "model")])
