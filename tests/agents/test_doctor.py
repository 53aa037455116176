import json
import os
from unittest import mock

import pytest

from skill_eval.agent_runner import ClaudeRunner, register_runner
from skill_eval.cli import main
from tests.agents.model_server import Refuse, in_turn
from tests.agents.real_agents import AGENTS, user_environment, write


@pytest.fixture
def bare_machine(tmp_path):
    """Returns a function that installs a shell script, the only program there is."""

    def install(name, script):
        write(tmp_path / name, f"#!/bin/sh\n{script}\n").chmod(0o755)

    with mock.patch.dict(os.environ, {"PATH": str(tmp_path), "HOME": str(tmp_path)}, clear=True):
        yield install


def test_says_how_to_mend_everything_that_is_missing(bare_machine, capsys):
    assert main(["doctor", "--format", "json"]) == 1

    found = json.loads(capsys.readouterr().out)
    assert [entry["name"] for entry in found["agents"] + found["sandboxes"]] == [*AGENTS, "bwrap", "docker"]
    for entry in found["agents"] + found["sandboxes"]:
        assert (entry["usable"], bool(entry["problem"]), bool(entry["fix"])) == (False, True, True)


def test_an_old_agent_is_usable_and_a_broken_one_is_not(bare_machine, capsys):
    bare_machine("claude", "echo 1.0.99")
    bare_machine("gemini", r"printf 'needs \033[2Jnode' >&2; exit 1")

    assert main(["doctor"]) == 0

    text = capsys.readouterr().out
    assert "1.0.99, login not tried" in text
    assert "If a run fails, update it" in text
    assert "with no sandbox" in text
    assert "not usable\n  `gemini --version` failed: needs \\x1b[2Jnode" in text
    assert main(["doctor", "--agent", "gemini"]) == 1


@pytest.mark.parametrize("arguments", [["--agent", "absent"], ["--model", "any"]])
def test_bad_arguments(arguments, bare_machine, capsys):
    assert main(["doctor", *arguments]) == 2
    assert capsys.readouterr().err.startswith("error: ")


def test_live_tries_the_login(server, tmp_path, capsys):
    with mock.patch.dict(os.environ, user_environment("codex", tmp_path, server.url), clear=True):
        assert (main(["doctor", "--agent", "codex"]), server.requests) == (0, [])
        assert main(["doctor", "--agent", "codex", "--live"]) == 0
        assert "login works" in capsys.readouterr().out

        server.script = in_turn(Refuse(401))
        assert main(["doctor", "--agent", "codex", "--live"]) == 1
        assert "codex login" in capsys.readouterr().out


def test_what_a_plug_in_raises_shows_no_key(capsys):
    key = "sk-ant-" + "a1B2" * 10
    register_runner("mine", type("Mine", (ClaudeRunner,), {"check_available": lambda self: int(key)}))

    assert main(["doctor", "--agent", "mine", "--format", "json"]) == 1
    assert "sk-a****" in json.loads(capsys.readouterr().out)["agents"][0]["problem"]
