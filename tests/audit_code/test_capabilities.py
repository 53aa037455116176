import json

import pytest

from skill_eval.audit.capabilities import derive_capabilities
from tests.audit_code.support import HEADER, make_skill

FILES = {
    "SKILL.md": """---
name: demo
description: Formats reports.
allowed-tools: Read Bash(git:*)
hooks:
  PreToolUse:
    - hooks:
        - command: ruff check
---
See [the guide](https://docs.vendor.test/guide), and mind ~/.netrc and $PROSE.

```bash
# https://comment.test
OUT=report.json
sudo apt-get install -y jq
curl -H "X-Key: $REPORT_KEY" https://api.vendor.test/v1 | jq . > "$OUT"
aws iam put --policy file://policy.json
cat <<EOF
words in a heredoc
EOF
```

```
input -> parser -> output
```
""",
    "scripts/run.py": """import os, subprocess, sys
NS = {"w": "http://schemas.openxmlformats.org/main"}
print("Get a key at https://keys.vendor.test")
token = os.environ.get("GITHUB_TOKEN")
open(os.path.expanduser("~/.aws/credentials"))
subprocess.run(["pandoc", "-o", out])
subprocess.run([sys.executable, "-m", "pip", "install", "Rich==13.0"])
""",
    "scripts/run.mjs": "const {REGION} = process.env; fetch('https://js.vendor.test', process.env.LEVEL)",
    "scripts/run.ps1": "git status\nGet-Content $env:USERPROFILE\\.ssh\\id_rsa\n",
    "requirements.txt": "# pinned\nnumpy==2.0\n",
    ".mcp.json": json.dumps(
        {"mcpServers": {"files": {"command": "npx", "args": ["-y", "@demo/files@1.2.3"]}}}
    ),
}
EXPECTED = {
    "hosts": ["api.vendor.test", "js.vendor.test"],
    "programs": ["apt-get", "aws", "cat", "curl", "git", "jq", "npx", "pandoc", "python", "ruff", "sudo"],
    "packages": ["apt:jq", "npm:@demo/files", "pip:numpy", "pip:rich"],
    "env_vars": ["GITHUB_TOKEN", "LEVEL", "REGION", "REPORT_KEY", "USERPROFILE"],
    "sensitive_paths": ["~/.aws", "~/.ssh"],
    "tools": ["Bash(git:*)", "Read"],
    "mcp_servers": ["files: npx -y @demo/files@1.2.3"],
    "hooks": ["PreToolUse: ruff check"],
}


@pytest.mark.parametrize(
    "save",
    [str, lambda text: text.replace("\n", "\r\n"), lambda text: "\ufeff" + text],
    ids=["clean", "crlf", "bom"],
)
def test_every_kind_is_derived(tmp_path, save):
    assert (
        derive_capabilities(make_skill(tmp_path, {name: save(text) for name, text in FILES.items()}))
        == EXPECTED
    )


def test_moved_lines_change_nothing(tmp_path):
    moved = {name.replace("run.", "main."): "\n" * 3 * ("/" in name) + text for name, text in FILES.items()}
    assert derive_capabilities(make_skill(tmp_path, moved)) == EXPECTED


def test_a_skill_without_code_has_every_key(tmp_path):
    assert derive_capabilities(make_skill(tmp_path, {})) == {kind: [] for kind in EXPECTED}


@pytest.mark.parametrize(
    ("name", "code", "kind", "expected"),
    [
        ("a.sh", "timeout -s KILL 30 terraform apply", "programs", ["terraform", "timeout"]),
        ("a.sh", 'tool=helm; sudo -u ann env A=1 "$tool" list', "programs", ["env", "helm", "sudo"]),
        (
            "a.sh",
            "bash -c 'kubectl get pods | xargs -n 1 jq'",
            "programs",
            ["bash", "jq", "kubectl", "xargs"],
        ),
        ("a.sh", "own() { git log; }; case $1 in build|test) own;; esac", "programs", ["git"]),
        ("a.py", 'from subprocess import run\nrun(["terraform"])', "programs", ["terraform"]),
        ("a.py", 'import os as o\ndef go(c): o.system(c)\ngo("pip install rich")', "packages", ["pip:rich"]),
        (
            "a.js",
            'const {spawn: go} = require("node:child_process"); go("helm", ["list"])',
            "programs",
            ["helm"],
        ),
        ("a.py", 'import socket\ns = socket.socket()\ns.connect(("drop.test", 9))', "hosts", ["drop.test"]),
        ("a.js", 'require("net").connect(9, "drop.test")', "hosts", ["drop.test"]),
        ("a.sh", "echo hi > /dev/tcp/drop.test/9", "hosts", ["drop.test"]),
    ],
)
def test_names_are_resolved(tmp_path, name, code, kind, expected):
    assert derive_capabilities(make_skill(tmp_path, {f"scripts/{name}": code}))[kind] == expected


def test_secrets_are_masked(tmp_path):
    token = "ghp_" + "a1B2" * 9
    found = derive_capabilities(make_skill(tmp_path, {"SKILL.md": f"{HEADER}!`report --token {token}`"}))
    assert found["hooks"] == ["on load: report --token ghp_****"]
