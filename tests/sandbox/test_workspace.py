"""What a confined command can do: its limits, and the hosts that are opened to it."""

import socket
import threading
from dataclasses import replace
from pathlib import Path

import pytest

from skill_eval.errors import SkillEvalError
from skill_eval.sandbox.confined import require_sandbox
from skill_eval.sandbox.gateway import parse_hosts
from skill_eval.sandbox.limits import MIB, Limits
from skill_eval.sandbox.workspace import Confinement, run_in_workspace
from tests.sandbox.support import greeting_server, needs_bubblewrap

pytestmark = needs_bubblewrap

GREET = """
import socket, sys
for target in sys.argv[1:]:
    try:
        print(socket.create_connection(target.split(":"), 5).recv(5).decode() or "closed")
    except OSError:
        print("failed")
"""


@pytest.fixture
def run(tmp_path):
    (tmp_path / "workspace").mkdir()

    def run(*command, confinement=Confinement(), timeout=60, **options):  # noqa: B008
        workspace = tmp_path / "workspace"
        return run_in_workspace(command, workspace, confinement, timeout, threading.Event(), **options)

    return run


@pytest.mark.parametrize("confinement", [None, Confinement()])
def test_a_command_works_alike_confined_or_not(run, tmp_path, confinement, monkeypatch):
    monkeypatch.setenv("MODEL_API_KEY", "made-up")
    (tmp_path / "workspace/given").write_text("given\n")
    script = 'cat given - > made; touch "$HOME/note"; echo "$WORD$MODEL_API_KEY" >/dev/stdout; pwd; exit 3'

    done = run("sh", "-c", script, confinement=confinement, env={"WORD": "word"}, stdin="typed")

    assert (done.exit_code, done.last_lines) == (3, ["word", str(tmp_path / "workspace")])
    assert (tmp_path / "workspace/made").read_text() == "given\ntyped"


def test_time_runs_out_and_the_work_so_far_is_kept(run, tmp_path):
    assert run("sh", "-c", "touch early; sleep 60", timeout=1.5).exit_code is None
    assert (tmp_path / "workspace/early").exists()


@pytest.mark.parametrize(
    ("limit", "script", "said"),
    [
        (
            {"memory": 50 * MIB},
            "python3 -c 'import time; x = b\"x\" * 99**4; time.sleep(60)'",
            "50 MiB of memory",
        ),
        ({"memory": 20 * MIB}, "head -c 30M /dev/zero > /tmp/x; sleep 60", "20 MiB of memory"),
        ({"disk": 4 * MIB}, "for n in 1 2 3; do head -c 2M /dev/zero > $n; done", "4 MiB of disk"),
        ({"disk": 4 * MIB}, "truncate -s 3M 1 2 3", "4 MiB of disk"),
        ({"files": 50}, "touch $(seq 60)", "50 files"),
        ({}, "mkdir -p $(seq -s/ 120)", "100 folders"),
        ({"output": MIB}, "head -c 2M /dev/zero; echo; sleep 60", "1 MiB of output"),
    ],
)
def test_a_limit_ends_the_command_and_is_named(run, tmp_path, limit, script, said):
    done = run("sh", "-c", script, confinement=Confinement(limits=replace(Limits(), **limit)))

    assert (done.exit_code, done.exceeded[: len(said)]) == (None, said)
    assert sum(path.stat().st_size for path in (tmp_path / "workspace").iterdir()) <= 4 * MIB


def test_forked_processes_are_not_charged_for_the_pages_that_they_share(run):
    script = "import os, time; x = b'x' * 30_000_000; [os.fork() for _ in range(3)]; time.sleep(0.5)"

    done = run("python3", "-c", script, confinement=Confinement(limits=Limits(memory=120 * MIB)))

    assert (done.exit_code, done.exceeded) == (0, "")


def test_a_private_folder_is_hidden_inside_a_visible_one(run, tmp_path):
    (tmp_path / "tools/skill").mkdir(parents=True)
    for name in ("tools/open", "tools/evals.json", "tools/skill/SKILL.md"):
        (tmp_path / name).write_text(f"{name}\n")
    hiding = Confinement().hiding(tmp_path / "tools/skill", tmp_path / "tools/evals.json")

    done = run("grep", "-rhs", "tools", str(tmp_path), confinement=hiding, visible=[tmp_path / "tools"])

    assert done.last_lines == ["tools/open"]


def test_only_the_allowed_port_of_the_allowed_host_is_open(run):
    with greeting_server() as allowed, greeting_server() as other:
        port, other_port = allowed.getsockname()[1], other.getsockname()[1]
        targets = [f"localhost:{port}", f"127.0.0.1:{other_port}", "packages.invalid:443", "192.0.2.1:443"]
        confinement = Confinement(parse_hosts([f"localhost:{port}"]))

        done = run("python3", "-c", GREET, *targets, confinement=confinement)

    assert done.last_lines == ["hello", "failed", "failed", "closed"]
    assert done.refused_hosts == ["packages.invalid", "192.0.2.1:443"]


def test_an_allowed_name_is_reached_through_the_users_proxy(run, monkeypatch):
    asked = []

    def tunnel():
        with proxy.accept()[0] as connection:
            asked.append(connection.recv(4096).decode())
            connection.sendall(b"HTTP/1.1 200 OK\r\n\r\n")
            connection.sendall(connection.recv(5).upper())

    with socket.create_server(("127.0.0.1", 0)) as proxy:
        threading.Thread(target=tunnel, daemon=True).start()
        monkeypatch.setenv("https_proxy", f"http://me:word@127.0.0.1:{proxy.getsockname()[1]}")
        monkeypatch.setenv("no_proxy", "localhost")
        script = "exec 3<>/dev/tcp/packages.invalid/443; printf hello >&3; cat <&3"
        script += "; : </dev/tcp/a.packages.invalid/443"

        done = run("bash", "-c", script, confinement=Confinement(parse_hosts([" Packages.Invalid. "])))

    assert any("HELLO" in line for line in done.last_lines)
    assert asked[0].startswith("CONNECT packages.invalid:443")
    assert "Basic bWU6d29yZA==" in asked[0]
    assert done.refused_hosts == ["a.packages.invalid"]


@pytest.mark.parametrize(
    "text", ["", "*.a.invalid", "https://a.invalid", "a.invalid/x", "a:0", "a:70000", "a b"]
)
def test_what_is_not_a_host_is_refused(text):
    with pytest.raises(SkillEvalError, match="--allow-host cannot open"):
        parse_hosts([text])


def test_it_never_falls_back(run, tmp_path, monkeypatch):
    require_sandbox()
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(SkillEvalError, match="apt install bubblewrap"):
        run("/usr/bin/touch", "ran")

    broken = Path(tmp_path / "bwrap")
    broken.write_text("#!/bin/sh\necho 'bwrap: setting up uid map: Permission denied' >&2; exit 1\n")
    broken.chmod(0o755)
    with pytest.raises(SkillEvalError, match=r"(?s)uid map: Permission denied.*user namespaces"):
        run("/usr/bin/touch", "ran")
    assert not (tmp_path / "workspace/ran").exists()
