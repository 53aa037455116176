"""A task's Dockerfile: the images built from it, and whether bubblewrap can stand in for them."""

from __future__ import annotations

import json
import posixpath
import re
import shlex
from dataclasses import dataclass
from pathlib import Path

from contractbench_inspect._assets import WORKDIR
from contractbench_inspect.errors import SetupError

_INSTRUCTION = re.compile(r"^[ \t]*([A-Za-z]+)[ \t]+((?:.*\\[ \t]*\n(?:[ \t]*(?:#.*)?\n)*)*.*)", re.MULTILINE)
_CONTINUATION = re.compile(r"\\[ \t]*\n(?:[ \t]*(?:#.*)?\n)*")
_HEREDOC = re.compile(r"(?<!<)<<-?['\"]?([A-Za-z_]\w*)")
_UVICORN = r"(python3? -m )?uvicorn server:app( --host [\d.]+| --port 8080| --log-level \w+)*"
_START_SCRIPT = re.compile(rf"printf '#!/bin/bash\\n{_UVICORN} &\\nsleep \d+\\nexec \"\$@\"\\n' > /start\.sh")
# Build steps whose outcome a bubblewrap sandbox has anyway.
_ALREADY_DONE = re.compile(
    r"apt-get update( -q+)?"
    r"|apt-get install( -y| -q+| --no-install-recommends| curl| ca-certificates)+"
    r"|rm -rf /var/lib/apt/lists/\*"
    r"|(python3? -m )?pip3? install( --no-cache-dir| -q| fastapi| uvicorn| python-multipart| pytest)+"
    r"|mkdir -p( /root/logs| /root/output)+"
    rf"|{_START_SCRIPT.pattern}|chmod \+x /start\.sh"
)
_INSTALL_PYTEST = "RUN python3 -m pytest --version || python3 -m pip install --no-cache-dir pytest\n"


@dataclass(frozen=True)
class _Instruction:
    keyword: str
    arguments: str
    offset: int

    @property
    def words(self) -> list[str]:
        if self.arguments.startswith('["'):
            return [str(word) for word in json.loads(self.arguments)]
        return shlex.split(self.arguments)


class Image:
    def __init__(self, dockerfile: Path, text: str, context: dict[str, Path]) -> None:
        self.context = context
        self._path = dockerfile
        self._text = text.rstrip() + "\n"
        self._instructions = _parse(self._text)
        stages = [index for index, step in enumerate(self._instructions) if step.keyword == "FROM"]
        if not stages:
            raise SetupError(f"{dockerfile}: there is no FROM line. Example: FROM python:3.12-slim")
        for step in self._instructions:
            if step.keyword in ("FROM", "ENV", "COPY") or step.arguments.startswith('["'):
                _check_words(step, dockerfile)
        self._earlier = self._instructions[: stages[-1]]
        self._last_stage = self._instructions[stages[-1] :]

    def server_dockerfile(self) -> str:
        """The task's own, with pytest added before its files so that tasks share that layer too."""
        split = self._start_of_task_files()
        if self._last_stage[0].words[-1].startswith("python:"):
            return self._text[:split] + _INSTALL_PYTEST + self._text[split:]
        return self._text + "USER root\n" + _INSTALL_PYTEST  # A later step may be what installs Python.

    def agent_dockerfile(self) -> str:
        """The task's own, up to where its files come in."""
        base = next(word for word in self._last_stage[0].words if not word.startswith("--"))
        earlier_stages = [step.words[1:] for step in self._earlier if step.keyword == "FROM"]
        if any(words and words[-1].lower() == base.lower() for words in earlier_stages):
            raise SetupError(
                f"{self._path}: the last stage builds on stage {base!r}, so the agent's image could hold the "
                "server's files. Start it from a base image and use COPY --from, or pass -T isolation=shared."
            )
        return self._text[: self._start_of_task_files()]

    def own_server_command(self) -> list[str] | None:
        """How the image starts its server, unless that is `uvicorn server:app` or it does not say."""
        entrypoint, command = self._last("ENTRYPOINT"), self._last("CMD")
        if entrypoint == ["/start.sh"] and _START_SCRIPT.search(self._text):
            return None
        if command in (["/bin/bash"], ["bash"]):  # A wrapper that ends in `exec "$@"` must stay alive.
            command = ["sleep", "infinity"] if entrypoint else []
        launch = entrypoint + command
        plain = re.fullmatch(f"(/bin/sh -c )?{_UVICORN}", " ".join(launch))
        return None if plain or not launch else launch

    def beyond_plain_python(self) -> str | None:
        """The first thing in the Dockerfile that the host's system and this Python do not provide."""
        for step in self._instructions:
            if not self._is_plain(step):
                return f"its Dockerfile has `{step.keyword} {step.arguments[:120]}`"
        if command := self.own_server_command():
            return f"its server starts with `{shlex.join(command)}`"
        return None

    def variables(self) -> dict[str, str]:
        variables = {}
        for step in self._last_stage:
            if step.keyword == "ENV" and "=" not in step.words[0]:
                variables[step.words[0]] = " ".join(step.words[1:])
            elif step.keyword == "ENV":
                variables |= {name: value for name, _, value in (word.partition("=") for word in step.words)}
        return variables

    def copied_files(self) -> dict[str, Path]:
        """Where each file of the context ends up."""
        return {
            target: source
            for step in self._last_stage
            if step.keyword == "COPY"
            for target, source in self._copies(step).items()
        }

    def _copies(self, step: _Instruction) -> dict[str, Path]:
        """Empty for anything but a plain COPY of files that exist."""
        *sources, destination = step.words
        in_workdir = any(
            other.keyword == "WORKDIR" and other.offset < step.offset for other in self._last_stage
        )
        target = Path(posixpath.normpath(posixpath.join(WORKDIR if in_workdir else "/", destination)))
        into_folder = destination.endswith(("/", ".")) or target == Path(WORKDIR)
        copies = {}
        for source in map(Path, sources):
            names = [Path(name) for name in self.context if Path(name).is_relative_to(source)]
            if not names:
                return {}
            for name in names:
                inner = name.name if name == source and into_folder else name.relative_to(source)
                copies[str(target / inner)] = self.context[name.as_posix()]
        return copies

    def _is_plain(self, step: _Instruction) -> bool:
        match step.keyword:
            case "FROM":
                official_python = re.fullmatch(r"python:3[\d.]*(-slim)?(-bookworm|-trixie)?", step.arguments)
                return step is self._instructions[0] and bool(official_python)
            case "RUN":
                commands = (" ".join(command.split()) for command in step.arguments.split("&&"))
                return all(_ALREADY_DONE.fullmatch(command) for command in commands)
            case "COPY":
                copies = self._copies(step)
                return bool(copies) and all(target.startswith(f"{WORKDIR}/") for target in copies)
            case "WORKDIR":
                return step.arguments.rstrip("/") == WORKDIR
            case "ENV":
                return "$" not in step.arguments
        return step.keyword in ("ENTRYPOINT", "CMD", "EXPOSE", "LABEL")

    def _last(self, keyword: str) -> list[str]:
        for step in reversed(self._last_stage):
            if step.keyword == keyword:
                return step.words if step.arguments.startswith('["') else ["/bin/sh", "-c", step.arguments]
        return []

    def _start_of_task_files(self) -> int:
        for step in self._last_stage:
            if (
                step.keyword in ("COPY", "ADD")
                or "--mount" in step.arguments
                or _HEREDOC.search(step.arguments)
            ):
                return step.offset
        return len(self._text)


def _parse(text: str) -> list[_Instruction]:
    instructions = []
    position = 0
    while found := _INSTRUCTION.search(text, position):
        arguments = re.sub(r'^\[\s+"', '["', _CONTINUATION.sub(" ", found[2]).strip())
        instructions.append(_Instruction(found[1].upper(), arguments, found.start()))
        position = found.end()
        for marker in _HEREDOC.findall(arguments):
            if end := re.compile(rf"^\t*{marker}$", re.MULTILINE).search(text, position):
                position = end.end()
    return instructions


def _check_words(step: _Instruction, dockerfile: Path) -> None:
    try:
        problem = "" if step.words else "it has no arguments"
    except ValueError as error:
        problem = str(error)
    if problem:
        raise SetupError(f"{dockerfile}: cannot read `{step.keyword} {step.arguments[:120]}`: {problem}.")
