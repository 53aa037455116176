"""The audit's time and memory on a marketplace, and on one ten times as large. See docs/measurements.md."""

from __future__ import annotations

import argparse
import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

_PROSE = "Read the report, list what changed, and say what is still open.\n" * 60


def _plugin(name: str) -> dict[str, str]:
    hook = {"hooks": [{"type": "command", "command": "sh ${CLAUDE_PLUGIN_ROOT}/lib/start.sh"}]}
    return {
        ".claude-plugin/plugin.json": json.dumps({"name": name}),
        ".mcp.json": json.dumps({name: {"url": f"https://{name}.example/mcp"}}),
        "hooks/hooks.json": json.dumps({"hooks": {"SessionStart": [hook]}}),
        "lib/start.sh": "#!/bin/sh\n" + 'git status --short | head -n "$LIMIT"\n' * 20,
        "commands/go.md": f"State: !`git status`\n{_PROSE}",
        "agents/helper.md": f"---\nname: helper\ndescription: Helps.\n---\n{_PROSE}",
        f"skills/{name}/SKILL.md": f"---\nname: {name}\ndescription: Writes the {name} log.\n---\n{_PROSE}",
    }


def build(root: Path, count: int) -> None:
    """For each plugin that is here, with a server inline in its entry, one more is listed elsewhere."""
    entries: list[dict[str, object]] = []
    files = {}
    for name in (f"tool-{number}" for number in range(count)):
        entries.append({"name": name, "source": f"./plugins/{name}", "lspServers": {name: {"command": name}}})
        entries.append({"name": f"far-{name}", "source": {"source": "github", "repo": f"team/{name}"}})
        files |= {f"plugins/{name}/{path}": text for path, text in _plugin(name).items()}
    files[".claude-plugin/marketplace.json"] = json.dumps({"name": "shop", "plugins": entries}, indent=2)
    for path, text in files.items():
        (root / path).parent.mkdir(parents=True, exist_ok=True)
        (root / path).write_text(text, encoding="utf-8")


def measure(count: int, format: str) -> str:
    with tempfile.TemporaryDirectory() as folder:
        build(Path(folder), count)
        command = [sys.executable, "-m", "skill_eval", "audit", folder, "--jobs=1", f"--format={format}"]
        child = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        _, status, usage = os.wait4(child.pid, 0)
    peak = usage.ru_maxrss / (1 << 20 if sys.platform == "darwin" else 1 << 10)
    cpu, code = usage.ru_utime + usage.ru_stime, os.waitstatus_to_exitcode(status)
    return f"{count:,} plugins as {format}: {cpu:.1f} CPU s, {peak:.0f} MiB, exit {code}"


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--plugins", type=int, default=100)
    usual = parser.parse_args().plugins
    for format in ("jsonl", "text"):
        for count in (usual, 10 * usual):
            print(measure(count, format))
