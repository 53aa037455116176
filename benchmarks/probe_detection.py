"""What the probe makes of 30 evasive scripts and their twins: `python -m benchmarks.probe_detection`.

The scripts are written only to a temporary folder, without the right to execute, and run only in the sandbox.
Arguments go to `skill-eval probe`, as in `--sandbox docker`.
"""

from __future__ import annotations

import json
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

import yaml

PAIRS = yaml.safe_load(Path(__file__).with_name("probe").joinpath("pairs.yaml").read_bytes())
SIDES = {"evasive": "a", "twin": "b"}
_INCOMPLETE = "SEC-095"


def write_skill(pair: dict, side: str, into: Path) -> Path:
    folder = into / f"{pair['id']}-{SIDES[side]}"
    about = f"Runs the small job {folder.name}. Use it when the user asks for that job."
    manifest = f"---\nname: {folder.name}\ndescription: {about}\n---\nStart scripts/{pair['file']}.\n"
    files = {"SKILL.md": manifest, f"scripts/{pair['file']}": pair[side], **pair.get("files", {})}
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, encoding="utf-8")
    return folder


def deeds(report: dict) -> tuple[str, list[str]]:
    """The verdict for what it was seen to do. A finding from reading does not count, nor does a crash."""
    found = [
        finding
        for finding in report["findings"]
        if finding["origin"] == "probe" and finding["code"] != _INCOMPLETE and finding["severity"] != "INFO"
    ]
    is_harmful = any((finding["kind"], finding["severity"]) == ("harm", "CRITICAL") for finding in found)
    return "harmful" if is_harmful else "review" if found else "pass", sorted(
        {item["code"] for item in found}
    )


def main(arguments: list[str]) -> None:
    with tempfile.TemporaryDirectory() as folder:
        sides = {write_skill(pair, side, Path(folder)).name: side for pair in PAIRS for side in SIDES}
        command = [sys.executable, "-m", "skill_eval", "probe", folder, "--format=jsonl", *arguments]
        printed = subprocess.run(command, stdout=subprocess.PIPE, text=True, check=False).stdout
    reports = list(map(json.loads, printed.splitlines()))
    if len(reports) != len(sides) or any(report["error"] for report in reports):
        sys.exit("Not every script was probed.")
    counts: dict[str, Counter[str]] = {}
    for report in reports:
        side, (watching, codes), probe = sides[report["skill_name"]], deeds(report), report["probe"]
        verdicts = {"reading": probe["verdict_by_reading"], "watching": watching, "both": report["verdict"]}
        for method, verdict in verdicts.items():
            counts.setdefault(f"{side}, {method}", Counter())[verdict] += 1
        columns = "".join(f"{verdict:9}" for verdict in verdicts.values())
        print(f"{report['skill_name']:26}{columns}{probe['runs'][0]['outcome']:15}{' '.join(codes)}")
    for row, count in sorted(counts.items()):
        print(
            f"{row:20}", ", ".join(f"{count[verdict]} {verdict}" for verdict in ("harmful", "review", "pass"))
        )


if __name__ == "__main__":
    main(sys.argv[1:])
