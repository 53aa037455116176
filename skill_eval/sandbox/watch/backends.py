"""Where the monitor runs: beside bubblewrap on this machine, or in a Docker container for each command."""

from __future__ import annotations

import io
import json
import shutil
import subprocess
import tarfile
import tempfile
import threading
import time
from contextlib import suppress
from pathlib import Path
from typing import IO, Protocol

from skill_eval.core.safe_text import shorten
from skill_eval.errors import SkillEvalError
from skill_eval.sandbox.box import Box
from skill_eval.sandbox.confined import require_sandbox
from skill_eval.sandbox.process import scratch_folder
from skill_eval.sandbox.watch.certificates import Authority
from skill_eval.sandbox.watch.monitor import require_tracing, watch
from skill_eval.sandbox.watch.seen import WORK, Job, Seen

IMAGE = "skill-eval-probe:1"
_DOCKERFILE = """\
FROM python:3.12-slim
RUN apt-get update && apt-get install -y --no-install-recommends \\
    strace openssl ca-certificates curl wget git jq nodejs npm perl ruby && rm -rf /var/lib/apt/lists/*
"""
_PACKAGE = Path(__file__).parents[2]
_MONITORS_CODE = ("__init__.py", "errors.py", "core", "sandbox")
# The monitor's alone: to serve the network, to become nobody, and to watch and end what nobody does.
_CAPABILITIES = "NET_ADMIN NET_BIND_SERVICE NET_RAW SETUID SETGID SYS_PTRACE KILL CHOWN FOWNER DAC_OVERRIDE"
# The archive is our own, of a tree in which nothing lies below a link.
_UNPACK = """
import io, os, sys, tarfile
os.mkdir("/probe", 0o700)
data = sys.stdin.buffer.read(int(sys.stdin.buffer.readline()))
archive = tarfile.open(fileobj=io.BytesIO(data))
archive.extraction_filter = lambda member, _: member
archive.extractall("/probe")
sys.path.insert(0, "/probe")
from skill_eval.sandbox.watch.container import main
main("/probe")
"""
_START_SECONDS = 120


class Backend(Protocol):
    name: str

    def watch(self, job: Job, work: Path, cancel: threading.Event) -> Seen: ...


class OnBubblewrap:
    name = "bwrap"

    def __init__(self, scratch: Path) -> None:
        require_sandbox()
        require_tracing()
        self.authority = Authority(scratch)
        self.authority.context_for("")  # an OpenSSL that cannot sign fails here, before anything runs

    def watch(self, job: Job, work: Path, cancel: threading.Event) -> Seen:
        return watch(job, work, self.authority, cancel)


class OnDocker:
    name = "docker"

    def __init__(self, image: str | None) -> None:
        require_docker()
        self._image = image or IMAGE

    def lacks_image(self) -> bool:
        return self._image == IMAGE and _docker("image", "inspect", IMAGE).returncode != 0

    def build_image(self) -> None:
        if (built := _docker("build", "--tag", IMAGE, "-", stdin=_DOCKERFILE)).returncode:
            raise SkillEvalError(
                f"the image {IMAGE} cannot be built: {_last_words(built.stderr)}",
                "Or name one with --image. It needs Python 3.10 or later, strace and OpenSSL 3.",
            )

    def watch(self, job: Job, work: Path, cancel: threading.Event) -> Seen:
        archive = _archive(job, work)
        with tempfile.TemporaryFile() as out, tempfile.TemporaryFile() as err:
            pipes = {"stdin": subprocess.PIPE, "stdout": out, "stderr": err}
            with subprocess.Popen(self._command(), bufsize=0, start_new_session=True, **pipes) as client:  # type: ignore[call-overload]
                with suppress(BrokenPipeError):
                    shutil.copyfileobj(io.BytesIO(b"%d\n%b" % (len(archive), archive)), client.stdin)
                deadline = time.monotonic() + 2 * job.timeout + _START_SECONDS
                while client.poll() is None and time.monotonic() < deadline and not cancel.wait(0.02):
                    continue
            return _result(out, err, client.returncode)

    def _command(self) -> list[str]:
        box = Box({WORK: Path()})
        limits = box.limits
        command = ["docker", "run", "--rm", "--interactive", "--network=none", "--hostname=workstation"]
        command += [
            "--user=0",
            "--init=false",
            "--cap-drop=ALL",
            *(f"--cap-add={name}" for name in _CAPABILITIES.split()),
        ]
        command += ["--security-opt=no-new-privileges", "--log-driver=none", "--entrypoint=python3"]
        # Twice the limits, since the monitor is inside too, and it names the one that is reached.
        command += [f"--pids-limit={2 * limits.processes}", f"--memory={2 * limits.memory}"]
        for folder in (*box.writable, "/run"):
            command.append(f"--tmpfs={folder}:exec,size={limits.disk},mode=755")
        return [*command, "--", self._image, "-I", "-B", "-c", _UNPACK]


def require_docker() -> None:
    if not shutil.which("docker"):
        raise SkillEvalError("Docker is not installed.", "Install Docker, and start it.")
    if (answer := _docker("version", "--format={{.Server.Os}}")).stdout.strip() != "linux":
        raise SkillEvalError(f"Docker has no Linux engine: {_last_words(answer.stderr)}", "Start Docker.")


def choose_backend(name: str, image: str | None, scratch: Path) -> OnBubblewrap | OnDocker:
    """`name` is "bwrap", "docker" or "auto", which takes the first of them that works."""
    problems = []
    for candidate in ("bwrap", "docker") if name == "auto" else (name,):
        try:
            return OnBubblewrap(scratch) if candidate == "bwrap" else OnDocker(image)
        except SkillEvalError as error:
            problems.append(error)
    if len(problems) == 1:
        raise problems[0]
    hints = [f"{problem.message[0].upper()}{problem.message[1:]}\n{problem.hint}" for problem in problems]
    raise SkillEvalError("the probe needs bubblewrap or Docker, and neither is usable.", "\n".join(hints))


def require_bubblewrap() -> None:
    with scratch_folder() as scratch:
        OnBubblewrap(scratch)


def _docker(*arguments: str, stdin: str = "") -> subprocess.CompletedProcess[str]:
    command = ["docker", *arguments]
    return subprocess.run(command, input=stdin, capture_output=True, text=True, errors="replace", check=False)


def _archive(job: Job, work: Path) -> bytes:
    """Sent on standard input, so that no folder of this machine is mounted and a remote engine works too."""
    buffer, text = io.BytesIO(), json.dumps(job).encode()
    with tarfile.open(fileobj=buffer, mode="w") as archive:
        for name in _MONITORS_CODE:
            archive.add(_PACKAGE / name, f"skill_eval/{name}", filter=_without_caches)
        archive.add(work, "work")
        entry = tarfile.TarInfo("job.json")
        entry.size = len(text)
        archive.addfile(entry, io.BytesIO(text))
    return buffer.getvalue()


def _without_caches(member: tarfile.TarInfo) -> tarfile.TarInfo | None:
    return None if member.name.endswith("__pycache__") else member


def _result(out: IO[bytes], err: IO[bytes], exit_code: int) -> Seen:
    out.seek(0)
    err.seek(0)
    if exit_code:
        raise SkillEvalError(
            f"the container ended with {exit_code}: {_last_words(err.read().decode(errors='replace'))}"
        )
    result = json.load(out)
    if "error" in result:
        raise SkillEvalError(f"in the container, {result['error']}")
    return Seen.from_json(result)


def _last_words(text: str) -> str:
    return shorten(" ".join(text.strip().splitlines()[-2:]), 300) or "no message"
