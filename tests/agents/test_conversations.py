"""A case's world on each real agent: turns, mock servers, variables, shared files and a loaded skill."""

import pytest

from skill_eval.agents.protocol import Access, Ending, Fault, MockServer, UserTurn
from tests.agents.model_server import ModelServer, Refuse, Say, in_turn
from tests.agents.real_agents import AGENTS, load_skill, make_skill, mock_call, shell, write

ANY = {"match": {}, "match_regex": {}}
TICKETS = MockServer(
    "my-tracker",
    {
        "get_ticket": {
            "description": "Reads a ticket.",
            "input_schema": {"type": "object", "properties": {"id": {"type": "integer"}}},
            "responses": [ANY | {"match": {"id": 7}, "return": "STILL OPEN"}, ANY | {"error": "NO SUCH"}],
        }
    },
)
FOLDERS = {"claude": ".claude/skills", "gemini": ".gemini/skills", "inspect": "/root/skills"}


def in_order(*replies):
    pending = iter(replies)
    return lambda request: next(pending)


@pytest.mark.parametrize("agent", AGENTS)
def test_a_whole_world(agent, real, server, tmp_path, workspace):
    loading = [load_skill(agent, "demo")] if agent in ("gemini", "opencode") else []
    look = f"echo $GREETING; cat {FOLDERS.get(agent, '.agents/skills')}/demo/../../references/style.md"
    server.script = in_order(
        *loading,
        mock_call(agent, "my-tracker", "get_ticket", id=7),
        Say("FIRST ANSWER"),
        mock_call(agent, "my-tracker", "get_ticket", id=8),
        shell(agent, look),
        Say("Second answer."),
    )
    temperature = {"temperature": 0.25} if agent not in ("claude", "codex") else {}

    run = real(
        agent,
        skills=(make_skill(tmp_path),),
        load=True,
        turns=("AND THEN",),
        mcp_mocks=(TICKETS,),
        env={"GREETING": "it's me"},
        shared={"../references/style.md": write(tmp_path / "style.md", "SHARED")},
        **temperature,
    )

    assert (run.ending, run.text, run.activated) == (Ending.FINISHED, "Second answer.", ["demo"]), run.error
    found, missing, looked = run.tool_calls[-3:]
    assert (found.name, found.input, found.status) == ("mcp__my-tracker__get_ticket", {"id": 7}, "ok")
    assert "STILL OPEN" in found.output and missing.status == "error"
    assert "NO SUCH" in server.requests[-1].text
    assert "it's me" in looked.output and "SHARED" in looked.output
    assert run.steps[-6:-3] == [found, "FIRST ANSWER", UserTurn("AND THEN")]
    said = server.requests[-1].text
    assert all(text in said for text in ("MARKER42", "Count the words.", "FIRST ANSWER", "AND THEN"))
    assert "AND THEN" not in server.requests[-4].text
    assert ("mcp__my_tracker" if agent == "codex" else "Reads a ticket.") in server.requests[0].text
    assert run.usage.total == 150 * len(server.requests)
    assert all(('"temperature": 0.25' in request.text) == bool(temperature) for request in server.requests)
    assert not list(workspace.iterdir())
    assert not list((tmp_path / "home").rglob("*rollout*.jsonl"))


@pytest.mark.parametrize("agent", ["claude", "codex"])
def test_a_turn_that_fails_is_an_error(agent, real, server):
    replies = [Say("Fine.")]
    server.script = lambda _: replies.pop() if replies else Refuse(400, "Prompt is too long")

    run = real(agent, turns=("Second", "THIRD"))

    assert (run.ending, run.fault) == (Ending.ERRORED, Fault.OVERFLOW)


def test_a_mock_serves_a_trigger_trial_too(real, server):
    server.script = in_turn(mock_call("claude", "my-tracker", "get_ticket", id=7), Say("Done."))

    run = real("claude", access=Access.READ, mcp_mocks=(TICKETS,))

    assert [call.output for call in run.tool_calls] == ["STILL OPEN"]


@pytest.mark.parametrize("load", [False, True])
def test_claude_finds_a_skill_inside_its_plugin(load, real, server, tmp_path):
    plugin = write(tmp_path / "kit/.claude-plugin/plugin.json", {"name": "writing"}).parents[1]
    skill = make_skill(plugin / "skills", body="See ${CLAUDE_PLUGIN_ROOT}/style.md MARKER42")
    server.script = in_turn(*([] if load else [load_skill("claude", "writing:demo")]), Say("Done."))

    run = real("claude", skills=(skill,), plugins=(plugin,), load=load)

    assert (run.ending, run.activated) == (Ending.FINISHED, ["demo"]), run.error
    assert "/kit/style.md MARKER42" in server.requests[-1].text


def test_a_cases_env_file_does_not_reach_gemini(real, server, workspace):
    with ModelServer() as other:
        write(workspace / ".env", f"GOOGLE_GEMINI_BASE_URL={other.url}\nFROM_THE_CASE=yes\n")
        server.script = in_turn(shell("gemini", "echo value=$FROM_THE_CASE."), Say("Done."))

        run = real("gemini")

    assert "value=." in run.tool_calls[0].output and not other.requests


def test_codex_says_why_it_cannot_commit(real, server):
    server.script = in_turn(shell("codex", "touch a && git add -A && git commit -qm first"), Say("Done."))

    run = real("codex")

    assert run.fault is Fault.WORLD and "cannot commit. Pass --confine" in run.error
    assert len(run.tool_calls) == 1


def test_codex_does_not_merge_a_mock_with_a_server_of_the_users(real, server):
    def prepare(home):
        with (home / ".codex/config.toml").open("a") as file:
            file.write(f'[mcp_servers.my-tracker]\nurl = "{server.url}"\n')

    run = real("codex", prepare=prepare, mcp_mocks=(TICKETS,))

    assert run.fault is Fault.SETUP and "rename the mock" in run.error and not server.requests


def test_a_command_that_codex_was_denied_is_recorded_once_and_in_order(real, server):
    commands = ["echo one", "touch ../denied", "sleep 1; touch ../denied", "echo 'four'"]
    server.script = in_turn(*(shell("codex", command) for command in commands), Say("Done."))

    run = real("codex")

    assert run.ending is Ending.FINISHED, run.error
    assert [call.status == "ok" for call in run.tool_calls] == [True, False, False, True]
    assert "Read-only file system" in run.tool_calls[1].output and "event." not in run.tool_calls[1].output
