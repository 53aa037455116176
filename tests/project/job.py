"""Runs the shell steps of a workflow or an action. GitHub's runner and its three actions are stood in for."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import yaml


def load(path):
    return yaml.safe_load(path.read_text(encoding="utf-8"))


class Job:
    def __init__(self, folder, workspace, **environment):
        self.workspace, self.temp = workspace, folder / "temp"
        self.temp.mkdir()
        self.summary, self._outputs = folder / "summary.md", folder / "outputs"
        self.context = {"runner.temp": str(self.temp)}
        self.repositories, self.artifacts, self.log = {}, {}, ""
        self.environment = {
            "RUNNER_TEMP": str(self.temp),
            "GITHUB_WORKSPACE": str(workspace),
            "GITHUB_OUTPUT": str(self._outputs),
            "GITHUB_STEP_SUMMARY": str(self.summary),
            **environment,
        }

    def give(self, declared, **inputs):
        for name, value in ({name: each.get("default") for name, each in declared.items()} | inputs).items():
            self.context[f"inputs.{name}"] = str(value).lower() if isinstance(value, bool) else value

    def expand(self, text):
        return re.sub(r"\$\{\{ (\S+) \}\}", lambda found: self.context.get(found[1], ""), str(text))

    def holds(self, condition):
        def term(word):
            value = self.context.get(word.lstrip("!"), "") not in ("", "false")
            return value != word.startswith("!")

        options = condition.strip("${} ").split(" || ")
        return any(all(map(term, option.split(" && "))) for option in options)

    def run(self, steps):
        """Whether every step succeeded."""
        succeeded = True
        for step in steps:
            condition = step.get("if", "!never")
            if (succeeded or "!cancelled()" in condition) and self.holds(condition):
                succeeded &= self._use(step) if "uses" in step else self._shell(step)
        return succeeded

    def _shell(self, step):
        env = {name: self.expand(value) for name, value in step.get("env", {}).items()}
        folder = self.expand(step.get("working-directory", self.workspace))
        done, outputs = self.execute(["bash", "-eo", "pipefail", "-c", step["run"]], os.environ | env, folder)
        self.context |= {f"steps.{step.get('id')}.outputs.{name}": value for name, value in outputs.items()}
        return done == 0

    def execute(self, command, env, folder=None):
        self._outputs.write_text("")
        env = {**env, **self.environment}
        done = subprocess.run(command, env=env, cwd=folder, capture_output=True, text=True, check=False)
        self.log += done.stdout + done.stderr
        return done.returncode, dict(line.split("=", 1) for line in self._outputs.read_text().splitlines())

    def _use(self, step):
        action = step["uses"].partition("@")[0]
        given = {name: self.expand(value) for name, value in step["with"].items()}
        if action == "actions/checkout":
            source = self.repositories[given.get("repository", ""), given.get("ref", "")]
            shutil.copytree(source, self.workspace / given.get("path", ""), dirs_exist_ok=True)
        elif action == "actions/upload-artifact":
            self.artifacts[given["name"]] = {path.name for path in Path(given["path"]).iterdir()}
        else:
            assert action == "actions/setup-python"
            self.context[f"steps.{step.get('id')}.outputs.python-path"] = sys.executable
            self.environment["PATH"] = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
        return True
