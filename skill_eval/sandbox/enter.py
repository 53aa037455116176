"""The first program in a sandbox. It hands the sockets and folders out, and then becomes the command.

Usage: python enter.py CHANNEL

CHANNEL is a socket to skill-eval, which sends the plan. Whatever serves the sandbox's network thus runs
outside, where the command cannot read or stop it. As a script, this imports nothing from the package.
"""

import ctypes
import errno
import json
import os
import resource
import signal
import socket
import struct
import sys
from typing import Any

assert sys.platform == "linux"

_CLONE_NEWUSER = 0x10000000
_PR_SET_DUMPABLE, _PR_SET_CHILD_SUBREAPER = 4, 36
_KEYCTL = {"x86_64": 250, "aarch64": 219, "riscv64": 219}
_JOIN_SESSION_KEYRING = 1
_ALL_PACKETS = 3
_CANNOT_START = 127
_libc = ctypes.CDLL(None, use_errno=True)


def _take_every_address() -> None:
    """Any IPv4 address then leads to our own sockets, and the resolver sees a configured machine."""
    loopback = socket.if_nametoindex("lo")
    new_address, new_route, create_and_confirm = 20, 24, 0x405
    local_address, out_interface, local_table, host_scope, local_route = 2, 4, 255, 254, 2
    address = struct.pack("=4BI", socket.AF_INET, 32, 0, 0, loopback)
    address += struct.pack("=HH", 8, local_address) + socket.inet_aton("198.19.0.1")
    route = struct.pack("=8BI", socket.AF_INET, 0, 0, 0, local_table, 3, host_scope, local_route, 0)
    route += struct.pack("=HHI", 8, out_interface, loopback)
    with socket.socket(socket.AF_NETLINK, socket.SOCK_RAW) as kernel:
        for kind, body in ((new_address, address), (new_route, route)):
            kernel.send(struct.pack("=IHHII", 16 + len(body), kind, create_and_confirm, 0, 0) + body)
            error = -struct.unpack_from("=i", kernel.recv(4096), 16)[0]
            if error not in (0, errno.EEXIST):  # a container keeps them from a command's first run
                raise OSError(error, os.strerror(error))


def _sockets(plan: dict[str, Any]) -> list[socket.socket]:
    names = socket.socket(socket.AF_INET, socket.SOCK_DGRAM)
    names.bind(("", 53))
    found = [names, *(socket.create_server(("", port)) for port in plan["ports"])]
    if plan["packets"]:
        found.append(socket.socket(socket.AF_PACKET, socket.SOCK_DGRAM, socket.htons(_ALL_PACKETS)))
    return found


def _write(path: str, text: str) -> None:
    descriptor = os.open(path, os.O_WRONLY)
    os.write(descriptor, text.encode())
    os.close(descriptor)


def _give_up_privileges(plan: dict[str, Any]) -> None:
    if plan["become"] is not None:
        # Root with no capabilities still owns /proc/sys and the device files, and has no process limit.
        for stream in (1, 2):
            os.fchmod(stream, 0o666)  # so that /dev/stdout can still be opened
        os.setgroups([])
        os.setgid(plan["become"])
        os.setuid(plan["become"])
        _libc.prctl(_PR_SET_DUMPABLE, 1, 0, 0, 0)
    if plan["user"] is not None:
        # A namespace that owns none of the mounts and no network, and in which no further one can be made.
        uid, gid = os.getuid(), os.getgid()
        if _libc.unshare(_CLONE_NEWUSER):
            raise OSError(ctypes.get_errno(), "cannot make a user namespace")
        _write("/proc/self/setgroups", "deny")
        _write("/proc/self/uid_map", f"{plan['user']} {uid} 1")
        _write("/proc/self/gid_map", f"{plan['user']} {gid} 1")
        _write("/proc/sys/user/max_user_namespaces", "0")
    if keyctl := _KEYCTL.get(os.uname().machine):
        _libc.syscall(keyctl, _JOIN_SESSION_KEYRING, None)  # no namespace hides the user's kernel keyring
    _write("/proc/self/oom_score_adj", "1000")
    # A core limit of 1, unlike 0, also keeps a crash from the host's crash reporter.
    limits = {resource.RLIMIT_NPROC: plan["processes"], resource.RLIMIT_FSIZE: plan["file_bytes"]}
    for kind, wanted in {**limits, resource.RLIMIT_CORE: 1}.items():
        hard = resource.getrlimit(kind)[1]
        limit = wanted if hard == resource.RLIM_INFINITY else min(wanted, hard)
        resource.setrlimit(kind, (limit, limit))


def _wait_for_all(command: int) -> int:
    """The command's exit code, once its background jobs have ended too."""
    code = 0
    try:
        while True:
            pid, status = os.wait()
            if pid == command:
                code = os.waitstatus_to_exitcode(status)
    except ChildProcessError:
        return code if code >= 0 else 128 - code


def _become(plan: dict[str, Any]) -> int:
    stdin = os.memfd_create("stdin")
    os.write(stdin, plan["stdin"].encode(errors="replace"))
    os.lseek(stdin, 0, os.SEEK_SET)
    os.dup2(stdin, 0)
    os.chdir(plan["cwd"])
    if plan["linger"]:
        _libc.prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
        if child := os.fork():
            return _wait_for_all(child)
    for number in (signal.SIGPIPE, signal.SIGXFSZ):  # Python ignores these, which would be inherited
        signal.signal(number, signal.SIG_DFL)
    try:
        os.execvpe(plan["command"][0], plan["command"], plan["env"])
    except OSError as error:
        os.write(2, f"cannot start {plan['command'][0]}: {error.strerror}\n".encode(errors="replace"))
        return _CANNOT_START


def main(descriptor: str) -> int:
    with socket.socket(fileno=int(descriptor)) as channel, channel.makefile("rb") as incoming:
        plan = json.loads(incoming.readline())
        _take_every_address()
        handed = [os.open(folder, os.O_RDONLY) for folder in ("/proc", *plan["folders"])]
        handed += [found.detach() for found in _sockets(plan)]
        _give_up_privileges(plan)
        socket.send_fds(channel, [b"."], handed)
        for number in handed:
            os.close(number)
        if not incoming.read(1):  # sent when the folders are filled
            return _CANNOT_START
    return _become(plan)


if __name__ == "__main__":
    os._exit(main(sys.argv[1]))
