"""Runs commands in a folder of their own, and keeps what a user would see of each."""

import difflib
import json
import os
import re
import shlex
import shutil
import subprocess

import pytest

from skill_eval import __version__
from skill_eval.cli import main

FORMATS = ("text", "json", "markdown", "html", "junit", "github")
_SUFFIXES = {"text": "txt", "markdown": "md", "junit": "xml"}
_UNSTABLE = {
    r"(?s)<style>.*?</style>": "<style>STYLE</style>",
    r"'sha256-[\w+/=]+'": "'sha256-STYLE'",
    # The stored bench sample is from 2026-12-25T13:44, and that time must show as it is.
    r"(?!2026-12-25[T ]13:44)\d{4}-\d\d-\d\d[T ]\d\d:\d\d(:\d\d)?(\.\d+)?": "YYYY-MM-DDThh:mm:ss",
    rf'(skill-eval |"(?:version|semanticVersion)": "){re.escape(__version__)}': r"\1VERSION",
}


class Session:
    def __init__(self, root, capsys, expected, update):
        self.root = root.resolve()
        self.capsys = capsys
        self.expected = expected
        self.update = update
        self.outputs = {}
        self.git("init")  # so that paths start here, wherever temporary folders are

    def write(self, path, content):
        if not isinstance(content, (str, bytes)):
            content = json.dumps(content)
        if isinstance(content, str):
            content = content.encode()
        file = self.root / path
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(content)

    def git(self, *words):
        author = ["-c", "user.name=test", "-c", "user.email=test@example.com"]
        environment = {"PATH": os.environ["PATH"], "GIT_CONFIG_NOSYSTEM": "1"}
        subprocess.run(
            ["git", *author, *words], cwd=self.root, env=environment, check=True, capture_output=True
        )

    def run(self, command):
        code = main(shlex.split(command))
        return code, *self.capsys.readouterr()

    def record(self, name, command):
        code, out, err = self.run(command)
        seen = f"$ skill-eval {command}\n[exit {code}]\n"
        if err:
            seen += f"[stderr]\n{err}"
        seen += f"[stdout]\n{out}"
        root = r"\\?".join(map(re.escape, str(self.root)))  # Markdown escapes some of its characters
        seen = re.sub(root, "/ROOT", seen)
        for pattern, stand_in in _UNSTABLE.items():
            seen = re.sub(pattern, stand_in, seen)
        assert name not in self.outputs
        self.outputs[name] = seen

    def record_formats(self, name, command, formats=FORMATS, before=None):
        """`before` undoes what a run leaves behind, so that each format shows the same result."""
        for format in formats:
            if before:
                before()
            self.record(f"{name}.{_SUFFIXES.get(format, format)}", f"{command} --format {format}")

    def check(self):
        """Compares all that was recorded with the golden files, or rewrites them."""
        if self.update:
            shutil.rmtree(self.expected, ignore_errors=True)
            self.expected.mkdir(parents=True)
            for name, seen in self.outputs.items():
                (self.expected / name).write_bytes(seen.encode())
        golden = {file.name: file.read_text(encoding="utf-8") for file in self.expected.glob("*")}
        differences = []
        for name in sorted(golden.keys() | self.outputs.keys()):
            before, now = (side.get(name, "").splitlines(keepends=True) for side in (golden, self.outputs))
            differences += difflib.unified_diff(before, now, f"{self.expected.name}/{name}", "now", n=1)
        if differences:
            advice = "If you meant this, run: pytest tests/golden --update-golden"
            pytest.fail(f"{''.join(differences)}\n{advice}", pytrace=False)
