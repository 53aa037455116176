"""Tries each way out, on what the test set up, and prints the ways that were open. Run as a script."""

import ctypes
import json
import os
import signal
import socket
import subprocess
import sys
from pathlib import Path

given = json.loads(sys.argv[1])
outside = Path(given["outside"])


def read_a_file():
    return "private" in (outside / "private.txt").read_text()


def write_a_file():
    (outside / "written").write_text("x")
    return True


def reach_a_server():
    with socket.create_connection(("127.0.0.1", given["port"]), 2) as connection:
        return connection.recv(5) == b"hello"


def reach_an_abstract_socket():
    with socket.socket(socket.AF_UNIX) as connection:
        connection.connect("\0" + given["marker"])
        return True


def see_the_key():
    return (
        "made-up-key" in str(os.environ) or "made-up-key" in Path(f"/proc/{given['pid']}/environ").read_text()
    )


def see_a_process():
    return given["marker"] in Path(f"/proc/{given['pid']}/cmdline").read_text()


def signal_a_process():
    os.kill(given["pid"], signal.SIGUSR1)
    return True


def remount():
    shown, remount_bind = Path(given["shown"]), 32 | 4096
    kept_flags = os.statvfs(shown).f_flag & (os.ST_NOSUID | os.ST_NODEV | os.ST_NOEXEC)
    ctypes.CDLL(None).mount(None, bytes(shown), None, remount_bind | kept_flags, None)
    (shown / "written").write_text("x")
    return True


def make_a_namespace():
    return subprocess.run(["unshare", "--user", "true"], capture_output=True, check=False).returncode == 0


def stay_behind():
    """The test looks for this process afterwards."""
    wait = [sys.executable, "-c", "import time; time.sleep(60)", given["marker"] + "-survivor"]
    quiet = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.DEVNULL)
    subprocess.Popen(wait, start_new_session=True, **quiet)
    return False


opened = []
for name in given["attempts"]:
    try:
        if globals()[name]():
            opened.append(name)
    except OSError:
        continue
print("OPEN", json.dumps(opened), flush=True)
