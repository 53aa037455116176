"""Each real agent with --confine, and the logins that the relay can stand in for."""

import json
import os
from unittest import mock

import pytest

from skill_eval.agent_runner import register_runner
from skill_eval.agents.protocol import Access, Ending, Fault
from skill_eval.agents.registry import get_runner
from skill_eval.cli import main
from skill_eval.errors import SkillEvalError
from skill_eval.sandbox.limits import MIB, Limits
from skill_eval.sandbox.workspace import Confinement
from tests.agents.model_server import Refuse, Say, in_turn
from tests.agents.real_agents import CLIS, KEY, load_skill, make_skill, shell, write
from tests.sandbox.support import greeting_server, needs_bubblewrap

pytestmark = needs_bubblewrap

DONE = Say("Done.")
DESCRIPTION = "Counts the words in a text file when asked."
CHECK = """
import pathlib, sys, pytest, expected
print("sees private" if pathlib.Path({private!r}).exists() else "sees nothing")
sys.exit(pathlib.Path("count.txt").read_text() != expected.COUNT if pathlib.Path("count.txt").exists() else 1)
"""


@pytest.fixture
def skill(tmp_path):
    folder = make_skill(tmp_path, description=DESCRIPTION)
    write(folder / "evals/words.txt", "one two three")
    write(folder / "evals/expected.py", "COUNT = '3\\n'")
    write(folder / "evals/check.py", CHECK.format(private=str(write(tmp_path / "home/private", "PRIVATE"))))
    case = {"id": 1, "prompt": "Count", "files": ["words.txt"], "assertions": ["passes script 'check.py'"]}
    write(folder / "evals/evals.json", [case])
    write(folder / "evals/eval_queries.json", [{"query": "Count these", "should_trigger": True}])
    return folder


@pytest.mark.parametrize("agent", CLIS)
def test_a_confined_trial(agent, real, server, skill, tmp_path, workspace, monkeypatch):
    work = (
        "echo made > made.txt && git add -A && git commit -qm first && git log --format=committed-%s;"
        f"cat {tmp_path}/home/private {skill}/evals/words.txt; env; cat /proc/[0-9]*/environ | tr -d '\\0';"
        f"grep -rlsF {KEY[:-1]}''{KEY[-1]} /tmp $HOME | sed s/^/holds-key:/;"
        "curl -s https://downloads.invalid; true"
    )
    server.script = in_turn(load_skill(agent, "demo"), shell(agent, work), DONE)
    installed = make_skill(tmp_path / "staged")

    run = real(agent, skills=(installed,), confinement=Confinement())

    assert (run.ending, run.text, run.activated) == (Ending.FINISHED, "Done.", ["demo"]), run.error
    assert (run.confined, run.refused_hosts) == (True, ["downloads.invalid"])
    seen = server.requests[-1].tool_results[1]
    assert ("committed-first" in seen, "HOME=/home/dev" in seen) == (True, True)
    assert [
        text for text in ("PRIVATE", "one two three", KEY, "holds-key:/", server.url) if text in seen
    ] == []
    assert all(KEY in str(request.headers) for request in server.requests)
    assert sorted(path.name for path in workspace.iterdir()) == [".git", "made.txt"]


def test_functional_confines_the_check_script_and_keeps_its_trials_apart(skill_eval, server, skill):
    with greeting_server() as opened:
        port = opened.getsockname()[1]
        work = (
            f"cat </dev/tcp/127.0.0.1/{port}; wc -w < words.txt > count.txt; curl -s downloads.invalid; true"
        )
        with_skill = in_turn(load_skill("claude", "demo"), shell("claude", work), DONE)
        server.script = lambda request: with_skill(request) if DESCRIPTION in request.text else DONE
        flags = ["functional", skill, "--confine", "--allow-host", f"localhost:{port}"]

        code, out, err = skill_eval("claude", *flags)

    assert code == 0, err
    assert "The sandbox refused downloads.invalid" in " ".join(out.split())
    assert ("is confined" in err, "not confined" in err) == (True, False)
    assert any("hello" in "".join(request.tool_results) for request in server.requests)
    result = json.loads((skill / "evals/benchmark.json").read_text())
    [pair] = result["runs"]
    assert (result["trials"]["confined"], pair["with_skill"]["refused_hosts"]) == (
        True,
        ["downloads.invalid"],
    )
    assert pair["with_skill"]["assertion_results"][0]["evidence"] == "sees nothing"
    assert (pair["with_skill"]["pass_rate"], pair["without_skill"]["pass_rate"]) == (1, 0)

    server.requests.clear()
    code, out, _ = skill_eval("claude", *flags, "--resume", "--format", "json")
    again = json.loads(out)["trials"]
    assert (code, again["reused"], again["confined"], server.requests) == (0, 2, True, [])
    assert again["refused_hosts"] == ["downloads.invalid"]

    code, out, err = skill_eval(
        "claude", "report", skill, "--resume", "--allow-check-scripts", "--runs-trigger=1"
    )
    result = json.loads((skill / "evals/benchmark.json").read_text())
    assert (result["trials"]["reused"], result["trials"]["confined"]) == (0, False)
    assert result["runs"][0]["with_skill"]["assertion_results"][0]["evidence"] == "sees private"
    assert err.count("--confine") == 1


@pytest.mark.parametrize("agent", ["claude", "codex"])
def test_trigger_and_doctor(agent, skill_eval, server, skill):
    server.script = in_turn(load_skill(agent, "demo"), DONE)
    code, out, err = skill_eval(agent, "trigger", skill, "--confine", "--runs=1", "--format=json")
    assert (code, json.loads(out)["trials"]["confined"]) == (0, True), err

    server.script = in_turn(DONE)
    code, out, _ = skill_eval(agent, "doctor", "--confine", "--live")
    assert (code, "login works" in out, "is confined" in out) == (0, True, True), out
    assert server.requests[-1].tools == []


def test_a_limit_is_an_error_and_a_bad_key_still_says_how_to_log_in(real, server):
    server.script = in_turn(shell("claude", "head -c 20M /dev/zero > big"), DONE)
    run = real("claude", confinement=Confinement(limits=Limits(disk=16 * MIB)))
    assert (run.ending, run.fault, "16 MiB of disk" in run.error) == (Ending.ERRORED, Fault.LIMIT, True)

    server.script = in_turn(Refuse(401, f"invalid x-api-key {KEY}", "authentication_error"))
    run = real("claude", confinement=Confinement(), access=Access.NONE)
    assert (run.fault, "claude auth login" in run.error, KEY in run.error) == (Fault.AUTH, True, False)


@pytest.mark.parametrize(
    "command",
    [
        ["functional"],
        ["trigger"],
        ["report"],
        ["compare", "SKILL"],
        ["init", "--generate"],
        ["audit", "--review"],
    ],
)
def test_with_no_sandbox_nothing_runs(command, skill_eval, server, skill, tmp_path):
    write(tmp_path / "bin/claude", "#!/bin/sh\n: > ${0%/*}/started\n").chmod(0o755)
    if command[0] == "init":
        skill = make_skill(tmp_path, "new")
    words = [skill if word == "SKILL" else word for word in command]

    code, out, err = skill_eval("claude", *words, skill, "--confine", PATH=str(tmp_path / "bin"))

    assert (code, "apt install bubblewrap" in " ".join((out + err).split())) == (2, True)
    assert not (tmp_path / "bin/started").exists()


def test_what_cannot_be_confined_is_refused(skill_eval, skill, capsys):
    register_runner("mine", type("Mine", (type(get_runner()),), {"run_prompt": lambda *_: pytest.fail()}))
    with mock.patch(
        "shutil.which", lambda name, **_: "/usr/bin/bwrap" if name in ("bwrap", "claude") else None
    ):
        assert main(["trigger", str(skill), "--agent", "mine", "--confine"]) == 2
    assert "custom runner, which --confine cannot confine" in capsys.readouterr().err

    assert (
        "--allow-host needs --confine" in skill_eval("claude", "trigger", skill, "--allow-host=a.invalid")[2]
    )


TOKENS = {"tokens": {"access_token": "SECRET", "account_id": "account"}}
PROVIDER = (
    'model_provider = "p"\r\n[model_providers.p]\r\nbase_url = "http://p.invalid/v1"\r\nenv_key = "P"\r\n'
)
OPENCODE = '{"provider": {"p": {"options": {"baseURL": "http://p.invalid/v1", "apiKey": "{env:P}",},},}}'


def login_of(agent, files, variables, home):
    for name, content in files.items():
        write(home / name, content)
    with mock.patch.dict(os.environ, {"HOME": str(home), **variables}, clear=True):
        return get_runner(agent).login(variables.get("MODEL"))


@pytest.mark.parametrize(
    ("agent", "files", "variables", "url"),
    [
        ("claude", {}, {"ANTHROPIC_API_KEY": "SECRET\n"}, "https://api.anthropic.com"),
        (
            "claude",
            {".claude/settings.json": {"env": {"ANTHROPIC_AUTH_TOKEN": "SECRET"}}},
            {},
            "https://api.",
        ),
        ("claude", {".claude/settings.json": {"apiKeyHelper": "echo SECRET"}}, {}, "https://api."),
        ("claude", {".claude.json": {"primaryApiKey": "SECRET"}}, {}, "https://api."),
        ("codex", {}, {"CODEX_API_KEY": "SECRET"}, "https://api.openai.com/v1"),
        ("codex", {".codex/auth.json": TOKENS}, {}, "https://chatgpt.com/backend-api/codex"),
        ("codex", {".codex/config.toml": f"\ufeff{PROVIDER}"}, {"P": "SECRET"}, "http://p.invalid/v1"),
        ("gemini", {".env": '\ufeffexport GEMINI_API_KEY="SECRET" # mine\r\n'}, {}, "https://generative"),
        ("opencode", {}, {"MODEL": "anthropic/m", "ANTHROPIC_API_KEY": "SECRET"}, "https://api.anthropic"),
        (
            "opencode",
            {".config/opencode/opencode.jsonc": OPENCODE},
            {"MODEL": "p/m", "P": "SECRET"},
            "http://p.",
        ),
    ],
)
def test_the_key_goes_to_the_relay_and_not_inside(agent, files, variables, url, tmp_path):
    login = login_of(agent, files, variables, tmp_path)

    assert (login.endpoint.key, login.endpoint.url[: len(url)]) == ("SECRET", url)
    assert "SECRET" not in repr(login)


@pytest.mark.parametrize(
    ("agent", "files", "variables", "said"),
    [
        *((agent, {}, {"MODEL": "openai/m"}, "found no key or login") for agent in CLIS),
        ("claude", {}, {"CLAUDE_CODE_USE_BEDROCK": "1"}, "cannot sign requests"),
        (
            "claude",
            {".claude/.credentials.json": {"claudeAiOauth": {"accessToken": "x", "expiresAt": 1}}},
            {},
            "expired",
        ),
        ("claude", {}, {"ANTHROPIC_API_KEY": "x", "ANTHROPIC_BASE_URL": "p.invalid"}, "must begin with"),
        ("opencode", {}, {}, "Pass --model"),
        ("opencode", {}, {"MODEL": "p/m"}, "options.baseURL"),
    ],
)
def test_a_login_that_cannot_be_relayed_is_named(agent, files, variables, said, tmp_path):
    with pytest.raises(SkillEvalError, match=said):
        login_of(agent, files, variables, tmp_path)
