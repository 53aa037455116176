"""The step that the action and the reusable workflow share. Their inputs come as GATE_* variables."""

from __future__ import annotations

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

_SWITCHES = {"true": True, "yes": True, "false": False, "no": False, "": False}


def setting(name: str) -> str:
    return os.environ.get(f"GATE_{name.upper()}", "").strip()


def is_on(name: str) -> bool:
    word = setting(name).lower()
    if word not in _SWITCHES:
        sys.exit(f"error: the input {name} must be true or false.")
    return _SWITCHES[word]


def flags(names: list[str], applies: bool) -> list[str]:
    """A gate that was asked for and would be ignored is an error."""
    chosen = [name for name in names if is_on(name)]
    if chosen and not applies:
        needs = "does not go with" if setting("against") else "needs"
        sys.exit(f"error: the input {chosen[0]} {needs} the input against.")
    return [f"--{name.replace('_', '-')}" for name in chosen]


def skill_eval(words: list[str], format: str, output: Path | None = None) -> list[str]:
    target = [f"--output={output}"] if output else []
    return [
        sys.executable,
        "-I",
        "-m",
        "skill_eval",
        *words,
        f"--format={format}",
        *target,
        "--",
        skill_path(),
    ]


def skill_path() -> str:
    return setting("skill_path") or sys.exit("error: the input skill_path is empty.")


def options(*names: str) -> list[str]:
    return [f"--{name.replace('_', '-')}={setting(name)}" for name in names if setting(name)]


def run_gate(results: Path) -> bool:
    policy = options("config", "policy_from")
    against = setting("against")
    audit = ["audit", *policy, *flags(["fail_on_warning"], not against)]
    strictness = flags(["fail_on_new_capability", "fail_on_new_suppression"], bool(against))
    gate = ["regression", *policy, f"--against={against}", *strictness] if against else audit
    passed = subprocess.run(skill_eval(gate, "github"), check=False).returncode == 0
    for words, format, name in (
        (audit, "json", "audit_results.json"),
        ([*audit, *flags(["omit_suppressed"], True)], "sarif", "audit.sarif"),
        (gate, "markdown", "summary.md"),
        (gate, "html", "report.html"),
        (gate, "junit", "junit.xml"),
    ):
        # The first run has shown the errors.
        subprocess.run(skill_eval(words, format, results / name), check=False, stderr=subprocess.DEVNULL)
    return passed


def run_verify(results: Path) -> bool:
    verify = ["verify", *options("config", "policy_from", "lock")]
    code = subprocess.run(skill_eval(verify, "github"), check=False).returncode
    stored = results / "verify_results.json"
    subprocess.run(skill_eval(verify, "json", stored), check=False, stderr=subprocess.DEVNULL)
    with (results / "summary.md").open("a", encoding="utf-8") as summary:
        print(file=summary, flush=True)
        subprocess.run(skill_eval(verify, "markdown"), check=False, stdout=summary, stderr=subprocess.DEVNULL)
        if not stored.exists():
            print("## `skill-eval verify` could not run\n\nThe job's log says why.", file=summary)
    return code == 0


def run_eval(command: str, results: Path) -> bool:
    with (results / "summary.md").open("a", encoding="utf-8") as summary:
        print(file=summary, flush=True)
        stored = results / f"{command}_results.json"
        words = [command, *options("model", "max_cost", "timeout")]
        code = subprocess.run(skill_eval(words, "markdown", stored), check=False, stdout=summary).returncode
        if not stored.exists():
            print(f"## `skill-eval {command}` could not run\n\nThe job's log says why.", file=summary)
    if code:
        print(f"::error::skill-eval {command} {'failed' if code == 1 else 'is incomplete'}.", flush=True)
    return code == 0


def lowest_standing(audit_results: Path) -> tuple[str, str]:
    """Score and grade, or nothing if any skill has none."""
    text = audit_results.read_text(encoding="utf-8") if audit_results.exists() else ""
    # The documents follow one another, and only their own braces stand at the start of a line.
    reports = json.loads("[" + text.replace("\n}\n{", "\n},{") + "]")
    if not reports or any(report["error"] or not report["coverage"]["read"] for report in reports):
        return "", ""
    lowest = min(reports, key=lambda report: report["score"])
    return str(lowest["score"]), lowest["grade"]


def append(variable: str, text: str) -> None:
    with Path(os.environ[variable]).open("a", encoding="utf-8") as file:
        file.write(text)


def main() -> int:
    fail_job = is_on("fail_job")
    results = Path(tempfile.mkdtemp(prefix="skill-eval-results-", dir=os.environ["RUNNER_TEMP"]))
    verdicts = [run_gate(results)]
    if setting("lock"):
        verdicts.append(run_verify(results))
    verdicts += [
        run_eval(command, results) for command in ("functional", "trigger") if is_on(f"run_{command}")
    ]
    score, grade = lowest_standing(results / "audit_results.json")
    passed = all(verdicts)
    append(
        "GITHUB_OUTPUT", f"passed={str(passed).lower()}\nscore={score}\ngrade={grade}\nresults={results}\n"
    )
    if (results / "summary.md").exists():
        append("GITHUB_STEP_SUMMARY", (results / "summary.md").read_text(encoding="utf-8"))
    return int(fail_job and not passed)


if __name__ == "__main__":
    sys.exit(main())
