"""No way out of the sandbox is open, and each of them is open without it."""

import signal

import pytest

from tests.sandbox.support import PYTHON, USERS, WAYS_OUT, eventually, needs_bubblewrap, opened, world_of

pytestmark = needs_bubblewrap

CONFINE = """
import sys, threading
from pathlib import Path
from skill_eval.sandbox.workspace import Confinement, run_in_workspace
shown = [Path.cwd().with_name("shown")]
done = run_in_workspace(sys.argv[1:], Path.cwd(), Confinement(), 100, threading.Event(), visible=shown)
print(*done.last_lines, done.exceeded, sep="\\n")
"""


@pytest.fixture(params=USERS)
def world(request):
    with world_of(request.param) as made:
        yield made


def confined(command):
    return [PYTHON, "-c", CONFINE, *command]


def test_without_the_sandbox_every_way_is_open(world):
    assert opened(world.run(world.attempts(*WAYS_OUT, "stay_behind"))) == WAYS_OUT
    assert eventually(lambda: world.traces() == ["signalled", "written"])
    assert world.survivors()


def test_a_read_only_mount_gives_way_if_the_capabilities_are_kept(world):
    careless = ["bwrap", "--unshare-user", "--uid", "0", "--cap-add", "ALL", "--dev-bind", "/", "/"]
    careless += ["--ro-bind", world.shown, world.shown]

    assert opened(world.run([*careless, *world.attempts("remount")])) == ["remount"]
    assert world.traces() == ["written"]


def test_in_the_sandbox_no_way_is_open(world):
    assert opened(world.run(confined(world.attempts(*WAYS_OUT, "remount", "stay_behind")))) == []
    assert world.traces() == []
    assert world.survivors() == []


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGKILL])
def test_nothing_outlives_ctrl_c_or_a_kill(world, number):
    with world.start(
        confined(["sh", "-c", '"$@"; sleep 60', "-", *world.attempts("stay_behind")])
    ) as process:
        assert eventually(world.survivors)
        process.send_signal(number)

    assert eventually(lambda: not world.survivors())
    assert eventually(lambda: not list((world.folder / "temp").iterdir()))


def test_only_plain_files_and_links_come_back(world):
    script = (
        f"ln -s {world.outside} link; mkfifo pipe; mkdir locked; echo kept > locked/file;"
        "chmod 0 locked/file locked; echo x > tool; chmod 6777 tool; rm attempts.py"
    )

    world.run(confined(["sh", "-c", script]))

    assert sorted(path.name for path in world.workspace.iterdir()) == ["link", "locked", "tool"]
    assert (world.workspace / "locked/file").read_text() == "kept\n"
    assert (world.workspace / "tool").stat().st_mode & 0o7777 == 0o755
    # The link is not followed on the way in either, nor when the workspace is replaced.
    assert "No such file" in world.run(confined(["cat", "link/private.txt"]))
    assert (world.outside / "private.txt").exists()


def test_the_process_limit_holds(world):
    script = "import threading, time; threading.stack_size(65536)\nfor n in range(3000):\n"
    script += " threading.Thread(target=time.sleep, args=(9,), daemon=True).start()\nprint('all started')"

    printed = world.run(confined(["python3", "-c", script]))

    assert "all started" not in printed
    assert "can't start new thread" in printed or "1,024 processes" in printed


def test_root_is_not_root_inside(world):
    """As the real root, a command could change the kernel's settings with no capability at all."""
    secret = world.shown / "for-root"
    secret.write_text("private")
    secret.chmod(0o600 if secret.stat().st_uid == 0 else 0)

    assert "Permission denied" in world.run(confined(["cat", secret]))
