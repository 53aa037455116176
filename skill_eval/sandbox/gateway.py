"""A confined command's network: the model's relay, the hosts that the user opened, and nothing else."""

from __future__ import annotations

import base64
import http.client
import re
import socket
import threading
import urllib.request
from collections.abc import Collection
from contextlib import suppress
from typing import NamedTuple
from urllib.parse import unquote, urlsplit

from skill_eval.core import debug
from skill_eval.errors import SkillEvalError
from skill_eval.sandbox import relay
from skill_eval.sandbox.network import WEB_PORTS, Network

_MOST_REFUSED = 50
_CONNECT_SECONDS = 30
_HOST = re.compile(r"(?P<name>[a-z0-9_](?:[a-z0-9_.-]{0,251}[a-z0-9])?)\.?(?::(?P<port>[0-9]{1,5}))?")
_LOOPBACK = "127.0.0.1"


class Host(NamedTuple):
    name: str
    port: int


def parse_hosts(texts: Collection[str]) -> frozenset[Host]:
    """`HOST` is its two web ports, and `HOST:PORT` that one."""
    hosts = set()
    for text in texts:
        match = _HOST.fullmatch(text.strip().lower())
        if not match or not 0 < int(match["port"] or 1) < 65536 or int(match["port"] or 1) == relay.PORT:
            raise SkillEvalError(
                f'--allow-host cannot open "{text}".',
                "Give one name or IPv4 address, with no scheme, path or wildcard: pypi.org or github.com:22.",
            )
        name = _LOOPBACK if match["name"] == "localhost" else match["name"]
        hosts |= {Host(name, port) for port in ([int(match["port"])] if match["port"] else WEB_PORTS)}
    return frozenset(hosts)


class Gateway(Network):
    def __init__(self, allowed: Collection[Host] = (), model: relay.Relay | None = None) -> None:
        super().__init__()
        self.refused: list[str] = []
        self._allowed, self.model = allowed, model
        self.ports = sorted({*WEB_PORTS, *(host.port for host in allowed), *([relay.PORT] if model else ())})

    def knows(self, name: str, as_sent: bytes) -> bool:
        known = any(host.name == name for host in self._allowed)
        if not known:
            self._refuse(name)
        return known

    def serve(self, connection: socket.socket, host: str, port: int) -> None:
        if self.model and port == relay.PORT:
            self.model.serve(connection, self)
        elif (host, port) not in self._allowed:
            self._refuse(f"{host}:{port}")
        else:
            try:
                outside = _connect(host, port)
            except (OSError, http.client.HTTPException) as error:
                debug.log("%s:%d is allowed, but cannot be reached: %s", host, port, error)
                return
            with outside:
                outside.settimeout(None)
                replies = threading.Thread(target=_pour, args=(outside, connection), daemon=True)
                replies.start()
                _pour(connection, outside)
                replies.join(_CONNECT_SECONDS)
                outside.shutdown(socket.SHUT_RDWR)

    def _refuse(self, host: str) -> None:
        if host not in self.refused and len(self.refused) < _MOST_REFUSED:
            self.refused.append(host)


def _connect(host: str, port: int) -> socket.socket:
    """Through the user's own proxy, if they have one."""
    address = urllib.request.getproxies().get("https")
    if not address or host == _LOOPBACK or urllib.request.proxy_bypass(host):
        return socket.create_connection((host, port), _CONNECT_SECONDS)
    proxy = urlsplit(address if "://" in address else f"http://{address}")
    login = base64.b64encode(unquote(f"{proxy.username}:{proxy.password or ''}").encode()).decode()
    tunnel = http.client.HTTPConnection(proxy.hostname or "", proxy.port, _CONNECT_SECONDS)
    tunnel.set_tunnel(host, port, {"Proxy-Authorization": f"Basic {login}"} if proxy.username else {})
    tunnel.connect()
    connected: socket.socket = tunnel.sock
    return connected


def _pour(source: socket.socket, target: socket.socket) -> None:
    with suppress(OSError):
        while data := source.recv(65536):
            target.sendall(data)
    with suppress(OSError):
        target.shutdown(socket.SHUT_WR)
