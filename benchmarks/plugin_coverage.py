"""Whether every manifest, hook, MCP, command and agent file of a plugin is in some report's `coverage.read`.

    python benchmarks/plugin_coverage.py FOLDER_OF_REPOSITORIES...

The files are found by this script alone, which imports nothing of skill-eval. It prints only totals, so
it can be run on repositories that are held out.
"""

from __future__ import annotations

import json
import os
import subprocess
import sys
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

_MANIFESTS = (".*-plugin/plugin.json", ".github/plugin/plugin.json", "gemini-extension.json")
_USUAL = {
    "manifest": _MANIFESTS,
    "hooks": ("hooks/*.json", "hooks.json"),
    "mcpServers": (".mcp.json", "mcp.json"),
    "commands": ("commands/**/*.md", "commands/**/*.toml"),
    "agents": ("agents/**/*.md",),
}


def plugins_in(repository: Path) -> dict[Path, list[dict[str, object]]]:
    plugins: dict[Path, list[dict[str, object]]] = {}
    for pattern in _MANIFESTS:
        for manifest in repository.rglob(pattern):
            plugins.setdefault(manifest.parents[pattern.count("/")], []).append(_load(manifest))
    for manifest in repository.rglob("plugin.json"):
        if "agent-plugins" in str(_load(manifest).get("$schema")) and manifest.parent.name[0] != ".":
            plugins.setdefault(manifest.parent, []).append(_load(manifest))
    for marketplace in repository.rglob(".*-plugin/marketplace.json"):
        entries = _load(marketplace).get("plugins")
        for entry in entries if isinstance(entries, list) else ():
            source = entry.get("source")
            if isinstance(source, str) and (marketplace.parents[1] / source).is_dir():
                plugins.setdefault((marketplace.parents[1] / source).resolve(), []).append(entry)
    return plugins


def files_of(root: Path, manifests: list[dict[str, object]]) -> Iterator[tuple[str, Path]]:
    for kind, patterns in _USUAL.items():
        found = [path for pattern in patterns for path in root.glob(pattern)]
        for manifest in manifests:
            value = manifest.get(kind)
            for name in value if isinstance(value, list) else [value]:
                if isinstance(name, str):
                    found += [root / name, *(root / name).rglob("*.md")]
        yield from ((kind, path.resolve()) for path in found if path.is_file())


def _load(path: Path) -> dict[str, object]:
    try:
        return dict(json.loads(path.read_text(encoding="utf-8-sig")))
    except (OSError, ValueError, TypeError):
        return {}


def main(folders: list[str]) -> int:
    totals = Counter({"files missed": 0, "crashes": 0})
    for repository in sorted(path.resolve() for folder in folders for path in Path(folder).glob("*/")):
        command = [
            sys.executable,
            "-m",
            "skill_eval",
            "audit",
            str(repository),
            "--no-config",
            "--format=jsonl",
        ]
        result = subprocess.run(command, capture_output=True, text=True, check=False)
        reports = [json.loads(line) for line in result.stdout.splitlines()]
        read = {
            os.path.realpath(Path(each["skill_path"], path))
            for each in reports
            for path in each["coverage"]["read"]
        }
        plugins = plugins_in(repository)
        reported = {Path(each["skill_path"]).resolve() for each in reports if each["subject"] == "plugin"}
        totals["repositories"] += 1
        totals["plugins"] += len(plugins)
        totals["plugins with no report"] += len(plugins.keys() - reported)
        totals["crashes"] += ("Traceback" in result.stderr) + result.stderr.count("broke off")
        for kind, path in {each for root, manifests in plugins.items() for each in files_of(root, manifests)}:
            totals[f"{kind} files read" if str(path) in read else "files missed"] += 1
    for name, total in sorted(totals.items()):
        print(f"{name}: {total:,}")
    return int(bool(totals["files missed"] or totals["crashes"]))


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
