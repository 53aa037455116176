"""The registry, and runners written for the replaced tool."""

import json
import os
import shutil
import subprocess
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from unittest import mock

import pytest

from skill_eval import _claude
from skill_eval.agent_runner import AgentNotAvailableError, AgentRunner, ClaudeRunner
from skill_eval.agents.protocol import AgentRequest, Ending, Fault, Usage
from skill_eval.agents.registry import (
    default_model,
    describe_access,
    enforces_access,
    get_runner,
    register_runner,
    require_runner,
    run_agent,
    runner_names,
)
from skill_eval.errors import SkillEvalError
from tests.agents.fake_cli import fake_cli
from tests.agents.model_server import Say, in_turn
from tests.agents.real_agents import AGENTS, load_skill, make_skill, user_environment, write


class LongShape(AgentRunner):
    def __init__(self, outcome=None):
        self.outcome = outcome

    def check_available(self):
        pass

    def run_prompt(self, prompt, skill_path=None, workspace_dir=None, timeout=120, output_format="text"):
        self.given = prompt, skill_path, timeout, output_format
        self.files = {
            str(path.relative_to(workspace_dir))
            for path in Path(workspace_dir).rglob("*.*")
            if path.is_file()
        }
        return self.outcome() if self.outcome else ("hi", "", 0, 1.5)

    def parse_output(self, raw):
        calls = [{"name": "Skill", "input": {"skill": "demo"}, "id": "1"}]
        return {
            "text": raw,
            "tool_calls": calls,
            "token_counts": {"input_tokens": 3, "cache_read_input_tokens": 4},
        }

    def run(self):
        raise AssertionError("a runner's own method of this name is not ours to call")


class ShortShape(AgentRunner):
    def check_available(self):
        return True

    def run_prompt(self, prompt, skill_path=None, timeout=120):
        return str(Path.cwd()), 7

    def parse_output(self, raw):
        return raw, [], 0


def test_long_shape_finds_the_skill_where_it_used_to_and_where_agents_look(tmp_path, workspace):
    skill = make_skill(tmp_path)
    write(skill / "scripts/count.py", "")
    write(workspace / "input.txt", "")
    runner = LongShape()

    run = run_agent(runner, AgentRequest("Count.", workspace, (skill,), timeout=30))

    assert runner.given == ("Count.", str(skill), 30, "stream-json")
    assert runner.files >= {
        "SKILL.md",
        "scripts/count.py",
        ".claude/skills/demo/SKILL.md",
        ".agents/skills/demo/SKILL.md",
    }
    assert (run.ending, run.text, run.activated, run.elapsed_seconds) == (
        Ending.FINISHED,
        "hi",
        ["demo"],
        1.5,
    )
    assert run.usage == Usage(input_tokens=3, cache_read_input_tokens=4)
    assert [path.name for path in workspace.iterdir()] == ["input.txt"]
    assert "cannot limit" in describe_access(runner)


def test_short_shape_runs_in_its_own_workspace_even_in_parallel(tmp_path):
    folders = [tmp_path.resolve() / str(number) for number in range(8)]
    for folder in folders:
        folder.mkdir()
    before = Path.cwd()

    with ThreadPoolExecutor(8) as pool:
        runs = list(pool.map(lambda folder: run_agent(ShortShape(), AgentRequest("", folder)), folders))

    assert [(run.text, run.usage.total) for run in runs] == [(str(folder), 7) for folder in folders]
    assert Path.cwd() == before


def raising(error):
    return mock.Mock(side_effect=error)


@pytest.mark.parametrize(
    ("outcome", "ending", "fault"),
    [
        (lambda: ("", "", 1, 0.1), Ending.ERRORED, Fault.TRANSIENT),
        (lambda: ("", "", 0, 0.1), Ending.ERRORED, Fault.TRANSIENT),
        (lambda: ("partial", "API Error: 429", 1, 0.1), Ending.ERRORED, Fault.TRANSIENT),
        (lambda: ("", "HTTP 401", 1, 0.1), Ending.ERRORED, Fault.AUTH),
        (lambda: ("", "Timed out after 120s", -1, 120), Ending.ERRORED, Fault.NO_ANSWER),
        (lambda: ("partial", "", -1, 120), Ending.OUT_OF_TIME, None),
        (lambda: "just text", Ending.ERRORED, Fault.SETUP),
        (raising(subprocess.TimeoutExpired("agent", 1)), Ending.ERRORED, Fault.NO_ANSWER),
        (raising(FileNotFoundError("agent")), Ending.ERRORED, Fault.SETUP),
        (raising(SystemExit(1)), Ending.ERRORED, Fault.TRANSIENT),
    ],
)
def test_a_blocking_runners_failure_is_never_an_answer(outcome, ending, fault, workspace):
    run = run_agent(LongShape(outcome), AgentRequest("", workspace))

    assert (run.ending, run.fault) == (ending, fault)


def test_a_blocking_runner_that_never_returns_is_left_behind(workspace):
    release, cancel = threading.Event(), threading.Event()
    try:
        late = run_agent(LongShape(release.wait), AgentRequest("", workspace, timeout=0))
        cancelled = run_agent(
            LongShape(lambda: (cancel.set(), release.wait())), AgentRequest("", workspace, cancel=cancel)
        )
    finally:
        release.set()

    assert (late.fault, cancelled.ending) == (Fault.NO_ANSWER, Ending.CANCELLED)


def test_a_subclass_of_ours_has_its_own_run_prompt_called(workspace):
    class Canned(ClaudeRunner):
        def run_prompt(self, prompt, **options):
            return json.dumps({"type": "result", "result": "canned", "usage": {"output_tokens": 5}}), "", 0, 1

    run = run_agent(Canned(), AgentRequest("", workspace))

    assert (run.text, run.usage.total) == ("canned", 5)
    assert not enforces_access(Canned())


def test_registry():
    assert runner_names() == AGENTS
    assert isinstance(get_runner(), ClaudeRunner)
    register_runner("mine", ShortShape)
    assert isinstance(require_runner("mine"), ShortShape)
    with pytest.raises(TypeError):
        register_runner("wrong", dict)
    with pytest.raises(KeyError, match="claude, codex"):
        get_runner("absent")
    with pytest.raises(SkillEvalError, match="claude, codex"):
        require_runner("absent")


@pytest.mark.parametrize(
    "check", [lambda self: False, raising(AgentNotAvailableError("mine")), raising(ValueError())]
)
def test_unavailable_in_either_shape(check):
    register_runner("mine", type("Mine", (ShortShape,), {"check_available": check}))

    with pytest.raises(SkillEvalError, match='"mine" is not available'):
        require_runner("mine")


def test_entry_points(tmp_path, monkeypatch):
    write(tmp_path / "plug-1.dist-info/METADATA", "Name: plug\nVersion: 1\n")
    points = f"[skill_eval.runners]\nplugged = {__name__}:ShortShape\nbroken = no_such_module:Runner\n"
    write(tmp_path / "plug-1.dist-info/entry_points.txt", points)
    monkeypatch.syspath_prepend(tmp_path)

    assert isinstance(require_runner("plugged"), ShortShape)
    with pytest.raises(SkillEvalError, match="no_such_module"):
        require_runner("broken")


def test_an_agent_is_started_by_the_path_that_was_found(tmp_path, workspace, monkeypatch):
    """On Windows `claude` is found as `claude.cmd`, and cannot be started by its bare name."""
    program = write(tmp_path / "claude.cmd", '#!/bin/sh\necho \'{"type": "result", "result": "started"}\'\n')
    program.chmod(0o755)
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(tmp_path))
    monkeypatch.setattr(shutil, "which", lambda name: str(tmp_path / f"{name}.cmd"))

    assert run_agent(require_runner("claude"), AgentRequest("", workspace)).text == "started"


def test_broken_user_settings_are_named(tmp_path, workspace, monkeypatch):
    settings = write(tmp_path / "settings.json", '{"env": ')
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(tmp_path))

    run = run_agent(ClaudeRunner(), AgentRequest("", workspace))

    assert run.fault is Fault.SETUP
    assert str(settings) in run.error


def test_the_agent_has_a_repository_of_its_own_which_stays_if_used(tmp_path, workspace, monkeypatch):
    monkeypatch.setenv("GIT_DIR", str(tmp_path / "users-repository"))  # as in a git hook
    source = "import os; open('new.txt', 'w'); os.system('git add -A')"

    run_agent(fake_cli(source), AgentRequest("", workspace, (make_skill(tmp_path),)))

    monkeypatch.delenv("GIT_DIR")
    assert subprocess.check_output(["git", "ls-files"], cwd=workspace, text=True) == "new.txt\n"
    assert sorted(path.name for path in workspace.iterdir()) == [".git", "new.txt"]


def test_cleaning_up_follows_no_link_that_the_agent_left(tmp_path, workspace):
    own = make_skill(tmp_path / "home/skills")
    source = f"import os; os.rename('.claude', 'moved'); os.symlink({str(tmp_path / 'home')!r}, '.claude')"

    run_agent(fake_cli(source), AgentRequest("", workspace, (make_skill(tmp_path),)))

    assert (workspace / ".claude").is_symlink()
    assert (own / "SKILL.md").exists()


def test_the_old_claude_functions(server, tmp_path):
    skill = make_skill(tmp_path)
    server.script = in_turn(load_skill("claude", "demo"), Say("Done."))
    with mock.patch.dict(os.environ, user_environment("claude", tmp_path / "home", server.url), clear=True):
        _claude.check_claude_available()
        raw, _, exit_code, _ = _claude.run_claude_prompt("Count.", str(skill), output_format="stream-json")
        text = _claude.run_claude_prompt("Count.")[0]
        os.environ["PATH"] = ""
        with pytest.raises(_claude.ClaudeNotAvailableError):
            _claude.check_claude_available()

    parsed = _claude.parse_stream_json(raw)
    assert (exit_code, text, parsed["text"]) == (0, "Done.", "Done.")
    assert parsed["tool_calls"] == [{"name": "Skill", "input": {"skill": "demo"}, "id": mock.ANY}]
    assert _claude.total_tokens(parsed["token_counts"]) == 220
    assert _claude.build_cmd_without_skill("Count.")[:3] == ["claude", "-p", "Count."]
    assert "MARKER42" in _claude.build_cmd_with_skill("Count.", skill)[-1]


def test_claude_parses_the_apis_own_events():
    events = [
        {"type": "message_start", "message": {"usage": {"input_tokens": 7}}},
        {"type": "content_block_start", "content_block": {"type": "tool_use", "name": "Read", "id": "1"}},
        *({"type": "content_block_delta", "delta": {"type": "text_delta", "text": text}} for text in "ab"),
        {"type": "message_delta", "delta": {}, "usage": {"output_tokens": 2}},
    ]
    parsed = get_runner("claude").parse_output("\n".join(map(json.dumps, events)))

    assert (parsed["text"], parsed["tool_calls"]) == ("ab", [{"name": "Read", "input": {}, "id": "1"}])
    assert (parsed["token_counts"]["input_tokens"], parsed["token_counts"]["output_tokens"]) == (7, 2)


def parsed_as(workspace, parsed, skills=(), **methods):
    runner = type("Mine", (LongShape,), {"parse_output": lambda self, raw: parsed, **methods})()
    return run_agent(runner, AgentRequest("", workspace, skills))


def test_output_that_parses_to_nothing_is_an_error(workspace):
    run = parsed_as(workspace, {"text": " ", "tool_calls": []})

    assert (run.fault, run.error) == (Fault.TRANSIENT, "the runner gave no answer and no tool call: hi")


def test_a_runner_with_no_skill_tool_loads_a_skill_by_reading_it(tmp_path, workspace):
    read = {"name": "Read", "input": {"path": Path(".agents/skills/demo/SKILL.md")}}

    run = parsed_as(workspace, {"tool_calls": [read]}, (make_skill(tmp_path),))

    assert run.activated == ["demo"]
    assert run.tool_calls[0].input == {"path": ".agents/skills/demo/SKILL.md"}  # so it can be stored


def test_a_runners_own_sum_of_tokens_is_used(workspace):
    parsed = {"text": "hi", "token_counts": {"prompt": 5, "reply": 2}}

    assert parsed_as(workspace, parsed, total_tokens=lambda _, counts: sum(counts.values())).usage.total == 7


def test_a_command_builder_that_would_be_ignored_is_refused():
    register_runner("mine", type("Mine", (ClaudeRunner,), {"_build_cmd_with_skill": lambda *_: []}))

    with pytest.raises(SkillEvalError, match="builds its own command"):
        require_runner("mine")


@pytest.mark.parametrize(
    ("agent", "file", "text"),
    [
        ("claude", ".claude/settings.json", '{"model": "NAME"}'),
        ("claude", ".claude/settings.json", '{"env": {"ANTHROPIC_MODEL": "NAME"}}'),
        ("codex", ".codex/config.toml", 'model = "NAME"\r\n'),
        ("gemini", ".gemini/settings.json", '{"model": {"name": "NAME"}}'),
        ("opencode", ".config/opencode/opencode.jsonc", '{"model": "NAME",}'),
    ],
)
def test_the_model_in_a_users_settings_is_noticed(agent, file, text, tmp_path):
    with mock.patch.dict(os.environ, {"HOME": str(tmp_path)}, clear=True):
        assert default_model(agent) == {}
        write(tmp_path / file, text)
        assert "NAME" in str(default_model(agent))
