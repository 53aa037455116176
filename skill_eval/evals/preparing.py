"""Making a fresh workspace into a case's world: its files, and then its setup."""

from __future__ import annotations

import shutil
import threading
from collections.abc import Mapping, Sequence
from pathlib import Path

from skill_eval.core.safe_text import shorten
from skill_eval.evals.cases import Case
from skill_eval.evals.inputs import AGENT_SETTINGS
from skill_eval.evals.staging import is_executable
from skill_eval.grading.work import SavedFile
from skill_eval.sandbox.process import scratch_folder
from skill_eval.sandbox.workspace import Confinement, Finished, run_in_workspace

# The home folder is fresh, so git would refuse to commit.
_GIT = {
    **dict.fromkeys(("GIT_AUTHOR_NAME", "GIT_COMMITTER_NAME"), "dev"),
    **dict.fromkeys(("GIT_AUTHOR_EMAIL", "GIT_COMMITTER_EMAIL"), "dev@workstation.invalid"),
}
_NO_FIXTURES = ("graders", "results")


class SetupFailed(Exception):
    """The world could not be made, which says nothing of the skill."""


def place_inputs(case: Case, workspace: Path) -> None:
    twins = {path: case.files[flat] for path, flat in case.twins.items()}
    for place, source in {**case.files, **twins}.items():
        target = workspace / place
        target.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(source, target)
        target.chmod(0o755 if is_executable(source) else 0o644)


def run_setup(
    case: Case, workspace: Path, confinement: Confinement | None, timeout: float, cancel: threading.Event
) -> None:
    world = case.world
    env = {**_GIT, "GIT_CEILING_DIRECTORIES": str(workspace.parent), **world.env}

    def run(label: str, arguments: Sequence[str], copies: Mapping[str, Path]) -> None:
        command = ["bash", *arguments]
        done = run_in_workspace(command, workspace, confinement, timeout, cancel, env=env, copies=copies)
        if done.exit_code != 0:
            raise SetupFailed(f"setup failed: `{shorten(label, 120)}` {_how_it_ended(done, timeout)}")

    if script := world.scaffold_script:
        with scratch_folder() as copy:
            for path in scaffold_files(script) if confinement else ():
                target = copy / path.relative_to(script.parent)
                target.parent.mkdir(parents=True, exist_ok=True)
                shutil.copy(path, target)
            run(script.name, [str(script)], {str(script.parent): copy})
    for command in world.setup:
        run(command, ["-ec", command], {})
    for path in workspace.iterdir():
        if AGENT_SETTINGS.fullmatch(path.name) and path.name != ".git":
            raise SetupFailed(f"setup failed: it made {path.name}, which would change the agent's settings")


def scaffold_files(script: Path) -> list[Path]:
    """The script and the plain files around it, which it may copy into the workspace."""
    found = {script}
    for entry in script.parent.iterdir():
        if not entry.name.startswith(".") and entry.name not in _NO_FIXTURES and not entry.is_symlink():
            found.update(entry.rglob("*") if entry.is_dir() else [entry])
    return sorted(path for path in found if path.is_file() and path.resolve() == path)


def named_twins(case: Case) -> list[str]:
    """The paths that the case itself uses, or whose folder it does, where it could use the flat names."""
    text = " ".join([case.prompt, *case.world.turns, *case.world.setup]).replace("\\", "/")
    named = []
    for path, flat in case.twins.items():
        if path.removesuffix(flat) + flat.partition("/")[0] in text:
            named.append(path)
    return named


def join_twins(case: Case, files: dict[str, SavedFile]) -> None:
    """An input lies in two places and is one file: what the agent did to one copy is done to the other.

    A path that the case names is left as it is, since the task may be to write a changed copy at the top.
    """
    named = set(named_twins(case))
    for path, flat in case.twins.items():
        touched = [place for place in (path, flat) if place not in files or files[place].written]
        if touched == [path] or (touched == [flat] and path not in named):
            other = flat if touched == [path] else path
            if touched[0] in files:
                files[other] = files[touched[0]]
            else:
                del files[other]


def _how_it_ended(done: Finished, timeout: float) -> str:
    if done.exceeded:
        return f"reached the sandbox's limit of {done.exceeded}"
    if done.exit_code is None:
        return f"did not end within {timeout:g} s"
    refused = f" (the sandbox refused {', '.join(done.refused_hosts)})" if done.refused_hosts else ""
    said = shorten(" ".join(done.last_lines[-3:]), 300) or "no message"
    return f"exited with {done.exit_code}{refused}: {said}"
