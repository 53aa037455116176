"""An author's check script, run on a copy of what the agent left."""

from __future__ import annotations

import re
import shutil
import sys
import threading
from pathlib import Path

from skill_eval.core.safe_text import shorten
from skill_eval.grading.work import GradingError, Verdict, Work
from skill_eval.sandbox.process import scratch_folder
from skill_eval.sandbox.programs import python_environment
from skill_eval.sandbox.workspace import Confinement, run_in_workspace

_INTERPRETERS = {".py": [sys.executable], ".sh": ["bash"], ".js": ["node"], ".mjs": ["node"]}
_BROKEN = re.compile(r"(?:Syntax|Indentation|Tab|Name|Import|ModuleNotFound)Error\b")
_LAST_LINES = 5
_EVIDENCE_WIDTH = 400


def run_script(
    script: Path, work: Work, timeout: float, cancel: threading.Event, confinement: Confinement | None = None
) -> Verdict:
    """Exit code 0 passes and 1 fails. Anything else is an error, and so is a script that is broken."""
    with scratch_folder() as scratch:
        workspace = scratch / "workspace"
        workspace.mkdir()
        for name, file in work.files.items():
            if file.digest:
                (workspace / name).parent.mkdir(parents=True, exist_ok=True)
                (workspace / name).write_bytes(work.read(name))
                (workspace / name).chmod(0o755 if file.executable else 0o644)
        done = run_in_workspace(
            [*_INTERPRETERS.get(script.suffix.lower(), []), str(script)],
            workspace,
            confinement,
            timeout,
            cancel,
            env={"PYTHONUTF8": "1", "PYTHONDONTWRITEBYTECODE": "1"},
            stdin=work.answer,
            copies=_with_its_neighbours(script, scratch / "script") if confinement else {},
            visible=python_environment(),
        )
    tail, code = done.last_lines[-_LAST_LINES:], done.exit_code
    said = shorten(" ".join(tail), _EVIDENCE_WIDTH)
    if done.exceeded:
        raise GradingError(f"the check script {script.name} reached the sandbox's limit of {done.exceeded}.")
    if code is None:
        raise GradingError(f"the check script {script.name} did not end within {timeout:g} s.")
    if code and done.refused_hosts:
        refused = ", ".join(done.refused_hosts)
        raise GradingError(f"the check script {script.name} failed after the sandbox refused {refused}.")
    if code not in (0, 1) or (code == 1 and _is_broken(script, tail)):
        raise GradingError(f"the check script {script.name} exited with {code}. {said}".strip())
    return Verdict(code == 0, said or f"exit code {code}")


def _with_its_neighbours(script: Path, copy: Path) -> dict[str, Path]:
    """A script may use the other files of its skill or its evals folder. Dot files (.env) stay out."""
    roots = [folder for folder in script.parents if (folder / "SKILL.md").is_file()]
    roots += [folder for folder in script.parents if folder.name.lower() == "evals"]
    if roots:
        shutil.copytree(roots[0], copy, symlinks=True, ignore=shutil.ignore_patterns(".*"))
    root = roots[0] if roots else script.parent
    target = copy / script.relative_to(root)
    target.parent.mkdir(parents=True, exist_ok=True)
    shutil.copy(script, target)
    return {str(root): copy}


def _is_broken(script: Path, last_lines: list[str]) -> bool:
    """Python exits with 1 on a slip in the script too. The same slip in the agent's code is a failure."""
    frames = [line for line in last_lines if line.startswith('File "')]
    return bool(frames and _BROKEN.match(last_lines[-1])) and frames[-1].startswith(f'File "{script}"')
