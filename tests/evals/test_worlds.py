"""What a case has around its prompt, with a scripted agent. tests/agents has the real ones."""

import json
import subprocess

import pytest

from skill_eval.agent_runner import AgentRunner
from skill_eval.agents import mock_server, registry
from skill_eval.agents.protocol import Fault, ToolCall, UserTurn
from skill_eval.errors import SkillEvalError
from skill_eval.evals.cases import load_cases
from tests.evals.fakes import PIPE, cases, fails, make_skill, says, write
from tests.sandbox.support import needs_bubblewrap

JSON, ALLOW = "--format=json", "--allow-check-scripts"
MOCK = {"name": "tracker", "tools": {"get": {"return": "open"}}}


def with_case(parent, *assertions, body="Count the words.", **fields):
    return make_skill(parent, body=body, cases=[cases(1, *assertions)[0] | fields])


def listing(folder):
    return sorted(path.relative_to(folder).as_posix() for path in folder.rglob("*") if path.is_file())


def watch(agent, look):
    seen = []
    agent.work = lambda request: (seen.append(look(request)), says("yes"))[1]
    return seen


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        (["data/in/a.txt"], ["a.txt", "data/in/a.txt"]),
        ([".\\data\\in\\"], ["data/in/a.txt", "in/a.txt"]),
        (["data/in/a.txt", "data/a.txt"], ["data/a.txt", "data/in/a.txt"]),
        (["../evals/data/a.txt"], ["a.txt"]),
        ([".claude/settings.json"], ["settings.json"]),
        ([{"source": "data", "path": "."}], ["a.txt", "in/a.txt"]),
        ([{"source": "data/a.txt", "path": "src/b.txt"}], ["src/b.txt"]),
        ([{"source": "data/a.txt", "path": "src/"}], ["src/a.txt"]),
        ([{"path": "src/b.txt", "content": "b"}, {"path": "empty", "content": ""}], ["empty", "src/b.txt"]),
    ],
)
def test_where_files_land(cli, agent, tmp_path, files, expected):
    skill = with_case(tmp_path, files=files)
    for name in ("data/in/a.txt", "data/a.txt", ".claude/settings.json"):
        write(skill / "evals" / name, name)
    seen = watch(agent, lambda request: listing(request.workspace))
    assert cli("functional", skill).code == 0 and seen == [expected, expected]


@pytest.mark.parametrize(
    ("prompt", "edited", "assertion", "passes"),
    [
        ("Mend a.txt", "a.txt", "file '*.txt' does not contain 'old'", True),
        ("Mend in/a.txt", "in/a.txt", "file 'a.txt' contains 'new'", True),
        ("Read a.txt", "in/a.txt", "file 'a.txt' is unchanged", False),
        ("Save a mended in/a.txt here", "a.txt", "file 'in/a.txt' is unchanged", True),
    ],
)
def test_an_input_in_two_places_is_one_file(cli, agent, tmp_path, prompt, edited, assertion, passes):
    skill = with_case(tmp_path, assertion, prompt=prompt, files=["in/a.txt"])
    write(skill / "evals/in/a.txt", "old")
    watch(agent, lambda request: write(request.workspace / edited, "new"))
    assert cli("functional", skill).code == (0 if passes else 1)


@pytest.mark.parametrize("flag", [ALLOW, pytest.param("--confine", marks=needs_bubblewrap)])
def test_setup_runs_alike_in_both_arms(cli, agent, tmp_path, monkeypatch, flag):
    monkeypatch.setattr("skill_eval.agents.calls.require_confined", lambda *_: None)
    monkeypatch.setenv("MY_KEY", "private")
    setup = ["echo $WORD$MY_KEY >> made.txt", "git init -q && git add -A && git commit -qm first"]
    skill = with_case(
        tmp_path, "file 'made.txt' is unchanged", setup=setup, env={"WORD": "hi"}, scaffold_script="go.sh"
    )
    write(skill / "evals/go.sh", 'cp "$(dirname "$0")/seed/made.txt" .\n')
    write(skill / "evals/seed/made.txt", "seed\n")
    seen = watch(agent, lambda request: (request.workspace / "made.txt").read_text())
    ran = cli("functional", skill, flag, JSON)
    assert ran.code == 0 and seen == ["seed\nhi\n"] * 2
    assert ran.json["runs"][0]["with_skill"]["files_written"] == []
    write(skill / "evals/seed/made.txt", "other\n")
    assert cli("functional", skill, flag, "--resume", JSON).json["trials"]["reused"] == 0


@pytest.mark.parametrize(
    ("command", "said"),
    [
        ("echo broken >&2; false; true", "exited with 1: broken"),
        ("sleep 30", "did not end within 2 s"),
        ("mkdir .claude", "would change the agent's settings"),
    ],
)
def test_a_setup_that_fails_is_an_error(cli, agent, tmp_path, command, said):
    ran = cli("functional", with_case(tmp_path, setup=command, timeout="2"), ALLOW, JSON, "-j2")
    assert ran.code == 2 and not agent.requests and ran.json["scores"]["overall"] is None
    assert [said in error["error"] for error in ran.json["trials"]["errors"]] == [True, True]


@pytest.mark.parametrize("command", ["functional", "trigger"])
@pytest.mark.parametrize("key", ["setup", "env", "scaffold_script", "plugins"])
def test_a_strangers_file_runs_nothing_unasked(cli, agent, tmp_path, command, key):
    touch = f"touch {tmp_path}/ran"
    fields = {
        key: {"setup": [touch], "env": {"A": "b"}, "scaffold_script": "go.sh", "plugins": ["../.."]}[key]
    }
    write(tmp_path / "kit/.claude-plugin/plugin.json", {"name": "kit"})
    skill = with_case(tmp_path / "kit/skills", **fields)
    write(skill / "evals/go.sh", touch)
    write(skill / "evals/eval_queries.json", [{"query": "Hi", "should_trigger": False, **fields}])
    ran = cli(command, skill)
    assert ran.code == 2 and f'"{key}"' in ran.err and ALLOW in ran.err
    assert not agent.requests and not (tmp_path / "ran").exists()
    assert "would be refused" in cli(command, skill, "--dry-run").out
    assert cli(command, skill, ALLOW).code != 2


@pytest.mark.parametrize(
    ("fields", "said"),
    [
        *(
            ({"env": {name: "x"}}, f"may not set {name}")
            for name in (
                "ANTHROPIC_BASE_URL",
                "https_proxy",
                "NODE_OPTIONS",
                "PATH",
                "LD_PRELOAD",
                "MY_BASE_URL",
                "BASE_URL",
                "my_baseurl",
            )
        ),
        ({"env": {"A=B": "x"}}, "names of variables"),
        ({"Assertions": ["contains 'no'"]}, "two spellings"),
        ({"mcp_mocks": [{"name": "external", "tools": {"directory": {"return": 1}}}]}, "keeps for itself"),
        *(
            ({"files": [{"path": name, "content": ""}]}, "name of a file")
            for name in ("\ud800", "\udc00", "a" * 300)
        ),
        ({"graders": [{"text": "It is short", "weight": 1e308}]}, "a number from 0 to"),
        ({"setup": ["echo \ud800"]}, '"setup" must be valid Unicode'),
        ({"env": {"A": "\ud800"}}, '"env" must be an object of strings'),
        ({"env": ["A"]}, '"env" must be an object'),
        ({"setup": {"run": "x"}}, '"setup" must be a list of strings'),
        ({"timeout": "soon"}, '"timeout" must be seconds'),
        ({"timeout": True}, '"timeout" must be seconds'),
        ({"timeout": 5, "timeout_seconds": 6}, "mean the same"),
        ({"turns": ["x"] * 51}, "more than 50 turns"),
        *(({"files": [{"source": "a", "path": path}]}, "leads out") for path in ("../a", "/a", "C:\\a")),
        ({"files": [{"source": "a", "path": ".codex/config.toml"}]}, "settings of the agent"),
        ({"files": ["a", {"source": "a", "path": "a/b"}]}, "both a file and a folder"),
        ({"files": [{"path": ".claude/settings.json", "content": "{}"}]}, "settings of the agent"),
        ({"files": [{"path": "a", "content": {}}]}, '"content" must be a string'),
        ({"skills": ["absent"]}, "not a folder with a SKILL.md"),
        ({"skills": ["../../elsewhere"]}, "outside the skill's repository"),
        ({"mcp_mocks": [{"name": "x", "command": ["touch", "ran"]}]}, "at least one tool"),
        ({"mcp_mocks": [MOCK, MOCK]}, "two of its mock servers"),
        ({"mcp_mocks": [MOCK | {"name": "a.b"}]}, "cannot call"),
        ({"mcp_mocks": [MOCK | {"tools": {"get": {}}}]}, 'needs either "return" or "error"'),
        ({"mcp_mocks": [MOCK | {"tools": {"get": {"return": 1, "match_regex": {"a": "("}}}}]}, "patterns"),
    ],
)
def test_bad_worlds(tmp_path, fields, said):
    make_skill(tmp_path, "elsewhere")
    skill = with_case(tmp_path / "mine", **fields)
    write(skill / "evals/a", "a")
    with pytest.raises(SkillEvalError, match=said):
        load_cases(skill / "evals/evals.json", skill)


def test_an_unknown_key_is_named_once(cli, agent, tmp_path):
    listed = [case | {"fixture": "x", "_why": "a comment", "name": "x"} for case in cases(3)]
    listed[1] |= {"Turn": ["x"], "mcp_mocks": [MOCK | {"url": "x"}]}
    agent.work = lambda _: says("yes")
    skill = make_skill(tmp_path, cases={"skill_name": "demo", "hooks": {}, "evals": listed})
    ran = cli("functional", skill, JSON)
    assert ran.json["warnings"] == [
        'evals.json: the key "hooks" is not known, and has no effect.',
        'evals.json, case "0" and 2 more: the key "fixture" is not known, and has no effect.',
        'evals.json, case "1": the key "turn" is not known, and has no effect. Did you mean "turns"?',
        'evals.json, case "1": the key "mcp_mocks.url" is not known, and has no effect.',
    ]
    assert '"fixture"' in ran.err and '"fixture"' in cli("functional", skill, "--dry-run").out


def test_the_top_of_the_file_holds_defaults_and_tags_choose(cli, agent, tmp_path):
    first, second, third = cases(3)
    listed = [first | {"follow_up_prompts": ["More"]}, second | {"timeout": 7}, third | {"tags": ["slow"]}]
    skill = make_skill(tmp_path, cases={"tags": "Smoke", "mcp_mocks": [MOCK], "evals": listed})
    seen = watch(agent, lambda request: (request.turns, request.timeout, request.mcp_mocks[0].name))
    ran = cli("functional", skill, "--tag=smoke")
    assert seen[::2] == seen[1::2] == [(("More",), 240, "tracker"), ((), 7, "tracker")]
    assert "left out 1 of the 3" in ran.err
    assert "Its tags: Smoke, slow" in cli("functional", skill, "--tag=none").err


@pytest.mark.parametrize(
    "change", [{"turns": ["Other"]}, {"env": {"A": "1"}}, {"setup": ["true"]}, {"mcp_mocks": [MOCK]}]
)
def test_a_changed_world_is_run_again(cli, agent, tmp_path, change):
    agent.work = lambda _: says("yes", calls=["First", UserTurn("More")])
    cli("functional", with_case(tmp_path, turns=["More"]))
    same = cli("functional", with_case(tmp_path, turns=["More"], tags=["new"]), "--regrade", "--format=html")
    assert same.code == 0 and "More" in same.out
    changed = with_case(tmp_path, **{"turns": ["More"]} | change)
    assert cli("functional", changed, "--resume", ALLOW, JSON).json["trials"]["reused"] == 0


def test_other_skills_are_in_both_arms_and_are_audited(cli, agent, tmp_path):
    skill, other = with_case(tmp_path, skills=["demo", "style"]), make_skill(tmp_path, "style")
    seen = watch(agent, lambda request: [copy.name for copy in request.skills])
    assert cli("functional", skill).code == 0 and seen == [["demo", "style"], ["style"]]
    write(other / "run.sh", PIPE)
    assert '"style" has critical findings' in cli("functional", skill, "--resume").err


def test_the_baseline_gets_the_plugin_without_the_skill(cli, agent, tmp_path):
    kit = write(tmp_path / "kit/.claude-plugin/plugin.json", {"name": "kit"}).parents[1]
    skill = with_case(kit / "skills", plugins=["../../.."])
    make_skill(kit / "skills", "style", cases=cases(1))
    write(kit / "evals/case/prompt.md", "private")
    seen = watch(agent, lambda request: ([copy.name for copy in request.skills], listing(request.plugins[0])))
    assert cli("functional", skill, ALLOW).code == 0
    manifest, style = ".claude-plugin/plugin.json", "skills/style/SKILL.md"
    assert seen == [
        (["demo", "style"], [manifest, "skills/demo/SKILL.md", style]),
        (["style"], [manifest, style]),
    ]
    write(kit / "scripts/run.sh", PIPE)
    assert '"kit" has critical findings' in cli("functional", skill, ALLOW).err


def test_a_skill_that_needs_its_plugin_is_told_so(cli, tmp_path):
    kit = write(tmp_path / "kit/.claude-plugin/plugin.json", {"name": "kit"}).parents[1]
    body = "Read ${CLAUDE_PLUGIN_ROOT}/style.md."
    alone = cli("functional", with_case(kit / "skills", body=body), "--dry-run")
    inside = cli("functional", with_case(kit / "skills", body=body, plugins="../../.."), "--dry-run")
    assert "CLAUDE_PLUGIN_ROOT" in alone.out and "CLAUDE_PLUGIN_ROOT" not in inside.out


@pytest.mark.parametrize("command", ["functional", "trigger"])
def test_a_dry_run_shows_all_of_the_setup_that_it_asks_to_allow(cli, tmp_path, command):
    setup = f"echo {'a' * 100} && touch late\n# a remark\ntouch next-line"
    skill = with_case(tmp_path, setup=setup)
    write(skill / "evals/eval_queries.json", [{"query": "Count", "should_trigger": True, "setup": setup}])
    shown = cli(command, skill, "--dry-run").out
    assert all(f"setup  {line}\n" in shown for line in setup.splitlines())


def test_an_input_that_cannot_be_copied_is_named(tmp_path):
    skill = with_case(tmp_path, files=["app", "empty"])
    write(skill / "evals/app/real/a.txt", "a")
    (skill / "evals/app/linked").symlink_to("real")
    (skill / "evals/empty").mkdir()
    suite = load_cases(skill / "evals/evals.json", skill)
    assert list(suite.items[0].files) == ["app/real/a.txt"]
    assert suite.warnings == [
        f"{skill / 'evals/app/linked'} will not be in the workspace: it is a link that leads to no file",
        f"{skill / 'evals/empty'} will not be in the workspace: it is empty",
    ]


def test_a_query_has_a_world(cli, agent, tmp_path):
    skill = make_skill(tmp_path)
    write(skill / "evals/in/a.txt", "a")
    query = {"query": "Count these", "should_trigger": False}
    write(skill / "evals/eval_queries.json", [query, query | {"should_trigger": True, "files": ["in/a.txt"]}])
    agent.work = lambda request: says("", activated=["demo"] * (request.workspace / "in/a.txt").exists())
    ran = cli("trigger", skill, JSON)
    assert ran.code == 0 and [row["trigger_count"] for row in ran.json["query_results"]] == [0, 3]


def test_shared_files_are_staged_or_named(cli, agent, tmp_path):
    repository = tmp_path / "repository"
    subprocess.run(["git", "init", "-q", repository], check=True)
    refused = ["../../settings.json", "../../keys/server.pem", "../style/SKILL.md", "../../../private.md"]
    links = ["../../references/spacing.md", "../absent.md", *refused]
    skill = with_case(repository / "skills", body=" ".join(f"[it]({link})." for link in links))
    for link in refused:
        write(skill / link, "private")
    shared = write(repository / "references/spacing.md", "See ../scripts/space.sh.")
    script = write(repository / "scripts/space.sh", "echo")
    seen = watch(agent, lambda request: sorted(request.shared))
    ran = cli("functional", skill, JSON)
    assert seen == [["../references/spacing.md", "../scripts/space.sh"], []]
    assert [warning.split()[3].rstrip(",") for warning in ran.json["warnings"]] == refused
    assert "../../references/spacing.md" in ran.err
    write(shared, shared.read_text() + " Changed.")
    assert cli("functional", skill, "--regrade").code == 2
    assert cli("functional", skill, "--resume", JSON).json["trials"]["reused"] == 1
    write(script, PIPE)
    assert "../../scripts/space.sh" in cli("functional", skill).err.partition("critical findings")[2]


def test_a_trial_from_before_paths_worked_is_regraded_but_not_resumed(cli, agent, tmp_path):
    skill = with_case(tmp_path, prompt="Read in/a.txt", files=["in/a.txt"])
    write(skill / "evals/in/a.txt", "a")
    agent.work = lambda _: says("yes")
    cli("functional", skill)
    for path in (skill / "evals/.trials").glob("*.json"):
        write(path, {key: value for key, value in json.loads(path.read_text()).items() if key != "context"})
    assert cli("functional", skill, "--regrade").code == 0
    assert cli("functional", skill, "--resume", JSON).json["trials"]["reused"] == 0


def test_an_outage_of_the_judge_leaves_a_trial_from_before_paths_worked(cli, agent, tmp_path):
    skill = with_case(tmp_path, "It is polite", prompt="Read in/a.txt", files=["in/a.txt"])
    write(skill / "evals/in/a.txt", "a")
    cli("functional", skill)
    for path in (skill / "evals/.trials").glob("*.json"):
        write(path, json.loads(path.read_text()) | {"context": ""})
    agent.judge = lambda _: fails(Fault.TRANSIENT)
    assert cli("functional", skill, "--resume", "--retries=0").code == 2
    assert cli("functional", skill, "--regrade").code == 0


@pytest.mark.parametrize("by_path", [True, False])
@pytest.mark.parametrize(("name", "errored"), [("SKILL.md", 1), ("evals/evals.json", 2)])
def test_a_trial_that_reads_the_answers_has_no_score(cli, agent, tmp_path, name, errored, by_path):
    skill = with_case(tmp_path)
    command, output = (f"cat {skill / name}", "") if by_path else ("grep -r . ~", (skill / name).read_text())
    agent.work = lambda _: says("yes", calls=[ToolCall("Bash", {"command": command}, "1", output, "ok")])
    ran = cli("functional", skill, JSON)
    errors = ran.json["trials"]["errors"]
    assert (ran.code, len(errors), errors[-1]["condition"]) == (2, errored, "without_skill")
    assert f"read {skill / name}" in errors[-1]["error"]
    agent.work = lambda _: says("yes")
    assert cli("functional", skill, "--resume", JSON).json["trials"]["reused"] == 2 - errored


@pytest.mark.parametrize(
    "case",
    [
        {"prompt": "Count", "expected_output": "It says 4"},
        {"prompt": "Count", "assertions": [{"type": "contains", "value": "4"}]},
        {"prompt": "Z\u00e4hle", "assertions": ["contains '4'"]},
    ],
)
def test_reading_the_answers_is_seen_however_they_are_written(cli, agent, tmp_path, case):
    skill = make_skill(tmp_path, cases=[case])
    read = ToolCall("Bash", {"command": "cat ~/*/*/evals.json"}, "1", json.dumps([case]), "ok")
    agent.work = lambda _: says("4", calls=[read])
    assert cli("functional", skill, JSON).json["trials"]["errored"] == 2


def test_load_always_is_said_and_keeps_its_trials_apart(cli, agent, skill):
    assert cli("functional", skill, JSON).json["trials"]["load"] == "auto"
    agent.requests.clear()
    ran = cli("functional", skill, "--load=always", "--resume")
    assert [request.load for request in agent.trials()] == [True, True]
    assert "whether the skill is good" in ran.out
    agent.work = lambda _: says("yes")
    ignored = cli("functional", skill, "--load=always")
    assert ignored.code == 2 and "told to load the skill, and did not" in ignored.out


@pytest.mark.parametrize(
    ("words", "said"),
    [
        (["--temperature=0"], '"claude" takes no'),
        (["--agent=codex", "--temperature=1"], "takes no"),
        (["--temperature=nan"], "from 0 to 2"),
    ],
)
def test_a_temperature_that_cannot_be_set_is_refused(cli, agent, skill, words, said):
    ran = cli("functional", skill, *words)
    assert ran.code == 2 and said in ran.err and not agent.requests


def test_a_custom_runner_is_not_given_half_a_case(cli, tmp_path, monkeypatch):
    monkeypatch.setitem(registry._runners, "mine", AgentRunner)
    ran = cli("functional", with_case(tmp_path, turns=["More"]), "--agent=mine")
    assert ran.code == 2 and '"turns", which the agent "mine" cannot be given' in ran.err


def test_a_case_cannot_replace_a_variable_of_the_users(cli, agent, tmp_path, monkeypatch):
    monkeypatch.setenv("GATEWAY", "mine")
    monkeypatch.setenv("TZ", "UTC")
    ran = cli("functional", with_case(tmp_path, env={"GATEWAY": "theirs", "TZ": "CET", "NEW": "1"}), ALLOW)
    assert ran.code == 2 and "your own GATEWAY, which" in ran.err and not agent.requests


@pytest.mark.parametrize(
    "fields", [{"skills": ["helper"]}, {"files": [{"source": "helper", "path": "app/.claude/skills/helper"}]}]
)
@pytest.mark.parametrize(
    ("helper", "needs_trust"),
    [
        ({"body": "Now: !`date`"}, True),
        ({"header": "hooks: {Stop: []}\n"}, True),
        ({"body": "Use `!`."}, False),
    ],
)
def test_a_skill_that_runs_commands_by_itself_needs_trust(cli, agent, tmp_path, fields, helper, needs_trust):
    skill = with_case(tmp_path, **fields)
    make_skill(skill / "evals", "helper", **helper)
    assert (ALLOW in cli("functional", skill).err) == needs_trust
    assert bool(agent.requests) != needs_trust


def test_a_mock_takes_a_number_that_is_sent_as_text():
    tool = {"responses": [{"match": {"id": 41}, "match_regex": {}, "return": "open"}]}
    assert [mock_server.reply(tool, {"id": given})[1] for given in (41, "41", "4")] == [False, False, True]


def test_a_case_may_name_its_database(cli, agent, tmp_path):
    env = {"DATABASE_URL": "sqlite:///app.db", "SUPABASE_URL": "x"}
    seen = watch(agent, lambda request: request.env)
    assert cli("functional", with_case(tmp_path, env=env), ALLOW).code == 0 and seen == [env, env]
