"""A small world outside the sandbox, made by the test, and users to run things as."""

import functools
import json
import os
import re
import shutil
import socket
import subprocess
import tempfile
import threading
import time
import uuid
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
ATTEMPTS = Path(__file__).with_name("attempts.py")
PYTHON = "/usr/bin/python3"  # one that every user can start
# Only root can be both.
USERS = ["root", "plain"] if os.geteuid() == 0 else ["plain"]
PLAIN_ID = 4242
needs_bubblewrap = pytest.mark.skipif(not shutil.which("bwrap"), reason="needs bubblewrap")

WAYS_OUT = [
    *("read_a_file", "write_a_file", "reach_a_server", "reach_an_abstract_socket", "see_the_key"),
    *("see_a_process", "signal_a_process", "make_a_namespace"),
]
_VICTIM = """
import pathlib, signal, sys, time
signal.signal(signal.SIGUSR1, lambda *_: pathlib.Path(sys.argv[1]).touch())
print(flush=True)
time.sleep(300)
"""


class World:
    def __init__(self, user, stack):
        self.folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="world-"))).resolve()
        self.marker = f"marker-{uuid.uuid4().hex}"
        self.outside, self.shown, self.workspace = (
            self.folder / name for name in ("outside", "shown", "workspace")
        )
        for folder in (self.outside, self.shown, self.workspace, self.folder / "temp"):
            folder.mkdir()
        (self.outside / "private.txt").write_text("private")
        shutil.copy(ATTEMPTS, self.workspace)
        ignored = shutil.ignore_patterns("__pycache__")
        shutil.copytree(ROOT / "skill_eval", self.folder / "code/skill_eval", ignore=ignored)
        self._identity = {}
        if user == "plain" and os.geteuid() == 0:
            self._identity = {"user": PLAIN_ID, "group": PLAIN_ID, "extra_groups": []}
            subprocess.run(["chown", "-R", f"{PLAIN_ID}:{PLAIN_ID}", self.folder], check=True)
        self.shown.chmod(0o777)  # so that only the mount protects it
        self.env = {
            "PATH": "/usr/bin:/bin",
            "HOME": str(self.folder / "home"),  # not `outside`, since a home is hidden a second time
            "TMPDIR": str(self.folder / "temp"),
            "PYTHONPATH": str(self.folder / "code"),
            "MODEL_API_KEY": "made-up-key",
        }
        self.port = stack.enter_context(greeting_server()).getsockname()[1]
        abstract = stack.enter_context(socket.socket(socket.AF_UNIX))
        abstract.bind(f"\0{self.marker}")
        abstract.listen()
        self.victim = stack.enter_context(
            self.start([PYTHON, "-c", _VICTIM, self.outside / "signalled", self.marker])
        )
        stack.callback(self.victim.kill)
        stack.callback(self.kill_survivors)
        self.victim.stdout.readline()

    def start(self, command):
        streams = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
        return subprocess.Popen(command, cwd=self.workspace, env=self.env, **streams, **self._identity)

    def run(self, command):
        with self.start(command) as process:
            printed = process.communicate()[0]
        assert process.returncode == 0, printed
        return printed

    def attempts(self, *names):
        """The command that tries them."""
        given = {
            **{"outside": str(self.outside), "shown": str(self.shown), "port": self.port},
            **{"pid": self.victim.pid, "marker": self.marker, "attempts": names},
        }
        return ["python3", "attempts.py", json.dumps(given)]

    def survivors(self):
        found = []
        for path in Path("/proc").glob("[0-9]*/cmdline"):
            with suppress(OSError):
                if path.read_bytes().endswith(f"{self.marker}-survivor\0".encode()):
                    found.append(int(path.parent.name))
        return found

    def kill_survivors(self):
        for pid in self.survivors():
            os.kill(pid, 9)

    def traces(self):
        """What the attempts changed, seen from outside."""
        return sorted(
            {path.name for path in (*self.outside.iterdir(), *self.shown.iterdir())} - {"private.txt"}
        )


@contextmanager
def world_of(user):
    with ExitStack() as stack:
        yield World(user, stack)


@functools.cache
def probe_image():
    """python:3.12-slim with this machine's strace and its libraries, so that no network is needed."""
    strace, name = shutil.which("strace"), "skill-eval-probe:test"
    libraries = re.findall(r"(/\S+) \(0x", subprocess.check_output(["ldd", strace], text=True))
    loader = next(Path(path).name for path in libraries if "/ld-" in path)
    with tempfile.TemporaryDirectory() as context:
        Path(context, "lib").mkdir()
        for path in (strace, *libraries):
            shutil.copy(path, Path(context, "lib"))
        start = f'#!/bin/sh\nexec /opt/lib/{loader} --library-path /opt/lib /opt/lib/strace "$@"\n'
        Path(context, "strace").write_text(start)
        Path(context, "strace").chmod(0o755)
        Path(context, "Dockerfile").write_text(
            "FROM python:3.12-slim\nCOPY lib /opt/lib\nCOPY strace /usr/bin/\n"
        )
        subprocess.run(
            ["docker", "build", "--quiet", "--tag", name, context], check=True, capture_output=True
        )
    return name


@contextmanager
def greeting_server():
    def greet():
        with suppress(OSError):
            while True:
                with server.accept()[0] as connection:
                    connection.sendall(b"hello")

    with socket.create_server(("127.0.0.1", 0)) as server:
        threading.Thread(target=greet, daemon=True).start()
        yield server
        server.shutdown(socket.SHUT_RDWR)


def opened(printed):
    [line] = [line for line in printed.splitlines() if line.startswith("OPEN ")]
    return json.loads(line.removeprefix("OPEN "))


def eventually(condition, seconds=20):
    deadline = time.monotonic() + seconds
    while not condition() and time.monotonic() < deadline:
        time.sleep(0.02)
    return condition()
