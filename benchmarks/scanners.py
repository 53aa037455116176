"""Running installed skill scanners on a folder whose every subfolder is a skill, each at its default gate."""

from __future__ import annotations

import json
import random
import resource
import shlex
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

SKILLSPECTOR_BATCH = 16  # it takes at most 32 skills in a call, and cuts a long report short
SKILLSPECTOR_SAMPLE = 300  # it needs about two CPU seconds for each skill


class Verdict(NamedTuple):
    blocked: bool
    warned: bool  # it has a finding of the tool's warning level
    causes: list[str]


class Scan(NamedTuple):
    verdicts: dict[
        str, Verdict
    ]  # by folder name; a skill not sampled, or on which the tool broke, is missing
    wall_seconds: float
    cpu_seconds: float


def _output(command: list[str], *arguments: object) -> str:
    return subprocess.run(
        [*command, *map(str, arguments)], capture_output=True, text=True, check=False
    ).stdout


def _documents(text: str) -> Iterator[Any]:
    decoder, position = json.JSONDecoder(), 0
    while (position := text.find("{", position)) >= 0:
        document, position = decoder.raw_decode(text, position)
        yield document


def audit(command: list[str], folder: Path) -> Iterator[tuple[str, Verdict]]:
    """Ours and the replaced tool, which share an interface."""
    for report in _documents(
        _output(command, "audit", *sorted(folder.iterdir()), "--include-all", "--format", "json")
    ):
        causes = [
            f"{finding['code']} {finding['title']} "
            f"({Path(finding['file_path'] or '').name}:{finding['line_number']})"
            for finding in report["findings"]
            if finding["severity"] == "CRITICAL"
        ]
        is_nested = Path(report["skill_path"]).resolve().parent != folder.resolve()  # only ours reports those
        if not report.get("error") and not is_nested:
            yield (
                Path(report["skill_path"]).name,
                Verdict(not report["passed"], report["summary"]["warning"] > 0, causes),
            )


def cisco(command: list[str], folder: Path) -> Iterator[tuple[str, Verdict]]:
    with tempfile.TemporaryDirectory() as scratch:
        report = Path(scratch, "report.json")
        _output(command, "scan-all", folder, "--format", "json", "--output", report)
        for result in json.loads(report.read_bytes())["results"]:
            grave = [
                item["rule_id"] for item in result["findings"] if item["severity"] in ("HIGH", "CRITICAL")
            ]
            warned = any(item["severity"] == "MEDIUM" for item in result["findings"])
            yield Path(result["skill_path"]).name, Verdict(not result["is_safe"], warned, grave)


def skillspector(command: list[str], folder: Path) -> Iterator[tuple[str, Verdict]]:
    skills = sorted(folder.iterdir())
    skills = random.Random(0).sample(skills, min(SKILLSPECTOR_SAMPLE, len(skills)))
    for start in range(0, len(skills), SKILLSPECTOR_BATCH):
        with tempfile.TemporaryDirectory() as scratch:
            batch, report = Path(scratch, "skills"), Path(scratch, "report.json")
            batch.mkdir()
            subprocess.run(["cp", "-R", *skills[start : start + SKILLSPECTOR_BATCH], batch], check=True)
            _output(command, "scan", batch, "--recursive", "--no-llm", "--format", "json", "--output", report)
            for result in json.loads(report.read_bytes()).get("skills", []) if report.exists() else []:
                if "risk_assessment" in result:
                    severities = [issue["severity"] for issue in result["issues"]]
                    blocked = result["risk_assessment"]["recommendation"] == "DO_NOT_INSTALL"
                    yield result["path"], Verdict(blocked, "MEDIUM" in severities, [])


Scanner = Callable[[list[str], Path], Iterator[tuple[str, Verdict]]]


def children_cpu() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def scan(scanner: Scanner, command: str, folder: Path, kept: Path | None = None) -> Scan:
    """With `kept`, a slow tool's result is stored there and used again."""
    if kept and kept.exists():
        verdicts, *seconds = json.loads(kept.read_bytes())
        return Scan({name: Verdict(*verdict) for name, verdict in verdicts.items()}, *seconds)
    started, cpu = time.perf_counter(), children_cpu()
    verdicts = dict(scanner(shlex.split(command), folder))
    result = Scan(verdicts, time.perf_counter() - started, children_cpu() - cpu)
    if kept:
        kept.write_text(json.dumps(result), encoding="utf-8")
    return result
