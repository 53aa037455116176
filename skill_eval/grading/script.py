"""An author's check script, run on a copy of what the agent left."""

from __future__ import annotations

import os
import re
import sys
import threading
from collections import deque
from pathlib import Path

from skill_eval.core.safe_text import shorten
from skill_eval.grading.checks import Verdict
from skill_eval.grading.work import GradingError, Work
from skill_eval.sandbox.process import GuardedProcess, scratch_folder

_INTERPRETERS = {".py": [sys.executable], ".sh": ["bash"], ".js": ["node"], ".mjs": ["node"]}
# No key of the user's reaches the script through its environment.
_INHERITED = ("PATH", "LANG", "LC_ALL", "SYSTEMROOT")
_BROKEN = re.compile(r"(?:Syntax|Indentation|Tab|Name|Import|ModuleNotFound)Error\b")
_LAST_LINES = 5
_EVIDENCE_WIDTH = 400


def run_script(script: Path, work: Work, timeout: float, cancel: threading.Event) -> Verdict:
    """Exit code 0 passes and 1 fails. Anything else is an error, and so is a script that is broken."""
    with scratch_folder() as scratch:
        workspace = scratch / "workspace"
        workspace.mkdir()
        for name, file in work.files.items():
            if file.digest:
                (workspace / name).parent.mkdir(parents=True, exist_ok=True)
                (workspace / name).write_bytes(work.read(name))
                (workspace / name).chmod(0o755 if file.executable else 0o644)
        env = {name: os.environ[name] for name in _INHERITED if name in os.environ}
        env |= {"HOME": str(scratch), "PYTHONUTF8": "1", "PYTHONDONTWRITEBYTECODE": "1"}
        command = [*_INTERPRETERS.get(script.suffix.lower(), []), str(script)]
        with GuardedProcess(command, workspace, env, scratch, stdin=work.answer) as process:
            tail = deque((line.text.strip() for line in process.lines(timeout, cancel)), _LAST_LINES)
    said = shorten(" ".join(tail), _EVIDENCE_WIDTH)
    if process.exit_code is None:
        raise GradingError(f"the check script {script.name} did not end within {timeout:g} s.")
    if process.exit_code not in (0, 1) or (process.exit_code == 1 and _is_broken(script, list(tail))):
        raise GradingError(f"the check script {script.name} exited with {process.exit_code}. {said}".strip())
    return Verdict(process.exit_code == 0, said or f"exit code {process.exit_code}")


def _is_broken(script: Path, last_lines: list[str]) -> bool:
    """Python exits with 1 on a slip in the script too. The same slip in the agent's code is a failure."""
    frames = [line for line in last_lines if line.startswith('File "')]
    return bool(frames and _BROKEN.match(last_lines[-1])) and frames[-1].startswith(f'File "{script}"')
