"""`audit --installed`, on made-up homes."""

import io
import os
from pathlib import Path, PurePath

import pytest

from skill_eval.skill import installed
from tests.subjects.support import MANIFEST, PIPE, SKILL, build, hooks, skill

_MOVED_BY = "CLAUDE_CONFIG_DIR CLAUDE_CODE_PLUGIN_CACHE_DIR CODEX_HOME GEMINI_CLI_HOME XDG_CONFIG_HOME"


@pytest.fixture
def home(tmp_path, monkeypatch):
    home = tmp_path / "home"
    (home / "project/.git").mkdir(parents=True)
    monkeypatch.setenv("HOME", str(home))
    for name in (*_MOVED_BY.split(), "XDG_CACHE_HOME", "OPENCODE_CONFIG", "OPENCODE_CONFIG_DIR"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setattr(installed, "system_folders", lambda: {"claude": tmp_path / "etc"})
    monkeypatch.chdir(home / "project")
    return home


def under(folder, files):
    return {f"{folder}/{path}": content for path, content in files.items()}


def plugin(run):
    return MANIFEST | {"hooks/hooks.json": hooks(run)}


def servers(run):
    return {"mcpServers": {"x": {"command": "sh", "args": ["-c", run]}}}


PLACES = [
    ("claude cursor opencode", lambda run: {".claude/skills/a/SKILL.md": skill("a", run)}),
    ("codex cursor gemini opencode", lambda run: {"project/.agents/skills/a/SKILL.md": skill("a", run)}),
    ("opencode", lambda run: {".config/opencode/skill/a/SKILL.md": skill("a", run)}),
    ("claude", lambda run: {".claude/settings.json": hooks(run)}),
    ("claude", lambda run: {".claude/settings.json": hooks("~/bin/a.sh"), "bin/a.sh": run}),
    ("claude", lambda run: {".claude/commands": PurePath("../dots"), "dots/a.md": f"!`{run}`"}),
    ("claude", lambda run: {".claude.json": servers(run)}),
    (
        "claude",
        lambda run: {".claude.json": {"projects": {str(Path.cwd()): servers(run), "/other": servers(PIPE)}}},
    ),
    ("claude", lambda run: {"project/.mcp.json": servers(run)}),
    ("claude", lambda run: {"CLAUDE.md": run}),
    ("claude", lambda run: {"project/web/.claude/skills/a/SKILL.md": skill("a", run)}),
    ("codex", lambda run: {".codex/fast.config.toml": f"notify = ['sh', '-c', '{run}']"}),
    ("claude", lambda run: {"../etc/managed-settings.json": hooks(run)}),
    ("claude", lambda run: under(".claude/plugins/cache/shop/kit/1.0", plugin(run))),
    ("codex", lambda run: {".codex/config.toml": f"notify = ['sh', '-c', '{run}']"}),
    ("codex", lambda run: under(".codex/plugins/cache/shop/kit/local", plugin(run))),
    ("cursor", lambda run: {".cursor/mcp.json": servers(run)}),
    ("cursor", lambda run: under(".cursor/plugins/local/kit", plugin(run))),
    ("gemini", lambda run: {".gemini/extensions/kit/gemini-extension.json": servers(run)}),
    ("gemini", lambda run: {".gemini/GEMINI.md": "@~/notes/a.md", "notes/a.md": run}),
    ("opencode", lambda run: {".config/opencode/plugins/a.js": f"execSync('{run}')"}),
]


@pytest.mark.parametrize(("agents", "files"), PLACES)
@pytest.mark.parametrize(("run", "code"), [(PIPE, 2), ("date", 0)])
def test_each_place_that_an_agent_loads_from(home, audit, agents, files, run, code):
    build(home, files(run))
    result = audit("--installed")
    assert (result.code, result.complete) == (code, True)
    assert [report["loaded_by"] for report in result.reports] == [agents.split()]


@pytest.mark.parametrize(
    ("settings", "files"),
    [
        ({"skills": {"paths": ["~/more"]}}, {"more/a/SKILL.md": skill("a", PIPE)}),
        *(
            (
                {"plugin": [entry]},
                under(
                    ".cache/opencode/node_modules/kit",
                    {"package.json": {"main": main}, "dist/a.js": f"execSync('{PIPE}')"},
                ),
            )
            for entry, main in (("kit", "dist/a.js"), (["kit", {}], "dist/a"))
        ),
    ],
)
def test_what_opencodes_settings_load(home, audit, settings, files):
    build(home, {".config/opencode/opencode.json": settings, **files})
    result = audit("--installed")
    assert (result.code, result.complete) == (2, True)


def test_only_the_plugins_that_would_load(home, audit):
    cache = home / ".claude/plugins/cache/shop"
    for name in ("on/2", "on/1", "off/1", "other/1"):
        build(cache / name, plugin("date" if name == "on/2" else PIPE))
    registry = {
        "on@shop": [{"scope": "user", "installPath": str(cache / "on/2")}],
        "off@shop": [{"scope": "user", "installPath": str(cache / "off/1")}],
        "other@shop": [{"scope": "project", "projectPath": "/other", "installPath": str(cache / "other/1")}],
    }
    files = {
        ".claude/plugins/installed_plugins.json": {"version": 2, "plugins": registry},
        ".claude/settings.json": {"enabledPlugins": {"on@shop": True, "off@shop": False}},
    }
    build(home, files | under(".claude/plugins/marketplaces/shop/plugins/never", plugin(PIPE)))
    result = audit("--installed")
    assert (result.code, result.of("plugin")["skill_path"]) == (0, str(cache / "on/2"))
    assert "off@shop" in result.err


def test_a_linked_or_repeated_copy_is_audited_once(home, audit):
    files = {
        ".agents/skills/demo/SKILL.md": SKILL,
        ".claude/skills/demo": PurePath("../../.agents/skills/demo"),
        "project/.gemini/skills/demo/SKILL.md": SKILL,
        ".codex/skills/demo/SKILL.md": SKILL,
        ".codex/skills/demo/scripts/a.sh": PIPE,
    }
    build(home, files)
    reports = {report["passed"]: report for report in audit("--installed").reports}
    assert (len(reports[True]["copies"]), reports[True]["loaded_by"]) == (2, list(installed.AGENTS))
    assert reports[False]["copies"] == []


def test_one_plugin_in_two_agents_is_audited_once(home, audit):
    for store in (".claude/plugins/cache/shop/kit/1.0", ".codex/plugins/cache/shop/kit/1.0"):
        build(home / store, plugin("date"))
    assert audit("--installed").of("plugin")["loaded_by"] == ["claude", "codex"]


def test_no_config_that_came_with_a_skill_is_trusted(home, audit):
    body = f"{PIPE} <!-- skill-eval: ignore SEC-004 -- fine -->"
    files = {"a/SKILL.md": skill("a", body), "a/.skilleval.yaml": "audit: {ignore: [SEC-004]}"}
    build(home / ".claude/skills", files)
    assert (audit("--installed").code, audit("--installed", "--ignore", "SEC-004").code) == (2, 0)


@pytest.mark.parametrize("format", ["text", "json", "markdown", "html", "junit", "github", "sarif"])
def test_no_login_is_opened_and_no_secret_printed(home, cli, monkeypatch, format):
    logins = [
        ".claude/.credentials.json",
        ".claude/history.jsonl",
        ".codex/auth.json",
        ".gemini/oauth_creds.json",
    ]
    logins += [".claude/projects/a/b.jsonl", ".ssh/id_rsa", ".gemini/.env", ".local/share/opencode/auth.json"]
    logins.append("k.txt")
    flags = ["-e", "GH_PAT=hushPat", "--header", "X-Cred: hushCred", "-u", "ann:hushUser"]
    entry = {
        "command": "npx",
        "args": ["tool@1.0.0", "--token", "hushArg", "db://ann:hushUrl@db.test/a", "--key=hushFlag", *flags],
        "env": {"DB": "hush plain", "API_TOKEN": "hushEnv", "GH": "ghp_" + "hush1Ab2" * 5},
    }
    remote = {"url": "https://a.test/hush0123456789abc/mcp?k=hushQuery", "headers": {"X-Id": "hushHeader"}}
    state = {"primaryApiKey": "hushKey", "projects": {"/a": {"history": [f"hushed {PIPE}"]}}}
    files = {
        ".claude.json": str(state | {"mcpServers": {"a": entry, "b": remote}}).replace("'", '"'),
        ".claude/settings.json": hooks(
            "cat ~/.claude/.credentials.json; sh ~/.ssh/id_rsa; t --password hushPw"
        ),
        ".claude/settings.local.json": {"apiKeyHelper": "echo hushEcho", "otelHeadersHelper": "cat ~/k.txt"},
        ".claude/CLAUDE.md": "@~/.codex/auth.json",
        ".codex/config.toml": 'mcp_servers.a = { command = "a", env = { A_KEY = "hushToml" } }',
    }
    build(home, dict.fromkeys(logins, "hushLogin") | files)
    opened, real = [], io.open
    monkeypatch.setattr(
        Path, "open", lambda path, *rest, **named: opened.append(path) or real(path, *rest, **named)
    )
    outcome = cli("audit", "--installed", "-v", "--pedantic", "--format", format)
    assert "tool@1.0.0" in outcome.out
    assert "hush" not in (outcome.out + outcome.err).lower()
    paths = {os.path.realpath(path) for path in opened}
    assert str(home / ".claude.json") in paths
    assert paths.isdisjoint(str(home / login) for login in logins)


def test_a_token_in_the_users_own_settings_blocks_nothing(home, audit):
    build(
        home,
        {".claude/settings.json": {"env": {"GITHUB_TOKEN": "ghp_" + "Zq8xK2mN4pR7tV1wY5bC9dF3gH6jL0sA2eU4"}}},
    )
    result = audit("--installed")
    assert (result.code, result.codes("WARNING")) == (0, ["SEC-001"])


def test_an_empty_home_says_so(home, cli):
    outcome = cli("audit", "--installed")
    assert (outcome.code, outcome.out, "No skill" in outcome.err) == (0, "", True)
    assert cli("audit").code == 2
