"""Each real agent through the commands, as a user who has skills of their own would run them."""

import json
import subprocess
import sys
import time
from pathlib import Path

import pytest

from tests.agents.model_server import Hang, Refuse, Say, in_turn
from tests.agents.real_agents import (
    AGENTS,
    KEY,
    MODELS,
    load_skill,
    make_skill,
    shell,
    user_environment,
    write,
)

USER_SKILL_FOLDERS = [".claude", ".agents", ".codex", ".gemini", ".opencode", ".config/opencode"]
DESCRIPTION = "Counts the words in a text file when asked."


@pytest.fixture
def skill(tmp_path):
    folder = make_skill(tmp_path, description=DESCRIPTION, extra="allowed-tools: Read WebFetch\n")
    write(folder / "evals/words.txt", "one two three")
    case = {
        "id": 1,
        "prompt": "Count words.txt",
        "files": ["words.txt"],
        "assertions": ["contains 'three words'"],
    }
    write(folder / "evals/evals.json", [case])
    return folder


@pytest.fixture
def skill_eval(tmp_path, server, skill):
    def run(command, agent, *flags):
        home = tmp_path / "home"
        environment = user_environment(agent, home, server.url)
        # Installers keep one copy, and link it into each agent's folder.
        linked = make_skill(home / "store", "linked", "PRIVATE linked skill.", body="PRIVATE")
        for folder in USER_SKILL_FOLDERS:
            make_skill(home / folder / "skills", "demo", "PRIVATE older copy.", body="PRIVATE")
            (home / folder / "skills/linked").symlink_to(linked)
        # As on Windows, the temporary folder is below the home folder.
        (home / "temp").mkdir()
        environment |= {"TMPDIR": str(home / "temp"), "PYTHONPATH": str(Path(__file__).parents[2])}
        arguments = [command, str(skill), "--agent", agent, "--model", MODELS[agent], "--format", "json"]
        done = subprocess.run(
            [sys.executable, "-m", "skill_eval", *arguments, "--runs", "1", *flags],
            env=environment,
            cwd=tmp_path,
            capture_output=True,
            text=True,
            check=False,
        )
        assert server.requests, done.stderr
        for request in server.requests:
            assert "PRIVATE" not in request.text
            assert KEY in str(request.headers)
        for folder in USER_SKILL_FOLDERS:
            assert "PRIVATE older copy" in (home / folder / "skills/demo/SKILL.md").read_text()
        assert not list((home / "temp").glob("skill-eval*"))
        return done

    return run


def first_requests(server):
    return [request for request in server.requests if not request.tool_results]


@pytest.mark.parametrize("agent", ["inspect", "opencode"])
def test_an_answer_that_the_token_limit_cut_off_is_reported(agent, server, skill_eval):
    with_skill = in_turn(load_skill(agent, "demo"), Say("It has three words."))
    cut = Say("### Release Notes Summary\n\n*", "length")  # how an answer of SmolLM3-3B ended
    server.script = lambda request: with_skill(request) if DESCRIPTION in request.text else cut

    done = skill_eval("functional", agent)

    assert (done.returncode, json.loads(done.stdout)["trials"]["cut_off"]) == (0, 1)


@pytest.mark.parametrize("agent", AGENTS)
def test_functional(agent, server, skill_eval):
    work = shell(
        agent, "wc -w words.txt > count.txt; ln -s words.txt link; cat words.txt; find . -name 'eval*'"
    )
    with_skill = in_turn(load_skill(agent, "demo"), work, Say("It has three words."))
    server.script = lambda request: with_skill(request) if DESCRIPTION in request.text else Say("No idea.")

    done = skill_eval("functional", agent)

    assert done.returncode == 0, done.stderr
    [pair] = json.loads(done.stdout)["runs"]
    assert (pair["with_skill"]["pass_rate"], pair["without_skill"]["pass_rate"]) == (1, 0)
    assert pair["with_skill"]["skills_loaded"] == ["demo"]
    assert pair["with_skill"]["files_written"] == ["count.txt", "link"]
    assert pair["with_skill"]["execution_metrics"]["token_counts"] == {
        "input_tokens": 300,
        "output_tokens": 30,
        "cache_read_input_tokens": 120,
        "cache_creation_input_tokens": 0,
    }
    [last] = [request for request in server.requests if len(request.tool_results) == 2]
    assert "MARKER42" in last.text
    assert "one two three" in last.tool_results[1]
    assert "evals" not in last.tool_results[1]
    # With no skill to offer, some agents drop their skill tool. Nothing else may differ.
    tools = [set(request.tools) - {"skill", "activate_skill"} for request in server.requests]
    assert all(offered == tools[0] for offered in tools)
    assert len(first_requests(server)) == 2


@pytest.mark.parametrize("agent", AGENTS)
def test_trigger(agent, server, skill, skill_eval):
    queries = {"How many words are here?": True}
    if agent in ("claude", "codex"):  # for the slow starters, functional's baseline shows a run with no load
        queries["Tell me a joke."] = False
    write(skill / "evals/eval_queries.json", [{"query": q, "should_trigger": s} for q, s in queries.items()])
    # After the skill is loaded the model never answers, so only an early stop can pass.
    wanted = in_turn(load_skill(agent, "demo"), Hang())
    server.script = lambda request: (
        wanted(request) if "How many words" in request.text else Say("No demo needed.")
    )
    started = time.monotonic()

    done = skill_eval("trigger", agent, "--timeout", "200")

    assert done.returncode == 0, done.stderr
    assert time.monotonic() - started < 200
    rows = json.loads(done.stdout)["query_results"]
    assert {row["query"]: row["trigger_count"] for row in rows} == queries
    assert len(first_requests(server)) == len(queries)
    for request in first_requests(server):
        assert DESCRIPTION in request.text
        assert "MARKER42" not in request.text
        assert not {"bash", "write", "edit", "run_shell_command", "write_file"} & {
            t.lower() for t in request.tools
        }


def test_a_bad_key_fails_once_and_says_how_to_log_in(server, skill_eval):
    server.script = in_turn(Refuse(401, "invalid x-api-key", "authentication_error"))

    done = skill_eval("functional", "claude", "--jobs", "1")

    assert done.returncode == 2
    assert done.stderr.count("claude auth login") == 1
    assert len(server.requests) <= 2  # the agent's own try with a refreshed token
