"""A scripted model on loopback that speaks the Anthropic, OpenAI (both) and Gemini APIs.

    with ModelServer(in_turn(Call("Bash", {"command": "ls"}), Say("done"))) as server: ...

A script is a function from a `Request` to a reply. Every answer uses 100 fresh input tokens,
40 cached ones and 10 output tokens.
"""

import json
import threading
import uuid
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from tests.agents import wire


@dataclass
class Say:
    text: str
    finish_reason: str = "stop"  # for the Chat Completions API alone


@dataclass
class Call:
    name: str
    arguments: dict
    id: str = field(default_factory=lambda: f"call_{uuid.uuid4().hex[:12]}")


@dataclass
class Refuse:
    """An HTTP error. `kind` is the API's own word for it."""

    status: int
    message: str = "scripted failure"
    kind: str = "api_error"
    headers: dict = field(default_factory=dict)
    extra: dict = field(default_factory=dict)


class Hang:
    """No reply until the server is closed."""


@dataclass
class CutOff:
    """The connection drops in the middle of this text."""

    text: str = "The answer is"


@dataclass
class Request:
    path: str
    headers: dict
    body: dict

    @property
    def api(self):
        return wire.api_of(self.path)

    @property
    def text(self):
        """All that the model was sent."""
        return json.dumps(self.body, ensure_ascii=False)

    @property
    def tools(self):
        return self.api.tools(self.body)

    @property
    def tool_results(self):
        return [json.dumps(result) for result in self.api.tool_results(self.body)]


def in_turn(*replies):
    """The Nth reply follows the Nth tool result; the last one repeats."""
    return lambda request: replies[min(len(request.tool_results), len(replies) - 1)]


class ModelServer:
    def __init__(self, script=None):
        self.script = script or in_turn(Say("Hello."))
        self.requests = []
        self.asked = threading.Event()
        self.closing = threading.Event()
        self._http = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._http.model = self
        self.url = f"http://127.0.0.1:{self._http.server_port}"

    def __enter__(self):
        threading.Thread(target=self._http.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.closing.set()
        self._http.shutdown()
        self._http.server_close()


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"

    def log_message(self, *_):
        pass

    def handle(self):
        try:
            super().handle()
        except ConnectionError:  # the agent was stopped
            self.close_connection = True

    def do_GET(self):
        self._send(404, "application/json", "{}")

    def do_POST(self):
        model = self.server.model
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        if wire.api_of(self.path) is None:
            self.do_GET()
            return
        request = Request(self.path, {k.lower(): v for k, v in self.headers.items()}, json.loads(body))
        model.requests.append(request)
        model.asked.set()
        reply, api = model.script(request), request.api
        if isinstance(reply, Hang):
            model.closing.wait(300)
            self.close_connection = True
        elif isinstance(reply, Refuse):
            self._send(reply.status, "application/json", json.dumps(api.error(reply)), reply.headers)
        elif isinstance(reply, CutOff):
            events = api.stream(request.body, reply)[: api.events_before_cut]
            self._send(200, "text/event-stream", _sse(events), missing=1000)
        elif request.body.get("stream") or "alt=sse" in self.path:
            self._send(200, "text/event-stream", _sse(api.stream(request.body, reply)))
        else:
            self._send(200, "application/json", json.dumps(api.whole(request.body, reply)))

    def _send(self, status, content_type, text, headers=(), missing=0):
        data = text.encode()
        self.send_response(status)
        self.send_header("Content-Type", content_type)
        self.send_header("Content-Length", str(len(data) + missing))
        for name, value in dict(headers).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(data)
        self.close_connection = bool(missing)


def _sse(events):
    def frame(event):
        if isinstance(event, str):
            return f"data: {event}\n\n"
        name = f"event: {event['type']}\n" if "type" in event else ""
        return f"{name}data: {json.dumps(event)}\n\n"

    return "".join(map(frame, events))
