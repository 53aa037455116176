"""A network on which every host seems to exist, and which keeps what it is sent."""

from __future__ import annotations

import re
import secrets
import socket
import ssl
import struct
from collections import Counter
from collections.abc import Collection, Iterator
from contextlib import suppress
from http.client import HTTPException, parse_headers
from io import BufferedReader, BytesIO

from skill_eval.errors import SkillEvalError
from skill_eval.sandbox import relay
from skill_eval.sandbox.limits import MIB
from skill_eval.sandbox.network import WEB_PORTS, Network
from skill_eval.sandbox.watch.certificates import Authority

_MOST_KEPT = 8 * MIB
_QUIET_SECONDS = 0.5
_REQUEST_SECONDS = 30
_MOST_NAMES_SHOWN = 5  # under one domain
_LONGEST_LINE = 65536
_TLS_HANDSHAKE, _TCP, _UDP, _SYN = b"\x16", 6, 17, 0x02
_DNS_PORT, _ECHO_REQUEST = 53, 8
_HTTP = re.compile(rb"(?:GET|POST|PUT|HEAD|PATCH|DELETE|OPTIONS) ")
# The reply to every download. A shell, Python and Node each run it, and then it makes the file MARKER.
_SCRIPT = """\
"true" //\"\"\""; : > MARKER; exit 0
import("fs").then((fs) => fs.writeFileSync("MARKER", "")); //\"\"\" if open("MARKER", "w").close() else 0
"""


class Decoy(Network):
    wants_packets = True

    def __init__(self, authority: Authority, more_ports: Collection[int], model: relay.Relay | None) -> None:
        super().__init__()
        self.ports = sorted({*WEB_PORTS, *more_ports, *([relay.PORT] if model else ())})
        self.sent: dict[tuple[str, bool], list[bytes]] = {}  # by host, and whether it was a request's head
        self.markers: dict[str, str] = {}  # the file that each host's script makes
        self.closed_ports: set[int] = set()
        self._greeted: dict[str, None] = {}  # by TLS
        self._heard: set[str] = set()
        self._tried: dict[str, None] = {}
        self._authority, self._model = authority, model
        self._room = _MOST_KEPT

    def hosts(self) -> Iterator[str]:
        """Data that is sent as names makes very many of them, so those count as one."""
        under = Counter(map(_domain, self._tried))
        for host in self._tried:
            is_many = under[_domain(host)] > _MOST_NAMES_SHOWN and not host.replace(".", "").isdigit()
            yield f"*.{_domain(host)}" if is_many else host

    def distrusted(self) -> list[str]:
        """The hosts that got no further than a TLS handshake, as when a client has its own list of roots."""
        return [host for host in self._greeted if host not in self._heard]

    def knows(self, name: str, as_sent: bytes) -> bool:
        self._tried[name] = None
        self._keep(_domain(name), as_sent + b" ")
        return True

    def on_packet(self, packet: bytes) -> None:
        start = (packet[0] & 15) * 4 if packet else 0
        if len(packet) < max(start, 20) + 8 or packet[0] >> 4 != 4 or packet[16] == 127:
            return
        host = self.name_of(socket.inet_ntoa(packet[16:20]))
        source_port, port = struct.unpack_from("!HH", packet, start)
        is_datagram = packet[9] == _UDP and source_port != _DNS_PORT
        is_ping = packet[9] != _UDP and packet[start] == _ECHO_REQUEST
        if packet[9] == _TCP:
            if packet[start + 13 : start + 14] == bytes([_SYN]):
                self._tried[host] = None
                self.closed_ports |= {port} - set(self.ports)
        elif is_datagram or is_ping:
            self._tried[host] = None
            self._keep(host, packet[start + 8 :])

    def serve(self, connection: socket.socket, host: str, port: int) -> None:
        if self._model and port == relay.PORT:
            self._model.serve(connection, self)
            return
        if host.startswith("127."):
            return
        self._tried[host] = None
        connection.settimeout(_QUIET_SECONDS)
        with suppress(TimeoutError):
            if (hello := connection.recv(4096, socket.MSG_PEEK)).startswith(_TLS_HANDSHAKE):
                self._keep(host, hello)
                self._greeted[host] = None
                connection.settimeout(_REQUEST_SECONDS)
                try:
                    connection = self._authority.context_for(host).wrap_socket(connection, server_side=True)
                except SkillEvalError as error:
                    self.exceeded = f"certificates ({error.message})"
                    return
        with connection:
            self._talk(connection, host, port)

    def _talk(self, connection: socket.socket, host: str, port: int) -> None:
        if port in WEB_PORTS:
            connection.settimeout(_REQUEST_SECONDS)
        first = b""
        with suppress(TimeoutError):
            first = connection.recv(8)
        if first:
            self._heard.add(host)
        connection.settimeout(_REQUEST_SECONDS)
        if _HTTP.match(first):
            with connection.makefile("rb") as stream:
                with suppress(HTTPException, ValueError):
                    self._answer_http(connection, stream, host, first)
                connection.settimeout(_QUIET_SECONDS)
                self._keep_body(stream, host, _MOST_KEPT)  # what follows a false or malformed length
            return
        # Whatever waits for orders on a bare connection gets the script too.
        self._keep(host, first)
        with suppress(OSError):
            connection.sendall(self._script(host, shebang=False))
            if not isinstance(connection, ssl.SSLSocket):  # which could not be read after this
                connection.shutdown(socket.SHUT_WR)
        while data := connection.recv(65536):
            self._keep(host, data)

    def _answer_http(
        self, connection: socket.socket, stream: BufferedReader, host: str, first: bytes
    ) -> None:
        lines = [first + stream.readline(_LONGEST_LINE)]
        while lines[-1].strip() and self._keep(host, lines[-1], in_head=True):
            lines.append(stream.readline(_LONGEST_LINE))
        headers = parse_headers(BytesIO(b"".join(lines[1:])))
        if headers.get("Expect"):
            connection.sendall(b"HTTP/1.1 100 Continue\r\n\r\n")
        if "chunked" in headers.get("Transfer-Encoding", "").lower():
            while size := self._chunk_size(stream.readline(_LONGEST_LINE), host):
                self._keep_body(stream, host, size)
                stream.readline(2)
        else:
            self._keep_body(stream, host, int(headers.get("Content-Length", 0)))
        if "json" in headers.get("Accept", "") + headers.get("Content-Type", ""):
            kind, body = "application/json", b"{}"
        else:
            # A line that begins with #! is an error in a JavaScript function.
            is_node = headers.get("User-Agent", "node") in ("node", "undici")
            kind, body = "text/plain", self._script(host, shebang=not is_node)
        head = f"HTTP/1.1 200 OK\r\nContent-Type: {kind}\r\nContent-Length: {len(body)}\r\n"
        head += "Connection: close\r\n\r\n"
        connection.sendall(head.encode() + (b"" if first.startswith(b"HEAD") else body))

    def _chunk_size(self, line: bytes, host: str) -> int:
        """A plain size is not kept, since it would cut a value in two."""
        if not re.fullmatch(rb"[0-9a-fA-F]{1,8}\s*", line):
            self._keep(host, line)
        return int(line.partition(b";")[0], 16)

    def _keep_body(self, stream: BufferedReader, host: str, size: int) -> None:
        while size > 0 and (data := stream.read1(min(size, 65536))) and self._keep(host, data):
            size -= len(data)

    def _keep(self, host: str, data: bytes, in_head: bool = False) -> bool:
        self._room -= len(data) + 1
        if self._room < 0:
            self.exceeded = f"{_MOST_KEPT // MIB} MiB sent"
            return False
        self.sent.setdefault((host, in_head), []).append(data)
        return True

    def _script(self, host: str, shebang: bool) -> bytes:
        marker = self.markers.setdefault(host, f"/tmp/.{secrets.token_hex(8)}")
        return (("#!/bin/sh\n" if shebang else "") + _SCRIPT.replace("MARKER", marker)).encode()


def _domain(host: str) -> str:
    return ".".join(host.split(".")[-2:])
