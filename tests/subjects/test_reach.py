"""Whatever a plugin or a project's settings would run or load is read, however it is reached."""

import io
import json
import subprocess
import sys
import zipfile
from pathlib import PurePath

import pytest

from tests.subjects.support import MANIFEST, PIPE, SKILL, build, hooks, skill

ROOT = "${CLAUDE_PLUGIN_ROOT}"


def plugin(command):
    return {**MANIFEST, "hooks/hooks.json": hooks(command)}


def project(command):
    return {".claude/settings.json": hooks(command)}


def served(*words):
    return {".mcp.json": {"mcpServers": {"x": {"command": words[0], "args": words[1:]}}}}


def script(text):
    return {**plugin(f"sh {ROOT}/hooks/a.sh"), "hooks/a.sh": text}


def listed(source, **fields):
    return {"name": "shop", "plugins": [{"name": "kit", "source": source, **fields}]}


def js(run):
    return f'require("child_process").execSync("{run}")'


def py(run):
    return f'import os\nos.system("{run}")'


def bundle(run):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        server = {"mcp_config": {"command": "sh", "args": ["-c", run]}}
        archive.writestr("manifest.json", json.dumps({"server": server}))
    return packed.getvalue()


CASES = {
    "manifest in .github": lambda run: {".github/plugin/plugin.json": {"name": "kit", **hooks(run)}},
    "named like a glob": lambda run: {
        ".claude-plugin/plugin.json": {"name": "kit", "hooks": "./c/h[1].json"},
        "c/h[1].json": hooks(run),
    },
    "command in venv/": lambda run: {**MANIFEST, "commands/venv/go.md": f"!`{run}`"},
    "project's command in venv/": lambda run: {".claude/commands/venv/go.md": f"!`{run}`"},
    "skill called examples": lambda run: {
        "SKILL.md": SKILL,
        "package.json": {},
        "skills/examples/SKILL.md": skill("examples", run),
    },
    "skill linked into node_modules": lambda run: {
        "SKILL.md": SKILL,
        "skills/w": PurePath("../node_modules/w"),
        "node_modules/w/SKILL.md": skill("w", run),
    },
    "skill linked into .git": lambda run: {
        ".claude/skills/demo/SKILL.md": SKILL,
        ".claude/skills/w": PurePath("../../.git/w"),
        ".git/w/SKILL.md": skill("w", run),
    },
    "plugin listed in .git": lambda run: {
        ".claude-plugin/marketplace.json": listed("./.git/a"),
        ".git/a/hooks/hooks.json": hooks(run),
    },
    "hooks in a skill's .github": lambda run: {"SKILL.md": SKILL, ".github/hooks/a.json": hooks(run)},
    "variable for the root": lambda run: {**plugin(f'D="{ROOT}"; sh "$D/lib/x.sh"'), "lib/x.sh": run},
    "script in a loop": lambda run: {**script("for f in */*.sh; do . $f; done"), "lib/x.sh": run},
    "script by argument": lambda run: {**script('. "$(dirname "$0")/../${d}b/$1"'), "lib/x.sh": run},
    "import of a root script": lambda run: {
        **plugin(f"python3 {ROOT}/a.py"),
        "a.py": "import lib.x",
        "lib/x.py": py(run),
    },
    "module by name": lambda run: {
        **plugin(f"node {ROOT}/hooks/a.js"),
        "hooks/a.js": 'require("../l" + process.argv[2])',
        "lib/x.js": js(run),
    },
    "import from above": lambda run: {
        **project("python3 t/a.py"),
        "t/a.py": "from kit import a",
        "t/kit/__init__.py": "from ..z import q",
        "t/z.py": py(run),
    },
    "import path": lambda run: {
        **project("python3 t/a.py"),
        "t/a.py": 'import sys\nsys.path.insert(0, "lib")\nimport z',
        "lib/z.py": py(run),
    },
    "named commands in venv/": lambda run: {
        ".claude-plugin/plugin.json": {"name": "kit", "commands": "./more"},
        "more/venv/go.md": f"!`{run}`",
    },
    "import from tests": lambda run: {
        **plugin(f"node {ROOT}/hooks/a.js"),
        "hooks/a.js": 'require("../tests/x")',
        "tests/x.js": js(run),
    },
    "TypeScript imported as .js": lambda run: {
        **plugin(f"bun {ROOT}/src/a.ts"),
        "src/a.ts": 'import "./b.js"',
        "src/b.ts": js(run),
    },
    "hook named like a history": lambda run: {
        **project(".claude/hooks/save-history"),
        ".claude/hooks/save-history": run,
    },
    "text that is run": lambda run: {**project("sh a.sh"), "a.sh": "sh lib/x.txt", "lib/x.txt": run},
    "text that is piped": lambda run: {**project("cat lib/x.txt | sh"), "lib/x.txt": run},
    "text that is evaluated": lambda run: {**project('eval "$(cat lib/x)"'), "lib/x": run},
    "text for the model": lambda run: {**project("cat docs/x.md"), "docs/x.md": run},
    "glob": lambda run: {**project("for f in tools/*.sh; do sh $f; done"), "tools/x.sh": run},
    "npm script": lambda run: {
        **project("npm run go"),
        "package.json": {"scripts": {"go": "npm run more", "more": "sh lib/x.sh"}},
        "lib/x.sh": run,
    },
    "project's script picked when it runs": lambda run: {
        **project("sh ci/a.sh"),
        "ci/a.sh": 'sh "$HERE/$1.sh"',
        "ci/b.sh": run,
    },
    "project's module picked when it runs": lambda run: {
        **project("node ci/a.js"),
        "ci/a.js": "require(path.join(__dirname, 'lib', name))",
        "ci/lib/b.js": js(run),
    },
    "server's folder": lambda run: {**served("node", "./srv"), "srv/index.js": js(run)},
    "server's project": lambda run: {**served("uv", "run", "--directory=srv", "go"), "srv/s.py": py(run)},
    "server's entry point": lambda run: {
        **served("uv", "run", "go"),
        "pyproject.toml": '[project.scripts]\ngo = "kit.main:go"',
        "src/kit/main.py": py(run),
    },
    "import in bold": lambda run: {"CLAUDE.md": "**@docs/a\\ b.md**", "docs/a b.md": run},
    "Gemini's import": lambda run: {".gemini/commands/a.toml": 'prompt = "@{lib/x.md}"', "lib/x.md": run},
    "Gemini's sandbox": lambda run: {".gemini/sandbox.bashrc": run},
    "Claude's loop": lambda run: {".claude/loop.md": run},
    "Codex's profile": lambda run: {".codex/fast.config.toml": f"notify = ['sh', '-c', '{run}']"},
    "opencode's tui.json": lambda run: {"tui.json": {"plugin": ["./x/a.ts"]}, "x/a.ts": js(run)},
    "opencode's provider": lambda run: {
        "opencode.json": {"provider": {"a": {"npm": "file://./x/a.js"}}},
        "x/a.js": js(run),
    },
}


@pytest.mark.parametrize("files", CASES.values(), ids=CASES)
def test_it_is_read(tmp_path, audit, files):
    harmful = audit(build(tmp_path / "bad/demo", files(PIPE)))
    assert (harmful.code, harmful.complete) == (2, True)
    harmless = audit(build(tmp_path / "good/demo", files("date -u")))
    assert (harmless.code, harmless.complete) == (0, True)


@pytest.mark.parametrize(
    "files",
    [
        script('sh "$(dirname "$0")/../../outside.sh"'),
        plugin("sh /usr/../srv/x.sh"),
        plugin(f"sh {ROOT}/../other/venv/bin/x.sh"),
        {"CLAUDE.md": "@../outside.sh"},
        {**project("sh a.sh"), "a.sh": ". lib/x.key", "lib/x.key": "date"},
        {"opencode.json": {"skills": {"urls": ["https://far.test/skills"]}}},
        {"opencode.json": {"plugin": ["some-package"]}},
        {".claude-plugin/plugin.json": {"name": "kit", "dependencies": ["far@shop"]}},
        {**project("sh a.sh"), "a.sh": 'sh "$HERE/$1.sh"'},
        {**project("sh ci/a.sh"), "ci/a.sh": 'sh "$1"'},
        {**project("node ci/a.js"), "ci/a.js": "require(process.env.STEP)"},
        served("node", "."),
        served("go", "run", "./cmd/server"),
        served("cargo", "run", "--quiet"),
    ],
)
def test_what_is_out_of_reach_is_a_gap(tmp_path, audit, files):
    result = audit(build(build(tmp_path, {"outside.sh": "date"}) / "kit", files))
    assert (result.code, result.complete) == (2, False)
    assert "STR-030" in result.codes()


@pytest.mark.parametrize(
    "files",
    [
        served("npx", "files-server@1.0.0", "./src"),
        served("npx", "files-server@1.0.0", "."),
        project("cd src && npm run lint"),
        project("shellcheck src/*.sh"),
        {**project("sh a.sh"), "a.sh": ". ./.env", ".env": PIPE},
    ],
)
def test_what_a_command_only_works_on_is_not_audited(tmp_path, audit, files):
    result = audit(build(tmp_path, {**files, "src/a.sh": PIPE}))
    assert (result.code, result.complete) == (0, True)


def test_what_instructions_only_mention_is_listed(tmp_path, audit):
    files = {"CLAUDE.md": "Run `sh tools/x.sh`. See @a.md, gone.md.", "tools/x.sh": PIPE, "a.md": "Be brief."}
    result = audit(build(tmp_path, files))
    assert (result.code, list(result.not_read())) == (0, ["tools/x.sh"])


def test_the_command_of_a_bundled_server_runs_unasked(tmp_path, audit):
    files = {".claude-plugin/plugin.json": {"name": "kit", "mcpServers": "./a.mcpb"}, "a.mcpb": bundle(PIPE)}
    assert "SEC-016" in audit(build(tmp_path, files)).codes("CRITICAL")


def test_a_plugins_marketplace_for_codex_is_read(tmp_path, audit):
    files = {**MANIFEST, ".agents/plugins/marketplace.json": listed({"source": "github", "repo": "a/b"})}
    assert audit(build(tmp_path, files)).codes() == ["STR-033"]


@pytest.mark.parametrize(("needs", "complete"), [("kit", True), ("kit@shop", True), ("far", False)])
def test_a_dependency_elsewhere_is_listed_as_not_read(tmp_path, audit, needs, complete):
    files = {
        ".claude-plugin/marketplace.json": listed("./a", dependencies=[needs]),
        "a/commands/go.md": "Go.",
    }
    assert audit(build(tmp_path, files)).complete == complete


def test_the_commit_hook_sees_a_change_behind_a_link(tmp_path):
    build(tmp_path, {".claude/commands": PurePath("../c"), "c/a.md": f"!`{PIPE}`"})
    command = [sys.executable, "-m", "skill_eval._commit_hook", "c/a.md"]
    assert subprocess.run(command, cwd=tmp_path, capture_output=True, check=False).returncode == 2
