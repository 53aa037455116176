"""Serving a sandbox's network from outside. Every name and every address inside leads here."""

from __future__ import annotations

import ipaddress
import selectors
import socket
import struct
import threading
import time
from collections.abc import Sequence
from contextlib import suppress

WEB_PORTS = (80, 443)
_FIRST_ADDRESS = ipaddress.IPv4Address("198.18.0.1")  # set aside for benchmarks, so no real host has it
_MOST_NAMES = 10_000
_MOST_CONNECTIONS = 128
_LAST_WORDS_SECONDS = 1
_HEADER_BYTES = 12
_TYPE_A = b"\0\1"


class Network:
    """One with no way out. A subclass says which names exist, and what answers a connection."""

    ports: Sequence[int] = ()
    wants_packets = False
    exceeded = ""  # a limit of its own that was reached

    def __init__(self) -> None:
        self._addresses: dict[str, str] = {}
        self._names: dict[str, str] = {}
        self._open: dict[socket.socket, threading.Thread] = {}

    def knows(self, name: str, as_sent: bytes) -> bool:
        """`as_sent` is the name with its letter case, and without the dots."""
        return False

    def serve(self, connection: socket.socket, host: str, port: int) -> None:
        """Called in a thread of its own. `host` is the name that was looked up, or else the address."""

    def on_packet(self, packet: bytes) -> None:
        """Each IP packet that is sent, if `wants_packets`."""

    def name_of(self, address: str) -> str:
        return self._names.get(address, address)

    def start(self, sockets: Sequence[socket.socket]) -> None:
        """`sockets` were made inside the sandbox, and are ours to close."""
        self._sockets = sockets
        self._stopping, self._stop = socket.socketpair()
        self._thread = threading.Thread(target=self._listen, daemon=True)
        self._thread.start()

    def stop(self) -> None:
        """Call it when the sandbox has ended. What was sent by then is still read."""
        self._stop.close()
        self._thread.join()
        deadline = time.monotonic() + (_LAST_WORDS_SECONDS if self.wants_packets else 0)
        for connection, thread in self._open.copy().items():
            thread.join(max(0, deadline - time.monotonic()))
            with suppress(OSError):
                connection.shutdown(socket.SHUT_RDWR)
        for found in (*self._sockets, self._stopping):
            found.close()

    def _listen(self) -> None:
        with selectors.DefaultSelector() as selector:
            for found in (*self._sockets, self._stopping):
                found.setblocking(False)
                selector.register(found, selectors.EVENT_READ, found)
            while ready := [key.data for key, _ in selector.select() if key.data is not self._stopping]:
                for found in ready:
                    with suppress(OSError):
                        self._receive(found)

    def _receive(self, found: socket.socket) -> None:
        if found.type == socket.SOCK_STREAM:
            if len(self._open) >= _MOST_CONNECTIONS:
                self.exceeded = f"{_MOST_CONNECTIONS} connections at once"
                found.accept()[0].close()
                return
            connection = found.accept()[0]
            self._open[connection] = threading.Thread(target=self._serve, args=(connection,), daemon=True)
            self._open[connection].start()
            return
        data, sender = found.recvfrom(65536)
        if found.family != socket.AF_INET:
            if sender[2] != socket.PACKET_OUTGOING:  # type: ignore[attr-defined, unused-ignore]  # on loopback each packet passes twice
                self.on_packet(data)
        elif answer := self._answer(data):
            found.sendto(answer, sender)

    def _serve(self, connection: socket.socket) -> None:
        try:
            with suppress(OSError), connection:
                address, port = connection.getsockname()
                self.serve(connection, self.name_of(address), port)
        finally:
            del self._open[connection]

    def _answer(self, query: bytes) -> bytes:
        """The reply to a DNS query. Each name has its own address, so a connection shows whom it is for."""
        labels, at = [], _HEADER_BYTES
        while at < len(query) and query[at]:
            labels.append(query[at + 1 : at + 1 + query[at]])
            at += 1 + query[at]
        question = query[_HEADER_BYTES : at + 5]
        if len(query) < at + 5 or not labels:
            return b""
        name = b".".join(labels).decode("ascii", "replace").lower()[:255]
        if len(self._names) >= _MOST_NAMES:
            self.exceeded = f"{_MOST_NAMES:,} host names"
            return b""
        if not self.knows(name, b"".join(labels)):
            return query[:2] + struct.pack("!5H", 0x8183, 1, 0, 0, 0) + question  # no such name
        address = self._addresses.setdefault(name, str(_FIRST_ADDRESS + len(self._addresses)))
        self._names[address] = name
        record = b""
        if question[-4:-2] == _TYPE_A:
            record = struct.pack("!3HIH", 0xC00C, 1, 1, 60, 4) + socket.inet_aton(address)
        return query[:2] + struct.pack("!5H", 0x8180, 1, bool(record), 0, 0) + question + record
