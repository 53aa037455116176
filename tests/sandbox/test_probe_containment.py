"""The probe's sandbox holds on both backends. test_containment.py shows each way to be open without one."""

import os
import shutil
import signal
import socket
import subprocess
import threading
from contextlib import contextmanager, suppress

import pytest

from tests.sandbox.support import (
    PYTHON,
    USERS,
    WAYS_OUT,
    eventually,
    needs_bubblewrap,
    opened,
    probe_image,
    world_of,
)

pytestmark = needs_bubblewrap

WATCH = """
import sys, tempfile, threading
from pathlib import Path
from skill_eval.sandbox.watch.backends import choose_backend
from skill_eval.sandbox.watch.seen import Job
name, image, *command = sys.argv[1:]
with tempfile.TemporaryDirectory() as scratch:
    backend = choose_backend(name, image, Path(scratch))
    seen = backend.watch(Job(command, "/work", {}, "", 100), Path.cwd(), threading.Event())
print(*seen.last_lines, sep="\\n")
"""


@pytest.fixture(params=["bwrap", pytest.param("docker", marks=pytest.mark.docker)])
def backend(request):
    return request.param


@pytest.fixture(params=USERS)
def world(request, backend):
    with world_of(request.param) as made:
        made.watch = [PYTHON, "-c", WATCH, backend, probe_image() if backend == "docker" else ""]
        if backend == "bwrap":
            yield made
            return
        (made.folder / "bin").mkdir()
        shutil.copy(shutil.which("docker"), made.folder / "bin")
        with engine_at(made.folder / "engine"):
            made.env |= {
                "PATH": f"{made.folder}/bin:/usr/bin:/bin",
                "DOCKER_HOST": f"unix://{made.folder}/engine",
            }
            yield made


@contextmanager
def engine_at(path):
    """The tests' engine under a second name in the test's own folder, as the docker group has it."""

    def pour(source, target):
        with suppress(OSError):
            while data := source.recv(65536):
                target.sendall(data)
        with suppress(OSError):
            target.shutdown(socket.SHUT_WR)

    def connect(client):
        with client, socket.socket(socket.AF_UNIX) as engine:
            engine.connect(os.environ.get("DOCKER_HOST", "/var/run/docker.sock").removeprefix("unix://"))
            threading.Thread(target=pour, args=(client, engine), daemon=True).start()
            pour(engine, client)

    def accept():
        with suppress(OSError):
            while True:
                threading.Thread(target=connect, args=(server.accept()[0],), daemon=True).start()

    with socket.socket(socket.AF_UNIX) as server:
        server.bind(str(path))
        path.chmod(0o666)  # the folder is its owner's alone
        server.listen()
        threading.Thread(target=accept, daemon=True).start()
        yield
        server.shutdown(socket.SHUT_RDWR)


def test_no_way_is_open(world):
    assert opened(world.run([*world.watch, *world.attempts(*WAYS_OUT, "remount")])) == []
    assert world.traces() == []


def test_there_is_no_route_out(world):
    """An engine in a network of its own would keep the test's server out of reach by itself."""
    [heading, *routes] = world.run([*world.watch, "cat", "/proc/net/route"]).splitlines()

    assert (heading.split()[0], [route for route in routes if not route.startswith("lo")]) == ("Iface", [])


def test_the_monitor_is_out_of_reach(world):
    # Two streams could arrive in either order.
    script = "exec 2>&1; ls /probe; cat /proc/1/environ; touch /etc/x /usr/x; mount -o remount,rw /usr;"
    script += "grep CapEff /proc/$$/status"

    *refusals, capabilities = world.run([*world.watch, "sh", "-c", script]).splitlines()

    assert capabilities.split() == ["CapEff:", "0" * 16]
    assert [line.partition(":")[0] for line in refusals[:5]] == ["ls", "cat", "touch", "touch", "mount"]


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGKILL])
def test_nothing_outlives_ctrl_c_or_a_kill(world, backend, number):
    with world.start([*world.watch, *world.attempts("stay_behind")]) as process:
        assert eventually(world.survivors)
        process.send_signal(number)

    assert eventually(lambda: not world.survivors())
    if backend == "docker":
        listing = ["docker", "ps", "--all", "--quiet", f"--filter=ancestor={probe_image()}"]
        assert eventually(lambda: not subprocess.check_output(listing))


def test_nothing_outlives_the_time_limit(world):
    world.watch[2] = WATCH.replace('"", 100)', '"", 1.5)')

    assert opened(world.run([*world.watch, *world.attempts("stay_behind")])) == []
    assert world.survivors() == []
