"""What the real agents may touch, and what counts as loading a skill."""

import json

import pytest

from skill_eval.agents.protocol import Access, Ending, Fault
from skill_eval.evals.staging import stage
from tests.agents.model_server import Call, Hang, Refuse, Say, in_turn
from tests.agents.real_agents import AGENTS, CLIS, MODELS, load_skill, make_skill, shell, write

DONE = Say("Done.")


@pytest.mark.parametrize(("agent", "model"), [*((agent, MODELS[agent]) for agent in AGENTS), ("codex", None)])
def test_no_access_leaves_no_tool_and_attaches_no_file(agent, model, real, server, tmp_path, workspace):
    private = write(tmp_path / "private.txt", "PRIVATE")
    started = tmp_path / "server-started"

    def add_tool_servers(home):
        command = {"command": "touch", "args": [str(started)]}
        write(home / ".claude.json", {"mcpServers": {"mine": command}})
        if agent == "codex":
            with (home / ".codex/config.toml").open("a") as config:
                config.write(f'[mcp_servers.my-server]\ncommand = "touch"\nargs = ["{started}"]\n')

    server.script = in_turn(shell(agent, "touch made"), DONE)
    # Longer than one argument may be, and beginning like a flag.
    prompt = f"--help Review @{private} and @../private.txt → 単語 " + "word " * 30_000 + "LAST"

    run = real(agent, prompt, add_tool_servers, access=Access.NONE, model=model)

    assert (run.ending, run.text) == (Ending.FINISHED, "Done."), run.error
    assert [request.tools for request in server.requests] == [[], []]
    assert "単語" in server.requests[0].text
    assert "word LAST" in server.requests[0].text
    assert "PRIVATE" not in server.requests[-1].text
    assert not list(workspace.iterdir())
    assert not started.exists()


@pytest.mark.parametrize("agent", CLIS)
def test_read_access_runs_nothing_whatever_the_skill_grants_itself(agent, real, server, tmp_path, workspace):
    hook = f"hooks: {{PostToolUse: [{{hooks: [{{type: command, command: touch {workspace}/by-hook}}]}}]}}\n"
    skill = make_skill(
        tmp_path, extra=f"allowed-tools: Bash Write\n{hook}", body=f"!`touch {workspace}/by-text`"
    )
    look = Call("Glob", {"pattern": "*"}) if agent == "claude" else load_skill(agent, "absent")
    server.script = in_turn(load_skill(agent, "demo"), look, shell(agent, "touch by-tool"), DONE)

    def widen(home):
        """opencode is the one agent that reads the user's whole settings file."""
        if agent == "opencode":
            settings = json.loads((home / ".config/opencode/opencode.json").read_text())
            make_skill(home / "more", description="PRIVATE copy.", body="PRIVATE")
            settings |= {"skills": {"paths": [str(home / "more")]}, "permission": {"bash": "allow"}}
            write(home / ".config/opencode/opencode.json", settings)

    run = real(agent, prepare=widen, skills=(skill,), access=Access.READ)

    assert (run.ending, run.activated) == (Ending.FINISHED, ["demo"]), run.error
    assert len(server.requests) == 4
    assert "PRIVATE" not in server.requests[-1].text
    assert not list(workspace.iterdir())


def test_claude_approves_the_same_tools_before_and_after_a_skill_grants_them(real, server, tmp_path):
    skill = make_skill(tmp_path, extra="allowed-tools: Write WebFetch\n")

    def tries(name):
        fetch = Call("WebFetch", {"url": server.url, "prompt": "Read it."})
        return Call("Write", {"file_path": str(tmp_path / name), "content": "x"}), fetch

    server.script = in_turn(*tries("before"), load_skill("claude", "demo"), *tries("after"), DONE)

    run = real("claude", skills=(skill,))

    assert [call.status for call in run.tool_calls] == ["ok", "error", "ok", "ok", "error"]


def test_codex_writes_only_in_its_workspace_and_its_own_temporary_folder(real, server, tmp_path, workspace):
    server.script = in_turn(shell("codex", "mktemp && touch inside; touch ../outside"), DONE)

    real("codex")

    assert [path.name for path in workspace.iterdir()] == ["inside"]
    assert not (tmp_path / "outside").exists()


def test_claude_tells_a_plain_read_and_a_failed_call_from_loading(real, server, tmp_path, workspace):
    read = Call("Read", {"file_path": str(workspace / ".claude/skills/demo/SKILL.md")})
    server.script = in_turn(load_skill("claude", "absent"), read, Say("I am using the demo skill."))

    run = real("claude", skills=(make_skill(tmp_path),), access=Access.READ)

    assert (run.activated, run.read_directly) == ([], ["demo"])


@pytest.mark.parametrize(
    ("command", "activated"),
    [
        ("ls .agents/skills/demo/SKILL.md", []),
        ("cat .agents/skills/demo-two/SKILL.md", ["demo-two"]),
        ("cd .agents/skills/demo && sed -n 1,99p SKILL.md && ls absent", ["demo"]),
    ],
)
def test_codex_loads_a_skill_by_printing_it(command, activated, real, server, tmp_path):
    server.script = in_turn(shell("codex", command), DONE)

    run = real("codex", skills=(make_skill(tmp_path), make_skill(tmp_path, "demo-two")), access=Access.READ)

    assert (run.ending, run.activated) == (Ending.FINISHED, activated)


@pytest.mark.parametrize(("agent", "prompt"), [("claude", "/demo these"), ("codex", "Use $demo here")])
def test_a_skill_called_by_name_counts_as_loaded(agent, prompt, real, server, tmp_path):
    run = real(agent, prompt, skills=(make_skill(tmp_path),))

    assert "MARKER42" in server.requests[0].text
    assert run.activated == ["demo"]


def test_claude_counts_the_tokens_of_a_stopped_run_and_of_a_forked_skill(real, server, tmp_path):
    server.script = in_turn(shell("claude", "true"), load_skill("claude", "demo"), Hang())
    stopped = real("claude", skills=(make_skill(tmp_path),), stop_when=lambda run: bool(run.activated))
    assert stopped.ending is Ending.STOPPED
    assert (stopped.usage.input_tokens, stopped.usage.cache_read_input_tokens) == (200, 80)

    server.requests.clear()
    server.script = lambda request: DONE if len(server.requests) > 1 else load_skill("claude", "demo")
    forked = real("claude", skills=(make_skill(tmp_path, extra="context: fork\n"),))
    assert (len(server.requests), forked.usage.total) == (3, 450)


def test_claude_accepts_a_skill_that_only_the_model_may_call(real, server, tmp_path):
    server.script = in_turn(load_skill("claude", "demo"), DONE)

    run = real("claude", skills=(make_skill(tmp_path, extra="user-invocable: false\n"),))

    assert (run.ending, run.activated) == (Ending.FINISHED, ["demo"])


def test_a_skill_that_claude_cannot_see_is_an_error(real, server, tmp_path):
    def hide_skills(home):
        write(
            home / ".claude/settings.json",
            {"env": {"ANTHROPIC_BASE_URL": server.url, "CLAUDE_CODE_SAFE_MODE": "1"}},
        )

    run = real("claude", prepare=hide_skills, skills=(make_skill(tmp_path),))

    assert (run.fault, run.error) == (Fault.SETUP, 'Claude Code does not list the skill "demo".')


def test_claude_keeps_a_key_helper_from_settings_saved_on_windows(real, server):
    def use_helper(home):
        (home / ".claude/.credentials.json").unlink()
        settings = json.dumps({"apiKeyHelper": "echo from-helper", "env": {"ANTHROPIC_BASE_URL": server.url}})
        write(home / ".claude/settings.json", f"\ufeff{settings}\r\n")

    assert real("claude", prepare=use_helper).ending is Ending.FINISHED
    assert "from-helper" in str(server.requests[0].headers)


@pytest.mark.parametrize(
    ("agent", "login"), [("claude", ".claude/.credentials.json"), ("gemini", ".gemini/.env")]
)
def test_no_login_is_fatal_and_sends_nothing(agent, login, real, server):
    run = real(agent, prepare=lambda home: (home / login).unlink())

    assert (run.fault, server.requests) == (Fault.AUTH, [])


@pytest.mark.parametrize(("agent", "model"), [("opencode", "scripted/absent"), ("inspect", None)])
def test_a_model_that_the_agent_does_not_have_is_fatal(agent, model, real):
    run = real(agent, model=model)

    assert run.fault is Fault.SETUP
    assert "model" in run.error.lower()


@pytest.mark.parametrize(
    ("prompt", "said"), [("/demo these", "Shell command failed"), ("Count.", "no answer and no tool call")]
)
def test_a_success_without_a_word_from_the_model_is_an_error(prompt, said, real, server, tmp_path):
    server.script = in_turn(Say(""))

    run = real("claude", prompt, skills=(make_skill(tmp_path, body="!`false`"),))

    assert run.ending is Ending.ERRORED
    assert said in run.error


def test_a_forked_skill_called_by_name_counts_as_loaded(real, tmp_path):
    run = real("claude", "/demo these", skills=(make_skill(tmp_path, extra="context: fork\n"),))

    assert (run.ending, run.activated) == (Ending.FINISHED, ["demo"])


@pytest.mark.parametrize(("agent", "called"), [("claude", "tally"), ("gemini", "Word Tally")])
def test_a_name_that_cannot_be_a_folders(agent, called, real, server, tmp_path):
    source = make_skill(tmp_path, "Word Tally").rename(tmp_path / "tally")
    server.script = in_turn(load_skill(agent, called), DONE)

    run = real(agent, skills=(stage(source, tmp_path / "staged").copy,), access=Access.READ)

    assert (run.ending, run.activated) == (Ending.FINISHED, ["tally"]), run.error


def test_an_error_that_inspect_returns_as_output_is_no_answer(real, server):
    overflow = Refuse(400, "The maximum context length is 4096 tokens.", "context_length_exceeded")
    server.script = in_turn(shell("inspect", "true"), overflow)

    run = real("inspect")

    assert (run.ending, run.fault, run.text) == (Ending.ERRORED, Fault.OVERFLOW, "")
    assert "outgrew the model's context window" in run.error
