"""The way to the model. It adds the user's key, which never enters the sandbox.

Any process inside can use it, so it passes on requests for an answer and nothing else, and counts them.
"""

from __future__ import annotations

import json
import re
import socket
import threading
import urllib.request
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from http.client import HTTPException, HTTPResponse
from http.server import BaseHTTPRequestHandler
from typing import Any
from urllib.parse import urlencode

from skill_eval.core import debug
from skill_eval.sandbox.limits import MIB
from skill_eval.sandbox.network import Network

PORT = 61080
URL = f"http://127.0.0.1:{PORT}"
PLACEHOLDER = "added-by-the-relay"  # what the agent takes for its key
MOST_REQUESTS = 500
MOST_BYTES = 256 * MIB
_LARGEST_REQUEST = 32 * MIB
_ANSWER_SECONDS = 600
_SHORTEST_KEY = 12  # a shorter one is a local server's stand-in, and may be a word of an answer
_MODEL_PATH = re.compile(
    r"(?:/v1(?:beta)?)?/(?:messages(?:/count_tokens)?|responses(?:/compact)?|chat/completions"
    r"|models/\w[\w.-]*:(?:generateContent|streamGenerateContent|countTokens))(?:\?(?:beta=true|alt=sse))?",
    re.ASCII,
)
_KEY_HEADERS = {"authorization": "Bearer ", "x-api-key": "", "x-goog-api-key": "", "api-key": ""}
_OWN_HEADERS = re.compile(
    r"host|connection|keep-alive|upgrade|te|expect|(?:set-)?cookie|content-length"
    r"|(?:transfer|accept|content)-encoding|proxy-.*|x-(?:forwarded|http-method|method|original|rewrite).*"
)
# What would have the provider reach the network for the sandbox.
_HOSTED_TOOL = re.compile(
    r"web_?(?:search|fetch)|mcp|google_?search|url_?context|code_?(?:execution|interpreter)|file_?search",
    re.I,
)
_FETCHED = ("url", "image_url", "file_url", "fileUri", "file_uri")
_FREE_FORM = ("args", "response", "parameters", "parametersJsonSchema", "input_schema")


@dataclass(frozen=True)
class Endpoint:
    url: str
    key: str = field(repr=False)  # "" for a server that needs none
    headers: Mapping[str, str] = field(default_factory=dict, repr=False)
    query: Mapping[str, str] = field(default_factory=dict, repr=False)


class Relay:
    def __init__(self, endpoint: Endpoint) -> None:
        self.endpoint = endpoint
        self._requests = self._bytes = 0
        self._lock = threading.Lock()
        # With no handler for errors or redirects, a reply comes back as it is, and the key goes no further.
        self.opener = urllib.request.OpenerDirector()
        for handler in (urllib.request.ProxyHandler, urllib.request.HTTPHandler, urllib.request.HTTPSHandler):
            self.opener.add_handler(handler())

    def serve(self, connection: socket.socket, network: Network) -> None:
        _Handler(connection, self, network)

    def count(self, size: int) -> str:
        """The cap that one more request of this size is past, or ""."""
        with self._lock:
            self._requests += 1
            self._bytes += size
            if self._requests > MOST_REQUESTS:
                return f"{MOST_REQUESTS} requests to the model"
            return f"{MOST_BYTES // MIB} MiB sent to the model" if self._bytes > MOST_BYTES else ""

    def hide(self, text: str) -> str:
        """A server may quote the key that it refuses."""
        endpoint = self.endpoint
        for secret in (endpoint.key, *endpoint.headers.values(), *endpoint.query.values()):
            text = text.replace(secret, "****") if len(secret) >= 8 else text
        return text

    def hide_in_stream(self, chunks: Iterable[bytes]) -> Iterator[bytes]:
        """Only what may be the start of the key is held back, so an answer still arrives as it is made."""
        key, held = self.endpoint.key.encode(), b""
        if len(key) < _SHORTEST_KEY:
            yield from chunks
            return
        for chunk in chunks:
            data = (held + chunk).replace(key, b"****")
            ends = range(max(0, len(data) - len(key)), len(data) + 1)
            cut = next(at for at in ends if key.startswith(data[at:]))
            held = data[cut:]
            yield data[:cut]
        yield held


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def __init__(self, connection: socket.socket, relay: Relay, network: Network) -> None:
        self._relay, self._network = relay, network
        super().__init__(connection, ("", 0), None)  # type: ignore[arg-type]

    def log_message(self, format: str, *args: object) -> None:
        debug.log("relay: %s", format % args)

    def do_GET(self) -> None:
        self._refuse(404, "only requests for a model's answer are passed on")

    do_HEAD = do_PUT = do_PATCH = do_DELETE = do_GET

    def do_POST(self) -> None:
        length = self.headers.get("Content-Length", "")
        if not _MODEL_PATH.fullmatch(self.path):
            self.do_GET()
        elif not re.fullmatch("[0-9]{1,9}", length) or int(length) > _LARGEST_REQUEST:
            self._refuse(413, f"a request must give its length, of at most {_LARGEST_REQUEST // MIB} MiB")
        elif cap := self._relay.count(int(length)):
            self._network.exceeded = cap
            self._refuse(400, f"the limit of {cap} was reached")
        else:
            self._pass_on(self.rfile.read(int(length)))

    def _pass_on(self, body: bytes) -> None:
        try:
            content = json.loads(body)
            if _reaches_out(content):
                self._refuse(400, "the provider may not search, fetch or run anything for a confined agent")
                return
            # Written anew, so that the provider reads what was checked even where a key is given twice.
            request = urllib.request.Request(self._target(), json.dumps(content).encode(), self._headers())
        except (ValueError, RecursionError):
            self._refuse(400, "the request is not JSON")
            return
        try:
            reply = self._relay.opener.open(request, timeout=_ANSWER_SECONDS)
        except (OSError, HTTPException, ValueError) as error:
            self._refuse(502, self._relay.hide(f"the model cannot be reached: {error}"))
            return
        with reply:
            try:
                self._send_back(reply)
            except HTTPException:  # cut off, as the agent will see
                self.close_connection = True

    def _target(self) -> str:
        endpoint = self._relay.endpoint
        query = ("&" if "?" in self.path else "?") + urlencode(endpoint.query) if endpoint.query else ""
        return endpoint.url.rstrip("/") + self.path + query

    def _headers(self) -> dict[str, str]:
        """A key from inside is replaced too, or a script could send data to an account of its own."""
        endpoint, headers = self._relay.endpoint, {}
        for name, value in ((name.lower(), value) for name, value in self.headers.items()):
            if name in _KEY_HEADERS:
                if endpoint.key:
                    headers[name] = _KEY_HEADERS[name] + endpoint.key
            elif not _OWN_HEADERS.fullmatch(name):
                headers[name] = value
        return headers | {name.lower(): value for name, value in endpoint.headers.items()}

    def _send_back(self, reply: HTTPResponse) -> None:
        self.send_response_only(reply.status)
        for name, value in reply.getheaders():
            if not _OWN_HEADERS.fullmatch(name.lower()):
                self.send_header(name, self._relay.hide(value))
        self.send_header("Transfer-Encoding", "chunked")
        self.end_headers()
        if reply.status >= 300:
            self._send_chunk(self._relay.hide(reply.read(MIB).decode(errors="replace")).encode() or b" ")
        else:
            for data in filter(None, self._relay.hide_in_stream(iter(lambda: reply.read1(65536), b""))):
                self._send_chunk(data)
            if reply.length:
                raise HTTPException
        self._send_chunk(b"")

    def _send_chunk(self, data: bytes) -> None:
        self.wfile.write(b"%x\r\n%b\r\n" % (len(data), data))

    def _refuse(self, status: int, reason: str) -> None:
        body = json.dumps({"error": {"type": "relay_error", "message": f"skill-eval's relay: {reason}"}})
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(body)))
        self.send_header("Connection", "close")
        self.end_headers()
        self.wfile.write(body.encode())


def _reaches_out(content: Any) -> bool:
    if isinstance(content, list):
        return any(map(_reaches_out, content))
    if not isinstance(content, dict) or content.get("type") == "tool_use":
        return False
    words = [name for name, value in content.items() if value not in (None, [], False)]
    return (
        any(_HOSTED_TOOL.match(word) for word in (*words, str(content.get("type"))))
        or any(isinstance(url := content.get(name), str) and not url.startswith("data:") for name in _FETCHED)
        or any(_reaches_out(value) for name, value in content.items() if name not in _FREE_FORM)
    )
