"""What the bwrap sandbox keeps in and keeps out."""

import os
import signal
import socket
import subprocess
import sys
import time
import uuid
from pathlib import Path

import pytest

pytest.importorskip("inspect_ai")

import anyio
import psutil
from inspect_ai import Task
from inspect_ai.dataset import Sample
from inspect_ai.solver import basic_agent
from inspect_ai.tool import bash
from inspect_ai.util import OutputLimitExceededError, SandboxUnavailableError

from contractbench_inspect.sandbox import agent_sandbox, bwrap_commands
from tests.contractbench.support import (
    EACH_SANDBOX,
    bwrap_sandboxes,
    evaluate,
    own_task,
    processes_marked,
    require,
    scripted,
    tool_outputs,
)

REPOSITORY = Path(__file__).parents[2]


def in_a_sandbox(check):
    require("bwrap")

    async def run():
        async with bwrap_sandboxes() as sandboxes:
            return await check(sandboxes["default"])

    return anyio.run(run)


async def shell(sandbox, script, **options):
    return (await sandbox.exec(["bash", "-c", script], **options)).stdout


def sleeper(marker):
    return f"setsid bash -c 'exec -a {marker} sleep 300'"


def wait_until(condition):
    deadline = time.monotonic() + 240
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.1)


def test_the_hosts_files_environment_and_network_are_out_of_sight(tmp_path, monkeypatch):
    monkeypatch.setenv("HOST_SECRET", "hunter2")
    (tmp_path / "secret").write_text("hunter2")

    async def check(sandbox):
        assert "hunter2" not in await shell(sandbox, "env; cat /proc/*/environ")
        assert (
            await shell(sandbox, f"ls -A ~ {Path.home()} {tmp_path} {REPOSITORY} | grep -v :$ | grep .") == ""
        )
        assert (
            await shell(sandbox, "ls /etc/shadow; touch /usr/new /etc/new /new || echo refused")
            == "refused\n"
        )
        assert await shell(sandbox, "grep ^Cap /proc/self/status | cut -f 2 | uniq") == "0" * 16 + "\n"
        assert await shell(sandbox, "echo /proc/[0-9]* | wc -w") in ("3\n", "4\n")
        with socket.create_server(("127.0.0.1", 0)) as listener:
            connect = f": < /dev/tcp/127.0.0.1/{listener.getsockname()[1]} || echo refused"
            assert await shell(sandbox, connect) == "refused\n"
        await shell(sandbox, f"ln -s {tmp_path}/secret link")
        with pytest.raises(FileNotFoundError):
            await sandbox.read_file("link")
        with pytest.raises(FileNotFoundError):
            await sandbox.write_file("link", "changed")

    in_a_sandbox(check)
    assert (tmp_path / "secret").read_text() == "hunter2"


def test_a_private_folder_under_usr_is_covered():
    require("bwrap")
    command = " ".join(bwrap_commands.create({}, hidden=["/usr/share", "/usr/no-such-folder"]))
    assert "--tmpfs /usr/share --remount-ro /usr/share" in command
    assert "no-such-folder" not in command


def test_samples_share_nothing_and_background_work_lasts_as_long_as_the_sample():
    marker = uuid.uuid4().hex

    async def check(sandbox):
        await shell(sandbox, f"touch /tmp/mine; {sleeper(marker)} &")  # It holds the output open.
        async with bwrap_sandboxes() as others:
            look = f"ls /tmp; grep -la '{marker[:-1]}[{marker[-1]}]' /proc/[0-9]*/cmdline | wc -l"
            assert await shell(others["default"], look) == "0\n"
            assert await shell(sandbox, look) == "mine\n1\n"
        return sandbox

    closed = in_a_sandbox(check)
    assert not processes_marked(marker)
    with pytest.raises(SandboxUnavailableError):
        anyio.run(shell, closed, "true")


def test_a_command_past_its_time_or_output_limit_is_killed_with_what_it_started():
    marker = uuid.uuid4().hex

    async def check(sandbox):
        with pytest.raises(TimeoutError):
            await shell(
                sandbox, f"trap '' TERM; {sleeper(marker)} & ({sleeper(marker)} &); kill -STOP $$", timeout=1
            )
        wait_until(lambda: not processes_marked(marker))
        with pytest.raises(OutputLimitExceededError):
            await shell(sandbox, f"exec -a {marker} yes")
        assert not processes_marked(marker)
        await shell(sandbox, "kill -KILL -1")
        assert await shell(sandbox, "echo alive") == "alive\n"

    in_a_sandbox(check)


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGKILL], ids=["ctrl-c", "kill"])
def test_nothing_outlives_an_eval_started_by_file_path(tmp_path, stop):
    require("bwrap")
    marker = uuid.uuid4().hex
    own_task(tmp_path / "tasks", "slow", {"solution/solve.sh": f"{sleeper(marker)} & sleep 300"})
    target = f"{REPOSITORY}/contractbench_inspect/contractbench.py@contractbench"
    command = [Path(sys.executable).with_name("inspect"), "eval", target, "--display", "none"]
    command += ["-T", "tasks_dir=tasks", "-T", "solver=oracle"]
    with subprocess.Popen(command, cwd=tmp_path, env=os.environ | {"PWD": str(tmp_path)}) as run:
        try:
            wait_until(lambda: processes_marked(marker) or run.poll() is not None)
            started = psutil.Process(run.pid).children(recursive=True)
            assert any("uvicorn" in " ".join(process.cmdline()) for process in started)
            run.send_signal(stop)
            run.wait(60)
        finally:
            run.kill()
    living = lambda: {p for p in psutil.process_iter(["status"]) if p.info["status"] != "zombie"}  # noqa: E731
    wait_until(lambda: not living() & set(started))


def test_where_user_namespaces_are_forbidden_it_says_so_and_runs_nothing(tmp_path):
    require("bwrap")
    choose = "from contractbench_inspect.sandbox import choose_sandbox; choose_sandbox()"
    forbid = 'echo 0 > /proc/sys/user/max_user_namespaces && exec "$@"'  # Within this test's own namespace.
    result = subprocess.run(
        ["unshare", "--user", "--map-root-user", "sh", "-c", forbid, "-", sys.executable, "-c", choose],
        env=os.environ | {"DOCKER_HOST": f"unix://{tmp_path}/no-engine.sock"},
        cwd=REPOSITORY,
        capture_output=True,
        text=True,
        check=False,
    )
    for words in ("No usable sandbox", "user namespaces are forbidden", "sysctl", "docker:"):
        assert words in result.stderr


@pytest.mark.parametrize("sandbox", EACH_SANDBOX)
def test_a_plain_agent_sandbox_serves_any_inspect_task(sandbox):
    require(sandbox)
    sample = Sample(input="Look around.", files={"given.txt": "given"})
    task = Task([sample], solver=basic_agent(tools=[bash()]), sandbox=agent_sandbox(sandbox))
    log = evaluate(task, scripted(lambda _: ["pwd; ls; python3 -c 'print(6 * 7)'"]))
    assert tool_outputs(log.samples[0])[0].split() == ["/app", "given.txt", "42"]
